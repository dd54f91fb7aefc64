import errno
import io
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import golfsim
from golfsim.cli.app import main
from golfsim.cli.options import parse_count

SKYJO_GRID = "-2 1 3 0 / -2 4 3 5 / -2 0 6 1"


@pytest.fixture
def run(folder, monkeypatch, capsys):
    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["golfsim", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return json.loads(printed.out) if "--json" in words and not status else printed.out + printed.err

    return run


def test_simulate(run, folder):
    result = run("simulate", "expert", "greedy", "--holes", "2k", "--seed", "1", "--set", "jokers=2", "--json")
    direct = golfsim.simulate(["expert", "greedy"], rules=golfsim.Rules.load(jokers=2), holes=2000, seed=1)
    assert [result[key] for key in ("holes", "seed", "turns", "capped")] == [2000, 1, direct.turns, 0]
    assert result["seats"] == direct.summary.to_dict("records")
    assert "holes a second" in run("simulate", "--holes", "100").splitlines()[-1]
    assert not list(folder.iterdir())


def test_one_hole_has_no_standard_error(run):
    assert run("simulate", "--holes", "1", "--json")["seats"][0]["strokes_se"] is None
    assert "± ?" in run("simulate", "--holes", "1", "--out", "run")


def test_games_and_replay(run, folder):
    result = run("simulate", "--games", "2", "--record", "r.jsonl", "--json")
    assert (result["games"], result["holes"], run("replay", "r.jsonl", "--json")["holes"]) == (2, 18, 18)
    assert "Turn 1: seat 1" in run("replay", "r.jsonl", "--hole", "2")
    assert "holes 1 to 18" in run("replay", "r.jsonl", "--hole", "19", status=2)
    (folder / "r.jsonl").write_bytes((folder / "r.jsonl").read_bytes()[:-40])
    assert "line 18 is cut off" in run("replay", "r.jsonl")
    (folder / "r.jsonl").write_text("\n".join((folder / "r.jsonl").read_text().splitlines()[::2]))
    assert "line 2: the hole before it in its game is missing" in run("replay", "r.jsonl")


def test_benchmark(run):
    words = ("benchmark", "expert", "--suite", "v1", "--only", "six-card", "--holes", "100")
    result = run(*words, "--json")
    assert (result["suite"], len(result["matches"])) == ("v1", 3)
    assert result["score"] == golfsim.benchmark("expert", only="six-card", holes=100).score
    assert result["score_se"] > 0
    assert "did not enter four-card-open" in run(*words)


def test_collect(run, folder):
    words = ("collect", "greedy", "--holes", "50", "--seed", "1", "--out", "steps.parquet")
    result = run(*words, "--json")
    assert result["holes"] == 50
    assert "already exists" in run(*words, status=2)
    assert f"Wrote {result['steps']:,} steps of 50 holes" in run(*words, "--overwrite")


def test_evaluation(run):
    assert {"holes", "margin", "margin_se", "win", "win_se"} <= run(
        "compare", "expert", "greedy", "--holes", "100", "--json"
    ).keys()
    assert "expert is better" in run("compare", "expert", "random", "--games", "50")
    assert len(run("tournament", "expert", "greedy", "random", "--holes", "100", "--json")["pairs"]) == 3
    assert "Takes discard" in run("tournament", "expert", "greedy", "--holes", "100", "--players", "3")
    assert len(run("sweep", "epsilon=0..0.2:0.1", "--holes", "100", "--json")["points"]) == 3
    assert "Margin" in run("sweep", "jokers=0,2", "expert", "greedy", "--holes", "100")
    assert "First seat's margin" in run("sweep", "jokers=0,2", "expert", "--holes", "100")
    assert "cut_offs" in run("study", "source", "--holes", "500", "--json")["tables"]
    assert "keeps the contract" in run("check", "greedy", "--rules", "skyjo")


def test_check_names_an_option_as_the_terminal_spells_it(run):
    card = Path(__file__).parents[2] / "results" / "card" / "six-card" / "card.toml"
    refusal = run("check", str(card), "--rules", "skyjo", "--players", "2", status=2)
    assert "Under skyjo, with 2 players: " in refusal
    assert "Give its rules with --rules," in refusal


def test_advice_and_review(run):
    position = ["--me", "5 ? ? / K ? ?", "--opponent", "9 3 ? / ? ? ?", "--top", "5", "--seconds", "0.05"]
    advice = run("advise", *position, "--json")
    assert advice["best"] == advice["moves"][0]["move"]
    assert {"move", "margin", "margin_se", "strokes", "win"} <= advice["moves"][0].keys()
    assert "If you draw" in run("advise", *position)
    run("simulate", "random", "--holes", "3", "--seed", "1", "--record", "r.jsonl")
    assert "golfsim advise" in run("review", "r.jsonl", "--mistakes", "1", "--seed", "1")


@pytest.mark.parametrize(
    "grid",
    [[SKYJO_GRID], SKYJO_GRID.split(), ["-2h,1,3,0/-2,4,3,5/-2,0,6,1"]],
)
def test_a_grid_may_start_with_a_minus_sign(run, grid):
    assert run("score", *grid, "--rules", "skyjo", "--json")["strokes"] == 23
    assert "The -2s at a1, a2 and a3 make a column" in run("score", "--rules", "skyjo", *grid)


def test_rules_and_agents(run, folder):
    assert "play-nine" in run("rules")
    assert len(run("rules", "--json")["presets"]) == 9
    (folder / "mine.toml").write_text(run("rules", "skyjo", "--set", "target=150"))
    assert run("rules", "mine.toml", "--json")["name"] == "mine.toml"
    assert "a total reaches 150" in " ".join(run("rules", "mine.toml").split())
    assert "take_at" in run("agents")
    assert len(run("agents", "--json")["agents"]) == len(golfsim.list_agents())
    assert run("--version") == f"golfsim {golfsim.__version__}\n"


def test_what_an_agent_prints_stays_out_of_the_json(run, folder):
    (folder / "chatty.py").write_text("print('hello')\ndef choose(game):\n    print(game)\n    return game.legal[-1]\n")
    assert run("compare", "chatty.py", "greedy", "--holes", "2", "--json")["holes"] == 2


def test_users_text_stays_text(run, folder):
    (folder / "[red]\x1b[2J.py").write_text("def choose(game):\n    return game.legal[-1]\n")
    assert r"[red]\x1b[2J.py" in run("simulate", "[red]\x1b[2J.py", "--holes", "2")


def test_saying_the_same_thing_twice_is_no_mistake(run):
    assert run("simulate", *["--holes", "3", "--set", "jokers=2", "--json"] * 2)["holes"] == 3


@pytest.mark.parametrize(
    "words",
    [
        ["simulate"],
        ["compare", "greedy", "random"],
        ["tournament", "greedy", "random"],
        ["sweep", "jokers=0,2"],
        ["card"],
    ],
    ids=lambda words: words[0],
)
@pytest.mark.filterwarnings("default:Nobody can ever close a hole")
def test_one_warning_comes_before_holes_that_cannot_end(run, words):
    endless = ["--set", "placed=down", "--set", "turn_cap=5", "--holes", "100"]
    assert re.findall("Warning: .*placed", run(*words, *endless)) == [
        "Warning: Nobody can ever close a hole, so every hole runs to the turn cap: placed"
    ]


def test_an_ascii_console_gets_stand_ins_in_tables_that_line_up(run, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setattr(sys, "stdout", console)
    run("simulate", "--holes", "1000", "--seed", "1")
    printed = console.buffer.getvalue().decode()
    assert "+/- is the 95% interval" in printed
    assert "?" not in printed
    assert len({len(line) for line in printed.splitlines() if "|" in line}) == 1


@pytest.mark.parametrize("words", [["rules"], ["rules", "--json"], ["rules", "skyjo"]], ids=" ".join)
@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EPIPE])
def test_output_that_cannot_be_written_gets_a_sentence(run, monkeypatch, words, fault):
    class Broken(io.StringIO):
        def write(self, text):
            raise OSError(fault, os.strerror(fault))

    monkeypatch.setattr(sys, "stdout", Broken())
    assert run(*words, status=1) == f"Error: The output could not be written: {os.strerror(fault)}.\n"


