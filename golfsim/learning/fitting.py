"""The training loop: play some holes, learn from them, and now and then measure and save."""

import itertools
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import torch

from golfsim.agents.learned.agent import Learned, network_policy, stroke_unit
from golfsim.agents.learned.weights import Weights
from golfsim.agents.loader import load_agent
from golfsim.arena.api import compare
from golfsim.errors import MAX_SEED, Interrupted
from golfsim.learning.checkpoint import Point, Run
from golfsim.learning.examples import Examples, joined
from golfsim.learning.model import ValueNetwork
from golfsim.learning.recipe import Recipe
from golfsim.learning.selfplay import SelfPlay
from golfsim.runs.chunks import uninterrupted
from golfsim.runs.config import Progress

LEARNING_RATE = 4e-3  # at first. It falls in a straight line to 0
TUNING_RATE = 1.5e-3  # the same, from weights that are trained already
TRACE_DECAY = 0.6  # λ. From nothing it starts near 1, as guesses that feed on guesses teach it never to close
BATCH = 1024
REUSE = 1  # times that each example is learnt from, on average
ROUNDS_KEPT = 8
QUIET = 0.01  # the cost of a unit's activity. The agent skips silent units, so this buys speed
_ROUND_EXAMPLES = 32_768
_FEWEST_HOLES = 256  # in a round, so that the lanes are well filled
_MEASURED_CARDS = 48_000  # in the learner's grids, for each point of the curve
_WARM_UP = 0.02
_MEASURED_AT = (0, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
_SAVE_SECONDS = 5
_PROGRESS_STEPS = 1000


def fit(
    recipe: Recipe, device: str, checkpoint: Path | None, progress: Progress | None, watch: Callable[[Point], None]
) -> Run:
    rules, threads = recipe.config.rules, recipe.config.threads
    opponent = load_agent(recipe.opponent) if recipe.opponent else None
    if opponent:
        opponent.policy(rules, recipe.config.players)  # which refuses weights for another game
        threads = 1 if opponent.fixed_batch else threads

    # Only the CPU's generator is used, and only that is restored. torch.manual_seed would reseed every device's.
    torch.default_generator.manual_seed(recipe.config.seed)
    network = ValueNetwork(rules, recipe.layers).to(device)
    if recipe.start:
        network.start_from(recipe.start.tensors)
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    run = Run(recipe, network, optimiser)
    if checkpoint and recipe.resumes:
        run.load(checkpoint)

    def play(players: int, holes: int, done: float) -> Future[Examples]:
        # No run that a user asks for has this seed, so none meets the deals trained on.
        seed, deals, run.dealt = (
            recipe.config.seed + MAX_SEED + 1,
            range(run.dealt, run.dealt + holes),
            run.dealt + holes,
        )
        decay = TRACE_DECAY if recipe.start else max(TRACE_DECAY, 0.95 - 1.5 * done)
        games = SelfPlay(rules, players, network_policy(network.export(), rules), opponent, seed, decay)
        return pool.submit(games.play, deals)

    # The smallest table comes round twice as often, as the others teach it least.
    tables, round_holes = itertools.cycle([*recipe.players, recipe.players[0]]), dict.fromkeys(recipe.players, 0)
    playing: deque[tuple[int, int, Future[Examples]]] = deque()
    recent: deque[Examples] = deque(maxlen=ROUNDS_KEPT)
    pool = ThreadPoolExecutor(threads, thread_name_prefix="golfsim")
    error, saved_at = float("nan"), run.seconds
    try:
        play(recipe.players[0], 1, 0).result()  # so that compiling is not counted as training
        while True:
            done = recipe.share_done(run.seconds, run.holes)
            if not run.curve or any(run.curve[-1]["done"] < share <= done for share in _MEASURED_AT):
                started = time.perf_counter()
                run.curve.append(_measure(run, done, error))
                watch(run.curve[-1])
                run.seconds += (time.perf_counter() - started) * (len(run.curve) > 1)
            if done == 1:
                return run

            # Each thread plays a round with the network as it is now, while this one learns from an earlier round.
            started = time.perf_counter()
            while len(playing) < threads:
                holes = min(max(round_holes[players := next(tables)], _FEWEST_HOLES), recipe.holes or _ROUND_EXAMPLES)
                playing.append((players, holes, play(players, holes, done)))
            players, holes, examples = playing.popleft()
            recent.append(examples.result())
            round_holes[players] = holes * _ROUND_EXAMPLES // len(recent[-1].margin)

            with uninterrupted():
                rate = (TUNING_RATE if recipe.start else LEARNING_RATE) * min(1 - done, 0.1 + done / _WARM_UP)
                steps = max(REUSE * len(recent[-1].margin) // BATCH, 1)
                error = _learn(network, optimiser, joined(recent), steps, rate, stroke_unit(rules))
                run.holes, run.seconds = run.holes + holes, run.seconds + time.perf_counter() - started
            if checkpoint and run.seconds - saved_at >= _SAVE_SECONDS:
                run.save(checkpoint)
                saved_at = run.seconds
            if progress:
                progress(int(recipe.share_done(run.seconds, run.holes) * _PROGRESS_STEPS), _PROGRESS_STEPS)
    except KeyboardInterrupt:
        if checkpoint:
            run.save(checkpoint)
        raise Interrupted(None) from None  # and not with the part of a measurement that it may have carried
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _learn(
    network: ValueNetwork, optimiser: torch.optim.Optimizer, examples: Examples, steps: int, rate: float, unit: float
) -> float:
    """Takes steps of gradient descent, and gives the root mean squared error in strokes."""
    columns = [torch.from_numpy(column).to(network.tokens.device) for column in examples]
    optimiser.param_groups[0]["lr"], errors = rate, []
    for _ in range(steps):
        batch = torch.randint(len(examples.margin), (BATCH,)).to(network.tokens.device)
        tokens, numbers, stage, lead, margin = (column.index_select(0, batch) for column in columns)
        values, activity = network(tokens, numbers, stage)
        error = torch.nn.functional.mse_loss(values, (margin - lead) / unit)
        optimiser.zero_grad()
        (error + QUIET * activity.mean()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        errors.append(error.detach())
    return float(torch.stack(errors).mean().sqrt()) * unit


def _measure(run: Run, done: float, error: float) -> Point:
    """The margin over a yardstick, on the same deals each time. Nothing is learnt or chosen from it."""
    recipe, config = run.recipe, run.recipe.config
    yardstick = load_agent(recipe.opponent or "greedy")
    agent = Learned(Weights(run.network.export(), config.rules, recipe.players, {}))
    holes = min(_MEASURED_CARDS // config.rules.slots, yardstick.default_holes, recipe.holes or _MEASURED_CARDS)
    result = compare(
        agent,
        yardstick,
        rules=config.rules,
        players=config.players,
        seed=config.seed,
        threads=config.threads,
        holes=holes,
    ).to_dict()
    figures = {name: result[name] for name in ("margin", "margin_se", "margin_low", "margin_high")}
    return {
        "done": done,
        "seconds": run.seconds,
        "holes": run.holes,
        "error": error,
        "sample": result["holes"],
    } | figures
