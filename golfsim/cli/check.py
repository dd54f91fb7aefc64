import contextlib
import sys
from typing import Annotated

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import say, show_json


def check(
    agent: Annotated[str, typer.Argument(help=options.AGENT_HELP)],
    rules: Annotated[
        str | None, typer.Option(metavar="PRESET|FILE", help="[default: every preset, or with --set six-card]")
    ] = None,
    settings: options.SetOption = None,
    players: Annotated[int | None, typer.Option(metavar="N", help="[default: 2, 3 and 8]")] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Check that an agent plays legally and repeatably."""
    from golfsim.agents.spec import parse_agent
    from golfsim.rules.model import DEFAULT_PRESET, PRESETS
    from golfsim.rules.wording import counted, listed, title

    spec = parse_agent(agent)
    counts = [2, 3, 8] if players is None else [players]
    sources = [rules or DEFAULT_PRESET] if rules or settings else PRESETS
    rule_sets = [options.load_rules(source, settings) for source in sources]
    with contextlib.redirect_stdout(sys.stderr):
        golfsim.check_agent(spec, rules=rule_sets, players=counts)
    if as_json:
        show_json({"agent": spec.name, "passed": True})
    else:
        tables = listed([str(count) for count in counts])
        games = counted(len(rule_sets), "rule set") if len(rule_sets) > 1 else title(rule_sets[0])
        say(f"{spec.name} keeps the contract under {games}, with {tables} players.")
