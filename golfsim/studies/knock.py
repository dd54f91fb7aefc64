"""When to knock or, where nobody knocks, when to go out."""

from typing import Any

from matplotlib.figure import Figure

from golfsim.agents.card.numbers import Card
from golfsim.agents.card.wording import verb
from golfsim.figures import COLOURS, styled
from golfsim.studies import charts
from golfsim.studies.card.tuning import DEPENDS_ON, ROUNDS, Tuner, shipped_for
from golfsim.studies.lab import Lab, Sizes
from golfsim.studies.leads import WATCHES, add_leads, watch_chances
from golfsim.studies.report import Findings, Section, said
from golfsim.studies.rule import add_rule
from golfsim.studies.thresholds import CURVE_POINTS, Curve, score_step, threshold_curve
from golfsim.studies.totals import Bands, add_totals

__all__ = ["DEFAULT_HOLES", "DEPENDS_ON", "run"]

DEFAULT_HOLES = Sizes(usual=100_000, trained=8_000)


def run(lab: Lab) -> Findings:
    rules, shipped = lab.config.rules, shipped_for(lab)
    findings = Findings(f"When to {verb(rules)}")
    lab.plan(CURVE_POINTS + 4 + WATCHES + ROUNDS * (not shipped))
    # Tuning comes first, as it does in `golfsim card`, so that one seed gives both the same rule.
    card = shipped or Card(rules, lab.config.players, Tuner(lab).tune())
    bands = Bands(rules, score_step(lab))
    chances = watch_chances(lab, bands)
    add_totals(findings, bands, chances, lab.spec.name)
    add_rule(findings, lab, card)
    add_leads(findings, lab, chances)
    _add_curve(findings, lab, threshold_curve(lab, lab.holes))
    return findings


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
    alike = "Its neighbours are clearly worse"
    if low < high:
        alike = (
            f"Anything from {low} to {high} makes little or no difference: at most {curve.at_stake:.2f} strokes a hole"
        )
    edge = " It is at the edge of the range tried." * (curve.best in (min(curve.points), max(curve.points)))
    finding = (
        f"If you look only at your own cards, {act} on a total of {curve.best} or less. {alike}.{edge} On fresh deals, "
        f"that has a margin of {said(curve.fresh, signed=True)} strokes a hole against {lab.opponent.name}."
    )
    title = f"By your own cards alone, {act} on {curve.best} or less"
    if len(curve.alike) == len(curve.points):
        title = f"No threshold from {low} to {high} could be told from another"
        is_flat = len({row["margin"] for row in rows}) == 1
        why = "they all gave the same result" if is_flat else "they differ too little for so few holes"
        finding = f"Going by your own cards alone, no threshold from {low} to {high} stands out, as {why}."
    findings.tables["thresholds"] = rows
    method = (
        f"One player closes exactly when its estimate is at most the threshold, and otherwise plays as {name}. "
        "The estimate counts an unknown card as the deck's mean. Every threshold plays the same deals "
        "from every seat."
    )
    findings.sections.append(Section("By your own cards alone", [finding, method], "thresholds"))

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
