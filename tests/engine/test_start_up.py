"""What happens in a new process: imports, the cache and Ctrl-C."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HELP = """
import sys
from gamedyn.cli import main
for arguments in (["--help"], ["run", "--help"], ["rules"]):
    try:
        main(arguments)
    except SystemExit as stop:
        assert not stop.code
print({"numba", "matplotlib", "scipy", "pandas"} & set(sys.modules))
"""
KERNEL = """
import helper
from gamedyn import compiling
compiling.listeners.append(lambda: print("compiling", end=" "))
print(compiling.compiled(lambda x: helper.scaled(x) + 1)(2))
"""
ANOTHER_LINE_UP = """
import gamedyn as gd, gamedyn.compiling
gamedyn.compiling.listeners.append(lambda: print("compiling"))
rules = ["regret-matching", "hedge(eta=2)", "hedge"]
gd.simulate("random(players=3, actions=5, seed=1)", rules, 99, start="random")
"""
ENDLESS = """
import signal, gamedyn as gd
signal.signal(signal.SIGINT, signal.default_int_handler)
from gamedyn.engine import fusing
fusing.LEAST_SECONDS = fusing.SECONDS_PER_LINE = {seconds}
gd.simulate("shapley", "hedge", 1e13, 2, threads=2, progress=lambda share: print("playing", flush=True))
"""


def python(code, folder, **variables):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1", **variables}
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_help_imports_nothing_heavy(tmp_path):
    assert python(HELP, tmp_path).endswith("set()")


def test_the_cache_is_used_until_it_is_damaged_or_a_helper_changes(tmp_path):
    outputs = []
    for factor in (10, 10, 20):
        (tmp_path / "helper.py").write_text(f"FACTOR = {factor}\ndef scaled(x): return FACTOR * x")
        outputs.append(python(KERNEL, tmp_path, GAMEDYN_CACHE=str(tmp_path / "cache")))
    assert outputs == ["compiling 21", "21", "compiling 41"]
    for entry in (tmp_path / "cache").iterdir():  # it still unpickles, with the wrong symbols
        entry.write_bytes(entry.read_bytes().replace(b"lambda", b"lambdb", 1))
    assert python(KERNEL, tmp_path, GAMEDYN_CACHE=str(tmp_path / "cache")) == "compiling 41"
    unwritable = tmp_path / "helper.py" / "cache"
    assert python(KERNEL, tmp_path, GAMEDYN_CACHE=str(unwritable)) == "compiling 41"


def test_new_games_parameters_and_line_ups_compile_nothing(tmp_path):
    python('import gamedyn as gd; gd.simulate("shapley", ["hedge", "regret-matching"], 10)', tmp_path)
    assert python(ANOTHER_LINE_UP, tmp_path) == ""


def test_the_whole_engine_runs_uncompiled_and_plays_the_same(tmp_path):
    code = """
import gamedyn as gd
for rule in ("hedge", "regret-testing(period=20)"):
    print(gd.simulate("shapley", rule, 90, 2, seed=0, checkpoints=3).joint)
"""
    assert python(code, tmp_path, NUMBA_DISABLE_JIT="1") == python(code, tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.parametrize("seconds", [0, 1e99], ids=["fused", "in steps"])
def test_ctrl_c_stops_a_run_that_would_take_days(seconds):
    code = ENDLESS.format(seconds=seconds)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, text=True, **pipes) as process:
        try:
            assert process.stdout.readline() == "playing\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")
        finally:
            process.kill()
