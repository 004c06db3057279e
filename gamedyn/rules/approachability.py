"""Steering the average of a vector loss towards a convex set, and steering it away."""

import math
from typing import Annotated, Any, Literal

import numpy as np

from gamedyn.engine.blocks import anywhere, copy_where, spanned
from gamedyn.engine.lanes import (
    Frame,
    Lanes,
    State,
    Vector,
    copy,
    dot,
    exp,
    fill,
    fma,
    largest,
    log,
    random,
    take,
    where,
)
from gamedyn.errors import GamedynError
from gamedyn.games.vector import Orthant, Target, VectorGame, regret_vectors
from gamedyn.parameters import About
from gamedyn.rules.forecasting import own_losses
from gamedyn.rules.matrix_game import matrix_game_memory, solve
from gamedyn.rules.rule import Feedback, Rule, Seat

DISTANCE, POLYNOMIAL, EXPONENTIAL = range(3)
POTENTIALS = {"distance": DISTANCE, "polynomial": POLYNOMIAL, "exponential": EXPONENTIAL}
MAX_LANE_PAYOFFS = 400  # past this, the tableaux of a whole block no longer fit in the cache
MAX_SWEEPS = 10_000
PROBES, PROBE_SWEEPS = 1000, 100
ROUNDING = 1e-12  # this and the next two are shares of the largest loss
LEAST_MARGIN = 1e-9
CANCELLATION = 1e-14


class _Steering(Rule, abstract=True):
    family = "Calibration and approachability"
    feedback = Feedback.STANDARD_MONITORING
    # The sums of the losses before this round, this round's actions, and the half-space normal . x <= offset
    # that the opponent's strategy `escape` exceeds by the widest margin so far.
    reports = ("realised", "expected", "action", "others", "normal", "offset", "margin", "escape")

    target: Annotated[Target, About("the convex set: orthant, half-space, ball or polytope")] = Orthant()

    def fits_lanes(self, seat: Seat) -> bool:
        return own_losses(seat).size <= MAX_LANE_PAYOFFS

    def steering_memory(self, vectors: np.ndarray, opponent_actions: int) -> dict[str, Any]:
        """Memory for a table indexed by the others' joint action, the player's own, and the component."""
        outcomes, n, dimension = vectors.shape
        faces = self.target.faces(dimension)
        used = faces.normals != 0
        return matrix_game_memory(n, outcomes) | {
            "components": np.ascontiguousarray(vectors.reshape(-1, dimension).T),
            "size": float(np.linalg.norm(vectors, axis=-1).max() or 1),
            "normals": faces.normals,
            "supports": np.column_stack([used.argmax(axis=1), dimension - used[:, ::-1].argmax(axis=1)]),
            "is_box": len(used) == 1 or bool((used.sum(axis=1) == 1).all() and _all_differ(faces.normals)),
            "offsets": faces.offsets,
            "radius": faces.radius,
            "weights": State(len(faces.offsets)),
            "escape": State(opponent_actions),
            **{name: State(dimension) for name in ("realised", "expected", "mean", "away", "normal")},
            **{name: State() for name in ("offset", "margin")},
        }

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        row = me.others * me.n
        for k in range(len(me.realised)):
            me.realised[k] += take(me.components[k], row + me.action)
        for j in spanned(me.others):
            met = me.others == j
            if anywhere(met):
                for k in range(len(me.expected)):
                    me.expected[k] += where(met, dot(me.strategy, me.components[k, j * me.n :]), 0.0)


def _all_differ(normals: np.ndarray) -> bool:
    return len(np.unique(normals, axis=0)) == len(normals)


