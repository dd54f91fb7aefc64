"""Measures results/benchmark's learning curves, for the two baselines.

    python experiments/baselines.py [ppo|dqn ...]

Each uses one thread, and takes about a quarter of an hour. The other's curves are kept.
"""

import functools
import itertools
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import dqn
import pandas as pd
import self_play_ppo
import torch
from safetensors.torch import save

import golfsim
from golfsim.figures import COLOURS, styled
from golfsim.files import write_bytes
from golfsim.runs.folder import save_file, to_json

FOLDER = Path(__file__).parent.parent / "results" / "benchmark"
PPO, DQN = "Self-play PPO", "DQN against expert"
TRAINERS = {PPO: self_play_ppo.train, DQN: dqn.train}
STEPS = {(PPO, "four-card-open"): 10_000_000}  # and otherwise:
USUAL_STEPS = 4_000_000
SEEDS, POINTS = (1, 2, 3), 10
MEASURING = {"holes": 20_000, "seed": 100, "threads": 1}
MEASURES = {"six-card": "Margin over greedy", "four-card-open": "Exact loss"}
PPO_WEIGHTS = FOLDER / "self-play-ppo.safetensors"  # for four-card-open, at the first seed


def measure(agent: object, rules: str, share: float) -> dict[str, float]:
    options = MEASURING | {"holes": int(share * MEASURING["holes"])}
    if rules == "six-card":
        found, name = golfsim.compare(agent, "greedy", rules=rules, **options).to_dict(), "margin"
    else:
        found, name = golfsim.solve(agent, rules=rules, **options).agents.iloc[0], "loss"
    figures = {f"strokes{part}": found[f"{name}{part}"] for part in ("", "_se", "_low", "_high")}
    return {"measure": MEASURES[rules], "holes": found["holes"], "capped": found["capped"]} | figures


def curve(trainer: str, rules: str, seed: int) -> pd.DataFrame:
    most_steps = STEPS.get((trainer, rules), USUAL_STEPS)
    points = []
    started = time.process_time()
    measuring = 0.0

    def add_point(steps: int, agent: object, share: float = 0.2) -> None:
        nonlocal measuring
        now = time.process_time()
        points.append({"steps": steps, "seconds": now - started - measuring} | measure(agent, rules, share))
        measuring += time.process_time() - now

    def watch(steps: int, agent: object) -> None:
        if steps >= (len(points) + 1) * most_steps / POINTS and len(points) < POINTS - 1:
            add_point(steps, agent)

    trained = TRAINERS[trainer](rules, seed, steps=most_steps, watch=watch)
    add_point(most_steps, trained, share=1)
    if (trainer, rules, seed) == (PPO, "four-card-open", SEEDS[0]):
        write_bytes(PPO_WEIGHTS, save(trained.network.state_dict(), {"format": "2", "rules": rules}))
    print(trainer, rules, seed, points[-1], flush=True)
    return pd.DataFrame([{"trainer": trainer, "rules": rules, "seed": seed} | point for point in points])


@contextmanager
def timing_games() -> Iterator[list[float]]:
    """Gives a list that gains the processor time of each call to `Games`."""
    seconds: list[float] = []

    def timed(method: Callable[..., object]) -> Callable[..., object]:
        @functools.wraps(method)
        def wrapper(*arguments: object) -> object:
            started = time.process_time()
            result = method(*arguments)
            seconds.append(time.process_time() - started)
            return result

        return wrapper

    with ExitStack() as stack:
        for name in ("reset", "observe", "step", "__getitem__"):
            stack.enter_context(mock.patch.object(golfsim.Games, name, timed(getattr(golfsim.Games, name))))
        stack.enter_context(mock.patch.object(golfsim.Games, "legal", property(timed(golfsim.Games.legal.fget))))
        yield seconds


def time_ppo(rules: str = "four-card-open", steps: int = 1_000_000) -> None:
    started = time.process_time()
    with timing_games() as in_games:
        self_play_ppo.train(rules, SEEDS[0], steps=steps)
    share = sum(in_games) / (time.process_time() - started)
    save_file(FOLDER / "ppo-time.json", to_json({"rules": rules, "steps": steps, "share_in_games": share}) + "\n")


def plot(table: pd.DataFrame) -> object:
    note = (
        f"A line for each of the seeds {SEEDS}. Each last point is {MEASURING['holes']:,} holes at seed "
        f"{MEASURING['seed']}, and a band is the 95% interval. A step is one decision of the learner."
    )
    with styled("How fast the two baselines learn", note, 9) as figure:
        for axes, (rules, label) in zip(figure.subplots(1, 2), MEASURES.items(), strict=True):
            for colour, trainer in zip(COLOURS, TRAINERS, strict=False):
                for seed, line in table.query("rules == @rules and trainer == @trainer").groupby("seed"):
                    millions = line["steps"] / 1e6
                    axes.plot(millions, line["strokes"], color=colour, label=trainer if seed == SEEDS[0] else None)
                    axes.fill_between(millions, line["strokes_low"], line["strokes_high"], color=colour, alpha=0.15)
            better = "higher" if rules == "six-card" else "lower"
            axes.axhline(0, color="grey", linewidth=1)
            if rules == "four-card-open":
                losses = pd.read_csv(FOLDER.parent / "exact" / "losses.csv").set_index("agent")["loss"]
                axes.axhline(losses["expert"], color="grey", linewidth=1, linestyle="--", label="expert")
            axes.set(
                title=f"{rules} ({better} is better)", xlabel="Millions of steps", ylabel=f"{label} (strokes a hole)"
            )
            axes.legend()
    return figure


if __name__ == "__main__":
    names = {"ppo": PPO, "dqn": DQN}
    chosen = [names[name] for name in sys.argv[1:] or names]
    torch.set_num_threads(1)
    kept = pd.read_csv(FOLDER / "curves.csv").query("trainer not in @chosen")
    table = pd.concat([*itertools.starmap(curve, itertools.product(chosen, reversed(MEASURES), SEEDS)), kept])
    save_file(FOLDER / "curves.csv", table)
    save_file(FOLDER / "curves.png", plot(table))
    if PPO in chosen:
        time_ppo()
