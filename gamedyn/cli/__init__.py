"""The `gamedyn` command. Each subcommand is the function or app of its name in the module of its name."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, UnusedCliTokensError

from gamedyn import __version__
from gamedyn.cli.output import complain
from gamedyn.errors import GamedynError

COMMANDS = {
    "run": "Repeat a game under learning rules and measure how far play is from equilibrium.",
    "solve": "Find a game's equilibria.",
    "analyze": "Measure play that was recorded elsewhere.",
    "rules": "List the learning rules.",
    "games": "List, show, write, check and convert games.",
    "plot": "Draw a game or its play.",
    "reproduce": "Check published results by running them.",
    "sweep": "Run an experiment over many games, rules and parameters.",
    "lab": "Open a live classroom in the browser.",
}

app = App(name="gamedyn", help="Simulate learning in games.", version=__version__)
for position, (name, summary) in enumerate(COMMANDS.items()):
    app.command(f"gamedyn.cli.{name}:{name}", name=name, help=summary, sort_key=position)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Bad input prints one message and exits with 2."""
    if arguments is None:  # the process is ours, and would spend a quarter of its time scanning its imports
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        try:
            app(arguments, exit_on_error=False, print_error=False)
        finally:
            sys.stdout.flush()
    except UnusedCliTokensError as error:
        word = (error.unused_tokens or [""])[0]
        complain(f"Unexpected {word!r}. Put an option's name before each value, as in --rule a --rule b.")
        sys.exit(2)
    except (GamedynError, CycloptsError) as error:
        complain(str(error))
        sys.exit(2)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
