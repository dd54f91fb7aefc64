import textwrap
from typing import Annotated

import typer

from golfsim.cli import options
from golfsim.cli.output import say, show_json, show_table, write
from golfsim.errors import GolfError, quoted


def rules(
    source: Annotated[
        str | None, typer.Argument(metavar="[PRESET|FILE]", help="A preset to print as a file, or a file to explain.")
    ] = None,
    by_option: Annotated[str | None, typer.Option("--rules", hidden=True)] = None,
    settings: options.SetOption = None,
    explain: Annotated[bool, typer.Option("--explain", help="Describe a preset in sentences too.")] = False,
    as_json: options.JsonOption = False,
) -> None:
    """List the presets, print one to edit, or explain a file."""
    from golfsim.rules.fields import tidy_word
    from golfsim.rules.model import DEFAULT_PRESET, PRESETS, preset_rows
    from golfsim.rules.wording import describe, title, to_toml

    if source and by_option and source != by_option:
        raise GolfError(f"Give one rule set, not both {quoted(source)} and --rules {quoted(by_option)}.")
    source = source or by_option or (DEFAULT_PRESET if settings or explain else None)
    if source is None and as_json:
        show_json({"presets": preset_rows()})
    elif source is None:
        listed = [[row["name"], f"{row['rows']} x {row['columns']}", row["summary"]] for row in preset_rows()]
        show_table(["Preset", "Grid", "Game"], listed, text_columns=3)
        say("To write your own: golfsim rules six-card > mine.toml")
    elif as_json:
        loaded = options.load_rules(source, settings)
        show_json({"name": title(loaded), "rules": loaded.model_dump(), "description": describe(loaded)})
    elif tidy_word(source) in PRESETS and not explain:
        write(to_toml(options.load_rules(source, settings)))
    else:
        loaded = options.load_rules(source, settings)
        say(title(loaded), "bold")
        for paragraph in describe(loaded):
            say(f"\n{textwrap.fill(paragraph, 79, break_on_hyphens=False)}")
