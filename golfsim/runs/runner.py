"""Adding up a run's chunks, on threads or a cluster, with checkpoints if it has a folder."""

import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golfsim.agents.spec import Spec
from golfsim.files import write_bytes
from golfsim.runs.checkpoint import Checkpoint, checkpoint_in
from golfsim.runs.chunks import Pace, Work, run_chunks, uninterrupted
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.folder import MANIFEST, Contents, as_bytes, clear_for, write_manifest
from golfsim.runs.identity import Identity
from golfsim.runs.spool import Spool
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
            spool.carry_on(total.spooled.get(name, 0), total.spooled.get(f"{name} checksum"))
        started = time.perf_counter() - total.seconds

        def save() -> None:
            if checkpoint:
                total.spooled = {name: spool.synced() for name, spool in spools.items()}
                total.spooled |= {f"{name} checksum": spool.checksum() for name, spool in spools.items()}
                checkpoint.save()

        def fold(chunk: Chunk) -> None:
            for name, spool in spools.items():
                spool.add(chunk.streams[name])
            total.samples += chunk.samples
            total.sums = added(total.sums, chunk.sums)
            total.lists = added(total.lists, chunk.lists)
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

    def save(
        self, manifest: Mapping[str, Any], contents: Contents, large: Mapping[str, Callable[[Path], None]] = {}
    ) -> None:
        """Writes the results to the run's folder. Each that is too `large` to hold has a function that writes it."""
        assert self.checkpoint is not None
        out = self.checkpoint.out
        names = [*contents, *large]
        rendered = {name: as_bytes(content) for name, content in contents.items()}
        self.checkpoint.reserve([MANIFEST, *names], self.config.overwrite)
        clear_for(out, names)
        for name, write in large.items():
            write(out / name)
        for name, content in rendered.items():
            write_bytes(out / name, content)
        write_manifest(out, manifest, names)


def request_for(command: str, count: int | None, whole_games: bool) -> dict[str, Any]:
    return {"command": command, "holes": None if whole_games else count, "games": count if whole_games else None}


@contextmanager
def runner_for(
    config: RunConfig, agents: Sequence[Spec], request: Mapping[str, Any], versions: Mapping[str, int] = {}
) -> Iterator[Runner]:
    """`request` and `versions` have whatever the result depends on, besides the config and the agents."""
    with ExitStack() as stack:
        runner = Runner(config)
        if config.out is not None:
            identity = Identity(config, agents, request, versions)
            runner.checkpoint = stack.enter_context(checkpoint_in(config.out))
            runner.config = replace(config, seed=runner.checkpoint.claim(identity, config.overwrite))
        if config.cluster is not None:
            from golfsim.runs.cluster import workers_of  # Dask is an extra, and slow to import

            runner.workers = stack.enter_context(workers_of(config.cluster))
        yield runner
