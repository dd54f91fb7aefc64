from typing import Annotated

import typer

from golfsim.cli import options
from golfsim.cli.output import say, show_json
from golfsim.errors import GolfError, quoted


def score(
    grid: Annotated[list[str], typer.Argument(metavar="GRID", help='Rows split by /, as in "5 K 7 / 5 3 7".')],
    rules: options.RulesOption = "six-card",
    settings: options.SetOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Score a finished grid, and show which cards cancelled."""
    from golfsim.rules.deal import parse_finished_grid

    if strays := [word for word in grid if word.startswith("--")]:
        raise GolfError(f"score has no option {quoted(strays[0])}. It takes --rules, --set and --json.")
    text = " ".join(grid)
    loaded = options.load_rules(rules, settings)
    parse_finished_grid(text, loaded)

    from golfsim.engine.scorecard import scorecard
    from golfsim.rules.wording import counted

    card = scorecard(text, loaded)
    if as_json:
        show_json(vars(card))
        return
    say(counted(card.strokes, "stroke"), "bold")
    say()
    for start in range(0, loaded.slots, loaded.columns):
        row = card.cards[start : start + loaded.columns]
        ranks = "".join(f"{cell['rank']:>4}{'*' if cell['matched'] else ' '}" for cell in row)
        say(f"{ranks}  |{''.join(format(cell['strokes'], '>4') for cell in row)}")
    say()
    for reason in card.reasons or ["No cards match."]:
        say(f"{'* ' * bool(card.reasons)}{reason}")
