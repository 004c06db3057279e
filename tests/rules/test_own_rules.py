"""Rules that users write in a script or a notebook."""

import math
import random
import warnings

import numpy as np
import pytest
from harness import random_game

import gamedyn as gd
from gamedyn.engine.lanes import State, play
from gamedyn.runs.stage import Stage

GAME = random_game(2, 3, 4)
GREED = 1.0


class MyHedge(gd.Rule):
    eta: float = 0.1

    def memory(self, seat):
        return {"total": gd.lanes.State(seat.n)}

    def choose(me, p):
        for i in range(me.n):
            p[i] = -me.eta * me.unit * me.total[i] * greed()
        gd.lanes.softmax(p)

    def learn(me, loss):
        for i in range(me.n):
            me.total[i] += loss[i]


class Branching(MyHedge):
    def choose(me, p):
        best = 0
        for i in range(me.n):
            if me.total[i] < me.total[best]:
                best = i
        play(p, best)


class Diary(gd.Rule):
    """Hedge from a list of every loss, which cannot be compiled."""

    def choose(me, p):
        if me.t == 1:
            me.seen = [np.zeros(me.n)]
        weights = me.weights(sum(me.seen))
        p[:] = weights / weights.sum()

    def weights(me, totals):
        return np.exp(-0.1 * me.unit * totals)

    def learn(me, loss):
        me.seen.append(loss.copy())


def greed():
    return GREED


def strategies(rule, replicates=12, rounds=50):
    run = gd.simulate(GAME, rule, rounds, replicates, seed=0, threads=1)
    return np.concatenate(run.strategies, axis=-1), Stage(run.setup, range(replicates), 1).width


def test_a_small_class_runs_across_lanes_and_has_a_spelling():
    with warnings.catch_warnings(action="error"):
        mine, width = strategies("my-hedge(eta=0.3)")
    np.testing.assert_allclose(mine, strategies("hedge(eta=0.3)")[0], atol=1e-12)
    assert width > 1


def test_a_rule_that_branches_runs_compiled_one_replicate_at_a_time():
    with warnings.catch_warnings(action="error"):
        mine, width = strategies(Branching)
    np.testing.assert_array_equal(mine, strategies("fictitious-play")[0])
    assert width == 1


def test_plain_python_runs_with_a_warning_and_forgets_between_replicates():
    with pytest.warns(UserWarning, match="diary runs slowly"):
        mine, _ = strategies([Diary(), "hedge(eta=0.1)", Diary()], replicates=3)
        extended = gd.simulate(GAME, Diary, 20, seed=0).extend(30)
    built_in = strategies("hedge(eta=0.1)", replicates=3)[0]
    np.testing.assert_allclose(mine, built_in, atol=1e-12)
    np.testing.assert_allclose(extended.strategies[0][0, -1], built_in[0, -1, :2], atol=1e-12)


def test_the_same_source_runs_uncompiled():
    class Debugged(gd.rules.InternalRegret):
        mode = "python"

    np.testing.assert_allclose(strategies(Debugged, 2)[0], strategies("internal-regret", 2)[0], atol=1e-9)


def test_a_changed_constant_in_a_helper_is_not_served_stale(monkeypatch):
    strategies(MyHedge)
    monkeypatch.setitem(globals(), "GREED", 2.0)
    np.testing.assert_allclose(strategies(MyHedge)[0], strategies("hedge(eta=0.2)")[0], atol=1e-12)


@pytest.mark.filterwarnings("ignore:.*runs slowly")
@pytest.mark.parametrize("feedback, hidden", [("BANDIT", "losses"), ("FULL_INFORMATION", "others")])
def test_feedback_above_the_declared_level_does_not_exist(feedback, hidden):
    class Peek(gd.Rule):
        def choose(me, p):
            p[0] = getattr(me, hidden)

    Peek.feedback = gd.rules.Feedback[feedback]
    with pytest.raises(AttributeError, match=f"me.{hidden} does not exist"):
        strategies(Peek, replicates=1)


def test_an_index_out_of_range_is_caught_before_compiled_code_runs():
    class Clumsy(gd.Rule):
        def choose(me, p):
            p[me.n] = 1.0

    with pytest.raises(IndexError):
        strategies(Clumsy, replicates=1)


def test_a_choice_that_is_no_mixed_strategy_is_an_error():
    class Careless(gd.Rule):
        mode = "python"

        def memory(self, seat):
            return {"score": State(fill=math.nan)}

        def choose(me, p):
            p[:] = me.score

    with pytest.raises(gd.GamedynError, match=r"careless chose \[nan, nan\] in round 1"):
        strategies(Careless, replicates=1)


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(gd.GamedynError, match="built-in"):

        class Hedge(gd.Rule):
            pass


