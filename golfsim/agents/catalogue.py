"""The built-in agents and their parameters. Nothing here loads Numba, so mistakes are told at once."""

import math
import numbers
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from golfsim.errors import GolfError, checked_choice, quoted
from golfsim.frames import frame

if TYPE_CHECKING:
    import pandas as pd

AIMS = ("margin", "win", "strokes", "game")
_MOST_STROKES = 10_000


@dataclass(frozen=True)
class Parameter:
    meaning: str
    default: float | str | None = None
    lowest: float = -_MOST_STROKES
    highest: float = _MOST_STROKES
    whole: bool = False
    choices: tuple[str, ...] = ()

    def read(self, name: str, value: object) -> float | str:
        if isinstance(self.default, bool):
            if (word := str(value).strip().lower()) not in ("true", "false", "1", "0"):
                raise GolfError(f"{name} must be true or false, not {quoted(value)}.")
            return word in ("true", "1")
        if self.choices:
            return checked_choice(f"value for {name}:", value, self.choices)
        number: Any = value if isinstance(value, numbers.Real) and not isinstance(value, bool) else math.nan
        if not self.lowest <= number <= self.highest or (self.whole and number % 1):
            kind = "a whole number" if self.whole else "a number"
            raise GolfError(f"{name} must be {kind} from {self.lowest:,} to {self.highest:,}, not {quoted(value)}.")
        return int(number) if self.whole or isinstance(number, numbers.Integral) else float(number)


@dataclass(frozen=True)
class Listing:
    maker: str  # what makes it, as `module:name` within this package
    summary: str
    parameters: dict[str, Parameter]
    version: int = 1  # raise it whenever the agent plays differently, so that its unfinished runs are refused


SEARCH_VERSION = 2  # the same, for the search that any weights make at ply=2


def _weight(meaning: str, lowest: float = -20, highest: float = 20, whole: bool = False) -> Parameter:
    return Parameter(meaning, None, lowest, highest, whole)


HABITS = {
    "knock_at": Parameter("Knock exactly when the estimate of its own grid is at most this"),
    "epsilon": Parameter("The chance of a random legal move at each decision", 0, 0, 1),
    "forget": Parameter("The chance, each turn, of forgetting one of its face-down cards", 0, 0, 1),
}

BUILT_IN = {
    "random": Listing("random:Random", "Any legal move, each as likely as another", {}),
    "greedy": Listing(
        "greedy:Greedy",
        "The fixed baseline: makes the swap that most lowers its own estimate",
        {
            "take_at": Parameter("The least gain for which it takes the discard", 3),
            "knock_at": Parameter("The estimate at or under which it knocks", 10),
            "patience": Parameter("Turns after which it hurries to close", 30, 0, whole=True),
        },
    ),
    "expert": Listing(
        "expert:Expert",
        "A readable heuristic that counts cards and times the end of the hole; tuned for each preset",
        {
            "curiosity": _weight("Strokes it pays to replace an unknown card, for each turn it expects to have"),
            "tempo": _weight("Strokes it pays to have one more card face up"),
            "hurry": _weight("More tempo for each stroke of its lead", -1, 1),
            "pair_hope": _weight("Its chances at a card that it needs, in each turn it expects to have", 0, 4),
            "worth_pairing": _weight("The strokes that a line must hold before it hopes to match it", whole=True),
            "spite": _weight("The share of the next player's gain from a discard that it counts as a loss", -1, 2),
            "take_bias": _weight("Strokes by which the discard must beat an average draw"),
            "close_at": _weight("The expected score under which it closes, before the next three add to it", -60, 60),
            "chase": _weight("Added to that for each stroke that it expects of the opponents", -1, 3),
            "threat": _weight("Added for each card under four that the nearest rival has face down"),
            "impatience": _weight("Added for each turn played", -2, 2),
            "stakes": _weight("The worth of closing, for each stroke under that limit", 0.2, 3),
            "trust": _weight("Strokes under the mean for a peeked card that an opponent has long kept"),
            "suspicion": _weight("The chance that a high card laid beside a peeked one made a pair", 0, 1),
            "stack": _weight("1 to open cards in one column, 0 to spread them", 0, 1, whole=True),
        },
    ),
    "basic": Listing(
        "card.agent:Basic",
        "The strategy card that ships for these rules, played to the letter",
        {"short": Parameter("true for the short card, which is learned by heart", False)},
        version=2,
    ),
    "casual": Listing(
        "card.agent:Casual", "Folk advice, with an imperfect memory: a model made from guides, not fitted to people", {}
    ),
    "learned": Listing(
        "learned.depths:at_depth",
        "A network that learnt by playing itself, under each preset and the usual house rules",
        {
            "ply": Parameter(
                "0 chooses directly and is fastest; 1 looks a move ahead; 2 searches", 1, 0, 2, whole=True
            ),
            "aim": Parameter("To win the whole game, or each hole by most", "game", choices=("game", "margin")),
        },
        version=3,
    ),
    "learned-v1": Listing("learned.agent:LearnedV1", "learned as it was in 0.2.0. Its moves never change", {}),
    "learned-v2": Listing(
        "learned.agent:LearnedV2", "The networks of 0.4.0, and the opponent of suite v2. Its moves never change", {}
    ),
    "optimal": Listing("optimal:Optimal", "Perfect play, in the open games that golfsim solve can solve", {}),
    "montecarlo": Listing(
        "montecarlo:MonteCarlo",
        "Plays each move out on the same sampled cards, and picks the best",
        {
            "rollouts": Parameter("Playouts to spend on a decision, over all its moves", 8192, 64, 10**8, whole=True),
            "agent": Parameter(
                "Who plays the playouts: a built-in agent, weights, or a file with a compiled function",
                "expert",
                choices=("expert", "greedy", "random", "learned", "learned-v1", "optimal"),
            ),
            "aim": Parameter("What it maximises", "margin", choices=AIMS),
            "reads": Parameter("1 to infer opponents' peeked cards from their play, 0 not to", 1, 0, 1, whole=True),
        },
        version=2,
    ),
}


def parameter_rows(parameters: dict[str, Parameter]) -> list[dict[str, Any]]:
    return [{"name": name, "default": entry.default, "meaning": entry.meaning} for name, entry in parameters.items()]


def agent_rows() -> list[dict[str, Any]]:
    return [
        {"name": name, "summary": listing.summary, "parameters": parameter_rows(listing.parameters)}
        for name, listing in BUILT_IN.items()
    ]


def list_agents() -> "pd.DataFrame":
    """A row for each built-in agent: its name, a summary and its own parameters."""
    return frame(agent_rows())
