"""The lead from which closing pays, found by playing out both choices: its map, and how it varies."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from golfsim.agents.card.wording import verb
from golfsim.errors import GolfError
from golfsim.figures import styled
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import Rules
from golfsim.rules.wording import listed
from golfsim.search.results import MARGIN, WIN
from golfsim.stats.jackknife import Batched
from golfsim.studies import charts
from golfsim.studies.closing import chance_in, closing_phases
from golfsim.studies.lab import Lab, Ledger, Moment
from golfsim.studies.report import ENOUGH, Findings, Section
from golfsim.studies.thresholds import score_step
from golfsim.studies.totals import Bands

_LEADS, _LEVELS = 60, 9  # steps of lead from 0 up; rows of a map
_LEAD_BIN, _OWN_BIN, _LEAD_BINS = 3, 4, 11
_AIMS = {"total": MARGIN, "hole": WIN}
PENALTIES: dict[str, dict[str, Any]] = {
    name: {"penalty": penalty, "penalty_extra": 0}
    for name, penalty in (("none", "none"), ("+10", 10), ("doubled", "double"))
}
_MAP_AXES = {"own": "Own expected strokes", "turn": "Own turn", "face_down": "Fewest face-down cards of an opponent"}
_RESAMPLES = 400
_SLIGHT = 0.1  # strokes for each chance
WATCHES = MAX_PLAYERS + len(PENALTIES)


def watch_chances(lab: Lab, bands: Bands) -> Ledger:
    holes = lab.holes * (5 if lab.is_trained else 1.5)  # its experiments are small, and the maps need many positions
    return lab.watch(partial(_value_chances, step=bands.step, bands=bands), closing_phases(bands.rules), holes)


def add_leads(findings: Findings, lab: Lab, ledger: Ledger) -> None:
    _add_map(findings, lab, ledger)
    _add_variations(findings, lab, ledger)


def _early_turns(rules: Rules) -> int:
    """The turns on which tables are compared. The lead needed grows with the turn, and holes differ in length."""
    return rules.turn_cap if rules.knock == "never" else rules.slots - 1


def _value_chances(moment: Moment, step: int, bands: Bands | None = None) -> None:
    """Plays out closing and playing on, where the mover could close and is not behind, and at all that `bands` cover.

    Without `bands`, it looks only at the early turns.
    """
    chance = chance_in(moment.position)
    if chance is None:
        return
    view = moment.position.view
    early = view.turn < _early_turns(view.rules)
    games = chance.games & (chance.lead >= 0) & (early | bool(bands))
    if not (played := games | (chance.games & bands.covers(chance)) if bands else games).any():
        return
    gains = np.subtract(*moment.play_out(played, chance.close, chance.play_on))
    if bands:
        bands.note(moment, chance, played, gains[:, MARGIN])
    gains = gains[games[played]]
    lead = np.minimum(chance.lead[games] // step, _LEADS - 1).astype(int)
    for aim, result in _AIMS.items():
        moment.note(aim, games & early, gains[early[games], result], (lead[early[games]],), (_LEADS,))
    turn = np.minimum(view.turn[games], _LEVELS - 1)
    moment.note("by turn", games, gains[:, MARGIN], (turn, lead), (_LEVELS, _LEADS))
    position = moment.position
    levels = {
        "own": chance.own // (_OWN_BIN * step),
        "turn": position.view.turn,
        "face_down": position.rival_face_down - 1,
    }
    for name, level in levels.items():
        cells = (np.clip(level[games], 0, _LEVELS - 1).astype(int), np.minimum(lead // _LEAD_BIN, _LEAD_BINS - 1))
        moment.note(name, games, gains[:, MARGIN], cells, (_LEVELS, _LEAD_BINS))


def _add_map(findings: Findings, lab: Lab, ledger: Ledger) -> None:
    if "own" not in ledger or not ledger["own"].size:
        findings.sections.append(
            Section("The lead that it takes", [f"{lab.spec.name} was never ahead with a chance to close."])
        )
        return
    step, act = score_step(lab), verb(lab.config.rules)
    rows = []
    for name in _MAP_AXES:
        for level in range(_LEVELS):
            label = charts.band_name(level, _LEVELS, 1, first=1)
            label = charts.band_name(level, _LEVELS, _OWN_BIN * step, open_below=True) if name == "own" else label
            for lead in range(_LEAD_BINS if ledger[name][level].size else 0):
                cell = ledger[name][level, lead]
                place = {"by": name, "level": label, "lead": charts.band_name(lead, _LEAD_BINS, _LEAD_BIN * step)}
                rows.append(
                    place | {"positions": cell.size, "enough": cell.size >= ENOUGH} | cell.estimate().columns("gain")
                )
    findings.tables["map"] = rows
    evens = findings.tables["leads"] = [
        {"turn": charts.band_name(turn, _LEVELS, 1, first=1)}
        | _break_even(ledger["by turn"][turn], step, lab.config.seed)
        for turn in range(_LEVELS)
    ]
    found = [even for even in evens if not np.isnan(even["lead"])]
    title = finding = f"No lead was found from which it clearly pays to {act}."
    if found:
        ends = [f"{even['lead']} on turn {even['turn']}" for even in [found[0], *found[1:][-1:]]]
        title = f"{act.capitalize()} from an apparent lead of about {listed(ends)}"
        finding = f"If you go by your lead alone, it takes about {listed(ends)}. {_what_brackets_mean(found)}"
    table = [
        {"Your turn": even["turn"], "Lead needed": _lead_words(even), "Positions": f"{even['positions']:,}"}
        for even in evens
    ]
    method = (
        f"At each chance that {lab.spec.name} had to {act} while not behind, both choices were played out on the same "
        "cards, so these are true gains. After playing on, it may still close later. The apparent lead counts every "
        "unknown card as average, which flatters it where opponents have kept cards that they peeked at."
    )
    findings.sections.append(Section("The lead that it takes", [finding, method], "map", table))

    def draw(note: str) -> Figure:
        key = f"A dot marks fewer than {ENOUGH} positions, and brackets a gain whose 95% interval includes 0. {note}"
        with styled(title.removesuffix("."), key, 8, 9.6) as figure:
            panels = figure.subplots(len(_MAP_AXES))
            for axes, (name, label) in zip(panels, _MAP_AXES.items(), strict=True):
                image = charts.heat_map(axes, [row for row in rows if row["by"] == name], "lead", "level", 8 * step)
                axes.set(ylabel=label.replace(" cards ", " cards\n"))
            panels[-1].set(xlabel="Apparent lead over the best opponent (strokes)")
            figure.colorbar(
                image, ax=panels, label="Gain from closing now (strokes of margin)", shrink=0.5, extend="both"
            )
        return figure

    findings.drawings["map"] = draw


def _break_even(gains: Batched | None, step: int, seed: int) -> dict[str, Any]:
    """The lead from which always closing gains most, with an interval from resampling the batches."""
    if gains is None:
        return {"positions": 0, **dict.fromkeys(("lead", "lead_low", "lead_high", "at_stake"), np.nan)}
    from_here_up, batches = gains.sums[::-1].cumsum(axis=0)[::-1], gains.sums.shape[1]
    resampled = from_here_up @ np.random.default_rng(seed).multinomial(batches, [1 / batches] * batches, _RESAMPLES).T
    best = int(from_here_up.sum(axis=1).argmax())
    low, high = np.quantile(resampled.argmax(axis=0), [0.025, 0.975], method="nearest").tolist()
    found = gains[best:].size >= ENOUGH and np.quantile(resampled[best], 0.025) > 0
    leads = {"lead": best, "lead_low": min(low, best), "lead_high": max(high, best)}
    # What the worst lead of that range could give up, for each chance to close.
    regrets = resampled.max(axis=0) - resampled[leads["lead_low"] : leads["lead_high"] + 1]
    at_stake = float(np.quantile(regrets, 0.975, axis=1).max()) / max(gains.size, 1)
    figures = {name: step * lead for name, lead in leads.items()} | {"at_stake": at_stake}
    return {"positions": gains.size} | {name: figure if found else np.nan for name, figure in figures.items()}


def _lead_words(row: dict[str, Any]) -> str:
    if np.isnan(row["lead"]):
        return "too little data, or never"
    lead, low, high = row["lead"], row["lead_low"], row["lead_high"]
    return f"{lead} ({low} to {high})" if low < high else str(lead)


def _what_brackets_mean(rows: list[dict[str, Any]]) -> str:
    stakes = [row["at_stake"] for row in rows if row["lead_low"] < row["lead_high"]]
    if not stakes:
        return ""
    most = max(*stakes, 0.01)
    judged = "makes no difference to speak of" if most <= _SLIGHT else "is not settled by so few holes"
    return f"Brackets are 95% intervals. Within one the choice {judged}: at most {most:.2f} strokes for each chance."


def _add_variations(findings: Findings, lab: Lab, own: Ledger) -> None:
    rules, players, step = lab.config.rules, lab.config.players, score_step(lab)
    settings = {("players", str(count)): (rules, count) for count in range(MIN_PLAYERS, MAX_PLAYERS + 1)}
    settings |= {("penalty", name): (Rules.load(rules, **changes), players) for name, changes in PENALTIES.items()}
    rows, table = [], []
    for (varied, value), choice in settings.items():
        player = lab.for_other_rules if varied == "penalty" else lab
        try:
            config = player.under(*choice)
        except GolfError:  # too few cards for so large a table, or an agent that does not play these rules
            continue
        holes, ledger = player.holes * max(players / config.players, 1 / 3), own
        if (config, player) != (lab.config, lab):
            ledger = player.watch(partial(_value_chances, step=step), closing_phases(rules), holes, config)
        evens = {aim: _break_even(ledger.get(aim), step, config.seed) for aim in _AIMS}
        rows += [
            {"varied": varied, "value": value, "aim": aim, "agent": player.spec.name, **even}
            for aim, even in evens.items()
        ]
        leads = {
            "Lead needed for the best total": _lead_words(evens["total"]),
            "To win this hole": _lead_words(evens["hole"]),
        }
        table.append(
            {
                "Table": f"{value} players" if varied == "players" else f"Penalty: {value}",
                **leads,
                "Played by": player.spec.name,
                "Positions": f"{evens['total']['positions']:,}",
            }
        )
    findings.tables["variations"] = rows

    early = _early_turns(rules)
    span = "Over all turns" if early >= rules.turn_cap else f"Over the first {early} turns"
    bonus = f" A closer who is not beaten adds {rules.closer_bonus} under each penalty." * bool(rules.closer_bonus)
    method = (
        f"{span}, this is the apparent lead from which closing gains most over playing on. "
        f"{_what_brackets_mean(rows)} Everyone plays on for the best total.{bonus}"
    )
    findings.sections.append(Section("Other tables, penalties and aims", [method], "variations", table))

    def draw(note: str) -> Figure:
        known = [row["lead"] for row in rows if row["aim"] == "total" and not np.isnan(row["lead"])]
        title = (
            f"The lead needed runs from {min(known)} to {max(known)} strokes, by table and penalty"
            if known
            else "No lead was found to pay"
        )
        with styled(
            title, f"Bands and lines are 95% intervals. Penalties: {lab.for_other_rules.spec.name}. {note}", 9, 4
        ) as figure:
            by_players, by_penalty = figure.subplots(1, 2)
            for aim, label in (("total", "For the best total"), ("hole", "To win this hole")):
                chosen = {
                    varied: [row for row in rows if (row["varied"], row["aim"]) == (varied, aim)]
                    for varied in ("players", "penalty")
                }
                charts.band(by_players, chosen["players"], "value", "lead", label=label)
                charts.dots(by_penalty, chosen["penalty"], [row["value"] for row in chosen["penalty"]], "lead")
            by_players.set(xlabel="Players", ylabel="Apparent lead needed (strokes)", ylim=0)
            by_players.legend()
            by_penalty.set(xlabel="Apparent lead needed (strokes)", ylabel="Penalty", xlim=0)
        return figure

    findings.drawings["variations"] = draw
