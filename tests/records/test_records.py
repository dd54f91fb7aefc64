import json

import pytest
from hypothesis import given, settings

from golfsim import Deal, GolfError, Hole, Rules, load_records, simulate
from golfsim.records.format import RecordFile
from golfsim.records.narration import narrate
from golfsim.records.replay import replay_file
from tests import oracle
from tests.release.surface import RELEASED_PRESETS
from tests.support import SAMPLES, tables

GOOD = {
    "format": 1,
    "rules": Rules.load("four-card").model_dump(),
    "agents": ["greedy", "greedy"],
    "starter": 0,
    "grids": ["Q 5 / 3 A", "9 6 / 8 3"],
    "discard": "Q",
    "moves": ["open a2", "open b2", "open a2", "open b2", "stock K", "swap a1", "knock", "stock 4", "swap a2"],
    "strokes": [9, 22],
}
LINE = json.dumps(GOOD)


def from_text(folder, text, encoding="utf-8"):
    (folder / "r.jsonl").write_bytes(text.encode(encoding))
    return load_records("r.jsonl")


def with_move(number, move):
    return {"moves": [*GOOD["moves"][: number - 1], move, *GOOD["moves"][number:]]}


@pytest.mark.parametrize("preset", RELEASED_PRESETS)
def test_the_stored_record_of_each_preset_is_played_again(folder, preset):
    stored = SAMPLES / "records" / f"{preset}.jsonl"
    simulate(rules=preset, holes=1, seed=2, record="r.jsonl")
    new, old = (json.loads(path.read_text()) for path in (folder / "r.jsonl", stored))
    assert new == old | {"rules": Rules.load(old["rules"]).model_dump()}
    (hole,) = replay_file(RecordFile(stored))
    assert narrate(hole) == stored.with_suffix(".txt").read_text().splitlines()


def test_a_stored_whole_game_opens():
    holes = load_records(SAMPLES / "records" / "whole-game.jsonl").holes
    assert holes["hole"].tolist() == [0, 0, 1, 1, 2, 2]
    assert holes["total_before"].tolist()[2:4] == holes["strokes"].tolist()[:2]


@settings(max_examples=25)
@given(table=tables(max_players=4, max_turns=12))
def test_records_of_any_rules_replay_and_satisfy_the_oracle(tmp_path_factory, table):
    rules, path = Rules.load(table[0], target=0), tmp_path_factory.mktemp("record") / "r.jsonl"
    options = {"rules": rules, "players": table[1], "games": 2, "seed": 1}
    recorded = simulate("expert:epsilon=0.3,forget=0.2", record=path, **options)
    assert recorded.summary.equals(simulate("expert:epsilon=0.3,forget=0.2", **options).summary)
    assert len(load_records(path).rules) == recorded.holes
    for record in map(json.loads, path.read_text().splitlines()):
        hole = oracle.Hole(
            rules, [grid.replace("/", "").split() for grid in record["grids"]], record["discard"], record["starter"]
        )
        for verb, *named in map(str.split, record["moves"]):
            if verb in ("open", "peek", "swap", "flip"):
                hole.play(oracle.SLOT + "abcdef".index(named[0][0]) + (int(named[0][1]) - 1) * rules.columns)
            else:
                hole.play(getattr(oracle, verb.upper()), *named)
        assert (hole.over, hole.strokes()) == (True, record["strokes"])


