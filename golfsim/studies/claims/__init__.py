"""Folk advice, put to the test.

The modules `on_cards`, `on_closing` and `on_skill` have the claims. `advice` makes an agent follow one, `trials`
measures the effect, `verdicts` judges that, and `sayings` words it.
"""

from golfsim.rules.model import Rules
from golfsim.rules.wording import listed, title
from golfsim.studies import source
from golfsim.studies.claims import on_cards, on_closing, on_skill, sayings, verdicts
from golfsim.studies.claims.claim import GAMES, NEEDS, Claim, Trial
from golfsim.studies.claims.trials import NO_DIFFERENCE, InapplicableError, Venue
from golfsim.studies.experiments import Experiments
from golfsim.studies.findings import Findings, Row
from golfsim.studies.participants import Sizes

SIZES = Sizes(with_expert=300_000, with_learned=250_000)
CLAIMS = [*on_cards.CLAIMS, *on_closing.CLAIMS, *on_skill.CLAIMS]  # the report numbers them in this order, from 1
_CUT_OFF_CLAIM = 4  # "Low cards go on unknown ones", beside which the report gives the true cut-offs
_EXPERIMENTS_IN_A_TRIAL = 1.6  # about


def measure(experiments: Experiments) -> Findings:
    venues = dict.fromkeys(GAMES, Venue(experiments))
    setting = ""
    if not experiments.rules_were_chosen:
        venues = {game: Venue(experiments.at(Rules.load(preset))) for game, preset in GAMES.items()}
        setting = str(experiments.config).replace(GAMES["S"], listed(list(GAMES.values())), 1)
    plans = [_plan(claim, venues) for claim in CLAIMS]
    count = sum(map(len, plans))
    experiments.meter.planned += int(_EXPERIMENTS_IN_A_TRIAL * count)

    claims = []
    trials = []
    for number, (claim, plan) in enumerate(zip(CLAIMS, plans, strict=True), start=1):
        rows: list[Row] = [{"claim": number} | _try(claim, venue, trial, count) for venue, trial in plan]
        about = {"claim": number, "name": claim.name, "text": claim.text, "reading": claim.reading}
        claims.append(about | _answer([trial for _, trial in plan], rows))
        trials += rows

    watched = venues[CLAIMS[_CUT_OFF_CLAIM - 1].games[0]].experiments
    cut_offs = source.cut_offs(watched.config.rules, source.watch_choices(watched, experiments.holes / 3))
    tables = {"claims": claims, "trials": trials, "cut_offs": [row for row in cut_offs if row["choice"] == "place"]}
    notes = {"no_difference": NO_DIFFERENCE, "slight": verdicts.SLIGHT_IN_A_GAME, "cut_off_claim": _CUT_OFF_CLAIM}
    return Findings(tables, notes, setting=setting)


def _answer(trials: list[Trial], rows: list[Row]) -> Row:
    tried = [(trial.says, row) for trial, row in zip(trials, rows, strict=True) if trial.says and "effect" in row]
    verdict = verdicts.combine({row["verdict"] for _, row in tried})
    if not tried:
        return {"verdict": verdict, "answer": f"It does not apply ({rows[0]['reason']}).", "in_short": "Does not apply"}
    in_short = sayings.in_short({row["outcome"] for _, row in tried})
    return {"verdict": verdict, "answer": f"{in_short}. {sayings.in_plain_words(tried)}", "in_short": in_short}


def _plan(claim: Claim, venues: dict[str, Venue]) -> list[tuple[Venue, Trial]]:
    return [
        (venue, trial)
        for venue in dict.fromkeys(venues[game] for game in claim.games)
        for trial in (claim.trials(venue.rules) if callable(claim.trials) else claim.trials)
    ]


def _try(claim: Claim, venue: Venue, trial: Trial, trials: int) -> Row:
    row: Row = {"rules": title(venue.rules), "case": trial.when, "decides": trial.says is not None}
    try:
        for need in claim.needs:
            is_met, reason = NEEDS[need]
            if not is_met(venue.rules):
                raise InapplicableError(reason)
        result = trial.experiment(venue)
    except InapplicableError as reason:
        return row | {"verdict": verdicts.INAPPLICABLE, "reason": str(reason)}
    low, high = verdicts.joint_interval(result, trials)
    row |= {"verdict": verdicts.judge(result, trials), "reason": "", "unit": result.unit, "samples": result.samples}
    row |= {"agent": result.agent} | result.effect.columns("effect")
    return row | {"joint_low": low, "joint_high": high, "outcome": verdicts.outcome(result, trials)}
