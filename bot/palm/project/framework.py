"""Find the test framework that a project already uses."""

import re
from collections import Counter
from pathlib import Path

from palm.domain.project import FrameworkName, FrameworkUse, Project
from palm.project import flags
from palm.project.layout import SOURCE_SUFFIXES, TEST_MARKER, read_text
from palm.project.ninja import run_ninja
from palm.project.runner import BuildRunner
from palm.project.tree import SourceTree
from palm.testcode.frameworks import FRAMEWORKS
from palm.workspace import digest

_HEADERS: dict[str, FrameworkName] = {
    "gtest.h": "googletest",
    "gmock.h": "googletest",
    "catch.hpp": "catch2-v2",
    "catch_test_macros.hpp": "catch2-v3",
    "catch_all.hpp": "catch2-v3",
    "doctest.h": "doctest",
}
_INCLUDE = re.compile(rf"""(?m)^\s*#\s*include\s*[<"]((?:[\w./-]*/)?({"|".join(map(re.escape, _HEADERS))}))[>"]""")
_VENDORED = re.compile(r"(?i)(googletest|googlemock|gtest|gmock|catch2?|doctest)([-_.]?v?[\d.]*)")
_CATCH_LIBRARIES = ("Catch2WithMain", "Catch2")


def framework_in(tree: SourceTree) -> tuple[FrameworkName, str, Path] | None:
    """The framework that most test files include, their spelling of its header, and one of those files."""
    own = (path for path in tree.test_files if not any(map(_VENDORED.fullmatch, Path(tree.relative(path)).parts[:-1])))
    texts = ((path, read_text(path)) for path in own if path.name not in _HEADERS)
    uses = [
        (_HEADERS[name], spelling, path)
        for path, text in texts
        if TEST_MARKER not in text
        for spelling, name in _INCLUDE.findall(text)[:1]
    ]
    counts = Counter(name for name, _, _ in uses)
    return max(uses, key=lambda use: (counts[use[0]], use[2].suffix in SOURCE_SUFFIXES), default=None)


def with_framework(runner: BuildRunner, tree: SourceTree, project: Project) -> Project:
    if (found := framework_in(tree)) is None:
        return project
    name, spelling, user = found
    usual = FRAMEWORKS[name].header
    if name == "googletest":
        return project.model_copy(update={"framework_use": FrameworkUse(header=usual)})

    spelling = usual if name == "catch2-v3" else re.sub(r"^(\.\.?/)+", "", spelling)
    folders = [folder for unit in project.units for folder in flags.include_folders(unit.flags)]
    vendored = [path.parents[spelling.count("/")] for path in tree.files if path.match(spelling)]
    home = next((folder for folder in (user.parent, *folders, *vendored) if (folder / spelling).is_file()), None)
    if home is None and not runner.has_header(spelling):
        if not runner.has_header(usual):
            runner.bench.progress.warn(
                f"The project's tests include {spelling}, which is not on this machine, so the new tests use "
                "GoogleTest. Install that framework before palm runs."
            )
            return project
        spelling = usual

    include_flags = flags.flatten(
        ("-isystem", str(folder)) for folder in _folders(runner, project, usual, spelling, home)
    )
    links = _catch_links(runner, project) if name == "catch2-v3" else ()
    use = FrameworkUse(header=spelling, folder=home)
    return project.model_copy(
        update={"framework": name, "framework_use": use, "framework_flags": include_flags, "framework_links": links}
    )


def _folders(runner: BuildRunner, project: Project, usual: str, spelling: str, home: Path | None) -> list[Path]:
    if home is None:
        return []
    if spelling == usual:
        # Catch2 3 generates one of its headers.
        seen = (folder for unit in project.units for folder in flags.include_folders(unit.flags))
        return [home, *dict.fromkeys(folder for folder in seen if folder.name == "generated-includes")]
    # Candidates are judged with the usual spelling, which must lead to the project's own copy.
    folder = runner.bench.workspace.scratch(f"framework-{digest(home, spelling)[:8]}")
    text = f'#include "{home / spelling}"\n'.encode()
    if runner.bench.workspace.read(folder / usual) != text:
        runner.bench.workspace.write(folder / usual, text)
    return [folder]


def _catch_links(runner: BuildRunner, project: Project) -> tuple[str, ...]:
    if project.build_system == "cmake" and project.recipe.target_names.issuperset(_CATCH_LIBRARIES):
        run_ninja(runner, project.root, project.build_folder, _CATCH_LIBRARIES)
        return tuple(str(path) for path in sorted(project.build_folder.rglob("libCatch2*.a"), key=_main_first))
    linked = (Path(link) for target in project.targets for link in target.external_links if "libCatch2" in link)
    # By their paths, since a package's folder may hold another standard library too.
    if core := next((path for path in linked if "Main" not in path.name), None):
        return str(core.with_name(core.name.replace("Catch2", "Catch2Main"))), str(core)
    return "-lCatch2Main", "-lCatch2"


def _main_first(path: Path) -> bool:
    return "Main" not in path.name
