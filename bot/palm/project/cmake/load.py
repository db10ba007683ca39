"""Configure a CMake project, run its generators, and describe it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from palm.domain.errors import ProjectError
from palm.domain.project import Project, Recipe
from palm.project import compilers, flags
from palm.project.cmake.configure import Downloads, Fetched, configure, presets
from palm.project.cmake.file_api import read_model
from palm.project.cmake.targets import PROBE_PREFIX, TargetReader
from palm.project.failures import cross_compiler, failure
from palm.project.layout import read_text
from palm.project.ninja import run_generators
from palm.project.options import TestOption, attempts, cmake_test_option
from palm.project.runner import PLAIN_FLAGS, BuildRunner
from palm.project.tree import SourceTree

_PRESETS_TRIED = 3


@dataclass(frozen=True)
class _Configured:
    build_folder: Path
    arguments: tuple[str, ...]
    fetched: Fetched


def load_cmake(runner: BuildRunner, tree: SourceTree, *, wants_tests: bool) -> Project:
    option = cmake_test_option(tree.folder)
    configured = _first_that_configures(runner, tree, option, wants_tests=wants_tests)
    build_folder = configured.build_folder
    model = read_model(build_folder)
    found = compilers.identify(runner, model.compilers.get("C"), model.compilers.get("CXX"))
    reader = TargetReader(model, tree, build_folder)
    targets = reader.targets()
    units = [unit for target_units in reader.units.values() for unit in target_units]

    products = [reader.compiled[target.name] for target in targets if not target.is_test and target.kind != "interface"]
    goals = [f"cmake_object_order_depends_target_{target.name}" for target in products]
    goals += (str(path.relative_to(build_folder)) for target in products for path in reader.foreign_objects(target))
    run_generators(runner, tree, build_folder, goals)

    if all(target.is_test for target in targets):
        inside = (folder for unit in units for folder in flags.include_folders(unit.flags))
        folders = [f"-I{folder}" for folder in inside if folder.is_relative_to(tree.folder)]
        standards = [flag for unit in units[:1] for flag in unit.flags if flag.startswith("-std=")]
        targets.append(tree.header_target((*folders, *standards)))
    return Project(
        root=tree.root,
        folder=tree.project_folder,
        build_folder=build_folder,
        build_system="cmake",
        compilers=found,
        units=tuple(units),
        targets=tuple(targets),
        recipe=Recipe(
            configure_args=configured.arguments,
            test_option=option.name if option else "",
            fetched=configured.fetched,
            target_names=frozenset(target.name for target in model.targets if not target.name.startswith(PROBE_PREFIX)),
            enables_cxx=bool(read_text(build_folder / "palm_enables_cxx.txt")),
        ),
    )


def _first_that_configures(
    runner: BuildRunner, tree: SourceTree, option: TestOption | None, *, wants_tests: bool
) -> _Configured:
    downloads = Downloads(runner, tree)
    errors: list[ProjectError] = []
    for arguments in _attempts(runner, tree, option, wants_tests=wants_tests):
        folder = runner.build_folder("build", tree.folder, arguments)
        lent = downloads.lent_to(folder)
        completed = configure(runner, tree, folder, arguments, flags=PLAIN_FLAGS, fetched=lent, probe=True)
        if not completed.ok and PROBE_PREFIX in completed.text:
            completed = configure(runner, tree, folder, arguments, flags=PLAIN_FLAGS, fetched=lent, probe=False)
        error = _cross_compiling(runner, folder) if completed.ok else failure("configure", completed)
        if error is None:
            if errors:
                runner.bench.progress.warn(
                    f"{errors[0].cause} palm uses {arguments[-1]}, with which it configures here."
                )
            return _Configured(folder, arguments, lent or downloads.keep(folder))
        errors.append(error)
        # With its tests off, the project fails for the reason that really stands in the way.
        if len(errors) == 1 or not arguments[-1].startswith("--preset"):
            reason = errors[-1]
        if completed.limit:
            break
    raise reason


def _cross_compiling(runner: BuildRunner, build_folder: Path) -> ProjectError | None:
    named = (compiler for language, compiler in read_model(build_folder).compilers.items() if language in ("C", "CXX"))
    foreign = next((name for name in named if not compilers.targets_this_machine(runner, name)), None)
    return cross_compiler(Path(foreign).name) if foreign else None


def _attempts(
    runner: BuildRunner, tree: SourceTree, option: TestOption | None, *, wants_tests: bool
) -> Iterator[tuple[str, ...]]:
    given = runner.bench.settings.configure_args
    yield from attempts(option, given, wants_tests=wants_tests)
    if not any(argument.startswith("--preset") for argument in given):
        for preset in presets(runner, tree)[:_PRESETS_TRIED]:
            yield (*attempts(option, given, wants_tests=wants_tests)[0], f"--preset={preset}")
