"""`gamedyn run`."""

from pathlib import Path

import gamedyn as gd
from gamedyn.cli.output import JsonFlag, print_json, say
from gamedyn.cli.simulation import Simulation, progress_bar
from gamedyn.files import check_destination

TABLES = (".csv", ".parquet")


def run(
    game: str,
    /,
    *,
    simulation: Simulation | None = None,
    plot: Path | None = None,
    save: Path | None = None,
    report: Path | None = None,
    animate: Path | None = None,
    distances: bool | None = None,
    json: JsonFlag = False,
) -> None:
    """Repeat a game under learning rules and measure how far play is from equilibrium.

    Args:
        game: A library name, a family such as "random(actions=4, seed=1)", or a file.
        plot: Draw the distances and regrets to this PNG, SVG or PDF file.
        save: Keep the run in this file, which gd.load_run and NumPy open. A .csv or .parquet file gets a
            table of the results instead.
        report: Write one self-contained web page with a time slider.
        animate: Write a GIF for slides.
        distances: Measure distances, or only the much quicker gaps. By default, distances up to 50x50.
    """
    from gamedyn.cli.summary import print_summary, summary_data
    from gamedyn.plots.saving import FORMATS, check_path
    from gamedyn.runs.play import MAIN_SETS

    for path, formats in ((plot, FORMATS), (report, ("html", "htm")), (animate, ("gif",))):
        if path:
            check_path(path, formats)
    if save:
        check_destination(save)
        if any(path and path.resolve() == save.resolve() for path in (plot, report, animate)):
            raise gd.GamedynError(f"A picture would overwrite the run in {save}. Give --save another name.")
    loaded = gd.load_game(game)
    if report or animate or distances:
        loaded.require_table()
    if (report or animate) and distances is False:
        raise gd.GamedynError("A report or a clip shows distances. Leave out --no-distances.")
    played = (simulation or Simulation()).simulate(loaded)
    asked = distances or report or animate
    sets = MAIN_SETS if asked else played.sets if distances is None else ()
    as_table = save is not None and save.suffix.lower() in TABLES
    if save and not as_table:
        played.save(save)
    if json or plot or report or animate or as_table:  # the summary alone needs only a few checkpoints
        with progress_bar("Measuring", measured=False):
            for name in sets:
                played.distance(name)
    if save and as_table:
        from gamedyn.runs.sweeps import save_table

        save_table(played.to_frame(sets), save)
    if json:
        print_json(summary_data(played, sets) | _settings(played))
    else:
        say(played.description if loaded.title else f"{game}: {played.description}", "bold")
        say(f"{played.rounds:,} rounds of {played.play} play, seed {played.seed}")
        print_summary(played, sets)
        if loaded.kind == "table" and not sets and distances is None:
            say("\nDistances can take minutes in a game this large. --distances measures them.", "dim")
    if plot:
        (gd.plots.overview if sets else gd.plots.gap_overview)(played, plot)
    if report:
        gd.plots.report(played, report)
    if animate:
        gd.plots.animate(played, animate)
    if not json and (written := [str(path) for path in (save, plot, report, animate) if path]):
        say(f"\nWrote {', '.join(written)}.")


def _settings(played: "gd.Run") -> dict[str, object]:
    return {
        "rules": list(map(str, played.rules)),
        "seed": played.seed,
        "play": played.play,
        "recipe": played.recipe,
    }
