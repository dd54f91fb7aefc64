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

from golfsim.agents.learned.inputs import NUMBERS, STAGES, TOKENS
from golfsim.errors import GolfError, check_format, quoted, whole_number
from golfsim.files import StrPath, atomic
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import PRESETS, Rules, from_keys, preset
from golfsim.rules.wording import as_options, listed, title
from golfsim.shell import command_line

WEIGHTS_FORMAT = 1
MAX_LAYERS = 6
MAX_WIDTH = 512
SHIPPED = Path(__file__).with_name("shipped")
SHIPPED_V1 = SHIPPED / "v1"  # frozen
_LARGEST_FILE = 100_000_000  # bytes, which is several times the largest checkpoint
_LARGEST_WEIGHT = 1000
_UNREACHED_CAP = 100  # turns. The agent closes long before, so higher caps make the same game
_KEY = "golfsim"

Tensors = Mapping[str, NDArray[np.float32]]


@dataclass(frozen=True, eq=False)
class Weights:
    tensors: Tensors
    rules: Rules
    players: tuple[int, ...]
    recipe: dict[str, Any]

    def suit(self, rules: Rules, players: int) -> bool:
        return players in self.players and _hole_rules(rules, players) == _hole_rules(self.rules, players)

    @property
    def trained_for(self) -> str:
        return f"{title(self.rules)}, at {listed([str(count) for count in self.players], 'or')} players"

    @property
    def digest(self) -> str:
        return hashlib.sha256(safetensors.numpy.save(dict(self.tensors))).hexdigest()[:16]

    def save(self, path: Path) -> None:
        about = {"format": WEIGHTS_FORMAT, "rules": self.rules.model_dump(), "players": self.players}
        content = safetensors.numpy.save(dict(self.tensors), {_KEY: json.dumps(about | {"recipe": self.recipe})})
        with atomic(path) as partial:
            partial.write_bytes(content)


def _hole_rules(rules: Rules, players: int) -> dict[str, Any]:
    """What matters to the play of one hole."""
    cards = [(rank, count, rules.values[rank]) for rank, count in zip(rules.ranks, rules.counts(players), strict=True)]
    others = rules.model_dump(exclude={"deck", "decks", "jokers", "values", "game_holes", "target", "starter"})
    return others | {"cards": cards, "endless": rules.endless, "turn_cap": min(rules.turn_cap, _UNREACHED_CAP)}


def layer_widths(tensors: Tensors) -> list[int]:
    names = itertools.takewhile(tensors.__contains__, (f"layers.{index}.bias" for index in itertools.count()))
    return [tensors[name].size for name in names]


def load_weights(path: StrPath) -> Weights:
    try:
        if not Path(path).is_file():
            raise GolfError("There is no such file. Check the path.")
        if Path(path).stat().st_size > _LARGEST_FILE:
            raise GolfError(f"Weights have at most {_LARGEST_FILE:,} bytes.")
        with safetensors.safe_open(path, "numpy") as file:
            about = _read_about(file.metadata() or {})
            weights = Weights({name: file.get_tensor(name) for name in file.keys()}, *about)  # noqa: SIM118
        _check_tensors(weights.tensors)
    except (safetensors.SafetensorError, TypeError):
        raise GolfError(f"{path} is damaged, or is not a safetensors file. Train it or copy it again.") from None
    except OSError as error:
        raise GolfError(f"Cannot read {path}: {error.strerror or error}.") from None
    except GolfError as error:
        raise GolfError(f"{path}: {error}") from None
    return weights


def _read_about(metadata: Mapping[str, str]) -> tuple[Rules, tuple[int, ...], dict[str, Any]]:
    if _KEY not in metadata:
        raise GolfError("These weights were not made by golfsim. Make some with: golfsim train")
    try:
        about = json.loads(metadata[_KEY])
        check_format(about["format"], WEIGHTS_FORMAT)
        rules = from_keys(about["rules"])
        players = tuple(whole_number("players", count, MIN_PLAYERS, MAX_PLAYERS) for count in about["players"])
        return rules, players, dict(about["recipe"])
    except GolfError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise GolfError("Its account of its rules and training is damaged. Train it or copy it again.") from None


def _check_tensors(tensors: Tensors) -> None:
    widths = layer_widths(tensors)
    if not (1 <= len(widths) <= MAX_LAYERS and all(1 <= width <= MAX_WIDTH for width in widths)):
        raise GolfError(f"A network has 1 to {MAX_LAYERS} layers of 1 to {MAX_WIDTH} units, not {quoted(widths)}.")
    shapes = {"tokens": (TOKENS, widths[0]), "heads.weight": (STAGES, widths[-1]), "heads.bias": (STAGES,)}
    for index, (below, width) in enumerate(itertools.pairwise([NUMBERS, *widths])):
        shapes |= {f"layers.{index}.weight": (width, below), f"layers.{index}.bias": (width,)}
    for name, shape in shapes.items():
        if name not in tensors or tensors[name].shape != shape or tensors[name].dtype != np.float32:
            raise GolfError(f"It needs a float32 tensor {name} of shape {shape}, and has none. Train it again.")
        if not (np.abs(tensors[name]) <= _LARGEST_WEIGHT).all():
            raise GolfError(f"The tensor {name} is damaged: it has huge numbers, or some that are not numbers.")


def shipped_weights(rules: Rules, players: int, folders: tuple[Path, ...] = (SHIPPED, SHIPPED_V1)) -> Weights | None:
    """The first that suit the game, looking in each folder in turn."""
    names = [name for name in PRESETS if _is_played_as(preset(name), rules, players)]
    candidates = (weights for folder in folders for name in names for weights in _shipped_for(name, folder))
    return next((weights for weights in candidates if weights.suit(rules, players)), None)


def _is_played_as(known: Rules, rules: Rules, players: int) -> bool:
    return _hole_rules(known, players) == _hole_rules(rules, players)


@functools.cache
def _shipped_for(name: str, folder: Path) -> list[Weights]:
    return [load_weights(path) for path in sorted(folder.glob(f"{name}.*.safetensors"))]


def training_advice(rules: Rules, players: int) -> str:
    options = [*as_options(rules), "--players", str(players), "--minutes", "5", "--out", "mine.safetensors"]
    return f"Train some, then give that file as the agent:\n  {command_line('train', *options)}"
