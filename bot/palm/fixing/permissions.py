"""Which files a repair may edit."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from palm.analysis.paths import compiled_patterns
from palm.fixing.ranking import is_test_file
from palm.fixing.sources import is_code
from palm.fixing.values import FailedTest
from palm.settings import Settings

_CONFIGURATION = re.compile(
    r"(pytest|tox)\.(ini|toml)|pyproject\.toml|setup\.(cfg|py)|noxfile\.py|(site|user)customize\.py|requirements.*\.txt"
    r"|CMakeLists\.txt|CMake(User)?Presets\.json|.*\.(cmake|mk|pth)(\.in)?|meson(\.build|\.options|_options\.txt)"
    r"|(GNUm|M|m)akefile(\.\w+)?|configure(\.ac)?"
)
_DEFINES_TESTS = re.compile(r"(?m)^(?:TYPED_)?TEST(?:_F|_P|_CASE)?\(|^(?:import|from) pytest\b")


class Permissions:
    def __init__(self, settings: Settings, failures: Iterable[FailedTest]) -> None:
        self._settings = settings
        self._patterns = compiled_patterns("editable", settings.fix_editable) if settings.fix_editable else None
        self._hold_tests = {failure.test.partition("::")[0] for failure in failures}
        self._in_command = set(re.findall(r"[\w./-]+", f"{settings.test_command or ''} {settings.build_command or ''}"))

    @property
    def description(self) -> str:
        allowed = ", ".join(self._settings.fix_editable) or "source code"
        return allowed if self._settings.fix_edit_tests else f"{allowed}, but no test, build file or test configuration"

    def refusal(self, path: str, text: str) -> str:
        """Empty where the file may be edited."""
        is_protected = self._is_protected(path, text)
        if is_protected and not self._settings.fix_edit_tests:
            return f"{path} is a test or configures the tests, and may not be edited."
        if self._patterns.match_file(path) if self._patterns else is_code(path) or is_protected:
            return ""
        return f"{path} is outside the paths that may be edited: {self.description}."

    def is_product(self, path: str) -> bool:
        return not self._is_protected(path, "")

    def _is_protected(self, path: str, text: str) -> bool:
        is_script = not is_code(path) or path.endswith(".py")
        named = self._hold_tests | ({word.removeprefix("./") for word in self._in_command} if is_script else set())
        return (
            is_test_file(path)
            or bool(_CONFIGURATION.fullmatch(PurePosixPath(path).name) or _DEFINES_TESTS.search(text))
            or any(f"/{path}".endswith(f"/{name}") for name in named)
        )
