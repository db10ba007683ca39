"""Make, autotools and any other build command: run it in a copy, and watch what it compiles."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from palm.domain.errors import ProjectError
from palm.domain.project import Project, Recipe
from palm.project import compilers
from palm.project.failures import failure, names_missing_header
from palm.project.layout import HEADER_SUFFIXES, SOURCE_SUFFIXES, files_under, read_text
from palm.project.mirror import mirror
from palm.project.runner import PLAIN_FLAGS, BuildRunner
from palm.project.steps import Product, Step, describe, products_of
from palm.project.tree import SourceTree
from palm.project.unbuilt import load_loose_files
from palm.project.wrappers import Wrappers
from palm.sandbox import Completed

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
HOST_TOOLS = ("CC=cc", "CXX=c++", "AR=ar")
# A checkout's file times are arbitrary, and would make automake's rules call for tools of one exact version.
KEEP_SHIPPED_FILES = ("ACLOCAL=:", "AUTOCONF=:", "AUTOHEADER=:", "AUTOMAKE=:")
_INCLUDED_SUFFIXES = SOURCE_SUFFIXES | HEADER_SUFFIXES | {".inc", ".def", ".i", ".tbl"}
BUILD_FILE = re.compile(r"(GNU)?[Mm]akefile.*|.*\.(mk|mak|cmake)|configure(\.ac)?|CMakeLists\.txt|meson\.build")


def has_make_build(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (*MAKEFILES, "configure", "configure.ac"))


def autotools_command(folder: Path, arguments: Sequence[str]) -> str:
    """Empty for a project whose Makefile is ready to run."""
    if (folder / "configure").is_file():
        has_template = any((folder / name).is_file() for name in ("Makefile.in", "GNUmakefile.in"))
        if any((folder / name).is_file() for name in MAKEFILES) and not has_template:
            return f"{shlex.join(['./configure', *arguments])} && make"
        bootstrap, make = "", shlex.join(["make", *KEEP_SHIPPED_FILES])
    elif (folder / "configure.ac").is_file():
        bootstrap, make = "autoreconf --install && ", "make"
    else:
        return ""
    return f"(test -f config.status || ({bootstrap}{shlex.join(['./configure', *arguments])})) && {make}"


def load_make(runner: BuildRunner, tree: SourceTree) -> Project:
    settings = runner.bench.settings
    command = settings.build_command or autotools_command(tree.folder, settings.configure_args)
    build = _WatchedBuild(runner, tree, command)
    completed = build.run_command() if command else build.run_make()
    steps = build.steps()
    has_sources = bool(tree.product_files(SOURCE_SUFFIXES))
    # The first goal may only print help, or make documents.
    if not command and not steps and (completed.ok or not has_sources):
        return load_loose_files(runner, tree)
    if not completed.ok and (command or completed.limit or not steps or build.lacks_header(completed)):
        raise failure("build", completed)
    if not completed.ok and not build.is_for_another_machine:
        runner.bench.progress.warn("`make` fails, so the tests compile the project's sources themselves.")
    if command and not steps:
        raise ProjectError(
            f"`{command}` ran no compiler that palm could watch.",
            "Let it call the compiler by name (cc, c++, gcc, g++ or clang), or use --compile-commands.",
        )

    products = products_of(step for step in steps if all(source.is_file() for source in step.sources))
    _find_needs_of_archives(runner, build, products)
    if build.is_for_another_machine:
        products = build.portable_part(products)
    can_link = completed.ok and not build.is_for_another_machine
    units, targets = describe(products, tree, build.copy, lambda product: build.handle(product) if can_link else "")
    drivers = {"++" in step.program: step.program for step in steps if step.sources}
    named = [None if name in {"cc", "c++"} else name for name in (drivers.get(False), drivers.get(True))]
    return Project(
        root=tree.root,
        folder=tree.project_folder,
        build_folder=build.copy,
        build_system="command" if settings.build_command else "make",
        compilers=compilers.identify(runner, *named),
        units=units,
        targets=targets,
        recipe=Recipe(
            configure_args=build.make_arguments,
            build_command=command,
            prepares_sources=bool(command) or build.generated_files,
            builds_here=can_link,
            tracks_headers=any(argument.startswith(("-M", "-Wp,-M")) for step in steps for argument in step.arguments),
        ),
    )


class _WatchedBuild:
    """Make builds in place, so it gets a copy of its own. Paths in that copy are reported as paths in the tree."""

    def __init__(self, runner: BuildRunner, tree: SourceTree, command: str) -> None:
        self._runner, self._tree, self._command = runner, tree, command
        workspace = runner.bench.workspace
        home = runner.build_folder("build", tree.folder, command, runner.bench.settings.configure_args)
        rules = [read_text(path) for path in tree.files if BUILD_FILE.fullmatch(path.name)]
        # Make does not rebuild for changed flags, and a command that does not run is not seen.
        is_stale = runner.has_changed(home, rules, [path for path in tree.files if path.suffix in SOURCE_SUFFIXES])
        self.copy = workspace.scratch(f"{home.name}/copy", empty=is_stale)
        self._wrappers = Wrappers(runner, PLAIN_FLAGS, workspace.scratch(f"{home.name}/commands", empty=is_stale))
        self._home = home
        self.is_for_another_machine = False
        self.generated_files = False
        self.make_arguments: tuple[str, ...] = ()
        mirror(workspace, tree.root, self.copy)

    def run_command(self) -> Completed:
        parallel = self._run(["sh", "-c", self._command], jobs=self._runner.bench.jobs)
        return parallel if parallel.ok or parallel.limit else self._run(["sh", "-c", self._command], jobs=1)

    def run_make(self) -> Completed:
        """Not every Makefile is safe to run in parallel, so a failure is tried again in order."""
        self.make_arguments = (*self._runner.bench.settings.configure_args, *self._compiler_overrides())
        argv = ["make", "-k", *self.make_arguments]
        parallel = self._run(argv, jobs=self._runner.bench.jobs)
        return parallel if parallel.ok or parallel.limit else self._run(argv, jobs=1)

    def lacks_header(self, completed: Completed) -> bool:
        """Another machine's own headers are bound to be missing."""
        return names_missing_header(completed) and not self.is_for_another_machine

    def steps(self) -> list[Step]:
        def moved(text: str) -> str:
            return text.replace(str(self.copy), str(self._tree.root))

        steps = []
        for step in self._wrappers.steps():
            directory = Path(moved(str(step.directory)))
            if directory.is_relative_to(self._tree.root):
                steps.append(Step(directory, step.program, tuple(map(moved, step.arguments))))
        self._share_generated_files()
        for directory in {step.directory for step in steps}:
            self._runner.bench.workspace.scratch(str(directory.relative_to(self._runner.bench.workspace.scratch_root)))
        return steps

    def _share_generated_files(self) -> None:
        workspace = self._runner.bench.workspace
        for path in files_under(self.copy):
            if path.suffix in _INCLUDED_SUFFIXES and (content := workspace.read(path)) is not None:
                twin = self._tree.root / path.relative_to(self.copy)
                if workspace.read(twin) != content:
                    workspace.write(twin, content)
                    self.generated_files = True

    def portable_part(self, products: Sequence[Product]) -> list[Product]:
        """Without the target's own libraries, and without sources that do not compile here, such as start-up code."""
        for product in products:
            product.links = []
            product.sources = {
                source: step
                for source, step in product.sources.items()
                if "-c" not in step.arguments or self.built(step.object_of(source)).is_file()
            }
        for product in products:
            product.needs = [other for other in product.needs if other.sources]
        return [product for product in products if product.sources]

    def built(self, path: Path) -> Path:
        return self.copy / path.relative_to(self._tree.root) if path.is_relative_to(self._tree.root) else path

    def handle(self, product: Product) -> str:
        path = product.path
        if product.kind == "archive" and path and path.is_relative_to(self._tree.folder) and self.built(path).is_file():
            return self._tree.relative(path)
        return ""

    def _run(self, argv: Sequence[str], *, jobs: int) -> Completed:
        env = self._wrappers.environment() | {"MAKEFLAGS": f"-j{jobs}"}
        return self._runner.run(argv, self.copy / self._tree.project_folder, [self._home], env=env)

    def _compiler_overrides(self) -> tuple[str, ...]:
        """A Makefile that names a cross-compiler, or one by its full path, is given this machine's instead."""
        question = ["make", "-s", "--eval=palm-compilers: ; @echo $(CC) $(CXX)", "palm-compilers"]
        answer = self._run([*question, *self._runner.bench.settings.configure_args], jobs=1)
        named = [
            word for word in answer.stdout.decode(errors="replace").split() if re.search(r"(cc|\+\+|clang)$", word)
        ]
        crossing = [name for name in named if _is_cross(self._runner, name)]
        if crossing:
            self.is_for_another_machine = True
            self._wrappers = replace(self._wrappers, drops_machine_flags=True)
            self._runner.bench.progress.warn(
                f"The Makefile uses {crossing[0]}, which compiles for another machine. The tests use this machine's "
                "compiler, so their results hold for its type sizes and byte order."
            )
        return HOST_TOOLS if crossing or any("/" in name for name in named) else ()


