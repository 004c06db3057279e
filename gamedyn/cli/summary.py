"""Printing simulated or recorded play, as tables or as JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gamedyn.cli.output import print_table, say
from gamedyn.cli.simulation import progress_bar
from gamedyn.runs.play import MAIN_SETS, Play

ROWS = 6
MAX_PLAYER_ROWS = 12
MAX_DEVIATIONS = 3  # in a crowd
MAX_SHARES = 8
BAND = (10, 50, 90)
SET_TITLES = {"nash": "Nash", "correlated": "Correlated", "hannan": "Hannan"}
GAP_TITLES = {
    "nash-marginals": "Nash gap of marginals",
    "correlated": "Correlated gap",
    "hannan": "Hannan gap",
}
ROUNDING = 1e-15  # of a payoff range
CLOSED = 5e-5  # a bracket this narrow prints as one number


def print_summary(play: Play, sets: Sequence[str]) -> None:
    """Distances or gaps at a few checkpoints, the players' regrets, and the best deviations."""
    (_print_distances if sets else _print_gaps)(play)
    print_regrets(play)
    if not sets and play.game.kind != "table":
        _print_shares(play)
    if "correlated" in play.gap_sets:
        say(f"\n{_first_replicate(play)}:", "bold")
        reasons = str(play.explain("correlated")).split("\n")
        shown = reasons if len(reasons) <= MAX_PLAYER_ROWS else reasons[:MAX_DEVIATIONS]
        say("\n".join(shown))
        if len(shown) < len(reasons):
            say(f"{len(reasons) - len(shown):,} other players gain no more than that.", "dim")


def _first_replicate(play: Play) -> str:
    if play.replicates == 1:
        return f"At round {play.rounds:,}"
    if groups := getattr(play, "groups", None):
        return f"Over all the rounds of group {groups[0]}"
    return f"At round {play.rounds:,}, in the first replicate"


def _print_gaps(play: Play) -> None:
    say(
        f"\nWelfare, and the most that a player gains by deviating{' (medians)' * (play.replicates > 1)}",
        "bold",
    )
    columns = [np.median(values, axis=0) for values in (play.welfare, *map(play.gap, play.gap_sets))]
    rows = [[f"{play.times[c]:,}", *(_number(column[c]) for column in columns)] for c in _shown(play.times)]
    print_table(["Round", "Welfare", *(GAP_TITLES[name] for name in play.gap_sets)], rows, numbers=True)


def _print_shares(play: Play) -> None:
    """How much each action was played, if all the players have the same ones."""
    if len(set(play.game.actions)) == 1:
        shares = np.mean([marginal[:, -1].mean(axis=0) for marginal in play.marginals], axis=0)
        top = np.argsort(-shares, kind="stable")[:MAX_SHARES]
        what = "Action" if play.game.lists_actions else "Edge"
        say("\nThe share of play" + ("" if len(top) == len(shares) else ", where it is highest"), "bold")
        print_table(
            [what, "Share"], ([play.game.actions[0][i], f"{shares[i]:.1%}"] for i in top), numbers=True
        )


def _print_distances(play: Play) -> None:
    shown, several = _shown(play.times), play.replicates > 1
    over = f": median ({BAND[0]}% to {BAND[2]}%) of {play.replicates:,}" if several else ""
    say(f"\nL1 distance from joint play to each set{over}", "bold")
    with progress_bar("Measuring", measured=False):
        bands = [[_band(end).T for end in play.distance_bounds(name, shown)] for name in MAIN_SETS]
    cells = [[_distance(lower[c], upper[c], several) for lower, upper in bands] for c in range(len(shown))]
    rows = [[f"{play.times[c]:,}", *row] for c, row in zip(shown, cells, strict=True)]
    print_table(["Round", *(SET_TITLES[name] for name in MAIN_SETS)], rows, numbers=True)
    if any(".." in cell for row in cells for cell in row):
        say("a..b: the distance is proved to lie between a and b.", "dim")


def print_regrets(play: Play) -> None:
    say(f"\nPer round, after {play.rounds:,} rounds{' (medians)' * (play.replicates > 1)}", "bold")
    columns = [play.average_payoffs, *map(play.regret, play.regret_kinds)]
    medians = np.array([np.median(column[:, -1], axis=0) for column in columns]).T
    medians[np.abs(medians) < ROUNDING * play.game.payoff_ranges[:, None]] = 0
    names = play.game.players
    if len(names) > MAX_PLAYER_ROWS:
        names = (f"Lowest of {len(names):,}", "Mean", "Highest")
        medians = np.array([medians.min(axis=0), medians.mean(axis=0), medians.max(axis=0)])
    rows = [[name, *map(_number, row)] for name, row in zip(names, medians, strict=True)]
    titles = (f"{kind.capitalize()} regret" for kind in play.regret_kinds)
    print_table(["Player", "Payoff", *titles], rows, numbers=True)


def _number(x: float) -> str:
    return f"{x:,.0f}" if 1e4 <= abs(x) < 1e12 else f"{x + 0.0:.4g}"


def summary_data(play: Play, sets: Sequence[str]) -> dict[str, Any]:
    """The median and band over replicates of every measure, at every checkpoint."""
    found = {name: play.distance(name) for name in sets}
    return {
        "game": play.game.title,
        "players": play.game.players,
        "actions": play.game.actions,
        "rounds": play.rounds,
        "replicates": play.replicates,
        "times": play.times,
        "distances": {
            name: {"lower": _named(x.lower), "upper": _named(x.upper)} for name, x in found.items()
        },
        "gaps": {name: _named(play.gap(name)) for name in play.gap_sets},
        "regrets": {kind: _named(play.regret(kind)) for kind in play.regret_kinds},
        "average_payoffs": _named(play.average_payoffs),
        "welfare": _named(play.welfare),
        "marginals": [marginal[:, -1].mean(axis=0) for marginal in play.marginals],
    }


def _band(values: np.ndarray) -> np.ndarray:
    return np.percentile(values, BAND, axis=0)


def _named(values: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip((f"p{BAND[0]}", "median", f"p{BAND[2]}"), _band(values), strict=True))


def _shown(times: np.ndarray) -> list[int]:
    """A few checkpoints that end with the last: all, or the powers of ten, or an even spread."""
    last = len(times) - 1
    decades = np.flatnonzero(np.isin(times, 10 ** np.arange(1, 16))).tolist()
    spread = np.rint(np.linspace(0, last, ROWS)).astype(int).tolist()
    return sorted({*(decades if last >= ROWS and len(decades) >= 3 else spread), last})


def _distance(lower: np.ndarray, upper: np.ndarray, several: bool) -> str:
    median = f"{upper[1]:.4f}" if upper[1] - lower[1] < CLOSED else f"{lower[1]:.3f}..{upper[1]:.3f}"
    return f"{median} ({lower[0]:.3f}-{upper[2]:.3f})" if several else median
