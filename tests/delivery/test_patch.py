import os
import subprocess

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from palm.delivery.patch import file_diff

CONTENT = st.lists(st.sampled_from([b"a\n", b"b\r\n", b"\n", b"c", b"\r", b"\x0c", b"\xe9\n", b"--- x\n"])).map(
    b"".join
)
NAME = st.sampled_from(["plain.txt", "with space/a b.txt", "größe.txt", 'quo"te\\.txt', "tab\tand space .txt", "-x"])


@settings(derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(NAME, st.none() | CONTENT, CONTENT.filter(bool))
def test_git_turns_the_old_bytes_into_the_new(make_folder, name, old, new):
    folder = make_folder()
    if old is not None:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(old)
    if old != new:
        env = os.environ | {"GIT_CEILING_DIRECTORIES": str(folder.parent), "GIT_CONFIG_GLOBAL": os.devnull}
        subprocess.run(["git", "apply"], cwd=folder, env=env, input=file_diff(name, old, new), check=True)
    assert (folder / name).read_bytes() == new
