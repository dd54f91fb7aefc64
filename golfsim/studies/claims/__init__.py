"""Folk advice, put to the test. `folklore` has the claims, and `verdicts` says how they are judged."""

import textwrap
from collections import Counter
from typing import Any

from matplotlib.figure import Figure

from golfsim.figures import MUTED, styled
from golfsim.rules.model import Rules
from golfsim.rules.wording import listed, title
from golfsim.runs.config import RunConfig
from golfsim.stats.estimates import shown
from golfsim.studies import charts, source
from golfsim.studies.claims import verdicts
from golfsim.studies.claims.conditions import Trial
from golfsim.studies.claims.folklore import CLAIMS, GAMES, NEEDS, UNTESTABLE, Claim
from golfsim.studies.claims.trials import NO_DIFFERENCE, InapplicableError
from golfsim.studies.lab import Lab, Sizes
from golfsim.studies.report import Findings, Section

DEFAULT_HOLES = Sizes(usual=300_000, trained=48_000)
_CUT_OFF_CLAIM = 4
_COUNTED = {
    verdicts.HOLDS: "true",
    verdicts.IN_PART: "true in part",
    verdicts.WRONG: "false",
    verdicts.NONE: "of no effect",
    verdicts.UNSURE: "with a part too close to call",
    verdicts.INAPPLICABLE: "not for these rules",
}
_SIGNS = 'A positive effect supports a claim, except for "about 6" and "pure luck", which need an effect near 0.'


def _plan(lab: Lab, claim: Claim) -> list[tuple[RunConfig, Trial]]:
    settings = [lab.config] if lab.chosen_rules else [lab.under(Rules.load(GAMES[game])) for game in claim.games]
    return [
        (config, trial)
        for config in settings
        for trial in (claim.trials(config.rules) if callable(claim.trials) else claim.trials)
    ]


def _try(lab: Lab, claim: Claim, config: RunConfig, trial: Trial, trials: int) -> dict[str, Any]:
    row = {"rules": title(config.rules), "case": trial.when, "decides": trial.decides}
    try:
        for need in claim.needs:
            met, reason = NEEDS[need]
            if not met(config.rules):
                raise InapplicableError(reason)
        result = trial.experiment(lab, config)
    except InapplicableError as reason:
        return row | {"verdict": verdicts.INAPPLICABLE, "reason": str(reason)}
    joint = dict(zip(("joint_low", "joint_high"), verdicts.joint_interval(result, trials), strict=True))
    row |= {"verdict": verdicts.judge(result, trials), "reason": "", "unit": result.unit, "samples": result.samples}
    row["agent"] = (lab.for_other_rules if result.stand_in else lab).spec.name
    return row | result.effect.columns("effect") | joint


