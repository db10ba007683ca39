"""Each guard, with the kernel's Landlock, held to older versions, and without it. Secrets and sockets are dummies."""

import os
import socket
import sys

import pytest

from palm.sandbox import Command

IS_ROOT = os.geteuid() == 0


@pytest.fixture(params=[None, 4, 1, 0], ids=["newest", "abi4", "abi1", "no-landlock"])
def confined(request, confine, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "dummy-secret")
    monkeypatch.setenv("https_proxy", "http://user:dummy-secret@proxy.invalid")
    monkeypatch.setenv("CXXFLAGS", "-DFROM_USER")
    return confine(landlock_abi=request.param)


@pytest.fixture
def with_landlock(confined):
    if not confined.sandbox.landlock_abi:
        pytest.skip("needs Landlock")
    return confined


def test_the_environment_has_build_variables_and_no_secret(confined):
    shown = confined.run("env", env={"OWN": "a=b c"}, network=True).text
    assert "CXXFLAGS=-DFROM_USER" in shown
    assert "OWN=a=b c" in shown
    assert "dummy-secret" not in shown


def test_palms_own_environment_is_closed_while_proc_stays_open(confined):
    assert not confined.run("cat", f"/proc/{os.getpid()}/environ").ok
    assert "NoNewPrivs:\t1" in confined.run("cat", "/proc/self/status").text


def test_the_work_folder_and_the_temporary_folder_are_writable(confined):
    done = confined.shell("mkdir a b && echo x > a/f && mv a/f b && mktemp && echo said > /dev/stderr && cat b/f")
    assert (done.status, done.stderr) == (0, b"said\n")
    assert not os.path.lexists(done.stdout.split()[0])


def test_palms_state_and_cache_cannot_be_changed(confined):
    if not IS_ROOT and not confined.sandbox.landlock_abi:
        pytest.skip("nothing separates the two users; the sandbox warns of this")
    entry = confined.workspace.cache.put("entry", b"kept")
    assert confined.run("cat", entry).stdout == b"kept"
    for target in (entry, confined.workspace.state / "new", confined.checkout / "new"):
        assert not confined.shell('echo x > "$1"', target).ok
    assert entry.read_bytes() == b"kept"


def test_a_folder_open_to_everyone_is_neither_read_nor_written(with_landlock):
    secret = with_landlock.checkout / "credentials"
    secret.write_text("dummy-secret")
    secret.chmod(0o666)
    assert not with_landlock.run("cat", secret).ok
    assert not with_landlock.shell('ln -s "$1" link && cat link', secret).ok
    assert "dummy-secret" not in with_landlock.run("cpp", stdin=b'#include "%b"' % bytes(secret)).text
    assert not with_landlock.shell('echo x >> "$1"', secret, readable=[secret]).ok
    assert with_landlock.run("cat", secret, readable=[secret]).stdout == b"dummy-secret"


def test_another_scratch_folder_is_read_only(with_landlock):
    other = with_landlock.workspace.scratch("other")
    assert with_landlock.run("ls", other).ok
    assert not with_landlock.run("touch", other / "file").ok


def test_a_planted_link_does_not_make_its_target_writable(confined):
    assert confined.run("ln", "-s", confined.checkout, "out").ok
    with pytest.raises(NotADirectoryError):
        confined.sandbox.run(Command(["true"], confined.folder, 5, writable=[confined.folder / "out"]))


@pytest.mark.parametrize("protocol", ["tcp", "udp"])
def test_the_network_is_reached_only_when_allowed(confined, probe, protocol):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])
        assert confined.run(probe, protocol, port).status == 1
        assert confined.run(probe, protocol, port, network=True).ok


def test_a_unix_socket_is_out_of_reach_even_with_the_network(confined, probe, monkeypatch):
    monkeypatch.chdir(confined.folder)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("engine.sock")
        (confined.folder / "engine.sock").chmod(0o777)
        listener.listen()
        assert os.spawnl(os.P_WAIT, probe, "probe", "unix", "engine.sock") == 0
        assert confined.run(probe, "unix", "engine.sock", network=True).status == 1


def test_the_supervisor_cannot_be_signalled(confined, probe):
    assert confined.run(probe, "signal-parent").status == 1


@pytest.mark.skipif(not IS_ROOT, reason="only root can change user")
def test_root_becomes_another_user_without_groups_or_capabilities(confined):
    assert confined.run("id", "-G").stdout.split() == [b"%d" % confined.workspace.owner]
    assert "CapEff:\t0000000000000000" in confined.run("cat", "/proc/self/status").text


def test_palms_own_python_tools_run_and_stay_confined(with_landlock):
    script = "import sys, platformdirs; print('imported', flush=True); open(sys.argv[1], 'w')"
    done = with_landlock.run(sys.executable, "-I", "-c", script, with_landlock.checkout / "new", own_python=True)
    assert done.stdout == b"imported\n"
    assert b"PermissionError" in done.stderr


def test_the_report_says_whether_files_were_confined(confined):
    has_landlock = confined.sandbox.landlock_abi > 0
    assert any("Landlock" in text for text in confined.sandbox.protections) == has_landlock
    assert any("no Landlock" in text for text in confined.sandbox.gaps) != has_landlock
