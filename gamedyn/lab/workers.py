"""The threads that all visitors share. A visitor has one job at a time, so the queues serve them in turn."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

CHANGE_THREADS = 4
RIGHT_OF_WAY_SECONDS = 0.3
GLANCE_SECONDS = 0.01

T = TypeVar("T")


class Workers:
    """What a visitor has asked for goes before frames, but holds them up only briefly if it must compile."""

    def __init__(self) -> None:
        self._frames = ThreadPoolExecutor(1)  # frames are mostly Python, so more threads only get in the way
        self._unfinished: set[Future] = set()
        self._changes = ThreadPoolExecutor(CHANGE_THREADS)
        self._urgent_until, self._urgent_for = 0.0, 0

    @property
    def queued(self) -> int:
        """How many frames are waiting or being made."""
        return len(self._unfinished)

    def change(self, job: Callable[[], T]) -> Future[T]:
        return self._changes.submit(job)

    def frame(self, job: Callable[[], T]) -> Future[T]:
        def in_its_turn() -> T:
            patience = time.monotonic() + RIGHT_OF_WAY_SECONDS
            while time.monotonic() < min(patience, self._urgent_until):
                time.sleep(GLANCE_SECONDS)
            return job()

        self._unfinished.add(future := self._frames.submit(in_its_turn))
        future.add_done_callback(self._unfinished.discard)
        return future

    def make_way(self, visitor: object) -> None:
        """Hold frames back, since they compete with this visitor for the interpreter."""
        self._urgent_until, self._urgent_for = time.monotonic() + RIGHT_OF_WAY_SECONDS, id(visitor)

    def served(self, visitor: object) -> None:
        if self._urgent_for == id(visitor):
            self._urgent_until = 0.0

    def stop(self) -> None:
        for pool in (self._frames, self._changes):
            pool.shutdown(wait=False, cancel_futures=True)
