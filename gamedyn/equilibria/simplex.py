"""A compiled dual simplex method for long runs of similar programs.

The variables are z = (x, matrix @ x): first the columns, then the rows. Each has three knots,
low <= centre <= high, must stay between the outer two, and costs weight * |z - centre|. Every basis is
therefore dual feasible whatever the knots are, so a program can start where the last one ended.
The answers are unchecked: `absolute.py` certifies them.

A variable's `place` counts along its cost: 0, 2 and 4 are the knots, where nonbasic variables sit, and 1 and
3 are the segments between them, for basic ones. Its price is a slope of its cost there. Few rows are tight at
a time, so the basis is held as the dense inverse of the square where they meet the basic columns.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from gamedyn.compiling import dispatcher
from gamedyn.equilibria.interrupts import watched

FEASIBLE = 1e-12
SMALLEST_PIVOT = 1e-9
PRICE_SLACK = 1e-11  # lets a large pivot win a near tie (Harris's ratio test)
RESTART_EVERY = 32  # programs; sheds the inverse's rounding errors
FAR = 40.0  # the centres' move times the tight rows; past it, a fresh start takes less work
PIVOTS_PER_VARIABLE = 5
MAX_SQUARE = 1500  # tight rows
MAX_WORK = 1.5e10  # entries touched, for one program
MIN_WATCHED_VARIABLES = 300

# Three changes of the nonbasic variables are traced through the basis in one pass.
ENTERING, OVERLAP, TO_KNOTS = range(3)


class Lines(NamedTuple):
    """A sparse matrix by rows or by columns, with one row of `entries` for each program or one for all."""

    starts: np.ndarray
    indices: np.ndarray  # unsigned, which spares a test for negative indices
    entries: np.ndarray


class Basis(NamedTuple):
    inverse: np.ndarray  # [basic column, tight row]
    square: np.ndarray  # (3, tight rows): the changes' right-hand sides; OVERLAP's are the tight rows' rates
    change: np.ndarray  # (2, variables); the moves to knots go straight into `value`
    columns: np.ndarray  # the basic ones
    rows: np.ndarray  # the tight ones, numbered as variables
    position: np.ndarray  # of each variable in `columns` or `rows`
    place: np.ndarray
    candidates: np.ndarray  # for the ratio test
    value: np.ndarray
    floor: np.ndarray  # the ends of the variable's segment, or its knot twice
    ceiling: np.ndarray
    price: np.ndarray
    length: np.ndarray  # squared, of its row of the whole basis's inverse (dual steepest edge)
    rate: np.ndarray  # how fast the leaving variable changes with it
    scores: np.ndarray  # room for ranking variables


def dual_simplex(matrix: Any, weights: np.ndarray, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each variable's value and price, (programs, variables). `matrix` is as in `absolute.minimise`."""
    count, most = len(weights), min(*matrix.shape[-2:], MAX_SQUARE) + 1
    integers, floats = np.zeros((5, count), np.int64), np.zeros((7, count))
    basis = Basis._make(
        [np.empty((most, most)), np.zeros((3, most)), np.zeros((2, count)), *integers, *floats]
    )
    values, prices = np.zeros((2, *knots.shape[:2]))
    transposed = np.swapaxes(matrix, -1, -2) if isinstance(matrix, np.ndarray) else matrix.T
    lines, stop = (_lines(matrix, 0), _lines(transposed, matrix.shape[-1])), np.zeros(1, np.int64)
    moves = abs(np.diff(knots[..., 1], axis=0, prepend=0)).sum(axis=1)
    solve = partial(_kernel(), *lines, weights, knots, moves, basis, values, prices, stop)
    if count < MIN_WATCHED_VARIABLES:
        solve()
    else:
        watched(solve, cancel=partial(stop.fill, 1))
    return values, prices


