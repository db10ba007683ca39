"""Put the refreshed text of broken tests in their place."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from palm.delivery.patch import file_diff
from palm.domain.delivery import BrokenTest
from palm.domain.errors import InputError
from palm.workspace.files import open_regular_file

_AGAIN = "Generate the tests again."


def refresh_patch(tests: Sequence[BrokenTest], checkout: Path) -> bytes:
    """A test is found by its text, so its file may have changed elsewhere."""
    diffs = []
    changing = sorted((test for test in tests if test.is_refreshed), key=lambda test: test.file)
    for file, own in groupby(changing, key=lambda test: test.file):
        content = original = _read(checkout, file)
        for test in own:
            content = _refreshed(content, test)
        diffs.append(file_diff(file, original, content))
    return b"".join(diffs)


def _read(checkout: Path, name: str) -> bytes:
    """Empty for a file that is gone, or that lies behind a link."""
    file = open_regular_file(checkout, checkout / name)
    if file is None:
        return b""
    with file:
        return file.read()


def _refreshed(content: bytes, test: BrokenTest) -> bytes:
    for ending in ("\n", "\r\n"):
        before, after = (text.replace("\n", ending).encode() for text in (test.before, test.after))
        if content.count(before) == 1:
            # A test that goes takes the empty line above it along.
            gap = b"" if after else 2 * ending.encode()
            return content.replace(gap + before if gap + before in content else before, after)
    raise InputError(f"`{test.name}` in {test.file} is no longer the test that palm ran.", _AGAIN)