@pytest.mark.parametrize("name", ["r.jsonl", "run.json", "rows.arrows", "holes.parquet", "scores.png", "manifest.json"])
def test_a_full_disk_names_the_file_and_the_run_carries_on(run, monkeypatch, name):
    words, replace = ["simulate", "--holes", "5", "--out", "run", "--parquet", "--record", "r.jsonl"], os.replace

    def full_at_that_file(partial, path):
        if os.path.basename(path) == name:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(partial, path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", full_at_that_file)
        assert re.search(f"{name} could not be written: No space.*again to carry on", run(*words, status=1))
    if name == "manifest.json":  # every other result is there by then
        assert run(*words, "--json")["holes"] == 5


@pytest.mark.skipif(sys.platform == "win32", reason="removes the working folder")
def test_a_working_folder_that_has_gone_is_named(run, folder):
    folder.rmdir()
    assert "working folder has been removed" in run("simulate", "--holes", "5", "--out", "run", status=2)


def test_counts():
    assert {
        parse_count(text) for text in ("1000000", "1_000_000", "1,000,000", "1e6", "1M", "1m", "1000k", "0.001B")
    } == {10**6}


MISTAKES = [
    (["simulate", "--rules", "six-crad"], "Did you mean 'six-card'"),
    (["simulate", "--rules", "missing.toml"], "Cannot read missing.toml"),
    (["simulate", "gredy"], "Did you mean 'greedy'"),
    (["simulate", "--players", "1"], "from 2 to 8"),
    (["simulate", "--players", "9"], "from 2 to 8"),
    (["simulate", "--holes", "0"], "from 1 to"),
    (["simulate", "--holes", "1.5"], "not a count"),
    (["simulate", "--holes", "1.000"], "not a count"),
    (["simulate", "--set", "decks=1", "--players", "8", "--rules", "nine-card"], "Too few cards"),
    (["simulate", "--set", "jokers"], "KEY=VALUE"),
    (["simulate", "--holes", "2", "--holes=3"], "--holes is given twice"),
    (["simulate", "--out", ""], "--out is empty"),
    (["simulate", "--set", "jokers=2", "--set", "Jokers=4"], "jokers is set twice"),
    (["simulate", "--set", "values.K=2", "--set", "values={king=4}"], "values.K is set twice"),
    (["simulate", "--set", "deck.K=2", "--set", "deck={5=30}"], "deck is set twice"),
    (["rules", "skyjo", "--rules", "four-card"], "not both"),
    (["sweep", "jokers=0,2", "--set", "jokers=4"], "would do nothing"),
    (["sweep", "players=2,3", "--players", "5"], "would do nothing"),
    (["sweep", "game_holes=1,9"], "no effect"),
    (["simulate", "--record", "."], "is a folder"),
    (["compare", "greedy", "expert:tempi=1"], "Did you mean 'tempo'"),
    (["compare", "greedy", "expert", "--precision", "0"], "precision must be"),
    (["tournament", "greedy"], "2 to 40 agents"),
    (["sweep", "jokres=0..2"], "the rule 'jokers'"),
    (["sweep", "values.X=-5,0"], "changes nothing"),
    (["study", "knok"], "Did you mean 'knock'"),
    (["study", "knock", "--rules", "six-card", "--set", "placed=down"], "does not apply"),
    (["card", "--holes", "5"], "from 100"),
    (["score", "5 K / 5 3 7"], "2 rows of 3"),
    (["score", "5 K 7 / 5 3 7", "--jsn"], "no option '--jsn'"),
    (["replay", "missing.jsonl"], "Cannot read"),
    (["simulate", "--cluster", "somewhere"], "A cluster is local:N"),
    (["advise", "--me", "K K K / K ? ?", "--opponent", "K 2 ? / ? ? ?", "--top", "4"], "has 5 of rank K"),
    (["advise", "--me", "? ? ? / (5) (K) ?", "--opponent", "? ? ? / (?) (?) ?", "--top", "4"], "six-card-knock"),
    (["play", "--players", "9"], "from 2 to 8"),
    (["serve", "--port", "70000"], "from 0 to 65,535"),
    (["review", "missing.jsonl"], "Cannot read"),
    (["train", "--out", "mine.pt"], "must end in .safetensors"),
    (["train", "--out", "mine.safetensors", "--minutes", "0"], "minutes must be above 0"),
    (["exploit", "gredy"], "Did you mean 'greedy'"),
]


@pytest.mark.parametrize(("words", "cause"), MISTAKES)
def test_a_mistake_gets_status_2_and_a_sentence(run, words, cause):
    assert cause in run(*words, status=2)


def test_help_groups_the_commands_and_cuts_none_short(run):
    sections = [section.splitlines() for section in run("--help").split("\n\n")[3:]]
    assert [lines[0] for lines in sections] == [
        "Play better:",
        "Compare strategies:",
        "Train agents, and measure them:",
    ]
    assert sections[0][1].split()[0] == "serve"
    assert not any(line.endswith("...") for lines in sections for line in lines)


def test_help_rules_and_mistakes_load_nothing_slow(folder):
    script = f"""
import contextlib, sys
from golfsim.cli.app import main
for words in {[["--help"], ["rules"], ["rules", "skyjo"], ["agents"], *(words for words, _ in MISTAKES)]}:
    sys.argv[1:] = words
    with contextlib.suppress(SystemExit):
        main()
    assert not {{"numba", "pandas", "matplotlib", "torch"}} & set(sys.modules), words
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_reports_what_was_played(folder):
    command = [sys.executable, "-m", "golfsim", "simulate", "--holes", "1B", "--record", "r.jsonl", "--json"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=restore) as process:
        while process.poll() is None and not (folder / "r.jsonl").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.stdout.read())
    assert (process.returncode, result["interrupted"]) == (130, True)
    assert result["holes"] == len((folder / "r.jsonl").read_text().splitlines())
