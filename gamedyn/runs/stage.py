"""Wiring a set-up into the engine: seats for the players, and the steps of one round."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from gamedyn.engine import sampling
from gamedyn.engine.leaps import leap_step
from gamedyn.engine.loop import Clock, Job, Loop, Sink, take_steps
from gamedyn.engine.memory import Counter, State, Step, floats_needed, step
from gamedyn.engine.modes import workable_width
from gamedyn.engine.seats import Feedback, Seat
from gamedyn.engine.streams import keys, random_strategies
from gamedyn.engine.widths import best_width
from gamedyn.errors import GamedynError
from gamedyn.rules.own import check_played
from gamedyn.runs.budget import require_memory
from gamedyn.runs.referee import Referee
from gamedyn.runs.referees import referee_for
from gamedyn.runs.setup import Setup


class Stage:
    """The players of a set-up, ready to play `replicates`."""

    def __init__(self, setup: Setup, replicates: range, threads: int, referee: Referee | None = None) -> None:
        self.setup, self.replicates, self.threads = setup, replicates, threads
        shape, rules = setup.game.shape, setup.rules
        self.everyone = range(len(shape))
        self.referee = referee or referee_for(setup.game, rules)
        self.clock, self.actions, self.all_strategies = Clock(), State(len(shape)), State(sum(shape))
        self.strategies = [self.all_strategies[a:b] for a, b in pairwise(accumulate(shape, initial=0))]
        self.losses = [State(n) for n in shape]
        self._shown = [
            self.referee.edge_losses(k, own) if rules[k].sees_roads else own
            for k, own in enumerate(self.losses)
        ]
        self._seen = [State(own.size) for own in self._shown] if setup.noise else self._shown
        self.seats = [self._seat(k) for k in self.everyone]
        self.players = [rule.seated(seat) for rule, seat in zip(rules, self.seats, strict=True)]
        for rule, player in zip(rules, self.players, strict=True):
            check_played(rule, player)
        plain = setup.play == "sampled" and setup.order == "simultaneous" and not setup.noise
        all_leap_alike = {rule.leaps for rule in rules} in ({"periods"}, {"runs"})
        self.leaps = setup.leap and plain and self.referee.by_table and all_leap_alike
        self.width = self._width()

    def loop(
        self, times: np.ndarray, recorded: Mapping[Hashable, State], tallies: Sequence[Step] = ()
    ) -> Loop:
        """The loop that ends each round with `tallies`, and records these states at `times`."""
        steps = [self._leap(list(tallies))] if self.leaps else [*self._round(), *tallies]
        return Loop(steps, self.clock, recorded, times, self.width)

    def play(
        self, times: np.ndarray, recorded: Mapping[Hashable, State], sink: Sink, tallies: Sequence[Step] = ()
    ) -> None:
        self.loop(times, recorded, tallies).run(Job(self.replicates, sink), self.threads)

    def joint_tally(self) -> list[Step]:
        """Steps that add each round to `referee.joint`."""
        if self.setup.play == "expected":
            return self.referee.expected_tally(self.strategies, self.clock.span)
        return self.referee.sampled_tally(self.actions, self.clock, self.width)

    def current_losses(self) -> list[Step]:
        """The steps that a tally needs before it can read this round's `losses`."""
        if self.leaps or self.setup.order == "alternating":
            return [*self._survey(), *chain.from_iterable(map(self._true_losses, self.everyone))]
        return []

    def _seat(self, k: int) -> Seat:
        setup, start = self.setup, self.setup.start and self.setup.start[k]
        n, first, rule = setup.game.shape[k], None, setup.rules[k]
        if start:
            first = (
                random_strategies(setup.seed, ("start", k), n) if start == "random" else State(n, fill=start)
            )
        return Seat(
            actions=setup.game.actions[k],
            seed=setup.seed,
            stream=("player", k),
            scale=self.referee.scales[k],
            strategy=self.strategies[k],
            action=self.actions[k],
            loss=State(),
            losses=self._seen[k],
            monitoring=self.referee.monitoring(k) if rule.feedback == Feedback.STANDARD_MONITORING else None,
            start=first,
            horizon=setup.horizon,
            signals=self.referee.signals(k) if rule.feedback == Feedback.PARTIAL_MONITORING else None,
            roads=self.referee.roads(k) if rule.sees_roads else None,
        )

    def _width(self) -> int:
        busy = floats_needed(self.players)
        game = self.setup.game
        tallied = (
            game.profiles if self.referee.by_table else sum(n * n for n in game.shape if game.lists_actions)
        )
        held = busy + 2 * tallied
        one_at_a_time = self.leaps or self.setup.order == "random" or not self.referee.across_lanes
        width = 1 if one_at_a_time else best_width(len(self.replicates), self.threads, busy, held)
        width = workable_width(self.players, width, self.setup.horizon)
        machines = min(self.threads, len(self.replicates))
        require_memory(
            held * width * machines, "The players' state", "Choose simpler rules, or fewer threads."
        )
        return width

    def _round(self) -> list[Step]:
        order, clock = self.setup.order, self.clock
        draws, feedback = list(map(self._draw, self.everyone)), list(map(self._feedback, self.everyone))
        survey, next_round = self._survey(), self.referee.next_round(clock.round)
        closing = [*next_round, *survey, *chain(*feedback)]
        if order == "simultaneous":
            return [*self.players, *chain(*draws), *closing]
        if order == "alternating":  # a player must not see the new round's payoffs before it has chosen
            moves = ((*survey, *feedback[k], self.players[k], *draws[k]) for k in self.everyone)
            return [*chain(*moves), *next_round]
        turns = [step(take_steps, steps=[self.players[k], *draws[k]]) for k in self.everyone]
        kernel = sampling.revise_in_order if order == "fixed" else sampling.revise_at_random
        return [step(kernel, turns=turns, round=clock.round, key=self._key("order")), *closing]

    def _leap(self, tallies: list[Step]) -> Step:
        parts = (
            rule.leaping(own, self.clock) for rule, own in zip(self.setup.rules, self.players, strict=True)
        )
        choose, hold, learn = map(list, zip(*parts, strict=True))
        return leap_step(
            self.setup.game.shape,
            mixing=self.setup.rules[0].leaps == "periods",
            clock=self.clock,
            strategies=self.all_strategies,
            actions=self.actions,
            root_key=self._key("leaps"),
            open_round=[*choose, *chain.from_iterable(map(self._draw, self.everyone))],
            feedback=list(chain.from_iterable(map(self._feedback, self.everyone))),
            hold=hold,
            learn=learn,
            tallies=tallies or [step(sampling.rest)],
        )

    def _draw(self, k: int) -> list[Step]:
        if self.setup.play == "expected":
            return self.referee.note_strategy(k, self.strategies[k])
        wiring = {"strategy": self.strategies[k], "action": self.actions[k], "round": self.clock.round}
        draw = self.referee.draw(k, key=self._key("action", k), **wiring)
        return [draw, *self.referee.note_action(k, self.actions)]

    def _survey(self) -> list[Step]:
        expected = self.setup.play == "expected"
        return self.referee.survey_strategies() if expected else self.referee.survey_actions()

    def _true_losses(self, k: int) -> list[Step]:
        if self.setup.play == "expected":
            return self.referee.expected_losses(k, self.strategies, self.losses[k])
        return self.referee.sampled_losses(k, self.actions, self.losses[k], self.width)

    def _feedback(self, k: int) -> list[Step]:
        steps, seat, seen = self._true_losses(k), self.seats[k], self._seen[k]
        if self.setup.noise:
            noise = {"deviation": self.setup.noise, "key": self._key("noise", k), "draws": Counter()}
            steps.append(
                step(sampling.add_noise, losses=self._shown[k], seen=seen, unit=seat.scale.unit, **noise)
            )
        if self.setup.rules[k].feedback == Feedback.BANDIT:
            steps.append(step(sampling.reveal_loss, losses=seen, action=seat.action, loss=seat.loss))
        if seat.signals:
            if self.setup.noise:
                raise GamedynError(
                    f"{self.setup.rules[k].name} sees signals, not payoffs. Leave out the noise."
                )
            wiring = {"others": self.referee.others[k], "action": seat.action, "signal": seat.signals.last}
            matrix = seat.signals.matrix.ravel().astype(float)
            steps.append(step(sampling.reveal_signal, matrix=matrix, n=seat.n, **wiring))
        return steps

    def _key(self, *stream: int | str) -> State:
        return keys(self.setup.seed, stream)
