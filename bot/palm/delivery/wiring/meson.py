"""Build rules for a Meson project."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from palm.builds.values import FIRST_DEFINITION_WINS
from palm.delivery.folders import identifier
from palm.delivery.wiring.plan import (
    RENAME_MAIN,
    Commands,
    Plan,
    Program,
    meaningful,
    own_flags,
    portable_links,
    quoted_arguments,
    relative,
)
from palm.domain.project import Target, Unit
from palm.project import flags

_DEPENDENCIES = {
    "googletest": ("'gtest', main: true", "gtest", "gtest_main_dep"),
    "catch2-v2": ("'catch2'", "catch2", "catch2_dep"),
    "catch2-v3": ("'catch2-with-main'", "catch2", "catch2_with_main_dep"),
    "doctest": ("'doctest'", "doctest", "doctest_dep"),
}
_ALWAYS_SET = "-D_FILE_OFFSET_BITS=64"


def wire(plan: Plan) -> Commands:
    earlier = [path.parent.name for path in plan.folder.glob("*/meson.build")]
    dependency, subproject, variable = _DEPENDENCIES[plan.project.framework]
    vendored = plan.vendored_framework()
    plan.write_shared(
        "meson.build",
        "meson.jinja",
        place=plan.place,
        dependency=dependency,
        fallback=_fallback(plan, subproject, variable),
        vendored=_text(relative(vendored, plan.folder)) if vendored and "subprojects" not in vendored.parts else "",
    )
    plan.hook("meson.build", r"subdir\s*\([^)]*", f"subdir({_text(plan.place)})\n")
    for program in plan.programs:
        rules = _Rules(plan, program)
        plan.write_rules(rules.folder / "meson.build", rules.first(), rules.optional())

    build, names = plan.build_folder, " ".join(f"palm_{program.name}" for program in plan.programs)
    goals, selection = ("palm_tests", "--suite palm") if plan.is_all(earlier) else (names, names)
    # Meson sees a new program only when it reads the build files again.
    setup = f"meson setup {build}{quoted_arguments(plan)} $(test -f {build}/build.ninja && echo --reconfigure)"
    return Commands(
        project=f"{setup} && meson compile -C {build}",
        build=f"{setup} && meson compile -C {build} {goals}",
        test=f"meson test -C {build} --no-rebuild --print-errorlogs {selection}",
    )


class _Rules:
    """Statements that add to the lists from which the shared file makes the program."""

    def __init__(self, plan: Plan, program: Program) -> None:
        self._plan, self._program = plan, program
        self.folder = plan.folder / program.name

    def first(self) -> list[str]:
        target = self._program.target
        folders, others = self._split(meaningful(target.wired_flags))
        links = [link for link in portable_links(target.wired_links) if link != "-lm"]
        # Some options leave a target out.
        guard = [f"if not is_variable('{target.handle}')\n  subdir_done()\nendif\n"] if target.handle else []
        return [
            *guard,
            f"palm_sources += files({_text(relative(self._program.file, self.folder))})",
            f"palm_includes += include_directories({folders})",
            f"palm_flags += {others}",
            *([f"palm_link_flags += {self._list(links)}"] if links else []),
            *self._libraries(),
        ]

    def optional(self) -> list[str]:
        program = self._program
        mocks = (
            f"palm_dependencies += dependency('gmock', required: false{_fallback(self._plan, 'gtest', 'gmock_dep')})\n"
            "if not palm_dependencies[-1].found()\n  palm_sources = []\nendif"
        )
        rules = [mocks] if program.uses_mocks else []
        rules += [f"palm_link_flags += {self._list([FIRST_DEFINITION_WINS])}"] if program.has_listed_fakes else []
        rules += [f"palm_flags += {self._list(program.extra_flags)}"] if program.extra_flags else []
        for unit, path in program.exposers:
            library = self._compiled(f"palm_{path.stem}", [unit], [path])
            rules.append(f"palm_dependencies += declare_dependency(link_whole: {library})")
        return rules

    def _libraries(self) -> list[str]:
        project, target = self._plan.project, self._program.target
        others = [project.target(name) for name in target.depends_on]
        if target.kind == "interface":
            return []
        if self._links_as_it_is(target):
            return [f"palm_libraries += {other.handle}" for other in (target, *others) if other.handle]
        return [
            self._archive(target),
            *(f"palm_libraries += {o.handle}" if o.handle else self._archive(o) for o in others),
        ]

    def _links_as_it_is(self, target: Target) -> bool:
        hides = any("-fvisibility=hidden" in unit.flags for unit in self._units(target))
        return bool(target.handle) and target.kind == "library" and not hides and not self._program.exposers

    def _archive(self, target: Target) -> str:
        """One for all the programs that need it."""
        name = f"palm_{identifier(target.name)}_code"
        if target.handle and target.kind == "library":
            objects = f"objects: {target.handle}.extract_all_objects(recursive: true)"
            library = f"static_library('{name}', {objects}, build_by_default: false)"
        else:
            units = [unit for unit in self._units(target) if unit.source.is_relative_to(self._plan.project.root)]
            library = self._compiled(name, units, [unit.source for unit in units])
        indented = library.replace("\n", "\n  ")
        return f"if not is_variable('{name}')\n  {name} = {indented}\nendif\npalm_libraries += {name}"

    def _compiled(self, name: str, units: Sequence[Unit], sources: Sequence[Path]) -> str:
        folders, _ = self._split([flag for unit in units for flag in own_flags(unit)])
        by_language = {"c_args" if unit.language == "c" else "cpp_args": unit for unit in units}
        arguments = [
            f"'{name}'",
            f"files({', '.join(_text(relative(source, self.folder)) for source in sources)})",
            f"include_directories: include_directories({folders})",
            *(f"{key}: {self._split([*own_flags(unit), '-w', RENAME_MAIN])[1]}" for key, unit in by_language.items()),
            "build_by_default: false",
        ]
        return "static_library({})".format(",\n  ".join(arguments))

    def _units(self, target: Target) -> list[Unit]:
        return [unit for unit in self._plan.project.units if unit.target == target.name]

    def _split(self, arguments: Iterable[str]) -> tuple[str, str]:
        """The project's include folders, each of which stands for its twin in the build folder too, and the rest."""
        project = self._plan.project
        folders: list[str] = []
        others: list[str] = []
        for option in flags.options_of(arguments):
            folder = flags.folder_of(option)
            if folder and folder.is_relative_to(project.build_folder):
                folder = project.source_folder / folder.relative_to(project.build_folder)
            if folder and folder.is_relative_to(project.root):
                folders += [_text(relative(folder, self.folder))] if folder.is_dir() else []
            elif option != (_ALWAYS_SET,):
                others += option
        return ", ".join(dict.fromkeys(folders)), self._list(others)

    def _list(self, arguments: Iterable[str]) -> str:
        roots = ("' + meson.project_source_root() + '", "' + meson.project_build_root() + '")
        words = (f"'{self._plan.portable(argument, _escaped, *roots)}'" for argument in arguments)
        return "[{}]".format(", ".join(word.removeprefix("'' + ").removesuffix(" + ''") for word in words))


def _fallback(plan: Plan, subproject: str, variable: str) -> str:
    has_it = any(plan.project.source_folder.glob(f"subprojects/{subproject}*"))
    return f", fallback: ['{subproject}', '{variable}']" if has_it else ""


def _escaped(text: str) -> str:
    return re.sub(r"([\\'])", r"\\\1", text)


def _text(text: str) -> str:
    return f"'{_escaped(text)}'"
