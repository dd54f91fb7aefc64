from pathlib import Path

import pytest

from golfsim import GolfError, Rules, load_agent, simulate
from golfsim.agents.card.file import SHIPPED, read_card, to_toml
from golfsim.agents.fingerprint import fingerprint
from golfsim.agents.spec import Spec
from tests.support import SAMPLES

OLD, SAMPLE = (SAMPLES / "card" / f"format-{number}.toml" for number in (1, 2))
FAMILY = Rules.load("six-card-knock", jokers=2, values={"X": -5}, penalty="double")


def edited(old, new, encoding="utf-8", sample=SAMPLE):
    text = sample.read_text()
    assert old in text
    Path("card.toml").write_text(text.replace(old, new, 1), encoding=encoding)
    return "card.toml"


def test_both_formats_open():
    old, card = read_card(OLD), read_card(SAMPLE)
    assert (old.rules, old.players, old.numbers.share, old.cost.against) == (FAMILY, 4, 0.5, "expert")
    assert (card.rules, card.chart.limits[1], card.short.close_at, card.wins[1].win) == (FAMILY, (10, 6, 2, 8), 9, 0.45)


def test_a_card_reads_back_as_it_was_written(folder):
    for path in (SAMPLE, *SHIPPED.glob("*.toml")):
        Path("again.toml").write_text(to_toml(read_card(path)), encoding="utf-8")
        assert read_card("again.toml") == read_card(path)


@pytest.mark.parametrize(
    ("sample", "old", "new", "encoding"),
    [
        (SAMPLE, "take_up_to = 2", 'Take-Up-To = "2"', "utf-16"),
        (SAMPLE, "blocks = true", "blocks = Yes", "utf-8"),
        (SAMPLE, "close_at", "Close-At", "utf-8"),
        (SAMPLE, "format = 2", "", "utf-8"),
        (OLD, "share = 0.5", "SHARE = half", "utf-8-sig"),
        (OLD, "share = 0.5", 'share = "\N{VULGAR FRACTION ONE HALF}"', "utf-8"),
        (
            OLD,
            '"six-card-knock"',
            "\N{LEFT DOUBLE QUOTATION MARK}Six Card Knock\N{RIGHT DOUBLE QUOTATION MARK}",
            "utf-8",
        ),
        (OLD, "format = 1", "", "utf-8"),
    ],
)
def test_it_is_read_as_people_type_it(folder, sample, old, new, encoding):
    assert read_card(edited(old, new, encoding, sample)) == read_card(sample)


@pytest.mark.parametrize(
    ("sample", "old", "new", "cause"),
    [
        (SAMPLE, "format = 2", "format = 3", "format 3.*Upgrade"),
        (SAMPLE, "take_up_to = 2", "take_upto = 2", "Did you mean 'take_up_to'"),
        (SAMPLE, "take_up_to = 2", "", "take_up_to is missing"),
        (SAMPLE, "take_up_to = 2", "take_up_to = 2.5", "take_up_to should be a valid integer, not 2.5"),
        (SAMPLE, "take_up_to = 2", "take_up_to = 999", "take_up_to should be less than or equal to 100"),
        (SAMPLE, "per_feed = 4", "offset = 4", "offset belongs to a card of format 1"),
        (SAMPLE, "per_feed = 4", "last_cards = [4]", "last_cards means nothing under six-card-knock"),
        (SAMPLE, "[10, 6, 2, 8]", "[10, 6, 2]", "Row 2 of limits needs a number for each column: 4, not 3"),
        (SAMPLE, "[10, 20]", "[10]", "limits needs one row more than their_totals has numbers: 2, not 3"),
        (SAMPLE, "[3, 5, 20]", "[5, 3, 20]", "turns: each number must be higher than the one before"),
        (SAMPLE, "[3, 5, 20]", str([*range(2, 20)]), "turns has at most 11 numbers"),
        (SAMPLE, "[10, 8]", "[10]", "cover_up_to needs one number more than stages has: 2, not 1"),
        (SAMPLE, "[10, 8]", "10", "cover_up_to takes numbers in square brackets"),
        (SAMPLE, "close_at = 9", "", "short.close_at is missing"),
        (SAMPLE, "close_at = 9", "closeat = 9", "Did you mean 'close_at'"),
        (SAMPLE, "[rules]", "[rules]\nblocks = true", r"blocks comes after the \[rules\] heading"),
        (SAMPLE, "players = 4", "players = 9", "players must be a whole number from 2 to 8"),
        (SAMPLE, "jokers = 2", "jokers = -2", "jokers should be greater"),
        (OLD, "unknown_at_2 = 9", "", "unknown_at_2 is missing"),
        (OLD, "share = 0.5", "share = 0.75", "share: write 0, 0.5 or 1"),
        (OLD, "share = 0.5", "share = 0.5\nflip_saving = 2", "flip_saving means nothing under six-card-knock"),
    ],
)
def test_a_slip_is_named(folder, sample, old, new, cause):
    with pytest.raises(GolfError, match=f"^card.toml: .*{cause}"):
        load_agent(edited(old, new, sample=sample))


def test_short_is_true_or_false_and_needs_a_short_card():
    assert load_agent(f"{SAMPLE}:short=true").card.numbers == read_card(SAMPLE).short
    with pytest.raises(GolfError, match="short must be true or false, not 'very'"):
        load_agent("basic:short=very")
    with pytest.raises(GolfError, match="has no short version"):
        load_agent(f"{OLD}:short=true")


def test_a_rule_file_is_no_card():
    with pytest.raises(GolfError, match=r"holds no strategy card.*--rules"):
        load_agent(SAMPLES / "rules" / "format-1.toml")


def test_a_card_is_refused_for_rules_that_it_does_not_fit():
    with pytest.raises(
        GolfError, match=r"differ in jokers, penalty and values\.X.*golfsim card --rules six-card-knock"
    ):
        simulate(SAMPLE, rules="six-card-knock", holes=1)
    with pytest.raises(
        GolfError, match=r"none for six-card with jokers = 1.*golfsim card .*--set jokers=1 --players 3"
    ):
        simulate("basic", rules=Rules.load(jokers=1), players=3, holes=1)
    assert simulate(f"{SAMPLE}:forget=0.1", rules=Rules.load(FAMILY, game_holes=3), players=7, holes=5).holes == 5


def test_a_checkpoint_tells_an_edited_card_from_the_first(folder):
    first = fingerprint(Spec(load_agent(edited("per_feed = 4", "per_feed = 4"))))
    assert fingerprint(Spec(load_agent(edited("per_feed = 4", "per_feed = 5")))) != first
