"""Classes whose strategies pick one action each round: by context, by context tree, or by the clock."""

import math
from dataclasses import replace
from functools import cache, partial, reduce
from typing import Annotated, Any

import numpy as np

from gamedyn.engine.lanes import Frame, State, smallest
from gamedyn.engine.memory import Step, step
from gamedyn.errors import GamedynError
from gamedyn.parameters import About
from gamedyn.rules.contexts import Watches, add_to_row, context_digits, context_memory, next_context, read_row
from gamedyn.rules.markov import Recall, tree_description
from gamedyn.strategies.base import Feed, StrategyClass, Tally

MAX_MERGED_STATES = 600_000
MAX_MERGED_ROUNDS = 200  # each is a level of recursion


def _context_steps(name: str, feed: Feed, recall: int, watches: str) -> tuple[list[Step], dict[str, Any]]:
    """Steps that end with `_count_context`, and its fields."""
    (view, steps), seat = feed.outcomes(name), feed.seat
    fields = context_memory(name, replace(seat, monitoring=view), min(recall, int(feed.times[-1])), watches)
    fields |= {
        "others": view.others,
        "action": seat.action,
        "charged": feed.charged,
        "total": State(fields["contexts"] * seat.n),
        "row": State(seat.n, scratch=True),
        "least": State(),
    }
    return [*steps, step(_count_context, **fields)], fields


def _count_context(me: Frame) -> None:
    """Keep each context's losses, and the sum over contexts of the least of them."""
    read_row(me.total, me.context, me.row)
    before = smallest(me.row)
    for i in range(len(me.row)):
        me.row[i] += me.charged[i]
    add_to_row(me.total, me.context, me.charged)
    me.least += smallest(me.row) - before
    me.context = next_context(me, me.others)


def _binary_contexts(name: str, recall: int, watches: str, rounds: int) -> int:
    """How many rounds of binary outcomes a context holds."""
    if watches == "everyone":
        raise GamedynError(
            f"{name} strategies that watch everyone depend on the player's own actions, and this measure is "
            "for classes that read outcomes alone. Set watches=others."
        )
    return min(recall, rounds - 1)


class Markov(StrategyClass):
    """Every strategy that depends only on the last `recall` rounds. Rounds before the first count as 0."""

    recall: Recall = 1
    watches: Watches = "others"

    def tally(self, feed: Feed) -> Tally:
        steps, fields = _context_steps(self.name, feed, self.recall, self.watches)
        return Tally(steps, fields["least"])

    def log_size(self, rounds: int) -> float:
        return 2.0 ** _binary_contexts(self.name, self.recall, self.watches, rounds) * math.log(2)

    def known_rademacher(self, rounds: int) -> float | None:
        """Paths merge: the best strategy gains half the size of each context's sum of signs."""
        contexts = 2 ** _binary_contexts(self.name, self.recall, self.watches, rounds)
        if max(rounds, contexts) > MAX_MERGED_ROUNDS:
            return None
        if math.comb(rounds + contexts + 1, rounds) * contexts > 2 * MAX_MERGED_STATES:
            return None

        @cache
        def value(left: int, context: int, sizes: tuple[int, ...]) -> float:
            if not left:
                return sum(sizes) / 2
            later = {2 * context % contexts, (2 * context + 1) % contexts}
            moved = [
                (*sizes[:context], abs(sizes[context] + sign), *sizes[context + 1 :]) for sign in (-1, 1)
            ]
            return sum(max(value(left - 1, each, after) for each in later) for after in moved) / 2

        return value(rounds, 0, (0,) * contexts)


class Trees(StrategyClass):
    """Tree experts: context trees of depth at most `recall` with at most `leaves` leaves. A tree reads the
    last rounds, latest first, until it reaches a leaf, and plays that leaf's action."""

    recall: Recall = 2
    leaves: Annotated[int | None, About("the most leaves; by default any number", at_least=1)] = None
    watches: Watches = "others"

    def tally(self, feed: Feed) -> Tally:
        depth = self.recall if self.leaves is None else min(self.recall, self._most_splits(feed))
        steps, fields = _context_steps(self.name, feed, depth, self.watches)
        if self.leaves is None or self.leaves >= fields["contexts"]:
            return Tally(steps, fields["least"])
        best = partial(_best_tree, n=feed.seat.n, digits=fields["digits"], splits=self._most_splits(feed))
        return Tally(steps, fields["total"], best)

    def _most_splits(self, feed: Feed) -> int:
        """The inner nodes that so many leaves allow. No tree is deeper than that."""
        digits = context_digits(replace(feed.seat, monitoring=feed.outcomes(self.name)[0]), self.watches)
        return ((self.leaves or 1) - 1) // max(digits - 1, 1)

    def log_size(self, rounds: int) -> float:
        depth = _binary_contexts(self.name, self.recall, self.watches, rounds)
        return min(tree_description(2, 2, depth, self.leaves), 2.0**depth * math.log(2))


def _best_tree(total: np.ndarray, n: int, digits: int, splits: int) -> np.ndarray:
    """The least loss of a tree with at most that many inner nodes, from the losses in the deepest contexts.

    `best[s]` holds each node's least loss with at most s splits at or below it, one level at a time.
    """
    batch = total.shape[:-1]
    total = total.reshape(*batch, -1, n)
    best = total.min(axis=-1)[None]
    while total.shape[-2] > 1:
        children = np.moveaxis(best.reshape(len(best), *batch, digits, -1), -2, 0)
        total = total.reshape(*batch, digits, -1, n).sum(axis=-3)
        split = reduce(partial(_share_splits, most=splits), children)
        best = np.concatenate([total.min(axis=-1)[None], split[:splits]])
    return best[-1, ..., 0]


def _share_splits(first: np.ndarray, second: np.ndarray, most: int) -> np.ndarray:
    """For each number of splits up to `most`, the best way to share them between two sets of subtrees."""
    shared = np.full((min(len(first) + len(second) - 1, most + 1), *first.shape[1:]), np.inf)
    for used, loss in enumerate(second):
        part = shared[used : used + len(first)]
        np.minimum(part, first[: len(part)] + loss, out=part)
    return shared


class Switches(StrategyClass):
    """Every sequence of actions that changes at most `most` times."""

    most: Annotated[int, About("the most changes of action", at_least=0)] = 1

    def tally(self, feed: Feed) -> Tally:
        rows = min(self.most, int(feed.times[-1]) - 1) + 1
        fields = {"charged": feed.charged, "total": State(rows, feed.seat.n), "least": State()}
        return Tally([step(_count_switches, **fields)], fields["least"])

    def log_size(self, rounds: int) -> float:
        """Section 4.2's count, through the entropy bound on a sum of binomial coefficients."""
        share = min(self.most / max(rounds - 1, 1), 0.5)
        entropy = -share * math.log(share) - (1 - share) * math.log1p(-share) if share else 0.0
        return math.log(2) + (rounds - 1) * entropy


def _count_switches(me: Frame) -> None:
    """`total[m, i]` is the least loss of a sequence that ends in action i after at most m switches."""
    fewer = math.inf  # the least loss before this round, with one switch fewer
    for m in range(len(me.total)):
        before = smallest(me.total[m])
        for i in range(len(me.charged)):
            me.total[m, i] = min(me.total[m, i], fewer) + me.charged[i]
        fewer = before
    me.least = smallest(me.total[len(me.total) - 1])
