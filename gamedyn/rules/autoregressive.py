"""Strategies that are linear in the last few signed outcomes, which `two_actions` defines."""

import math
from typing import Annotated, Any, Literal

import numpy as np

from gamedyn.engine.blocks import anywhere
from gamedyn.engine.lanes import Frame, Lanes, State, Vector, dot, fma, given, total, where
from gamedyn.errors import GamedynError
from gamedyn.parameters import About
from gamedyn.rules.choices import flushed
from gamedyn.rules.regularisers import project
from gamedyn.rules.rule import Seat
from gamedyn.rules.two_actions import _TwoActionRule, play_signed, signed_outcome, stake

NEVER_LEARNS = 1e100  # a penalty that stands for infinity
UNLEARNT = 1e-50  # more than that penalty lets a prediction move

Lags = Annotated[int, About("how many of the last outcomes it weighs", at_least=1, at_most=1000)]
Ball = Annotated[
    Literal["l1", "euclidean"], About("the weights: l1 norm at most 1, or length at most 1 / sqrt(recall)")
]


def push(recent: Vector, outcome: Lanes) -> None:
    """Put the outcome first, and drop the oldest."""
    for j in range(len(recent) - 1, 0, -1):
        recent[j] = recent[j - 1]
    recent[0] = outcome


