from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_and_show, say, show_table
from golfsim.errors import GolfError
from golfsim.stats.estimates import Estimate, said

if TYPE_CHECKING:
    from golfsim.advice.answer import Advice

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
    seen: Annotated[list[str] | None, _text("RANKS", 'Buried discards that you recall: "J 10 8".')] = None,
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
    starter: Annotated[int | None, _text("SEAT", "Who started this hole, where you are 0.  [default: guessed]")] = None,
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
    from golfsim.advice.wording import gap_figure

    analysis = advice.analysis
    headings = ["Move", "Gap", "Margin", "Strokes", "Hole won", *["Game won"] * bool(analysis.standing)]
    rows = []
    for move in analysis.distinct:
        twins = [other.action for other in analysis.options if other.twin == move.action != other.action]
        name = ", ".join([advice.name_of(move.action), *(advice.name_of(twin).split()[1] for twin in twins)])
        gap = "" if move is analysis.best else gap_figure(move, analysis.question.aim)
        chances = [_chance(chance) for chance in (move.win, move.game_win) if chance]
        rows.append([name, gap, said(move.margin, signed=True), said(move.strokes), *chances])
    say(advice.sentence, "bold")
    fields = advice.to_dict()
    if "card" in fields:
        say(fields["card"]["sentence"])
    show_table(headings, rows)
    for line in (*fields["plan"], *(f"Note: {note}" for note in fields["notes"]), fields["method"], fields["setting"]):
        say(line)


def _chance(share: Estimate) -> str:
    return said(share) if share.is_share else f"{share.mean:.1%}"
