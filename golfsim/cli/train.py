import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import complain, run_and_show, sample_note, say
from golfsim.errors import GolfError, quoted
from golfsim.stats.estimates import shown

if TYPE_CHECKING:
    from golfsim.learning.exploiting import Exploit
    from golfsim.learning.training import Training

MinutesOption = Annotated[float | None, typer.Option(metavar="M", help="How long to train.  [default: 5]")]
StartOption = Annotated[
    str | None, typer.Option(metavar="FILE|learned", help="Weights to start from, which may be for other rules.")
]
DeviceOption = Annotated[
    str, typer.Option(metavar="NAME", help="Where PyTorch learns, such as cuda. Play uses the CPU.")
]


def train(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .safetensors file. The curve goes beside it.")],
    minutes: MinutesOption = None,
    holes: Annotated[
        int | None, options.count_option("Train for at least this many holes instead, which is repeatable.")
    ] = None,
    rules: options.RulesOption = "six-card",
    settings: options.SetOption = None,
    players: Annotated[str, typer.Option(metavar="N", help="A table size, or several: 2,4 or 2-8.")] = "2",
    start: StartOption = None,
    layers: Annotated[str | None, typer.Option(metavar="N,N", help="The layers' widths.  [default: 64,64]")] = None,
    device: DeviceOption = "cpu",
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Train an agent by self-play. After Ctrl-C or a kill, the same command carries on."""
    run_and_show(
        "Training",
        lambda progress: golfsim.train(
            rules=options.load_rules(rules, settings),
            players=_numbers("--players", players),
            minutes=minutes,
            holes=holes,
            out=out,
            start=start,
            layers=None if layers is None else _numbers("--layers", layers),
            device=device,
            seed=seed,
            threads=threads,
            overwrite=overwrite,
            progress=progress,
            watch=lambda point: _watch(point, "greedy"),
        ),
        _show_training,
        as_json,
        resumable=True,
    )


def exploit(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=options.AGENT_HELP)],
    minutes: MinutesOption = None,
    holes: Annotated[int | None, options.count_option("Fresh holes to measure on.  [default: suits the agent]")] = None,
    rules: options.RulesOption = "six-card",
    settings: options.SetOption = None,
    players: options.PlayersOption = 2,
    start: StartOption = None,
    device: DeviceOption = "cpu",
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the best response, as .safetensors.")] = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Train against one fixed agent, to find how far it can be beaten."""
    run_and_show(
        "Exploiting",
        lambda progress: golfsim.exploit(
            agent,
            rules=options.load_rules(rules, settings),
            players=players,
            minutes=minutes,
            holes=holes,
            out=out,
            start=start,
            device=device,
            seed=seed,
            threads=threads,
            overwrite=overwrite,
            progress=progress,
            watch=lambda point: _watch(point, agent),
        ),
        _show_exploit,
        as_json,
        resumable=out is not None,
    )


def _numbers(option: str, text: str) -> list[int]:
    words = re.sub(r"\s*(?:-|\.\.)\s*", "-", text).replace(",", " ").split()
    runs = [re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,2}))?", word) for word in words]
    if not runs or not all(run and int(run[1]) <= int(run[2] or run[1]) for run in runs):
        raise GolfError(f"{option} takes whole numbers, such as 2,4 or 2-8, not {quoted(text)}.")
    return [number for run in runs if run for number in range(int(run[1]), int(run[2] or run[1]) + 1)]


def _watch(point: dict[str, Any], yardstick: str) -> None:
    if sys.stderr.isatty():
        margin = shown(point, "margin", signed=True)
        complain(f"{point['seconds'] / 60:5.1f} min {point['holes']:>12,} holes   {margin} over {yardstick}")


def _show_training(training: "Training") -> None:
    result = training.to_dict()
    say(f"Its margin over greedy is {shown(result, 'margin', signed=True)} strokes a hole.", "bold")
    say(f"That is over {result['sample']:,} fresh holes at {result['players']} players. ± is the 95% interval.")
    _show_work(training)


def _show_exploit(found: "Exploit") -> None:
    say(found.verdict, "bold")
    result = found.to_dict()
    if search := result["search"]:
        network = shown(result, "network_margin", signed=True)
        gain = shown(search, "gain", signed=True)
        say(f"The network alone makes {network}, and search on top of it adds {gain}, over {search['holes']:,} holes.")
    say(f"{sample_note(result)} This is a lower bound: a better response may exist.")
    if not search:
        say("Without search, as here, a weakness of 0.2 strokes a hole in a strong agent can go unseen.")
    _show_work(found.training)


def _show_work(training: "Training") -> None:
    result = training.to_dict()
    say(f"Trained on {result['holes']:,} holes in {result['seconds']:,.0f} seconds.")
    say(str(training.config))
    if training.path:
        say(f"Wrote {training.path}, with its learning curve beside it. Give that path wherever an agent is asked for.")
