import errno
import subprocess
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


def start_writing(path, machine=""):
    script = f"""
from gamedyn import files
files._MACHINE = {machine!r} or files._MACHINE
with files.atomic_write({str(path)!r}) as file:
    file.write(input("writing\\n").encode())
"""
    writer = subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert writer.stdout.readline().strip() == b"writing"
    return writer


def test_a_write_clears_up_after_a_killed_one_and_spares_those_that_may_be_going_on(tmp_path):
    path = tmp_path / "result"
    alive, *killed = start_writing(path), start_writing(path), start_writing(path, machine="0" * 8)
    for writer in killed:
        writer.kill()
        writer.communicate()
    assert len(list(tmp_path.glob(".*"))) == 3
    with atomic_write(path) as file:
        file.write(b"first")
    alive.communicate(b"second")
    assert (alive.returncode, path.read_bytes()) == (0, b"second")
    assert [left.name[:9] for left in tmp_path.glob(".*")] == [".00000000"]
