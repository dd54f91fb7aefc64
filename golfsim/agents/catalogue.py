"""The built-in agents and their parameters. Nothing here loads Numba, so mistakes are told at once."""

import math
from dataclasses import dataclass

from golfsim.errors import GolfError, quoted, unknown

AIMS = ("margin", "win", "strokes")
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
        if self.choices:
            if (word := str(value).strip().lower()) not in self.choices:
                raise unknown(f"value for {name}:", value, self.choices)
            return word
        number = value if isinstance(value, int | float) and not isinstance(value, bool) else math.nan
        if not self.lowest <= number <= self.highest or (self.whole and number % 1):
            kind = "a whole number" if self.whole else "a number"
            raise GolfError(f"{name} must be {kind} from {self.lowest:,} to {self.highest:,}, not {quoted(value)}.")
        return int(number) if self.whole else number


@dataclass(frozen=True)
class Listing:
    summary: str
    parameters: dict[str, Parameter]


HABITS = {
    "knock_at": Parameter("Knock exactly when the estimate of its own grid is at most this"),
    "epsilon": Parameter("The chance of a random legal move at each decision", 0, 0, 1),
    "forget": Parameter("The chance, each turn, of forgetting one of its face-down cards", 0, 0, 1),
}

BUILT_IN = {
    "random": Listing("Any legal move, each as likely as another", {}),
    "greedy": Listing(
        "The fixed baseline: makes the swap that most lowers its own estimate",
        {
            "take_at": Parameter("The least gain for which it takes the discard", 3),
            "knock_at": Parameter("The estimate at or under which it knocks", 10),
            "patience": Parameter("Turns after which it hurries to close", 30, 0, whole=True),
        },
    ),
    "expert": Listing(
        "A readable heuristic that counts cards and times the end of the hole; tuned for each preset",
        {
            "curiosity": Parameter("Strokes that it pays to replace a card it does not know"),
            "tempo": Parameter("Strokes that it pays to have one more card face up"),
            "hurry": Parameter("More tempo for each stroke of its lead"),
            "pair_hope": Parameter("The draws it expects to have for completing a match", lowest=0, highest=50),
            "spite": Parameter("The share of the next player's gain from a discard that it counts as a loss"),
            "take_bias": Parameter("Strokes by which the discard must beat an average draw"),
            "close_at": Parameter("The estimate at which it would close against an opponent on 0"),
            "chase": Parameter("How much higher it will close for each stroke of the opponents' estimate"),
            "slack": Parameter("How much higher it will close for each face-down card of the nearest rival"),
            "impatience": Parameter("How much higher it will close for each turn played"),
            "stakes": Parameter("The worth of closing, for each stroke under that limit", lowest=0.01, highest=10),
            "trust": Parameter("Strokes under the mean for a peeked card that an opponent has long kept"),
            "suspicion": Parameter("The chance that a high card laid by a peeked one made a pair", lowest=0, highest=1),
            "stack": Parameter("1 to open cards in one column, 0 to spread them", lowest=0, highest=1, whole=True),
        },
    ),
    "montecarlo": Listing(
        "Plays each move out on the same sampled cards, and picks the best",
        {
            "rollouts": Parameter("Playouts to spend on a decision, over all its moves", 8192, 64, 10**8, whole=True),
            "agent": Parameter("Who plays the playouts", "expert", choices=("expert", "greedy", "random")),
            "aim": Parameter("What it maximises", "margin", choices=AIMS),
            "reads": Parameter("1 to infer opponents' peeked cards from their play, 0 not to", 1, 0, 1, whole=True),
        },
    ),
}
