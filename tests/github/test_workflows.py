"""The two actions, this repository's workflows, and those that `palm init` writes."""

import re
import shutil
import subprocess
from fnmatch import fnmatch
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from typer.testing import CliRunner

from palm.cli.main import build_app
from palm.domain.errors import InputError
from palm.github import workflows
from palm.settings import Settings, load_settings
from palm.toolchain.install import install_toolchain

ROOT = Path(__file__).parents[2]


def read_yaml(path):
    return YAML(typ="safe").load(path)


def init(repository, *arguments):
    return CliRunner().invoke(build_app(), ["init", str(repository.path), *arguments], catch_exceptions=False)


@pytest.mark.parametrize("file", ["action.yml", "runner/action.yml"])
def test_every_input_is_a_setting_and_every_output_is_set(file):
    action = read_yaml(ROOT / file)
    source = "".join(path.read_text() for path in (ROOT / "bot/palm/github").glob("*.py"))
    calls = "".join(re.findall(r"set_outputs\((?:[^()]|\([^()]*\))*\)", source))

    assert set(action["inputs"]) <= set(Settings.model_fields)
    assert set(action["outputs"]) == set(re.findall(r"(\w+)=", calls))


def test_runner_action_passes_on_every_input():
    action = read_yaml(ROOT / "runner/action.yml")
    (step,) = (step for step in action["runs"]["steps"] if step.get("id") == "palm")

    assert step["env"] == {f"INPUT_{name.upper()}": f"${{{{ inputs.{name} }}}}" for name in action["inputs"]}


@pytest.mark.parametrize(("delivery", "contents"), [("comment", "read"), ("branch", "write")])
def test_init_grants_each_job_only_what_it_needs(make_repository, delivery, contents):
    repository = make_repository({"a.c": ""})

    init(repository, "--action", "someone/palm@v0", "--delivery", delivery)

    main, publish = (read_yaml(repository.path / f".github/workflows/{name}.yml") for name in ("palm", "palm-publish"))
    settings = (repository.path / ".github/palm.yml").read_bytes()
    assert main["jobs"]["generate"]["permissions"] == {"contents": contents, "pull-requests": "write"}
    assert main["jobs"]["command"]["steps"][0]["uses"] == "someone/palm@v0"
    assert publish["on"]["workflow_run"]["workflows"] == [main["name"]]
    assert publish["jobs"]["publish"]["permissions"]["contents"] == "read"
    assert load_settings(file=settings, trusted_file=settings).delivery == delivery


@pytest.mark.parametrize("where", [[], ["--runner"]])
def test_init_with_shards_has_one_job_post_what_read_only_jobs_upload(make_repository, where):
    repository = make_repository({"a.c": ""})

    init(repository, "--shards=3", *where)

    jobs = read_yaml(repository.path / ".github/workflows/palm.yml")["jobs"]
    (*_, upload), (*_, download, merge, _) = jobs["shard"]["steps"], jobs["generate"]["steps"]
    assert (jobs["shard"]["strategy"]["matrix"], jobs["generate"]["needs"]) == ({"shard": [1, 2, 3]}, "shard")
    assert set(jobs["shard"]["permissions"].values()) == {"read"}
    assert fnmatch(upload["with"]["name"], download["with"]["pattern"])
    assert Path(download["with"]["path"]).name in merge["with"]["shards"]


def test_init_overwrites_nothing(make_repository):
    repository = make_repository({".github/palm.yml": "seed: 3\n"})
    init(repository)
    assert init(repository).output.count("Kept") == 3
    repository.write({".github/workflows/palm-publish.yml": "edited\n", ".github/workflows/palm.yml": None})

    with pytest.raises(InputError, match="exists and differs"):
        init(repository)

    assert [file.read_text() for file in sorted(repository.path.glob(".github/**/*.yml"))] == ["seed: 3\n", "edited\n"]


@pytest.mark.parametrize(
    ("origin", "action"), [("git@github.com:some.one/fork.git", "some.one/fork@v0"), ("/elsewhere", "OWNER/palm@v0")]
)
def test_action_is_named_after_the_clone_that_palm_runs_from(make_repository, monkeypatch, origin, action):
    clone = make_repository({"prompts/a": ""})
    clone.git("remote", "add", "origin", origin)
    monkeypatch.setattr(workflows, "resource_folder", lambda name: clone.path / name)

    assert workflows.own_action() == action


@pytest.fixture(scope="module")
def actionlint(make_folder):
    if installed := shutil.which("actionlint"):
        return installed
    prefix = make_folder() / "actionlint"
    install_toolchain(prefix, print, ["actionlint 1.7.*"])
    return prefix / "bin" / "actionlint"


@pytest.mark.slow
def test_all_workflows_pass_actionlint(make_repository, actionlint, tmp_path):
    files = list((ROOT / ".github/workflows").iterdir())
    for arguments in ([], ["--runner", "--delivery", "both"], ["--shards=3"], ["--runner", "--shards=3"]):
        repository = make_repository({"a.c": ""})
        init(repository, *arguments)
        files += (repository.path / ".github/workflows").iterdir()
    for page in (ROOT / "README.md", ROOT / "docs/github.md"):
        for number, example in enumerate(re.findall(r"```yaml\n(name: .*?)```", page.read_text(), re.DOTALL)):
            files.append(tmp_path / f"{page.stem}-{number}.yml")
            files[-1].write_text(example)

    checked = subprocess.run([actionlint, *files], capture_output=True, text=True)

    assert (checked.returncode, checked.stdout) == (0, "")
    assert len(files) >= 7


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [[], ["--runner"]])
def test_init_uses_only_inputs_and_outputs_that_the_actions_have(make_repository, actionlint, arguments):
    """actionlint reads an action's own file only where a workflow names it by path."""
    actions = {f"palm/{name}": (ROOT / name).read_text() for name in ("action.yml", "runner/action.yml", "Dockerfile")}
    repository = make_repository(actions)
    init(repository, "--action", "someone/palm@v0", *arguments)
    for file in (repository.path / ".github/workflows").iterdir():
        text, count = re.subn(r"someone/(palm[/\w]*)@v0", r"./\1", file.read_text())
        assert count
        file.write_text(text)

    checked = subprocess.run([actionlint], cwd=repository.path, capture_output=True, text=True)

    assert (checked.returncode, checked.stdout) == (0, "")


def test_readme_workflow_has_at_most_20_lines_and_no_secret():
    example = re.search(r"```yaml\n(name: .*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]

    assert len(example.splitlines()) <= 20
    assert "secrets." not in example
