"""The compiled right-hand sides. All populations' shares lie end to end in one vector."""

from typing import NamedTuple

import numpy as np

from gamedyn.flows.dynamics import Equation, motion

# An h so small that its square vanishes: the imaginary part of f(x + i h v) is h f'(x) v, to rounding.
COMPLEX_STEP = 1e-100
BISECTIONS = 12
# The logarithm of a share of 0: finite, for the integrator's sake, and too low for any payoff to raise.
ABSENT = -1e30

FIRST, END, EQUATION = range(3)


class Tables(NamedTuple):
    """A game and its dynamics, as arrays."""

    payoffs: np.ndarray
    """For each population, its payoff table with its own axis last, flattened."""
    numbers: np.ndarray
    """For each population, the parameters of its equation."""
    players: np.ndarray
    """For each player, the FIRST and the END of its population's shares, and its EQUATION."""


def all_motions(x: np.ndarray, tables: Tables, scratch: np.ndarray, out: np.ndarray) -> None:
    """Evaluate every population's equation. `scratch` has room for the shares and the others' profiles."""
    for player in range(len(tables.payoffs)):
        first, end = tables.players[player, FIRST], tables.players[player, END]
        u, chances = scratch[first:end], scratch[len(x) :]
        profiles = _chances_of_others(x, tables.players, player, chances)
        weigh_rows(chances[:profiles], tables.payoffs[player], u)
        motion(tables.players[player, EQUATION], tables.numbers[player], x[first:end], u, out[first:end])


def weigh_rows(weights: np.ndarray, table: np.ndarray, out: np.ndarray) -> None:
    """out = weights @ table, for a flattened table. Taking four rows at once saves most writes to memory."""
    n, grouped = len(out), len(weights) // 4 * 4
    for i in range(n):
        out[i] = 0
    for j in range(0, grouped, 4):
        a, b, c, d = table[j * n :], table[(j + 1) * n :], table[(j + 2) * n :], table[(j + 3) * n :]
        wa, wb, wc, wd = weights[j], weights[j + 1], weights[j + 2], weights[j + 3]
        for i in range(n):
            out[i] += wa * a[i] + wb * b[i] + wc * c[i] + wd * d[i]
    for j in range(grouped, len(weights)):
        for i in range(n):
            out[i] += weights[j] * table[j * n + i]


def _chances_of_others(x: np.ndarray, players: np.ndarray, player: int, out: np.ndarray) -> int:
    """Write the chance of each profile of the other players' actions, and return how many there are."""
    out[0], profiles = 1, 1
    for other in range(len(players) - 1, -1, -1):
        if other != player:
            first, actions = players[other, FIRST], players[other, END] - players[other, FIRST]
            for action in range(actions - 1, -1, -1):
                for profile in range(profiles):
                    out[action * profiles + profile] = x[first + action] * out[profile]
            profiles *= actions
    return profiles


def _shares(state: np.ndarray, tables: Tables, x: np.ndarray) -> None:
    """Write the shares that a state stands for. Rescaling keeps errors from growing off the simplex."""
    for player in range(len(tables.payoffs)):
        first, end = tables.players[player, FIRST], tables.players[player, END]
        logs, highest, total = tables.players[player, EQUATION] == Equation.GROWTH, -np.inf, 0.0
        for i in range(first, end):
            highest = max(highest, state[i])
        for i in range(first, end):
            share = np.exp(state[i] - highest) if logs else state[i]
            x[i] = share
            total += share
        for i in range(first, end):
            x[i] = x[i] * (1 / total)


def state_velocity(state: np.ndarray, tables: Tables, scratch: np.ndarray, out: np.ndarray) -> None:
    x = scratch[: len(state)]
    _shares(state, tables, x)
    all_motions(x, tables, scratch[len(state) :], out)
    _fade(state, x, tables, out)


