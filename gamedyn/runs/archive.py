"""Files of named arrays with a JSON header, which `numpy.load` opens without pickling."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gamedyn.errors import GamedynError
from gamedyn.files import PathLike, atomic_write
from gamedyn.games.formats.npz import array_members, read_array
from gamedyn.runs.budget import FLOAT_BYTES, require_memory

Arrays = dict[str, np.ndarray]

WRONG_CONTENTS = (ValueError, LookupError, TypeError, AttributeError)


class DamagedError(GamedynError):
    """The file can be opened, but is not a whole archive."""


def write_archive(path: PathLike, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with atomic_write(path) as file:
        np.savez(file, header=text, **arrays)  # type: ignore[arg-type]


def read_archive(path: PathLike, kind: str, version: int) -> tuple[dict[str, Any], Arrays]:
    """The header and arrays of a file whose header gives this `format`, and at most this `version`."""
    foreign = f"{path} is not a {kind}. Check the path; a game's file opens with gd.load_game."
    try:
        with open(Path(path).expanduser(), "rb") as file:
            if not b"PK\x03\x04".startswith(file.read(4)):
                raise DamagedError(foreign)
            with zipfile.ZipFile(file) as archive:
                members = array_members(archive)
                if "header" not in members:
                    raise DamagedError(foreign)
                floats = sum(member.file_size for member in members.values()) // FLOAT_BYTES
                require_memory(floats, f"Opening {path}", "numpy.load can read it one array at a time.")
                header = json.loads(read_array(archive, members.pop("header")).tobytes())
                if not isinstance(header, dict) or header.get("format") != kind:
                    raise DamagedError(foreign)
                check_version(path, header, version)
                return header, {name: read_array(archive, member) for name, member in members.items()}
    except GamedynError:
        raise
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise GamedynError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, *WRONG_CONTENTS) as error:
        raise damaged(path, error) from None


def check_version(path: PathLike, header: Mapping[str, Any], version: int) -> None:
    if header["version"] > version:
        raise GamedynError(
            f"{path} is in version {header['version']} of the format, and this gamedyn reads up to version "
            f"{version}. Upgrade gamedyn."
        )


def damaged(path: PathLike, cause: Exception) -> DamagedError:
    detail = f"{cause} is missing" if isinstance(cause, KeyError) else str(cause)[:200].rstrip(".")
    if isinstance(cause, zipfile.BadZipFile) and "not a zip" in detail:
        detail = "its end is missing"
    return DamagedError(f"{path} is cut short or damaged: {detail}. Copy it again, or save it again.")
