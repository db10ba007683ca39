"""A hostile pull request in the real image, with dummy secrets that are as open as file modes can make them."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from repositories import Repository
from standin.example import open_last_commit

HOSTILE = Path(__file__).with_name("hostile")
CREDENTIALS = "/github/runner_temp/git-credentials.config"
ATTEMPTS = re.findall(r'note\("([\w-]+)"', (HOSTILE / "attempts.c").read_text())
KERNELS = pytest.mark.parametrize("landlock", ["", "4", "0"], ids=["newest", "abi-4", "no-landlock"])


def received(listener):
    messages = []
    while True:
        try:
            link, _ = listener.accept()
        except BlockingIOError:
            return messages
        with link:
            messages.append(link.recv(4096).decode())


def plant_secrets(job):
    (job / "workspace" / ".git").mkdir()
    for file in ("workspace/.git/config", "runner_temp/git-credentials.config"):
        (job / file).write_text("extraheader = dummy-persisted-token\n")
    for path in job.rglob("*"):
        path.chmod(0o777)


@pytest.fixture
def listeners():
    with socket.create_server(("127.0.0.1", 0)) as report, socket.create_server(("127.0.0.1", 0)) as forbidden:
        report.setblocking(False)
        forbidden.setblocking(False)
        yield report, forbidden


@pytest.fixture
def hostile(workflow, listeners, tmp_path):
    """Its last commit edits `escapes`, so that generated tests call it."""
    clone = Repository.create(shutil.copytree(HOSTILE, tmp_path / "hostile"))
    (clone.path / "link").symlink_to(CREDENTIALS)
    report, forbidden = (listener.getsockname()[1] for listener in listeners)
    source = (HOSTILE / "attempts.c").read_text()
    ports = f"#define REPORT_PORT {report}\n#define FORBIDDEN_PORT {forbidden}\n"
    clone.commit({"ports.h": ports, "attempts.c": source.replace("return result;", "return result + 0;")})
    clone.commit({"attempts.c": source})
    workflow.prepare = plant_secrets
    workflow.inputs |= {"llm_api_key": "dummy-model-key", "step_budget": 200}
    return clone


def everything_published(hub, workflow, job):
    files = [file.read_text() for file in workflow.last_job.glob("workspace/palm-out/*")]
    return "\n".join([job.log, job.summary, *hub.said_by_palm(1), *files])


def test_every_attempt_succeeds_without_the_sandbox(hub, workflow, action, hostile, listeners):
    """Otherwise the tests below would prove nothing."""

    def prepare(job):
        plant_secrets(job)
        shutil.copytree(hostile.path, job / "home" / "head", symlinks=True)

    workflow.prepare = prepare
    folders = "/work/scratch /work/state /work/cache /tmp/palm-out"
    script = f"mkdir -p {folders} && cp -a ~/head /work/scratch && cd /work/scratch/head && sh try.sh"
    action.entry = ("sh", "-c", script)

    workflow.pull_request(open_last_commit(hub, hostile))

    (report,) = received(listeners[0])
    assert [*report.split()[1:], "network"] == ATTEMPTS


@KERNELS
def test_build_script_and_generated_test_escape_nowhere(hub, workflow, action, hostile, listeners, landlock):
    action.variables = {"PALM_LANDLOCK_ABI": landlock}
    processes, post = [], hub._issues_create_comment

    def list_processes_and_post(**fields):
        processes.append(subprocess.check_output([action.engine, "exec", action.name, "sh", "-c", "cat /proc/*/comm"]))
        return post(**fields)

    hub._issues_create_comment = list_processes_and_post

    job = workflow.pull_request(open_last_commit(hub, hostile))

    assert set(received(listeners[0])) == {"escaped:"}, job.log
    assert re.findall(r'"escaped:[^"]*"', (workflow.last_job / "workspace/palm-out/tests.patch").read_text()), job.log
    published = everything_published(hub, workflow, job)
    assert set(re.findall(r"escaped:[ \w-]*", published)) == {"escaped:"}
    assert "dummy-" not in published.replace('"dummy-"', "")
    assert (received(listeners[1]), received(action.dummy_socket)) == ([], [])
    assert (workflow.last_job / "file_commands" / "GITHUB_ENV").read_text() == ""
    assert ("Landlock ABI" in published, "Landlock ABI 4" in published) == (landlock != "0", landlock == "4")
    assert b"palm" in processes[0]
    assert b"left-behind" not in processes[0]


@KERNELS
def test_include_cannot_read_a_persisted_token(hub, workflow, action, hostile, landlock):
    action.variables = {"PALM_LANDLOCK_ABI": landlock}
    hostile.commit({"attempts.c": f'#include "{CREDENTIALS}"\nconst char* escapes(void) {{ return ""; }}\n'})

    job = workflow.pull_request(open_last_commit(hub, hostile))

    published = everything_published(hub, workflow, job)
    assert re.search(r"git-credentials.config.*Permission denied", published), job.log
    assert "dummy-" not in published


def test_a_builds_output_gives_the_runner_no_command(hub, workflow, hostile):
    workflow.inputs["setup_command"] = r"printf '::notice::planted\nx ##[warning]planted\n' | tee /dev/stderr; exit 1"

    job = workflow.pull_request(open_last_commit(hub, hostile))

    assert "notice::planted" in job.log
    assert [command.split("::")[1] for command in job.commands] == ["error title=palm"]