def _is_cross(runner: BuildRunner, compiler: str) -> bool:
    has_prefix = re.search(r"\w-(gcc|cc|g\+\+|c\+\+)$", Path(compiler).name)
    return bool(has_prefix) and not compilers.targets_this_machine(runner, compiler)


def _find_needs_of_archives(runner: BuildRunner, build: _WatchedBuild, products: Sequence[Product]) -> None:
    """An archive has no link line. Its symbols tell which others it needs, and its users what else."""
    archives = [product for product in products if product.kind == "archive" and product.path]
    defined: dict[str, Product] = {}
    undefined: dict[str, set[str]] = {}
    for archive in archives:
        listing = runner.ask(["nm", "-gP", build.built(archive.path or Path())])
        symbols: list[tuple[str, str]] = re.findall(r"(?m)^(\S+) ([A-Z])\b", listing)
        own = {name for name, kind in symbols if kind != "U"}
        defined = dict.fromkeys(own, archive) | defined
        undefined[archive.name] = {name for name, _ in symbols} - own
    for archive in archives:
        needed = {defined[name].name: defined[name] for name in sorted(undefined[archive.name]) if name in defined}
        archive.needs += needed.values()
        users = [product for product in products if product.kind != "archive" and archive in product.needs]
        if not archive.links and users:
            archive.links = min((user.links for user in users), key=len)
