import pickle
import tomllib

import pytest
from hypothesis import given, settings

from golfsim import GolfError, Rules, list_presets
from golfsim.cli.options import load_rules
from golfsim.rules.model import PRESETS
from golfsim.rules.wording import describe, title, to_toml
from tests.support import tables

CLEAN = """preset = "six-card-knock"
jokers = 2
penalty = "double"
put_back = true
matches = ["column", "row"]

[values]
X = -5
Q = 12
"""
HOUSE = Rules.load(
    "six-card-knock", jokers=2, penalty="double", put_back=True, matches=["column", "row"], values={"X": -5, "Q": 12}
)


def from_text(folder, text, encoding="utf-8"):
    (folder / "mine.toml").write_bytes(text.encode(encoding))
    return Rules.load("mine.toml")


def test_values_merge_and_other_keys_replace():
    rules = Rules.load("play-nine", values={"12": 20}, multi_match={2: -5})
    assert (rules.values["12"], rules.values["11"], rules.values["2"], rules.multi_match) == (20, 11, 2, {"2": -5})


def test_attributes_equal_their_toml_values():
    rules = Rules.load("play-nine")
    assert Rules.load(rules.model_dump()) == rules
    assert {"format": 1, **dict(rules)} == tomllib.loads(to_toml(rules))


def test_ranks_come_in_their_standard_order():
    assert Rules.load(deck={"K": 9, "X": 1, "A": 9, "10": 9, "2": 9, "Q": 0}).ranks == ("A", "2", "10", "K", "X")
    assert Rules.load("skyjo", jokers=1).ranks == (*map(str, range(-2, 13)), "X")


def test_rules_cannot_be_changed_but_can_be_hashed_and_pickled():
    with pytest.raises(TypeError):
        HOUSE.values["K"] = 5
    with pytest.raises(TypeError):
        HOUSE.matches.append("anywhere")
    assert {HOUSE, pickle.loads(pickle.dumps(HOUSE))} == {HOUSE}


@pytest.mark.parametrize("preset", PRESETS)
def test_a_printed_preset_loads_back(folder, preset):
    assert from_text(folder, to_toml(Rules.load(preset))) == Rules.load(preset)
    assert preset in list(list_presets()["name"])


@settings(max_examples=60)
@given(table=tables())
def test_any_rules_print_and_load_back(tmp_path_factory, table):
    path = tmp_path_factory.mktemp("rules") / "any.toml"
    path.write_text(to_toml(table[0]))
    assert Rules.load(path) == table[0]
    assert f"{table[0].rows} rows of {table[0].columns}" in describe(table[0])[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_as_editors_save_it(folder, encoding, line_end):
    assert from_text(folder, f"# Zoë's rules\n{CLEAN}".replace("\n", line_end), encoding) == HOUSE


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        (CLEAN, CLEAN.upper()),
        (CLEAN, CLEAN.title()),
        (CLEAN, CLEAN.replace('"', "")),
        ("put_back", "Put-Back"),
        ("six-card-knock", "Six_Card knock"),
        ("true", '"True"'),
        ("true", "yes"),
        ("= 2", '= " 2 "'),
        ("= 2", "= 2.0"),
        ("-5", '"-5"'),
        ("-5", "\u22125"),
        ('"double"', "\u201cdouble\u201d  # the harsh one"),
        ('["column", "row"]', '"row, column"'),
        ("X =", "joker ="),
    ],
)
def test_a_file_as_people_type_it(folder, clean, typed):
    assert from_text(folder, CLEAN.replace(clean, typed)) == HOUSE


