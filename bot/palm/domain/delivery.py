"""The patch that palm hands over, and how it fared on a clean copy."""

from pydantic import Field

from palm.domain.project import FrameworkName
from palm.domain.value import Value


class Place(Value):
    """Where a test is once the patch is applied. `test` is its id, and None for one that was there before."""

    test: str | None
    title: str
    path: str
    first_line: int
    last_line: int


class Delivery(Value):
    """Paths are from the repository's root, where the commands run too."""

    patch: bytes = b""
    build_command: str = ""
    test_command: str = ""
    framework: FrameworkName = "googletest"
    places: tuple[Place, ...] = ()
    names: dict[str, str] = Field(default_factory=dict)
    """By test id, the name that it has in its file."""
    notes: tuple[str, ...] = ()
    """Sentences on what the tests need, and on what makes the project's CI run them."""
    runs_in_ci: bool | None = None
    """None when the repository has no CI configuration that palm knows."""

    @property
    def run_command(self) -> str:
        return " && ".join(filter(None, (self.build_command, self.test_command)))

    @property
    def files(self) -> dict[str, str]:
        """By test id. A candidate that its file already holds is not delivered again, and is not listed."""
        return {place.test: place.path for place in self.places if place.test}

    @property
    def titles(self) -> dict[str, str]:
        """By test id. A test is renamed when its file already has another of that name."""
        return {place.test: place.title for place in self.places if place.test}


class Verification(Value):
    ok: bool
    """Whether every new test was built, ran and passed. Earlier tests that fail do not count against it."""
    failed: tuple[str, ...] = ()
    """The ids of new tests that are to blame. It can be empty when `ok` is False, if the build as a whole failed."""
    failed_earlier: tuple[str, ...] = ()
    """The titles of tests that were in the same files before, and that fail now."""
    log: str = ""


class MergeTrial(Value):
    """How the patch fares on the merge with the base branch. Empty where that branch has not moved."""

    note: str = ""
    """For the report, where all went well."""
    problem: str = ""
    failed: tuple[str, ...] = ()
    """The ids of new tests that fail there."""
    log: str = ""


class BrokenTest(Value):
    """A test in a file that palm began, which fails now. `before` and `after` are its whole text."""

    name: str
    file: str
    line: int
    problem: str
    before: str
    after: str
    """Empty where it is to be removed, and the same as `before` where palm leaves it to a person."""

    @property
    def is_refreshed(self) -> bool:
        return self.after != self.before
