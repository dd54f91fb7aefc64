"""Discard or stock: what taking really gains, and the highest cards worth keeping."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from golfsim.figures import styled
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.rules.wording import listed
from golfsim.runs.config import RunConfig
from golfsim.search.results import MARGIN, WIN
from golfsim.stats.estimates import with_interval
from golfsim.stats.jackknife import Batched
from golfsim.studies import charts
from golfsim.studies.lab import Lab, Ledger, Moment, Sizes
from golfsim.studies.report import Findings, Section, said

DEFAULT_HOLES = Sizes(usual=600_000, trained=42_000)
TURNS = ("1", "2", "3", "4", "5", "6", "7+", "last")  # the last is after someone has closed
CHOICES = {"take": "Highest discard worth taking", "place": "Highest drawn card worth putting on an unknown one"}
_STAGES = {
    "turns 1 and 2": slice(0, 2),
    "turns 3 to 5": slice(2, 5),
    "later turns": slice(5, 7),
    "the last lap": slice(7, 8),
}
_TOLD = ("1", "4", "last")  # the turns that the answer gives. The table has them all
_ENOUGH = 100
_SLIGHT = 0.5  # strokes, in the one position
_RARE = 0.2  # of the positions of the commonest turn
_SECOND_LOOK = 8  # times the holes


def run(lab: Lab) -> Findings:
    findings = Findings("Discard or stock?")
    lab.plan(1)
    ledger = watch_choices(lab, lab.holes)
    findings.tables["cut_offs"] = _with_second_look(lab, cut_offs(lab.config.rules, ledger))
    _add_cut_offs(findings, lab, ledger)
    _add_gains(findings, lab, ledger)
    return findings


def watch_choices(lab: Lab, holes: float, config: RunConfig | None = None) -> Ledger:
    return lab.watch(_value_choices, (Phase.DRAW, Phase.PLACE), holes, config)


def _with_second_look(lab: Lab, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Few unknown cards last until late in a hole. More holes are cheap if only those turns are played out."""
    placing = [row for row in rows if row["choice"] == "place"]
    rare = _RARE * max((row["positions"] for row in placing), default=0)
    turns = [TURNS.index(row["turn"]) for row in placing if row["positions"] < rare and _lacks_data(row)]
    if not turns:
        return rows
    lab.plan(1)
    ledger = lab.watch(partial(_value_choices, placing_turns=turns), (Phase.PLACE,), _SECOND_LOOK * lab.holes)
    by_case = {(row["choice"], row["turn"]): row for row in [*rows, *cut_offs(lab.config.rules, ledger)]}
    return list(by_case.values())


def _value_choices(moment: Moment, placing_turns: Sequence[int] = range(len(TURNS))) -> None:
    position, view = moment.position, moment.position.view
    turn = np.where(view.closer >= 0, len(TURNS) - 1, np.minimum(view.turn, len(TURNS) - 2))
    cells, shape = (position.pairs.astype(int), position.card, turn), (2, len(view.ranks), len(TURNS))

    def note(name: str, games: Any, values: Any) -> None:
        moment.note(name, games, values, tuple(cell[games] for cell in cells), shape)

    if position.drawing:
        games = (position.usual == Action.TAKE) | (position.usual == Action.STOCK)
        taking, drawing = moment.play_out(games, Action.TAKE, Action.STOCK)
        took = position.usual == Action.TAKE
        note("take", games, (taking - drawing)[:, MARGIN])
        note("take_win", games, (taking - drawing)[:, WIN])
        note("won_after_take", games & took, taking[took[games], WIN])
        note("won_after_stock", games & ~took, drawing[~took[games], WIN])
    else:
        # Going out is a question of its own.
        unknown = position.unknown & ~position.closing_slot
        games = ~view.taken & unknown.any(axis=1) & ~position.pairs & np.isin(turn, placing_turns)
        placing, discarding = moment.play_out(games, position.best_swap(unknown), Action.DISCARD)
        note("place", games, (placing - discarding)[:, MARGIN])


