import pytest
from matplotlib.text import Text

from golfsim import figures

pytestmark = pytest.mark.filterwarnings("error")


def lettering(name):
    """Draws the name in every kind of place, and gives the texts that then stand in them."""
    with figures.styled(f"{name} wins", f"{name} note") as figure:
        axes = figure.subplots()
        axes.plot([0, 1], label=f"{name} line")
        axes.set_yticks([0, 1], [f"{name} tick", "greedy"])
        axes.set(xlabel=f"{name} axis")
        axes.legend()
    figures.png(figure)
    places = ("wins", "note", "line", "tick", "axis")
    return [text.get_text().rpartition(" ")[0] for text in figure.findobj(Text) if text.get_text().endswith(places)]


@pytest.mark.parametrize("name", ["強いボット.py", "봇", "🤖", "tab\there"])
def test_a_name_in_any_script_makes_no_noise(name, caplog):
    assert len(lettering(name)) >= 5
    assert caplog.text == ""


def test_a_character_that_no_font_has_is_spelt_out(monkeypatch):
    monkeypatch.setattr(figures, "_family_with", lambda character: None)
    assert set(lettering("強いカメ é")) == {"[5F37]ikame é"}


def test_another_font_is_used_where_one_has_the_character(caplog):
    assert set(lettering("の")) == {"の"}  # which Matplotlib's STIX has, and its usual font does not
    assert caplog.text == ""
