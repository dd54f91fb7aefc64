"""What a training was asked to do. Nothing here loads Numba or PyTorch, so mistakes are told at once."""

import importlib.util
import itertools
import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from golfsim.agents.fingerprint import fingerprint, what_plays
from golfsim.agents.learned.weights import (
    HOUSE_RULES,
    MAX_LAYERS,
    MAX_WIDTH,
    SHIPPED,
    SHIPPED_V1,
    Weights,
    layer_widths,
    load_weights,
    shipped_for,
    shipped_weights,
)
from golfsim.agents.spec import Spec
from golfsim.errors import GolfError, quoted, whole_number
from golfsim.files import StrPath
from golfsim.learning.tables import draw_family_table, draw_table
from golfsim.rules.limits import MAX_PLAYERS
from golfsim.rules.model import Rules, RulesLike, preset
from golfsim.rules.wording import nearest_preset
from golfsim.runs.config import MAX_COUNT, RunConfig

DEFAULT_MINUTES = 5
DEFAULT_LAYERS = (64, 64)
_MOST_MINUTES = 100_000
_FEWEST_ROUNDS = 4  # even in the shortest training
_ROUND_CARDS = 16_384  # in the grids of a round's holes
_SHORT_ROUND_CARDS = 3072  # where the rules change, so that more are met
_FEWEST_HOLES = 128  # in a round, so that the lanes are well filled


@dataclass(frozen=True)
class Tuning:
    """The defaults suit any game. Some shipped weights gain from others."""

    rate: float = 1e-3  # of learning, for weights that are trained already
    trace_decay: float = 0.4  # λ. A low one has less noise, and more bias where cards are private


@dataclass(frozen=True)
class Recipe:
    config: RunConfig  # its players are the fewest that are trained for
    players: tuple[int, ...]
    minutes: float | None
    holes: int | None
    layers: tuple[int, ...]
    start: Weights | None
    opponent: Spec | None = None
    house_rules: bool = False  # whether each round is at a table of its own, drawn by chance
    family: bool = False  # the same, among the common changes to its rules
    resumes: bool = False  # from the checkpoint beside its output
    tuning: Tuning = field(default_factory=Tuning)
    _opponents_print: str | None = field(init=False)
    _opponents_code: str | None = field(init=False)

    @classmethod
    def checked(
        cls,
        rules: RulesLike,
        players: int | Iterable[int],
        minutes: float | None,
        holes: int | None,
        layers: Sequence[int] | None,
        start: StrPath | None,
        seed: int | None,
        threads: int | None,
    ) -> "Recipe":
        sizes = list(itertools.islice(players, 10 * MAX_PLAYERS)) if isinstance(players, Iterable) else [players]
        settings = [RunConfig.checked(rules, size, seed, threads) for size in sizes or [0]]
        config = min(settings, key=lambda each: each.players)
        if minutes is not None and not (isinstance(minutes, numbers.Real) and 0 < minutes <= _MOST_MINUTES):
            raise GolfError(f"minutes must be above 0 and at most {_MOST_MINUTES:,}, not {quoted(minutes)}.")
        holes = None if holes is None else whole_number("holes", holes, 1, MAX_COUNT)
        weights = None if start is None else _starting_weights(start, config)
        if importlib.util.find_spec("torch") is None:
            raise GolfError('Training needs PyTorch. Install it with: pip install "golfsim[train]"')
        return cls(
            config,
            tuple(sorted({each.players for each in settings})),
            DEFAULT_MINUTES if minutes is None and holes is None else minutes and float(minutes),
            holes,
            _check_layers(layers, weights),
            weights,
        )

    def __post_init__(self) -> None:
        # Before it plays, as an agent with a memory would look like another afterwards.
        object.__setattr__(self, "_opponents_print", self.opponent and fingerprint(self.opponent))
        object.__setattr__(self, "_opponents_code", self.opponent and what_plays(self.opponent).code)

    def as_in_release_0_2(self, start_digest: object) -> "Recipe":
        """For a checkpoint that started from `learned` when that was `learned-v1`."""
        if self.start is None or self.start is not _starting_weights("learned", self.config):
            return self
        old = shipped_weights(preset(nearest_preset(self.config.rules)), self.config.players, SHIPPED_V1)
        if old is None or old.digest != start_digest:
            return self
        return replace(self, start=old, layers=tuple(layer_widths(old.tensors)))

    @property
    def has_many_tables(self) -> bool:
        return self.house_rules or self.family or len(self.players) > 1

    def table(self, first_deal: int) -> tuple[Rules, int]:
        """The rules and the number of players for a round."""
        generator = np.random.default_rng([self.config.seed, first_deal])
        if self.house_rules:
            return draw_table(generator)
        if self.family:
            return draw_family_table(generator, self.config.rules)
        # Small tables come up more often: they are quicker to play, and differ more from each other.
        shares = 1 / np.array(self.players)
        return self.config.rules, int(generator.choice(self.players, p=shares / shares.sum()))

    def round_holes(self, rules: Rules, players: int) -> int:
        cards = _SHORT_ROUND_CARDS if self.house_rules else _ROUND_CARDS // 2 if self.family else _ROUND_CARDS
        usual = max(cards // (players * rules.slots), _FEWEST_HOLES)
        return min(usual, -(-(self.holes or MAX_COUNT) // _FEWEST_ROUNDS))

    def share_done(self, seconds: float, holes: int) -> float:
        return min(
            max(seconds / (60 * self.minutes) if self.minutes else 0, holes / self.holes if self.holes else 0), 1
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "minutes": self.minutes,
            "most_holes": self.holes,
            "layers": list(self.layers),
            "seed": self.config.seed,
            "start": self.start and self.start.digest,
            "opponent": self._opponents_print,
            "opponents_code": self._opponents_code,
        }


def _starting_weights(start: StrPath, config: RunConfig) -> Weights:
    """Any weights will do to start from, whatever they were trained for."""
    if not (isinstance(start, str) and start.strip().lower() == "learned"):
        return load_weights(start)
    return shipped_weights(config.rules, config.players) or shipped_for(HOUSE_RULES, SHIPPED)[0]


def _check_layers(layers: Sequence[int] | None, start: Weights | None) -> tuple[int, ...]:
    inherited = tuple(layer_widths(start.tensors)) if start else DEFAULT_LAYERS
    if layers is None:
        return inherited
    if not isinstance(layers, Sequence) or not 1 <= len(layers) <= MAX_LAYERS:
        raise GolfError(f"layers is a list of 1 to {MAX_LAYERS} widths, such as 128,64, not {quoted(layers)}.")
    widths = tuple(whole_number("A layer's width", width, 1, MAX_WIDTH) for width in layers)
    if start and widths != inherited:
        raise GolfError(f"The starting weights have the layers {list(inherited)}, not {list(widths)}. Drop layers.")
    return widths


@dataclass(frozen=True)
class Outputs:
    """The weights, and the files that go beside them."""

    weights: Path

    @classmethod
    def checked(cls, out: StrPath) -> "Outputs":
        outputs = cls(Path(out))
        if outputs.weights.suffix.lower() != ".safetensors":
            raise GolfError(
                f"The weights' name must end in .safetensors, such as mine.safetensors, not {quoted(str(out))}."
            )
        return outputs

    @property
    def checkpoint(self) -> Path:
        return self.weights.with_suffix(".checkpoint.safetensors")

    @property
    def curve(self) -> Path:
        return self.weights.with_suffix(".curve.csv")

    @property
    def plot(self) -> Path:
        return self.weights.with_suffix(".curve.png")
