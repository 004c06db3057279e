"""The files that a visitor can take away."""

import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from gamedyn.errors import GamedynError
from gamedyn.games.formats import write_game
from gamedyn.lab.match import Trace
from gamedyn.lab.visit import Visit

_drawing = threading.Lock()  # matplotlib is not safe across threads


def data_file(visit: Visit) -> bytes:
    import pandas as pd

    tables = {}
    for side, trace in zip("AB", _traces(visit), strict=False):
        shares = {
            f"frequency_{k}_{action}": marginal[0, :, action]
            for k, marginal in enumerate(trace.marginals)
            for action in range(marginal.shape[-1])
        }
        tables[side] = pd.concat([trace.to_frame().drop(columns="replicate"), pd.DataFrame(shares)], axis=1)
    return pd.concat(tables, names=["line_up"]).droplevel(1).to_csv().encode()


def figure_file(visit: Visit) -> bytes:
    from gamedyn import plots

    settings, traces = visit.settings, _traces(visit)
    with _drawing, TemporaryDirectory() as folder:
        title = plots.plain(settings.game.title, 100)
        figure, axes = plots.figure(3, len(traces), title=title, squeeze=False, width_ratios=(1.5, 1, 1))
        for trace, match, (left, middle, right) in zip(traces, visit.matches, axes, strict=True):
            plots.joint_play(trace, settings.nearest, effort=match.effort, ax=left)
            plots.distances(trace, ax=middle).set_title(plots.plain(match.heading, 45))
            plots.regrets(trace, settings.regret, ax=right)
        recipe = "\n".join(match.recipes(match.round)[0] for match in visit.matches)
        plots.save(figure, path := Path(folder, "figure.png"), recipe)
        return path.read_bytes()


def game_file(visit: Visit) -> bytes:
    return write_game(visit.settings.game, ".toml")


def _traces(visit: Visit) -> list[Trace]:
    if not visit.round:
        raise GamedynError("Nothing has been played yet. Make a move first.")
    return [match.trace for match in visit.matches if match.trace]


DOWNLOADS = {"play.csv": data_file, "figure.png": figure_file, "game.toml": game_file}
