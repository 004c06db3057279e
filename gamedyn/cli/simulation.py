"""The options that describe a simulation, for every command that runs one."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from cyclopts import Parameter
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

import gamedyn as gd
from gamedyn.errors import GamedynError, brief
from gamedyn.spelling import parse_value
from gamedyn.typed import parse_typed

QUIET_SECONDS = 2  # shorter work leaves no lines of progress in a log
LISTS = {"checkpoints": '"[10, 1000]"', "start": '"[[0.6, 0.4], Heads]", with an entry for each player'}

Count = Annotated[str, Parameter(metavar="N")]
Repeatable = Annotated[tuple[str, ...], Parameter(negative="", consume_multiple=False, show_default=False)]


@Parameter(name="*")
@dataclass(kw_only=True)
class Simulation:
    """
    Args:
        rule: A rule such as hedge or "hedge(eta=0.1)". Give it once for all players, or once for each.
            By default, hedge.
        rounds: How many rounds to play. 1e6 is accepted.
        replicates: How many independent repetitions to make.
        seed: By default one is drawn, and printed.
        checkpoints: How many rounds to record, on a log scale, or a list such as "[10, 1000]".
        play: Draw actions, or give each player its expected losses.
        order: All update at once, in turn within a round, or one a round in a fixed or random order.
        noise: The standard deviation of Gaussian noise on the payoffs that players see.
        start: random, or each player's first strategy or action, as in "[[0.6, 0.4], Heads]".
        leap: Play at once the rounds in which no player changes its strategy.
        threads: By default, every core.
    """

    rule: Repeatable = ("hedge",)
    rounds: Count = "10000"
    replicates: Count = "1"
    seed: Annotated[str | None, Parameter(metavar="N")] = None
    checkpoints: str = "50"
    play: Literal["sampled", "expected"] = "sampled"
    order: Literal["simultaneous", "alternating", "fixed", "random"] = "simultaneous"
    noise: float = 0.0
    start: str | None = None
    leap: bool = True
    threads: int | None = None

    def simulate(self, game: Any) -> "gd.Run":
        for rule in self.rule:
            if len(names := re.split(r"\s*,\s*|\s+vs\s+", rule)) > 1 and "(" not in rule:
                raise GamedynError(
                    f"--rule takes one rule, not {brief(rule)}. Write --rule {' --rule '.join(names)}."
                )
        options = vars(self) | self.parsed("rounds", "replicates", "seed", "checkpoints", "start")
        with progress_bar("Playing") as progress:
            return gd.simulate(game, options.pop("rule"), progress=progress, **options)

    def parsed(self, *names: str) -> dict[str, Any]:
        """The values of those of these options that were given or have a default."""
        return {name: _value(name, text) for name in names if (text := getattr(self, name)) is not None}


def _value(option: str, text: str) -> Any:
    try:
        return parse_value(text) if option in LISTS else parse_typed(text)
    except GamedynError:
        example = f"a list such as {LISTS[option]}" if option in LISTS else "a number such as 1000 or 1e6"
        raise GamedynError(f"Cannot read --{option} {brief(text)}. Write {example}.") from None


@contextmanager
def progress_bar(label: str, measured: bool = True) -> Iterator[Callable[[float], None]]:
    """Show on standard error how far some work has got, and say if it has to wait for the compiler."""
    from gamedyn import compiling

    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    quiet_until = time.monotonic() + QUIET_SECONDS
    task, tenths_logged = bar.add_task(label, total=1.0 if measured else None), 0

    def advance(share: float) -> None:
        nonlocal tenths_logged
        bar.update(task, completed=share)
        if not console.is_terminal and int(10 * share) > tenths_logged and time.monotonic() > quiet_until:
            tenths_logged = int(10 * share)
            console.print(f"{label}: {10 * tenths_logged}%", highlight=False)

    compiling.listeners.append(_announce_compiling)
    try:
        with bar:
            yield advance
    finally:
        compiling.listeners.remove(_announce_compiling)


@cache
def _announce_compiling() -> None:
    print("Compiling for this machine. Each rule and solver needs this only once.", file=sys.stderr)
