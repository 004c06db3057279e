"""`gamedyn plot`: any picture of `gamedyn.plots`, under its name there."""

import inspect
import shlex
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import gamedyn as gd
from gamedyn.cli.output import say
from gamedyn.cli.simulation import Repeatable, Simulation, progress_bar
from gamedyn.errors import GamedynError
from gamedyn.spelling import parse_value, spell
from gamedyn.text import without_folders

Picture = Literal[
    "overview",
    "distances",
    "regrets",
    "paths",
    "simplex",
    "square",
    "joint-play",
    "payoff-plane",
    "tetrahedron",
    "response-graph",
    "reliability",
    "phase-portrait",
    "approach",
]
NEVER_PLAYED = {"response-graph", "phase-portrait"}
PLAYED_ON_REQUEST = {"paths", "simplex", "square", "payoff-plane", "tetrahedron"}
NEED_A_TABLE = {"distances", "joint-play", "payoff-plane", "tetrahedron", "reliability"}
MAX_PATHS = 20

# The option that gives each argument of a picture's function, where its name differs.
OPTIONS = {"sets": "set", "kind": "regret", "players": "player"}


def plot(
    kind: Picture,
    game: str,
    /,
    *,
    out: Path,
    saved: Annotated[bool, Parameter(negative="")] = False,
    simulation: Simulation | None = None,
    player: Repeatable = (),
    set: Repeatable = (),
    of: Literal["marginals", "strategies"] | None = None,
    regret: Literal["external", "internal", "swap"] | None = None,
    response: Literal["better", "best"] | None = None,
    dynamics: Repeatable = (),
    target: str | None = None,
) -> None:
    """Draw a picture of a game, or of learning in it.

    Paths, simplex, square, payoff-plane and tetrahedron show play once a simulation option is given.

    Args:
        kind: The picture.
        game: A library name, a family or a file. For approach, also vector losses such as "[[[1, 0], ...]]".
        out: The PNG, SVG or PDF file to write.
        saved: GAME is a file from `gamedyn run --save`. Draw that run.
        player: By name, or position from 0. One for simplex, reliability and approach; twice for square and
            payoff-plane.
        set: The equilibrium set of joint-play, or each set of distances.
        of: What paths, simplex and square follow: the frequencies of play so far, or the mixed strategies.
        regret: The kind that regrets shows.
        response: The replies that response-graph shows.
        dynamics: The flow of phase-portrait: one for all, or one for each player.
        target: The set to approach, by default the orthant of no regret. --rule is the opponent's.
    """
    from gamedyn.plots.data.subjects import game_of

    gd.plots.check_path(out)
    options = {"player": player, "set": set, "of": of, "regret": regret, "response": response}
    given = {name: x for name, x in (options | {"dynamics": dynamics, "target": target}).items() if x}
    draw = getattr(gd.plots, kind.replace("-", "_"))
    accepted = {OPTIONS.get(name, name): name for name in inspect.signature(draw).parameters}
    usable = {"player", "target"} if kind == "approach" else accepted.keys()
    for option in sorted(given.keys() - usable):
        raise GamedynError(f"{kind} has no use for --{option}. Leave it out.")
    if simulation and kind in NEVER_PLAYED:
        raise GamedynError(f"{kind} shows the game alone. Leave out the options of a simulation.")
    if saved and (simulation or kind == "approach"):
        raise GamedynError(
            "--saved draws a run as it is. Leave out approach and the options of a simulation."
        )

    # The recipe travels in the file, so it leaves out the folders of the user's machine.
    words = [without_folders(game)]
    arguments: dict[str, Any] = {"replicates": MAX_PATHS} if "replicates" in accepted else {}
    if kind == "approach":
        subject, settings = _approach(game, simulation or Simulation(), player, target)
        words += settings
    else:
        subject = gd.load_run(game) if saved else _game(game)
        if kind in NEED_A_TABLE:
            game_of(subject).require_table()
        words += ["--saved"] * saved
        arguments |= {
            accepted[name]: _argument(game_of(subject), accepted[name], x) for name, x in given.items()
        }
        if simulation or not (saved or kind in NEVER_PLAYED | PLAYED_ON_REQUEST):
            simulation = simulation or Simulation()
            if kind == "reliability" and simulation.rule is Simulation.rule:  # no --rule was given
                simulation = replace(simulation, rule=("calibrated",))
            subject = simulation.simulate(subject)
            words = shlex.split(subject.command)[2:]
    if kind == "overview" and not subject.sets:
        draw = gd.plots.gap_overview
    for name, values in given.items():
        words += [
            word for x in (values if isinstance(values, tuple) else [values]) for word in (f"--{name}", x)
        ]
    recipe = shlex.join(["gamedyn", "plot", kind, *words, "--out", out.name])
    with progress_bar("Drawing", measured=False):
        gd.plots.save(draw(subject, **arguments), out, recipe)
    say(f"Wrote {out}. To make it again: {recipe}")


def _game(spelling: str) -> "gd.Game":
    try:
        return gd.load_game(spelling)
    except GamedynError as error:
        if zipfile.is_zipfile(spelling):
            raise GamedynError(f"{error} If it is a saved run, add --saved.") from None
        raise


def _argument(game: "gd.Game", name: str, values: Any) -> Any:
    if name in ("player", "players"):
        values = [int(x) if x.isdecimal() and x not in game.players else x for x in values]
    if name in ("player", "set"):
        if len(values) > 1:
            raise GamedynError(f"This picture takes one --{name}, but {len(values)} were given. Choose one.")
        return values[0]
    return values


def _approach(
    game: str, simulation: Simulation, player: tuple[str, ...], target: str | None
) -> tuple[Any, list[str]]:
    """Blackwell's strategy on vector losses, or on a player's regrets in a game; and the options used."""
    from gamedyn.games.vector import VectorGame
    from gamedyn.runs.approach import approach

    counts = {name: getattr(simulation, name) for name in ("rounds", "replicates", "seed", "checkpoints")}
    if simulation != Simulation(rule=simulation.rule[:1], threads=simulation.threads, **counts):
        raise GamedynError(
            "approach takes one --rule, --rounds, --replicates, --seed and --checkpoints only."
        )
    if game.lstrip().startswith("["):
        losses = VectorGame(parse_value(game))
    else:
        table = gd.load_game(game)
        losses = VectorGame.regrets(table, table.player_index(_argument(table, "player", player or ["0"])))
    counts = simulation.parsed(*counts)
    result = approach(losses, target or "orthant", simulation.rule[0], threads=simulation.threads, **counts)
    settings = sorted((counts | {"seed": result.run.seed}).items())
    words = [word for name, value in settings for word in (f"--{name}", spell(value))]
    return result, ["--rule", simulation.rule[0], *words]