def _lines(matrix: Any, first: int) -> Lines:
    """The rows of the matrix, whose columns are the variables from `first` on."""
    if isinstance(matrix, np.ndarray):
        each = matrix.reshape(-1, *matrix.shape[-2:])
        lines, indices = np.nonzero(each.any(axis=0))
        starts, entries = np.searchsorted(lines, np.arange(each.shape[1] + 1)), each[:, lines, indices]
    else:
        sparse = matrix.tocsr()
        starts, indices, entries = sparse.indptr, sparse.indices, sparse.data[None]
    return Lines(starts.astype(np.uint32), (indices + first).astype(np.uint32), np.ascontiguousarray(entries))


@cache
def _kernel() -> Callable[..., None]:
    # Sums may be reordered, which lets them use SIMD. Counting references would cost more than a small pivot.
    return dispatcher(_solve, nogil=True, fastmath={"reassoc"}, _nrt=False, no_cfunc_wrapper=True)


def _solve(
    rows: Lines,
    columns: Lines,
    weights: np.ndarray,
    knots: np.ndarray,
    moves: np.ndarray,
    basis: Basis,
    values: np.ndarray,
    prices: np.ndarray,
    stop: np.ndarray,
) -> None:
    width, size, solved = len(columns.starts) - 1, 0 * len(knots), False  # a literal 0 would compile twice
    for program in range(len(knots)):
        which, knot = program % len(rows.entries), knots[program]
        if not solved or which or program % RESTART_EVERY == 0 or moves[program] * size > FAR:
            size = _start(columns, which, weights, basis)
        for v in range(len(weights)):
            _settle(basis, knot, v)
        solved, fresh, work = False, False, 0.0
        for turn in range(PIVOTS_PER_VARIABLE * len(weights)):
            leaving = _furthest_off(basis) if turn else -1
            if leaving < 0 and fresh:
                solved = True
                break
            work += size * size + 10 * len(weights) + 3 * size * len(rows.indices) / width
            if work > MAX_WORK or size == len(basis.inverse) or stop[0]:
                break
            fresh, entering = leaving < 0, leaving
            if fresh:  # at the start, and again at the end to refine the answer
                _recompute_rows(columns, which, basis)
            else:
                _find_rates(rows, which, width, basis, size, leaving)
                entering = _ratio_test(weights, knot, width, basis, size, leaving)
                if entering < 0:
                    break
            _trace_changes(columns, which, basis, size, leaving, entering)
            _move(basis, leaving, entering)
            if entering != leaving:
                size = _exchange(basis, width, size, leaving, entering)
        for v in range(len(weights)):
            values[program, v], prices[program, v] = basis.value[v], basis.price[v]


def _start(columns: Lines, which: int, weights: np.ndarray, basis: Basis) -> int:
    """No tight rows: each is on its lower segment, and each column is where its price puts it."""
    for v in range(len(weights)):
        basis.place[v], basis.price[v], basis.value[v], basis.length[v] = 1, -weights[v], 0.0, 1.0
    for j in range(len(columns.starts) - 1):
        price = 0.0
        for e in range(columns.starts[j], columns.starts[j + 1]):
            price += weights[columns.indices[e]] * columns.entries[which, e]
        basis.price[j], basis.place[j] = price, 0 if price < -weights[j] else 4 if price > weights[j] else 2
    return 0


def _settle(basis: Basis, knot: np.ndarray, v: int) -> None:
    basis.floor[v], basis.ceiling[v] = knot[v, basis.place[v] >> 1], knot[v, (basis.place[v] + 1) >> 1]


def _recompute_rows(columns: Lines, which: int, basis: Basis) -> None:
    width, value = len(columns.starts) - 1, basis.value
    for v in range(width, len(value)):
        value[v] = 0.0
    for j in range(width):
        for e in range(columns.starts[j], columns.starts[j + 1]):
            value[columns.indices[e]] += value[j] * columns.entries[which, e]


