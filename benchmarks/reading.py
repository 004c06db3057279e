"""Time to load a million payoffs in each format, against QuantEcon's .gam reader on the same numbers."""

import tempfile
import time
from pathlib import Path

import numpy as np
from quantecon.game_theory.game_converters import from_gam

import gamedyn as gd
from gamedyn.games.numerals import narrowed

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
    return f'NFG 1 R "" {{ "1" "2" }} {{ {SHAPE[1]} {SHAPE[2]} }}\n{{\n{outcomes}}}\n{numbers}\n'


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


def main():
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


if __name__ == "__main__":
    main()
