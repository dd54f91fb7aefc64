"""A study's words, from fixed tables."""

import math

import pytest

from golfsim import Rules
from golfsim.stats.estimates import Estimate
from golfsim.studies.charts.knock import _variations
from golfsim.studies.claims import CLAIMS
from golfsim.studies.claims.sayings import Says, in_plain_words, in_short, over_a_half, worth
from golfsim.studies.wording import TEMPLATES, as_lines, words_for


def figure(name, mean, half_width=0.01):
    return Estimate(mean, half_width / 1.96, 10_000).columns(name)


def answer(study, rules="six-card-knock", **tables):
    context = {"rules": Rules.load(rules), "players": 2, "agent": "learned", "opponent": "casual"}
    return as_lines(words_for(study, context | tables).answer())


@pytest.mark.parametrize(
    ("kind", "mean", "half_width", "written"),
    [
        ("rate", 0.821, 0.01, "82%"),
        ("rate", 0.821, 0.1, "82% (72 to 93)"),
        ("rate", 0.002, 0.001, "under 1%"),
        ("rate", 0.998, 0.001, "over 99%"),
        ("rate", 0.5, math.nan, "an unknown share"),
        ("amount", -1.63, 0.2, "1.6"),
        ("amount", 1.63, 0.9, "1.6 (give or take 0.9)"),
        ("amount", 14.6, 1, "15"),
    ],
)
def test_a_figure_has_its_interval_in_a_sentence_only_if_it_is_rough(kind, mean, half_width, written):
    assert TEMPLATES.filters[kind](figure("x", mean, half_width), "x") == written


def cell(beaten, enough=True, **bins):
    return bins | {"enough": enough} | figure("beaten", beaten)


def closing_tables(beaten=0.11):
    wins = (0.49, 0.47, 0.39, 0.2, 0.25)
    return {
        "short_rule": "Knock on <10.",
        "rule_of_thumb": [{}],
        "best_threshold": [{"knock_at": 6}],
        "habits": [figure("games_won", won) | figure("beaten", beaten) for won in wins],
    }


def test_when_to_knock():
    lines = answer(
        "knock",
        by_total=[cell(0.04, own="under 2"), cell(0.1, own="2-3"), cell(0.6, own="4-5"), cell(1, False, own="6-7")],
        by_stage=[cell(0.05, own="2-3", stage="turns 1 to 3"), cell(0.27, own="2-3", stage="turn 4 and later")],
        **closing_tables(),
    )
    assert lines == [
        "Knock on <10.",
        "Keep to that, with learned making your other moves, and you win 47% of nine-hole games against casual, and "
        "are beaten in 11% of the holes that you end.",
        "The full strategy card has a table for this, which also goes by your opponents' cards. By that, you win 49% "
        "of games. Knocking whenever you seem to be ahead wins 20%, and never knocking wins 25%.",
        "If you knock on a total of under 2, you are beaten 4% of the time, and on 4-5 it is 60%. With a total of 2-3 "
        "it is 5% on turns 1 to 3, and 27% on turn 4 and later.",
    ]


def test_when_too_few_chances_to_go_out_came_up():
    lines = answer("knock", "six-card", **closing_tables(beaten=math.nan))
    assert lines[-1] == "The risk of going out is left out, as too few chances came up."
    assert "beaten" not in " ".join(lines)


def test_the_card_answers_without_intervals():
    margins = [{"against": "learned"} | figure("margin", -0.83, 0.06), {"against": "expert"} | figure("margin", 0.38)]
    page = {"worth": "It wins.", "short": "Pair.", "short_worth": "It wins less."}
    first, *_ = answer("card", page=page, margins=margins)
    assert first == "It wins. In strokes a hole, it is 0.8 behind learned and 0.4 ahead of expert."


@pytest.mark.parametrize(("cost", "change"), [(0.51, "loses 0.5"), (-0.3, "gains 0.3")])
def test_a_rule_for_closing_leaves_intervals_to_its_tables(cost, change):
    words = words_for(
        "closing_rule",
        {
            "rules": Rules.load("six-card-knock"),
            "rule_of_thumb": [{"agent": "learned"} | figure("cost", cost)],
            "closers": [{"by": "the rule"} | figure("wins", 0.821) | figure("penalised", 0.158)],
        },
    )
    assert as_lines(words.cost())[0].endswith(f"its own knocking, it {change} strokes a hole.")
    assert as_lines(words.fate()) == [
        "A player who closes by that rule wins 82% of those holes, and is penalised 16% of the time."
    ]


def taking(if_take, if_stock, **columns):
    rates = figure("win_if_take", if_take) | figure("win_if_stock", if_stock)
    return {"positions": 500, "stage": "all", "makes_pair": False} | columns | rates


def cut_off(turn, play_by, precision="within 1"):
    start = 10_001 if turn == "last" else int(turn.rstrip("+"))
    return {"choice": "take", "turn": turn, "turn_from": start, "play_by": play_by, "precision": precision}


def source_answer(cut_offs, came_up=True, gain=0.19):
    return answer(
        "source",
        cut_offs=cut_offs,
        overall=[{}, taking(0.58, 0.58 - gain) | figure("true_win_gain", gain)],
        choices=[taking(0.4, 0.48, top="Q", value=10), taking(0.49, 0.44, top="K", value=0)],
        enough=100,
        came_up={"take": came_up, "place": came_up},
    )