def _furthest_off(basis: Basis) -> int:
    """The basic variable furthest off its segment by steepest edge, or -1 if none is off."""
    value, floor, ceiling, scores = basis.value, basis.floor, basis.ceiling, basis.scores
    for v in range(len(value)):
        above, below = value[v] - ceiling[v], floor[v] - value[v]
        off = above if above > below else below
        scores[v] = off * off / basis.length[v] if off > FEASIBLE else 0.0
    leaving, steepest = -1, 0.0
    for v in range(len(value)):
        if scores[v] > steepest and basis.place[v] & 1:
            leaving, steepest = v, scores[v]
    return leaving


def _find_rates(rows: Lines, which: int, width: int, basis: Basis, size: int, leaving: int) -> None:
    """Write the leaving variable in terms of the nonbasic ones."""
    rate, by_row, entries = basis.rate, basis.square[OVERLAP], rows.entries[which]
    for j in range(width):
        rate[j] = 0.0
    for b in range(size):
        by_row[b] = basis.inverse[basis.position[leaving], b] if leaving < width else 0.0
    if leaving >= width:
        for e in range(rows.starts[leaving - width], rows.starts[leaving - width + 1]):
            j, entry = rows.indices[e], entries[e]
            rate[j] = entry
            if basis.place[j] & 1:
                own = basis.inverse[basis.position[j]]
                for b in range(size):
                    by_row[b] += entry * own[b]
    length = 1.0 * (leaving >= width)
    for b in range(size):
        i, factor = basis.rows[b] - width, by_row[b]
        rate[width + i] = factor
        length += factor * factor
        if factor != 0:
            for e in range(rows.starts[i], rows.starts[i + 1]):
                rate[rows.indices[e]] -= factor * entries[e]
    for a in range(size):
        rate[basis.columns[a]] = 0.0
    rate[leaving], basis.length[leaving] = -1.0, length


def _ratio_test(
    weights: np.ndarray, knot: np.ndarray, width: int, basis: Basis, size: int, leaving: int
) -> int:
    """Move the leaving variable's price, flipping others from knot to knot until it can reach its own.

    Returns the variable that enters, which is the leaving one if it only changes segment; -1 if none can.
    """
    place, price, rate, candidates, times = (
        basis.place,
        basis.price,
        basis.rate,
        basis.candidates,
        basis.scores,
    )
    sign = 1 if basis.value[leaving] > basis.ceiling[leaving] else -1
    place[leaving] += sign
    _settle(basis, knot, leaving)
    remaining = sign * (basis.value[leaving] - basis.floor[leaving])
    basis.rows[size], priced, count = leaving, width + size + (leaving >= width), 0
    for c in range(priced):
        v = c if c < width else basis.rows[c - width]
        speed = -sign * rate[v]
        way = 2 * (speed > 0) - 1
        candidates[count] = v
        times[count] = (weights[v] * (place[v] + way - 2) + way * PRICE_SLACK - price[v]) / speed
        count += (way * speed > SMALLEST_PIVOT) & (place[v] != 2 + 2 * way)
    while count:
        first, soonest = 0, np.inf
        for c in range(count):
            if times[c] < soonest:
                first, soonest = c, times[c]
        v = candidates[first]
        speed = -sign * rate[v]
        way = 2 * (speed > 0) - 1
        remaining -= speed * (knot[v, (place[v] >> 1) + way] - knot[v, place[v] >> 1])
        enters = remaining <= FEASIBLE / 2
        place[v] += way if enters else 2 * way
        _settle(basis, knot, v)
        if enters:
            step = (weights[v] * (place[v] - 2) - price[v]) / speed
            step = sign * step if step > 0 else 0.0
            for j in range(width):
                price[j] -= step * rate[j]
            for b in range(priced - width):
                price[basis.rows[b]] -= step * rate[basis.rows[b]]
            return v
        times[first] += 2 * weights[v] * way / speed
        if place[v] != 2:
            count -= 1
            candidates[first], times[first] = candidates[count], times[count]
    return -1


