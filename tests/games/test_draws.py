import numpy as np
import pytest

import gamedyn as gd
from gamedyn.games.draws import draw, draw_integers
from gamedyn.runs.sweeps.ensembles import Ensemble


@pytest.mark.parametrize("seeds", [range(300), range(2**32 - 9, 2**32 + 9), range(10**15 - 9, 10**15)])
def test_a_range_of_seeds_draws_what_numpy_does_from_each(seeds):
    expected = [np.random.default_rng(seed).standard_normal(5) for seed in seeds]
    assert np.array_equal(draw(seeds, lambda generator: generator.standard_normal(5)), expected)
    for high in (10**5, 10**9, 2**31):
        for shapes in ([(3, 3), (1, 3), (2,)], [(30, 30), (1,)]):
            generators = list(map(np.random.default_rng, seeds))
            for table, shape in zip(draw_integers(seeds, -7, high, shapes), shapes, strict=True):
                assert np.array_equal(table, [each.integers(-7, high, shape) for each in generators])


@pytest.mark.parametrize("family", ["random", "zero-sum", "correlated", "potential", "harmonic"])
def test_an_ensemble_holds_the_games_of_its_seeds(family):
    for actions in [[3, 3], [2, 5], [25, 25]] + [[3], [2, 3, 4], [2] * 9, [1] * 9] * (family != "zero-sum"):
        tables = Ensemble.parse(f"{family}(actions={actions}, seed=5..30)").payoffs(range(3, 12))
        games = [gd.load_game(f"{family}(actions={actions}, seed={seed})") for seed in range(8, 17)]
        assert tables.tobytes() == np.array([game.payoffs for game in games]).tobytes()
