"""Telling whether this process plays as another one did, without playing."""

import hashlib
import platform
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

import gamedyn
from gamedyn.engine.memory import Counter, State, Step, all_steps, is_step_list
from gamedyn.reachable import fingerprint
from gamedyn.rules.registry import is_built_in

PLAYING_PACKAGES = ("engine", "rules", "runs", "games")


def versions() -> dict[str, str]:
    import numba

    found = {"gamedyn": gamedyn.__version__, "python": platform.python_version()}
    return found | {"numpy": np.__version__, "numba": numba.__version__}


def play_digest(steps: list[Step]) -> str | None:
    """Equal digests mean the same kernels and constants, source, libraries and kind of processor.

    None if a step runs uncompiled, since nothing limits what it depends on.
    """
    if any(step.mode == "python" for step in all_steps(steps)):
        return None
    return digest_of(_surroundings(), steps_digest(steps))


def steps_digest(roots: list[Step]) -> str:
    """A digest of the kernels' code, their constants and their first state."""
    steps = all_steps(roots)
    code = {kernel: fingerprint(kernel) for kernel in {step.kernel for step in steps}}
    lenders = dict.fromkeys(type(step.owner) for step in steps if step.mode == "python")
    members = (
        x for kind in lenders for base in kind.__mro__ if not is_built_in(base) for x in vars(base).items()
    )
    methods = [fingerprint(x) for name, x in members if isinstance(x, FunctionType) and "__" not in name]
    return digest_of(methods, *(part for step in steps for part in (code[step.kernel], *_fields(step))))


def digest_of(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(repr((part.shape, part.dtype.str)).encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(repr(part).encode())
    return digest.hexdigest()


def _fields(step: Step) -> Iterator[Any]:
    for name, value in step.fields.items():
        yield name
        if isinstance(value, State):
            first = value.fill(np.arange(1)) if callable(value.fill) else value.fill
            yield from (value.shape, value.offset, value.scratch, np.asarray(first, float))
        elif isinstance(value, np.ndarray | np.generic | int | float | tuple | Counter):
            yield value
        elif is_step_list(value):
            yield len(value)


@cache
def source_digest() -> str:
    """A digest of the part of gamedyn that decides play."""
    root = Path(gamedyn.__file__).parent
    files = sorted(file for package in PLAYING_PACKAGES for file in (root / package).rglob("*.py"))
    return digest_of(gamedyn.__version__, *(np.fromfile(file, np.uint8) for file in files))


@cache
def _surroundings() -> str:
    from llvmlite import binding

    machine = platform.system(), platform.libc_ver(), binding.get_host_cpu_name(), binding.llvm_version_info
    return digest_of(versions(), machine, source_digest())
