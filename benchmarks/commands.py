"""The CPU time of each command, beside a script that makes the same Python call, and that script's imports.

The script does the work and prints nothing. Its imports are every module that it ends up loading, loaded by
themselves in a new process. Give commands to time, as in `commands.py run plot`: all take two minutes.
"""

import os
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
SMALL, OBLONG, WIDE = "random(actions=2,seed=5)", "random(actions=[5,7],seed=5)", "random(actions=100,seed=5)"
FIVE, RING = "random(players=5,actions=3,seed=5)", "ring(players=1000)"
SWEEP = 'games = ["random(actions=[5,7], seed=1..{})"]\nrules = ["hedge", "exp3"]\nrounds = 1000\nseed = 0\n'

GAPS = "; [play.gap(set) for set in play.gap_sets]"  # all that the command measures in a 100x100 game
MEASURE = GAPS + "; [play.distance(set) for set in play.sets]"
AT_END = GAPS + "; [play.distance_bounds(set, [-1]) for set in play.sets]"
OUTPUTS = {
    "": AT_END,
    "--json": MEASURE,
    "--plot a.png": "; play.plot('a.png')",
    "--report a.html": "; gd.plots.report(play, 'a.html')",
    "--animate a.gif": "; gd.plots.animate(play, 'a.gif')",
}


def simulation(game, **options):
    options = {"rounds": 10_000, "seed": 0} | options
    words = " ".join(f"--{name} {value}" for name, value in options.items())
    return f"{game} {words}", f"play = gd.simulate({game!r}, 'hedge', **{options})"


def run(game, output="", **options):
    words, call = simulation(game, **options)
    return f"run {words} {output}", call + (GAPS if game == WIDE else OUTPUTS[output])


def plot(kind, game, **options):
    words, call = simulation(game, **options)
    draw = f"gd.plots.{kind.replace('-', '_')}(play)"
    return f"plot {kind} {words} --out a.png", f"{call}; gd.plots.save({draw}, 'a.png')"


CASES = [
    ("--help", "import cyclopts"),
    ("rules", "gd.rule_names()"),
    ("games list", "[gd.load_game(name) for name in gd.game_names()]"),
    (f"games show {WIDE}", f"gd.load_game({WIDE!r})"),
    run(SMALL),
    run(OBLONG, replicates=1000),
    run(FIVE, "--report a.html"),
    run(WIDE),
    run(RING, "--plot a.png", rounds=1000),
    run(SMALL, "--json", checkpoints=5000),
    run(OBLONG, "--plot a.png", checkpoints=5000),
    run(OBLONG, "--animate a.gif"),
    plot("paths", SMALL),
    plot("joint-play", FIVE),
    plot("payoff-plane", OBLONG),
    *((f"solve {game}", f"gd.nash_equilibria(gd.load_game({game!r}))") for game in (SMALL, FIVE, WIDE)),
    *(
        (f"analyze {OBLONG} {log}", f"play = gd.analyze({OBLONG!r}, {log!r}){AT_END}")
        for log in ("100.csv", "1000000.csv")
    ),
    *((f"sweep {file} --fresh", f"gd.sweep({file!r}, output='a.csv')") for file in ("10.toml", "1000.toml")),
    ("reproduce", "gd.claims.claim_names()"),
    ("reproduce shapley-cycle", "gd.claims.find_claim('shapley-cycle')().run('a.png')"),
    ("lab --port 0 --no-browser", "import gamedyn.lab.server"),
]
LIST_MODULES = "import sys; open('modules', 'w').write(' '.join(sys.modules))"
LOAD_MODULES = """import contextlib
for name in open('modules').read().split():
    with contextlib.suppress(ImportError):
        __import__(name)"""


def write_inputs(folder):
    for rows in (100, 1_000_000):
        actions = np.random.default_rng(0).integers(1, [6, 8], (rows, 2))
        log = np.column_stack([np.arange(rows) % 20, actions])
        np.savetxt(folder / f"{rows}.csv", log, "%d", ",", header="pair,Row,Column", comments="")
    for games in (10, 1000):
        (folder / f"{games}.toml").write_text(SWEEP.format(games))


def cpu_seconds(folder, *arguments):
    """Of Python with these arguments. The lab is stopped once it has compiled its demos."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen([sys.executable, *arguments], cwd=folder, env=environment, **streams) as process:
        for line in process.stdout:
            if line.startswith("The demos are compiled"):
                process.send_signal(signal.SIGINT)
    assert process.returncode == 0, arguments
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def main(chosen):
    print("Command   Script  Imports  Command / script")
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for words, call in CASES:
            if chosen and words.split()[0] not in chosen:
                continue
            # The first start may compile.
            command = min(cpu_seconds(folder, "-m", "gamedyn", *shlex.split(words)) for _ in range(2))
            script = cpu_seconds(folder, "-c", f"import gamedyn as gd; {call}; {LIST_MODULES}")
            imports = cpu_seconds(folder, "-c", LOAD_MODULES)
            figures = f"{command:5.2f} s {script:6.2f} s {imports:6.2f} s {command / script:5.1f}x"
            print(f"{figures}  {words.replace(' --seed 0', '')}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