def cut_offs(rules: Rules, ledger: Ledger) -> list[dict[str, Any]]:
    """For cards that make no match: the value up to which a choice gains, surely gains, and may gain."""
    values, rows = np.array([rules.values[rank] for rank in rules.ranks]), []
    for choice in CHOICES:
        for turn, label in enumerate(TURNS if choice in ledger else ()):
            cells = {int(value): ledger[choice][0, values == value, turn].pooled() for value in np.unique(values)}
            gains = {value: cell.estimate() for value, cell in cells.items() if cell.size >= _ENOUGH}
            if len(gains) < 2:
                continue
            bounds = {"value": {value: gain.mean for value, gain in gains.items()}}
            bounds |= {
                f"value_{end}": {value: gain.interval[side] for value, gain in gains.items()}
                for side, end in enumerate(("low", "high"))
            }
            highest = {name: _highest_gaining(by_value) for name, by_value in bounds.items()}
            in_doubt = [
                gain
                for value, gain in gains.items()
                if value <= highest["value_high"] and not value <= highest["value_low"]
            ]
            at_stake = max((abs(end) for gain in in_doubt for end in gain.interval), default=0.0)
            positions = sum(cell.size for cell in cells.values())
            rows.append({"choice": choice, "turn": label, "positions": positions, **highest, "at_stake": at_stake})
    return rows


def _highest_gaining(gains: dict[int, float]) -> float:
    """The last value before the first that does not gain, or not a number if that is the lowest."""
    losing = min((value for value, gain in gains.items() if not gain > 0), default=np.inf)
    return max((value for value in gains if value < losing), default=np.nan)


def no_cut_off(rules: Rules, ledger: Ledger, choice: str) -> str:
    """The sentence that says why a choice has none."""
    if len({rules.values[rank] for rank in rules.ranks}) == 1:
        why = "every card scores the same"
    elif choice not in ledger or not ledger[choice][0].size:
        why = "that choice never came up"
    else:
        why = "that choice came up too seldom in so few holes"
    return f"The {CHOICES[choice].lower()} cannot be given, as {why}."


def what_scores(rules: Rules) -> str:
    """What a card can complete, if anything."""
    return listed(["a match"] * bool(rules.matches) + ["a square"] * bool(rules.square_bonus), "or")


def _is_within_1(row: dict[str, Any]) -> bool:
    value, low, high = (row[key] for key in ("value", "value_low", "value_high"))
    return bool(np.isnan([low, high]).all() or max(value - low, high - value) <= 1)


def _lacks_data(row: dict[str, Any]) -> bool:
    return not _is_within_1(row) and row["at_stake"] > _SLIGHT


def cut_off_words(row: dict[str, Any]) -> str:
    """The value alone, if it is known to within 1."""
    value, low, high = (
        "none" if np.isnan(row[key]) else f"{row[key]:g}" for key in ("value", "value_low", "value_high")
    )
    if _is_within_1(row):
        return value
    return f"{low} to {high}: {'too little data' if _lacks_data(row) else 'no difference'}"


def cut_off_table(rows: list[dict[str, Any]], choices: dict[str, str]) -> list[dict[str, object]]:
    found = {(row["choice"], row["turn"]): cut_off_words(row) for row in rows}
    return [
        {"Your turn": turn.replace("last", "last lap")}
        | {heading: found.get((choice, turn), "too little data") for choice, heading in choices.items()}
        for turn in TURNS
        if any((choice, turn) in found for choice in choices)
    ]


def _cut_off_section(rows: list[dict[str, Any]], agent: str) -> Section:
    method = (
        f"These are scores of cards that make no match, with {agent} playing on. Each is an average over the grids "
        "that come up, and no rule for a single one: with a high card to replace, take more. A lone figure is known to "
        f"within 1, and a range makes no difference if under {_SLIGHT} strokes hang on it. Swaps that would go out are "
        f"left aside. A rare turn that was in doubt is measured again, on {_SECOND_LOOK} times the holes."
    )
    return Section("The average cut-offs, turn by turn", [method], "cut_offs", cut_off_table(rows, CHOICES))