class Blackwell(_Steering):
    """Approach a convex target with the average of a vector loss: play the minimax strategy of the game
    a . loss(i, j), where a is the gradient of a potential at the average so far.

    The default potential, the squared distance, gives Blackwell's strategy. The others sum a function of
    the amount z >= 0 by which the average exceeds each of its faces: z^power, or exp(eta z) - 1 - eta z.
    A ball has one face, so for it they all agree. Inside the target, the last strategy is kept.

    With no `losses`, the vector is the player's regret in the game being played, in the game's units.
    Unlike the draft, this allows unbounded targets, and losses outside the unit ball.
    """

    guarantee = "The expected average is within 2 / sqrt(t) of an approachable target in the unit ball"
    source = "Sections 6.7 and 6.8, Theorems 6.5 and 6.6, Exercise 6.23"
    examples = (
        "blackwell(average=realised, potential=polynomial, power=4)",
        "blackwell(losses=[[[1, 0], [0, 0]], [[0, 0], [0, 1]]], target=ball(centre=[0.5, 0.5], radius=0.6))",
    )
    plays = "games of the shape of its losses, if it is given any"
    takes_start = True

    losses: Annotated[
        VectorGame | None, About("a vector for each own action and joint action of the others")
    ] = None
    average: Annotated[Literal["expected", "realised"], About("the average that it steers")] = "expected"
    potential: Annotated[Literal["distance", "polynomial", "exponential"], About("the potential")] = (
        "distance"
    )
    power: Annotated[float | None, About("of the polynomial potential; by default 3", at_least=2)] = None
    eta: Annotated[float | None, About("of the exponential one; by default 1 / largest loss", above=0)] = None

    def check(self) -> None:
        for name, potential in ("power", "polynomial"), ("eta", "exponential"):
            if getattr(self, name) is not None and self.potential != potential:
                raise GamedynError(f"{self.name}: {name} has no effect here. Add potential={potential}.")

    def memory(self, seat: Seat) -> dict[str, Any]:
        table = own_losses(seat)
        if self.losses is None:
            vectors = regret_vectors(table.T * seat.scale.unit.fill)
        else:
            vectors = _fitted(self.name, self.losses, table.T.shape)
        memory = self.steering_memory(vectors.transpose(1, 0, 2), len(table))
        return memory | {
            "on_realised": self.average == "realised",
            "shape": DISTANCE if memory["radius"] else POTENTIALS[self.potential],
            "power": self.power or 3.0,
            "eta": self.eta or 1 / memory["size"],
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        if me.t == 1:
            copy(me.first_strategy, p)
        _take_mean(me, me.realised if me.on_realised else me.expected)
        outside = _project(me, MAX_SWEEPS) if me.shape == DISTANCE else _weigh_faces(me)
        if anywhere(outside):
            bound = _half_space(me, outside)
            _write_game(me)
            solve(me, 1.0, outside, p)
            _note_margin(me, outside, _least_loss(me, me.counter, 1, me.n) - bound, bound, me.counter)


class BlackwellAdversary(_Steering):
    """Keep the other player's average vector loss from a target: play the maximin strategy of the game
    a . loss(i, j), where a points from the target to the realised average.

    Before the first round it searches at random for a half-space that holds the target and is not
    approachable. Once it has one, from the search or from play, it keeps to that one's strategy. Until then,
    it plays uniformly while the average is inside the target.
    """

    guarantee = "Having found a separating half-space, it keeps the average out by that one's margin"
    source = "Section 6.7, Lemma 6.3"
    examples = (
        "blackwell-adversary(losses=[[[1, 0], [0, 0]], [[0, 0], [0, 1]]], target=orthant(corner=0.2))",
    )
    plays = "games of the shape of its losses"

    losses: Annotated[VectorGame, About("a vector for each action of the other player and each of its own")]

    def memory(self, seat: Seat) -> dict[str, Any]:
        vectors = _fitted(self.name, self.losses, own_losses(seat).shape)
        return self.steering_memory(vectors, seat.n) | {"best_probe": State(self.losses.dimension)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        searching, widest = me.t == 1, -math.inf
        for probe in range(PROBES if searching else int(anywhere(me.margin == 0))):
            if searching:
                _place_probe(me, probe)
            else:
                _take_mean(me, me.realised)
            fill(p, 1 / me.n)
            outside = _project(me, PROBE_SWEEPS if searching else MAX_SWEEPS) & (searching | (me.margin == 0))
            if anywhere(outside):
                bound = _half_space(me, outside)
                _write_game(me)
                solve(me, -1.0, outside, p)
                margin = where(outside, _least_loss(me, p, me.n, 1) - bound, -math.inf)
                _note_margin(me, outside, margin, bound, p)
                copy_where(margin > widest, me.mean, me.best_probe)
                widest = max(widest, margin)
        copy_where(me.margin > 0, me.escape, p)


def _place_probe(me: Frame, probe: int) -> None:
    """Pretend that the average is far away: anywhere at first, then ever nearer to the best such point."""
    narrowing = max(2 * probe / PROBES - 1, 0.0)
    reach = 8 * (me.size + me.radius) * exp(-12 * narrowing)
    for k in range(len(me.mean)):
        me.mean[k] = (me.best_probe[k] if narrowing else 0.0) + reach * (2 * random(me) - 1)
    fill(me.weights, 0.0)


def _fitted(rule: str, game: VectorGame, shape: tuple[int, ...]) -> np.ndarray:
    if game.shape != shape:
        raise GamedynError(
            f"{rule}: the losses are for {game.shape[0]} actions against {game.shape[1]}, but this seat has "
            f"{shape[0]} against {shape[1]}. Give a table of shape ({shape[0]}, {shape[1]}, m)."
        )
    return game.losses


def _take_mean(me: Frame, sums: Vector) -> None:
    share = 1 / max(me.t - 1, 1)
    for k in range(len(sums)):
        me.mean[k] = sums[k] * share


def _support(me: Frame, face: int) -> range:
    """The coordinates outside which a face's normal is 0."""
    return range(me.supports[face, 0], me.supports[face, 1])


def _add_normal(me: Frame, face: int, weight: Lanes) -> None:
    for k in _support(me, face):
        me.away[k] = fma(weight, me.normals[face, k], me.away[k])


def _combine_normals(me: Frame) -> None:
    fill(me.away, 0.0)
    for f in range(len(me.weights)):
        _add_normal(me, f, me.weights[f])


def _excess(me: Frame, face: int) -> Lanes:
    """How far the mean, less `away`, lies beyond a face."""
    excess = -me.offsets[face]
    for k in _support(me, face):
        excess = fma(me.normals[face, k], me.mean[k] - me.away[k], excess)
    return excess


def _weigh_by_excess(me: Frame) -> None:
    fill(me.away, 0.0)
    for f in range(len(me.weights)):
        me.weights[f] = max(_excess(me, f), 0.0)


def _project(me: Frame, sweeps: int) -> Lanes:
    """Set `away` to the mean less its projection on the faces' polytope. False inside the target.

    The faces of a box do not interfere. Otherwise this is Hildreth's method: adjust one face's multiplier at
    a time, starting from the last round's.
    """
    if me.is_box:
        _weigh_by_excess(me)
    else:
        _combine_normals(me)
        moved = math.inf
        for _ in range(sweeps):
            going, moved = moved > ROUNDING * me.size, 0.0
            if not anywhere(going):
                break
            for f in range(len(me.weights)):
                change = where(going, max(_excess(me, f), -me.weights[f]), 0.0)
                if anywhere(change != 0):
                    me.weights[f] += change
                    moved = max(moved, abs(change))
                    _add_normal(me, f, change)
    _combine_normals(me)
    return math.sqrt(dot(me.away, me.away)) > me.radius + ROUNDING * me.size


def _weigh_faces(me: Frame) -> Lanes:
    """Set `away` along the gradient of a potential that sums over faces. False if it is 0."""
    _weigh_by_excess(me)
    top = max(largest(me.weights), ROUNDING * me.size)
    for f in range(len(me.weights)):
        z = me.weights[f]
        if anywhere(z > 0):
            if me.shape == POLYNOMIAL:
                slope = exp((me.power - 1) * log(z / top))
            else:
                slope = exp(me.eta * (z - top)) * _one_less_exp(me.eta * z) / _one_less_exp(me.eta * top)
            me.weights[f] = where(z > 0, slope, 0.0)
    _combine_normals(me)
    return (top > ROUNDING * me.size) & (dot(me.away, me.away) > 0)


def _one_less_exp(x: Lanes) -> Lanes:
    return where(x > 1e-5, 1 - exp(-x), x * (1 - x / 2))


def _half_space(me: Frame, outside: Lanes) -> Lanes:
    """Make `away` a unit vector a, and return a bound c such that a . x <= c throughout the target."""
    scale = where(outside, 1 / math.sqrt(dot(me.away, me.away)), 0.0)
    for k in range(len(me.away)):
        me.away[k] *= scale
    bound = 0.0
    for f in range(len(me.weights)):
        # Opposite faces may nearly cancel, and rounding must not then pass for a margin.
        bound += me.weights[f] * (me.offsets[f] + CANCELLATION * (abs(me.offsets[f]) + me.size))
    return bound * scale + me.radius


def _write_game(me: Frame) -> None:
    """The losses a . loss(i, j)."""
    game = me.game
    fill(game, 0.0)
    for k in range(len(me.away)):
        a = me.away[k]
        if anywhere(a != 0):
            for entry in range(len(game)):
                game[entry] = fma(a, me.components[k, entry], game[entry])


def _least_loss(me: Frame, escape: Vector, reply_stride: int, escape_stride: int) -> Lanes:
    """The loss of the approaching player's best reply to its opponent's strategy. The strides say how far
    apart each one's actions lie in `me.game`."""
    least = math.inf
    for i in range(len(me.game) // len(escape)):
        loss = 0.0
        for j in range(len(escape)):
            loss = fma(escape[j], me.game[i * reply_stride + j * escape_stride], loss)
        least = min(least, loss)
    return least


def _note_margin(me: Frame, outside: Lanes, margin: Lanes, bound: Lanes, escape: Vector) -> None:
    """Keep this half-space if the opponent's strategy exceeds it by the widest margin so far."""
    wider = outside & (margin > max(me.margin, LEAST_MARGIN * me.size))
    if anywhere(wider):
        me.margin, me.offset = where(wider, margin, me.margin), where(wider, bound, me.offset)
        copy_where(wider, me.away, me.normal)
        copy_where(wider, escape, me.escape)
