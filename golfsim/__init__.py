"""golfsim: a toolkit for research on the card game Golf.

The names in `__all__` are the public API. Each is imported when first used, so that the command
line need not wait for Numba or pandas.
"""

import importlib
from typing import TYPE_CHECKING, Any

from golfsim.version import __version__

if TYPE_CHECKING:
    from golfsim.advice.advise import advise
    from golfsim.advice.review import review
    from golfsim.agents.catalogue import list_agents
    from golfsim.agents.loader import load_agent
    from golfsim.agents.situation import Situation
    from golfsim.arena.comparison import compare
    from golfsim.arena.contract import check_agent
    from golfsim.arena.simulation import simulate
    from golfsim.arena.sweeps import sweep
    from golfsim.arena.tournaments import tournament
    from golfsim.engine.scorecard import score
    from golfsim.engine.view import View
    from golfsim.errors import GolfError, Interrupted
    from golfsim.games.hole import Hole
    from golfsim.interactive.play import play
    from golfsim.learning.training import exploit, train
    from golfsim.records.replay import load_records
    from golfsim.rules.deal import Deal
    from golfsim.rules.loading import list_presets
    from golfsim.rules.model import Rules
    from golfsim.rules.moves import Action, Phase
    from golfsim.studies.running import card, study

__all__ = [
    "Action",
    "Deal",
    "GolfError",
    "Hole",
    "Interrupted",
    "Phase",
    "Rules",
    "Situation",
    "View",
    "__version__",
    "advise",
    "card",
    "check_agent",
    "compare",
    "exploit",
    "list_agents",
    "list_presets",
    "load_agent",
    "load_records",
    "play",
    "review",
    "score",
    "simulate",
    "study",
    "sweep",
    "tournament",
    "train",
]

_HOMES = {
    "Action": "rules.moves",
    "Deal": "rules.deal",
    "GolfError": "errors",
    "Hole": "games.hole",
    "Interrupted": "errors",
    "Phase": "rules.moves",
    "Rules": "rules.model",
    "Situation": "agents.situation",
    "View": "engine.view",
    "advise": "advice.advise",
    "card": "studies.running",
    "check_agent": "arena.contract",
    "compare": "arena.comparison",
    "exploit": "learning.training",
    "list_agents": "agents.catalogue",
    "list_presets": "rules.loading",
    "load_agent": "agents.loader",
    "load_records": "records.replay",
    "play": "interactive.play",
    "review": "advice.review",
    "score": "engine.scorecard",
    "simulate": "arena.simulation",
    "study": "studies.running",
    "sweep": "arena.sweeps",
    "tournament": "arena.tournaments",
    "train": "learning.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'golfsim' has no attribute {name!r}")
    return getattr(importlib.import_module(f"golfsim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
