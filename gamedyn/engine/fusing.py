"""Compiling a whole round as one function, once it has been played for long enough to repay that.

The kernels' LLVM code is linked with their frames as constants. Calls are then inlined, loops over actions
unrolled, and values passed in registers. The arithmetic stays the same, so the results do too, and a run can
switch at any round.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

from llvmlite import binding, ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from gamedyn.engine.frames import compiled_kernels, kernel_type
from gamedyn.engine.lowering import I64
from gamedyn.engine.machine import Code

# Play must last a few times as long as fusing it, which takes time for each line of LLVM code.
LEAST_SECONDS, SECONDS_PER_LINE = 0.4, 1.5e-4
MAX_PASSES = 6
# With more state than this, values that are carried from step to step only spill to the stack.
MAX_FORWARDED_FLOATS = 2500

# Knowing an argument, LLVM would turn x**0.5 into a square root, say, which rounds differently.
_POWER = re.compile(r"call .*@(?:llvm\.)?(?:powi?|exp2)\b.*\)")
_numbers = count()


class Fusion:
    """Decides when to fuse some code, from how long it has played in all the runs of this process."""

    def __init__(self, code: Code) -> None:
        self.code, self.seconds_played, self.address = code, 0.0, 0

    def consider(self, seconds_ahead: float) -> None:
        seconds = self.seconds_played + seconds_ahead
        if not self.address and seconds >= LEAST_SECONDS and seconds >= SECONDS_PER_LINE * self._lines:
            # Ctrl-C goes to the main thread. Inside LLVM it could be lost, or free a module twice.
            with ThreadPoolExecutor(1) as aside:
                self.address = aside.submit(fuse, self.code).result()

    @cached_property
    def _lines(self) -> int:
        return sum(_source(self.code.words[start]).count("\n") for start in self.code.frames)


fusion_of = lru_cache(maxsize=1024)(Fusion)


@global_compiler_lock
def fuse(code: Code) -> int:
    """The address of a kernel that does what the last frame of `code` does, whatever frame it is given."""
    codegen, name = cpu_target.target_context.codegen(), f"fused_round_{next(_numbers)}"
    library = codegen.create_library(name)
    module = binding.parse_assembly(str(_entry(library.create_ir_module(name), code)))
    for text in map(_source, _kernels(code)):
        if code.floats > MAX_FORWARDED_FLOATS:
            text = re.sub(r"= load (?=<\d+ x double>)", "= load volatile ", text)
        module.link_in(binding.parse_assembly(text))
    for function in module.functions:
        if not function.is_declaration and function.name != name:
            function.linkage = "internal"
    # Each pass uncovers the calls of one more level of steps. The frames vanish when none is left.
    for _ in range(MAX_PASSES):
        passes, builder = codegen._module_pass_manager(slp_vectorize=True)
        passes.run(module, builder)
        if not any(variable.name == "frames" for variable in module.global_variables):
            break
    library._final_module.link_in(module)
    library._finalize_final_module()
    return int(library.get_pointer_to_function(name))


def _kernels(code: Code) -> list[int]:
    return list(dict.fromkeys(code.words[start] for start in code.frames))


@global_compiler_lock
def _source(kernel: int) -> str:
    """The kernel's LLVM code, with its powers protected and its loops free to be unrolled again."""
    text = str(compiled_kernels[kernel].library._get_module_for_linking())
    return _POWER.sub(r"\g<0> nobuiltin", re.sub(r", !llvm\.loop !\d+", "", text))


def _entry(module: Any, code: Code) -> Any:
    """Add the frames, and a function of the module's name that calls the last of them."""
    kind = kernel_type(cpu_target.target_context)
    functions = {
        x: ir.Function(module, kind, compiled_kernels[x].fndesc.llvm_func_name) for x in _kernels(code)
    }
    words = [I64(word) for word in code.words]
    for start in code.frames:
        words[start] = functions[code.words[start]].ptrtoint(I64)
    frames = ir.GlobalVariable(module, ir.ArrayType(I64, len(words)), "frames")
    frames.initializer, frames.global_constant, frames.linkage = frames.value_type(words), True, "private"
    entry = ir.Function(module, kind, module.name)
    result, exception, memory, _ = entry.args
    memory.add_attribute("noalias")
    builder, last = ir.IRBuilder(entry.append_basic_block()), code.frames[-1]
    frame = builder.gep(frames, [I64(0), I64(last)])
    builder.ret(builder.call(functions[code.words[last]], [result, exception, memory, frame]))
    return module
