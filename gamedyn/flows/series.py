"""The replicator equation of a two-player game, by Taylor series.

Each order costs one product with each table, so a smooth stretch takes a handful of them where a multistep
method takes dozens to get started. The series also gives the shares between its steps with no exponentials.
"""

from typing import NamedTuple

import numpy as np

from gamedyn.entry_points import machine_code
from gamedyn.flows.dynamics import Dynamics, Equation
from gamedyn.flows.kernels import ABSENT, weigh_rows
from gamedyn.flows.system import System, baseline

ORDER = 16
# LSODA does better on a stiff or very long path, and once the logarithms are far smoother than the shares.
MAX_STEPS = 500
MAX_LEAD_OF_LOGARITHMS = 3.0
MAX_HARMLESS_OFFSET = 100  # times a row's range
MAX_TIMES_AT_ONCE = 2048

_ANY_ORDER = {"reassoc": True, "contract": True}  # lets sums take many terms at a time
_PLAIN = Dynamics(Equation.GROWTH)


class _Terms(NamedTuple):
    """A row for each order of the series, in a time that runs from 0 at the step's start to 1 at the path's
    end."""

    shares: np.ndarray
    growths: np.ndarray  # the shares over their present values, which keeps tiny ones' digits
    leads: np.ndarray  # payoffs less their population's mean
    sizes: np.ndarray  # the largest of the growths, and of the changes in their logarithms


class Series:
    """Follows a system as far as series are the quickest way, which for most systems is nowhere."""

    def __init__(self, system: System, tolerance: float) -> None:
        self._applies = len(system.game.shape) == 2 and all(each == _PLAIN for each in system.dynamics)
        if self._applies:
            row, column = (_table(system, player) for player in (0, 1))
            opposed = not system.symmetric and machine_code(_are_opposed, row, column)(row, column)
            shares, growths, leads = np.empty((3, ORDER + 1, system.length))
            self._terms = _Terms(shares, growths, leads, np.empty((ORDER + 1, 2)))
            self._constants = row, column, opposed, tolerance, self._terms

    def follow(self, logs: np.ndarray, times: np.ndarray, out: np.ndarray) -> tuple[float, int]:
        """Write the shares at the first times, and move `logs` on. Returns its time and the rows written."""
        now, written, going, until = 0.0, 0, self._applies, float(times[-1])
        if not going:
            return now, written
        powers, shares = np.empty((ORDER + 1, min(len(times), MAX_TIMES_AT_ONCE))), self._terms.shares
        step = machine_code(_step, *self._constants, logs, now, until, fastmath=_ANY_ORDER)
        raise_times = machine_code(_raise_times, times, written, now, now, powers)
        while going:
            end, order, going = step(*self._constants, logs, now, until)
            while order and (count := raise_times(times, written, now, end, powers)):
                np.dot(powers[: order + 1, :count].T, shares[: order + 1], out[written : written + count])
                written += count
            now = end
        return now, written


def _table(system: System, player: int) -> np.ndarray:
    """The player's payoffs, copied only if they must be shifted to keep their differences accurate."""
    table = np.ascontiguousarray(system.game.payoffs[player])
    low, high = table[0].min(), table[0].max()
    if max(low, -high) / MAX_HARMLESS_OFFSET > high - low:
        table = table - baseline(_PLAIN, table, system.game.players[player])
        table.flags.writeable = False
    return table


def _are_opposed(row: np.ndarray, column: np.ndarray) -> bool:
    for i in range(len(row)):
        differences = 0
        for j in range(row.shape[1]):
            differences += row[i, j] != -column[i, j]
        if differences:
            return False
    return True


def _step(
    row: np.ndarray,
    column: np.ndarray,
    opposed: bool,
    tolerance: float,
    terms: _Terms,
    logs: np.ndarray,
    now: float,
    until: float,
) -> tuple[float, int, bool]:
    """Write the terms, and move `logs` on. Returns the time reached, the order, and whether to go on."""
    (m, n), span, order, step = row.shape, until - now, 0, 0.0
    _start(logs, 0, m, terms)
    _start(logs, m, len(logs), terms)
    while order < ORDER and step < 1:
        x, leads = terms.shares[order], terms.leads[order]
        if opposed:
            _opposed_payoffs(row, x[:m], x[m:], leads[:m], leads[m:])
        else:
            weigh_rows(x[:m], column.reshape(column.size), leads[len(x) - n :])
            _weigh_columns(row, x[m:], leads[: len(x) - n])
        _extend(terms, m, span, order)
        order += 1
        step = _reach(terms.sizes[:, 0], order, tolerance)
    if step >= 1:
        return until, order, False
    if not step * span * MAX_STEPS > until:
        return now, 0, False
    for k in range(order):
        weight = span * step ** (k + 1) / (k + 1)
        for i in range(len(logs)):
            logs[i] += weight * terms.leads[k, i]
    smoother = _reach(terms.sizes[:, 1], order, tolerance) > MAX_LEAD_OF_LOGARITHMS * step
    return now + step * span, order, step > 0.2 or not smoother


