"""Tunes `expert` for a preset with CMA-ES, and writes the package's tuned.toml.

    python experiments/tune_expert.py PRESET[:PLAYERS] ...

A candidate meets `greedy`, the best parameters so far, and an earlier best. Against `greedy` alone
it would learn never to knock, and wait for `greedy` to earn the penalty. Against itself alone it
would forget how to meet a bolder player. It is also charged for long holes against itself, as
careful players can settle into never closing.
The file is saved after each table, and a preset starts from what it holds for two players.
A released preset is refused: `expert`'s moves there never change.
"""

import sys
import tomllib

import cma
import numpy as np

import golfsim
from golfsim.agents.catalogue import BUILT_IN
from golfsim.agents.expert.styles import TUNED_FILE, tuned_style
from golfsim.files import write_text
from golfsim.rules.model import PRESETS

RELEASED = {
    *("six-card", "six-card-knock", "four-card", "four-card-blind"),
    *("nine-card", "nine-card-lines", "skyjo", "play-nine"),
}
TABLE_SIZES = (2, 4)
GENERATIONS, POPULATION, NEW_RIVAL_EVERY = 48, 16, 6
TURNS_FOR_A_CANDIDATE = 200_000
BRISK_TURNS_FOR_A_CARD, DAWDLING_COST = 1.7, 3
SEED = 1000  # each generation adds 1. No published figure uses these seeds
FIRST_STEPS = {
    "curiosity": 0.3,
    "tempo": 0.8,
    "hurry": 0.05,
    "pair_hope": 0.4,
    "worth_pairing": 3,
    "spite": 0.2,
    "take_bias": 0.5,
    "close_at": 3,
    "chase": 0.2,
    "threat": 1.2,
    "impatience": 0.2,
    "stakes": 0.2,
    "trust": 1,
    "suspicion": 0.3,
}
LIMITS = BUILT_IN["expert"].parameters


def margin(parameters: dict[str, float], rival: object, rules: golfsim.Rules, players: int, seed: int) -> float:
    holes = TURNS_FOR_A_CANDIDATE // (2 * rules.slots)
    candidate = golfsim.load_agent("expert", **parameters)
    return golfsim.compare(candidate, rival, rules=rules, players=players, holes=holes, seed=seed, threads=1).margin


def tune(rules: golfsim.Rules, players: int, start: dict[str, float]) -> dict[str, float]:
    hides_cards = rules.opening == "peek" or rules.placed == "down"
    names = [name for name in FIRST_STEPS if hides_cards or name not in ("trust", "suspicion")]
    greedy_weight = 0.04 if rules.knock != "never" else 0.5

    rivals: list[object] = []

    def parameters(point: np.ndarray) -> dict[str, float]:
        moved = {}
        for name, steps in zip(names, point, strict=True):
            limits = LIMITS[name]
            value = float(np.clip(start[name] + steps * FIRST_STEPS[name], limits.lowest, limits.highest))
            moved[name] = round(value) if limits.whole else round(value, 2)
        return start | moved

    def fitness(candidate: dict[str, float], seed: int) -> float:
        others = ("greedy", rivals[-1], rivals[seed % len(rivals)])
        against = [margin(candidate, other, rules, players, seed) for other in others]
        itself = golfsim.load_agent("expert", **candidate)
        turns = golfsim.simulate(itself, rules=rules, players=players, holes=400, seed=seed, threads=1).turns / players
        dawdling = max(turns / rules.slots - BRISK_TURNS_FOR_A_CARD, 0) * DAWDLING_COST
        return greedy_weight * against[0] + (1 - greedy_weight) * float(np.mean(against[1:])) - dawdling

    search = cma.CMAEvolutionStrategy([0] * len(names), 1, {"seed": SEED, "popsize": POPULATION, "verbose": -9})
    for generation in range(GENERATIONS):
        if generation % NEW_RIVAL_EVERY == 0:
            best = parameters(search.mean)
            rivals.append(golfsim.load_agent("expert", **best))
            openings = [[fitness(best | {"stack": stack}, SEED - n) for n in range(1, 5)] for stack in (0, 1)]
            start["stack"] = int(np.argmax(np.sum(openings, axis=1)))
        points = search.ask()
        search.tell(points, [-fitness(parameters(point), SEED + generation) for point in points])
    return parameters(search.mean)


def save(preset: str, players: int, parameters: dict[str, float]) -> None:
    tuned = tomllib.loads(TUNED_FILE.read_text())
    tuned[preset][str(players)] = parameters
    tables = [
        f"[{name}.{size}]\n" + "".join(f"{key} = {value}\n" for key, value in entries.items())
        for name, sizes in tuned.items()
        for size, entries in sorted(sizes.items())
    ]
    write_text(TUNED_FILE, "\n".join(["# By preset and table size. Made by experiments/tune_expert.py.\n", *tables]))


if __name__ == "__main__":
    named, tunable = {chosen.partition(":")[0] for chosen in sys.argv[1:]}, set(PRESETS) - RELEASED
    if not named or not named <= tunable:
        sys.exit(f"expert's moves under a released preset never change. Choose from: {', '.join(sorted(tunable))}")
    for chosen in sys.argv[1:]:
        preset, _, size = chosen.partition(":")
        found = tuned_style(preset, TABLE_SIZES[0])
        for players in [int(size)] if size else TABLE_SIZES:
            found = tune(golfsim.Rules.load(preset), players, dict(found))
            save(preset, players, found)
            expert = golfsim.load_agent("expert", **found)
            result = golfsim.compare(expert, "greedy", rules=preset, players=players, holes=200_000, seed=SEED - 9)
            print(f"{preset}, {players} players: {result.margin:+.2f} ± {1.96 * result.margin_se:.2f} over greedy")