def test_an_untyped_attribute_is_a_parameter_or_a_new_default():
    class Faster(gd.rules.Hedge):
        eta = 0.3

    class Untyped(MyHedge):
        depth = 2

    np.testing.assert_array_equal(strategies(Faster)[0], strategies("hedge(eta=0.3)")[0])
    assert gd.Rule.from_spelling("untyped(depth=3)") == Untyped(depth=3) != Untyped()


@pytest.mark.parametrize("kind", [list[float], np.ndarray])
def test_a_list_of_numbers_reaches_a_compiled_kernel(kind):
    class Weighted(gd.Rule):
        weights: kind

        def choose(me, p):
            gd.lanes.positive_shares(me.weights, p)

    with warnings.catch_warnings(action="error"):
        run = gd.simulate("shapley", "weighted(weights=[1, 1, 2])", 1)
    assert run.strategies[0].tolist() == [[[0.25, 0.25, 0.5]]]
    assert run.description.endswith("weighted(weights=[1.0, 1.0, 2.0])")


def test_an_array_in_memory_that_is_written_runs_in_python_and_says_why():
    class Arrays(MyHedge):
        def memory(self, seat):
            return {"total": np.zeros(seat.n)}

    with pytest.warns(UserWarning, match="declare as a State"):
        mine, _ = strategies(Arrays, 2)
    np.testing.assert_allclose(mine, strategies(MyHedge, 2)[0], atol=1e-12)


def explore(me):
    return np.random.randint(me.n)  # noqa: NPY002


def last_action(me):
    return me.action


@pytest.mark.parametrize(
    "members, message",
    [
        ({"lern": lambda me, loss: None}, "defines lern, which nothing uses. Did you mean learn"),
        ({"update": lambda me, loss: None}, "Did you mean learn"),
        ({"choose": lambda me, p: play(p, explore(me))}, r"draws with randint\(\)"),
        ({"choose": lambda me, p: play(p, random.random() < 0.01)}, r"draws with random\(\)"),
        ({"choose": lambda me, p: play(p, last_action(me))}, "drawn actions"),
        ({"mode": "pyhton"}, "Did you mean 'python'"),
        ({"feedback": "bandit"}, "gd.rules.Feedback"),
        ({"reports": ("totl",), "memory": lambda self, seat: {"total": State()}}, "Did you mean 'total'"),
        ({"memory": lambda self, seat: None}, "Return a dict"),
        ({"memory": lambda self, seat: {"x": State(3, fill=[1, 2])}}, r"cannot start at \[1, 2\]"),
    ],
)
def test_a_slip_gets_one_clear_error(members, message):
    slip = type("Slip", (gd.Rule,), {"__module__": __name__, "choose": lambda me, p: play(p, 0)} | members)
    with pytest.raises(gd.GamedynError, match=message):
        gd.simulate(GAME, slip, 10, play="sampled" if "feedback" in members else "expected")


def test_a_run_is_not_replayed_with_a_rule_that_has_changed(monkeypatch):
    run = gd.simulate(GAME, MyHedge, 20, 12, seed=0, threads=1)
    assert run.extend(5).rounds == 25
    monkeypatch.setitem(globals(), "GREED", 2.0)
    for replay in (run.average_strategies, run.policy_regret, run.history, lambda: run.extend(5)):
        with pytest.raises(gd.GamedynError, match="no longer plays as it did"):
            replay()


def test_a_subclass_is_refused_where_its_kernels_would_go_unused():
    class Forgetful(gd.rules.Hedge):
        def learn(me, loss):
            pass

    with pytest.raises(gd.GamedynError, match="ignores its learn"):
        gd.simulate(GAME, Forgetful(tuning="doubling"), 10)


def test_a_rule_is_not_rehearsed_past_its_horizon():
    class Planner(gd.Rule, abstract=True):
        needs_horizon = True

        def memory(self, seat):
            return {"plan": np.arange(seat.horizon, dtype=float)}

        def choose(me, p):
            gd.lanes.play(p, me.plan[me.t - 1])

    assert gd.simulate("shapley", Planner(), 3).history().actions.tolist() == [[0, 0], [1, 1], [2, 2]]


def test_a_numpy_expression_is_named_as_the_reason_for_python():
    class Vectorised(gd.Rule, abstract=True):
        def choose(me, p):
            weights = np.exp(-p)
            p[:] = weights / weights.sum()

    with pytest.warns(UserWarning, match="makes a new array"):
        gd.simulate("shapley", Vectorised(), 3)
