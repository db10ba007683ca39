"""Which files of a checkout belong to the project."""

from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from palm.change.git import Git, open_repository
from palm.settings import Settings

SUBMODULE_MODE = "160000"
_PRODUCTS = {".o", ".a", ".so", ".lo", ".la", ".d", ".gch", ".gcda", ".gcno"}
_GENERATED_FOLDER_MARKS = {"CMakeCache.txt", "build.ninja", "pyvenv.cfg", "CACHEDIR.TAG", "tests.patch"}


def untracked_files(git: Git, settings: Settings) -> list[str]:
    """New files that are not ignored, without what a build or palm left in the checkout."""
    names = git.names("ls-files", "-z", "--others", "--exclude-standard")
    # A name that ends in a slash is another repository.
    paths = [PurePosixPath(name) for name in names if not name.endswith("/")]
    marked = {path.parent for path in paths if path.name in _GENERATED_FOLDER_MARKS}
    generated = {folder for folder in marked if not git.output("ls-files", "-z", "--", str(folder))}
    own = (settings.out, settings.cache_dir)
    generated |= {PurePosixPath(path.relative_to(git.root)) for path in own if path and git.root in path.parents}
    return [
        str(path)
        for path in paths
        if path.suffix not in _PRODUCTS
        and path.name not in _GENERATED_FOLDER_MARKS
        and "CMakeFiles" not in path.parts
        and generated.isdisjoint(path.parents)
    ]


def project_files(git: Git, settings: Settings, warn: Callable[[str], None]) -> Iterator[Path]:
    """Tracked and new files, with those of submodules. Some may have been deleted from the checkout."""
    yield from (git.root / name for name in untracked_files(git, settings))
    for entry in git.names("ls-files", "-z", "--stage"):
        name = entry.partition("\t")[2]
        if not entry.startswith(SUBMODULE_MODE):
            yield git.root / name
        elif submodule := open_submodule(git, name):
            yield from project_files(submodule, settings, warn)
        else:
            warn(f"The submodule {name} is not checked out. If the build needs it, run `git submodule update --init`.")


def open_submodule(git: Git, name: str) -> Git | None:
    folder = git.root / name
    if folder.resolve() != folder or not (folder / ".git").exists():
        return None
    submodule = open_repository(folder)
    return submodule if submodule.root == folder else None
