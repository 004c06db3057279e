"""The one loop: every round runs a list of steps, and every checkpoint copies some state to a tape.

Blocks of replicates are shared out among threads.
"""

import threading
import time
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from gamedyn.engine.lanes import copy
from gamedyn.engine.machine import Machine
from gamedyn.engine.memory import Counter, Flag, State, Step, all_steps, fields_of, step
from gamedyn.engine.primitives import Frame, call

if TYPE_CHECKING:
    from gamedyn.engine.fusing import Fusion

TAPE_FLOATS = 1 << 18
POLL_SECONDS = 0.05
STRETCH = 64  # rounds
FORESIGHT = 8  # how many times its past a run is trusted to last, since leaps speed up as they go
GROUP, MAX_FUSED_STEPS = 12, 96

# Takes positions among the replicates and the checkpoints, and each recorded state's values at them.
Sink = Callable[[slice, slice, Mapping[Hashable, np.ndarray]], None]
Progress = Callable[[float], None]


@dataclass
class Clock:
    round: Counter = field(default_factory=Counter)  # the round being played, or the last one played
    until: Counter = field(default_factory=Counter)  # the next checkpoint, which no step may pass
    span: Counter = field(
        default_factory=lambda: Counter(1)
    )  # how many rounds the current profile stands for
    hold: Counter = field(default_factory=Counter)  # how many rounds a leap may cover


@dataclass(frozen=True)
class Snapshot:
    """All that the steps of a round remember, with a row for each replicate."""

    floats: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True)
class Job:
    replicates: range
    sink: Sink
    resume: Snapshot | None = None  # where to go on from
    final: Snapshot | None = None  # where to leave the last state


def call_each(steps: Any) -> None:
    for k in range(len(steps)):
        call(steps[k])


def take_steps(me: Frame) -> None:
    call_each(me.steps)


def in_groups(steps: list[Step]) -> list[Step]:
    """The same steps in lists short enough for fusing to unroll."""
    if not GROUP < len(steps) <= MAX_FUSED_STEPS:
        return steps
    return [step(take_steps, steps=steps[k : k + GROUP]) for k in range(0, len(steps), GROUP)]


def play_stretch(me: Frame) -> None:
    """Fused, this keeps the state in registers. It returns often, so that a fused form can take over."""
    last = min(me.round + STRETCH, me.until)
    while me.round < last and not me.halted:
        me.round += 1
        call_each(me.steps)


def play_rounds(me: Frame) -> None:
    while me.checkpoint < me.last_checkpoint:
        me.until = me.times[me.checkpoint]
        while me.round < me.until:
            if me.halted:
                return
            call(me.stretch)
        call_each(me.recorders)
        me.checkpoint += 1


def record(me: Frame) -> None:
    copy(me.source, me.tape[me.checkpoint % len(me.tape)])


