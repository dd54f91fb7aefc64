"""`train` and `exploit`: a training from its request to its files."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golfsim.agents.learned.weights import Weights, load_weights, shipped_weights
from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.errors import MAX_SEED, GolfError, Interrupted, option, quoted
from golfsim.files import StrPath, is_input, noting_inputs, remove_leftovers
from golfsim.frames import frame
from golfsim.learning.recipe import Outputs, Recipe
from golfsim.rules.model import DEFAULT_PRESET, RulesLike
from golfsim.runs.config import Progress, RunConfig, check_count
from golfsim.runs.folder import save_file
from golfsim.safekeeping import CARRY_ON, OVERWRITE, check_writable, claimed
from golfsim.stats.estimates import Estimate, shown

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from golfsim.agents.base import Agent

Watch = Callable[[dict[str, float]], None]
"""Called with each row of the learning curve as it is measured."""

_EXPLOIT_HOLES = 200_000
_SEARCH_SHARE = 0.5  # of the training's time, on top of it
_FEWEST_MINUTES_TO_SEARCH = 1
_MORE_HOLES_WITH_SEARCH = 3  # times as many, or the network's margin would be less sure than what search adds


@dataclass(frozen=True, repr=False)
class Training:
    """The result of `train`."""

    _recipe: Recipe
    _weights: Weights
    _points: list[dict[str, float]]
    path: Path | None

    @property
    def agent(self) -> "Agent":
        """What was trained, for `compare` and the like."""
        from golfsim.agents.learned.agent import Learned

        agent = Learned(self._weights)
        agent.name = str(self.path or "trained")
        return agent

    @property
    def _yardstick(self) -> str:
        return self._recipe.opponent.name if self._recipe.opponent else "greedy"

    @cached_property
    def curve(self) -> "pd.DataFrame":
        """A row for each time that the margin over greedy, or over the agent exploited, was measured."""
        return frame(self._points)

    @cached_property
    def figure(self) -> "Figure":
        from golfsim.learning.plots import plot_curve

        return plot_curve(self.curve, self._yardstick, str(self._recipe.config))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        last = {key: value for key, value in self._points[-1].items() if key != "done"}
        about = {"trained_players": list(self._recipe.players), "against": self._yardstick}
        files = {"out": self.path and str(self.path), "recipe": self._weights.recipe, "curve": self._points}
        return self._recipe.config.to_dict() | about | last | files

    def __repr__(self) -> str:
        margin = shown(self._points[-1], "margin", signed=True)
        return f"<Training: {margin} over {self._yardstick}; {self._recipe.config}>"


@dataclass(frozen=True, repr=False)
class Exploit:
    """The result of `exploit`. The margin is the best response's, with any search, and is a lower bound."""

    training: Training
    _measured: dict[str, Any]

    @property
    def margin(self) -> float:
        return float(self._measured["margin"])

    @property
    def margin_se(self) -> float:
        return float(self._measured["margin_se"])

    @property
    def verdict(self) -> str:
        result = self._measured
        name = result["agents"][1]
        margin = shown(result, "margin", signed=True)
        if result["margin_low"] > 0:
            return f"{name} can be beaten by at least {margin} strokes a hole."
        return f"No way to beat {name} was found: the best response's margin is {margin} strokes a hole."

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        measured = {key: value for key, value in self._measured.items() if key not in ("summary", "interrupted")}
        about = {"agent": measured["agents"][1], "verdict": self.verdict, "training": self.training.to_dict()}
        return measured | about

    def __repr__(self) -> str:
        return f"<Exploit: {self.verdict}>"


