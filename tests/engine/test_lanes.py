"""The arithmetic and the random numbers that kernels use."""

import math

import numpy as np
import pytest
from scipy import stats

from gamedyn.engine import counts, lanes, sampling
from gamedyn.engine.machine import Machine
from gamedyn.engine.memory import Counter, State, step
from gamedyn.engine.streams import keys, random_strategies


def evaluate(kernel, width, out, replicates=None, **fields):
    machine = Machine(step(kernel, out=out, key=keys(0, ("test",)), draws=Counter(), **fields), width)
    machine.reset(np.arange(width) if replicates is None else replicates)
    machine.run()
    return machine.view(out).copy()


def functions(me):
    for i in range(len(me.x)):
        me.out[0, i] = lanes.exp(me.x[i])
        me.out[1, i] = lanes.log(me.out[0, i])
        me.out[2, i] = lanes.random(me)
        me.out[3, i] = sampling.normal(me)


@pytest.fixture(scope="module")
def computed():
    x = np.concatenate([np.linspace(-599, 700, 5000), np.linspace(-1, 1, 5000), [0.0]])
    fields = {"out": State(4, len(x)), "x": State(len(x), fill=x)}
    return x, evaluate(functions, 16, **fields), evaluate(functions, 1, replicates=np.array([5]), **fields)


def test_exp_and_log_are_as_accurate_as_their_arguments(computed):
    x, (exp, log, _, _), _ = computed
    assert (np.abs(exp[:, 0] / np.exp(x) - 1) <= 2e-15 * (1 + np.abs(x))).all()
    np.testing.assert_allclose(log[:, 0], np.log(exp[:, 0]), rtol=1e-15, atol=1e-300)
    assert exp[-1, 0] == 1 and log[-1, 0] == 0


def test_a_lane_has_the_bits_of_a_single_run(computed):
    _, wide, single = computed
    np.testing.assert_array_equal(wide[..., 5], single[..., 0])


def test_draws_have_their_distributions_and_no_correlation(computed):
    _, (_, _, uniform, normal), _ = computed
    assert stats.kstest(uniform.ravel(), "uniform").pvalue > 1e-3
    assert stats.kstest(normal.ravel(), "norm").pvalue > 1e-3
    lanes_and_lags = np.hstack([uniform[1:], uniform[:-1]])
    assert np.abs(np.corrcoef(lanes_and_lags.T) - np.eye(32)).max() < 4.5 / math.sqrt(len(uniform))


def binomials(me):
    for i in range(len(me.out)):
        me.out[i] = counts.binomial(me, me.n, me.p)


@pytest.mark.parametrize(
    "n, p, law",
    [
        (5, 0.3, stats.binom(5, 0.3)),
        (25, 0.45, stats.binom(25, 0.45)),
        (1000, 0.97, stats.binom(1000, 0.97)),
        (1e12, 3e-12, stats.poisson(3)),
        (1e12, 0.3, stats.norm(3e11, math.sqrt(2.1e11))),
        (1e15, 0.5, stats.norm(5e14, math.sqrt(2.5e14))),
    ],
)
def test_binomial(n, p, law):
    assert_follows(evaluate(binomials, 1, State(200_000), n=float(n), p=p)[:, 0], law)


def splits(me):
    for i in range(len(me.out)):
        lanes.copy(me.urn, me.pool)
        counts.draw_without_replacement(me, me.pool, me.wanted, me.out[i], me.offered)


@pytest.mark.parametrize(
    "urn, wanted, law",
    [
        ([3, 0, 9, 5], 8, stats.hypergeom(17, 9, 8)),
        ([400, 1, 250, 77], 364, stats.hypergeom(728, 250, 364)),
        ([3e11, 0, 5e11, 2e11], 5e11, stats.norm(2.5e11, 2.5e5)),
    ],
)
def test_draws_without_replacement(urn, wanted, law):
    fields = {"pool": State(4), "offered": State(4), "urn": np.array(urn, float), "wanted": float(wanted)}
    drawn = evaluate(splits, 1, State(20_000, 4), **fields)[..., 0]
    assert (drawn.sum(axis=1) == wanted).all() and (drawn <= urn).all()
    assert_follows(drawn[:, 2], law)


def assert_follows(drawn, law):
    edges = np.unique(np.floor(law.ppf(np.linspace(0.002, 0.99, 40))))
    edges = edges[law.cdf(edges) < 1]
    observed = np.bincount(np.searchsorted(edges, drawn), minlength=len(edges) + 1)
    assert stats.chisquare(observed, len(drawn) * np.diff([0, *law.cdf(edges), 1])).pvalue > 1e-3


def test_random_starts_are_uniform_on_the_simplex_whatever_the_block():
    fill = random_strategies(0, ("test",), 4).fill
    starts = fill(np.arange(20_000))
    assert (starts.sum(axis=1) == 1).all()
    assert min(stats.kstest(shares, stats.beta(1, 3).cdf).pvalue for shares in starts.T) > 1e-3
    np.testing.assert_array_equal(fill(np.array([7])), starts[7:8])
