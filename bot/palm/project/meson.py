"""Meson projects, read through introspection and the commands in the build's Ninja file."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from palm.domain.errors import ProjectError
from palm.domain.project import Project, Recipe
from palm.project import compilers, flags
from palm.project.failures import cross_compiler, failure
from palm.project.layout import HEADER_SUFFIXES, SOURCE_SUFFIXES, absolute, read_text
from palm.project.ninja import run_generators
from palm.project.options import attempts, meson_test_option
from palm.project.runner import BuildRunner
from palm.project.steps import Product, Step, describe, products_of
from palm.project.subprojects import Subprojects
from palm.project.suite_run import TestCommand
from palm.project.tree import SourceTree
from palm.project.unbuilt import read_entries
from palm.sandbox import Completed
from palm.workspace import digest

_TARGET_FUNCTION = r"(?:(?:static_|shared_)?library|both_libraries|shared_module|executable)"
_FRAMEWORK = re.compile(r"(?i)gtest|gmock|catch2|doctest|cmocka|criterion|check|unity|benchmark")


def meson_program(runner: BuildRunner) -> Path:
    """The user's own, which the delivered tests will meet too."""
    return runner.which("meson") or runner.bench.toolchain.tool("meson")


def meson_environment(runner: BuildRunner) -> dict[str, str]:
    return {
        "NINJA": str(runner.bench.toolchain.tool("ninja")),
        "MESON_PACKAGE_CACHE_DIR": str(runner.bench.workspace.scratch("downloads")),
    }


def setup(
    runner: BuildRunner, tree: SourceTree, build_folder: Path, arguments: Sequence[str], env: Mapping[str, str]
) -> Completed:
    workspace = runner.bench.workspace
    rules = [read_text(path) for path in tree.files if path.name.startswith("meson")]
    # Meson keeps the old default of an option.
    if runner.has_changed(build_folder, rules) or not (build_folder / "build.ninja").exists():
        workspace.scratch(str(build_folder.relative_to(workspace.scratch_root)), empty=True)
    again = ["--reconfigure"] if (build_folder / "build.ninja").exists() else []
    argv: list[str | Path] = [
        meson_program(runner),
        "setup",
        *again,
        *arguments,
        "-Dunity=off",
        build_folder,
        tree.folder,
    ]
    writable = [tree.root, build_folder, workspace.scratch("downloads")]
    return runner.run(argv, tree.folder, writable, env={**meson_environment(runner), **env})


def load_meson(runner: BuildRunner, tree: SourceTree, *, wants_tests: bool) -> Project:
    if cross := [argument for argument in runner.bench.settings.configure_args if argument.startswith("--cross-file")]:
        raise cross_compiler(cross[0])
    option = meson_test_option(tree.folder)
    errors: list[ProjectError] = []
    subprojects = Subprojects(runner.bench.workspace, tree)
    subprojects.borrow()
    for arguments in attempts(option, runner.bench.settings.configure_args, wants_tests=wants_tests):
        build_folder = runner.build_folder("build", tree.folder, digest(arguments))
        completed = setup(runner, tree, build_folder, arguments, {})
        if completed.ok:
            subprojects.keep()
            if errors:
                runner.bench.progress.warn(f"{errors[0].cause} It does with {arguments[-1]}, so palm uses that.")
            recipe = Recipe(configure_args=arguments, test_option=option.name if option else "")
            return _describe(runner, tree, build_folder, recipe)
        errors.append(failure("configure", completed))
    raise errors[-1]


def _describe(runner: BuildRunner, tree: SourceTree, build_folder: Path, recipe: Recipe) -> Project:
    declared = introspect(build_folder, "targets")
    steps = _steps(runner, build_folder)
    products = products_of(steps)
    _find_needs_of_archives(products, introspect(build_folder, "dependencies"))
    by_file = {Path(name): entry for entry in declared for name in entry["filename"]}

    def variable(product: Product) -> str:
        return _variable(by_file[product.path], tree) if product.path in by_file else ""

    units, targets = describe(products, tree, build_folder, variable)
    if targets[-1].kind == "interface":
        targets = (*targets[:-1], tree.header_target(_header_flags(tree, build_folder)))
    wanted = {target.name for target in targets if not target.is_test}
    _generate(runner, tree, build_folder, [product for product in products if product.name in wanted])
    drivers = {
        group["language"]: group["compiler"][-1]
        for entry in declared
        for group in entry["target_sources"]
        if group.get("compiler")
    }
    return Project(
        root=tree.root,
        folder=tree.project_folder,
        build_folder=build_folder,
        build_system="meson",
        compilers=compilers.identify(runner, drivers.get("c"), drivers.get("cpp")),
        units=units,
        targets=targets,
        recipe=recipe.model_copy(update={"target_names": frozenset(entry["name"] for entry in declared)}),
    )


