"""A learned agent's weights as a safetensors file, and which games they were trained for."""

import functools
import hashlib
import itertools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from golfsim.agents.learned import inputs
from golfsim.agents.learned.coverage import FAMILIES, UNREACHED_CAP, beyond_cover, is_in_family
from golfsim.agents.learned.inputs import MOVE_INPUTS, NETWORK_INPUTS, POSITION_INPUTS
from golfsim.errors import GolfError, check_format, quoted, whole_number
from golfsim.files import StrPath, note_input, write_bytes
from golfsim.rules.keys import BETWEEN_HOLES
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import PRESETS, Rules, from_keys, preset
from golfsim.rules.wording import as_options, listed, title
from golfsim.shell import command_line

WEIGHTS_FORMAT = 3
MAX_LAYERS = 6
MAX_WIDTH = 512
MAX_POLICY_WIDTH = 56
SHIPPED = Path(__file__).with_name("shipped")
SHIPPED_V1 = SHIPPED / "v1"  # frozen
HOUSE_RULES = "house-rules"  # the name of the shipped weights for the widest range of rules
FAMILY = "family-of-"  # begins the name of those for a preset's family
_LARGEST_FILE = 100_000_000  # bytes, which is several times the largest checkpoint
_LARGEST_WEIGHT = 1000
_KEY = "golfsim"
_READ_RULES = {"traits": NETWORK_INPUTS, "policy.position": POSITION_INPUTS}  # tensors whose last columns do
_LATER_TRAITS = inputs.RULE_TRAITS - inputs.FORMAT_2_RULE_TRAITS

Tensors = Mapping[str, NDArray[np.float32]]


@dataclass(frozen=True, eq=False)
class Weights:
    tensors: Tensors
    rules: Rules
    players: tuple[int, ...]
    recipe: dict[str, Any]
    house_rules: bool = False  # whether they were trained over the widest range of `coverage`, and not just `rules`
    family: bool = False  # or over the family of `rules`

    def suit(self, rules: Rules, players: int) -> bool:
        if players not in self.players:
            return False
        if self.family:
            return is_in_family(rules, self.rules)
        return not beyond_cover(rules) if self.house_rules else _is_played_as(self.rules, rules, players)

    @property
    def trained_for(self) -> str:
        rules = (
            "the usual house rules" if self.house_rules else title(self.rules) + " with common changes" * self.family
        )
        return f"{rules}, at {listed([str(count) for count in self.players], 'or')} players"

    @property
    def digest(self) -> str:
        """The same as in format 2, for weights that have learnt nothing of the later rules."""
        older = {name: self.tensors[name][:, :-_LATER_TRAITS].copy() for name in _READ_RULES if name in self.tensors}
        is_older = not any(self.tensors[name][:, -_LATER_TRAITS:].any() for name in older)
        return hashlib.sha256(safetensors.numpy.save({**self.tensors, **(older if is_older else {})})).hexdigest()[:16]

    def save(self, path: Path) -> None:
        about = {"format": WEIGHTS_FORMAT, "rules": self.rules.model_dump(), "players": self.players}
        about |= {"recipe": self.recipe, "house_rules": self.house_rules, "family": self.family}
        write_bytes(path, safetensors.numpy.save(dict(self.tensors), {_KEY: json.dumps(about)}))


def _hole_rules(rules: Rules, players: int) -> dict[str, Any]:
    """What matters to the play of one hole."""
    cards = [(rank, count, rules.values[rank]) for rank, count in zip(rules.ranks, rules.counts(players), strict=True)]
    others = rules.model_dump(exclude={"deck", "decks", "jokers", "values", *BETWEEN_HOLES})
    return others | {"cards": cards, "endless": rules.endless, "turn_cap": min(rules.turn_cap, UNREACHED_CAP)}


def layer_widths(tensors: Tensors) -> list[int]:
    names = itertools.takewhile(tensors.__contains__, (f"layers.{index}.bias" for index in itertools.count()))
    return [tensors[name].size for name in names]


def policy_widths(tensors: Tensors) -> list[int]:
    """The policy head's units that read the position, and those that read a move."""
    return [len(np.atleast_1d(tensors.get(f"policy.{part}", 0))) for part in ("position", "move")]


def load_weights(path: StrPath) -> Weights:
    try:
        if not Path(path).is_file():
            raise GolfError("There is no such file. Check the path.")
        if Path(path).stat().st_size > _LARGEST_FILE:
            raise GolfError(f"Weights have at most {_LARGEST_FILE:,} bytes.")
        note_input(path)
        with safetensors.safe_open(path, "numpy") as file:
            about = _read_about(file.metadata() or {})
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        weights = Weights(_from_format_2(tensors), *about)
        _check_tensors(weights.tensors)
    except (safetensors.SafetensorError, TypeError):
        raise GolfError(f"{path} is damaged, or is not a safetensors file. Train it or copy it again.") from None
    except OSError as error:
        raise GolfError(f"Cannot read {path}: {error.strerror or error}.") from None
    except GolfError as error:
        raise GolfError(f"{path}: {error}") from None
    return weights