def _fade(state: np.ndarray, x: np.ndarray, tables: Tables, out: np.ndarray) -> None:
    """Pull the logarithms under GROWTH towards their mean. They come from the state, as x may underflow."""
    for player in range(len(tables.payoffs)):
        first, end, rate = (
            tables.players[player, FIRST],
            tables.players[player, END],
            tables.numbers[player, 0],
        )
        if rate and tables.players[player, EQUATION] == Equation.GROWTH:
            mean = 0.0
            for i in range(first, end):
                mean += x[i].real * state[i]
            for i in range(first, end):
                if state[i] > ABSENT / 2:
                    out[i] -= rate * (state[i] - mean)


def tangent_velocity(state: np.ndarray, tables: Tables, scratch: np.ndarray, out: np.ndarray) -> None:
    """The velocity of a state that is followed by tangent vectors; `scratch` is complex.

    A tangent vector omits each population's last action, which the others fix. It holds changes in the
    shares or, under GROWTH, in the logarithms of their ratios to the last.
    """
    populations = len(tables.payoffs)
    n = tables.players[populations - 1, END]
    x, moved = scratch[:n], scratch[n : 2 * n]
    _shares(state, tables, x)
    for vector in range(n, len(state), n - populations):
        for player in range(populations):
            first, end = tables.players[player, FIRST], tables.players[player, END]
            logs = tables.players[player, EQUATION] == Equation.GROWTH
            _nudge(x[first:end], state[vector + first - player :], logs)
        all_motions(x, tables, scratch[2 * n :], moved)
        for player in range(populations):
            first, last = tables.players[player, FIRST], tables.players[player, END] - 1
            logs = tables.players[player, EQUATION] == Equation.GROWTH
            reference, fading = (moved[last].imag, tables.numbers[player, 0]) if logs else (0.0, 0.0)
            for i in range(first, last):
                place = vector + i - player
                out[place] = (moved[i].imag - reference) * (1 / COMPLEX_STEP) - fading * state[place]
    for i in range(n):
        out[i] = moved[i].real
    _fade(state, x, tables, out)


def _nudge(x: np.ndarray, tangent: np.ndarray, logs: bool) -> None:
    """Make the imaginary part of one population's shares a tiny step along the tangent vector."""
    last, total = len(x) - 1, 0.0
    for i in range(last):
        total += tangent[i] * (x[i].real if logs else 1.0)
    for i in range(len(x)):
        if logs:
            change = x[i].real * ((tangent[i] if i < last else 0.0) - total)
        else:
            change = tangent[i] if i < last else -total
        x[i] = complex(x[i].real, COMPLEX_STEP * change)


def follow_best_replies(x: np.ndarray, steps: int, step: float, tables: Tables, scratch: np.ndarray) -> None:
    """Move x straight towards its best replies for this many steps, with at most one turn within each."""
    n = len(x)
    target, reached, reply, spare = scratch[:n], scratch[n : 2 * n], scratch[2 * n : 3 * n], scratch[3 * n :]
    _try_moving(x, x, 0.0, tables, spare, reached, target)
    for _ in range(steps):
        if not _try_moving(x, target, step, tables, spare, reached, reply):
            turn, uncertainty = step, step
            for _ in range(BISECTIONS):
                uncertainty /= 2
                if not _try_moving(x, target, turn - uncertainty, tables, spare, reached, reply):
                    turn -= uncertainty
            _try_moving(x, target, turn, tables, spare, x, target)
            _try_moving(x, target, step - turn, tables, spare, reached, reply)
        for i in range(n):
            x[i], target[i] = reached[i], reply[i]


def _try_moving(
    x: np.ndarray,
    target: np.ndarray,
    time: float,
    tables: Tables,
    scratch: np.ndarray,
    reached: np.ndarray,
    reply: np.ndarray,
) -> bool:
    """Write where x is after moving to the target for this long, and the best reply there. Is it the same?"""
    n, share, same = len(x), -np.expm1(-time), True
    for i in range(n):
        moved = x[i] + share * (target[i] - x[i])
        reached[i] = moved if moved > 1e-200 else 0.0  # Far smaller numbers are slow to multiply.
    all_motions(reached, tables, scratch[n:], scratch[:n])
    for i in range(n):
        best = reached[i] + scratch[i]
        same &= abs(best - target[i]) < 1e-9
        reply[i] = best
    return same
