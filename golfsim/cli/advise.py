from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_and_show, say, show_table
from golfsim.errors import GolfError
from golfsim.stats.estimates import shown

if TYPE_CHECKING:
    from golfsim.advice.advise import Advice

_READ_HERE = ("opponent", "players", "settings", "as_json")


def _text(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def advise(
    me: Annotated[
        str | None, _text("GRID", 'Your cards: "5 ? ? / (K) (7) ?". ? is unseen, and (K) face down but known.')
    ] = None,
    opponent: Annotated[
        list[str] | None, _text("GRID", "One for each, in turn order. (?) is a card that only they have seen.")
    ] = None,
    top: Annotated[str | None, _text("RANK", "The top discard.")] = None,
    drawn: Annotated[str | None, _text("RANK", "Ask where to put this card from the stock.")] = None,
    taken: Annotated[str | None, _text("RANK", "Ask where to put this card from the pile.")] = None,
    knock: Annotated[bool, typer.Option("--knock", help="Ask whether to knock, with this turn's card placed.")] = False,
    flip: Annotated[bool, typer.Option("--flip", help="Ask which card to flip, after a discard.")] = False,
    opening: Annotated[bool, typer.Option("--open", help="Ask which card to open.")] = False,
    last_turn: Annotated[bool, typer.Option("--last-turn", help="The player before you has closed.")] = False,
    closer: Annotated[int | None, _text("N", "Opponent N has closed, where 1 moves next.")] = None,
    seen: Annotated[list[str] | None, _text("RANKS", 'Buried discards: "J 10 8".')] = None,
    stock: Annotated[str, _text("RANKS", "After a reshuffle, the cards left in the stock.")] = "",
    turn: Annotated[int | None, _text("N", "Which of your turns this is, from 1.  [default: estimated]")] = None,
    peeked: Annotated[bool, typer.Option("--peeked", help="You have paid to peek in this turn.")] = False,
    fees: Annotated[str | None, _text("'N N'", "Peek costs so far, yours first.")] = None,
    record: Annotated[Path | None, _text("FILE", "Ask about a move of this record, in place of a position.")] = None,
    hole: Annotated[int | None, _text("N", "The hole of that record, from 1.  [default: 1]")] = None,
    move: Annotated[int | None, _text("N", "The move of that hole, from 1.")] = None,
    aim: Annotated[str, typer.Option(metavar="margin|win|game", help="What to rank the moves by.")] = "margin",
    totals: Annotated[str | None, _text("'N N'", "The game's totals before this hole, yours first.")] = None,
    holes_left: Annotated[
        int | None, _text("N", "Holes after this one. Leave it out when playing to a target.")
    ] = None,
    rules: options.RulesOption = "six-card",
    settings: options.SetOption = None,
    players: Annotated[int | None, _text("N", "A check on the number of grids.")] = None,
    agent: Annotated[str | None, _text("AGENT", "Who plays on.  [default: the strongest that fits the time]")] = None,
    against: Annotated[str | None, _text("AGENT", "Who plays on for the opponents, such as casual.")] = None,
    seconds: Annotated[
        float | None, _text("S", "About how long to think. More buys precision.  [default: 0.9]")
    ] = None,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Rank the moves of a position: which card to take, where to put it, and whether to knock."""
    arguments = {name: value for name, value in locals().items() if value is not None and name not in _READ_HERE}
    opponents = opponent or []
    if players not in (None, len(opponents) + 1):
        raise GolfError(f"--players is {players}, but --me and --opponent give {len(opponents) + bool(me)} grids.")
    arguments |= {"opponents": opponents, "rules": options.load_rules(rules, settings)}
    run_and_show("Thinking", lambda _: golfsim.advise(**arguments), _show, as_json)


def _show(advice: "Advice") -> None:
    from golfsim.advice.wording import gap_words

    facts = advice.to_dict()
    moves, exact = facts["moves"], facts["exact"]

    def cell(move: dict[str, Any], field: str) -> str:
        is_share = field not in ("margin", "strokes")
        if move[f"{field}_low"] == move[f"{field}_high"]:
            return f"{move[field]:.1%}" if is_share else f"{move[field]:{'+' * (field == 'margin')}z.2f}"
        return shown(move, field, signed=field == "margin", percent=is_share)

    columns = {"margin": "Margin", "strokes": "Strokes", "win": "Hole won"}
    columns |= {"game_win": "Game won"} if "totals" in facts else {}
    rows = [
        [
            ", ".join([move["move"], *(twin["move"].split()[1] for twin in moves if twin["same_as"] == move["move"])]),
            "" if move is moves[0] else gap_words(move, facts["aim"], exact),
            *(cell(move, field) for field in columns),
        ]
        for move in moves
        if not move["same_as"]
    ]
    say(facts["sentence"], "bold")
    show_table(["Move", "Gap", *columns.values()], rows)
    knocks = [move for move in moves if move["move"] == "knock" and move["penalty_high"] > 0]
    risks = [f"The chance of the penalty, if you knock, is {cell(move, 'penalty')}." for move in knocks]
    for line in (*risks, *facts["plan"], *(f"Note: {note}" for note in facts["notes"]), facts["method"]):
        say(line)
    say(facts["setting"])