def test_records_as_dataframes_and_as_a_deal_to_play_again(folder):
    records = from_text(folder, LINE)
    assert records.holes[["seat", "strokes", "closed"]].to_numpy().tolist() == [[0, 9, True], [1, 22, False]]
    assert records.moves.iloc[6].tolist() == [1, 7, 0, "knock", "knock"]
    assert records.deal(1) == Deal(GOOD["grids"], "Q", ["K", "4"])
    hole = Hole(records.rules[0], deal=records.deal(1))
    hole.play(*(move.split()[0] if "stock" in move else move for move in GOOD["moves"]))
    assert (hole.moves, hole.strokes) == (GOOD["moves"], GOOD["strokes"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_record_as_people_save_it(folder, encoding, line_end):
    typed = json.dumps(
        GOOD | {"grids": ["qh, 5 | 3, a", "9 6; 8 3"], "moves": [f" {m.upper()}" for m in GOOD["moves"]]}
    )
    records = from_text(folder, f"\n{LINE}\n \n\n{typed}".replace("\n", line_end), encoding)
    assert records.moves["move"].tolist() == GOOD["moves"] * 2


def test_a_file_may_mix_rules_and_table_sizes(folder):
    simulate(rules="skyjo", players=3, holes=2, seed=1, record="other.jsonl")
    assert len(from_text(folder, f"{LINE}\n{(folder / 'other.jsonl').read_text()}{LINE}").holes) == 10


def test_a_last_line_cut_anywhere_loses_nothing_before_it(folder):
    for length in range(1, len(LINE), 7):
        records = from_text(folder, f"{LINE}\n{LINE}\n{LINE[:length]}")
        assert (len(records.rules), records.cut_off) == (2, 3)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (with_move(1, "open a1"), ", move 1: 'open a1' is not a legal move"),
        (with_move(6, "swap c1"), ", move 6: 'swap c1' is not a legal"),
        (with_move(6, "flip a1"), ", move 6: 'flip a1' is not a legal"),
        (with_move(5, "stock"), ", move 5: 'stock' must name the card"),
        (with_move(5, "stock X"), ", move 5: There is no X"),
        (with_move(5, None), ", move 5: moves"),
        (with_move(10, "stock 2"), ", move 10: 'stock 2' comes after the end"),
        ({"moves": GOOD["moves"][:-1]}, ", move 9: the moves stop before"),
        ({"grids": ["K K / K A", "K 6 / 8 3"]}, ", move 5: the stock has no K"),
        ({"grids": ["K K / K K", "K 6 / 8 3"]}, ": The deal has 5 of rank K"),
        ({"grids": ["Q 5 3 A", "9 6 / 8 3"]}, ": The grid"),
        ({"strokes": [9, 23]}, r": strokes is \[9, 23\], but these moves score \[9, 22\]"),
        ({"strokes": [9]}, ": it has 2 grids, but strokes has 1"),
        ({"starter": 2}, ": starter is 2"),
        ({"game": 0, "hole": 0, "totals": [1, 0]}, ": totals is"),
        ({"game": 0, "hole": 1, "totals": [1, 0]}, ": starter is 0, but it is seat 1's turn"),
        ({"rules": GOOD["rules"] | {"rows": 7}}, ": rules: rows"),
        ({"format": 2}, ": it has format 2"),
    ],
)
def test_a_bad_record_names_its_line_and_move(folder, changes, cause):
    with pytest.raises(GolfError, match=f"r.jsonl, line 3{cause}"):
        from_text(folder, f"{LINE}\n\n{json.dumps(GOOD | changes)}\n{LINE[:50]}\n{LINE}\n")


@pytest.mark.parametrize(
    "text",
    [f"{LINE}\n{LINE[:50]}\n{LINE}", f"{LINE}\n{LINE.replace(':', '', 1)}", f"{LINE}\n[]", f"{LINE}\n{LINE[:-1]},}}"],
)
def test_a_damaged_line_is_not_taken_for_a_cut_off_one(folder, text):
    with pytest.raises(GolfError, match="line 2"):
        from_text(folder, text)


def test_a_hole_refuses_an_illegal_move_and_stays_as_it_was():
    hole = Hole(seed=1)
    with pytest.raises(GolfError, match="legal moves: open a1"):
        hole.play("stock")
    assert (hole.moves, hole.mover, hole.strokes) == ([], 0, None)


def test_a_deal_as_a_dict():
    deal = {"grids": GOOD["grids"], "discard": "Q", "stock": None}
    assert Hole("four-card", deal=deal).top == "Q"
    with pytest.raises(GolfError, match="Did you mean 'stock'"):
        Hole("four-card", deal=deal | {"stocks": "K"})
