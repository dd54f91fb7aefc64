"""Writes results/agents.md from what leaderboard.py, baselines.py, against_exact.py and advice_check.py have stored."""

import itertools
import json
import math

import pandas as pd
from account import RESULTS, markdown
from advice_check import TARGETS
from leaderboard import AGENTS, FOLDER, GAMES, YARDSTICKS
from local_response import GAME as PRIVATE_GAME
from suites import FEWER_HOLES, NUMPY_AGENT, PAIR_HOLES

from golfsim.files import write_text
from golfsim.stats.estimates import shown, with_interval

INTRODUCTION = """\
# The agents, measured

± is the 95% interval. The answers for card players are in [the findings](README.md).
"""

LEADERBOARD = """\
## Leaderboard

Margins in strokes a hole, on duplicate deals at seed 1. [The tables](leaderboard) have each match's size: from 600
holes with `montecarlo` to 1,000,000. [Performance](../docs/performance.md#agents) has the agents' speeds.
A best response is `golfsim exploit` on one thread, for 20 minutes against `learned-v1` and 4 or 5 against the rest.
It is then measured on at least 200,000 fresh holes. A blank was not measured. It is a lower bound on how far the agent
can be beaten. Only those against the networks were made with search. The others may miss nearly all of a weakness of
0.2 strokes, as they do [where the truth is known](#how-much-exploit-finds). The bounds for `six-card-knock` are
[below](#with-private-cards).
`python experiments/leaderboard.py` measures all this.

{}

A margin over a weak agent does not rank strong ones. In `six-card-knock`, `expert` gains most from `greedy` because
it waits for `greedy` to knock into the penalty. A good opponent punishes that wait.
"""

LOCAL_RESPONSE = """\
### With private cards

In `six-card-knock`, a player who knows an agent's habits can read its cards. Here `learned` does so by a
[local best response](../docs/training.md), with no training. Each margin is a lower bound on how far the agent can be
beaten. `python experiments/local_response.py` measures them, at seed 1.

{bounds}

The whole of `golfsim exploit`, which first trains for {minutes} minutes, beats `learned` by {whole}. Its network alone
makes {network} over {holes:,} holes, and the rest is search, over {searched}. That is {gap} more than the table's
figure. `python experiments/leaderboard.py six-card-knock learned` measures it, at seed {seed}.
"""

ADVICE = """\
## Is the advice true?

Real positions from `learned`'s play were put to `advise`, both live and as a person would type them. Each move was also
played out on the true hidden cards. The chart shows how far the advice overstates that truth, in close calls.

![The error of each kind of advice, at each table, with its interval and its slices](advice/errors.png)

{slices}

Following typed advice on a close knock, in place of `learned`'s own choice, gains {following}.

`python experiments/advice_check.py` measures this, and describes the method. [errors.csv](advice/errors.csv) has every
slice, with its sample size.
"""

BENCHMARK = """\
## The benchmark

Scores in [suite v2](../docs/benchmark.md), in strokes a hole, where 0 is level with the opponents. A game is left blank
where the agent does not play it, and only whole rows have a score. `python experiments/suites.py` measures this
section, and [matches.csv](benchmark/v2/matches.csv) has each match. [The scores in suite v1](benchmark/v1/scores.csv)
are kept for comparison. `montecarlo` is slow, so it played only about {few_holes} holes of each match, and
{few_in_pairs} against each other agent.

{scores}

{order}

It can tell apart two agents whose scores differ by {resolution:.2f} strokes. A NumPy agent, `{numpy_agent}`, takes
{seconds} seconds of one core.

### Baselines

![Learning curves of self-play PPO and a DQN, over three seeds](benchmark/curves.png)

{baselines}

PPO's {steps:.0f} million steps in `four-card-open` take about {ppo_seconds:.0f} seconds of one core of an AMD EPYC
(Zen 3), and `Games` has {share:.0%} of that. `python experiments/baselines.py` measures this section.
"""