@noting_inputs()
def train(
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int | Iterable[int] = 2,
    minutes: float | None = None,
    holes: int | None = None,
    out: StrPath | None = None,
    start: StrPath | None = None,
    layers: Sequence[int] | None = None,
    device: str = "cpu",
    seed: int | None = None,
    threads: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> Training:
    """Trains an agent by self-play.

    Args:
        rules: A preset's name, a rule file, or `Rules`.
        players: A table size, or several for one network that plays them all.
        minutes: How long to train: 5, unless `holes` is given.
        holes: How many to train on. With `minutes`, whichever ends first.
        out: A weights file. With it, the same call carries on after an interruption.
        start: A weights file to start from, or "learned".
        layers: The width of each hidden layer.
        device: Where PyTorch learns, such as "cuda". The holes are played on the CPU.
        seed: Of the deals and the network. Without it, one is drawn and reported.
        threads: For playing the holes. By default, all the cores.
        overwrite: Whether earlier results may be replaced.
        progress: Called with the work done and the work in all.
        watch: Called with each row of the learning curve as it is measured.
    """
    recipe = Recipe.checked(rules, players, minutes, holes, layers, start, seed, threads)
    with trained(recipe, seed is None, out, overwrite, device, progress, watch) as training:
        return training


@noting_inputs()
def exploit(
    agent: AgentLike,
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int = 2,
    minutes: float | None = None,
    holes: int | None = None,
    out: StrPath | None = None,
    start: StrPath | None = None,
    device: str = "cpu",
    seed: int | None = None,
    threads: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> Exploit:
    """Trains a best response to a fixed agent, and measures its margin on fresh deals.

    Against a compiled agent that has private cards or values its moves, the response then searches on
    top of its own values, for half as long again.

    Args:
        agent: The agent to beat, which takes every other seat.
        rules: A preset's name, a rule file, or `Rules`.
        players: From 2 to 8.
        minutes: How long to train: 5 by default.
        holes: How many to measure the margin on.
        out: A weights file. With it, the same call carries on after an interruption.
        start: Weights to start from. By default, the agent's own, or else `learned`'s if they suit.
        device: Where PyTorch learns, such as "cuda". The holes are played on the CPU.
        seed: Of the deals and the network. Without it, one is drawn and reported.
        threads: For playing the holes. By default, all the cores.
        overwrite: Whether earlier results may be replaced.
        progress: Called with the work done and the work in all.
        watch: Called with each row of the learning curve as it is measured.
    """
    spec = parse_agent(agent)
    holes = check_count(holes)
    recipe = Recipe.checked(
        rules, players, minutes, None, None, start or _own_start(spec, rules, players), seed, threads
    )
    with trained(replace(recipe, opponent=spec), seed is None, out, overwrite, device, progress, watch) as training:
        return Exploit(training, _measured(training, spec, holes, progress))


def _measured(training: Training, opponent: Spec, holes: int | None, progress: Progress | None) -> dict[str, Any]:
    """The curve was measured on the deals of the seed itself, so this takes those of the next."""
    from golfsim.agents.loader import load_agent
    from golfsim.arena.api import compare
    from golfsim.learning.lookahead import can_search, search_gain

    config = training._recipe.config
    minutes = training._recipe.minutes or 0
    agent = load_agent(opponent)
    fresh = replace(config, seed=(config.seed + 1) % (MAX_SEED + 1))
    searches = minutes >= _FEWEST_MINUTES_TO_SEARCH and can_search(agent, config)
    holes = holes or min(_EXPLOIT_HOLES, 5 * agent.default_holes) * (_MORE_HOLES_WITH_SEARCH if searches else 1)
    try:
        measured = compare(
            training.agent,
            opponent,
            rules=fresh.rules,
            players=fresh.players,
            seed=fresh.seed,
            threads=fresh.threads,
            holes=holes,
            progress=progress,
        ).to_dict()
        gain = search_gain(training.agent, agent, fresh, 60 * minutes * _SEARCH_SHARE, progress) if searches else None
    except KeyboardInterrupt:
        raise Interrupted(None) from None
    network = Estimate(measured["margin"], measured["margin_se"], measured["holes"] // config.players)
    measured |= {f"network_{name}": measured[name] for name in network.columns("margin")} | {"search": None}
    if gain:
        total = Estimate(network.mean + gain.mean, math.hypot(network.se, gain.se), min(network.samples, gain.samples))
        measured |= total.columns("margin") | {
            "search": {"holes": gain.samples * config.players} | gain.columns("gain")
        }
    return measured | {"seed": config.seed, "measuring_seed": fresh.seed}


def _own_start(spec: Spec, rules: RulesLike, players: int) -> str | None:
    config = RunConfig.checked(rules, players, seed=0)
    return spec.source if spec.is_weights else "learned" if shipped_weights(config.rules, config.players) else None


@contextmanager
def trained(
    recipe: Recipe,
    any_seed: bool,
    out: StrPath | None,
    overwrite: bool,
    device: str,
    progress: Progress | None,
    watch: Watch | None,
) -> Iterator[Training]:
    """Its files take the place of the checkpoint only once the block has ended well."""
    if out is None:
        yield _fit(recipe, device, None, progress, watch)
        return
    outputs = Outputs.checked(out)
    if is_input(outputs.checkpoint):
        cause = f"{outputs.checkpoint} is one of this run's inputs, and its checkpoint needs that name."
        raise GolfError(cause, "Copy it to another name, and give that.")
    with ExitStack() as stack:
        stack.enter_context(claimed(outputs.weights, overwrite))
        for path in (outputs.curve, outputs.plot):
            # The curve of a training that stopped just short of its end is that training's to replace.
            stack.enter_context(claimed(path, overwrite or outputs.checkpoint.exists()))
        remove_leftovers(outputs.checkpoint.parent, [outputs.checkpoint.name])
        recipe = _carried_on(recipe, any_seed, outputs.checkpoint, overwrite)
        try:
            training = _fit(recipe, device, outputs, progress, watch)
        except OSError as error:
            error.add_note(CARRY_ON)
            raise
        yield training
        check_writable(outputs.weights, overwrite)  # the user may have put a file there, or changed it, meanwhile
        save_file(outputs.curve, training.curve)
        save_file(outputs.plot, training.figure)
        training._weights.save(outputs.weights)
        outputs.checkpoint.unlink(missing_ok=True)


def _carried_on(recipe: Recipe, any_seed: bool, checkpoint: Path, overwrite: bool) -> Recipe:
    """The recipe with the seed of the checkpoint, if there is one. That of another training is refused."""
    if not checkpoint.exists():
        return recipe
    try:
        saved = load_weights(checkpoint)
        seed = saved.recipe.get("seed") if any_seed else recipe.config.seed
        same = replace(
            recipe, config=RunConfig.checked(recipe.config.rules, recipe.players[0], seed, recipe.config.threads)
        )
        same = same.as_in_release_0_2(saved.recipe.get("start"))
        differing = [key for key, value in same.to_dict().items() if saved.recipe.get(key, value) != value]
        differing += ["rules"] * ((saved.rules, saved.house_rules) != (recipe.config.rules, recipe.house_rules))
        differing += ["players"] * (saved.players != recipe.players)
        if differing:
            raise GolfError(f"{checkpoint} is from a training with other settings: {', '.join(differing)}.")
    except GolfError as error:
        if not overwrite:
            raise GolfError(str(error), "To drop that checkpoint and start again, pass " + OVERWRITE + ".") from None
        return recipe
    return replace(same, resumes=True)


def _check_device(device: str) -> None:
    import torch

    try:
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        reason = str(error).partition("\n")[0][:120]
        cause = f"PyTorch cannot use the device {quoted(device)} ({reason})."
        raise GolfError(cause, "Try " + option("device", "cpu") + ".") from None


def _fit(
    recipe: Recipe, device: str, outputs: Outputs | None, progress: Progress | None, watch: Watch | None
) -> Training:
    import torch

    from golfsim.learning.fitting import fit

    _check_device(device)
    # The cores are better spent on playing, and the caller's random numbers are left as they were.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            run = fit(recipe, device, outputs.checkpoint if outputs else None, progress, watch or (lambda _: None))
    finally:
        torch.set_num_threads(threads)
    return Training(recipe, run.weights, run.curve, outputs.weights if outputs else None)