def _add_cut_offs(findings: Findings, lab: Lab, ledger: Ledger) -> None:
    rules, rows = lab.config.rules, findings.tables["cut_offs"]
    advice = {
        "take": "A discard that makes no match is worth taking, on average,",
        "place": "A drawn card is better put on an unknown one than thrown away",
    }
    for choice, words in advice.items():
        found = [(row["value"], row["turn"]) for row in rows if row["choice"] == choice and row["turn"] in _TOLD]
        cases = [
            f"{'never' if np.isnan(value) else f'up to a score of {value:g}'} on {_turn_words(turn)}"
            for value, turn in found
        ]
        cases[1:] = [case.replace("a score of ", "") for case in cases[1:]]
        findings.answer.append(f"{words} {listed(cases)}." if cases else no_cut_off(rules, ledger, choice))
    findings.sections.append(_cut_off_section(rows, lab.spec.name))

    def draw(note: str) -> Figure:
        first = next((row for row in rows if row["choice"] == "take"), None)
        title = (
            f"On {_turn_words(first['turn'])}, take a discard of up to {first['value']:g}"
            if first and not np.isnan(first["value"])
            else "On average, no discard is worth taking at first"
            if first
            else no_cut_off(rules, ledger, "take").removesuffix(".")
        )
        with styled(
            title,
            f"For cards that complete no match. Bands cover the values that the data cannot rule out. {note}",
            8,
            4.2,
        ) as figure:
            axes = figure.subplots()
            for choice, label in CHOICES.items():
                placed = [row | {"place": TURNS.index(row["turn"])} for row in rows if row["choice"] == choice]
                charts.band(axes, placed, "place", "value", label=label)
            shown = sorted({TURNS.index(row["turn"]) for row in rows})
            axes.set_xticks(shown, [TURNS[place].replace("last", "last lap") for place in shown])
            axes.set(
                xlabel="Your turn",
                ylabel="Card value (strokes)",
                ylim=(min(rules.values[rank] for rank in rules.ranks), None),
            )
            axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
            axes.legend(loc="center left")
        return figure

    findings.drawings["cut_offs"] = draw


def _turn_words(turn: str) -> str:
    return "the last lap" if turn == "last" else f"turn {turn}"


def _row(parts: dict[str, Batched]) -> dict[str, Any]:
    took, drew = parts["won_after_take"], parts["won_after_stock"]
    return (
        {"positions": parts["take"].size, "takes": took.size}
        | took.estimate(share=True).columns("win_after_take")
        | drew.estimate(share=True).columns("win_after_stock")
        | took.minus(drew).columns("observed_win_gap")
        | parts["take_win"].estimate().columns("true_win_gain")
        | parts["take"].estimate().columns("true_margin_gain")
    )


def _contrast(name: str, overall: dict[str, Batched]) -> str:
    """What is observed of taking, beside what it truly does."""
    took, drew = overall["won_after_take"].estimate(True), overall["won_after_stock"].estimate(True)
    gain = overall["take_win"].estimate()
    if gain.samples < 2:
        return f"{name} too seldom had the choice of taking or drawing to say what it is worth."
    points = with_interval(100 * gain.mean, 100 * gain.half_width, signed=True)
    truth = f"the same cards, taking every time would change the chance of winning by {points} points."
    if min(took.samples, drew.samples) < 2:
        how_often = "hardly ever" if min(took.samples, drew.samples) else "never"
        move = "took the discard" if took.samples < drew.samples else "drew from the stock"
        return f"{name} {how_often} {move}, so its wins after taking and after drawing cannot be compared. On {truth}"
    return (
        f"{name} won {said(took)} of holes after taking the discard, and {said(drew)} after drawing. But that is no "
        f"effect of taking: on {truth}"
    )


