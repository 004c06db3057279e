"""`gamedyn solve`: a game's equilibria, and the structure around them."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

import gamedyn as gd
from gamedyn.cli.output import JsonFlag, print_json, print_table, say
from gamedyn.cli.simulation import progress_bar
from gamedyn.equilibria.nash import Component, NashEquilibria, is_constant_sum
from gamedyn.equilibria.nash.payoffs import contracted
from gamedyn.games.tables import size_text
from gamedyn.parameters import whole_number

MAX_PROFILES_FOR_STRUCTURE = 1024
MAX_ACTIONS_FOR_STRUCTURE = 64
MAX_READABLE_DENOMINATOR = 9999
MAX_PLAYERS_ACROSS = 3
MAX_ITEMS_SHOWN = 12
_SETS = {"correlated": "Correlated", "hannan": "Coarse correlated (Hannan)"}


def solve(
    game: str,
    /,
    *,
    effort: float = 1,
    limit: int = 40,
    json: JsonFlag = False,
    structure: bool = True,
) -> None:
    """Find a game's Nash equilibria, and say whether they are proved to be all.

    Parameters
    ----------
    game
        A library name, a family such as "random(actions=5, seed=1)", or a game file.
    effort
        Multiplies the cap on work, which at 1 amounts to a few seconds.
    limit
        The most equilibria or Nash subsets to show as text. JSON has them all.
    structure
        For small games, also show welfare, dominated actions, the potential and sink equilibria.
    """
    limit = whole_number("--limit", limit, at_least=1)
    loaded = gd.load_game(game)
    with progress_bar("Solving", measured=False):
        found = gd.nash_equilibria(loaded, effort)
    small = math.prod(loaded.shape) <= MAX_PROFILES_FOR_STRUCTURE
    small &= max(loaded.shape) <= MAX_ACTIONS_FOR_STRUCTURE
    facts = _structure(loaded) if structure and small else None
    if json:
        print_json(_report(loaded, found) | {"structure": facts})
        return
    heading = (loaded.title or loaded.name).partition("\n")[0]
    say(f"{heading} ({size_text(loaded.shape)})", "bold")
    _show_equilibria(loaded, found, limit)
    if facts:
        _show_structure(loaded, facts)
    elif structure:
        say("\nWelfare, dominance and the potential are left out at this size. Ask for them in Python.")


def _payoffs(game: gd.Game, component: Component) -> list[tuple[float, float]]:
    """Each player's lowest and highest payoff on a Nash subset. Its own choice there makes no difference."""
    ranges = []
    for k, table in enumerate(game.payoffs):
        corners = contracted(table, [own[:1] if j == k else own for j, own in enumerate(component.vertices)])
        noise = 1e-12 * game.payoff_ranges[k]
        low, high = (0.0 if abs(end) < noise else float(end) for end in (corners.min(), corners.max()))
        ranges.append((low, high if high - low > noise else low))
    return ranges


def _value(game: gd.Game, found: NashEquilibria) -> Fraction | float | None:
    """The first player's payoff in equilibrium, if the game is constant-sum."""
    if not (is_constant_sum(game) and found.components):
        return None
    first = found.components[0]
    if first.exact and math.prod(game.shape) <= MAX_PROFILES_FOR_STRUCTURE:
        return first.exact[0][0] @ game.exact_payoffs[0] @ first.exact[1][0]
    return _payoffs(game, first)[0][0]


def _report(game: gd.Game, found: NashEquilibria) -> dict[str, Any]:
    value = _value(game, found)
    listed = found.corner_count * sum(game.shape) <= 1_000_000
    return {
        "game": game.title or game.name,
        "players": game.players,
        "actions": game.actions,
        "complete": found.complete,
        "status": found.status,
        "extreme": found.extreme if listed else None,
        "exact": found.exact if listed else None,
        "components": [
            {"vertices": each.vertices, "exact": each.exact, "payoffs": _payoffs(game, each)}
            for each in found.components
        ],
        "value": None if value is None else float(value),
        "exact_value": value if isinstance(value, Fraction) else None,
    }


def _structure(game: gd.Game) -> dict[str, Any]:
    sets = {name: gd.polytope(game, name) for name in _SETS}
    dominated = gd.dominated_actions(game, mixed=True)
    return {
        "welfare": {
            name: {"worst": own.worst_welfare().value, "best": own.best_welfare().value}
            for name, own in sets.items()
        },
        "dominated": [
            [{"action": names[action], "by": by} for action, by in own.items()]
            for names, own in zip(game.actions, dominated, strict=True)
        ],
        "potential": gd.potential(game) is not None,
        "sink_equilibria": gd.sink_equilibria(game),
    }


