"""The manual's examples are run as they are written."""

import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import golfsim
from golfsim.envs import GolfEnv, observation_layout
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
@pytest.mark.slow
def test_the_python_examples_run(page, folder):
    subprocess.run([sys.executable, "-c", blocks(page, "python")], check=True)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
@pytest.mark.slow
def test_the_commands_run(page, folder):
    shutil.copytree(ROOT / "agents", "agents")
    subprocess.run(
        ["bash", "-ec", f'golfsim() {{ "{sys.executable}" -m golfsim "$@"; }}\n{blocks(page, "sh")}'], check=True
    )


def test_the_manuals_agent_record_and_rule_file_are_good(folder):
    for name, page, language in (
        ("mine.py", "agents", "python"),
        ("r.jsonl", "records", "json"),
        ("mine.toml", "rules", "toml"),
        ("card.toml", "card", "toml"),
    ):
        Path(name).write_text(blocks(ROOT / "docs" / f"{page}.md", language))
    golfsim.check_agent("mine.py", players=2, holes=3)
    assert golfsim.load_records("r.jsonl").holes["strokes"].tolist() == [9, 22]
    assert golfsim.Rules.load("mine.toml").values["X"] == -5
    assert golfsim.load_agent("card.toml").card.chart.limits[1] == (8, 6, 4)


def test_every_rule_and_observation_field_is_described():
    rules, environments = (
        (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8") for page in ("rules", "environments")
    )
    assert all(f"`{key}`" in rules for key in golfsim.Rules.model_fields)
    assert all(
        f"`{field}`" in environments
        for field in observation_layout(golfsim.Rules.load("skyjo", placed="down", peek_cost=1))
    )
    assert f"{GolfEnv().observation_space.shape[0]} numbers" in environments


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted((ROOT / "results").glob("*.md"))], ids=lambda page: f"{page.parent.name}/{page.name}"
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_links_to_headings_name_real_ones(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#([^)]+)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / (file or page.name)).read_text(encoding="utf-8")
        headings = [re.sub(r"[^\w -]", "", line).strip() for line in re.findall(r"^#+ (.*)", text, re.MULTILINE)]
        assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_every_public_name_can_be_imported():
    assert all(getattr(golfsim, name) for name in golfsim.__all__)


def test_the_environments_need_no_import_of_their_own():
    subprocess.run([sys.executable, "-c", "import golfsim; golfsim.envs.observation_layout"], check=True)


def test_public_functions_document_each_argument():
    public = [getattr(package, name) for package in (golfsim, golfsim.envs) for name in package.__all__]
    functions = [*filter(inspect.isfunction, public), golfsim.Games, golfsim.Games.from_view, golfsim.Hole, GolfEnv]
    missing = [
        f"{function.__name__}: {name}"
        for function in functions
        for name in inspect.signature(function).parameters
        if not re.search(rf"`{name}`|^ *{name}:", function.__doc__, re.MULTILINE)
    ]
    assert missing == []


def test_the_manuals_search_agent_is_the_shipped_one():
    def body(source):
        return source.partition("def best_move")[2].partition("\n")[2].split("\n\n")[0].strip()

    assert body(blocks(ROOT / "docs" / "games.md", "python")) == body((ROOT / "agents" / "searcher.py").read_text())