class LookBack(_TwoActionRule):
    """Projected gradient descent on strategies that copy or oppose recent outcomes. With W the last k signed
    outcomes, it plays f = theta . W, sees z, and projects theta - eta z W onto the ball.

    The signed outcome z is action 0's loss less action 1's, scaled to [-1, 1], and action 0 has probability
    (1 + f) / 2. For a ball of radius R, eta = R / sqrt(k t), where t is the round or, with tuning=fixed, the
    length of the run.
    """

    guarantee = "Regret against look-back strategies O(sqrt(k / t))"
    examples = ("look-back(recall=2, ball=euclidean, tuning=fixed)",)

    recall: Lags = 3
    ball: Ball = "l1"
    tuning: Annotated[Literal["time-varying", "fixed"], About("how the step size is chosen")] = "time-varying"

    @property
    def needs_horizon(self) -> bool:
        return self.tuning == "fixed"

    def memory(self, seat: Seat) -> dict[str, Any]:
        k = self.recall
        return {
            "stake": stake(self.name, seat),
            "on_l1": self.ball == "l1",
            "radius": 1.0 if self.ball == "l1" else 1 / math.sqrt(k),
            "horizon": float(seat.horizon or math.nan),
            "theta": State(k),
            "recent": State(k),
            "sizes": State(k, scratch=True),
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        play_signed(p, dot(me.theta, me.recent))

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        z = signed_outcome(loss, me.stake)
        eta = me.radius / math.sqrt(me.recall * (me.horizon if given(me.horizon) else me.t))
        for j in range(me.recall):
            me.theta[j] = fma(-eta * z, me.recent[j], me.theta[j])
        if me.on_l1:
            _onto_l1_ball(me)
        else:
            shrink = me.radius / max(math.sqrt(dot(me.theta, me.theta)), me.radius)
            for j in range(me.recall):
                me.theta[j] = flushed(shrink * me.theta[j])
        push(me.recent, z)


def _onto_l1_ball(me: Frame) -> None:
    """From outside the ball, the nearest point has the same signs, and sizes projected onto the simplex."""
    for j in range(me.recall):
        me.sizes[j] = abs(me.theta[j])
    outside = total(me.sizes) > 1
    if not anywhere(outside):
        return
    project(me.sizes)
    for j in range(me.recall):
        me.theta[j] = where(outside, where(me.theta[j] < 0, -me.sizes[j], me.sizes[j]), me.theta[j])


class LeastSquares(_TwoActionRule):
    """Predict the signed outcome by ridge regression on x = (1, the last k outcomes) / sqrt(k + 1), and bet
    against the prediction w . x, where w = shift + (X'X + penalty I)^-1 X'Y over the earlier rounds.

    The signed outcome is action 0's loss less action 1's, scaled to [-1, 1]. The centred form has
    Y - X shift for Y, so that w minimises |Y - X w|^2 + penalty |w - shift|^2. The linear response plays
    action 0 with probability (1 - prediction) / 2, and the best response plays the action predicted to be
    better.
    """

    guarantee = "None on its own: least-squares-grid competes with a family of these"
    examples = ("least-squares(recall=1, penalty=0.1, shift=[0, 1], form=centred, response=best)",)

    recall: Annotated[int, About("how many of the last outcomes it weighs", at_least=0, at_most=1000)] = 2
    penalty: Annotated[float, About("the ridge penalty", at_least=1e-9, at_most=NEVER_LEARNS)] = 1.0
    shift: Annotated[tuple[float, ...] | None, About("recall + 1 first weights; by default 0")] = None
    form: Annotated[Literal["shifted", "centred"], About("whether the fit allows for the shift")] = "shifted"
    response: Annotated[Literal["linear", "best"], About("how it acts on its prediction")] = "linear"

    def check(self) -> None:
        if self.shift is not None and len(self.shift) != self.recall + 1:
            raise GamedynError(
                f"least-squares: shift has {len(self.shift)} weights. Give {self.recall + 1}: one for the "
                "constant, and one for each outcome recalled."
            )

    def memory(self, seat: Seat) -> dict[str, Any]:
        size = self.recall + 1
        scale = 1 / math.sqrt(size)
        features = State(size, fill=scale * (np.arange(size) == 0))
        return ridge_memory([self.penalty], np.array([self.shift or np.zeros(size)], float)) | {
            "stake": stake(self.name, seat),
            "scale": scale,
            "best_responds": self.response == "best",
            "centred": self.form == "centred",
            "features": features,
            "recent": features[1:],
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        """With A = X'X + penalty I, the centred w is A^-1 X'Y + penalty A^-1 shift."""
        for f in range(len(me.penalties)):
            for i in range(len(me.features)):
                me.gain[f, i] = dot(me.inverse[f, i], me.features)
            me.fitted[f] = dot(me.weights[f], me.features)
            for s in range(len(me.shifts)):
                shift = me.shifts[s]
                moved = me.penalties[f] * dot(me.gain[f], shift) if me.centred else dot(me.features, shift)
                prediction = me.fitted[f] + moved
                if me.best_responds:
                    prediction = where(prediction > UNLEARNT, 1.0, where(prediction < -UNLEARNT, -1.0, 0.0))
                play_signed(p[2 * (f * len(me.shifts) + s) :], -prediction)

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        """One step of recursive least squares, by the Sherman-Morrison formula."""
        z, size = signed_outcome(loss, me.stake), len(me.features)
        for f in range(len(me.penalties)):
            gain, error = me.gain[f], z - me.fitted[f]
            damping = 1 / (1 + dot(gain, me.features))
            for i in range(size):
                me.weights[f, i] = fma(gain[i] * damping, error, me.weights[f, i])
                for j in range(size):
                    me.inverse[f, i, j] = fma(gain[i] * gain[j], -damping, me.inverse[f, i, j])
        if size > 1:
            push(me.recent, me.scale * z)


def ridge_memory(penalties: list[float], shifts: np.ndarray) -> dict[str, Any]:
    """The fields with which `least-squares` writes a strategy for each penalty and shift, end to end. The
    shifts share each penalty's fit."""
    fits, size = len(penalties), shifts.shape[1]
    return {
        "penalties": np.array(penalties),
        "shifts": shifts,
        "weights": State(fits, size),  # A^-1 X'Y
        "inverse": State(fits, size, size, fill=np.eye(size) / np.reshape(penalties, (-1, 1, 1))),
        "gain": State(fits, size),
        "fitted": State(fits),
    }
