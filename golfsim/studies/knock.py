"""When to knock or, where nobody knocks, when to go out."""

import dataclasses
from typing import Any

from matplotlib.figure import Figure

from golfsim.figures import COLOURS, styled
from golfsim.studies import charts
from golfsim.studies.closing import verb
from golfsim.studies.lab import Lab, Sizes
from golfsim.studies.leads import WATCHES, add_leads
from golfsim.studies.report import Findings, Section, said
from golfsim.studies.thresholds import (
    CURVE_POINTS,
    FITTING_DUELS,
    Curve,
    Fitted,
    fit_thumb,
    threshold_curve,
)

DEFAULT_HOLES = Sizes(usual=100_000, trained=8_000)


def run(lab: Lab) -> Findings:
    rules = lab.config.rules
    findings = Findings(f"When to {verb(rules)}")
    lab.plan(CURVE_POINTS + FITTING_DUELS + 3 + WATCHES)
    curve = threshold_curve(lab, lab.holes)
    add_thumb(findings, lab, fit_thumb(lab, lab.holes / 3, curve.best))
    add_leads(findings, lab)
    _add_curve(findings, lab, curve)
    return findings


def add_thumb(findings: Findings, lab: Lab, fitted: Fitted) -> None:
    rule, cost = fitted.thumb.words(lab.config.rules), fitted.cost
    price = "costs" if cost.mean >= 0 else "gains"
    outcome = (
        f"On fresh deals that rule {price} {said(dataclasses.replace(cost, mean=abs(cost.mean)))} strokes a hole, "
        f"against the best that we have, which is {fitted.rival}."
    )
    if not fitted.matters:
        rule = f"No rule for when to {verb(lab.config.rules)} was found, as every rule tried gave the same result."
        outcome = "Under these rules the choice either makes no difference, or hardly ever comes up."
    findings.answer += [rule, outcome]
    findings.tables["rule_of_thumb"] = [
        {"rule": rule, **dataclasses.asdict(fitted.thumb), "against": fitted.rival, "holes": fitted.holes}
        | cost.columns("cost")
        | fitted.margin.columns("margin")
        | fitted.rival_margin.columns("best_margin")
    ]
    method = (
        "The rule's form and numbers were fitted on one set of deals. It was then played as an "
        f"agent, which otherwise plays as {lab.spec.name} does, for {fitted.holes:,} holes on other deals."
    )
    findings.sections.append(Section("A rule of thumb", [rule, outcome, method]))


def _add_curve(findings: Findings, lab: Lab, curve: Curve) -> None:
    act, name = verb(lab.config.rules), lab.spec.name
    rows: list[dict[str, Any]] = [
        {
            "knock_at": strokes,
            "holes": point["margin"].size,
            "best": strokes == curve.best,
            "like_best": strokes in curve.alike,
        }
        | point["margin"].estimate().columns("margin")
        | {
            key: value
            for share in ("win", "penalised", "closes")
            for key, value in point[share].estimate(True).columns(share).items()
        }
        for strokes, point in curve.points.items()
    ]
    low, high = min(curve.alike), max(curve.alike)
    alike = f"{low} to {high} cannot be told apart from it" if low < high else "its neighbours are clearly worse"
    edge = " It is at the edge of the range tried." * (curve.best in (min(curve.points), max(curve.points)))
    finding = (
        f"Going by your own cards alone, the best threshold is to {act} on an estimate of {curve.best} or less, and "
        f"{alike}.{edge} On fresh deals its margin over {name} is {said(curve.fresh, signed=True)} strokes a hole."
    )
    title = f"By your own cards alone, {act} on {curve.best} or less"
    if len(curve.alike) == len(curve.points):
        title = f"No threshold from {low} to {high} could be told from another"
        is_flat = len({row["margin"] for row in rows}) == 1
        why = "they all gave the same result" if is_flat else "they differ too little for so few holes"
        finding = f"Going by your own cards alone, no threshold from {low} to {high} stands out, as {why}."
    findings.answer.append(finding)
    findings.tables["thresholds"] = rows
    method = (
        f"One player closes exactly when its estimate is at most the threshold, and otherwise plays as {name}, like "
        "its opponents. The estimate counts an unknown card as the deck's mean. Every threshold plays the same deals "
        "from every seat."
    )
    findings.sections.append(Section("A fixed threshold", [finding, method], "thresholds"))

    def draw(note: str) -> Figure:
        with styled(
            title, f"Bands are 95% intervals, and the shaded thresholds cannot be told from the best. {note}", 9, 4
        ) as figure:
            panels = (
                ("margin", "Margin (strokes a hole)", 1),
                ("win", "Holes won (%)", 100),
                ("penalised", "Holes penalised (%)", 100),
            )
            panels = (
                panels if any(row["penalised"] for row in rows) else (*panels[:2], ("closes", "Holes closed (%)", 100))
            )
            for axes, (field, label, scale) in zip(figure.subplots(1, 3), panels, strict=True):
                charts.band(axes, rows, "knock_at", field, scale)
                axes.axvspan(low - 0.4, high + 0.4, color=COLOURS[4], alpha=0.25, linewidth=0)
                axes.set(xlabel="Threshold (estimated strokes)", ylabel=label)
        return figure

    findings.drawings["thresholds"] = draw