EXACT = """\
## Against the exact solution

`four-card-open` is [solved](../docs/solving.md), so there our agents and tools can be held against the truth. With
perfect play the first seat wins by {value:.3f} strokes a hole. [The report](exact/solve/report.html) says exactly
when to knock. `python experiments/against_exact.py` measures this section, at seed 1.

![Exactly when to knock in four-card-open](exact/solve/map.png)

### How far from perfect

Strokes given up in a hole, against `optimal`. `learned`'s weights for this game take 10 minutes to train.
`trained.safetensors` is a weaker network, which is kept so that `exploit` has a known loss to find.

{losses}

### The studies

The exact answer is the same study of `optimal`'s positions, with true values in place of playouts. Playouts by
`optimal` agree with it. `expert` keeps cards that are one or two strokes too high, as its own later play is weaker.
So in a solved game the studies use `optimal`. A dash is where the study could give no figure.

{studies}

### Advice from playouts

Every decision of {advised} holes was put to the adviser for a tenth of a second, with each agent playing on. Sampling
alone loses next to nothing, and it is the agent's own play that costs. So in a solved game the adviser uses the exact
values.

{advice}

### How much `exploit` finds

`optimal` beats `trained.safetensors` by {loss}, and a perfect best response would gain at least that. In {minutes}
minutes `exploit`'s network finds {network}, as it starts from the same weights and shares their blind spots. With
search on top it finds {found}, which is {share:.0%} of that loss. The network was measured on {holes:,} holes, and
what search adds on {searched:,}.
"""

RESPONSE = """\
With private cards, the truth is known in a game of ten cards with a peek and a knock. There OpenSpiel's exact best
response beats `{agent}` by {exact:.3f}, and a minute of `exploit` finds {found} over {holes:,} holes. An
untrained network starts at {before}, and the local best response alone adds {added} of the {room:.2f} that there
is to gain, over {searched_holes} holes. `python experiments/exact_response.py` measures this.
"""

TREE_SEARCH = """\
### Tree search

The exact loss of [the batched tree search](../docs/games.md#tree-search) in `four-card-open`, at seed {seed}. Every
evaluator has the file's default settings, which were tuned on other deals.

{losses}

{steps}

On one core it makes {batch:,.0f} simulations a second when it searches 1,024 games at once, and {one_game:,.0f} for one
game. OpenSpiel's ISMCTS, in Python on the same game, makes {openspiel:,.0f}, so a batch is {times:,.0f} times as
fast. Both search {simulations} simulations a move, and end each with a random playout.
`python experiments/search_check.py` measures this.
"""


def leaderboard(rules: str) -> str:
    margins = pd.read_csv(FOLDER / f"{rules}.margins.csv").set_index(["agent", "opponent"])

    def over(agent: str, opponent: str) -> str:
        if (agent, opponent) in margins.index:
            return shown(margins.loc[agent, opponent], "margin", signed=True)
        return "" if agent == opponent else over(opponent, agent).translate(str.maketrans("+-", "-+"))

    def exploited(agent: str) -> str:
        path = FOLDER / f"{rules}.exploit-{agent}.json"
        return shown(json.loads(path.read_text()), "margin", signed=True) if path.exists() else ""

    headings = [f"`{rules}`", *(f"Over `{name}`" for name in YARDSTICKS)]
    rows = [[f"`{agent}`", *(over(agent, name) for name in YARDSTICKS)] for agent in AGENTS]
    if rules != PRIVATE_GAME:  # whose bounds have a section of their own
        headings.append("A best response gains")
        rows = [[*row, exploited(agent)] for row, agent in zip(rows, AGENTS, strict=True)]
    return markdown(headings, rows)


def local_response() -> str:
    bounds = pd.read_csv(FOLDER / f"{PRIVATE_GAME}.local-response.csv").set_index("agent")
    rows = [
        [f"`{agent}`", shown(row, "margin", signed=True), shown(row, "gain"), f"{row['searched_holes']:,.0f}"]
        for agent, row in bounds.iterrows()
    ]
    whole = json.loads((FOLDER / f"{PRIVATE_GAME}.exploit-learned.json").read_text())
    search = whole["search"]
    untrained = bounds.loc["learned"]
    network_se = math.sqrt(whole["margin_se"] ** 2 - search["gain_se"] ** 2)
    gap_se = math.hypot(whole["margin_se"], untrained["margin_se"])
    return LOCAL_RESPONSE.format(
        bounds=markdown(["Agent", "It is beaten by", "Of which search", "Holes searched"], rows),
        whole=shown(whole, "margin", signed=True),
        network=with_interval(whole["margin"] - search["gain"], 1.96 * network_se, signed=True),
        searched=search["holes"],
        gap=with_interval(whole["margin"] - untrained["margin"], 1.96 * gap_se),
        **whole,
    )


