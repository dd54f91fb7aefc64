"""Running `solve`, and its result."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.frames import frame
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.duplicate import shifted
from golfsim.runs.match import Match
from golfsim.runs.runner import Runner, runner_for
from golfsim.solver.closing import SAMPLE_SEED, is_sampled
from golfsim.solver.size import PLAYERS
from golfsim.solver.solution import CompactSolution, Solution, solution_of
from golfsim.stats.estimates import Estimate, shown
from golfsim.stats.sums import Chunk
from golfsim.studies.findings import Findings
from golfsim.studies.solving.closing import closing_tables
from golfsim.studies.solving.grading import KINDS, grade

if TYPE_CHECKING:
    import pandas as pd

    from golfsim.studies.report import Report

_SELF_PLAY_HOLES = 20_000
_STALLING = 0.001  # the share of holes that reach the cap


@dataclass(frozen=True, repr=False)
class Solved:
    """The result of `solve`. Its figures are strokes a hole."""

    config: RunConfig
    _solution: Solution
    _facts: dict[str, Any]

    @property
    def value(self) -> float:
        """The first seat's expected margin when both play perfectly."""
        return self._solution.value

    @property
    def verdict(self) -> str:
        return f"With perfect play, the first seat's margin is {self.value:+z.3f} strokes a hole."

    @property
    def method(self) -> list[str]:
        """How near the solution is to convergence, and whether perfect players would stall."""
        return [*self._how_it_ended(), self._how_long_holes_take()]

    def _how_it_ended(self) -> list[str]:
        facts = self._facts
        cap = self.config.rules.turn_cap
        swept = f"{facts['positions']:,} positions were solved in {facts['sweeps']} sweeps"
        if isinstance(self._solution, CompactSolution):
            return [
                f"{swept} over parts of the game. Values are rounded to {self._solution.step:.4f} strokes, and each "
                f"part's last sweep changed them by {self._solution.mean_change:.4f} or less on average."
                + " Some never settled, so these figures are only near to exact."
                * (not facts["converged"])
            ]
        if facts["value_error"]:
            lines = [
                f"{swept}, each a turn further from the cap. The last changed no value by more than "
                f"{facts['largest_change']:.2g} strokes, so the rest were skipped."
            ]
        elif facts["converged"]:
            lines = [f"{swept}, and no value would change with more."]
        else:
            lines = [f"{swept}, one for each turn before the cap, so the margin is exact for turn_cap = {cap}."]
        if not (facts["converged"] or self._solution.size.keeps_every_turn):
            lines.append(
                f"Some values still changed by {facts['largest_change']:.2g} with each turn nearer the cap. optimal "
                "does not count those turns, so its play and the grades are only near to exact."
            )
        return lines

    def _how_long_holes_take(self) -> str:
        cap = self.config.rules.turn_cap
        play = self._facts["perfect_play"]
        length = f"Over {play['holes']:,} holes of optimal against itself, a hole took {shown(play, 'turns')} turns"
        if self._facts["stalls"]:
            share = shown(play, "capped_share", percent=True)
            return f"Perfect players would stall. {length}, and {share} ran to the cap of {cap} turns each."
        return f"{length}, and {play['capped']:,} ran to the turn cap."

    @cached_property
    def agents(self) -> "pd.DataFrame":
        """A row for each agent: its loss, in all and by kind of decision."""
        return frame(self._rows_of_agents)

    @cached_property
    def worst(self) -> "pd.DataFrame":
        """Each agent's worst positions, with the `advise` command that shows each."""
        return frame(self._rows_of_worst)

    @property
    def _rows_of_agents(self) -> list[dict[str, Any]]:
        return [{key: value for key, value in row.items() if key != "worst"} for row in self._facts["agents"]]

    @property
    def _rows_of_worst(self) -> list[dict[str, Any]]:
        return [{"agent": row["agent"]} | mistake for row in self._facts["agents"] for mistake in row["worst"]]

    @property
    def grades(self) -> list[dict[str, str]]:
        """The agents' losses as they are to be read, by column heading."""
        return [
            {"Agent": row["agent"]}
            | {name.capitalize(): shown(row, name) for name in ("loss", *KINDS)}
            | {"Holes": f"{row['holes']:,}"}
            for row in self._facts["agents"]
        ]

    @cached_property
    def report(self) -> "Report":
        """Exactly when to close, and the grades, with `tables`, `figures` and `html()` as a study has."""
        from golfsim.studies.report import Report  # only now, as it loads pandas and Matplotlib

        tables = closing_tables(self._solution) | {"agents": self._rows_of_agents, "worst": self._rows_of_worst}
        sample_seed = SAMPLE_SEED if is_sampled(self._solution) else None
        findings = Findings(
            tables, {"verdict": self.verdict, "about_the_solution": self.method, "sample_seed": sample_seed}
        )
        source = f"A sample of positions, drawn at seed {sample_seed}" if sample_seed else "Solved exactly"
        return Report(findings, self.config.rules, self._facts | {"study": "solve"}, f"{source}; {self.config}")

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._facts

    def __repr__(self) -> str:
        return f"<Solved: {self.verdict} {self.config}>"


def run(config: RunConfig, specs: Sequence[Spec], holes: int | None, progress: Progress | None) -> Solved:
    started = time.perf_counter()
    parts = 1 + len(specs)
    for spec in specs:
        load_agent(spec)  # so that a fault in a file does not wait for the solver
    with runner_for(config, specs, {"command": "solve", "holes": holes}) as runner:
        solution = solution_of(config.rules, config.threads, shifted(progress, 0, parts), is_asked=True)
        facts = runner.config.to_dict() | _about(solution) | _play_itself(runner)
        facts["agents"] = [
            grade(runner, runner.config, spec, holes, shifted(progress, part, parts)).to_dict()
            for part, spec in enumerate(specs, start=1)
        ]
        solved = Solved(runner.config, solution, facts | {"seconds": time.perf_counter() - started})
        if config.out is not None:
            from golfsim.studies.report import contents_of  # only now, as it loads pandas and Matplotlib

            report = solved.report
            manifest = {"command": "solve", **facts, "answer": report.answer.splitlines()}
            runner.save(manifest, contents_of(report))
    return solved


def _about(solution: Solution) -> dict[str, Any]:
    return {
        "value": solution.value,
        "value_error": solution.error(solution.size.turns),
        "positions": solution.size.positions,
        "sweeps": solution.sweeps,
        "largest_change": solution.largest_change,
        "converged": solution.converged,
    }


def _play_itself(runner: Runner) -> dict[str, Any]:
    """The values cannot tell a win from a wait that ends the same way, so stalling is found by playing."""
    match = Match(runner.config, [load_agent("optimal")] * PLAYERS)

    def work(span: range, stop: threading.Event) -> Chunk:
        outcomes = match.play(span, stop).outcomes
        turns = outcomes["turns"][:, :PLAYERS].sum(axis=1, dtype=np.int64)
        return Chunk(len(span), {"counts": np.array([outcomes["capped"].sum(), turns.sum(), turns @ turns])})

    holes = _SELF_PLAY_HOLES
    capped, turns, squares = runner.add_up(work, range(holes), match.pace, None)["counts"].tolist()
    share = Estimate.of_share(capped, holes)
    play = {"holes": holes, "capped": capped}
    play |= share.columns("capped_share")
    play |= Estimate.of_ratio(holes, turns, holes, squares, turns, holes).columns("turns")
    return {"stalls": share.mean >= _STALLING, "perfect_play": play}