def test_settings():
    typed = ["jokers=2", "PENALTY = Double", "put-back=TRUE", "matches=column,row", "values.X=-5", "values.q=12"]
    assert load_rules("six-card-knock", typed) == HOUSE
    assert load_rules("six-card", ['matches=["row"]']).matches == ["row"]
    assert load_rules("six-card", ["matches=[]"]).matches == []
    assert load_rules("six-card", ["deck.K=0"]).counts(2) == [4] * 12
    assert load_rules("play-nine", ["values.-5=-4", "multi_match.2=-7"]).multi_match == {"2": -7, "3": -15, "4": -20}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("jokres = 2", "Did you mean 'jokers'"),
        ('preset = "sixcard"', "Did you mean 'six-card'"),
        ('knock = "after"', "Did you mean 'after-turn'"),
        ('matches = ["colum"]', "Did you mean 'column'"),
        ('matches = ["diagonal"]', "matches.*rows = 2 and columns = 3"),
        ('columns = 2\nopening_slots = "bottom"\nopening_cards = 3', "opening_cards = 3, but opening_slots"),
        ("opening_cards = 6", 'opening = "flip".*opening_cards'),
        ("rows = 3\ncolumns = 5", "rows = 3 and columns = 5"),
        ("remove_matches = true\nmatch_score = -3", "remove_matches.*match_score"),
        ("multi_match = {4 = -20}", "multi_match.*columns = 3"),
        ('match_keeps = ["12"]', "match_keeps.*deck"),
        ("[values]\n11 = 12", "values has the rank 11, but deck"),
        ("[values]\nKH = -1", "'KH' names a suit, and suits play no part"),
        ('[deck]\n"K♥" = 1', "suits play no part"),
        ('match_keeps = ["2s"]', "suits play no part"),
        ("match_values = {10d = -5}", "suits play no part"),
        ("match_values = {12 = -5}", "match_values has the rank 12, but deck"),
        ('opening_slots = "column"\nopening_cards = 3', "offers only 2"),
        ('opening_slots = "apart"\nopening_cards = 4', "offers only 3"),
        ('decks = "endless"\ndeck = {A = 0}', "Too few cards"),
        ("[values]\nK = 51", r"values\.K should be less than or equal to 50"),
        ("[values]\nK = 1\nking = 2", "K is given twice"),
        ("[values]\nK = 1\nlast_lap = true", "Move it above"),
        ("[values]\nQ = 12\njokers = 2", "For their number, move it above"),
        ("jokers = 1\nJOKERS = 2", "given twice"),
        ("jokers = 1\njokers = 2", "given twice.*line 2"),
        ("jokers = true", "jokers: it takes a number"),
        ("jokers = 1.5", "jokers should be a valid integer"),
        ("jokers: 2", "line 1.*key = value"),
        ("penalty = 99", "penalty: write"),
        ("turn_cap = 501", "turn_cap should be less"),
        ("decks = 5", "Too many cards"),
        ("deck = {A = 13}", "Too few cards"),
        ("deck = 52", "deck: write a table"),
        ("deck = {" + ", ".join(f"{rank} = 2" for rank in range(17)) + "}", "17 ranks"),
        ("format = 2", "Upgrade golfsim"),
        ("", "holds no rules"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 200_000, "at most 100,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_file_names_its_fault(folder, text, cause):
    with pytest.raises(GolfError, match=f"mine.toml: .*{cause}"):
        from_text(folder, text)


def test_a_new_deck_warns_of_each_value_that_is_not_its_number(recwarn):
    deck = dict.fromkeys(map(str, range(6)), 8)
    with pytest.warns(UserWarning, match="the 2 is still worth -2, as"):
        assert Rules.load(deck=deck).values["2"] == -2
    Rules.load(deck=deck, values={"2": 2})
    Rules.load(deck=dict(Rules.load().deck) | {"K": 0, "11": 4})
    assert not recwarn


def test_rules_go_by_the_name_of_the_file_or_preset_that_they_came_from(folder):
    changes = {"rows": 3, "columns": 4, "flip_on_discard": "forced", "remove_matches": True, "matches": ["column"]}
    (folder / "family.toml").write_text('preset = "nine-card"\ncolumns = 4\n')
    assert title(Rules.load(folder / "family.toml")) == "family.toml"
    assert title(Rules.load("family.toml", jokers=1)) == "family.toml with jokers = 1"
    assert title(Rules.load("nine-card", **changes, target=100, last_lap=True)).startswith("nine-card with")


@pytest.mark.parametrize("key", ["powers", "wild", "wild_jokers", "suits", "Power cards"])
def test_a_variant_that_is_not_supported_is_called_so(key):
    with pytest.raises(GolfError, match="does not support"):
        Rules.load({key: True})