def ranged(table: pd.DataFrame, name: str, turn: int | str) -> str:
    row = table[table["turn"].astype(str) == str(turn)].iloc[0]
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    if row[[name, f"{name}_low", f"{name}_high"]].isna().any():
        return "-"
    return f"{row[name]:g} ({low:g} to {high:g})" if low < high else f"{low:g}"


def order() -> str:
    pairs = pd.read_csv(RESULTS / "benchmark" / "v2" / "order.csv")
    clear = pairs.query("lead_low > 0 or lead_high < 0")
    against = [
        f"in `{row.game}`, `{row.higher}` scores {with_interval(row.score_gap, 1.96 * row.score_gap_se)} more than "
        f"`{row.lower}`, and loses their match"
        for row in clear.query("lead < 0").itertuples()
    ]
    return (
        f"Each pair of built-in agents above also played [its own match](benchmark/v2/order.csv) in each game. "
        f"{len(clear)} of those {len(pairs)} matches had a clear winner, and the game's scores put the winner first in "
        f"{len(clear) - len(against)}." + f" The exceptions: {'; '.join(against)}." * bool(against)
    )


def benchmark() -> str:
    folder = RESULTS / "benchmark"
    scores, games, curves = (pd.read_csv(folder / f"{name}.csv") for name in ("v2/scores", "v2/games", "curves"))
    names, rows = list(games["game"].unique()), []
    by_game = {(row["agent"], row["game"]): shown(row, "score", signed=True) for _, row in games.iterrows()}
    for _, row in scores.sort_values("score", ascending=False).iterrows():
        cells = [by_game.get((row["agent"], game), "") for game in names]
        rows.append([f"`{row['agent']}`", shown(row, "score", signed=True) * all(cells), *cells])
    ends = curves.groupby(["trainer", "rules", "seed"], sort=False).tail(1)
    seeds = [
        [trainer, f"{measure}, `{rules}`", f"{steps:,}", *(shown(row, "strokes") for _, row in runs.iterrows())]
        for (trainer, rules, measure, steps), runs in ends.groupby(["trainer", "rules", "measure", "steps"], sort=False)
    ]
    longest = ends[ends["steps"] == ends["steps"].max()]
    return BENCHMARK.format(
        scores=markdown(["Agent", "Score", *(f"`{game}`" for game in names)], sorted(rows, key=lambda row: not row[1])),
        few_holes=FEWER_HOLES["montecarlo"],
        few_in_pairs=PAIR_HOLES["montecarlo"],
        order=order(),
        resolution=1.96 * 2**0.5 * scores.set_index("agent")["score_se"]["expert"],
        numpy_agent=NUMPY_AGENT,
        seconds=scores.set_index("agent")["seconds"][NUMPY_AGENT],
        baselines=markdown(["Baseline", "Measure", "Steps", "Seed 1", "Seed 2", "Seed 3"], seeds),
        steps=longest["steps"].max() / 1e6,
        ppo_seconds=round(longest["seconds"].mean(), -1),
        share=json.loads((folder / "ppo-time.json").read_text())["share_in_games"],
    )


def steps_in_budget(losses: pd.DataFrame) -> str:
    steps = [
        pair for _, runs in losses.groupby("evaluator", sort=False) for pair in itertools.pairwise(runs.itertuples())
    ]
    exceptions = [
        f"{more.evaluator} from {fewer.simulations:,} to {more.simulations:,}"
        for fewer, more in steps
        if fewer.loss - more.loss < 1.96 * math.hypot(fewer.loss_se, more.loss_se)
    ]
    falls = f"The loss clearly falls in {len(steps) - len(exceptions)} of these {len(steps)} steps."
    return falls + f" The exceptions: {'; '.join(exceptions)}." * bool(exceptions)


