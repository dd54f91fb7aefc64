"""Writes results/six-card.md and its charts, from what six_card.py and teach_from_tables.py have stored."""

import json

import numpy as np
import pandas as pd
from account import RESULTS, markdown
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from six_card import FOLDER, HELD, REAL

from golfsim.agents.card.file import shipped_card
from golfsim.figures import GAIN_COLOURS, styled
from golfsim.files import write_text
from golfsim.runs.folder import save_file
from golfsim.stats.estimates import shown

KINDS = ("loss", "opening", "draw", "placing", "closing")
FACE_DOWN = {1: "They have 1 face down", 2: "2", 3: "3 or more"}
BANDS = ((-4, 4), (5, 9), (10, 14), (15, 19), (20, 24))  # of the opponent's showing total
SCORES = range(-4, 41)
THEIRS = range(-4, 30)
FEWEST = 100  # decisions, for a figure to be shown
FAMILY_WEIGHTS = "`learned`, with its weights for house rules"

PAGE = """\
# Six-card Golf, solved

With two players and an endless pack, `six-card` has no secrets, and
[every position has been valued](../docs/solving.md#six-card-golf). In an endless pack each rank is always as likely as
another, which [changes little](#does-the-endless-pack-matter). Figures are strokes a hole, and ± is the 95% interval.
`python experiments/six_card.py` measures them at seed 1, and `experiments/account_of_six_card.py` writes this page.

## What is moving first worth?

The first player wins by **{value:.2f} strokes a hole**, and takes {win} of the holes.

The solved margin is {value:.4f}. Over {holes:,} holes of perfect play it came to {margin}. Of those holes,
{capped:,} ran to the turn cap.

## Which cards should I turn first?

{opening}

## When should I go out?

Go out when your final score would be no more than the number in this table. The strategy card's own limit follows
it in brackets.

{going_out}

![Where going out is best, by your score and the opponent's showing total](six-card/going-out.png)

Each limit is the one that loses least over the positions of perfect play. "Any" covers every score that comes up
at all often, and a dash is where there were too few positions.
{going_out_by_card}

The opponent's face-down cards matter less. Over all the cards that you might hold:

{by_their_face_down}

Near a limit, the cards themselves decide. `golfsim advise --set decks=endless --agent optimal` gives the exact answer.

## When should I take the discard?

{taking}

![How often taking the discard is best, and how often the card takes it](six-card/taking.png)

{taking_by_card}

## How far from perfect are the agents?

`learned` gives up **{learned} strokes a hole**, the strategy card {basic}, and `expert` {expert}.

{losses}

Each row is the exact loss against perfect play. The rows with a `ply` have the weights that play `six-card` with one
real pack. Given an endless pack, `learned` itself takes its weights for house rules, in the row so marked. The networks
learnt to count the cards of a real pack, so part of their loss here may be the price of an unfamiliar one.

Each agent's worst position is below, and [worst.csv](six-card/worst.csv) has five, with the command that shows each.

{worst}

{teaching}

## Does the endless pack matter?

Hardly, for these figures. Here is `learned` against itself, and against `expert`, over {pack_holes:,} holes
with each pack.

{packs}
"""


def stored(name: str) -> pd.DataFrame:
    return pd.read_csv(FOLDER / f"{name}.csv", dtype={"card": str})


def by_card(question: str) -> str:
    row = stored("questions").set_index("question").loc[question]
    return (
        f"The strategy card answers wrongly in {shown(row, 'card_errs', percent=True)} of {row['decisions']:,.0f} "
        f"such decisions, which costs it {shown(row, 'card_loss')} strokes a decision on average."
    )


def in_order(cards: pd.Series) -> list[str]:
    return sorted(set(cards), key=lambda card: REAL.values.get(card, -99))


def opening() -> str:
    rows = stored("opening").set_index("card").sort_values("gain")
    overall = stored("questions").set_index("question").loc["same column"]
    assert overall["best"] == 0, "One column is sometimes best, so this needs other words."
    costliest, cheapest = (shown(rows.iloc[place], "gain", signed=True) for place in (0, -1))
    return (
        f"Turn two cards in **different columns**. That was best in all {overall['decisions']:,.0f} openings of "
        f"perfect play. Turning the first card's partner instead changes your margin by {costliest} if that card is "
        f"a {rows.index[0]}, and by {cheapest} at the least."
    )


