import errno
import os
import sys

import pytest

from gamedyn.errors import GamedynError
from gamedyn.files import atomic_write, check_destination


@pytest.mark.parametrize(
    "failure, raised",
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "Full"), GamedynError)],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised):
    path = tmp_path / "kept"
    path.write_bytes(b"old")
    with pytest.raises(raised), atomic_write(path) as file:
        file.write(b"new")
        raise failure
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"


@pytest.mark.skipif(sys.platform == "win32", reason="it uses POSIX links and permissions")
def test_a_write_goes_through_a_link_and_keeps_the_permissions(tmp_path):
    path, link = tmp_path / ("x" * 255), tmp_path / "link"
    path.touch(mode=0o600)
    link.symlink_to(path)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink() and path.read_bytes() == b"new" and path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name, message", [(".", "it is a folder"), ("absent/file", "does not exist")])
def test_a_destination_is_refused_before_the_work(tmp_path, name, message):
    with pytest.raises(GamedynError, match=message):
        check_destination(tmp_path / name)


def test_a_write_clears_up_after_a_killed_one_and_spares_one_that_may_be_going_on(tmp_path):
    old, recent, unrelated = (tmp_path / f".{name}.partial" for name in ("0" * 16, "1" * 16, "notes"))
    for file in (old, recent, unrelated):
        file.touch()
    for file in (old, unrelated):
        os.utime(file, (0, 0))
    with atomic_write(tmp_path / "result") as file:
        file.write(b"new")
    assert set(tmp_path.glob(".*")) == {recent, unrelated}
