"""Turn the log of a failed configuration or build into its cause and the next step."""

import re

from palm.domain.errors import ProjectError
from palm.sandbox import Completed

_LOG_LINES = 40
_MISSING_HEADER = r"fatal error: '?([^\s:']+)'?(?:: No such file or directory| file not found)"
_MISSING = [
    re.compile(pattern)
    for pattern in (
        r'(?s)CMake Error[^\n]*\n(?:(?!\n\n\n).)*?package\s+configuration\s+file\s+provided\s+by\s+"([^"]+)"',
        r"CMake Error[^\n]*\n\s+Could NOT find (\S+)",
        r"required packages were not found:\s+- (\S+)",
        r"ERROR: (?:Dependency|Program|C\S* (?:shared or static )?library) [\"']([^\"']+)[\"'] not found",
        r"Package requirements \(([^)]+)\) were not met",
        _MISSING_HEADER,
        r"cannot find (-l[^\s:]+)",
        r"(?m)^(?:make(?:\[\d+\])?|\S*sh)(?:: (?:line )?\d+)?: (\S+): (?:(?:command )?not found|No such file)",
    )
]
_MISSING_CROSS_COMPILER = re.compile(
    r"([\w.-]+-(?:gcc|g\+\+))(?:\s+is not a full path|: (?:(?:command )?not found|No such file))"
)
_CROSS_STEP = (
    "Tests run on this machine, so name a configuration for it with --configure-arg "
    "(such as --configure-arg=--preset=host) or --build-command."
)


def failure(action: str, completed: Completed) -> ProjectError:
    """`action` completes the sentence "The project does not ..."."""
    log = "\n".join(completed.text.splitlines()[-_LOG_LINES:])
    if completed.limit:
        return ProjectError(
            f"The project does not {action} within the {completed.limit} limit.",
            "Raise build_timeout, or name a smaller build with --configure-arg or --build-command.",
            log,
        )
    if toolchain := re.search(r"Could not find toolchain file:\s+(\S.*)", completed.text):
        return ProjectError(
            f"The project does not {action}: it cannot read the toolchain file {toolchain[1]}.",
            "The build sees neither your home folder nor files that git ignores. Give the file's full path, and name "
            "its folder and that of the packages with --readable.",
            log,
        )
    if "vcpkg install failed" in completed.text:
        return ProjectError(
            f"The project does not {action}: vcpkg cannot install packages from inside the sandbox.",
            "Run `vcpkg install` first. Then configure with -DVCPKG_MANIFEST_INSTALL=OFF and "
            "-DVCPKG_INSTALLED_DIR=FOLDER, and name that folder with --readable.",
            log,
        )
    if compiler := _MISSING_CROSS_COMPILER.search(completed.text):
        return cross_compiler(compiler[1])
    if match := next(filter(None, (pattern.search(completed.text) for pattern in _MISSING)), None):
        return ProjectError(
            f"The project does not {action}: it needs {match[1]}, which is not on this machine.",
            "Install it before palm runs, or switch off the part that needs it with --configure-arg.",
            log,
        )
    if "does not contain a CMakeLists.txt" in completed.text:
        return ProjectError(
            f"The project does not {action}: a folder that it adds is empty.",
            "If that is a submodule, check it out with `git submodule update --init --recursive`.",
            log,
        )
    return ProjectError(
        f"The project does not {action}.",
        "Fix the error in the log, or give palm the options that you build with: --configure-arg or --build-command.",
        log,
    )


def names_missing_header(completed: Completed) -> bool:
    return bool(re.search(_MISSING_HEADER, completed.text))


def cross_compiler(name: str) -> ProjectError:
    return ProjectError(f"The project is set up for {name}, which compiles for another machine.", _CROSS_STEP)


def modules_unsupported(path: str) -> ProjectError:
    return ProjectError(
        f"The project uses C++ modules ({path}), which palm does not support.",
        "If it can be built with headers instead, choose that with --configure-arg.",
    )
