"""`gamedyn analyze`: measure play that was recorded elsewhere."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from gamedyn import GamedynError, game_names, plots
from gamedyn.cli.output import JsonFlag, print_json, print_table, say
from gamedyn.cli.summary import CLOSED, SET_TITLES, print_summary, summary_data
from gamedyn.runs import recorded
from gamedyn.runs.play import MAIN_SETS

MAX_GROUPS_SHOWN = 40

Titles = Annotated[tuple[str, ...], Parameter(negative="", show_default=False)]


def analyze(
    game: str,
    plays: Path,
    /,
    *,
    column: Titles = (),
    group: Titles = (),
    numbered_from: Literal[0, 1] | None = None,
    checkpoints: int = 50,
    plot: Path | None = None,
    json: JsonFlag = False,
) -> None:
    """Measure play that was recorded elsewhere.

    Parameters
    ----------
    game
        A library name, or the path of a game file.
    plays
        A CSV file with a row for each round and a column of action names for each player.
    column
        The title of a player's column, if it is not the player's name. Repeat it for each player in order.
    group
        The title of a column that tells groups apart. Titles such as group, pair and session need no option.
    numbered_from
        The log gives actions by number, and this is the first one's.
    checkpoints
        At how many rounds to measure, spread on a log scale.
    plot
        Draw the distances and regrets over time in this file.
    """
    if plays.suffix.lower() in (".toml", ".nfg", ".gam") or str(plays) in game_names():
        raise GamedynError(f"{plays} is a game, not a log of play. Give the game first, and then the log.")
    if plot:
        plots.check_path(plot)
    play = recorded.analyze(
        game,
        plays,
        columns=column or None,
        group=group or None,
        numbered_from=numbered_from,
        checkpoints=checkpoints,
    )
    if plot:
        play.plot(plot)
    if json:
        groups = [_group_data(play, index) for index in range(play.replicates)]
        print_json(summary_data(play, play.sets) | {"groups": groups, "notes": play.notes})
        return
    say(f"{play.description}, {play.extent}", "bold")
    for note in play.notes:
        say(note)
    if play.lengths.min() < play.rounds:
        say("A group that ends early keeps its last values in later rounds.")
    print_summary(play, play.sets)
    if play.replicates > 1:
        _print_groups(play)
    if plot:
        say(f"\nDrew {plot}.")


def _group_data(play: recorded.RecordedPlay, index: int) -> dict[str, Any]:
    """One group's play and distances over all its rounds."""
    distances = {name: play.distance(name) for name in MAIN_SETS}
    return {
        "name": play.groups[index],
        "rounds": play.lengths[index],
        "joint": play.joint[index, -1],
        "average_payoffs": play.average_payoffs[index, -1],
        "distances": {
            name: {"lower": x.lower[index, -1], "upper": x.upper[index, -1]} for name, x in distances.items()
        },
    }


def _print_groups(play: recorded.RecordedPlay) -> None:
    say("\nL1 distance of each group at its last round", "bold")
    rows = []
    for index in range(min(play.replicates, MAX_GROUPS_SHOWN)):
        data = _group_data(play, index)
        cells = [_bracket(**distance) for distance in data["distances"].values()]
        rows.append([data["name"], f"{data['rounds']:,}", *cells])
    print_table(["Group", "Rounds", *(SET_TITLES[name] for name in MAIN_SETS)], rows, numbers=True)
    if play.replicates > MAX_GROUPS_SHOWN:
        say(f"--json lists all {play.replicates:,} groups.", "dim")


def _bracket(lower: float, upper: float) -> str:
    return f"{upper:.4f}" if upper - lower < CLOSED else f"{lower:.3f}..{upper:.3f}"
