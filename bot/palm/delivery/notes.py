"""Say what the delivered tests need, and whether the project's CI will run them."""

import re

from palm.delivery.wiring.plan import FRAMEWORK_TITLES
from palm.domain.project import Project
from palm.project.layout import read_text
from palm.project.options import cmake_test_option

_CI_FILES = (
    ".github/workflows/*.y*ml", ".gitlab-ci.yml", ".travis.yml", ".circleci/config.yml", ".cirrus.yml",
    "azure-pipelines.yml", "*appveyor.yml", "Jenkinsfile",
)  # fmt: skip
_RUNS_TESTS = {
    "cmake": ("ctest", re.compile(r"\bctest\b|(make|ninja|--target)\b.* test\b")),
    "meson": ("meson test", re.compile(r"\bmeson\s+test\b|\bninja\b.* test\b")),
}


def notes_for(project: Project, place: str) -> tuple[tuple[str, ...], bool | None]:
    """Sentences for the report, and whether CI runs the tests as it stands. `place` is the wiring's folder."""
    files = [path for pattern in _CI_FILES for path in sorted(project.root.glob(pattern))]
    ci = re.sub(r"(?m)(^|\s)#.*", "", "\n".join(map(read_text, files)))
    make = f"make -C {place} check"
    usual, pattern = _RUNS_TESTS.get(project.build_system, (make, re.compile(re.escape(place))))
    notes, missing = [], []

    if project.framework_use is None:
        needs = "GoogleTest" if project.recipe.enables_cxx else "GoogleTest and a C++ compiler"
        notes.append(f"The tests need {needs}. The project itself still builds without.")
        if not re.search(r"(?i)\b(lib)?(gtest|googletest|gmock)", ci):
            missing.append("install GoogleTest (`apt-get install libgtest-dev libgmock-dev`)")
    else:
        notes.append(f"The tests use {FRAMEWORK_TITLES[project.framework]}, as the project's own do.")

    option = cmake_test_option(project.source_folder) if project.build_system == "cmake" else None
    if usual == make:
        notes.append(f"They have a Makefile of their own, so the usual `make` leaves them out; `{make}` runs them.")
    elif option and not option.is_on_by_default:
        notes.append(f"`{usual}` runs them when {option.name} is on.")
        if option.name not in ci and "--preset" not in ci:
            missing.append(f"configure with `{option.switched(on=True)}`")
    else:
        notes.append(f"`{usual}` runs them.")
    if not pattern.search(ci):
        missing.append(f"run `{usual}`")

    if not files:
        return (*notes, f"palm found no CI configuration. A CI job would have to {_listed(missing)}."), None
    if missing:
        return (*notes, f"Your CI will not run them yet. It has to {_listed(missing)}."), False
    return (*notes, f"Your CI runs `{usual}`, so it should run them too."), True


def _listed(steps: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(steps[:-1]), steps[-1])))
