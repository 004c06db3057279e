"""Counter-based random numbers: a draw depends on the seed, the replicate, the stream and its number."""

import hashlib
from functools import partial

import numpy as np

from gamedyn.engine.memory import State
from gamedyn.engine.primitives import Lanes, as_bits, from_bits

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)
ONE_BITS = as_bits(1.0)
FINITE = ~np.uint64(1 << 62)  # keys are stored as floats, and without this bit none is a NaN

Stream = tuple[int | str, ...]


def scramble(z: Lanes) -> Lanes:
    """The output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    z = (z ^ (z >> 30)) * FIRST_MULTIPLIER
    z = (z ^ (z >> 27)) * SECOND_MULTIPLIER
    return z ^ (z >> 31)


def uniform(key: Lanes, number: Lanes) -> Lanes:
    """That draw of the key's stream, uniform on [0, 1)."""
    return from_bits((_draw(key, number) >> 12) | ONE_BITS) - 1


def fork(key: Lanes, number: int) -> Lanes:
    """The key of one of a stream's branches."""
    return from_bits(_draw(key, number) & FINITE)


def _draw(key: Lanes, number: Lanes) -> Lanes:
    # Scrambling the number first keeps one stream from being another one shifted in time.
    return scramble(as_bits(key) + scramble(np.uint64(number) * GOLDEN))


def keys(seed: int, stream: Stream) -> State:
    """The key of one stream in each replicate."""
    return State(fill=partial(_keys, _origin(seed, stream)))


def random_strategies(seed: int, stream: Stream, actions: int) -> State:
    """A mixed strategy for each replicate, uniform on the simplex."""
    origin = _origin(seed, stream)

    def fill(replicates: np.ndarray) -> np.ndarray:
        """The gaps between sorted uniform draws."""
        cuts = np.sort(uniform(_keys(origin, replicates)[:, None], np.arange(1, actions)))
        return np.diff(cuts, prepend=0.0, append=1.0)

    return State(actions, fill=fill)


def _keys(origin: np.uint64, replicates: np.ndarray) -> np.ndarray:
    return (scramble(origin + replicates.astype(np.uint64) * GOLDEN) & FINITE).view(np.float64)


def _origin(seed: int, stream: Stream) -> np.uint64:
    return np.frombuffer(hashlib.blake2b(repr((seed, *stream)).encode(), digest_size=8).digest(), "<u8")[0]
