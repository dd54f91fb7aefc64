"""Adding up a run's chunks, on threads or a cluster, with checkpoints if it has a folder."""

import itertools
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golfsim.agents.spec import Spec
from golfsim.errors import GolfError
from golfsim.files import Spool, exclusive
from golfsim.runs.checkpoint import Checkpoint
from golfsim.runs.chunks import Pace, Work, run_chunks, uninterrupted
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.fingerprint import fingerprint
from golfsim.runs.folder import Contents, check_names, save_folder
from golfsim.stats.sums import Chunk, Sums, Total, added

if TYPE_CHECKING:
    from golfsim.runs.cluster import Workers


@dataclass
class Runner:
    """A run is a series of stages, each a call to `add_up`. The same request always makes the same series."""

    config: RunConfig
    workers: "Workers | None" = None
    checkpoint: Checkpoint | None = None
    total: Total = field(default_factory=Total)  # of the latest stage, which is all that there is after Ctrl-C
    _stages: Iterator[int] = field(default_factory=itertools.count)

    def add_up(
        self, work: Work, samples: range, pace: Pace, progress: Progress | None, spools: Mapping[str, Spool] = {}
    ) -> Sums:
        checkpoint = self.checkpoint
        total = self.total = checkpoint.total(next(self._stages)) if checkpoint else Total()
        for name, spool in spools.items():
            spool.cut_to(total.spooled.get(name, 0))
        started = time.perf_counter() - total.seconds

        def save() -> None:
            if checkpoint:
                total.spooled = {name: spool.synced() for name, spool in spools.items()}
                checkpoint.save()

        def fold(chunk: Chunk) -> None:
            for name, spool in spools.items():
                spool.add(chunk.streams[name])
            total.samples, total.sums = total.samples + chunk.samples, added(total.sums, chunk.sums)
            total.seconds = time.perf_counter() - started
            if checkpoint and checkpoint.is_due:
                save()
            if progress:
                progress(total.samples, len(samples))

        if progress and total.samples:
            progress(total.samples, len(samples))
        try:
            if self.workers:
                self.workers.run(work, fold, samples[total.samples :], pace)
            else:
                run_chunks(work, fold, samples[total.samples :], self.config.threads, pace)
        except KeyboardInterrupt:
            with uninterrupted():
                save()
            raise
        return total.sums

    def save(self, manifest: Mapping[str, Any], contents: Contents, already_written: Iterable[str] = ()) -> None:
        """Writes the results to the run's folder."""
        assert self.checkpoint is not None
        folder, resumed = self.checkpoint.folder.parent, self.checkpoint.resumed
        # An earlier start may have written some of the results. What was there before it is not the run's.
        check_names(folder, self.config.overwrite, [name for name in contents if name in self.checkpoint.found])
        save_folder(folder, manifest, contents, self.config.overwrite or resumed, already_written)


def request_for(command: str, count: int | None, whole_games: bool) -> dict[str, Any]:
    return {"command": command, "holes": None if whole_games else count, "games": count if whole_games else None}


@contextmanager
def runner_for(config: RunConfig, agents: Sequence[Spec], request: Mapping[str, Any]) -> Iterator[Runner]:
    """`request` has whatever the result depends on, besides the config and the agents."""
    with ExitStack() as stack:
        runner = Runner(config)
        if config.out is not None:
            runner.checkpoint = stack.enter_context(_checkpoint(config.out))
            run = {**request, **config.to_dict(), "agents": [fingerprint(agent) for agent in agents]}
            runner.config = replace(config, seed=runner.checkpoint.claim(run, config.any_seed, config.overwrite))
        if config.cluster is not None:
            from golfsim.runs.cluster import workers_of  # Dask is an extra, and slow to import

            runner.workers = stack.enter_context(workers_of(config.cluster))
        yield runner


@contextmanager
def _checkpoint(out: Path) -> Iterator[Checkpoint]:
    """It is kept only if the run stops short, for a reason that running it again might mend."""
    checkpoint, is_new = Checkpoint(out), not out.exists()
    was_there = checkpoint.folder.exists()
    try:
        with exclusive(out / ".lock", f"Another run is writing to {out}. Wait for it, or choose another folder."):
            try:
                yield checkpoint
            except GolfError:
                if not (was_there or checkpoint.has_progress):
                    checkpoint.drop()
                raise
            checkpoint.drop()
    finally:
        if is_new:
            with suppress(OSError):
                out.rmdir()
