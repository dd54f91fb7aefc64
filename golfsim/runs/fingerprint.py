"""Telling whether an agent is still the one that a checkpoint was made with."""

import hashlib
import inspect
import io
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

from golfsim.agents.spec import Spec
from golfsim.rules.model import Rules


class _Describer(pickle.Pickler):
    """Writes what an object holds and does, and nothing that differs between processes. It is never read back."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.fast = True  # with no memo, equal objects give equal bytes

    def persistent_id(self, part: Any) -> Any:
        if inspect.isfunction(part):
            return part.__code__, part.__defaults__, [cell.cell_contents for cell in part.__closure__ or ()]
        if inspect.iscode(part):
            return part.co_code, part.co_consts, part.co_names
        if inspect.isclass(part):
            return part.__name__, [method.__code__ for method in vars(part).values() if inspect.isfunction(method)]
        if isinstance(part, set | frozenset):
            return sorted(map(repr, part))
        if isinstance(part, Rules):
            return part.model_dump_json()
        if hasattr(type(part), "detach") and hasattr(part, "cpu"):  # a tensor's pickle names its address
            return part.detach().cpu().numpy().tobytes()
        return part.__name__ if inspect.ismodule(part) else None


def fingerprint(agent: Spec) -> str:
    """An agent's name, with a digest of its file, or of as much of its object as can be read."""
    if agent.built_in:
        return agent.name
    content = io.BytesIO()
    if isinstance(agent.source, str):
        content.write(Path(agent.source).read_bytes())
    else:
        held = getattr(agent.source, "__dict__", {})
        for part in (type(agent.source), agent.source, *held.values()):
            with suppress(Exception):  # pickling runs users' code, which may raise anything
                _Describer(content).dump(part)
    return f"{agent.name} {hashlib.sha256(content.getvalue()).hexdigest()[:16]}"