def _start(logs: np.ndarray, first: int, end: int, terms: _Terms) -> None:
    """Write one population's terms of order 0."""
    total = 0.0
    for i in range(first, end):
        terms.shares[0, i], terms.growths[0, i] = np.exp(logs[i]), logs[i] > ABSENT / 2
        total += terms.shares[0, i]
    for i in range(first, end):
        terms.shares[0, i] /= total


def _weigh_columns(table: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        total = 0.0
        for j in range(len(weights)):
            total += table[i, j] * weights[j]
        out[i] = total


def _opposed_payoffs(table: np.ndarray, x: np.ndarray, y: np.ndarray, u: np.ndarray, v: np.ndarray) -> None:
    """Both players' payoffs from one reading of the table, since memory is slower than the arithmetic."""
    for j in range(len(v)):
        v[j] = 0.0
    for i in range(0, len(u), 2):
        other = min(i + 1, len(u) - 1)
        first, second, a, b = table[i], table[other], x[i], x[other] * (other > i)
        one = two = 0.0
        for j in range(len(v)):
            one, two = one + first[j] * y[j], two + second[j] * y[j]
            v[j] -= a * first[j] + b * second[j]
        u[i], u[other] = one, two


def _extend(terms: _Terms, m: int, span: float, k: int) -> None:
    """From the payoffs of order k and dx/dt = x (u - x @ u), write the shares of order k + 1."""
    shares, growths, leads, sizes = terms
    length = shares.shape[1]
    _subtract_mean(shares, leads, k, 0, m)
    _subtract_mean(shares, leads, k, m, length)
    new, factor, largest, steepest, total = growths[k + 1], span / (k + 1), 0.0, 0.0, 0.0
    for i in range(length):
        new[i] = 0.0
    for j in range(k + 1):
        for i in range(length):
            new[i] += growths[j, i] * leads[k - j, i]
    for i in range(length):
        new[i] *= factor
        shares[k + 1, i] = shares[0, i] * new[i]
        total += new[i]
    for i in range(length):
        largest, steepest = max(largest, abs(new[i])), max(steepest, abs(leads[k, i]))
    sizes[k + 1, 0], sizes[k + 1, 1] = largest if np.isfinite(total) else np.inf, steepest * factor


def _subtract_mean(shares: np.ndarray, leads: np.ndarray, k: int, first: int, end: int) -> None:
    """Turn one population's payoffs of order k into leads, whose mean is 0 at every order."""
    mean, own = 0.0, leads[k, first:end]
    for j in range(k + 1):
        x, lead = shares[j, first:end], leads[k - j, first:end]
        for i in range(len(x)):
            mean += x[i] * lead[i]
    for i in range(len(own)):
        own[i] -= mean


def _reach(sizes: np.ndarray, k: int, tolerance: float) -> float:
    """The step over which the last two terms are within the tolerance, and the terms are falling."""
    if k < 3 or not sizes[k] < np.inf or (k < ORDER and sizes[k] > tolerance):
        return 0.0
    within = min((tolerance / sizes[k]) ** (1 / k), (tolerance / sizes[k - 1]) ** (1 / (k - 1)))
    return min(within, 0.5 * np.sqrt(sizes[k - 2] / sizes[k])) if sizes[k] else within


def _raise_times(times: np.ndarray, first: int, now: float, end: float, powers: np.ndarray) -> int:
    """Write the powers of as many of a step's times as fit, and return how many that is."""
    count, span = 0, times[-1] - now
    while count < min(powers.shape[1], len(times) - first) and times[first + count] <= end:
        powers[0, count], powers[1, count] = 1.0, (times[first + count] - now) / span if span else 0.0
        count += 1
    for k in range(2, ORDER + 1):
        for i in range(count):
            powers[k, i] = powers[k - 1, i] * powers[1, i]
    return count
