"""Losses from a payoff table: looked up in sampled play, averaged in expected play."""

from gamedyn.engine.lanes import Frame, Lanes, Vector, copy, fill, fma, take, where
from gamedyn.engine.primitives import PICK_RANGE, pick, surely_zero

FEW_ROWS = 10


def can_shuffle() -> bool:
    from gamedyn.engine.lowering import has_avx512

    return has_avx512()


def joint_index(actions: Vector, strides: Vector) -> Lanes:
    index = -0.0  # unlike 0.0, adding it is sure to change nothing, so a fused round leaves that out
    for k in range(len(actions)):
        if strides[k]:
            index = fma(actions[k], strides[k], index)
    return index


def look_up_row(me: Frame) -> None:
    """One replicate: copy a row of the table."""
    if len(me.table) <= 2:  # choosing between two loaded rows is quicker than computing an address
        look_up_by_blends(me)
    else:
        me.others = joint_index(me.actions, me.strides)
        copy(me.table[int(me.others)], me.losses)


def look_up_by_blends(me: Frame) -> None:
    """Read the whole table and keep one row: for very few rows, or a table for each replicate."""
    others = joint_index(me.actions, me.strides)
    me.others = others
    for i in range(len(me.losses)):
        loss = me.table[0, i]
        for row in range(1, len(me.table)):
            loss = where(others == row, me.table[row, i], loss)
        me.losses[i] = loss


def look_up_by_loads(me: Frame) -> None:
    """Many replicates: each loads from its own row."""
    me.others = joint_index(me.actions, me.strides)
    row_start = me.others * len(me.losses)
    for i in range(len(me.losses)):
        me.losses[i] = take(me.table[i:], row_start)


def look_up_by_shuffles(me: Frame) -> None:
    """Many replicates and a small table, cut into pages that each fit in two registers."""
    others = joint_index(me.actions, me.strides)
    me.others = others
    for i in range(len(me.losses)):
        me.losses[i] = pick(me.pages[0, i], others)
    for page in range(1, len(me.pages)):
        for i in range(len(me.losses)):
            me.losses[i] = where(others >= page * PICK_RANGE, pick(me.pages[page, i], others), me.losses[i])


def multiply_strategies(me: Frame) -> None:
    """The product distribution of two independent ones."""
    for i in range(len(me.first)):
        weight = me.first[i]
        for j in range(len(me.second)):
            me.product[i, j] = weight * me.second[j]


def average_rows(me: Frame) -> None:
    """The weighted sum of a table's rows."""
    if len(me.table) <= FEW_ROWS:
        _average_by_column(me)
    else:
        _average_by_row(me)


def _average_by_column(me: Frame) -> None:
    for i in range(len(me.losses)):
        loss = me.table[0, i] * me.weights[0]
        for m in range(1, len(me.table)):
            loss = fma(me.table[m, i], me.weights[m], loss)
        me.losses[i] = loss


def _average_by_row(me: Frame) -> None:
    """Four rows at a time saves stores, with the sums in the same order."""
    fill(me.losses, 0.0)
    a = b = c = waiting = 0
    for d in range(len(me.table)):
        if surely_zero(me.weights[d]):
            continue
        if waiting == 3:
            _add_four_rows(me, a, b, c, d)
        a, b, c, waiting = b, c, d, (waiting + 1) % 4
    for position in range(3 - waiting, 3):
        m = (a, b, c)[position]
        for i in range(len(me.losses)):
            me.losses[i] = fma(me.table[m, i], me.weights[m], me.losses[i])


def _add_four_rows(me: Frame, a: int, b: int, c: int, d: int) -> None:
    losses, (p, q, r, s) = me.losses, (me.table[a], me.table[b], me.table[c], me.table[d])
    w, x, y, z = me.weights[a], me.weights[b], me.weights[c], me.weights[d]
    for i in range(len(losses)):
        losses[i] = fma(s[i], z, fma(r[i], y, fma(q[i], x, fma(p[i], w, losses[i]))))
