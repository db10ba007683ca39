"""`palm generate --sandbox docker`: the whole job in palm's image."""

import contextlib
import io
import os
import tarfile
from pathlib import Path, PurePosixPath
from typing import Any

import docker
import requests
import typer
from docker.errors import DockerException, ImageNotFound, NotFound
from docker.models.containers import Container
from docker.types import Mount
from pydantic import SecretStr

from palm.change import Git, open_repository
from palm.delivery.report import read_report
from palm.delivery.report.store import REPORT_FILE
from palm.domain.errors import InputError, MachineError
from palm.domain.report import Report
from palm.settings import Settings
from palm.workspace import digest, results_folder

LABEL = "palm.checkout"
_MOST_PROCESSES = 4096
_KILLED = 137
# The image closes /github to the user that project code runs as.
_PRIVATE = PurePosixPath("/github")
_OUT = _PRIVATE / "out"
_FOR_THIS_MACHINE = {"sandbox", "image", "out", "cache_dir", "llvm_dir", "tools_dir", "github_token", "results"}


def generate_in_container(path: Path, settings: Settings) -> Report:
    """Everything of the user's is mounted read-only, and this process copies the results out, so they are theirs."""
    git = open_repository(path)
    out = settings.out or results_folder(settings.cache_dir, git.root)
    try:
        with contextlib.closing(docker.from_env()) as client:
            container = _create(client, git, path, settings)
            try:
                status = _run(container)
                _copy_results(container, out)
            finally:
                container.remove(force=True)
    except ImageNotFound as error:
        raise MachineError(
            f"The Docker engine has no image `{settings.image}`.",
            "Run `docker build --tag palm .` in palm's repository, or pull a released image and name it with --image.",
        ) from error
    except (DockerException, requests.RequestException) as error:
        raise MachineError(
            "The Docker engine cannot be reached, or refused the job.", "Start it, or set DOCKER_HOST.", str(error)
        ) from error
    if status == _KILLED:
        raise MachineError("The container was killed, probably for its memory.", "Give Docker more, or lower --jobs.")
    if status:
        raise typer.Exit(status)
    return read_report(out / REPORT_FILE)


def _create(client: docker.DockerClient, git: Git, path: Path, settings: Settings) -> Container:
    # palm's work folder is named after the checkout's path, so each checkout gets its own.
    name = digest(git.root)[:12]
    checkout = _PRIVATE / name
    folders: dict[PurePosixPath, Path] = {checkout: git.root}
    history = (git.root / (git.line("rev-parse", "--git-common-dir") or "")).resolve()
    if not history.is_relative_to(git.root):
        # A linked worktree names its repository by an absolute path.
        folders[PurePosixPath(history.as_posix())] = history
    variables = _variables(settings, folders)
    mounts = [Mount(str(inside), str(outside), "bind", read_only=True) for inside, outside in folders.items()]
    return client.containers.create(
        settings.image,
        ["generate", str(checkout / path.resolve().relative_to(git.root).as_posix()), "--out", str(_OUT)],
        environment=variables,
        mounts=[*mounts, Mount("/var/cache/palm/work", "palm-work")],
        labels={LABEL: name},
        mem_limit=client.info()["MemTotal"] * 3 // 4,
        pids_limit=_MOST_PROCESSES,
        security_opt=["no-new-privileges"],
    )


def _variables(settings: Settings, folders: dict[PurePosixPath, Path]) -> dict[str, str]:
    """Only what the user gave, so that `.github/palm.yml` counts inside. Adds the paths they name to `folders`."""
    variables = {}
    for name in sorted(settings.model_fields_set - _FOR_THIS_MACHINE):
        value: Any = getattr(settings, name)
        if name in ("readable", "shards"):
            named = [Path(folder).expanduser().resolve() for folder in value]
            folders |= {PurePosixPath(folder.as_posix()): folder for folder in named}
            value = tuple(folder.as_posix() for folder in named)
        elif isinstance(value, Path):
            if not value.exists():
                raise InputError(f"`{name}` names {value}, which does not exist.", "The container can only read it.")
            folders[_PRIVATE / name / value.name] = value
            value = _PRIVATE / name / value.name
        elif isinstance(value, SecretStr):
            value = value.get_secret_value()
        if value is not None:
            variables[f"PALM_{name.upper()}"] = "\n".join(value) if isinstance(value, tuple) else str(value)
    return variables


def _run(container: Container) -> int:
    """Passes on progress and errors. The closing table names paths inside, so the caller prints its own."""
    container.start()
    for chunk in container.logs(stdout=False, stderr=True, stream=True, follow=True):
        typer.echo(chunk, err=True, nl=False)
    return int(container.wait()["StatusCode"])


def _copy_results(container: Container, out: Path) -> None:
    try:
        chunks, _ = container.get_archive(str(_OUT))
    except NotFound:
        return
    with tarfile.open(fileobj=io.BytesIO(b"".join(chunks))) as archive:
        for member in archive:
            parts = PurePosixPath(member.name).parts[1:]
            if member.isfile() and os.pardir not in parts and (content := archive.extractfile(member)):
                out.joinpath(*parts).parent.mkdir(parents=True, exist_ok=True)
                out.joinpath(*parts).write_bytes(content.read())
