"""Find the build option that switches a project's own tests on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from palm.project.layout import read_text

_SWITCH = re.compile(r".*?(unit[-_]?)?test(s|ing)?([-_](enabled?|build))?", re.IGNORECASE)
_OTHER_KIND = re.compile(
    r"(?:^|[-_])(?:no|skip|disable|without|install|run|download|fetch|system|external|use|fuzz\w*|cuda|gpu|slow|long|"
    r"perf\w*|bench\w*|stress|integration|network|valgrind|extra|all|(?:g|google|doc|la|c)test)(?:[-_]|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TestOption:
    name: str
    on: str
    off: str
    is_on_by_default: bool

    def is_set_in(self, arguments: Sequence[str]) -> bool:
        return any(re.match(rf"(-D)?{re.escape(self.name)}[:=]", argument) for argument in arguments)

    def switched(self, *, on: bool) -> str:
        return f"-D{self.name}={self.on if on else self.off}"


def cmake_test_option(source_folder: Path) -> TestOption | None:
    files = [source_folder / "CMakeLists.txt", *sorted(source_folder.glob("[cC][mM]ake/*.cmake"))]
    text = re.sub(r"(?m)^\s*#.*", "", "\n".join(map(read_text, files)))
    if name := re.search(r"(?i)\bproject\s*\(\s*\"?([\w.+-]+)", text):
        text = text.replace("${PROJECT_NAME}", name[1])
    declared = re.findall(r'(?i)\b(?:cmake_dependent_)?option\s*\(\s*([\w-]+)\s+(?:"[^"]*"\s*)?([^\s)]*)', text)
    declared += re.findall(r"(?i)\bset\s*\(\s*([\w-]+)\s+(\S+)\s+CACHE\s+BOOL", text)
    options = [TestOption(name, "ON", "OFF", default.upper() in {"ON", "TRUE", "YES"}) for name, default in declared]
    if option := _plainest(options):
        return option
    if "BUILD_TESTING" in text:
        return TestOption("BUILD_TESTING", "ON", "OFF", bool(re.search(r"(?i)include\s*\(\s*CTest", text)))
    return None


def meson_test_option(source_folder: Path) -> TestOption | None:
    text = read_text(source_folder / "meson.options") + read_text(source_folder / "meson_options.txt")
    options = []
    for name, details in re.findall(r"(?s)option\s*\(\s*'([\w-]+)'(.*?)(?=\boption\s*\(|\Z)", text):
        if "'boolean'" in details:
            options.append(TestOption(name, "true", "false", not re.search(r"value\s*:\s*'?false", details)))
        elif "'feature'" in details:
            options.append(TestOption(name, "enabled", "disabled", not re.search(r"value\s*:\s*'disabled", details)))
    return _plainest(options)


def attempts(option: TestOption | None, given: Sequence[str], *, wants_tests: bool) -> list[tuple[str, ...]]:
    """Configure arguments to try in turn. Tests that cannot be configured must not cost the library its own."""
    if option is None or option.is_set_in(given):
        return [tuple(given)]
    first = (*given, option.switched(on=True)) if wants_tests and not option.is_on_by_default else tuple(given)
    return [first, (*given, option.switched(on=False))]


def _plainest(options: Iterable[TestOption]) -> TestOption | None:
    switches = (option for option in options if _SWITCH.fullmatch(option.name) and not _OTHER_KIND.search(option.name))
    return min(switches, key=lambda option: len(option.name), default=None)
