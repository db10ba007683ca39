import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from palm.sandbox import Stopped


def processes_in(folder):
    return [process for process in psutil.process_iter(["cwd"]) if process.info["cwd"] == str(folder)]


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def test_exit_codes_signals_and_missing_programs_are_results(confined):
    assert confined.shell("exit 3").status == 3
    assert confined.shell("kill -SEGV $$").status == -signal.SIGSEGV
    missing = confined.run("no-such-program")
    assert (missing.status, "no-such-program" in missing.text) == (127, True)


def test_large_input_passes_through_and_unread_input_does_no_harm(confined):
    data = os.urandom(3_000_000)
    assert confined.run("cat", stdin=data).stdout == data
    assert confined.run("true", stdin=data).ok


def test_each_limit_is_named_and_leaves_no_process(confined, probe):
    endings = [
        confined.shell("exec >&- 2>&-; sleep 60", timeout=0.2),
        confined.run(probe, "allocate", memory_mb=50),
        confined.run(probe, "fork", processes=20),
        confined.run("yes", output_mb=1),
        confined.shell("exec yes > file", file_mb=1),
    ]
    assert [ending.limit for ending in endings] == ["time", "memory", "processes", "output", "output"]
    assert len(endings[3].stdout) < 2 << 20
    assert processes_in(confined.folder) == []


def test_a_daemon_ends_with_its_command(confined):
    assert confined.shell("(setsid sh -c 'touch up; exec sleep 60' &); until [ -e up ]; do sleep 0.01; done").ok
    assert processes_in(confined.folder) == []


def test_closing_stops_the_commands_of_other_threads(confined):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(confined.shell, "touch up; sleep 60")
        wait_until((confined.folder / "up").exists)
        confined.sandbox.close()
        assert isinstance(waiting.exception(), Stopped)
    assert processes_in(confined.folder) == []


def test_nothing_outlives_a_killed_palm(tmp_path):
    script = """if True:
        import sys; from pathlib import Path
        from palm.sandbox import Command, Sandbox; from palm.settings import Settings
        from palm.workspace import Workspace
        workspace = Workspace(Path(sys.argv[1])); folder = workspace.scratch("work")
        command = Command(["sh", "-c", "setsid sleep 60 & touch up; wait"], folder, 60, writable=[folder])
        Sandbox(workspace, Settings().cache_dir).run(command)"""
    folder = tmp_path / "scratch" / "work"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], env=environment) as palm:
        wait_until((folder / "up").exists)
        assert processes_in(folder)
        palm.kill()
    wait_until(lambda: not processes_in(folder))


def test_threads_get_their_own_results(confined):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda number: int(confined.run("echo", str(number)).stdout), range(100)))
    assert answers == list(range(100))


def test_a_session_answers_line_by_line_until_it_dies(confined):
    script = 'while read line; do echo "log $line" >&2; [ "$line" = die ] && exit 4; echo "<$line>"; done'
    with confined.sandbox.start(confined.command("sh", "-c", script)) as session:
        assert [session.request(line, 30) for line in (b"a", b"b\n", b"die", b"c")] == [b"<a>", b"<b>", None, None]
        assert session.stderr() == b"log a\nlog b\nlog die\n"
        assert session.close().status == 4


def test_a_session_that_does_not_answer_is_ended(confined):
    with confined.sandbox.start(confined.command("sleep", "60")) as session:
        assert session.request(b"hello", 0.1) is None
        assert session.close().limit == "time"
        assert processes_in(confined.folder) == []
