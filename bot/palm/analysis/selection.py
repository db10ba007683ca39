"""The functions chosen so far, and the files and lines that could not be looked at."""

from dataclasses import dataclass, field

from palm.analysis.locator import Locator
from palm.domain.errors import ProjectError
from palm.domain.function import Function, Unreached

NOT_COMPILED = "this configuration does not compile it"


@dataclass
class FunctionSelection:
    """`unseen` pairs a path with why palm cannot look at it, or at some lines of it."""

    functions: dict[tuple[str, str], Function] = field(default_factory=dict)
    unseen: list[tuple[str, Unreached]] = field(default_factory=list)
    failures: list[ProjectError] = field(default_factory=list)

    def add(self, function: Function) -> None:
        """The first unit to show a function keeps it."""
        self.functions.setdefault((function.path, function.id), function)

    def add_unseen_file(self, locator: Locator, path: str) -> None:
        """Says why no unit shows a file."""
        failed = [unit for unit in locator.candidates(path) if locator.scanner.errors(unit)]
        errors = locator.scanner.errors(failed[0]) if failed else ()
        # A header that nothing includes may be meant for another platform, which is no fault of the project.
        if any(locator.is_source(unit.path) for unit in failed):
            self.failures.append(locator.scanner.parse_error(path, errors))
        elif locator.paths.is_in_project(path):
            reason = f"{NOT_COMPILED}, and it does not parse alone ({errors[0]})" if errors else NOT_COMPILED
            if errors and (remedy := locator.scanner.remedy_if_valid(errors)):
                reason += f". If your compiler accepts it, {remedy}"
            self.unseen.append((path, Unreached(function=path, reason=reason)))

    def warnings(self) -> list[str]:
        """For what has no row of its own in the report."""
        notes = [f"{failure.cause} {failure.next_step}" for failure in self.failures]
        for path, gap in self.unseen:
            if (path, gap.function) not in self.functions:
                notes.append(f"{path}{f':{gap.line}' if gap.line else ''} gets no tests: {gap.reason}.")
        return notes
