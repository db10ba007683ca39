"""The image on a developer's machine."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import docker
import pytest

import palm
from palm.cli.container import LABEL
from palm.delivery.report import read_report
from repositories import Repository
from standin.example import example_clone

BUILD_FILES = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(sign CXX)\nadd_library(sign sign.cpp)\n",
    "meson.build": "project('sign', 'cpp')\nsign = static_library('sign', 'sign.cpp')\n",
    "Makefile": "libsign.a: sign.o\n\tar rcs $@ $^\n",
}


def wait_for(condition):
    for _ in range(600):
        if found := condition():
            return found
        time.sleep(0.1)
    pytest.fail("It did not happen within a minute.")


@pytest.fixture
def docker_api(engine, tmp_path, monkeypatch):
    service = None
    if engine == "podman":
        address = tmp_path / "podman.sock"
        service = subprocess.Popen(["podman", "system", "service", "--time=0", f"unix://{address}"])
        monkeypatch.setenv("DOCKER_HOST", f"unix://{address}")
        wait_for(address.exists)
    with closing(docker.from_env()) as client:
        yield client
    if service:
        service.terminate()
        service.wait()


def start_palm(*arguments):
    command = [sys.executable, "-m", "palm", "generate", "--sandbox=docker", "--base=HEAD~1", *arguments]
    environment = {**os.environ, "PYTHONPATH": str(Path(palm.__file__).parents[1])}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def containers(client):
    return client.containers.list(all=True, filters={"label": LABEL}, ignore_removed=True)


@pytest.mark.parametrize("build_file", BUILD_FILES)
def test_each_build_system_gets_tests_without_a_network(engine, image, tmp_path, build_file):
    clone = Repository.create(tmp_path / "project")
    source = '#include "sign.h"\nint sign(int value) { return value < 0 ? -1 : %s; }\n'
    files = {"sign.h": "int sign(int value);\n", "sign.cpp": source % "1", ".clang-format": "BasedOnStyle: Google\n"}
    clone.commit({build_file: BUILD_FILES[build_file], **files})
    clone.commit({"sign.cpp": source % "value > 0"})
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", "1001:1001", clone.path], check=True)
    run = [engine, "run", "--rm", "--network=none", f"--volume={clone.path}:/github/workspace:ro", image]

    job = subprocess.run(
        [*run, "generate", "/github/workspace", "--base=HEAD~1", "--step-budget=300"], capture_output=True, text=True
    )

    assert re.search(r"palm: [1-9]\d* tests?", job.stdout), job.stdout + job.stderr
    assert "behaves differently" in job.stdout


def test_docker_sandbox_leaves_results_that_are_the_users_and_nothing_else(docker_api, image, tmp_path):
    clone = example_clone(tmp_path / "grüße project")

    process = start_palm(clone.path, f"--image={image}", f"--out={tmp_path / 'out'}", "--max-tests=2")
    output, _ = process.communicate()

    assert process.returncode == 0, output
    assert len(read_report(tmp_path / "out" / "report.json").tests) == 2
    assert (tmp_path / "out" / "tests.patch").stat().st_uid == os.getuid()
    assert "palm: 2 tests" in output
    assert (clone.git("status", "--porcelain", "--ignored"), containers(docker_api)) == ("", [])


def test_docker_sandbox_has_limits_and_goes_on_ctrl_c(docker_api, image, tmp_path):
    clone = example_clone(tmp_path / "project")
    process = start_palm(clone.path, f"--image={image}", "--setup-command=sleep 600")
    (container,) = wait_for(lambda: [one for one in containers(docker_api) if one.status == "running"])

    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)

    assert container.attrs["HostConfig"]["Memory"] > 0 < container.attrs["HostConfig"]["PidsLimit"]
    assert (process.returncode, containers(docker_api)) == (130, [])


def test_missing_image_says_how_to_get_it(docker_api, tmp_path):
    output, _ = start_palm(example_clone(tmp_path / "project").path, "--image=localhost/no-such-image").communicate()

    assert "docker build --tag palm" in output