def test_command(runner: BuildRunner, build_folder: Path, suite: str, name: str) -> TestCommand:
    """Introspection does not say which tests are meant to fail."""
    argv: list[str | Path] = [meson_program(runner), "test", "--no-rebuild", f"--suite={suite}", "--", name]
    return TestCommand(argv, build_folder, meson_environment(runner))


def introspect(build_folder: Path, topic: str) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = json.loads(read_text(build_folder / "meson-info" / f"intro-{topic}.json"))
    return entries


def _steps(runner: BuildRunner, build_folder: Path) -> list[Step]:
    """Older versions of Meson leave link lines out of their introspection; Ninja has them all."""
    listing = runner.ask([runner.bench.toolchain.tool("ninja"), "-t", "compdb", "-x"], cwd=build_folder)
    steps = []
    for entry in read_entries(listing or "[]"):
        # An archive is made with "rm -f NAME && ar ...".
        step = entry.model_copy(update={"command": re.sub(r"^rm -f .*? && ", "", entry.command)}).step()
        if step.is_archiver or re.search(r"(cc|\+\+|clang)(-\d+)?$", step.program):
            steps.append(step)
    return _with_plain_includes(steps)


def _with_plain_includes(steps: Sequence[Step]) -> list[Step]:
    """A precompiled header is included by its bare name, which only the compiled form in the build folder has."""
    headers = {
        (step.output.parent, path.name): str(path)
        for step in steps
        for path in step.inputs
        if step.output and step.output.suffix in {".gch", ".pch"}
    }
    return [
        replace(step, arguments=tuple(headers.get((step.output.parent, word), word) for word in step.arguments))
        if step.output
        else step
        for step in steps
    ]


def _find_needs_of_archives(products: Sequence[Product], dependencies: Sequence[Mapping[str, Any]]) -> None:
    """Meson does not tell what an archive needs, so it is offered every library that cannot clash with it."""
    found = (entry for entry in dependencies if not _FRAMEWORK.match(entry["name"]))
    outside = [link for entry in found for link in flags.link_inputs(entry["link_args"], Path())]
    libraries = [product for product in products if product.kind in {"archive", "shared"}]
    for archive in (product for product in libraries if product.kind == "archive"):
        taken = set(archive.sources)
        for other in libraries:
            is_for_tests = _FRAMEWORK.match(other.name) or "test" in other.name or other.name.startswith("palm_")
            is_user = other.kind == "shared" and archive in other.needs
            if taken.isdisjoint(other.sources) and not is_for_tests and not is_user:
                archive.needs.append(other)
                taken.update(other.sources)
        archive.links = archive.links or outside


def _variable(entry: Mapping[str, Any], tree: SourceTree) -> str:
    """The variable that holds a target, if it has one that nothing else is assigned to."""
    if entry["subproject"]:
        return ""
    calls = re.findall(rf"(?m)^\s*(\w+)\s*=\s*{_TARGET_FUNCTION}\s*\(\s*([^,]*)", read_text(Path(entry["defined_in"])))
    named = {variable for variable, name in calls if name.strip() == f"'{entry['name']}'"}
    computed = {variable for variable, name in calls if not re.fullmatch(r"'[^']*'\s*", name)}
    candidates = named or (computed if entry["type"] != "executable" else set())
    if len(candidates) != 1:
        return ""
    variable: str = candidates.pop()
    files = [path for path in tree.files if path.name == "meson.build" and "subprojects" not in path.parts]
    return variable if sum(bool(re.search(rf"(?m)^\s*{variable}\s*=", read_text(path))) for path in files) == 1 else ""


def _header_flags(tree: SourceTree, build_folder: Path) -> list[str]:
    calls = re.findall(r"include_directories\s*[(:]\s*\[?([^)\]]*)", read_text(tree.folder / "meson.build"))
    folders = (absolute(name, tree.folder) for call in calls for name in re.findall(r"'([^']*)'", call))
    standards = (entry["value"] for entry in introspect(build_folder, "buildoptions") if entry["name"] == "cpp_std")
    return [*(f"-I{folder}" for folder in folders if folder.is_dir()), *(f"-std={name}" for name in standards)]


def _generate(runner: BuildRunner, tree: SourceTree, build_folder: Path, products: Sequence[Product]) -> None:
    """Build what the objects wait for: generated headers and sources, but no precompiled header."""
    outputs = (step.output for product in products for step in product.sources.values())
    objects = [str(path.relative_to(build_folder)) for path in outputs if path]
    answer = runner.ask([runner.bench.toolchain.tool("ninja"), "-t", "query", *objects], cwd=build_folder)
    inputs = (absolute(name, build_folder) for name in re.findall(r"(?m)^    (?:\|+ )?(.+)$", answer))
    code = SOURCE_SUFFIXES | HEADER_SUFFIXES | {".inc", ".def"}
    generated = {path for path in inputs if path.suffix in code and path.is_relative_to(build_folder)}
    run_generators(runner, tree, build_folder, sorted(str(path.relative_to(build_folder)) for path in generated))