def run(lab: Lab) -> Findings:
    findings = Findings("Which folk advice is true?")
    if not lab.chosen_rules:
        findings.setting = str(lab.config).replace(GAMES["S"], listed(list(GAMES.values())), 1)
    plans = [_plan(lab, claim) for claim in CLAIMS]
    count = sum(map(len, plans))
    lab.plan(int(1.6 * count))
    claims, trials = (findings.tables.setdefault(name, []) for name in ("claims", "trials"))
    details = []
    for number, (claim, plan) in enumerate(zip(CLAIMS, plans, strict=True), start=1):
        rows: list[dict[str, Any]] = [
            {"claim": number} | _try(lab, claim, config, trial, count) for config, trial in plan
        ]
        deciding = [row for row in rows if row["decides"] and "effect" in row]
        parts = [(row["rules"], row["case"], row["verdict"]) for row in deciding]
        answer = verdicts.in_plain_words(parts) or f"It does not apply ({rows[0]['reason']})."
        claims.append(
            {"claim": number, "name": claim.name, "text": claim.text, "reading": claim.reading}
            | {"verdict": verdicts.combine(parts), "answer": answer}
        )
        trials += rows
        findings.answer.append(
            f"{number}. \N{LEFT DOUBLE QUOTATION MARK}{claim.text}.\N{RIGHT DOUBLE QUOTATION MARK} {answer}"
        )
        details.append(
            Section(
                f"{number}. {claim.text}",
                [answer, claim.reading],
                rows=[_readable(row) for row in rows],
            )
        )
        if number == _CUT_OFF_CLAIM:
            details.append(_true_cut_off(lab, findings, plan[0][0]))

    kinds = Counter(row["verdict"] for row in claims)
    counts = [f"{kinds[kind]} {words}" for kind, words in _COUNTED.items() if kinds[kind]]
    headline = f"Of {len(claims)} pieces of folk advice, we find {listed(counts)}"
    findings.answer = [f"{headline}.", *findings.answer, UNTESTABLE]
    method = (
        "In most trials, one player is made to follow the advice wherever it applies, and then to do the opposite, "
        f"against {lab.opponent.name} on the same deals. The effect is the difference in its margin. A trial "
        f"holds or is wrong if its whole interval lies beyond ±{NO_DIFFERENCE}, makes no difference if it lies "
        f"within, and is otherwise unsure. Those intervals are widened so that all {count} hold together 95 times in "
        "100. A claim with any unsure trial is unsure."
    )
    findings.sections = [Section("How the claims were judged", [method, _SIGNS], "effects"), *details]
    findings.drawings["effects"] = lambda note: _draw(trials, headline, note)
    return findings


def _readable(row: dict[str, Any]) -> dict[str, object]:
    measured = "effect" in row
    return {
        "Rules": row["rules"],
        "Case": (row["case"] or "all") + " (an aside)" * (not row["decides"]),
        "Effect": shown(row, "effect", signed=True) if measured else "",
        "In": row.get("unit", ""),
        "Sample": f"{row['samples']:,}" if measured else "",
        "Played by": row.get("agent", ""),
        "Verdict": row["verdict"] + f": {row['reason']}" * (not measured),
    }


def _true_cut_off(lab: Lab, findings: Findings, config: RunConfig) -> Section:
    ledger = source.watch_choices(lab, lab.holes / 3, config)
    rows = source.cut_offs(config.rules, ledger)
    findings.tables["cut_offs"] = [row for row in rows if row["choice"] == "place"]
    if not findings.tables["cut_offs"]:
        return Section("The true cut-off", [source.no_cut_off(config.rules, ledger, "place")])
    words = "The highest drawn card, in strokes, that is better put on an unknown card than discarded."
    return Section("The true cut-off", [words], rows=source.cut_off_table(rows, {"place": "Up to"}))


def _draw(trials: list[dict[str, Any]], headline: str, note: str) -> Figure:
    rows = [row for row in trials if row.get("unit") == "strokes a hole" and row["decides"]]
    tried_in = {row["claim"]: {other["rules"] for other in rows if other["claim"] == row["claim"]} for row in rows}
    key = (
        "The scale is linear within ±0.1, and logarithmic beyond. Lines are 95% intervals, and the grey band is "
        f"±{NO_DIFFERENCE}. {note}"
    )
    with styled(headline, key, 9, 2.2 + 0.27 * len(rows)) as figure:
        axes = figure.subplots()
        labels = [
            textwrap.fill(
                f"{row['claim']}. {CLAIMS[row['claim'] - 1].name}{f': {case}' * bool(case)}{f' ({game})' * in_both}", 62
            )
            for row in rows
            for case, game, in_both in [(row["case"], row["rules"], len(tried_in[row["claim"]]) > 1)]
        ]
        charts.dots(axes, rows, labels, "effect")
        axes.axvspan(-NO_DIFFERENCE, NO_DIFFERENCE, color=MUTED, alpha=0.2, linewidth=0)
        axes.set_xscale("symlog", linthresh=0.1, linscale=0.6)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(axis="y", labelsize=8)
        axes.set(xlabel="Gain from the advice (strokes a hole)")
    return figure
