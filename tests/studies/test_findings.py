"""The published findings, against the tables and the cards that they are written from."""

import importlib
import re

import pandas as pd
import pytest

from golfsim import Rules
from golfsim.agents.card.file import shipped_card
from golfsim.agents.card.wording import closing_table
from tests.support import ROOT

RESULTS = ROOT / "results"


@pytest.fixture
def account(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "experiments")
    return importlib.import_module("account")


def test_the_page_is_what_its_tables_say(account):
    assert (RESULTS / "README.md").read_text(encoding="utf-8") == account.findings(), "Run experiments/account.py."


def test_a_sentence_that_the_tables_no_longer_bear_out_is_refused(account, monkeypatch):
    stored = account.stored

    def with_shifts_reversed(folder, table, **wanted):
        return [row | {"shift": -row["shift"]} if table == "totals" else row for row in stored(folder, table, **wanted)]

    monkeypatch.setattr(account, "stored", with_shifts_reversed)
    with pytest.raises(ValueError, match="no longer show that one is bolder behind"):
        account.findings()


def test_every_link_leads_to_a_file():
    links = re.findall(r"\]\(([^)#]+)", (RESULTS / "README.md").read_text(encoding="utf-8"))
    assert links
    assert [link for link in links if not (RESULTS / link).exists()] == []


@pytest.mark.parametrize("game", ["six-card-knock", "six-card", "four-card"])
def test_the_knock_study_measured_the_card_that_ships(game):
    card = shipped_card(Rules.load(game), 2)
    limits = [int(limit) for row in closing_table(card.chart, card.rules).rows.values() for limit in row]
    assert pd.read_csv(RESULTS / "knock" / game / "limits.csv")["limit"].tolist() == limits
