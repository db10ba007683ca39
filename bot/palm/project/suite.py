"""Build a project's own tests with its own build system, in a copy of their own."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from palm.domain.errors import OutOfTime
from palm.domain.project import Project
from palm.project import meson
from palm.project.cmake.configure import cmake_program, configure
from palm.project.cmake.file_api import read_model
from palm.project.failures import failure
from palm.project.layout import HEADER_SUFFIXES, read_text, wiring_folder
from palm.project.make import BUILD_FILE, KEEP_SHIPPED_FILES, MAKEFILES
from palm.project.mirror import mirror
from palm.project.ninja import run_ninja
from palm.project.runner import BuildRunner
from palm.project.suite_run import BuiltSuite, CTest, TestCommand
from palm.project.tree import SourceTree
from palm.project.wrappers import Wrappers
from palm.sandbox import Completed
from palm.workbench import Workbench

NO_TESTS = "The project has no tests."
_SWITCHED_OFF = re.compile(r"(?i)=(off|false|no|0|disabled)$")


class _NoSuiteError(Exception):
    """Its text is the reason, for the report."""


class ExistingSuite:
    """It includes the tests that palm delivered earlier."""

    def __init__(self, bench: Workbench, project: Project) -> None:
        self._runner = BuildRunner(bench)
        self._project = project
        self._original = SourceTree(project.root, project.folder)
        self._wiring = wiring_folder(project.source_folder)
        self._test_command = bench.settings.test_command

    def build(self, extra_flags: Sequence[str], replacements: Mapping[str, bytes]) -> BuiltSuite | str:
        """`extra_flags` go last on every compile and link command. A text says why there is nothing to run."""
        flags = ("-w", *extra_flags)
        home = self._runner.build_folder(
            "suite", self._project.source_folder, self._project.recipe.configure_args, flags
        )
        builders = {"cmake": self._with_cmake, "meson": self._with_meson}
        try:
            self._check_switched_on()
            suite = builders.get(self._project.build_system, self._with_make)(home.name, flags, replacements)
        except _NoSuiteError as reason:
            return str(reason)
        except OutOfTime as error:
            return error.cause
        return suite if suite.tests else self._why_none()

    def _check_switched_on(self) -> None:
        recipe = self._project.recipe
        for argument in recipe.configure_args if recipe.test_option else ():
            is_off = re.match(rf"(-D)?{re.escape(recipe.test_option)}[:=]", argument) and _SWITCHED_OFF.search(argument)
            if is_off and not self._wiring and not self._test_command:
                raise _NoSuiteError(f"The project's own tests are switched off by {argument}.")

    def _why_none(self) -> str:
        if any(map(_is_test_name, (path.stem for path in self._original.test_files))):
            return "The project has test files, but palm found no way to run them. Name one with --test-command."
        return NO_TESTS

    def _copy(self, home: str, replacements: Mapping[str, bytes], *, fresh: bool = False) -> SourceTree:
        workspace = self._runner.bench.workspace
        root = workspace.scratch(f"{home}/source", empty=fresh)
        mirror(workspace, self._project.root, root, replacements)
        return SourceTree(root, self._project.folder)

    def _given_command(self, tree: SourceTree, build_folder: Path, env: Mapping[str, str]) -> dict[str, TestCommand]:
        if not self._test_command:
            return {}
        variables = {**env, "PALM_BUILD_DIR": str(build_folder)}
        return {self._test_command: TestCommand(["sh", "-c", self._test_command], tree.folder, variables)}

    def _with_cmake(self, home: str, flags: Sequence[str], replacements: Mapping[str, bytes]) -> BuiltSuite:
        runner, project = self._runner, self._project
        program = cmake_program(runner, project.source_folder).with_name("ctest")
        programs = [target.name for target in project.targets if target.is_test and target.kind == "executable"]
        if not (
            programs or self._wiring or self._test_command or CTest.discover(runner, program, project.build_folder)
        ):
            raise _NoSuiteError(self._why_none())

        tree, folder = self._copy(home, replacements), runner.bench.workspace.scratch(f"{home}/build")
        arguments = (*project.recipe.configure_args, "-DPALM_TESTS=ON")
        _require(configure(runner, tree, folder, arguments, flags=flags, fetched=project.recipe.fetched, probe=False))
        executables = {target.name: target for target in read_model(folder).targets if target.type == "EXECUTABLE"}
        tests = [name for name in executables if _is_test_name(name) and (name in programs or name.startswith("palm_"))]
        # A test may run any program, but an example or a tool that does not build need not stop the tests.
        completed = run_ninja(runner, tree.root, folder, ["all", *tests], runner.spare_time())
        if not completed.ok and tests and not completed.limit:
            completed = run_ninja(runner, tree.root, folder, tests, runner.spare_time())
        _require(completed)

        given = self._given_command(tree, folder, {})
        ctest = None if given else CTest.discover(runner, program, folder)
        registered = bool(given) or (ctest is not None and any(not name.startswith("palm_") for name in ctest.numbers))
        unregistered = {
            name: TestCommand([folder / executables[name].artifacts[0].path], tree.folder)
            for name in tests
            if (not ctest if name.startswith("palm_") else not registered)
        }
        return BuiltSuite(runner, tree.root, folder, given | unregistered, ctest)

    def _with_meson(self, home: str, flags: Sequence[str], replacements: Mapping[str, bytes]) -> BuiltSuite:
        runner = self._runner
        if not self._test_command and not meson.introspect(self._project.build_folder, "tests"):
            raise _NoSuiteError(self._why_none())
        tree, folder = self._copy(home, replacements), runner.bench.workspace.scratch(f"{home}/build")
        env = Wrappers(runner, flags).environment()
        _require(meson.setup(runner, tree, folder, self._project.recipe.configure_args, env))
        goals = ["all", "meson-test-prereq"]
        _require(run_ninja(runner, tree.root, folder, goals, runner.spare_time(), env))
        given = self._given_command(tree, folder, env)
        listed = {
            f"{test['suite'][0]} / {test['name']}": TestCommand(
                test["cmd"],
                Path(test["workdir"] or folder),
                test["env"],
                meson.test_command(runner, folder, test["suite"][0], test["name"]),
            )
            for test in meson.introspect(folder, "tests")
            if not given or test["name"].startswith("palm_")
        }
        return BuiltSuite(runner, tree.root, folder, given | listed)

    def _with_make(self, home: str, flags: Sequence[str], replacements: Mapping[str, bytes]) -> BuiltSuite:
        runner, recipe = self._runner, self._project.recipe
        goal = self._test_goal()
        if not (goal or self._wiring or self._test_command):
            raise _NoSuiteError(self._why_none())
        tree = self._copy(home, replacements, fresh=self._would_be_stale(home, replacements))
        env = Wrappers(runner, flags).environment()
        is_automake = (tree.folder / "Makefile.am").is_file()
        make = ["make", *recipe.configure_args, *(KEEP_SHIPPED_FILES if is_automake else ())]
        steps = [["sh", "-c", recipe.build_command]] if recipe.build_command else []
        if not steps and self._project.build_system == "make" and recipe.builds_here:
            steps.append(make)

        commands = self._given_command(tree, tree.folder, env)
        if goal and not commands:
            steps += [[*make, goal, "TESTS="]] if is_automake else []
            commands[f"make {goal}"] = TestCommand([*make, goal], tree.folder, env)
        if self._wiring:
            earlier = ["make", "-C", self._original.relative(self._wiring)]
            steps.append(earlier)
            commands["palm_tests"] = TestCommand([*earlier, "-k", "check"], tree.folder, env)
        for step in steps:
            _require(runner.run(step, tree.folder, [tree.root], env=env, timeout=runner.spare_time()))
        return BuiltSuite(runner, tree.root, tree.root, commands)

    def _test_goal(self) -> str:
        tree = self._original
        if templates := [read_text(path) for path in tree.files if path.name == "Makefile.am"]:
            return "check" if any(re.search(r"(?m)^(TESTS\s*\+?=|check-local:)", text) for text in templates) else ""
        rules = "\n".join(read_text(tree.folder / name) for name in (*MAKEFILES, "Makefile.in"))
        goals = {goal for line in re.findall(r"(?m)^([\w -]+):(?!=)", rules) for goal in line.split()}
        return next((goal for goal in ("check", "test", "tests") if goal in goals), "")

    def _would_be_stale(self, home: str, replacements: Mapping[str, bytes]) -> bool:
        """Make notices no changed flags, and most Makefiles no changed headers."""
        suffixes = frozenset() if self._project.recipe.tracks_headers else HEADER_SUFFIXES
        unseen = (path for path in self._original.files if path.suffix in suffixes or BUILD_FILE.fullmatch(path.name))
        contents = [
            replacements.get(path.relative_to(self._project.root).as_posix(), read_text(path)) for path in unseen
        ]
        return self._runner.has_changed(Path(home), contents)


def _is_test_name(name: str) -> bool:
    return not re.search(r"(?i)example|sample|demo|bench|fuzz", name) and bool(re.search(r"(?i)test|check|spec", name))


def _require(completed: Completed) -> None:
    if not completed.ok:
        error = failure("build its own tests", completed)
        first_error = re.search(r"(?m)^.*(error:|undefined reference).*$", completed.text)
        detail = f" The first error: {first_error[0].rpartition('/source/')[2][:200]}" if first_error else ""
        raise _NoSuiteError(error.cause + detail)
