"""Writing a file so that a failure leaves the old one whole."""

import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from gamedyn.errors import GamedynError

PathLike = str | os.PathLike[str]

UNFINISHED = re.compile(r"\.[0-9a-f]{16}\.partial")
ABANDONED_SECONDS = 24 * 3600


def check_destination(path: PathLike) -> None:
    """Refuse, before any work is done, a path that could not be written."""
    target = Path(path).expanduser()
    if os.path.isdir(target):
        raise GamedynError(f"Cannot write {path}: it is a folder. Give a file name.")
    if not os.path.isdir(target.parent):
        raise GamedynError(
            f"Cannot write {path}: the folder {target.parent} does not exist. Create it first."
        )
    if not os.access(target.parent, os.W_OK):
        raise GamedynError(f"Cannot write {path}: the folder {target.parent} is read-only. Choose another.")


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is complete."""
    check_destination(path)
    target = Path(path).expanduser().resolve()
    _remove_abandoned(target.parent)
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with open(partial, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        raise GamedynError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        partial.unlink(missing_ok=True)


@lru_cache
def _remove_abandoned(folder: Path) -> None:
    """Remove what killed processes left unfinished long ago. Once a folder, since it may be large."""
    with suppress(OSError):
        for name in filter(UNFINISHED.fullmatch, os.listdir(folder)):
            if time.time() - (folder / name).stat().st_mtime > ABANDONED_SECONDS:
                (folder / name).unlink()
