"""Warnings about a run that is allowed, but will not do what it seems to. Nothing here loads Numba."""

from collections.abc import Sequence

from golfsim.agents.spec import Spec
from golfsim.errors import warn
from golfsim.rules.wording import why_holes_cannot_end
from golfsim.runs.config import RunConfig


def warn_before_play(tables: Sequence[RunConfig], agents: Sequence[Spec], threads: int | None = None) -> None:
    """`tables` are all those of one run, and `threads` is as the user gave it."""
    if cause := next(filter(None, (why_holes_cannot_end(table.rules) for table in tables)), None):
        warn(cause)
    if all(table.rules.knock == "never" for table in tables) and any(map(_is_told_to_knock, agents)):
        warn('knock_at has no effect, as these rules have knock = "never".')
    if threads is not None and tables[0].cluster is not None:
        warn("threads has no effect on a cluster, whose workers have their own.")


def _is_told_to_knock(agent: Spec) -> bool:
    return "knock_at" in agent.parameters and agent.is_golfsims