@pytest.mark.parametrize(
    ("came_up", "why"), [(True, "that choice came up too seldom in so few holes"), (False, "that choice never came up")]
)
def test_discard_or_stock(came_up, why):
    limits = {"1": 3, "2": 1, "3": 1, "4": 1, "5": math.nan, "6": math.nan, "7+": math.nan, "last": 3}
    assert source_answer([cut_off(*limit) for limit in limits.items()], came_up) == [
        "Take a discard that completes a match: you then win 58% of holes, against 39% if you draw.",
        "If it makes no match, take the discard up to a score of 3 (K, A, 2 or 3) on turn 1, up to 1 on turns 2 to 4, "
        "never from turn 5 and up to 3 on the last lap.",
        "With no match, taking the K wins 49% of holes, against 44% for drawing. Taking the Q wins 40%, against 48%.",
        f"The highest drawn card worth putting on an unknown one cannot be given, as {why}.",
        "Those limits are averages over grids. With a high card to replace, take more.",
    ]


def test_a_cut_off_is_not_stretched_over_turns_that_were_not_measured():
    line = source_answer([cut_off("1", 0), cut_off("3", 0), cut_off("4", 0, "too little data")])[1]
    assert line.endswith("up to a score of 0 (K) on turn 1, up to 0 on turn 3 and up to about 0 on turn 4.")


def test_a_match_that_loses_is_not_advised():
    assert source_answer([], gain=-0.1)[0].startswith("If you take a discard that completes a match, you win 58%")


@pytest.mark.parametrize(
    ("gain", "opens"), [(1.2, "Open cards in different columns"), (-1.2, "Open down a column"), (0, "Neither opening")]
)
def test_the_first_seat_and_the_opening(gain, opens):
    own = {"players": 2, "luck_in_a_hole": math.nan} | figure("turns_each", 5.2)
    own |= figure("first_seat", gain) | figure("first_seat_wins", 0.59)
    own |= figure("two_columns", gain) | figure("two_columns_wins", 0.5) | figure("one_column_wins", 0.45)
    comebacks = [{"deficit_from": deficit, "enough": False} for deficit in (1, 6, 11)]
    seat, opening, *_ = answer("table", by_players=[own], ranks=[], comebacks=comebacks)
    stake = {1.2: " That seat gains 1.2 strokes a hole.", -1.2: " That seat costs 1.2 strokes a hole.", 0: ""}[gain]
    assert seat == "Whoever moves first wins 59% of holes, where a fair share is 50%." + stake
    assert opening.startswith(opens)


def test_the_count_of_verdicts():
    found = ["Yes", "No", "Yes", "Not settled"]
    claims = [{"claim": 1, "text": "Keep Kings", "answer": "Yes.", "in_short": each} for each in found]
    headline, _, first, *_ = answer("claims", claims=claims)
    assert headline == "Of 4 pieces of folk advice, 2 are right, 1 is wrong and 1 needs more holes."
    assert first == "1. \N{LEFT DOUBLE QUOTATION MARK}Keep Kings.\N{RIGHT DOUBLE QUOTATION MARK} Yes."


COUNTING = worth("Counting")
PAIRING = Says("It pairs {} of the time", "It pairs only {} of the time", figure=over_a_half)


def trial(says, outcome, effect, game="S"):
    ends = {"joint_low": effect - 0.1, "joint_high": effect + 0.1}
    return says, {"rules": game, "outcome": outcome, "effect": effect} | ends


@pytest.mark.parametrize(
    ("trials", "verdict", "words"),
    [
        (
            [trial(COUNTING, "right", 2), trial(COUNTING, "right", 1, "K")],
            "Yes",
            "Counting gains 9 to 18 strokes a game.",
        ),
        ([trial(COUNTING, "wrong", -0.05)], "No", "Counting costs under 1 stroke a game."),
        (
            [trial(COUNTING, "hardly matters", 0.05)],
            "Hardly matters",
            "Counting hardly matters: under 2 strokes a game.",
        ),
        (
            [trial(COUNTING, "hardly matters", 0), trial(COUNTING, "right", 0.12, "K")],
            "Partly",
            "In K, counting gains 1 stroke a game. In S, counting hardly matters: under 1 stroke a game.",
        ),
        (
            [trial(COUNTING, "right", 1), trial(PAIRING, "wrong", -0.24)],
            "Partly",
            "Counting gains 9 strokes a game. It pairs only 26% of the time.",
        ),
        (
            [trial(COUNTING, "not settled", 1), trial(PAIRING, "right", 0.46)],
            "Not settled",
            "It pairs 96% of the time. The rest needs more holes.",
        ),
    ],
)
def test_a_verdict_says_what_is_at_stake(trials, verdict, words):
    assert (in_short({row["outcome"] for _, row in trials}), in_plain_words(trials)) == (verdict, words)


@pytest.mark.parametrize("outcome", ["right", "wrong", "hardly matters"])
def test_every_claim_has_words_for_every_outcome(outcome):
    rules = Rules.load("six-card-knock")
    for claim in CLAIMS:
        trials = claim.trials(rules) if callable(claim.trials) else claim.trials
        said = [trial(each.says, outcome, 0.2) for each in trials if each.says]
        assert in_plain_words(said).count(". ") == len(said) - 1, claim.name


def test_the_chart_of_variations_says_where_no_lead_was_found():
    def row(varied, value, lead):
        leads = {"lead": lead, "lead_low": lead - 1, "lead_high": lead + 1}
        return {"varied": varied, "value": value, "aim": "total", "agent": "expert", **leads}

    figure = _variations([row("players", "2", float("nan")), row("penalty", "none", 14)], "")
    assert [text.get_text() for text in figure.axes[0].texts] == ["No lead was found to pay"]
    assert "14 to 14" not in " ".join(text.get_text() for text in figure.texts)
