"""The training loop: play some holes, learn from them, and now and then measure and save."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import torch

from golfsim.agents.learned.agent import Learned
from golfsim.agents.learned.packing import PackedNetwork
from golfsim.agents.learned.rule_features import rank_sd
from golfsim.agents.loader import load_agent
from golfsim.arena.api import compare
from golfsim.errors import MAX_SEED, Interrupted
from golfsim.learning.checkpoint import Point, Run
from golfsim.learning.examples import Afterstates, Choices
from golfsim.learning.recipe import Recipe
from golfsim.learning.selfplay import SelfPlay
from golfsim.runs.chunks import uninterrupted
from golfsim.runs.config import MAX_COUNT, Progress
from golfsim.stats.moments import Measure

_HOLES_TO_SETTLE = 30_000  # over which λ falls
_MEASURED_CARDS = 48_000  # in the learner's grids, for each point of the curve
_WARM_UP = 0.02
_MEASURED_AT = (0, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
_SAVE_SECONDS = 5
_PROGRESS_STEPS = 1000


def fit(
    recipe: Recipe, device: str, checkpoint: Path | None, progress: Progress | None, watch: Callable[[Point], None]
) -> Run:
    threads = recipe.config.threads
    opponent = load_agent(recipe.opponent) if recipe.opponent else None
    if opponent:
        opponent.policy(recipe.config.rules, recipe.config.players)  # which refuses weights for another game
        threads = 1 if opponent.fixed_batch else threads

    # Only the CPU's generator is used, and only that is restored. torch.manual_seed would reseed every device's.
    torch.default_generator.manual_seed(recipe.config.seed)
    run = Run.resumed(recipe, device, checkpoint) if checkpoint and recipe.resumes else Run.begun(recipe, device)

    def play(most_holes: int = MAX_COUNT) -> tuple[SelfPlay, int, Future[tuple[Afterstates, Choices]]]:
        rules, players = recipe.table(run.dealt)
        holes = min(recipe.round_holes(rules, players), most_holes)
        deals = range(run.dealt, run.dealt + holes)
        run.dealt = deals.stop
        decay = _trace_decay(recipe, run.holes)
        network = PackedNetwork(run.learner.network.export(), rules, players)
        # No run that a user asks for has this seed, so none meets the deals trained on.
        games = SelfPlay(rules, players, network, opponent, recipe.config.seed + MAX_SEED + 1, decay)
        return games, holes, pool.submit(games.play, deals)

    playing = deque[tuple[SelfPlay, int, Future[tuple[Afterstates, Choices]]]]()
    pool = ThreadPoolExecutor(threads, thread_name_prefix="golfsim")
    error = float("nan")
    saved_at = run.seconds
    try:
        play(1)[-1].result()  # so that compiling is not counted as training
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
                playing.append(play())
            games, holes, examples = playing.popleft()
            afterstates, choices = examples.result()
            with uninterrupted():
                pace = min(1 - done, 0.1 + done / _WARM_UP)
                error = run.learner.learn(afterstates, choices, games.rules, games.players, pace)
                error *= rank_sd(games.rules)
                run.holes = run.holes + holes
                run.seconds = run.seconds + time.perf_counter() - started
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


def _trace_decay(recipe: Recipe, holes: int) -> float:
    """From nothing, λ starts near 1, as guesses that feed on guesses teach it never to close."""
    settled = recipe.tuning.trace_decay
    return settled if recipe.start else max(settled, 0.95 - holes / (2 * _HOLES_TO_SETTLE))


def _measure(run: Run, done: float, error: float) -> Point:
    """The margin over a yardstick, on the same deals each time. Nothing is learnt or chosen from it."""
    recipe, config = run.recipe, run.recipe.config
    yardstick = load_agent(recipe.opponent or "greedy")
    agent = Learned(run.weights)
    holes = min(_MEASURED_CARDS // config.rules.slots, yardstick.default_holes, recipe.holes or _MEASURED_CARDS)
    result = compare(
        agent,
        yardstick,
        rules=config.rules,
        players=config.players,
        seed=config.seed,
        threads=config.threads,
        holes=holes,
    )
    work = {"done": done, "seconds": run.seconds, "holes": run.holes, "error": error, "sample": result.holes}
    return work | result.estimate(Measure.MARGIN).columns("margin")
