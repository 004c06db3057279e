"""A game as plain NumPy arrays, which hold all of it exactly and need no pickling."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from gamedyn.errors import GamedynError, brief
from gamedyn.games.formats.source import at
from gamedyn.games.game import Game
from gamedyn.games.numerals import parse_number
from gamedyn.games.structured.kinds import KINDS, from_structure
from gamedyn.games.tables import MAX_PAYOFFS

VERSION = 1
_REMEDY = "Save its numbers again with numpy.savez(path, payoffs=...)."
_TEXTS = ("title", "description", "source", "tags")
_DETAILS = ("players", "actions", *_TEXTS, "claims")


def to_arrays(game: Game) -> dict[str, np.ndarray]:
    """`payoffs`, and everything else as the bytes of a JSON object in `details`."""
    name, game = game.name, game.stored()
    if structure := game.structure():
        arrays = {"payoffs": structure.pop("payoffs")} if "payoffs" in structure else {}
        details = {key: getattr(game, key) for key in _TEXTS} | {"kind": game.kind, "structure": structure}
    else:
        arrays, details = {"payoffs": game.payoffs}, {key: getattr(game, key) for key in _DETAILS}
        details["unrounded"] = {i: str(number) for i, number in game.unrounded.items()}
        details |= {"feedback": game.feedback} if game.feedback else {}
    text = json.dumps(details | {"name": name, "format": VERSION})
    return arrays | {"details": np.frombuffer(text.encode(), np.uint8)}


def from_arrays(arrays: Mapping[str, np.ndarray]) -> Game:
    """The game from `to_arrays`."""
    try:
        details = json.loads(arrays["details"].tobytes())
        if details["format"] != VERSION:
            raise GamedynError(f"This game is in format {details['format']}, not {VERSION}. Upgrade gamedyn.")
        game = (_structured if "kind" in details else _table)(arrays, details)
        game.name = str(details["name"])
    except GamedynError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError):
        raise GamedynError("The game's details are damaged. Save it again from its source.") from None
    return game


def _from_own_arrays(arrays: Mapping[str, np.ndarray]) -> Game:
    """The game in a file that its user wrote with `numpy.savez`."""
    names = {key: arrays[key].tolist() for key in ("players", "actions") if key in arrays}
    return (
        Game.from_losses(arrays["losses"], **names)
        if "losses" in arrays
        else Game(arrays["payoffs"], **names)
    )


def _table(arrays: Mapping[str, np.ndarray], details: dict[str, Any]) -> Game:
    payoffs = arrays["payoffs"].astype(object) if details["unrounded"] else arrays["payoffs"]
    for position, text in details["unrounded"].items():
        payoffs.flat[int(position)] = parse_number(text if "/" in text else f"{text}/1")
    return Game(payoffs, feedback=details.get("feedback"), **{key: details[key] for key in _DETAILS})


def _structured(arrays: Mapping[str, np.ndarray], details: dict[str, Any]) -> Game:
    if details["kind"] not in KINDS:
        raise GamedynError(f"This game is of the unknown kind {brief(details['kind'])}. Upgrade gamedyn.")
    structure = details["structure"] | ({"payoffs": arrays["payoffs"]} if "payoffs" in arrays else {})
    return from_structure(details["kind"], structure, **{key: details[key] for key in _TEXTS})


def array_members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The arrays by name, without what macOS adds when it zips files."""
    members = (x for x in archive.infolist() if not x.filename.startswith("__MACOSX/"))
    return {x.filename.removesuffix(".npy"): x for x in members if x.filename.endswith(".npy")}


def read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo, most: float = math.inf) -> np.ndarray:
    """One array of an .npz file, if it holds what it declares and that is at most so many numbers."""
    with archive.open(member) as file:
        formats = np.lib.format
        first = formats.read_magic(file) == (1, 0)
        shape, _, dtype = (formats.read_array_header_1_0 if first else formats.read_array_header_2_0)(file)
        if math.prod(shape) * max(dtype.itemsize, 8) > 8 * most:
            raise ValueError(f"an array of shape {shape} is past the limit of {most:,} payoffs")
        # NumPy would allocate the declared size unchecked, and only a read to the end checks the checksum.
        if dtype.hasobject:
            raise ValueError(f"{member.filename} holds pickled objects, which are not safe to load")
        if file.tell() + math.prod(shape) * dtype.itemsize != member.file_size:
            raise ValueError(f"{member.filename} does not hold the numbers that it declares")
        file.seek(0)
        return formats.read_array(file, allow_pickle=False)


def read(data: bytes, name: str) -> Game:
    try:
        with at(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = array_members(archive)
            keys = _keys(list(members), data)
            arrays = {key.casefold(): read_array(archive, members[key], MAX_PAYOFFS) for key in keys}
    except GamedynError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError) as error:
        raise GamedynError(f"Cannot read {name}: {str(error).rstrip('.')}. {_REMEDY}") from None
    with at(name):
        return from_arrays(arrays) if "details" in arrays else _from_own_arrays(arrays)


def _keys(names: list[str], data: bytes) -> list[str]:
    """The arrays that make up the game."""
    if "header" in names and "times" in names:
        raise GamedynError("this is a saved run. Open it with gd.load_run.")
    # No checksum covers an archive's list of its members.
    if not any(name.endswith("details") for name in names) and data.rfind(b"details.npy") >= 0:
        raise ValueError("its list of arrays is damaged")
    tables = [name for name in names if name.casefold() in ("payoffs", "losses")]
    if "details" in names and tables in ([], ["payoffs"]):
        return [*tables, "details"]
    if len(tables) != 1:
        raise GamedynError(f"a game needs one array named payoffs or losses, not {brief(names)}. {_REMEDY}")
    return tables + [name for name in names if name.casefold() in ("players", "actions")]


def write(game: Game) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, **to_arrays(game))  # type: ignore[arg-type]
    return buffer.getvalue()
