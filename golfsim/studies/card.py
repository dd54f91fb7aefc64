"""One printable page of advice for a rule set, from the other studies' measurements."""

from golfsim.rules.wording import listed, title
from golfsim.studies import source
from golfsim.studies.closing import verb
from golfsim.studies.knock import add_thumb
from golfsim.studies.lab import Lab, Ledger, Sizes
from golfsim.studies.report import Findings, Section, said
from golfsim.studies.request import why_no_choice_of_closing
from golfsim.studies.table import opening, why_no_opening_choice
from golfsim.studies.thresholds import CURVE_POINTS, FITTING_DUELS, fit_thumb, threshold_curve

DEFAULT_HOLES = Sizes(usual=120_000, trained=11_000)


def run(lab: Lab) -> Findings:
    rules = lab.config.rules
    findings = Findings(f"Strategy card: {title(rules)}, {lab.config.players} players")
    lab.plan(CURVE_POINTS + FITTING_DUELS + 5)
    by_value = sorted(rules.ranks, key=rules.values.__getitem__)
    findings.sections.append(
        Section("The cards", rows=[{"Rank": "Strokes"} | {rank: rules.values[rank] for rank in by_value}])
    )
    if not why_no_opening_choice(rules):
        spread, stacked = (lab.duel(opening(stack), lab.holes)["margin"] for stack in (False, True))
        gain = spread.minus(stacked)
        advice = (
            "in different columns" if gain.interval[0] > 0 else "in one column" if gain.interval[1] < 0 else "anywhere"
        )
        _add(findings, "How to open", [f"Open cards {advice}. Spreading them gains {said(gain, True)} strokes a hole."])

    ledger = source.watch_choices(lab, 2 * lab.holes)
    rows = findings.tables["cut_offs"] = source.cut_offs(rules, ledger)
    scoring = source.what_scores(rules)

    def add_cut_off(heading: str, choice: str, label: str, first: list[str], up_to: str) -> None:
        if any(row["choice"] == choice for row in rows):
            _add(findings, heading, [*first, up_to], source.cut_off_table(rows, {choice: label}))
        else:
            _add(findings, heading, [*first, source.no_cut_off(rules, ledger, choice)])

    take = f"Take {'any other' if scoring else 'a'} discard that scores no more than this, and otherwise draw."
    add_cut_off("What to take", "take", "Take up to", _matches_worth_taking(lab, ledger), take)
    start = f"Complete {scoring} if that lowers your score. Otherwise replace" if scoring else "Replace"
    place = "Sooner than discard a drawn card, put it on an unknown one if it scores no more than this."
    add_cut_off(
        "What to replace", "place", "Keep up to", [f"{start} an unknown card or your highest known one."], place
    )

    if why := why_no_choice_of_closing(rules):
        _add(findings, "How a hole ends", [why])
    else:
        closing = Findings("")
        add_thumb(closing, lab, fit_thumb(lab, lab.holes / 3, threshold_curve(lab, lab.holes / 4).best))
        findings.tables |= closing.tables
        _add(findings, f"When to {verb(rules)}", closing.answer)
    return findings


def _matches_worth_taking(lab: Lab, ledger: Ledger) -> list[str]:
    scoring = source.what_scores(lab.config.rules)
    if not scoring or "take" not in ledger or ledger["take"][1].pooled().estimate().samples < 2:
        return []
    gains = {rank: ledger["take"][1, index].pooled().estimate() for index, rank in enumerate(lab.config.rules.ranks)}
    poor = [rank for rank, gain in gains.items() if gain.interval[1] < 0]
    unless = f", unless it is {listed(poor, 'or')}" * bool(poor)
    average = said(ledger["take"][1].pooled().estimate(), signed=True)
    return [f"Take a discard that completes {scoring}{unless}. On average that gains {average} strokes."]


def _add(findings: Findings, heading: str, advice: list[str], rows: list[dict[str, object]] | None = None) -> None:
    findings.sections.append(Section(heading, advice, rows=rows or ()))
    by_turn = [", ".join(f"turn {turn}: {cell}" for turn, cell in list(row.items())[1:]) for row in rows or ()]
    findings.answer.append(
        " ".join([f"{heading}.", *advice, *(f"By {text}." for text in by_turn if text)]).replace(
            "turn last", "last lap"
        )
    )
