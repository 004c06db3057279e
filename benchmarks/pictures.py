"""What each picture costs, as a multiple of one bare matplotlib line saved to the same format.

The faster of two drawings counts, so distances are already measured. A dash is a picture that is refused.
"""

import tempfile
import time
from pathlib import Path

from matplotlib.figure import Figure

import gamedyn as gd

RUNS = {
    "2x2": ("random(actions=2, seed=5)", {}),
    "5x7": ("random(actions=[5, 7], seed=5)", {}),
    "100x100": ("random(actions=100, seed=5)", {}),
    "5 players": ("random(players=5, actions=3, seed=5)", {}),
    "1,000 reps": ("random(seed=5)", {"replicates": 1000}),
    "5,000 times": ("random(seed=5)", {"checkpoints": 5000}),
    "ring 1,000": ("ring(players=1000)", {"rounds": 1000}),
}
FIGURES = "overview", "gap_overview", "paths", "joint_play", "payoff_plane", "tetrahedron", "response_graph"
FILES = {"report": ".html", "animate": ".gif"}
SLOW_AT_100 = {"overview", "joint_play", *FILES}  # each of their distances takes many seconds


def seconds(draw, *arguments):
    def once():
        start = time.process_time()
        draw(*arguments)
        return time.process_time() - start

    return min(once() for _ in range(2))


def bare_line(path):
    figure = Figure()
    figure.subplots().loglog(range(1, 51), range(1, 51))
    figure.savefig(path, dpi=150)


def draw(name, run, path):
    if name in FILES:
        getattr(gd.plots, name)(run, path.with_suffix(FILES[name]))
    else:
        gd.plots.save(getattr(gd.plots, name)(run), path)


def main():
    runs = {
        label: gd.simulate(game, "hedge", seed=0, **{"rounds": 1e4} | options)
        for label, (game, options) in RUNS.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "picture.png")
        unit = seconds(bare_line, path)
        print(f"One bare line takes {1000 * unit:.0f} ms.")
        print(" " * 15 + "".join(f"{label:>12}" for label in runs))

        def cell(name, label):
            if label == "100x100" and name in SLOW_AT_100:
                return "not timed"
            try:
                return f"{seconds(draw, name, runs[label], path) / unit:.1f}x"
            except gd.GamedynError:
                return "-"

        for name in (*FIGURES, *FILES):
            print(f"{name:15}" + "".join(f"{cell(name, label):>12}" for label in runs), flush=True)


if __name__ == "__main__":
    main()