def tree_search() -> str:
    losses = pd.read_csv(RESULTS / "exact" / "tree-search.csv")
    rates = json.loads((RESULTS / "exact" / "tree-search.json").read_text())
    rows = [
        [evaluator[0].upper() + evaluator[1:], *(shown(row, "loss") for _, row in runs.iterrows())]
        for evaluator, runs in losses.groupby("evaluator", sort=False)
    ]
    holes = losses.groupby("simulations")["holes"].first()
    rows.append(["Holes", *(f"{count:,.0f}" for count in holes)])
    headings = ["Evaluator", *(f"{count:,} simulations" if count else "No search" for count in holes.index)]
    return TREE_SEARCH.format(
        losses=markdown(headings, rows),
        seed=losses["seed"][0],
        steps=steps_in_budget(losses),
        times=rates["batch"] / rates["openspiel"],
        **rates,
    )


def response() -> str:
    (row,) = pd.read_csv(RESULTS / "exact" / "responses.csv").to_dict("records")
    return RESPONSE.format(
        found=shown(row, "margin", signed=True),
        before=with_interval(row["untrained"], 1.96 * row["untrained_se"], signed=True),
        added=shown(row, "untrained_search"),
        room=row["exact"] - row["untrained"],
        **row,
    )


def exact_studies() -> str:
    leads, cut_offs = (pd.read_csv(RESULTS / "exact" / f"{name}.csv") for name in ("knock-leads", "source-cut_offs"))
    questions = [
        ("The lead needed to knock", leads, "lead", (1, 2, 3)),
        ("The highest discard worth taking", cut_offs.query("choice == 'take'"), "value", (1, 2, 4)),
        ("The highest card to put on an unknown one", cut_offs.query("choice == 'place'"), "value", (1, 2, 3, 4)),
    ]
    players = ("exact", "optimal", "expert")
    rows = [
        [f"{label}, turn {turn}", *(ranged(table[table["by"] == by], name, turn) for by in players)]
        for label, table, name, turns in questions
        for turn in turns
    ]
    return markdown(["Finding", "Exact", *(f"By `{by}`" for by in players[1:])], rows)


def exact() -> str:
    losses, advice = (pd.read_csv(RESULTS / "exact" / f"{name}.csv") for name in ("losses", "advice"))
    solved, found = (
        json.loads((RESULTS / "exact" / name).read_text()) for name in ("solve/manifest.json", "exploit.json")
    )
    kinds, trained = (
        ["loss", "opening", "draw", "placing", "closing"],
        losses.set_index("agent").loc["trained.safetensors"],
    )
    graded = [
        [f"`{row['agent']}`", *(shown(row, kind) for kind in kinds), f"{row['holes']:,}"]
        for _, row in losses.iterrows()
    ]
    advised = [
        [
            f"`{row['by']}`",
            shown(row, "loss"),
            shown(row, "knock_bias", signed=True),
            shown(row, "covered", percent=True),
        ]
        for _, row in advice.iterrows()
    ]
    return EXACT.format(
        value=solved["value"],
        losses=markdown(["Agent", *map(str.capitalize, kinds), "Holes"], graded),
        studies=exact_studies(),
        advised=advice["holes"].max(),
        advice=markdown(
            ["Played on by", "The advice's loss in a hole", "Error on a knock's gain", "Intervals that hold the truth"],
            advised,
        ),
        loss=shown(trained, "loss"),
        minutes=found["minutes"],
        network=shown(found, "network_margin", signed=True),
        found=shown(found, "margin", signed=True),
        share=found["margin"] / trained["loss"],
        holes=found["holes"],
        searched=found["search"]["holes"],
    )


def advice() -> str:
    errors, following = (pd.read_csv(RESULTS / "advice" / f"{name}.csv") for name in ("errors", "following"))
    excess = errors["error"].abs() - errors["question"].map(TARGETS)
    slices = (
        f"Of {len(errors)} figures, pooled or in slices, {(excess <= 0).sum()} are within the target, and "
        f"{(excess > 1.96 * errors['error_se']).sum()} are beyond it by more than their interval."
    )
    gains = [
        f"{with_interval(row.gain, 1.96 * row.gain_se, signed=True)} strokes in `{row.table}`"
        for row in following.itertuples()
    ]
    return ADVICE.format(slices=slices, following=" and ".join(gains))


if __name__ == "__main__":
    boards = LEADERBOARD.format("\n\n".join(map(leaderboard, GAMES)))
    write_text(
        RESULTS / "agents.md",
        "\n".join([INTRODUCTION, boards, local_response(), benchmark(), exact(), response(), tree_search(), advice()]),
    )
