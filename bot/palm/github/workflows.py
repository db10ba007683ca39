"""The files that `palm init` adds to a project."""

import json
import re
from importlib import metadata

import jinja2

from palm.change import Git
from palm.domain.errors import InputError
from palm.resources import resource_folder
from palm.settings import SETTINGS_FILE

PLACEHOLDER = "OWNER/palm@v0"
_ACTION = re.compile(r"([\w.-]+/[\w.-]+)@([\w./-]+)", re.ASCII)
_ON_GITHUB = re.compile(r"\bgithub\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$")
_TEMPLATES = {
    ".github/workflows/palm.yml": "palm.yml.j2",
    ".github/workflows/palm-publish.yml": "palm-publish.yml.j2",
    SETTINGS_FILE: "settings.yml.j2",
}


def own_action() -> str:
    """From the git address or the clone that this palm was installed from, else a placeholder."""
    try:
        address = json.loads(metadata.distribution("palm-bot").read_text("direct_url.json") or "{}").get("url", "")
    except metadata.PackageNotFoundError:
        address = ""
    clone = resource_folder("prompts").parent
    if (clone / ".git").exists():
        address = Git(clone).line("remote", "get-url", "origin") or ""
    found = _ON_GITHUB.search(address)
    return PLACEHOLDER.replace("OWNER/palm", found[1]) if found else PLACEHOLDER


def starter_files(action: str, delivery: str, default_branch: str, *, on_runner: bool, shards: int) -> dict[str, str]:
    named = _ACTION.fullmatch(action)
    if named is None:
        raise InputError(f"`{action}` does not name an action.", "Write it as OWNER/REPOSITORY@REF.")
    # Workflows use Jinja's usual braces themselves.
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("palm.github"),
        variable_start_string="<<",
        variable_end_string=">>",
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    values = {"repository": named[1], "ref": named[2], "delivery": delivery, "default_branch": default_branch}
    return {
        path: environment.get_template(template).render(values, on_runner=on_runner, shards=shards)
        for path, template in _TEMPLATES.items()
    }