def _trace_changes(columns: Lines, which: int, basis: Basis, size: int, leaving: int, entering: int) -> None:
    """How the basic variables change with one unit of the entering variable, with the leaving variable's
    rates (for their lengths), and with the other nonbasic variables' moves to their knots."""
    change, square, width = basis.change, basis.square, len(columns.starts) - 1
    value, floor = basis.value, basis.floor
    for v in range(len(value)):
        change[ENTERING, v] = change[OVERLAP, v] = 0.0
    for j in range(width):
        if value[j] != floor[j] and not basis.place[j] & 1 and j != leaving:
            _add_column(columns, which, change, value, j, 0.0, 0.0, floor[j] - value[j])
    if entering != leaving and entering < width:
        _add_column(columns, which, change, value, entering, 1.0, 0.0, 0.0)
    for b in range(size):
        v = basis.rows[b]
        square[ENTERING, b] = (v == entering) - change[ENTERING, v]
        square[TO_KNOTS, b] = floor[v] - value[v] if v != entering else 0.0
    for a in range(size):
        own, unit, overlap, move = basis.inverse[a], 0.0, 0.0, 0.0
        for b in range(size):
            unit += own[b] * square[ENTERING, b]
            overlap += own[b] * square[OVERLAP, b]
            move += own[b] * square[TO_KNOTS, b]
        _add_column(columns, which, change, value, basis.columns[a], unit, overlap, move)


def _add_column(
    columns: Lines,
    which: int,
    change: np.ndarray,
    value: np.ndarray,
    j: int,
    unit: float,
    overlap: float,
    move: float,
) -> None:
    change[ENTERING, j], change[OVERLAP, j] = unit, overlap
    value[j] += move
    entries = columns.entries[which]
    for e in range(columns.starts[j], columns.starts[j + 1]):
        v, entry = columns.indices[e], entries[e]
        change[ENTERING, v] += entry * unit
        change[OVERLAP, v] += entry * overlap
        value[v] += entry * move


def _move(basis: Basis, leaving: int, entering: int) -> None:
    """Update values and lengths. The entering variable moves until the leaving one is on its knot."""
    change, value, length, floor, place = basis.change, basis.value, basis.length, basis.floor, basis.place
    step = scale = longest = 0.0
    if entering != leaving:
        scale, longest = 1 / basis.rate[entering], length[leaving]
        step = (floor[leaving] - value[leaving]) * scale
    for v in range(len(value)):
        moved = value[v] + step * change[ENTERING, v]
        value[v] = moved if place[v] & 1 else floor[v]
        ratio = change[ENTERING, v] * scale
        longer = length[v] + ratio * (ratio * longest - 2 * change[OVERLAP, v])
        length[v] = longer if longer > 1e-8 else 1e-8
    if entering != leaving:
        length[entering] = longest * scale * scale


def _exchange(basis: Basis, width: int, size: int, leaving: int, entering: int) -> int:
    """Update the inverse, which may gain or lose a row and a column. Returns its new size."""
    inverse, by_row, position, scale = (
        basis.inverse,
        basis.square[OVERLAP],
        basis.position,
        1 / basis.rate[entering],
    )
    for a in range(size):
        own, factor = inverse[a], basis.change[ENTERING, basis.columns[a]] * scale
        if factor != 0:
            for b in range(size):
                own[b] -= factor * by_row[b]
    a = position[leaving] if leaving < width else size
    b = position[entering] if entering >= width else size
    last = size - 1
    if entering < width:
        basis.columns[a], position[entering] = entering, a
        for other in range(size):
            inverse[a, other] = -by_row[other] * scale
    if leaving >= width:
        size += entering < width
        basis.rows[b], position[leaving] = leaving, b
        for other in range(size):
            inverse[other, b] = basis.change[ENTERING, basis.columns[other]] * scale
    elif entering >= width:  # the last row and column fill the holes
        for other in range(size):
            inverse[a, other] = inverse[last, other]
        for other in range(size):
            inverse[other, b] = inverse[other, last]
        basis.columns[a], basis.rows[b], size = basis.columns[last], basis.rows[last], last
        position[basis.columns[a]], position[basis.rows[b]] = a, b
    return size