def _from_format_2(tensors: Tensors) -> Tensors:
    """It had fewer traits of the rules. The later ones get no weight, so its play stays the same."""
    widened = {
        name: np.pad(tensors[name], ((0, 0), (0, _LATER_TRAITS)))
        for name, width in _READ_RULES.items()
        if name in tensors and tensors[name].shape[1:] == (width - _LATER_TRAITS,)
    }
    return {**tensors, **widened}


def _read_about(metadata: Mapping[str, str]) -> tuple[Rules, tuple[int, ...], dict[str, Any], bool, bool]:
    if _KEY not in metadata:
        raise GolfError("These weights were not made by golfsim. Make some with: golfsim train")
    try:
        about = json.loads(metadata[_KEY])
        check_format(about["format"], WEIGHTS_FORMAT)
        rules = from_keys(about["rules"])
        players = tuple(whole_number("players", count, MIN_PLAYERS, MAX_PLAYERS) for count in about["players"])
        return rules, players, dict(about["recipe"]), about.get("house_rules") is True, about.get("family") is True
    except GolfError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise GolfError("Its account of its rules and training is damaged. Train it or copy it again.") from None


def _check_tensors(tensors: Tensors) -> None:
    widths = layer_widths(tensors)
    if not (1 <= len(widths) <= MAX_LAYERS and all(1 <= width <= MAX_WIDTH for width in widths)):
        raise GolfError(f"A network has 1 to {MAX_LAYERS} layers of 1 to {MAX_WIDTH} units, not {quoted(widths)}.")
    for name, shape in _shapes(tensors, widths).items():
        if name not in tensors or tensors[name].shape != shape or tensors[name].dtype != np.float32:
            raise GolfError(f"It needs a float32 tensor {name} of shape {shape}, and has none. Train it again.")
        if not (np.abs(tensors[name]) <= _LARGEST_WEIGHT).all():
            raise GolfError(f"The tensor {name} is damaged: it has huge numbers, or some that are not numbers.")


def _shapes(tensors: Tensors, widths: list[int]) -> dict[str, tuple[int, ...]]:
    """A first layer reads ranks by name, as in format 1, or traits, or both."""
    has_traits = "traits" in tensors
    stages = inputs.STAGES if has_traits else inputs.FORMAT_1_STAGES
    shapes = {"heads.weight": (stages, widths[-1]), "heads.bias": (stages,), "layers.0.bias": (widths[0],)}
    for index, (below, width) in enumerate(itertools.pairwise(widths), 1):
        shapes |= {f"layers.{index}.weight": (width, below), f"layers.{index}.bias": (width,)}
    if "tokens" in tensors or not has_traits:
        shapes |= {"tokens": (inputs.TOKENS, widths[0]), "layers.0.weight": (widths[0], len(inputs.FORMAT_1_NUMBERS))}
    if has_traits:
        readers, judges = (min(width, MAX_POLICY_WIDTH) for width in policy_widths(tensors))
        shapes |= {"traits": (widths[0], NETWORK_INPUTS), "policy.position": (readers, POSITION_INPUTS)}
        shapes |= {"policy.context": (judges + 1, readers), "policy.move": (judges, MOVE_INPUTS)}
        shapes |= {"policy.output": (inputs.MOVE_KINDS, judges + 1)}
    return shapes


def shipped_weights(rules: Rules, players: int, folder: Path = SHIPPED) -> Weights | None:
    """A preset's own, or else its family's, or else those for the widest range, if they cover the game."""
    own = [name for name in PRESETS if _is_played_as(preset(name), rules, players)]
    families = [FAMILY + name for name in FAMILIES if is_in_family(rules, preset(name))]
    candidates = (weights for name in (*own, *families, HOUSE_RULES) for weights in shipped_for(name, folder))
    return next((weights for weights in candidates if weights.suit(rules, players)), None)


def _is_played_as(known: Rules, rules: Rules, players: int) -> bool:
    return _hole_rules(known, players) == _hole_rules(rules, players)


@functools.cache
def shipped_for(name: str, folder: Path) -> list[Weights]:
    return [load_weights(path) for path in sorted(folder.glob(f"{name}.*.safetensors"))]


def training_command(rules: Rules, players: int) -> str:
    table = [*as_options(rules), "--players", str(players)]
    return command_line("train", *table, "--start", "learned", "--minutes", "5", "--out", "mine.safetensors")
