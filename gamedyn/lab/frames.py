"""What the page shows at one moment, worked out away from the thread that serves pages."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gamedyn.errors import GamedynError
from gamedyn.lab.charts import Chart, distance_charts, regret_charts
from gamedyn.lab.markup import heat_maps, part
from gamedyn.lab.match import TRACED, Match, among
from gamedyn.lab.scenes import Scene
from gamedyn.lab.settings import Settings
from gamedyn.lab.visit import Visit
from gamedyn.plots.data import palette
from gamedyn.plots.data.tables import Layout, distance_text, nearest_equilibrium


@dataclass(frozen=True)
class View:
    """One line-up. For the averages and the strategies, `added` holds the points since the last view."""

    heading: str
    tables: str
    paths_key: str
    scene: Scene | None  # when play has started afresh
    added: dict[str, np.ndarray]
    latest: dict[str, np.ndarray]
    distances: Chart
    regrets: Chart


@dataclass(frozen=True)
class Frame:
    settings: Settings
    playing: bool
    round: int
    views: list[View]
    score: str
    recipes: str


class Camera:
    """Makes a visit's frames, and remembers what earlier ones have shown."""

    def __init__(self) -> None:
        self._shown: dict[Match, tuple[Scene, int]] = {}
        self._state: tuple[object, ...] = ()

    def frame(self, visit: Visit) -> Frame | None:
        """None if nothing has changed."""
        state = visit.settings, visit.playing, visit.round, visit.matches
        if state == self._state:
            return None
        self._shown = {match: self._shown[match] for match in visit.matches if match in self._shown}
        sides = ["A", "B"] if len(visit.matches) > 1 else [""]
        named = list(zip(sides, visit.matches, strict=True))
        traces = [match.trace for match in visit.matches]
        charts = distance_charts(traces), regret_charts(traces, visit.settings.regret)
        views = [
            self._view(visit.settings, *each) for each in zip(sides, visit.matches, *charts, strict=True)
        ]
        score = "".join(_score(side, match) for side, match in named) if visit.settings.you else ""
        rounds = visit.settings.rounds if visit.playing else visit.round
        recipes = [(side, *match.recipes(rounds)) for side, match in named if rounds]
        self._state = state
        return Frame(visit.settings, visit.playing, visit.round, views, score, part("recipes", recipes))

    def _view(self, settings: Settings, side: str, match: Match, distances: Chart, regrets: Chart) -> View:
        fresh = match not in self._shown
        scene, shown = (Scene(settings.game, match.effort), 0) if fresh else self._shown[match]
        self._shown[match] = scene, match.round
        trace, players = match.trace, settings.game.players
        earned = [] if trace is None else list(zip(players, trace.average_payoffs[0, -1], strict=True))
        added, latest = {}, {}
        if run := match.stretch:
            paths = {"averages": scene.place(run.marginals), "strategies": scene.place(run.strategies)}
            latest = {name: points[:, -1] for name, points in paths.items()}
            if match.round > shown:
                added = paths | {"averages": paths["averages"][:, among(run.times, TRACED)]}
        return View(
            heading=part("heading", side, match.heading, earned),
            tables=_tables(match, settings.nearest),
            paths_key=part("paths_key", settings.paths, scene.equilibria_label, palette),
            scene=scene if fresh else None,
            added=added,
            latest=latest,
            distances=distances,
            regrets=regrets,
        )


def _tables(match: Match, set: str) -> str:
    game = match.setup.game
    joint = np.zeros(game.shape) if match.trace is None else match.trace.joint[0, -1]
    tables = [("Joint play", "Share of rounds", joint)]
    if match.trace:
        with suppress(GamedynError):  # no member of the set was found within the solvers' limits
            near = nearest_equilibrium(game, joint, set, match.effort)
            tables.append((near.title, f"At distance {distance_text(near.lower, near.upper)}", near.joint))
    return heat_maps(Layout.of(game), tables)


def _score(side: str, match: Match) -> str:
    """The last round, and the visitor's regret in words."""
    game, you, trace = match.setup.game, match.you, match.trace
    if trace is None or you is None:
        return ""
    moves = [
        ("You" if k == you else player, game.actions[k][action], game.payoffs[k][match.last_actions])
        for k, (player, action) in enumerate(zip(game.players, match.last_actions, strict=True))
    ]
    others = trace.joint[0, -1].sum(axis=you) * match.round
    totals = np.tensordot(np.moveaxis(game.payoffs[you], you, 0), others, others.ndim)
    earned, regret = (match.round * x[0, -1, you] for x in (trace.average_payoffs, trace.regret()))
    tidy = 1e-9 * game.payoff_ranges[you]  # sums of shares miss zero by a little
    earned, best, regret = (x if abs(x) > tidy else 0 for x in (earned, totals.max(), regret))
    return part("score", side, moves, earned, game.actions[you][totals.argmax()], best, regret)
