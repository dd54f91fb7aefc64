"""Which run a checkpoint belongs to, so that no result is half of one thing and half of another."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from golfsim.agents.fingerprint import fingerprint, what_plays
from golfsim.agents.spec import Spec
from golfsim.errors import quoted
from golfsim.rules.model import from_keys
from golfsim.rules.wording import listed
from golfsim.runs.config import RunConfig


@dataclass(frozen=True)
class Identity:
    """All that a run's result depends on."""

    config: RunConfig
    agents: Sequence[Spec]
    request: Mapping[str, Any]
    versions: Mapping[str, int]  # of whatever else of golfsim's plays a part, such as a study

    @cached_property
    def _fields(self) -> dict[str, Any]:
        plays = [what_plays(agent) for agent in self.agents]
        return {
            **self.request,
            **self.config.to_dict(),
            "agents": [fingerprint(agent) for agent in self.agents],
            "code": [each.code for each in plays],
            "versions": {name: version for each in plays for name, version in each.versions.items()}
            | {**self.versions},
        }

    def to_dict(self) -> dict[str, Any]:
        return dict(json.loads(json.dumps(self._fields, default=repr)))

    def difference_from(self, stored: Mapping[str, Any]) -> str | None:
        """Why this cannot carry on a stored run, to follow "an unfinished run,"."""
        run = self.to_dict()
        versions = run.pop("versions")
        code = run.pop("code")
        earlier = {**stored, "rules": from_keys(stored["rules"]).model_dump()}  # with any keys added since
        changed = [name for name, version in versions.items() if stored["versions"].get(name, 1) != version]
        if changed and earlier["command"] == run["command"]:
            began = f"which golfsim {earlier['version']} began with {listed(earlier['agents']) or 'its own agents'}"
            return f"{began}, and this one has changed {listed(changed)}. To finish it, install that release."
        may_differ = ["version", "seed"] if self.config.any_seed else ["version"]
        for key, value in run.items():
            if earlier.get(key) != value and key not in may_differ:
                detail = "" if isinstance(value, dict | list) else f" ({quoted(earlier.get(key))})"
                return f"which differs in its {key}{detail}."
        for agent, before, now in zip(self.agents, stored.get("code", code), code, strict=True):
            if before != now:
                return f"which differs in its agents: a module or a value that {agent.name} uses has changed."
        return None
