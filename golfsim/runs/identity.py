"""Which run a checkpoint belongs to."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from golfsim.agents.spec import Spec
from golfsim.errors import quoted
from golfsim.rules.model import from_keys
from golfsim.rules.wording import listed
from golfsim.runs.config import RunConfig
from golfsim.runs.editions import Cast
from golfsim.runs.fingerprint import fingerprint

_LEARNED = re.compile(r"(?:^|(?<=agent=))learned(?=$|[:,])")  # in an agent's name


@dataclass(frozen=True)
class Identity:
    """All that a run's result depends on."""

    config: RunConfig
    agents: Sequence[Spec]
    request: Mapping[str, Any]
    cast: Cast

    def to_dict(self) -> dict[str, Any]:
        run = {"editions": self.cast.editions(), **self.request, **self.config.to_dict()}
        run["agents"] = [fingerprint(agent) for agent in self.agents]
        return dict(json.loads(json.dumps(run, default=repr)))

    def difference_from(self, stored: Mapping[str, Any]) -> str | None:
        """Why this cannot carry on a stored run, to follow "an unfinished run,"."""
        run, earlier = self.to_dict(), self._in_todays_terms(stored)
        editions, earlier_editions = run.pop("editions"), earlier["editions"]
        # Until it first changed, learned was learned-v1.
        was_v1 = not any("learned" in part for part in earlier_editions)
        if was_v1 and _frozen(earlier["agents"]) == _frozen(run["agents"]):
            earlier["agents"] = run["agents"]
        may_differ = ["version", "seed"] if self.config.any_seed else ["version"]
        for key, value in run.items():
            if earlier.get(key) != value and key not in may_differ:
                detail = "" if isinstance(value, dict | list) else f" ({quoted(earlier.get(key))})"
                return f"which differs in its {key}{detail}."
        changed = [part for part in editions | earlier_editions if editions.get(part) != earlier_editions.get(part)]
        if not changed:
            return None
        only_learned = all("learned" in part for part in changed)
        way_on = "give learned-v1 in place of learned" if was_v1 and only_learned else "install that release"
        return (
            f"which golfsim {earlier.get('version')} began, and this one has changed {listed(changed)}. "
            f"To finish it, {way_on}."
        )

    def _in_todays_terms(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """0.2.0 had fewer rules and no editions, and did not name a study's default agent."""
        earlier = {"editions": {}, **stored, "rules": from_keys(stored["rules"]).model_dump()}
        if not earlier["agents"] and self.cast.default_agent:
            earlier["agents"] = [self.cast.default_agent.name]
        return earlier


def _frozen(names: Sequence[str]) -> list[str]:
    return [_LEARNED.sub("learned-v1", name) for name in names]
