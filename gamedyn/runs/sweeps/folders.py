"""The folder in which a sweep keeps its finished pieces. `docs/sweeps.md` defines its format."""

import json
import re
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import gamedyn
from gamedyn.errors import GamedynError
from gamedyn.files import UNFINISHED, PathLike, atomic_write
from gamedyn.games.formats.source import read_bytes
from gamedyn.runs.archive import (
    WRONG_CONTENTS,
    Arrays,
    DamagedError,
    check_version,
    read_archive,
    write_archive,
)
from gamedyn.runs.provenance import digest_of, source_digest
from gamedyn.runs.sweeps.experiment import Experiment
from gamedyn.runs.sweeps.pieces import cut_into_pieces
from gamedyn.runs.sweeps.tables import Labels, assemble

if TYPE_CHECKING:
    import pandas as pd

FORMAT, PIECE_FORMAT, VERSION = "gamedyn sweep", "gamedyn sweep piece", 1
MANIFEST = "sweep.json"
REMEDY = "Choose another folder, or discard its pieces with --fresh (fresh=True)."

_PIECE = re.compile(r"piece-\d+\.npz")


def load_sweep(folder: PathLike) -> "pd.DataFrame":
    """The table of the finished pieces in a sweep's folder, whichever release of gamedyn played them.

    `attrs["missing"]` counts the pieces that are damaged or still to be played.
    """
    store = Folder(Path(folder).expanduser())
    about = {key: store.manifest[key] for key in ("gamedyn", "recipe", "pieces")}
    finished = list(filter(None, map(store.read, range(about["pieces"]))))
    if not finished:
        raise GamedynError(f"{folder} has no finished pieces yet. Run the sweep first.")
    labels, results = zip(*finished, strict=True)
    table = assemble(labels, results, store.manifest["grid"])
    table.attrs = about | {"missing": about["pieces"] - len(finished)}
    return table


def drawn_seed(experiment: Experiment) -> int:
    return secrets.randbits(32) if experiment.seed is None else experiment.seed


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.manifest = path, _read_manifest(path / MANIFEST)
        self.seed: int = self.manifest["seed"]
        self._stamp = digest_of(
            json.dumps([self.manifest[key] for key in ("parts", "seed", "source")], sort_keys=True)
        )

    @classmethod
    def for_experiment(cls, folder: PathLike, experiment: Experiment, fresh: bool = False) -> Self:
        """Open or start the folder of an experiment. One that gives no seed takes the folder's."""
        path, parts = Path(folder).expanduser(), experiment.identity()
        try:
            path.mkdir(parents=True, exist_ok=True)
            if fresh and (path / MANIFEST).exists():
                cls(path)._discard()  # opened first, so that nobody else's files are removed
            if not (path / MANIFEST).exists():
                with atomic_write(path / MANIFEST) as file:
                    file.write(json.dumps(_manifest(experiment, parts), indent=1).encode())
            store = cls(path)
            store._check(parts, experiment.seed)
            store._remove(UNFINISHED)
        except OSError as error:
            raise GamedynError(f"Cannot use the folder {folder}: {error.strerror}. Choose another.") from None
        return store

    def read(self, number: int) -> tuple[Labels, Arrays] | None:
        """A piece, unless it is still to be played. A damaged one is played again."""
        if not self._file(number).exists():
            return None
        try:
            header, columns = read_archive(self._file(number), PIECE_FORMAT, VERSION)
        except DamagedError:
            return None
        if (header.get("sweep"), header.get("piece")) != (self._stamp, number):
            raise GamedynError(
                f"{self._file(number)} does not belong to this sweep. Delete it, or move it away."
            )
        return (header["labels"], columns) if list(columns) == header.get("columns") else None

    def write(self, number: int, labels: Labels, columns: Arrays) -> None:
        header = {"format": PIECE_FORMAT, "version": VERSION, "sweep": self._stamp, "piece": number}
        try:
            write_archive(self._file(number), header | {"labels": labels, "columns": list(columns)}, columns)
        except GamedynError as error:
            raise GamedynError(
                f"{error} The finished pieces are kept: run the sweep again to go on."
            ) from None

    def _file(self, number: int) -> Path:
        return self.path / f"piece-{number:06}.npz"

    def _check(self, parts: dict[str, str], seed: int | None) -> None:
        stored = self.manifest
        # The digests of an experiment's parts can be compared only under the same code.
        if stored["source"] != source_digest():
            raise GamedynError(
                f"{self.path} was filled by other code (gamedyn {stored['gamedyn']}), whose results may "
                f"differ. gd.load_sweep reads them as they are. {REMEDY}"
            )
        changed = ["seed"] * (seed not in (None, self.seed))
        changed += [name for name, digest in parts.items() if stored["parts"].get(name) != digest]
        if changed:
            raise GamedynError(
                f"{self.path} holds another experiment, which differs in its {changed[0]}. {REMEDY}"
            )

    def _discard(self) -> None:
        self._remove(_PIECE)
        (self.path / MANIFEST).unlink()

    def _remove(self, pattern: re.Pattern[str]) -> None:
        for file in self.path.iterdir():
            if pattern.fullmatch(file.name):
                file.unlink(missing_ok=True)


def _manifest(experiment: Experiment, parts: dict[str, str]) -> dict[str, Any]:
    seed = drawn_seed(experiment)
    return {
        "format": FORMAT,
        "version": VERSION,
        "gamedyn": gamedyn.__version__,
        "recipe": experiment.recipe(seed),
        "seed": seed,
        "grid": experiment.grid_keys,
        "pieces": len(cut_into_pieces(experiment, seed)),
        "parts": parts,
        "source": source_digest(),
    }


def _read_manifest(path: Path) -> dict[str, Any]:
    text = read_bytes(path)
    kinds = {"seed": int, "pieces": int, "grid": list, "parts": dict}
    kinds |= dict.fromkeys(("gamedyn", "recipe", "source"), str)
    try:
        stored = json.loads(text)
        if stored["format"] == FORMAT:
            check_version(path, stored, VERSION)
            if all(isinstance(stored[key], kind) for key, kind in kinds.items()):
                return stored
    except GamedynError:
        raise
    except WRONG_CONTENTS:
        pass
    raise GamedynError(f"{path} is damaged, or is not gamedyn's. Choose another folder.")
