"""The lead from which closing pays, found by playing out both choices: its map, and how it varies."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from golfsim.errors import GolfError
from golfsim.figures import styled
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import Rules
from golfsim.rules.wording import listed
from golfsim.search.values import MARGIN, WIN
from golfsim.stats.jackknife import Batched
from golfsim.studies import charts
from golfsim.studies.closing import chance_in, closing_phases, verb
from golfsim.studies.lab import Lab, Ledger, Moment
from golfsim.studies.report import Findings, Section
from golfsim.studies.thresholds import score_step

ENOUGH = 200  # positions, for a cell to be coloured or a break-even to be given
_LEADS, _LEVELS = 60, 9  # steps of lead from 0 up; rows of a map
_LEAD_BIN, _OWN_BIN, _LEAD_BINS = 3, 4, 11
_AIMS = {"total": MARGIN, "hole": WIN}
PENALTIES: dict[str, dict[str, Any]] = {
    name: {"penalty": penalty, "penalty_extra": 0}
    for name, penalty in (("none", "none"), ("+10", 10), ("doubled", "double"))
}
_PENALTY_WORDS = {"none": "with no penalty", "+10": "with a penalty of 10", "doubled": "with a doubled score"}
_MAP_AXES = {"own": "Own expected strokes", "turn": "Own turn", "face_down": "Fewest face-down cards of an opponent"}
_RESAMPLES = 400
WATCHES = MAX_PLAYERS + len(PENALTIES)


def add_leads(findings: Findings, lab: Lab) -> None:
    rules, step = lab.config.rules, score_step(lab)
    holes = lab.holes * (5 if lab.is_trained else 1.5)  # its experiments are small, and the map needs many positions
    ledger = lab.watch(lambda moment: _value_chances(moment, step), closing_phases(rules), holes)
    _add_map(findings, lab, ledger)
    _add_variations(findings, lab, ledger)


def _early_turns(rules: Rules) -> int:
    """The turns on which tables are compared. The lead needed grows with the turn, and holes differ in length."""
    return rules.turn_cap if rules.knock == "never" else rules.slots - 1


def _value_chances(moment: Moment, step: int, only_early: bool = False) -> None:
    """Plays out closing and playing on, wherever the mover could close and is not behind."""
    chance = chance_in(moment.position)
    view = moment.position.view
    early = view.turn < _early_turns(view.rules)
    if chance is None or not (games := chance.games & (chance.lead >= 0) & (early | (not only_early))).any():
        return
    closed, played_on = moment.play_out(games, chance.close, chance.play_on)
    lead = np.minimum(chance.lead[games] // step, _LEADS - 1).astype(int)
    for aim, result in _AIMS.items():
        moment.note(aim, games & early, (closed - played_on)[early[games], result], (lead[early[games]],), (_LEADS,))
    turn = np.minimum(view.turn[games], _LEVELS - 1)
    moment.note("by turn", games, (closed - played_on)[:, MARGIN], (turn, lead), (_LEVELS, _LEADS))
    position = moment.position
    levels = {
        "own": chance.own // (_OWN_BIN * step),
        "turn": position.view.turn,
        "face_down": position.rival_face_down - 1,
    }
    for name, level in levels.items():
        cells = (np.clip(level[games], 0, _LEVELS - 1).astype(int), np.minimum(lead // _LEAD_BIN, _LEAD_BINS - 1))
        moment.note(name, games, (closed - played_on)[:, MARGIN], cells, (_LEVELS, _LEAD_BINS))


def _bin_name(index: int, count: int, width: int, first: int = 0) -> str:
    low = first + index * width
    return f"{low}+" if index == count - 1 else str(low) if width == 1 else f"{low}\N{EN DASH}{low + width - 1}"


def _add_map(findings: Findings, lab: Lab, ledger: Ledger) -> None:
    if "own" not in ledger:
        findings.sections.append(Section("The map", [f"{lab.spec.name} was never ahead with a chance to close."]))
        return
    step, act = score_step(lab), verb(lab.config.rules)
    rows = []
    for name in _MAP_AXES:
        for level in range(_LEVELS):
            label = (
                _bin_name(level, _LEVELS, _OWN_BIN * step) if name == "own" else _bin_name(level, _LEVELS, 1, first=1)
            )
            label = f"under {_OWN_BIN * step}" if (name, level) == ("own", 0) else label
            for lead in range(_LEAD_BINS if ledger[name][level].size else 0):
                cell = ledger[name][level, lead]
                place = {"by": name, "level": label, "lead": _bin_name(lead, _LEAD_BINS, _LEAD_BIN * step)}
                rows.append(
                    place | {"positions": cell.size, "enough": cell.size >= ENOUGH} | cell.estimate().columns("gain")
                )
    findings.tables["map"] = rows
    evens = findings.tables["leads"] = [
        {"turn": _bin_name(turn, _LEVELS, 1, first=1)} | _break_even(ledger["by turn"][turn], step, lab.config.seed)
        for turn in range(_LEVELS)
    ]
    found = [even for even in evens if not np.isnan(even["lead"])]
    title = finding = f"No lead was found from which it clearly pays to {act}."
    if found:
        start = f"It pays to {act} from an apparent lead over the best opponent of"
        leads = [f"{_lead_words(even)} on turn {even['turn']}" for even in found]
        ends = [f"{even['lead']} on turn {even['turn']}" for even in [found[0], *found[1:][-1:]]]
        title, finding = (
            f"{act.capitalize()} from an apparent lead of about {listed(ends)}",
            f"{start} {listed(leads)}.",
        )
    findings.answer.append(finding)
    method = (
        f"At each chance that {lab.spec.name} had to {act} while not behind, both choices were played out on the same "
        "cards, so these are true gains. After playing on, it may still close later. The apparent lead counts every "
        "unknown card as average, which flatters it where opponents have kept cards that they peeked at."
    )
    findings.sections.append(Section("The map", [finding, method], "map"))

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
        return {"positions": 0, **dict.fromkeys(("lead", "lead_low", "lead_high"), np.nan)}
    from_here_up, batches = gains.sums[::-1].cumsum(axis=0)[::-1], gains.sums.shape[1]
    resampled = from_here_up @ np.random.default_rng(seed).multinomial(batches, [1 / batches] * batches, _RESAMPLES).T
    best = int(from_here_up.sum(axis=1).argmax())
    low, high = np.quantile(resampled.argmax(axis=0), [0.025, 0.975], method="nearest").tolist()
    found = gains[best:].size >= ENOUGH and np.quantile(resampled[best], 0.025) > 0
    leads = {"lead": best, "lead_low": min(low, best), "lead_high": max(high, best)}
    return {"positions": gains.size} | {name: step * lead if found else np.nan for name, lead in leads.items()}


def _lead_words(row: dict[str, Any]) -> str:
    if np.isnan(row["lead"]):
        return "not clear"
    lead, low, high = row["lead"], row["lead_low"], row["lead_high"]
    return f"{lead} ({low} to {high})" if low < high else str(lead)


def _add_variations(findings: Findings, lab: Lab, own: Ledger) -> None:
    rules, players, step = lab.config.rules, lab.config.players, score_step(lab)
    settings = {("players", str(count)): (rules, count) for count in range(MIN_PLAYERS, MAX_PLAYERS + 1)}
    settings |= {("penalty", name): (Rules.load(rules, **changes), players) for name, changes in PENALTIES.items()}
    rows, table = [], []
    for (varied, value), choice in settings.items():
        player = lab.for_other_rules if varied == "penalty" else lab
        try:
            config = player.under(*choice)
        except GolfError:  # too few cards for so large a table, or no weights
            continue
        holes, ledger = player.holes * max(players / config.players, 1 / 3), own
        if (config, player) != (lab.config, lab):
            ledger = player.watch(
                partial(_value_chances, step=step, only_early=True), closing_phases(rules), holes, config
            )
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

    def leads_of(varied: str, words: Callable[[str], str]) -> str:
        chosen = [row for row in rows if (row["varied"], row["aim"]) == (varied, "total")]
        found = [f"{_lead_words(row)} {words(row['value'])}" for row in chosen if not np.isnan(row["lead"])]
        others = [words(row["value"]) for row in chosen if np.isnan(row["lead"])]
        if not found:
            return "not clear: no lead was found from which closing surely pays"
        return listed(found) + f". It is not clear {listed(others, 'or')}" * bool(others)

    early = _early_turns(rules)
    span = "Over all turns" if early >= rules.turn_cap else f"Over the first {early} turns"
    to_win = _lead_words(_break_even(own.get("hole"), step, lab.config.seed))
    stand_in = " The three penalties are for expert, which needs no training for new rules." * lab.suits_one_game
    bonus = f" A closer who is not beaten adds {rules.closer_bonus} in each." * bool(rules.closer_bonus)
    findings.answer += [
        f"{span}, the lead needed is {leads_of('penalty', _PENALTY_WORDS.__getitem__)}.{stand_in}{bonus}",
        f"By the number of players, it is {leads_of('players', 'with {}'.format)}.",
        f"To win this one hole, whatever the total, it is {to_win}.",
    ]
    method = (
        "Each figure is the apparent lead from which closing gains most over playing on, with its 95% interval in "
        "brackets where that is wider than one step. Everyone plays on as the agent named does, for the best total, "
        "so the figures for other tables depend on how well it suits them."
    )
    findings.sections.append(Section("Other tables, penalties and aims", [f"{span}. {method}"], "variations", table))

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
                charts.dots(by_penalty, chosen["penalty"], list(PENALTIES), "lead")
            by_players.set(xlabel="Players", ylabel="Apparent lead needed (strokes)", ylim=0)
            by_players.legend()
            by_penalty.set(xlabel="Apparent lead needed (strokes)", ylabel="Penalty", xlim=0)
        return figure

    findings.drawings["variations"] = draw
