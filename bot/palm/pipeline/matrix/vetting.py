"""Run the kept tests in every row, and guard or drop those that hold only in some."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from palm.delivery import deliver, verify
from palm.domain.candidate import Candidate
from palm.domain.change import Change
from palm.domain.delivery import Delivery
from palm.domain.errors import ProjectError
from palm.domain.function import Function, Subject
from palm.domain.project import Project
from palm.matrix.conditionals import guarded, guarding_macros, parse_definitions, telling_condition
from palm.matrix.configuration import Configuration
from palm.pipeline.matrix.building import OUT_OF_TIME
from palm.pipeline.matrix.plan import Variation
from palm.project.layout import read_text
from palm.project.runner import BuildRunner
from palm.workbench import Workbench

_TARGET_IS_ABSENT = re.compile(r"No rule to make target|unknown target|No tests were found|target not found")
_NAMED_TESTS = 5


class Vetter:
    """`head` is the project as the tests were made for it, which is the usual build plus `own_arguments`."""

    def __init__(
        self,
        bench: Workbench,
        change: Change,
        head: Project,
        own_arguments: Collection[str],
        subjects: Sequence[Subject],
        load: Callable[[Configuration], Project],
    ) -> None:
        self._bench, self._change, self._head, self._subjects, self._load = bench, change, head, subjects, load
        self._usual_arguments = [one for one in head.recipe.configure_args if one not in own_arguments]
        self._functions = {function.id: function for subject in subjects for function in subject.functions}
        self._conditions: dict[str, dict[Variation, str]] = defaultdict(dict)
        self._passed: dict[Variation, set[str]] = defaultdict(set)
        self._macros: dict[tuple[Variation | None, str], dict[str, str]] = {}

    def guard(self, test: Candidate) -> Candidate:
        return guarded(test, list(dict.fromkeys(self._conditions[test.id].values())))

    def vet(self, tests: Sequence[Candidate], variations: Sequence[Variation]) -> set[str]:
        """The ids of the tests to drop. The others pass or skip in every row, once they are guarded."""
        dropped: set[str] = set()
        for variation in variations:
            # A compile error hides what the other tests would do, so a row is tried until it passes.
            while variation.configuration and (left := [test for test in tests if test.id not in dropped]):
                if {test.id for test in left} <= self._passed[variation]:
                    break
                failed = self._failures(left, variation, variation.configuration)
                lost = [test for test in left if test.id in failed and not self._add_guard(test, variation)]
                dropped |= self._drop(lost, variation)
        return dropped | self._skipped_where_they_were_made([test for test in tests if test.id not in dropped])

    def _failures(self, tests: Sequence[Candidate], variation: Variation, configuration: Configuration) -> set[str]:
        if self._bench.deadline.remaining() <= 0:
            variation.give_up("not_run", OUT_OF_TIME)
            return set()
        self._bench.progress.stage(f"Running the tests with {variation.name}")
        delivery = self._delivery(tests, configuration)
        may_skip = {place.title: place.test for place in delivery.places if place.test and self._conditions[place.test]}
        places = [one.model_copy(update={"test": None}) if one.title in may_skip else one for one in delivery.places]
        result = verify(self._bench, self._change, delivery.model_copy(update={"places": tuple(places)}))
        failed = {*result.failed, *(may_skip[title] for title in result.failed_earlier if title in may_skip)}
        if result.ok and not failed:
            self._passed[variation] = {test.id for test in tests}
        elif not failed and _TARGET_IS_ABSENT.search(result.log):
            variation.give_up("not_run", "The project builds, but without a target that the tests need.")
        elif not failed:
            return {test.id for test in tests}
        return failed

    def _delivery(self, tests: Sequence[Candidate], configuration: Configuration) -> Delivery:
        """The very patch that is handed over, with commands for another configuration."""
        head, tests = self._head, [self.guard(test) for test in tests]
        own = configuration.without_compiler().arguments(head.build_system)
        recipe = head.recipe.model_copy(update={"configure_args": (*self._usual_arguments, *own)})
        commands = deliver(self._bench, head.model_copy(update={"recipe": recipe}), self._subjects, tests)
        exports = "".join(f"export {name}={shlex.quote(path)}; " for name, path in configuration.environment().items())
        changed = {"build_command": exports + commands.build_command, "test_command": exports + commands.test_command}
        return deliver(self._bench, head, self._subjects, tests).model_copy(update=changed)

    def _add_guard(self, test: Candidate, variation: Variation) -> bool:
        """Only a macro that the function's own file tests can explain a failure, and only GoogleTest can skip."""
        function = self._functions[test.function]
        if self._head.framework != "googletest" or variation in self._conditions[test.id]:
            return False
        text = read_text(self._head.root / function.path)
        spans = (range(function.first_line, function.last_line + 1), range(1, text.count("\n") + 2))
        macros = [name for span in spans for name in guarding_macros(text, [span])]
        here, there = self._definitions(None, function), self._definitions(variation, function)
        condition = telling_condition(macros, here, there) if here and there else None
        if condition:
            self._conditions[test.id][variation] = condition
            variation.notes.append(f"Tests that need {condition} skip themselves.")
        return condition is not None

    def _definitions(self, variation: Variation | None, function: Function) -> dict[str, str]:
        """The macros at the end of the function's unit, or none if that cannot be told."""
        if (variation, function.unit) not in self._macros:
            configuration = variation.configuration if variation else None
            self._macros[variation, function.unit] = self._preprocess(configuration, function)
        return self._macros[variation, function.unit]

    def _preprocess(self, configuration: Configuration | None, function: Function) -> dict[str, str]:
        try:
            project = self._load(configuration) if configuration else self._head
        except ProjectError:
            return {}
        c, cxx = (configuration and configuration.compiler) or (project.compilers.c, project.compilers.cxx)
        if unit := next((unit for unit in project.units if unit.id == function.unit), None):
            command = [str(c if unit.language == "c" else cxx), *unit.flags, "-x", unit.language, str(unit.source)]
        else:
            # The function is in a header, or the row leaves its source out; a test sees the target's macros then.
            target = next(one.target for one in self._subjects if function in one.functions)
            flags = [flag for one in project.targets if one.name == target for flag in one.test_flags]
            command = [str(cxx), *flags, "-x", "c++", str(project.root / function.path)]
        return parse_definitions(BuildRunner(self._bench).ask([*command, "-dM", "-E"]))

    def _skipped_where_they_were_made(self, tests: Sequence[Candidate]) -> set[str]:
        """A guard is useless if its macro is defined where a test cannot see it."""
        with_guards = [test for test in tests if self._conditions[test.id]]
        if not with_guards:
            return set()
        delivery = deliver(self._bench, self._head, self._subjects, [self.guard(test) for test in with_guards])
        if verify(self._bench, self._change, delivery).ok:
            return set()
        for test in with_guards:
            for variation in self._conditions[test.id]:
                variation.notes = [note for note in variation.notes if "skip themselves" not in note]
                self._drop([one for one in with_guards if variation in self._conditions[one.id]], variation)
        return {test.id for test in with_guards}

    def _drop(self, tests: Sequence[Candidate], variation: Variation) -> set[str]:
        if tests:
            more = f" and {len(tests) - _NAMED_TESTS} more" if len(tests) > _NAMED_TESTS else ""
            variation.outcome = "tests_dropped"
            names = ", ".join(test.id for test in tests[:_NAMED_TESTS])
            variation.notes.append(f"Left out for failing here: {names}{more}.")
        return {test.id for test in tests}
