"""The fastest way in which a user's rule can run: across lanes, one replicate at a time, or in Python."""

import re
import warnings
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from gamedyn.compiling import switched_off
from gamedyn.engine.machine import Machine, address_of, field_kind, identity
from gamedyn.engine.memory import Step, all_steps

TRIAL_ROUNDS = 5

# The compiler's commonest refusals, in the terms of a rule's author.
REASONS = {
    r"Unknown attribute '(\w+)' of type Frame": r"me.\1 is neither a numeric parameter nor in memory()",
    r">>> setitem\(readonly": "it writes to a constant array, which memory() should declare as a State",
    r"_array_allocate|NRT required": "it makes a new array where it could loop over the actions",
    r"No implementation of function[\s\S]*?>>> (\w+)\(": r"its use of \1 does not compile",
}


def workable_width(players: list[Step], width: int, horizon: int) -> int:
    """`width` if every player can run at it, and otherwise 1. Those that cannot compile go to Python."""
    if switched_off():
        return 1
    steps = all_steps(players)
    alike: dict[Any, list[Step]] = {}
    for step in steps:
        if not step.is_ours and step.mode != "python":
            shapes = tuple(getattr(value, "shape", None) for value in step.fields.values())
            alike.setdefault((step.kernel, shapes), []).append(step)
    if any(step.mode != "lanes" for step in steps) or any(
        obstacle_to_compiling(x[0], width) for x in alike.values()
    ):
        width = 1
    for group in alike.values():
        if obstacle := obstacle_to_compiling(group[0], width):
            notice = (
                f'{group[0].owner} runs slowly, in Python: {obstacle}. Set mode = "python" to accept that.'
            )
            warnings.warn(notice, stacklevel=5)
            for step in group:
                step.mode = "python"
        else:
            _rehearse(group[0], min(TRIAL_ROUNDS, horizon))
    return width


def obstacle_to_compiling(step: Step, width: int) -> str:
    """Why the step does not compile, or nothing if it does."""
    for name, value in step.fields.items():
        if not field_kind(value):
            return f"me.{name} is a {type(value).__name__}"
    return _refusal(*identity(step, width))


@lru_cache(maxsize=1024)
def _refusal(*kernel: Any) -> str:
    try:
        address_of(*kernel)
    except Exception as error:  # numba refuses with errors of many kinds
        report = re.sub(r"\x1b\[\d*m|_[0-9a-f]{32}", "", str(error))
        for pattern, reason in REASONS.items():
            if found := re.search(pattern, report):
                return found.expand(reason)
        lines = (line for line in report.splitlines() if line and not line.startswith("Failed in"))
        return next(lines, repr(error)).rstrip(".:")
    return ""


def _rehearse(step: Step, rounds: int) -> None:
    """Play a few rounds in Python, which checks indices. Compiled code would overwrite memory in silence."""
    machine = Machine(replace(step, mode="python"), width=1)
    machine.reset(np.zeros(1, np.int64))
    losses = machine.view(step.fields.get("losses") or step.fields["loss"])
    for draws in np.random.default_rng(0).random((rounds, *losses.shape)):
        machine.run()
        losses[...] = draws
