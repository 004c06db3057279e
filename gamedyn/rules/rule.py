"""What every rule is: parameters, memory, and two kernels."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, Literal, cast, dataclass_transform

import numpy as np

from gamedyn.engine.lanes import Counter, Frame, State, Vector, copy
from gamedyn.engine.loop import Clock
from gamedyn.engine.memory import Mode, Step
from gamedyn.engine.seats import Feedback, Seat
from gamedyn.errors import GamedynError, brief
from gamedyn.parameters import Parameter, check_arguments, parameters_of
from gamedyn.rules.own import annotate_plain_parameters, check_definition, checked_memory, names_used
from gamedyn.rules.registry import find_rule, is_built_in, register
from gamedyn.spelling import Call, canonical, parse

__all__ = ["Feedback", "Rule", "Seat"]

Kernel = Callable[..., Any]


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Rule:
    """A way of learning. A subclass declares its parameters as annotated fields and writes:

    - `memory(seat)`: the named `State` and constants that its kernels use;
    - `choose(me, p)`: write the mixed strategy for round `me.t` into `p`;
    - `learn(me, loss)`: take in that round's loss: one for each action, or one number for a bandit. Under
      partial monitoring it is the signal instead, as its position in `seat.signals.values`.

    Besides its memory and numeric parameters, `me` holds what `handed` lists, and nothing else.
    """

    name: ClassVar[str] = ""
    family: ClassVar[str] = "Your own"
    guarantee: ClassVar[str] = ""
    source: ClassVar[str] = ""
    examples: ClassVar[tuple[str, ...]] = ()  # spellings that show its variants, and any required parameters
    plays: ClassVar[str] = ""  # the games that it is limited to, such as "two actions"

    # A subclass sets these, or makes them properties where they depend on its parameters.
    feedback: ClassVar[Any] = Feedback.FULL_INFORMATION
    mode: ClassVar[Any] = "lanes"  # "scalar" for one that branches on a replicate's own values
    needs_actions: ClassVar[Any] = False  # it cannot learn from expected play, whatever its feedback
    needs_horizon: ClassVar[Any] = False  # it is tuned to `seat.horizon`, so its runs cannot be extended
    takes_start: ClassVar[Any] = False
    sees_roads: ClassVar[bool] = False  # it gets `seat.roads`, and a loss for each edge
    whole_losses: ClassVar[Any] = False  # it breaks ties, so it gets whole-number losses where possible
    leaps: ClassVar[Literal["periods", "runs"] | None] = None  # see `hold`
    reports: ClassVar[tuple[str, ...]] = ()  # memory that a run records at each checkpoint

    def memory(self, seat: Seat) -> dict[str, Any]:
        """The rule's own fields. Raise `GamedynError` here to refuse a game."""
        return {}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        raise GamedynError("This rule does not define choose(me, p).")

    @staticmethod
    def learn(me: Frame, loss: Any) -> None:
        pass

    @staticmethod
    def hold(me: Frame, loss: Any) -> float:
        """For how many rounds, from this one on, a rule that `leaps` will keep the strategy just chosen.

        One that leaps "periods" keeps it whatever happens. One that leaps "runs" keeps a single action for
        as long as every round brings this `loss`. Either must `learn` each loss `me.span` times over, in any
        order, because a leap shows it each profile once.
        """
        return 1

    def regret_bound(self, n: int, rounds: np.ndarray, unit: float) -> tuple[str, np.ndarray] | None:
        """The kind of regret that is bounded for `n` actions and a payoff range `unit`, and the bound on
        its expected value per round, in the game's units. None if these parameters have no such bound."""
        return None

    @property
    def needs_drawn_actions(self) -> bool:
        # A user may forget to declare it, and in expected play `me.action` would then be 0 for ever.
        reads_action = "action" in names_used(self)
        return self.needs_actions or self.feedback != Feedback.FULL_INFORMATION or reads_action

    def fits_lanes(self, seat: Seat) -> bool:
        """False where a rule that can run across lanes should play this seat one replicate at a time."""
        return True

    def check(self) -> None:
        """Raise `GamedynError` if the parameters do not fit together."""

    def __init_subclass__(cls, abstract: bool = False) -> None:
        if "__init__" in vars(cls):
            raise GamedynError(
                f"{cls.__name__} defines __init__. Make parameters annotated fields, and put state in memory."
            )
        if not is_built_in(cls):
            annotate_plain_parameters(cls)
        dataclass(cls, frozen=True, kw_only=True, repr=False, eq=False)
        cls.__init__ = _checked(cls.__init__)  # type: ignore[method-assign]
        cls.name = canonical(vars(cls).get("name") or re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", cls.__name__))
        if not abstract:
            register(cls)

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return parameters_of(cast(Any, cls))

    @classmethod
    def summary(cls) -> str:
        """The first paragraph of the rule's docstring."""
        return " ".join(inspect.cleandoc(cls.__doc__ or "").partition("\n\n")[0].split())

    @staticmethod
    def from_spelling(rule: Any) -> "Rule":
        """A rule from its spelling, its class or itself."""
        if isinstance(rule, Rule):
            return rule
        if isinstance(rule, type) and issubclass(rule, Rule):
            return rule()
        call = parse(rule) if isinstance(rule, str) else rule
        if not isinstance(call, Call):
            raise GamedynError(f"{brief(rule)} is not a rule. Give a name such as 'hedge', or a gd.Rule.")
        return find_rule(call.name)(**call.arguments)

    def __str__(self) -> str:
        values = zip(self.parameters().values(), self._values(), strict=True)
        return str(Call(self.name, {each.name: x for each, x in values if x != each.default}))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and type(other) is type(self) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def _values(self) -> tuple[Any, ...]:
        return tuple(_comparable(getattr(self, name)) for name in self.parameters())

    def __repr__(self) -> str:
        return f"<rule {self}>"

    def seated(self, seat: Seat) -> Step:
        """This rule as a player: a step that learns from the last round and chooses for the next."""
        built_in = is_built_in(type(self))
        if not built_in:
            check_definition(self)
        if seat.start is not None and not self.takes_start:
            raise GamedynError(f"{self.name} cannot take a first strategy. Leave its start as None.")
        seat = seat.limited_to(self.feedback, self.name)
        seat = seat if self.needs_horizon else replace(seat, horizon=None)
        fields = handed(seat, self.feedback) | ({"span": Counter(1)} if self.leaps else {})
        memory = self.memory(seat)
        own = self._numeric_parameters() | (memory if built_in else checked_memory(self, memory, fields))
        for name in own.keys() & fields.keys():
            raise GamedynError(f"{self.name} uses the name {name!r}, which me already has. Choose another.")
        kernel = _turn(type(self).choose, type(self).learn, self.feedback <= Feedback.BANDIT)
        mode: Mode = "scalar" if self.mode == "lanes" and not self.fits_lanes(seat) else self.mode
        return Step(kernel, fields | own, mode, owner=self)

    def leaping(self, player: Step, clock: Clock) -> list[Step]:
        """The seated player as the three steps of a leap: choose, hold and learn."""
        kind = type(self)
        fields = player.fields | {"t": clock.round, "span": clock.span, "holding": clock.hold}
        kernels = _leap_kernels(kind.choose, kind.hold, kind.learn, self.feedback <= Feedback.BANDIT)
        return [replace(player, kernel=kernel, fields=fields) for kernel in kernels]

    def _numeric_parameters(self) -> dict[str, Any]:
        """Those that `me` holds. The declaration decides, so that no value causes a new compilation, and
        they are sorted, so that rules with the same kernels share compiled code."""
        numeric = (parameter for _, parameter in sorted(self.parameters().items()) if parameter.is_numeric)
        return {each.name: _number(getattr(self, each.name), each.kind) for each in numeric}


def handed(seat: Seat, feedback: Feedback) -> dict[str, Any]:
    """The fields that every rule's `me` has at a feedback level."""
    fields: dict[str, Any] = {
        "n": seat.n,
        "t": Counter(),  # the round, counted from 1
        "strategy": seat.strategy,
        "action": seat.action,  # the last one drawn
        "best": seat.scale.best,
        "unit": seat.scale.unit,
        "worst_loss": seat.scale.worst_loss,
        "has_start": seat.start is not None,
        "first_strategy": seat.prior,
        "key": seat.key,
        "draws": Counter(),
    }
    if feedback <= Feedback.BANDIT:
        return fields | {"loss": seat.signals.last if seat.signals else seat.loss}
    if seat.monitoring:
        fields |= {"table": seat.monitoring.table, "others": seat.monitoring.others}
    return fields | {"losses": seat.losses}


def advisers(rules: Sequence[Rule], seat: Seat, n: int) -> dict[str, Any]:
    """Memory for full-information rules that work for another, each over `n` actions of that rule's making.

    Write adviser j's losses to `me.briefing[j]`, `call(me.advisers[j])`, and read `me.advice[j]`.
    """
    advice, briefing = State(len(rules), n), State(len(rules), n)
    seats = (seat.for_adviser(j, advice[j], losses=briefing[j], monitoring=None) for j in range(len(rules)))
    for rule in rules:
        if rule.needs_drawn_actions:
            raise GamedynError(f"{rule.name} needs drawn actions, so it cannot advise another rule.")
    steps = [rule.seated(own) for rule, own in zip(rules, seats, strict=True)]
    return {"advisers": steps, "advice": advice, "briefing": briefing}


@lru_cache(maxsize=1024)
def _turn(choose: Kernel, learn: Kernel, bandit: bool) -> Kernel:
    def take_turn(me: Frame) -> None:
        if me.t > 0:
            learn(me, me.loss if bandit else me.losses)
        me.t += 1
        choose(me, me.strategy)
        _apply_start(me)

    return take_turn


@lru_cache(maxsize=1024)
def _leap_kernels(choose: Kernel, hold: Kernel, learn: Kernel, bandit: bool) -> tuple[Kernel, ...]:
    def choose_for_leap(me: Frame) -> None:
        choose(me, me.strategy)
        _apply_start(me)

    def limit_leap(me: Frame) -> None:
        me.holding = int(min(me.holding, hold(me, me.loss if bandit else me.losses)))

    def learn_from_leap(me: Frame) -> None:
        learn(me, me.loss if bandit else me.losses)

    return choose_for_leap, limit_leap, learn_from_leap


def _apply_start(me: Frame) -> None:
    if me.has_start and me.t == 1:
        copy(me.first_strategy, me.strategy)


def _comparable(value: Any) -> Any:
    """An array as nested tuples."""
    if isinstance(value, np.ndarray):
        return tuple(map(_comparable, value)) if value.ndim > 1 else tuple(value.ravel().tolist())
    return value


def _number(value: float | None, kind: Any) -> float:
    if kind in (int, bool) and value is not None:
        return value
    return np.nan if value is None else float(value)


def _checked(initialise: Callable[..., None]) -> Callable[..., None]:
    def initialise_checked(self: Rule, *unnamed: Any, **given: Any) -> None:
        if unnamed:
            raise GamedynError(f"Give the parameters of {self.name} by name: {', '.join(self.parameters())}.")
        initialise(self, **check_arguments(self.name, self.parameters(), given))
        self.check()

    vars(initialise_checked)["__wrapped__"] = initialise
    return initialise_checked
