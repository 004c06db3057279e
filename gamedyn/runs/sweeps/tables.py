"""A sweep's tidy table, and its files."""

import codecs
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gamedyn.errors import GamedynError
from gamedyn.files import PathLike, atomic_write, check_destination
from gamedyn.games.formats.sheets import cell_text, sheet_bytes
from gamedyn.runs.archive import Arrays
from gamedyn.runs.budget import require_memory
from gamedyn.runs.sweeps.experiment import Experiment

if TYPE_CHECKING:
    import pandas as pd

NAME_COLUMNS = ("case", "line_up", "game", "rules")
ROWS_AT_ONCE = 20_000

Labels = dict[str, Any]  # those of `Piece.labels`


def check_table_size(experiment: Experiment) -> None:
    method, rows, players = experiment.method, 0, 0
    for cell in experiment.cells:
        rows += cell.games * method.replicates * len(cell.times)
        players = max(players, len(cell.setup.game.shape))
    columns = 8 + len(experiment.grid_keys) + 2 * len(method.distances) + 4 * players
    require_memory(
        2 * rows * columns, f"A table of {rows:,} rows", "Ask for fewer checkpoints or replicates."
    )


def assemble(labels: Sequence[Labels], results: Sequence[Arrays], grid_keys: Sequence[str]) -> "pd.DataFrame":
    """The pieces' rows, in order, behind their labels. What does not apply to a row is missing."""
    import pandas as pd

    sizes = [len(result["round"]) for result in results]
    columns: dict[str, Any] = {}
    for name in (*NAME_COLUMNS, *grid_keys):
        values = [own.get(name) for own in labels]
        if name == "game":
            columns[name] = _game_names(labels, results)
        elif any(isinstance(value, str) for value in values):
            columns[name] = _categories([x if x is None else str(x) for x in values]).repeat(sizes)
        else:
            columns[name] = pd.Series(values).to_numpy().repeat(sizes)
    seed = labels[0]["seed"]  # beyond 64 bits, only text holds it in every format
    columns["seed"] = (
        np.full(sum(sizes), seed) if seed < 2**63 else _categories([str(seed)]).repeat(sum(sizes))
    )
    for name in dict.fromkeys([*max(results, key=len), *(name for result in results for name in result)]):
        parts = zip(results, sizes, strict=True)
        columns[name] = np.concatenate([x[name] if name in x else np.full(n, np.nan) for x, n in parts])
    return pd.DataFrame(columns, copy=False)


def _categories(values: Sequence[str | None]) -> "pd.Categorical":
    """Text in the order of its first appearance, which is the user's."""
    import pandas as pd

    return pd.Categorical.from_codes(*pd.factorize(np.array(values, object)))


def _game_names(labels: Sequence[Labels], results: Sequence[Arrays]) -> "pd.Categorical":
    names: list[str] = []
    rows = []
    for own, result in zip(labels, results, strict=True):
        positions = result["replicate"] // own["replicate"]
        rows.append(len(names) + positions - positions[0])
        names += own["game"]
    return _categories(names).take(np.concatenate(rows))


def table_format(path: PathLike) -> str:
    """The format that a file's name asks for. Call it before slow work, to refuse a bad name early."""
    format = Path(path).suffix.lower()
    if format not in (".csv", ".parquet"):
        raise GamedynError(f"Cannot write {path}: its ending names no known format. Use .csv or .parquet.")
    check_destination(path)
    return format


def save_table(table: "pd.DataFrame", path: PathLike) -> None:
    """Write a table as Parquet, or as CSV in which a spreadsheet keeps names as text."""
    format = table_format(path)
    with atomic_write(path) as file:
        if format == ".parquet":
            table.to_parquet(file, index=False)
            return
        names = [table[name].unique() for name in table.select_dtypes(exclude=["number", "bool"])]
        if sheet_bytes([table.columns, *names]).startswith(codecs.BOM_UTF8):
            file.write(codecs.BOM_UTF8)
        file.write(sheet_bytes([table.columns]).removeprefix(codecs.BOM_UTF8))
        for first in range(0, len(table), ROWS_AT_ONCE):
            file.write(_csv_rows(table.iloc[first : first + ROWS_AT_ONCE]))


def _csv_rows(rows: "pd.DataFrame") -> bytes:
    """pyarrow finds the shortest decimal of a float several times as fast as Python."""
    import pyarrow
    from pyarrow import compute

    def cells(column: "pd.Series") -> Any:
        if column.dtype.kind not in "iuf":
            codes, values = column.factorize(use_na_sentinel=False)
            texts = [cell_text(value).encode(errors="backslashreplace") for value in values.tolist()]
            return pyarrow.array(texts, "string").take(codes)
        digits = pyarrow.array(column).cast("string").fill_null("")
        if column.dtype.kind != "f":
            return digits
        whole = compute.ascii_is_decimal(compute.ascii_ltrim(digits, "-"))  # Its point keeps it a float.
        return compute.binary_join_element_wise(digits, compute.if_else(whole, ".0", ""), "")

    lines = compute.binary_join_element_wise(*(cells(column) for _, column in rows.items()), ",")
    return b"\n".join([*lines.cast("binary").to_pylist(), b""])
