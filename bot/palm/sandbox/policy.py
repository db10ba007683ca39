"""What project code sees of this machine: which variables, and which folders."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

_SEARCH_PATHS = (
    "CMAKE_PREFIX_PATH", "PKG_CONFIG_PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
    "LD_LIBRARY_PATH", "VCPKG_ROOT",
)  # fmt: skip
_BUILD_VARIABLES = ("CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CMAKE_TOOLCHAIN_FILE", *_SEARCH_PATHS)
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO")
_PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_PRIVATE_FOLDERS = ("/home", "/root", "/tmp", "/var/tmp", "/run", "/dev", "/mnt", "/media", "/github")
_PRIVATE_VARIABLES = ("HOME", "TMPDIR", "RUNNER_TEMP", "RUNNER_WORKSPACE", "GITHUB_WORKSPACE")
_RUNNER_FILES = ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_EVENT_PATH")
_HARMLESS = ("/dev/random", "/dev/urandom", "/etc/resolv.conf")
# What a program in PREFIX/bin needs. The rest of a prefix such as ~/.local holds private data.
_PREFIX_PARTS = ("lib", "lib64", "libexec", "include", "share/cmake*", "share/pkgconfig", "pyvenv.cfg")

WRITABLE_DEVICES = (Path("/dev/null"), Path("/dev/zero"), Path("/dev/full"))


def environment(programs: Iterable[Path]) -> dict[str, str]:
    kept = {name: os.environ[name] for name in (*_BUILD_VARIABLES, *_CERTIFICATES) if name in os.environ}
    # A compiler cache would find its folder closed.
    fixed = {"LC_ALL": "C.UTF-8", "TZ": "UTC", "TERM": "dumb", "CCACHE_DISABLE": "1"}
    return kept | fixed | {"PATH": os.pathsep.join(map(str, programs))}


def proxy_environment() -> dict[str, str]:
    """An address with a password in it is a secret, and stays out."""
    return {name: os.environ[name] for name in _PROXIES if "@" not in os.environ.get(name, "@")}


def program_folders() -> list[Path]:
    return _paths_in(["PATH"]) or [Path("/usr/bin"), Path("/bin")]


def python_folders() -> list[Path]:
    """Where palm's interpreter and its libraries are."""
    libraries = [Path(entry) for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    return [Path(sys.prefix), Path(sys.base_prefix), *libraries]


def readable_paths(programs: Iterable[Path], hidden: Iterable[Path]) -> list[Path]:
    """Everything but the private places, and within those the tools and libraries that the user's variables name."""
    private = [*map(Path, _PRIVATE_FOLDERS), *_paths_in(_PRIVATE_VARIABLES), *hidden]
    private += [file.parent for file in _paths_in(_RUNNER_FILES)]
    closed = {path.resolve() for path in private} - {Path("/")}
    public = list(_all_except(Path("/"), closed))
    named = [*map(Path, _HARMLESS), *_paths_in([*_SEARCH_PATHS, *_CERTIFICATES, "CMAKE_TOOLCHAIN_FILE"])]
    for folder in programs:
        named += [folder, *(part for pattern in _PREFIX_PARTS for part in folder.parent.glob(pattern))]
    opened = {
        path
        for path in map(Path.resolve, named)
        if not any(place.is_relative_to(path) for place in closed) and not any(map(path.is_relative_to, public))
    }
    return [*public, *sorted(opened)]


def _all_except(folder: Path, closed: Collection[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder is closed by allowing its siblings and those of its parents."""
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        return
    for entry in entries:
        if entry in closed or os.path.islink(entry):  # noqa: PTH114 - Path.is_symlink raises in a closed folder
            continue
        if any(place.is_relative_to(entry) for place in closed):
            yield from _all_except(entry, closed)
        else:
            yield entry


def _paths_in(variables: Iterable[str]) -> list[Path]:
    entries = (entry for name in variables for entry in os.environ.get(name, "").split(os.pathsep))
    return [Path(entry) for entry in entries if entry.startswith("/") and os.access(entry, os.R_OK)]
