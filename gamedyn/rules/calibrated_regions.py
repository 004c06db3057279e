"""A forecaster that is calibrated on each best-response region, for any number of outcomes."""

from typing import Any

import numpy as np

from gamedyn.engine.blocks import anywhere, copy_where, spanned
from gamedyn.engine.lanes import Frame, Lanes, State, Vector, add_at, dot, fma, play, random, take, where
from gamedyn.engine.sampling import sample
from gamedyn.equilibria.nash.minimax import minimax
from gamedyn.rules.forecasting import Forecaster, own_losses
from gamedyn.rules.rule import Seat
from gamedyn.rules.stationary import LEAK, stationary

THINNEST_REGION = 1e-10  # as a share of the payoff range
INSIDE = 1e-9  # how much further than its region's boundary a forecast is pulled, to settle ties
MAX_LANE_OUTCOMES = 128  # past this, choosing each lane's forecast costs more than lanes save


class RegionCalibrated(Forecaster):
    """Best-respond to a forecast that is calibrated on each best-response region: over the rounds in which
    an action is played, the mean forecast approaches the mean outcome. Theorem 6.4 uses no more than that.

    Each region holds one forecast at a time. Its k-th lasts for k^2 uses, and the next is the mean of their
    outcomes, pulled into the region along a line to its centre. So the forecasts add up to the outcomes,
    but for the last block and the pulls. The region is drawn from the stationary distribution of the rates
    R_ij <- max(R_ij + loss_i - loss_j, 0), updated when i is played. This keeps the regret of every block
    at O(sqrt(t)), so the pulls vanish too, and the error in each region is O(t^(-1/6)) at worst.

    An action that is never the only best response is not played, except for the first of identical ones.
    """

    guarantee = "Calibrated on each best-response region; internal regret O(sqrt(N / t))"
    source = "Section 6.6, Theorem 6.4"

    def fits_lanes(self, seat: Seat) -> bool:
        return len(own_losses(seat)) <= MAX_LANE_OUTCOMES

    def memory(self, seat: Seat) -> dict[str, Any]:
        table = own_losses(seat)
        replies, centres = _regions(table)
        regions, outcomes = centres.shape
        return {
            "replies": replies.astype(float),
            "centres": centres,
            "reply_losses": np.ascontiguousarray(table[:, replies].T),
            "centre_losses": centres @ table[:, replies],
            "forecast": State(outcomes),
            "held": State(regions, outcomes, fill=centres),
            "counts": State(regions * outcomes),
            "block": State(regions, fill=1.0),
            "uses": State(regions),
            "regret": State(regions, regions),
            "rate": State(regions, regions, scratch=True),
            "chances": State(regions, scratch=True),
            "suffered": State(regions, scratch=True),
            "region": State(),
            "shown": State(fill=-1.0),  # the region whose forecast is in `forecast`
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        for i in range(len(me.replies)):
            for j in range(len(me.replies)):
                me.rate[i, j] = me.regret[i, j] + LEAK
        stationary(me.rate, me.chances)
        me.region = sample(me.chances, random(me))
        if anywhere(me.shown != me.region):
            me.shown = me.region
            for i in spanned(me.region):
                copy_where(me.region == i, me.held[i], me.forecast)
        play(p, take(me.replies, me.region))

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        add_at(me.counts, fma(me.region, len(me.forecast), me.others), 1.0)
        for j in range(len(me.replies)):
            me.suffered[j] = take(me.reply_losses[j], me.others)
        for i in spanned(me.region):
            used, own = where(me.region == i, 1.0, 0.0), me.suffered[i]
            for j in range(len(me.replies)):
                me.regret[i, j] = max(fma(used, own - me.suffered[j], me.regret[i, j]), 0.0)
            me.uses[i] += used
            due = me.uses[i] == me.block[i] * me.block[i]
            if anywhere(due):
                _renew_forecast(me, i, due)


def _renew_forecast(me: Frame, i: int, due: Lanes) -> None:
    counts, uses, pull = me.counts[i * len(me.forecast) :][: len(me.forecast)], me.uses[i], 0.0
    own = dot(counts, me.reply_losses[i])
    for j in range(len(me.replies)):
        if j != i:
            excess = (own - dot(counts, me.reply_losses[j])) / uses
            margin = me.centre_losses[i, j] - me.centre_losses[i, i]
            pull = max(pull, where(excess >= 0, min(excess / (excess + margin) + INSIDE, 1.0), 0.0))
    for y in range(len(counts)):
        me.held[i, y] = where(due, (1 - pull) * counts[y] / uses + pull * me.centres[i, y], me.held[i, y])
        counts[y] = where(due, 0.0, counts[y])
    me.uses[i], me.block[i], me.shown = where(due, 0.0, uses), me.block[i] + where(due, 1.0, 0.0), -1.0


def _regions(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Actions whose regions cover the simplex, and for each the forecast at which it wins by the most."""
    losses = table / (table.max() or 1)
    centres = dict.fromkeys(range(table.shape[1]), np.full(len(table), 1 / len(table)))
    for i in reversed(range(table.shape[1])):
        if rivals := [j for j in centres if j != i]:
            lead = losses[:, rivals] - losses[:, [i]]
            solution = minimax((lead / (abs(lead).max() or 1) + 1) / 2)
            centres[i] = solution[0] if solution else np.eye(1, len(lead), lead.min(axis=1).argmax())[0]
            if (centres[i] @ lead).min() <= THINNEST_REGION:
                del centres[i]
    return np.array(list(centres)), np.array(list(centres.values()))
