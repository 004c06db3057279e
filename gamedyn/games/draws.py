"""The draws of NumPy's seeded `PCG64`, for one seed or for a whole range of them at once."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

Shape = tuple[int, ...]


def draw(seeds: int | range, sample: Callable[["np.random.Generator"], np.ndarray]) -> np.ndarray:
    """What `sample` takes from the seed's generator. A range of seeds adds a first axis."""
    if not isinstance(seeds, range):
        return sample(np.random.Generator(np.random.PCG64(seeds)))
    np.random.bit_generator.ISeedSequence.register(_States)  # Subclassing would import numpy.random early.
    states: Any = _States(seeds)
    return np.array([sample(np.random.Generator(np.random.PCG64(states))) for _ in seeds])


def draw_integers(seeds: int | range, low: int, high: int, shapes: Sequence[Shape]) -> list[np.ndarray]:
    """Tables of these shapes, drawn one after another."""
    ends = list(itertools.accumulate(map(math.prod, shapes), initial=0))
    drawn = draw(seeds, lambda generator: generator.integers(low, high, ends[-1]))
    spans = zip(itertools.pairwise(ends), shapes, strict=True)
    return [drawn[..., start:end].reshape(*drawn.shape[:-1], *shape) for (start, end), shape in spans]


class _States:
    """Gives each seed's state in turn, as its `SeedSequence` would.

    Making a `SeedSequence` takes ten times as long as drawing a small game, so this computes its hash
    (O'Neill's seed_seq_fe, with a pool of four words) for all the seeds together, which are below 2^63.
    NumPy guarantees the stream of a seeded `PCG64`, and so that hash.
    """

    def __init__(self, seeds: range) -> None:
        words = np.zeros((4, len(seeds)), np.uint32)
        words[1], words[0] = np.divmod(np.arange(seeds.start, seeds.stop, seeds.step), 2**32)
        hashed = _hasher(0x43B0D7E5, 0x931E8875)
        pool = list(map(hashed, words))
        for source, target in itertools.permutations(range(4), 2):
            pool[target] = _folded(0xCA01F9DD * pool[target] - 0x4973F715 * hashed(pool[source]))
        halves = np.column_stack(list(map(_hasher(0x8B51F9DD, 0x58F38DED), pool * 2)))
        self._states: Iterator[np.ndarray] = iter(halves.astype("<u4").view("<u8").astype(np.uint64))

    def generate_state(self, n_words: int, dtype: Any = None) -> np.ndarray:
        return next(self._states)


def _hasher(key: int, multiplier: int) -> Callable[[np.ndarray], np.ndarray]:
    def hashed(words: np.ndarray) -> np.ndarray:
        nonlocal key
        before, key = key, key * multiplier % 2**32
        return _folded((words ^ before) * key)

    return hashed


def _folded(words: np.ndarray) -> np.ndarray:
    return words ^ (words >> 16)
