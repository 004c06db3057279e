"""What a rule computes with. Each function gives the same bits for one replicate as for many.

Arithmetic, comparisons, `abs`, `min`, `max`, `math.sqrt` and `math.floor` work as they are. A branch on a
replicate's own value becomes `where`.
"""

import math

from numpy.polynomial import Chebyshev, Polynomial

from gamedyn.engine.memory import Counter, State
from gamedyn.engine.primitives import (
    Frame,
    Lanes,
    Vector,
    add_at,
    as_bits,
    call,
    fma,
    from_bits,
    take,
    where,
)
from gamedyn.engine.streams import ONE_BITS, uniform

__all__ = [
    "Counter",
    "Frame",
    "Lanes",
    "State",
    "Vector",
    "add_at",
    "add_to_entry",
    "argmin",
    "call",
    "copy",
    "dot",
    "entry",
    "exp",
    "exp2",
    "fill",
    "fma",
    "given",
    "largest",
    "log",
    "normalise",
    "play",
    "positive_shares",
    "random",
    "rescale",
    "smallest",
    "softmax",
    "take",
    "total",
    "where",
]

LN_2 = math.log(2)
LOG2_E = 1 / LN_2
EXPONENT_BIAS = 1023
EXP2_FLOOR = -865.0  # low enough to count as 0, high enough that products stay clear of slow subnormals
ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the low bits
SQRT_HALF_BITS = as_bits(math.sqrt(0.5))
ROUNDER_BITS = as_bits(ROUNDER)

# (2**r - 1) / r on [-1/2, 1/2]: the Taylor series, economised to the fewest terms that reach full precision.
_TAYLOR = Polynomial([LN_2 ** (k + 1) / math.factorial(k + 1) for k in range(16)])
_ECONOMISED = _TAYLOR.convert(kind=Chebyshev, domain=[-0.5, 0.5]).cutdeg(9).convert(kind=Polynomial)
EXP2_EVEN_TERMS = (*_ECONOMISED.coef[::-2].tolist(), 1.0)
EXP2_ODD_TERMS = tuple(_ECONOMISED.coef[-2::-2].tolist())
ATANH_TERMS = tuple(2 / k for k in range(21, 0, -2))


def polynomial(terms: tuple[float, ...], x: Lanes) -> Lanes:
    value = terms[0]
    for k in range(1, len(terms)):
        value = fma(value, x, terms[k])
    return value


def exp2(x: Lanes) -> Lanes:
    """2 to the x, for x up to 1023. Below -865 it stays at its value there."""
    x = max(x, EXP2_FLOOR)
    rounded = x + (ROUNDER + EXPONENT_BIAS)
    r = x - (rounded - (ROUNDER + EXPONENT_BIAS))
    # Two short chains of operations, which the processor works through side by side.
    even, odd = polynomial(EXP2_EVEN_TERMS, r * r), polynomial(EXP2_ODD_TERMS, r * r)
    return fma(odd, r, even) * from_bits(as_bits(rounded) << 52)


def exp(x: Lanes) -> Lanes:
    """e to the x, for x up to 709. Below about -600 it stays at its value there."""
    return exp2(x * LOG2_E)


def log(x: Lanes) -> Lanes:
    """The natural logarithm of a positive number. It is about -709 at 0."""
    biased_exponent = (as_bits(x) + (ONE_BITS - SQRT_HALF_BITS)) >> 52
    mantissa = from_bits(as_bits(x) + ONE_BITS - (biased_exponent << 52))
    exponent = from_bits(biased_exponent + ROUNDER_BITS) - (ROUNDER + EXPONENT_BIAS)
    ratio = (mantissa - 1) / (mantissa + 1)
    return fma(exponent, LN_2, ratio * polynomial(ATANH_TERMS, ratio * ratio))


def given(parameter: float) -> bool:
    """Whether a parameter was set. One left at None reaches a kernel as NaN."""
    return not math.isnan(parameter)


def random(me: Frame) -> Lanes:
    """The player's next private draw, uniform on [0, 1)."""
    me.draws += 1
    return uniform(me.key, me.draws)


def total(x: Vector) -> Lanes:
    value = x[0]
    for i in range(1, len(x)):
        value += x[i]
    return value


def dot(x: Vector, y: Vector) -> Lanes:
    value = x[0] * y[0]
    for i in range(1, len(x)):
        value = fma(x[i], y[i], value)
    return value


def smallest(x: Vector) -> Lanes:
    value = x[0]
    for i in range(1, len(x)):
        value = min(value, x[i])
    return value


def largest(x: Vector) -> Lanes:
    value = x[0]
    for i in range(1, len(x)):
        value = max(value, x[i])
    return value


def argmin(x: Vector) -> Lanes:
    """The index of the first smallest entry, as a float."""
    value, index = x[0], 0.0
    for i in range(1, len(x)):
        index = where(x[i] < value, float(i), index)
        value = min(value, x[i])
    return index


def entry(x: Vector, action: Lanes) -> Lanes:
    """`x[action]`. Over a player's actions, blending beats the gather that `take` makes."""
    value = x[0]
    for i in range(1, len(x)):
        value = where(action == i, x[i], value)
    return value


def add_to_entry(x: Vector, action: Lanes, value: Lanes) -> None:
    """`x[action] += value`, by blending, where `add_at` scatters."""
    for i in range(len(x)):
        x[i] += where(action == i, value, 0.0)


def fill(x: Vector, value: Lanes) -> None:
    for i in range(len(x)):
        x[i] = value


def copy(source: Vector, target: Vector) -> None:
    for i in range(len(source)):
        target[i] = source[i]


def play(p: Vector, action: Lanes) -> None:
    """Put all the probability on one action."""
    for i in range(len(p)):
        p[i] = action == i


def normalise(p: Vector) -> None:
    """Turn weights into probabilities: uniform ones if every weight is 0."""
    positive_shares(p, p)


def positive_shares(x: Vector, p: Vector) -> None:
    """Make p proportional to the positive part of x: uniform if nothing in x is positive."""
    mass = max(x[0], 0.0)
    for i in range(1, len(p)):
        mass += max(x[i], 0.0)
    scale, base = where(mass == 0, 0.0, 1 / mass), where(mass == 0, 1 / len(p), 0.0)
    for i in range(len(p)):
        p[i] = fma(max(x[i], 0.0), scale, base)


def rescale(p: Vector) -> None:
    """Turn weights that are not all 0 into probabilities."""
    scale = 1 / total(p)
    for i in range(len(p)):
        p[i] *= scale


def softmax(p: Vector) -> None:
    """Turn logarithms of weights into probabilities."""
    top = largest(p)
    for i in range(len(p)):
        p[i] = exp(p[i] - top)
    rescale(p)
