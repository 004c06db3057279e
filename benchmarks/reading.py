"""Loading a million payoffs against QuantEcon's .gam reader, and how every kind of file scales."""

import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from quantecon.game_theory.game_converters import from_gam

import gamedyn as gd
from gamedyn.games.numerals import narrowed
from gamedyn.runs.sweeps import save_table

SHAPE = (2, 500, 1000)


def seconds(read, path):
    times = []
    for _ in range(3):
        start = time.process_time()
        read(path)
        times.append(time.process_time() - start)
    return min(times)


def outcome_form(game):
    """The game as Gambit saves it, with an outcome for each profile."""
    pairs = game.payoff_texts(fractions=False).T.reshape(-1, 2).tolist()
    outcomes = "".join(f'{{ "" {a}, {b} }}\n' for a, b in pairs)
    numbers = " ".join(map(str, range(1, len(pairs) + 1)))
    return f'NFG 1 R "" {{ "1" "2" }} {{ {game.shape[0]} {game.shape[1]} }}\n{{\n{outcomes}}}\n{numbers}\n'


def listed(game):
    """The game as a program writes TOML, with nested lists."""
    tables = zip(game.players, narrowed(game.payoffs).tolist(), strict=True)
    return "[payoffs]\n" + "".join(f"{player} = {table}\n" for player, table in tables)


FILES = {
    "g.gam": {},
    "g.nfg": {},
    "outcomes.nfg": outcome_form,
    "g.toml": {},
    "lists.toml": listed,
    "g.npz": {},
    "table.csv": {"layout": "table"},
    "profiles.csv": {"layout": "profiles"},
}


def write(game, path):
    how = FILES[path.name]
    path.write_text(how(game)) if callable(how) else game.save(path, **how)


def against_quantecon():
    generator = np.random.default_rng(0)
    tables = {
        "integers": generator.integers(-100, 100, SHAPE),
        "4 decimals": generator.normal(0, 10, SHAPE).round(4),
        "17 digits": generator.normal(0, 10, SHAPE),
    }
    print(f"{'payoffs':<12}{'file':<14}{'seconds':>9}{'QuantEcon':>11}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for kind, table in tables.items():
            game = gd.Game(table)
            for name in FILES:
                write(game, path := Path(folder, name))
                if name == "g.gam":
                    peer = seconds(from_gam, path)
                own = seconds(gd.load_game, path)
                print(f"{kind:<12}{name:<14}{own:>9.3f}{peer:>11.3f}{peer / own:>8.1f}", flush=True)


def jobs(folder, scale):
    """Each reader and writer, with its file. A scale of 10 is about a million numbers."""
    generator = np.random.default_rng(0)
    game = gd.Game(generator.normal(0, 10, (2, 50 * scale, 1000)).round(4))
    for name, how in FILES.items():
        write(game, path := folder / name)
        if not callable(how):
            yield f"write {name}", partial(write, game), path
        yield f"read {name}", gd.load_game, path

    shapley, rows = gd.load_game("shapley"), np.arange(25_000 * scale)
    plays = {
        who: generator.choice(own, len(rows))
        for who, own in zip(shapley.players, shapley.actions, strict=True)
    }
    pd.DataFrame({"group": rows // 1000, "round": rows % 1000} | plays).to_csv(
        folder / "log.csv", index=False
    )
    yield "analyze a log", partial(gd.analyze, shapley), folder / "log.csv"

    settings = {"rounds": 100, "replicates": 300 * scale, "seed": 0, "checkpoints": 20}
    yield "save a run", gd.simulate(shapley, "hedge", **settings).save, folder / "saved.run"
    yield "load a run", gd.load_run, folder / "saved.run"
    table = gd.sweep(shapley, "hedge", folder=folder / "pieces", **settings)
    yield "load a sweep", gd.load_sweep, folder / "pieces"
    for name in ("sweep.csv", "sweep.parquet"):
        yield f"write {name}", partial(save_table, table), folder / name


def growth():
    print("\nTen times the size (target: 12 times the time). Memory is Python's and NumPy's per byte.")
    print(f"{'':<22}{'seconds':>9}{'growth':>8}{'memory':>8}")
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as ten:
        for (name, *small), (_, work, path) in zip(jobs(Path(one), 1), jobs(Path(ten), 10), strict=True):
            short, long = seconds(*small), seconds(work, path)
            tracemalloc.start()
            work(path)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            size = sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
            print(f"{name:<22}{long:>9.3f}{long / short:>8.1f}{peak / size:>8.1f}", flush=True)


if __name__ == "__main__":
    against_quantecon()
    growth()
