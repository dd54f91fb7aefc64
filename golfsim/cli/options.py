"""The options that commands share."""

import copy
import re
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from golfsim.errors import GolfError, quoted

if TYPE_CHECKING:
    from golfsim.rules.model import Rules

_NEVER_EMPTY = ("--out", "--record", "--rules")  # as when a shell's variable is not set
_SUFFIXES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_COUNT = re.compile(r"(-?(?:\d{1,3}(?:,\d{3})+|\d[\d_]{0,30})(?:\.\d{1,20})?(?:e\+?\d{1,2})?) ?([kmbg]?)")


class StrictCommand(TyperCommand):
    """Refuses an option that is given two values, of which Click keeps the last, or an empty one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        single = [option for option in self.params if _takes_one_value(option)]
        listing = copy.copy(self)
        listing.params = [_repeatable(option) if option in single else option for option in self.params]
        given = listing.make_parser(ctx).parse_args(list(args))[0]
        for option in single:
            values = list(dict.fromkeys(given.get(option.name or "") or ()))
            flag = option.opts[0]
            if len(values) > 1:
                raise GolfError(f"{flag} is given twice, as {quoted(values[0])} and {quoted(values[1])}. Keep one.")
            if values == [""] and flag in _NEVER_EMPTY:
                raise GolfError(f"{flag} is empty. Give it a value, or leave it out.")
        return super().parse_args(ctx, args)


def _takes_one_value(option: Any) -> bool:
    return isinstance(option, TyperOption) and not (option.multiple or option.is_flag)


def _repeatable(option: Any) -> Any:
    twin = copy.copy(option)
    twin.multiple = True
    return twin


def parse_count(text: str) -> int:
    parts = _COUNT.fullmatch(str(text).strip().lower())
    count = Decimal(re.sub("[,_]", "", parts[1])) * _SUFFIXES[parts[2]] if parts else None
    # Where a point separates thousands, 1.000 is not 1.
    if count is None or count != int(count) or re.fullmatch(r"\d+\.000", str(text).strip()):
        raise typer.BadParameter(f"{quoted(text)} is not a count. Write it as 1000000, 1_000_000, 1e6 or 1M.")
    return int(count)


def count_option(text: str) -> typer.models.OptionInfo:
    return typer.Option(parser=parse_count, metavar="N", help=text, show_default=False)  # type: ignore[no-any-return]


RulesOption = Annotated[str, typer.Option("--rules", metavar="PRESET|FILE", help="A preset, or a TOML rule file.")]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a rule, as in jokers=2. Repeatable.")
]
PlayersOption = Annotated[int, typer.Option(metavar="N", help="Players at the table, 2 to 8.")]
SeedOption = Annotated[int | None, count_option("Repeats a run. Without it, one is drawn and reported.")]
ThreadsOption = Annotated[int | None, typer.Option(metavar="N", help="Threads to use.  [default: all cores]")]
ClusterOption = Annotated[
    str | None,
    typer.Option(metavar="local:N|ADDRESS", help="Play on Dask: N processes here, or a scheduler's workers."),
]
OutOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Write results here. The same command carries on a run that was stopped."),
]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else.")]

AGENT_HELP = "A built-in name, or a .py, .safetensors or .toml file, with any parameters: greedy:knock_at=6."
SeatedArgument = Annotated[
    list[str], typer.Argument(metavar="AGENT...", help=f"One for each seat, or one for all. {AGENT_HELP}")
]
SeatsOption = Annotated[int | None, typer.Option(metavar="N", help="2 to 8.  [default: the agents named, or 2]")]


def load_rules(source: str, settings: list[str] | None) -> "Rules":
    from golfsim.rules.model import Rules, with_changes
    from golfsim.rules.syntax import parse_setting

    return with_changes(Rules.load(source), map(parse_setting, settings or ()))