def _add_gains(findings: Findings, lab: Lab, ledger: Ledger) -> None:
    rules = lab.config.rules
    if "take" not in ledger:
        return

    def cell(pairs: Any, rank: Any, turns: Any) -> dict[str, Batched]:
        return {
            name: ledger[name][pairs, rank, turns].pooled()
            for name in ("take", "take_win", "won_after_take", "won_after_stock")
        }

    every, rows = slice(None), []
    for pairs in (False, True):
        for rank, name in enumerate(rules.ranks):
            for stage, turns in {"all": every, **_STAGES}.items():
                if (parts := cell(int(pairs), rank, turns))["take"].size:
                    rows.append(
                        {"top": name, "value": rules.values[name], "makes_pair": pairs, "stage": stage} | _row(parts)
                    )
    findings.tables["choices"] = rows

    overall, pairing = cell(every, every, every), cell(1, every, every)["take"]
    if pairing.size >= _ENOUGH:
        gain = said(pairing.estimate(), signed=True)
        findings.answer.insert(
            0, f"Taking a discard that completes {what_scores(rules) or 'a column'} gains {gain} strokes over drawing."
        )
    contrast = _contrast(lab.spec.name, overall)
    why = (
        "The observed rates compare different positions. A player takes the discard when it is good and suits their "
        "grid, and draws when it is bad or of no use to them, so the two groups stood differently before they chose. "
        "The true gain plays both choices out from the same position, on the same cards."
    )
    table = [
        {"Stage": stage, "The discard": "completes a match" if pairs else "does not"}
        | {
            "Won after taking": said(parts["won_after_take"].estimate(True)),
            "Won after drawing": said(parts["won_after_stock"].estimate(True)),
        }
        | {
            "True gain of taking (strokes)": said(parts["take"].estimate(), True),
            "Positions": f"{parts['take'].size:,}",
        }
        for stage, turns in _STAGES.items()
        for pairs in (0, 1)
        if (parts := cell(pairs, every, turns))["take"].size
    ]
    findings.sections += [
        Section(
            "What taking really gains", ["Both choices were played out from every draw, on the same cards."], "gains"
        ),
        Section("Observed win rates mislead", [contrast, why], "observed", table),
    ]
    findings.drawings["gains"] = lambda note: _draw_gains(rules, rows, note)
    findings.drawings["observed"] = lambda note: _draw_observed(rules, rows, note)


def _by_rank(rules: Rules, rows: list[dict[str, Any]], pairs: bool, stage: str) -> list[dict[str, Any]]:
    order = sorted(rules.ranks, key=rules.values.__getitem__)
    chosen = [
        row for row in rows if (row["makes_pair"], row["stage"]) == (pairs, stage) and row["positions"] >= _ENOUGH
    ]
    return sorted((row | {"place": order.index(row["top"])} for row in chosen), key=lambda row: row["place"])


def _label_ranks(axes: Any, rules: Rules, ylabel: str) -> None:
    axes.set_xticks(range(len(rules.ranks)), sorted(rules.ranks, key=rules.values.__getitem__))
    axes.set(xlabel="Top discard, from fewest strokes to most", ylabel=ylabel)
    charts.zero_line(axes)


def _draw_gains(rules: Rules, rows: list[dict[str, Any]], note: str) -> Figure:
    plain, pairing = (_by_rank(rules, rows, pairs, "all") for pairs in (False, True))
    good, good_pairs = ([row["top"] for row in part if row["true_margin_gain_low"] > 0] for part in (plain, pairing))
    title = (
        f"Taking pays for {listed(good) or 'no rank'}"
        + f", and for {len(good_pairs)} of {len(pairing)} ranks when they complete a match" * bool(pairing)
    )
    with styled(title, f"Bands are 95% intervals. {note}", 9, 4.4) as figure:
        panels = figure.subplots(1, 1 + bool(pairing), sharey=True, squeeze=False)[0]
        for pairs, axes in enumerate(panels):
            for stage in _STAGES:
                if chosen := _by_rank(rules, rows, bool(pairs), stage):
                    charts.band(axes, chosen, "place", "true_margin_gain", label=stage.capitalize())
            _label_ranks(axes, rules, "" if pairs else "Gain from taking (strokes of margin)")
            axes.set_title("It completes a match" if pairs else "It completes no match")
        if plain:
            panels[0].legend(*panels[0].get_legend_handles_labels())
    return figure


def _draw_observed(rules: Rules, rows: list[dict[str, Any]], note: str) -> Figure:
    plain = _by_rank(rules, rows, False, "all")
    both = [row for row in plain if min(row["takes"], row["positions"] - row["takes"]) >= _ENOUGH]
    miss = max((abs(row["observed_win_gap"] - row["true_win_gain"]) for row in both), default=0)
    title = (
        f"Observed win rates miss the true effect of taking by up to {100 * miss:.0f} points"
        if both
        else "The true effect of taking"
    )
    with styled(title, f"For discards that complete no match. Bands are 95% intervals. {note}", 8, 4.4) as figure:
        axes = figure.subplots()
        charts.band(axes, plain, "place", "true_win_gain", 100, "True gain, on the same cards")
        charts.band(axes, both, "place", "observed_win_gap", 100, "Observed: won after taking, less won after drawing")
        _label_ranks(axes, rules, "Change in holes won (percentage points)")
        axes.legend()
    return figure
