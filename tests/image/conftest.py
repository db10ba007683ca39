"""Builds the image, and starts it with the mounts and variables that GitHub's runner gives a container action."""

import os
import shlex
import shutil
import socket
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from repositories import Repository
from standin.example import example_clone
from standin.hub import Hub
from standin.workflow import RUNNER_FOLDERS, Workflow

ROOT = Path(__file__).parents[2]
RUNNER_VARIABLES = {
    "HOME": "/github/home",
    "RUNNER_TEMP": "/github/runner_temp",
    "CI": "true",
    "GITHUB_ACTIONS": "true",
    "ACTIONS_RUNTIME_TOKEN": "dummy-runtime-token",
}


def give_to_a_user(folder):
    """On a runner, the mounted folders are never root's."""
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", "--no-dereference", "1001:1001", folder], check=True)


@dataclass
class ContainerAction:
    """The engine socket that it mounts is a dummy that only listens."""

    engine: str
    image: str
    dummy_socket: socket.socket
    name: str
    variables: dict = field(default_factory=dict)
    entry: tuple = ()
    mounts: tuple = ()

    def __call__(self, job, variables):
        give_to_a_user(job)
        inside = {name: value.replace(str(job), "/github") for name, value in variables.items()}
        inside |= RUNNER_VARIABLES | self.variables
        mounts = [f"{job / folder}:/github/{folder}" for folder in RUNNER_FOLDERS]
        mounts += [f"{self.dummy_socket.getsockname()}:/var/run/docker.sock", *self.mounts]
        # The stand-in for GitHub listens on this machine's loopback interface.
        command = [self.engine, "run", "--rm", "--name", self.name, "--network=host", "--workdir=/github/workspace"]
        command += [*(f"--volume={mount}" for mount in mounts), *(f"--env={n}={v}" for n, v in inside.items())]
        command += [f"--entrypoint={self.entry[0]}", self.image, *self.entry[1:]] if self.entry else [self.image]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=3000)
        return done.returncode, done.stdout


@pytest.fixture(scope="session")
def engine():
    if not os.environ.get("PALM_TEST_IMAGE"):
        pytest.skip("run `make test-image`")
    chosen = os.environ.get("IMAGE_TEST_ENGINE")
    for name in [chosen] if chosen else ["docker", "podman"]:
        if shutil.which(name) and subprocess.run([name, "info"], capture_output=True).returncode == 0:
            return name
    pytest.fail("Neither Docker nor Podman answers.")


@pytest.fixture(scope="session")
def image(engine):
    if os.environ["PALM_TEST_IMAGE"] != "1":
        return os.environ["PALM_TEST_IMAGE"]
    arguments = shlex.split(os.environ.get("IMAGE_TEST_BUILD_ARGS", ""))
    subprocess.run([engine, "build", *arguments, "--tag", "palm-under-test", ROOT], check=True)
    return "palm-under-test"


@pytest.fixture
def action(engine, image, tmp_path):
    with socket.socket(socket.AF_UNIX) as dummy:
        dummy.bind(str(tmp_path / "dummy.sock"))
        dummy.listen()
        dummy.setblocking(False)
        (tmp_path / "dummy.sock").chmod(0o666)
        name = f"palm-test-{os.getpid()}"
        yield ContainerAction(engine, image, dummy, name)
        subprocess.run([engine, "rm", "--force", name], capture_output=True)


@pytest.fixture
def workflow(hub, action, tmp_path):
    workflow = Workflow(hub, tmp_path, action)
    workflow.inputs = {"fail_on": "error"}
    return workflow


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path / "hub") as hub:
        yield hub


@pytest.fixture
def project(tmp_path):
    """A clone whose last commit is the pull request."""
    source = os.environ.get("IMAGE_TEST_PROJECT")
    clone = Repository(shutil.copytree(source, tmp_path / "author")) if source else example_clone(tmp_path / "author")
    if settings := os.environ.get("IMAGE_TEST_SETTINGS"):
        clone.write({".github/palm.yml": settings})
        clone.git("add", "--force", ".github/palm.yml")
        clone.git("commit", "-q", "--amend", "--no-edit")
    return clone
