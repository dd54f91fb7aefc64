"""Agent files that import the modules beside them."""

import sys
import types
from pathlib import Path

import pytest

from golfsim import GolfError, Hole, compare, load_agent
from tests.agents.bots import LAYOUTS, write_bot, written_in


def limit_of(agent):
    """The bots open the slot whose number is their limit."""
    return int(agent.act(Hole(seed=1).view())[0]) - 5


def test_two_bots_with_their_own_settings_are_told_apart(folder):
    bots = [write_bot(folder / name, "module", limit) for name, limit in (("v1", 1), ("v2", 4))]
    found, expected = (compare(*pair, holes=200, seed=1).margin for pair in (bots, map(written_in, (1, 4))))
    assert found == expected != 0


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_load_has_its_own_neighbours(folder, layout):
    path_before = list(sys.path)
    first, second = (load_agent(write_bot(folder / name, layout, limit)) for name, limit in (("v1", 1), ("v2", 4)))
    assert [limit_of(agent) for agent in (first, second, first)] == [1, 4, 1]
    assert limit_of(load_agent(write_bot(folder / "v1", layout, 2))) == 2
    assert limit_of(first) == 1
    assert sys.path == path_before
    assert not {"settings", "helper", "parts", "parts.settings"} & set(sys.modules)


def test_the_callers_module_of_the_same_name_is_neither_used_nor_lost(folder, monkeypatch):
    theirs = types.ModuleType("settings")
    theirs.LIMIT = 3
    monkeypatch.setitem(sys.modules, "settings", theirs)
    assert limit_of(load_agent(write_bot(folder / "v1", "late", 1))) == 1
    assert sys.modules["settings"] is theirs


def test_one_bot_never_gets_anothers_neighbour(folder):
    load_agent(write_bot(folder / "v1", "module", 1))
    bot = write_bot(folder / "v2", "module", 4)
    (folder / "v2" / "settings.py").unlink()
    with pytest.raises(GolfError, match=r"bot.py, line 1: ModuleNotFoundError: No module named 'settings'"):
        load_agent(bot)


def test_a_bot_that_calls_another(folder):
    inner, outer = write_bot(folder / "v1", "late", 1), write_bot(folder / "v2", "late", 3)
    outer.write_text(
        f"import golfsim\ninner = golfsim.load_agent({str(inner)!r})\n"
        "def act(view):\n    actions = inner.act(view)\n    import settings\n    return actions + settings.LIMIT\n"
    )
    assert limit_of(load_agent(outer)) == 4


@pytest.mark.parametrize("library", ["statistics", "numpy"])
def test_a_neighbour_named_like_a_library_is_refused_only_if_it_is_imported(folder, library):
    bot = write_bot(folder, "module", 1)
    Path(f"{library}.py").write_text("LIMIT = 2")
    assert limit_of(load_agent(bot)) == 1
    Path("settings.py").write_text(f"from {library} import LIMIT")
    with pytest.raises(GolfError, match=f"imports {library}, which is both a library and a module in"):
        load_agent(bot)


def test_an_agent_file_may_import_the_library_that_it_is_named_after(folder):
    Path("random.py").write_text("import random\ndef act(view):\n    return view.turn + random.choice([7])")
    assert limit_of(load_agent("random.py")) == 2
