"""What each line of a card is worth, and how well each of its numbers is known, on fresh deals."""

from collections.abc import Sequence
from typing import Any

from golfsim.agents.card.numbers import MOST_STROKES, Numbers
from golfsim.agents.loader import load_agent
from golfsim.rules.wording import listed
from golfsim.stats.estimates import Estimate, shown
from golfsim.studies.card.space import LINES
from golfsim.studies.card.tuning import WORTH_A_LINE, Tuner
from golfsim.studies.lab import FRESH_DEALS, Lab
from golfsim.studies.report import Findings, Section

_NO_DIFFERENCE = 0.1  # strokes a hole, with the usual pack
_SIDES = {"lower": -2, "higher": 2}


def _losses(lab: Lab, tuner: Tuner, numbers: Numbers, others: Sequence[Numbers]) -> tuple[list[Estimate], int]:
    """What each other card loses beside this one, and over how many holes."""
    deals = range(FRESH_DEALS, FRESH_DEALS + max(lab.holes // lab.config.players, 2))
    margins = lab.contest([*map(tuner.player, [numbers, *others])], [load_agent(lab.opponent)], deals)["margin"]
    return [margins[0].minus(margins[1 + index]) for index in range(len(others))], len(deals) * lab.config.players


def add_lines(findings: Findings, lab: Lab, tuner: Tuner, numbers: Numbers) -> None:
    lines = tuner.space.lines_of(numbers)
    without = {key: other for key, (other, _) in tuner.best_of_each(numbers, lines).items()}
    names = LINES | {"take_saving": "Ever taking the discard", "open_together": "Opening as it says"}
    without["take_saving"] = numbers.changed(take_saving=MOST_STROKES, take_to_go_out=None)
    if "open_together" in tuner.space.keys:
        without["open_together"] = numbers.changed(open_together=not numbers.open_together)
    losses, holes = _losses(lab, tuner, numbers, list(without.values()))
    rows: list[dict[str, Any]] = [
        {"key": key, "line": names[key], "holes": holes} | loss.columns("worth")
        for key, loss in zip(without, losses, strict=True)
    ]
    rows = findings.tables["lines"] = sorted(rows, key=lambda row: -row["worth"])
    dropped = [
        line[0].lower() + line[1:] for key, line in LINES.items() if key in tuner.space.keys and key not in lines
    ]
    method = [
        f"The card was played without each line, against {lab.opponent.name}, for {holes:,} holes. Where a line is "
        "part of the rule for closing, the rule's limit was set again without it.",
        f"A line is dropped if it is worth under {WORTH_A_LINE * tuner.space.unit:.2g} strokes a hole in tuning, or if "
        f"the page has no room, unless it bars a move that would look absurd. "
        f"{f'Not on this card: {listed(dropped)}.' if dropped else 'None was.'}",
    ]
    table = [{"Line": row["line"], "Worth (strokes a hole)": shown(row, "worth")} for row in rows]
    findings.sections.append(Section("What each line is worth", method, rows=table))


def add_numbers(findings: Findings, lab: Lab, tuner: Tuner, numbers: Numbers) -> None:
    space = tuner.space
    step, zone = space.step, _NO_DIFFERENCE * space.unit
    tried = {
        (key, side): numbers.changed(**{key: value})
        for key in space.counts_on(numbers)
        for side, move in _SIDES.items()
        if (value := space.within(key, getattr(numbers, key) + move * step)) != getattr(numbers, key)
    }
    losses, holes = _losses(lab, tuner, numbers, list(tried.values()))
    rows: list[dict[str, Any]] = [
        {"key": key, "value": getattr(numbers, key), "side": side, "tried": getattr(other, key), "holes": holes}
        | loss.columns("loss")
        | {"verdict": _verdict(loss, zone)}
        for ((key, side), other), loss in zip(tried.items(), losses, strict=True)
    ]
    findings.tables["numbers"] = rows
    table: dict[str, dict[str, object]] = {}
    for row in rows:
        line = table.setdefault(
            row["key"], {"In card.toml": f"{row['key']} = {row['value']}", "Lower": "", "Higher": ""}
        )
        line[row["side"].capitalize()] = f"{row['tried']} {row['verdict']} ({shown(row, 'loss', signed=True)})"
    method = (
        f"Each number was moved by {2 * step} each way, alone, for {holes:,} holes against {lab.opponent.name}. "
        "Brackets give the loss in strokes a hole. Where both ways are worse, the number is known to within "
        f"{2 * step - 1}. A move makes no difference if its whole interval lies within ±{zone:.2g}."
    )
    findings.sections.append(Section("How well each number is known", [method], rows=list(table.values())))


def _verdict(loss: Estimate, zone: float) -> str:
    low, high = loss.interval
    if low > 0:
        return "is worse"
    if -zone <= low and high <= zone:
        return "makes no difference"
    return "is better" if high < 0 else "needs more holes"