def _show_equilibria(game: gd.Game, found: NashEquilibria, limit: int) -> None:
    points = sum(component.is_point for component in found.components)
    subsets = len(found.components) - points
    counts = [_count(points, "equilibrium", "equilibria")] if points or not subsets else []
    counts += [_count(subsets, "Nash subset", "Nash subsets")] if subsets else []
    say(f"Found {' and '.join(counts)}. {found.status}\n")
    shown = found.components[:limit]
    rows = [row for number, each in enumerate(shown, 1) for row in _rows(game, number, each)]
    across = len(game.players) <= MAX_PLAYERS_ACROSS
    print_table(["", *game.players, "Payoffs"] if across else ["", "Player", "Strategy", "Payoff"], rows)
    if len(found.components) > limit:
        say(f"{len(found.components) - limit:,} more are not shown. Raise --limit, or use --json.")
    if not all(component.is_point for component in shown):
        say("\nIn a Nash subset, each player may use any mixture of the strategies joined by 'or'.")
    if (value := _value(game, found)) is not None:
        say(f"\nThe game is constant-sum. Its value to {game.players[0]} is {_number(value)}.")


def _rows(game: gd.Game, number: int, component: Component) -> Iterator[list[str]]:
    """Players go across the page if they are few, and down it if they are many."""
    strategies = list(map(_alternatives, game.actions, component.exact or component.vertices))
    payoffs = [_span(*ends) for ends in _payoffs(game, component)]
    if len(game.players) <= MAX_PLAYERS_ACROSS:
        yield [str(number), *strategies, ", ".join(payoffs)]
    else:
        for k, cells in enumerate(zip(game.players, strategies, payoffs, strict=True)):
            yield ["" if k else str(number), *cells]


def _alternatives(names: Sequence[str], vertices: np.ndarray) -> str:
    return _some([_mixture(names, vertex) for vertex in vertices], "\nor ")


def _show_structure(game: gd.Game, facts: dict[str, Any]) -> None:
    say()
    noise = 1e-9 * game.payoff_ranges.sum()
    print_table(
        ["Sum of payoffs", "Worst", "Best"],
        [
            [_SETS[name], *(_number(0.0 if abs(end) < noise else end) for end in ends.values())]
            for name, ends in facts["welfare"].items()
        ],
    )
    say()
    for player, names, own in zip(game.players, game.actions, facts["dominated"], strict=True):
        if own:
            rivals = [names[each["by"].argmax()] if each["by"].max() == 1 else "a mixture" for each in own]
            pairs = [f"{each['action']} (by {rival})" for each, rival in zip(own, rivals, strict=True)]
            say(f"Strictly dominated for {player}: {_some(pairs, ', ')}.")
    if not any(facts["dominated"]):
        say("No action is strictly dominated.")
    say(f"The game has {'an' if facts['potential'] else 'no'} exact potential.")
    sizes = sorted(map(len, facts["sink_equilibria"]), reverse=True)
    sinks = _count(len(sizes), "sink equilibrium", "sink equilibria")
    covered = _count(sum(sizes), "profile", "profiles")
    say(f"Better responses lead to {sinks}, covering {covered} of {math.prod(game.shape):,}.")


def _mixture(names: Sequence[str], strategy: np.ndarray) -> str:
    played = np.flatnonzero(strategy).tolist()
    if len(played) == 1:
        return names[played[0]]
    return _some([f"{names[action]}: {_number(strategy[action], 4)}" for action in played], ", ")


def _some(items: Sequence[str], separator: str) -> str:
    hidden = len(items) - MAX_ITEMS_SHOWN
    return separator.join([*items[:MAX_ITEMS_SHOWN], f"{hidden:,} more"] if hidden > 1 else items)


def _number(number: Fraction | float, digits: int = 6) -> str:
    if isinstance(number, Fraction) and number.denominator <= MAX_READABLE_DENOMINATOR:
        return str(number)
    return f"{float(number):.{digits}g}"


def _span(low: float, high: float) -> str:
    return _number(low) if low == high else f"{_number(low)} to {_number(high)}"


def _count(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