class Loop:
    """Plays `steps` each round, and records the given states at `times`."""

    def __init__(
        self,
        steps: list[Step],
        clock: Clock,
        recorded: Mapping[Hashable, State],
        times: np.ndarray,
        width: int,
    ) -> None:
        self.clock, self.times, self.width = clock, times, width
        self.checkpoint, self.last_checkpoint, self.halted = Counter(), Counter(), Flag()
        per_checkpoint = width * sum(state.size for state in recorded.values())
        self.capacity = min(len(times), max(1, TAPE_FLOATS // per_checkpoint))
        self.tapes = {
            key: State(self.capacity, *state.shape, scratch=True) for key, state in recorded.items()
        }
        recorders = [
            step(
                record,
                source=state.reshape(state.size),
                tape=self.tapes[key].reshape(self.capacity, state.size),
                checkpoint=self.checkpoint,
            )
            for key, state in recorded.items()
        ]
        timing = {"round": clock.round, "until": clock.until, "halted": self.halted}
        self.stretch = step(play_stretch, steps=in_groups(steps), **timing)
        self.root = step(
            play_rounds,
            stretch=self.stretch,
            recorders=recorders,
            times=times,
            checkpoint=self.checkpoint,
            last_checkpoint=self.last_checkpoint,
            **timing,
        )
        steps = all_steps(steps)
        self.lasting = [state for state in fields_of(steps, State) if not state.scratch]
        # Which of the clock's counters a step reads depends on the width, and only the round outlives it.
        own = [counter for counter in fields_of(steps, Counter) if counter not in vars(clock).values()]
        self.lasting_counters = [clock.round, *own]

    def empty_snapshot(self, replicates: int) -> Snapshot:
        floats = np.empty((replicates, sum(state.size for state in self.lasting)))
        return Snapshot(floats, np.empty((replicates, len(self.lasting_counters)), np.int64))

    def run(self, job: Job, threads: int = 1, progress: Progress | None = None) -> None:
        """Play a job. An error in a thread, or Ctrl-C, stops every thread within a round."""
        starts = range(0, len(job.replicates), self.width)
        workers = [_Worker(self, job) for _ in range(min(threads, len(starts)))]
        queue, lock = iter(starts), threading.Lock()

        def next_block() -> int | None:
            with lock:
                return next(queue, None)

        fusion, began = self._fusion(workers[0].machine), time.monotonic()

        def fuse_if_worthwhile(seconds_ahead: float) -> None:
            if fusion:
                fusion.consider(seconds_ahead)
                for worker in workers if fusion.address else ():
                    worker.machine.replace_kernel(self.stretch, fusion.address)

        fuse_if_worthwhile(0)
        with ThreadPoolExecutor(len(workers)) as pool:
            try:
                pending = {pool.submit(worker.play_blocks, next_block) for worker in workers}
                while pending:
                    finished, pending = wait(pending, POLL_SECONDS, FIRST_EXCEPTION)
                    for future in finished:
                        future.result()
                    share_done = min(1.0, sum(worker.blocks_played() for worker in workers) / len(starts))
                    if progress:
                        progress(share_done)
                    if pending:
                        seconds = (time.monotonic() - began) * len(workers)
                        fuse_if_worthwhile(seconds / max(share_done, 1 / FORESIGHT))
            finally:
                for worker in workers:
                    worker.halt()
        if fusion:
            fusion.seconds_played += sum(worker.seconds for worker in workers)

    def _fusion(self, machine: Machine) -> "Fusion | None":
        if not (code := machine.code(self.stretch, MAX_FUSED_STEPS)):
            return None
        from gamedyn.engine.fusing import fusion_of

        return fusion_of(code)


class _Worker:
    def __init__(self, loop: Loop, job: Job) -> None:
        self.loop, self.job = loop, job
        self.machine = machine = Machine(loop.root, loop.width)
        machine.halt = self.halt
        self.halted, self.finished_blocks, self.seconds = False, 0, 0.0
        self.round = machine.counter(loop.clock.round)
        self.tapes = {key: machine.by_lane(tape) for key, tape in loop.tapes.items()}
        self.rows = machine.rows(loop.lasting)
        self.counters = [machine.counters[counter] for counter in loop.lasting_counters]

    def halt(self) -> None:
        self.halted = True
        self.machine.counter(self.loop.halted)[0] = 1

    def blocks_played(self) -> float:
        first = self.job.resume.counts[0, 0] if self.job.resume else 0
        return self.finished_blocks + float(max(0, self.round[0] - first) / (self.loop.times[-1] - first))

    def play_blocks(self, next_block: Callable[[], int | None]) -> None:
        width, replicates = self.loop.width, self.job.replicates
        for start in iter(next_block, None):
            # Spare lanes repeat the last replicate and are ignored.
            lanes = np.minimum(np.arange(start, start + width), len(replicates) - 1)
            self.begin(lanes)
            self.play_block(slice(start, lanes[-1] + 1))
            if self.halted:
                return
            self.round[0] = 0
            self.finished_blocks += 1

    def begin(self, lanes: np.ndarray) -> None:
        machine, resume = self.machine, self.job.resume
        machine.reset(self.job.replicates.start + lanes)
        if resume:
            machine.floats[self.rows] = resume.floats[lanes].T
            machine.counts[self.counters] = resume.counts[lanes[0]]

    def play_block(self, block: slice) -> None:
        loop, machine, used = self.loop, self.machine, block.stop - block.start
        for first in range(0, len(loop.times), loop.capacity):
            count = min(loop.capacity, len(loop.times) - first)
            machine.counter(loop.last_checkpoint)[0] = first + count
            if not self.halted:
                began = time.thread_time()
                machine.run()
                self.seconds += time.thread_time() - began
            if self.halted:
                return
            values = {key: tape[:used, :count] for key, tape in self.tapes.items()}
            self.job.sink(block, slice(first, first + count), values)
        if self.job.final:
            self.job.final.floats[block] = machine.floats[self.rows, :used].T
            self.job.final.counts[block] = machine.counts[self.counters]