def best_limit(cells: pd.DataFrame) -> str:
    """The score up to which going out gains most, unless that takes in nearly all that came up, or none."""
    by_score = cells.assign(total=cells["gain"] * cells["decisions"]).groupby("score")[["total", "decisions"]].sum()
    so_far = by_score.cumsum()
    limit = so_far["total"].idxmax()
    if so_far["total"][limit] <= 0:
        return "never"
    beyond = so_far["decisions"].iloc[-1] - so_far["decisions"][limit]
    return str(limit) if beyond >= FEWEST / 5 else "any"


def cards_limit(band: int, held: str) -> int:
    chart = shipped_card(REAL, 2).chart
    assert chart.their_totals[band] in (BANDS[band][1], BANDS[band][1] + 1), "The card has other rows."
    return chart.limits[band][HELD.index(held)]


def going_out(cut: str, headings: dict[object, str]) -> str:
    cells = stored("going-out")

    def limits(band: tuple[int, int], column: object) -> str:
        here = cells[cells["theirs"].between(*band) & (cells[cut] == column)]
        if here["decisions"].sum() < 3 * FEWEST:
            return "-"
        by_card = f" ({cards_limit(BANDS.index(band), column)})" if cut == "held" else ""
        return f"**{best_limit(here)}**{by_card}"

    labels = [f"{high} or less" if low < 0 else f"{low} to {high}" for low, high in BANDS]
    return markdown(
        ["The opponent shows", *headings.values()],
        [[label, *(limits(band, column) for column in headings)] for label, band in zip(labels, BANDS, strict=True)],
    )


def going_out_chart() -> Figure:
    cells = stored("going-out").query("score in @SCORES and theirs in @THEIRS")
    cells = cells.assign(times_best=cells["best"] * cells["decisions"])
    note = (
        f"{cells['decisions'].sum():,} chances to go out in perfect play, at seed 1. A white square had under 5. "
        "Within a square the cards differ, so going out can be best in some and not in others."
    )
    with styled("When to go out: always in dark blue, and never in dark red", note, 9, 8) as figure:
        panels = figure.subplots(2, 2, sharex=True, sharey=True)
        for axes, held in zip(panels.flat, HELD, strict=True):
            here = cells[cells["held"] == held]
            sums = here.groupby(["score", "theirs"])[["times_best", "decisions"]].sum()
            shares = (100 * sums["times_best"] / sums["decisions"]).unstack().reindex(SCORES, columns=THEIRS)
            image = axes.pcolormesh(THEIRS, SCORES, shares, cmap=GAIN_COLOURS, vmin=0, vmax=100)
            for band, (low, high) in enumerate(BANDS):
                axes.hlines(cards_limit(band, held) + 0.5, low - 0.5, high + 0.5, color="black")
            axes.set(title=f"The card in your hand {held}", xlabel="The opponent shows", ylabel="You would score")
            axes.label_outer()
            axes.grid(visible=False)
        panels[1, 1].legend([Line2D([], [], color="black")], ["The strategy card's limit"], loc="lower right")
        figure.colorbar(image, ax=panels, label="Positions in which going out is best (%)", shrink=0.6)
    return figure


def taking() -> str:
    cells = stored("taking")
    shares = (cells["best"] * cells["decisions"]).groupby(cells["card"]).sum() / cells.groupby("card")[
        "decisions"
    ].sum()
    cards = [card for card in in_order(cells["card"]) if card != "pair"]
    usually = [card for card in cards if shares[card] >= 0.5]
    sometimes = [card for card in cards if 0.1 <= shares[card] < 0.5]
    return (
        f"Take a card that **makes a pair**, and as a rule any **{', '.join(usually[:-1])} or {usually[-1]}**. "
        + f"A {' or '.join(sometimes)} is worth taking only now and then. " * bool(sometimes)
        + "Otherwise draw."
    )


