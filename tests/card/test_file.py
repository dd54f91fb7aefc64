from pathlib import Path

import pytest

from golfsim import GolfError, Rules, load_agent, simulate
from golfsim.agents.card.file import SHIPPED, read_card, to_toml
from golfsim.agents.fingerprint import fingerprint
from golfsim.agents.spec import Spec
from tests.support import SAMPLES

SAMPLE = SAMPLES / "card" / "format-1.toml"
FAMILY = Rules.load("six-card-knock", jokers=2, values={"X": -5}, penalty="double")


def edited(old, new, encoding="utf-8"):
    text = SAMPLE.read_text()
    assert old in text
    Path("card.toml").write_text(text.replace(old, new), encoding=encoding)
    return "card.toml"


def test_format_1_opens():
    card = read_card(SAMPLE)
    assert (card.rules, card.players, card.numbers.share, card.cost.against) == (FAMILY, 4, 0.5, "expert")


@pytest.mark.parametrize("path", [SAMPLE, *sorted(SHIPPED.glob("*.toml"))], ids=lambda path: path.stem)
def test_a_card_reads_back_as_it_was_written(path, folder):
    Path("again.toml").write_text(to_toml(read_card(path)), encoding="utf-8")
    assert read_card("again.toml") == read_card(path)


@pytest.mark.parametrize(
    ("old", "new", "encoding"),
    [
        ("take_up_to = 2", 'Take-Up-To = "2"', "utf-16"),
        ("share = 0.5", "SHARE = half", "utf-8-sig"),
        ("share = 0.5", 'share = "\N{VULGAR FRACTION ONE HALF}"', "utf-8"),
        ("spots_pairs = true", "spots_pairs = Yes", "utf-8"),
        ('"six-card-knock"', "\N{LEFT DOUBLE QUOTATION MARK}Six Card Knock\N{RIGHT DOUBLE QUOTATION MARK}", "utf-8"),
        ("format = 1", "", "utf-8"),
    ],
)
def test_it_is_read_as_people_type_it(folder, old, new, encoding):
    assert read_card(edited(old, new, encoding)) == read_card(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "format = 2", "format 2.*Upgrade"),
        ("take_up_to = 2", "take_upto = 2", "Did you mean 'take_up_to'"),
        ("take_up_to = 2", "", "take_up_to is missing"),
        ("unknown_at_2 = 9", "", "unknown_at_2 is missing"),
        ("take_up_to = 2", "take_up_to = 2.5", "take_up_to should be a valid integer, not 2.5"),
        ("take_up_to = 2", "take_up_to = 999", "take_up_to should be less than or equal to 100"),
        ("share = 0.5", "share = 0.75", "share: write 0, 0.5 or 1"),
        ("share = 0.5", "share = 0.5\nflip_saving = 2", "flip_saving means nothing under six-card-knock"),
        ("[rules]", "[rules]\nfeeding = 3", r"feeding comes after the \[rules\] heading"),
        ("players = 4", "players = 9", "players must be a whole number from 2 to 8"),
        ("jokers = 2", "jokers = -2", "jokers should be greater"),
    ],
)
def test_a_slip_is_named(folder, old, new, cause):
    with pytest.raises(GolfError, match=f"^card.toml: .*{cause}"):
        load_agent(edited(old, new))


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
    first = fingerprint(Spec(load_agent(edited("offset = 3", "offset = 3"))))
    assert fingerprint(Spec(load_agent(edited("offset = 3", "offset = 4")))) != first
