"""Remembering the last few rounds as one number, the context, which indexes a table with a row for each.

A round is the digit `own action * M + the others' joint action`, where the others have M joint actions, or
the second term alone. The latest round is the lowest digit, and rounds before the first count as 0.
"""

import math
from typing import Annotated, Any, Literal

from gamedyn.engine.blocks import spanned
from gamedyn.engine.lanes import Frame, Lanes, State, Vector, add_at, fma, take, where
from gamedyn.errors import GamedynError
from gamedyn.parameters import About
from gamedyn.rules.rule import Seat

MAX_TABLE = 10**8
FEW_ROWS = 5  # up to here, blending the rows beats fetching each replicate's own

Watches = Annotated[Literal["everyone", "others"], About("whose actions it remembers")]


def context_digits(seat: Seat, watches: str) -> int:
    """How many things one round can add to a context."""
    others = len(seat.monitoring.table) if seat.monitoring else 1
    return others * seat.n if watches == "everyone" else others


def context_memory(rule: str, seat: Seat, rounds: int, watches: str) -> dict[str, Any]:
    """The fields that `next_context` needs. `contexts` is how many there are."""
    digits = context_digits(seat, watches)
    if rounds * math.log(digits) + math.log(seat.n) > math.log(MAX_TABLE):
        remedy = "Lower recall, or set watches=others" if watches == "everyone" else "Lower recall"
        raise GamedynError(
            f"{rule} would keep {seat.n} numbers for each of {digits:,}^{rounds} histories, and the limit is "
            f"{MAX_TABLE:,} numbers. {remedy}."
        )
    own_place = digits // seat.n if watches == "everyone" else 0
    return {"context": State(), "contexts": digits**rounds, "digits": digits, "own_place": own_place}


def next_context(me: Frame, others: Lanes) -> Lanes:
    """The context after the round just played."""
    longer = fma(me.context, me.digits, fma(me.action, me.own_place, others))
    return longer - math.floor(longer / me.contexts) * me.contexts


def read_row(table: Vector, context: Lanes, row: Vector) -> None:
    """Copy a context's row of a flat table."""
    n, rows = len(row), spanned(context)
    if len(rows) > FEW_ROWS:
        for i in range(n):
            row[i] = take(table, fma(context, n, i))
        return
    for i in range(n):
        value = table[rows.start * n + i]
        for c in range(rows.start + 1, rows.stop):
            value = where(context == c, table[c * n + i], value)
        row[i] = value


def add_to_row(table: Vector, context: Lanes, amounts: Vector) -> None:
    """Add to a context's row of a flat table."""
    n, rows = len(amounts), spanned(context)
    if len(rows) > FEW_ROWS:
        for i in range(n):
            add_at(table, fma(context, n, i), amounts[i])
        return
    for c in rows:
        for i in range(n):
            table[c * n + i] += where(context == c, amounts[i], 0.0)
