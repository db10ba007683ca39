"""Install the system packages that a project needs. This runs as root, so only names reach the installer."""

import os
import re

from palm.domain.errors import InputError, MachineError
from palm.sandbox import run_trusted

# A closing minus would remove the package.
_NAME = re.compile(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+]")
_KEPT_VARIABLES = ("PATH", "http_proxy", "https_proxy", "no_proxy")
_SECONDS = 900


def install_packages(names: str) -> None:
    packages = names.split()
    if not packages:
        return
    for name in packages:
        if not _NAME.fullmatch(name) or name.endswith(".deb"):
            raise InputError(
                f"`{name[:80]}` in `packages` is not a package's name.",
                "List Debian packages by name, separated by spaces, without options, versions or paths.",
            )
    environment: dict[str, str | None] = {name: None for name in os.environ if name not in _KEPT_VARIABLES}
    environment["DEBIAN_FRONTEND"] = "noninteractive"
    # Without Pattern-Only, apt reads a name that it does not know as a regular expression.
    install = ["install", "--yes", "--no-install-recommends", "-o", "APT::Cmd::Pattern-Only=true", "--", *packages]
    for arguments in (["update"], install):
        done = run_trusted(["apt-get", "--quiet", *arguments], timeout=_SECONDS, env=environment)
        if not done.ok:
            raise MachineError(
                f"`apt-get {arguments[0]}` failed.", "Check the names in `packages` against this system's.", done.text
            )
