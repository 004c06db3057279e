"""Updates that are held away from the boundary of the simplex, by a pull or by a floor."""

from typing import Annotated, Any

import numpy as np

from gamedyn.engine.lanes import Frame, Vector, copy, dot, fma, given, softmax
from gamedyn.errors import GamedynError
from gamedyn.parameters import About
from gamedyn.rules.choices import TINY, explore
from gamedyn.rules.regularisers import project
from gamedyn.rules.rule import Rule, Seat

TEMPERATURE = 0.05  # the default alpha, over the payoff range


class MagneticMirrorDescent(Rule):
    """Hedge with a pull towards the uniform strategy: p_i becomes proportional to
    (p_i exp(eta u_i)) ** (1 / (1 + eta alpha)), where u_i is what action i would have paid.

    Its rest points are the logit equilibria of precision 1 / alpha.
    """

    family = "Regularised and optimistic"
    guarantee = "With a small step, expected play converges to the logit equilibrium of a zero-sum game"
    source = "Sokota, D'Orazio, Kolter, Loizou, Lanctot, Mitliagkas, Brown and Kroer, 2023"
    examples = ("magnetic-mirror-descent(alpha=0.5, eta=0.1)",)
    takes_start = True

    alpha: Annotated[float | None, About("strength of the pull; by default range / 20", above=0)] = None
    eta: Annotated[float | None, About("step size; by default alpha / range^2", above=0)] = None

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {"score": seat.prior.map(lambda p: np.log(np.maximum(p, TINY)))}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        copy(me.score, p)
        softmax(p)

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        alpha = me.alpha / me.unit if given(me.alpha) else TEMPERATURE
        eta = me.eta * me.unit if given(me.eta) else alpha
        kept = 1 / fma(eta, alpha, 1.0)
        for i in range(me.n):
            me.score[i] = kept * fma(-eta, loss[i] + TINY, me.score[i])


class ProjectedReplicator(Rule):
    """Take one Euler step of the replicator dynamics, to p_i + eta p_i (u_i - <p, u>), and play the nearest
    strategy that gives every action at least the probability `floor`."""

    family = "Regularised and optimistic"
    guarantee = "None with a fixed step; it follows the replicator dynamics as the step and the floor shrink"
    source = "Lanctot, Zambaldi, Gruslys, Lazaridou, Tuyls, Pérolat, Silver and Graepel, 2017"
    examples = ("projected-replicator(eta=0.5, floor=0.05)",)
    takes_start = True

    eta: Annotated[float | None, About("step size; by default 0.01 / range", above=0)] = None
    floor: Annotated[float, About("the least probability of each action", at_least=0, below=1)] = 1e-6

    def memory(self, seat: Seat) -> dict[str, Any]:
        if seat.n * self.floor >= 1:
            raise GamedynError(
                f"{self.name}: {seat.n} actions cannot each have more than floor={self.floor:g}. "
                f"Keep it below 1/{seat.n}."
            )
        # The strategy is the floor plus a share of this point of the simplex.
        point = seat.prior.map(lambda p: (p - self.floor) / (1 - seat.n * self.floor))
        return {"point": point}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        project(me.point)
        copy(me.point, p)
        explore(p, me.n * me.floor)

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        eta = me.eta * me.unit if given(me.eta) else 0.01
        mean, stretch = dot(me.strategy, loss), 1 / (1 - me.n * me.floor)
        for i in range(me.n):
            me.point[i] = stretch * (me.strategy[i] * fma(eta, mean - loss[i], 1.0) - me.floor)
