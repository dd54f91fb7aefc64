from typing import Annotated

import typer

import golfsim
from golfsim.cli.output import INTERRUPTED, safe


def serve(
    port: Annotated[int, typer.Option(metavar="N", help="The port to listen on. 0 takes any that is free.")] = 8018,
    lan: Annotated[bool, typer.Option("--lan", help="Let phones on the local network in, by a QR code.")] = False,
    no_open: Annotated[bool, typer.Option("--no-open", help="Print the address, and open no browser.")] = False,
) -> None:
    """Open a page to follow a real game, play, and review."""
    try:
        golfsim.serve(port=port, lan=lan, open_browser=not no_open, show=lambda text: print(safe(text), flush=True))
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
