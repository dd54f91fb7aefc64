"""The fields of stored things: the version that each carries, and those of a record."""

import json
import shutil
from pathlib import Path

import pytest
import safetensors
import safetensors.numpy

from golfsim import GolfError, Rules, load_agent, load_records, simulate
from tests.support import SAMPLES

RECORD = json.loads((SAMPLES / "records" / "whole-game.jsonl").read_text().splitlines()[0])


def read_record(**changes):
    Path("r.jsonl").write_text(json.dumps(RECORD | changes))
    return load_records("r.jsonl")


def read_weights(format):
    with safetensors.safe_open(SAMPLES / "weights-format-1.safetensors", "numpy") as file:
        about = json.loads(file.metadata()["golfsim"]) | {"format": format}
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    safetensors.numpy.save_file(tensors, "w.safetensors", {"golfsim": json.dumps(about)})
    load_agent("w.safetensors")


def read_checkpoint(format):
    run = shutil.copytree(SAMPLES / "checkpoint-format-1", Path("run/.checkpoint"), dirs_exist_ok=True) / "run.json"
    run.write_text(json.dumps(json.loads(run.read_text()) | {"format": format}))
    simulate(holes=100_000, out="run")


@pytest.mark.parametrize("read", [read_record, read_weights, read_checkpoint, lambda **keys: Rules.load(keys)])
def test_every_format_field_is_read_alike(folder, read):
    for damaged in (None, True, 0, 1.5, "one"):
        with pytest.raises(GolfError, match="damaged"):
            read(format=damaged)
    with pytest.raises(GolfError, match=r"format 9.*Upgrade"):
        read(format=9)
    read(format=1.0)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"deal": 1}, "game and hole say otherwise"), ({"starter": False}, "takes a number"), ({"seed": -1}, "seed")],
)
def test_a_field_of_a_record_that_cannot_be_right_is_refused(folder, changes, cause):
    with pytest.raises(GolfError, match=cause):
        read_record(**changes)


@pytest.mark.parametrize(("typed", "cause"), [('"Startr"', "Did you mean 'starter'"), ('"seed"', "given twice")])
def test_a_slip_in_a_fields_name_is_refused(folder, typed, cause):
    Path("r.jsonl").write_text(json.dumps(RECORD).replace('"starter"', typed))
    with pytest.raises(GolfError, match=cause):
        load_records("r.jsonl")


def test_a_users_note_in_a_record_gets_a_warning(folder):
    with pytest.warns(UserWarning, match="'venue'"):
        assert len(read_record(venue="the kitchen").rules) == 1
