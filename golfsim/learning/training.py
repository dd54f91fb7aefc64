"""`train`: a training from its request to its files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golfsim.agents.learned.weights import Weights, load_weights
from golfsim.errors import GolfError, option, quoted
from golfsim.files import StrPath, is_input, noting_inputs, remove_leftovers
from golfsim.frames import frame
from golfsim.learning.recipe import Outputs, Recipe
from golfsim.rules.model import DEFAULT_PRESET, RulesLike
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.folder import save_file
from golfsim.safekeeping import CARRY_ON, OVERWRITE, check_writable, claimed
from golfsim.stats.estimates import shown

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from golfsim.agents.base import Agent

Watch = Callable[[dict[str, float]], None]
"""Called with each row of the learning curve as it is measured."""


@dataclass(frozen=True, repr=False)
class Training:
    """The result of `train`."""

    _recipe: Recipe
    _weights: Weights
    _points: list[dict[str, float]]
    path: Path | None

    @property
    def config(self) -> RunConfig:
        return self._recipe.config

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

        return plot_curve(self.curve, self._yardstick, str(self.config))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        last = {key: value for key, value in self._points[-1].items() if key != "done"}
        about = {"trained_players": list(self._recipe.players), "against": self._yardstick}
        files = {"out": self.path and str(self.path), "recipe": self._weights.recipe, "curve": self._points}
        return self.config.to_dict() | about | last | files

    def __repr__(self) -> str:
        margin = shown(self._points[-1], "margin", signed=True)
        return f"<Training: {margin} over {self._yardstick}; {self.config}>"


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