def taking_chart() -> Figure:
    cells = stored("taking").query("decisions >= @FEWEST")
    note = f"{cells['decisions'].sum():,} draws in perfect play, at seed 1. A pair is one that saves strokes."
    with styled("How often to take the discard (%)", note, 8, 6) as figure:
        for axes, (name, title) in zip(
            figure.subplots(1, 2), (("best", "Perfect play"), ("by_card", "The strategy card")), strict=True
        ):
            shares = (
                100 * cells.pivot(index="card", columns="face_down", values=name).loc[in_order(cells["card"]), ::-1]
            )
            axes.imshow(shares, cmap=GAIN_COLOURS, vmin=0, vmax=100, aspect="auto")
            for (row, column), share in np.ndenumerate(shares):
                colour = "white" if abs(share - 50) > 30 else "black"
                axes.text(column, row, f"{share:.0f}", ha="center", va="center", color=colour)
            axes.set_xticks(range(shares.shape[1]), shares.columns)
            axes.set_yticks(range(len(shares)), ["Makes a pair" if card == "pair" else card for card in shares.index])
            axes.set(title=title, xlabel="Your cards face down")
            axes.grid(visible=False)
    return figure


def named(agent: str) -> str:
    return FAMILY_WEIGHTS if agent == "learned" else f"`{agent.lower()}`"


def teaching() -> str:
    rows = stored("teaching")
    labels = {"taught": "minutes of learning the tables' values", "refined": "more of self-play with one real pack"}
    table = markdown(
        ["`learned`'s network, after", "Exact loss, endless pack", "Margin over `learned`, one real pack"],
        [
            [f"{row.minutes:g} {labels[row.weights]}", shown(row, "loss"), shown(row, "margin", signed=True)]
            for _, row in rows.iterrows()
        ],
    )
    is_stronger = (rows["margin_low"] > 0).any()
    verdict = "Yes." if is_stronger else "Not for a real pack, so these weights do not ship."
    method = (
        f"Each margin is over {rows['holes'][0]:,.0f} holes. `python experiments/teach_from_tables.py` measures this."
    )
    return f"### Can the tables make `learned` stronger?\n\n{verdict}\n\n{table}\n\n{method}"


def packs() -> str:
    rows = stored("packs")
    measures = {
        "The first player's margin": ("margin", True, False),
        "The first player's holes won": ("win", False, True),
        "The first player's strokes": ("strokes", False, False),
        "The margin over `expert`": ("over_expert", True, False),
    }
    return markdown(
        ["", "One real pack", "Endless"],
        [[label, *(shown(row, *how) for _, row in rows.iterrows())] for label, how in measures.items()],
    )


def page() -> str:
    solution = json.loads((FOLDER / "solution.json").read_text())
    played = solution["played"]
    losses = stored("losses").sort_values("loss").set_index("agent")
    worst = stored("worst").groupby("agent").first().loc[losses.index]
    return PAGE.format(
        value=solution["value"],
        win=shown(played["seats"][0], "win", percent=True),
        margin=shown(played["seats"][0], "margin"),
        holes=played["holes"],
        capped=played["capped"],
        opening=opening(),
        going_out=going_out("held", {held: f"Your card {held}" for held in HELD}),
        by_their_face_down=going_out("their_face_down", FACE_DOWN),
        going_out_by_card=by_card("go out"),
        taking=taking(),
        taking_by_card=by_card("take"),
        learned=f"{losses['loss']['learned:ply=1']:.2f}",
        basic=f"{losses['loss']['basic']:.2f}",
        expert=f"{losses['loss']['expert']:.2f}",
        losses=markdown(
            ["Agent", "Loss", "Opening", "Draw", "Placing", "Going out", "Holes"],
            [
                [named(agent), *(shown(row, kind) for kind in KINDS), f"{row['holes']:,.0f}"]
                for agent, row in losses.iterrows()
            ],
        ),
        worst=markdown(
            ["Agent", "Position", "Played", "Better", "Loss"],
            [
                [named(agent), row.position, row.played, row.better, f"{row.loss:.1f}"]
                for agent, row in worst.iterrows()
            ],
        ),
        teaching=teaching(),
        pack_holes=stored("packs")["holes"][0],
        packs=packs(),
    )


if __name__ == "__main__":
    save_file(FOLDER / "going-out.png", going_out_chart())
    save_file(FOLDER / "taking.png", taking_chart())
    write_text(RESULTS / "six-card.md", page())
