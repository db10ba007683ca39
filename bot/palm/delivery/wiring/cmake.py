"""Build rules for a CMake project."""

import re
import shlex
import textwrap
from collections.abc import Iterable

from palm.builds.values import FIRST_DEFINITION_WINS
from palm.delivery.folders import identifier
from palm.delivery.wiring.plan import (
    ALL_CORES,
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
from palm.project.cmake.configure import cmake_text, minimum_version
from palm.project.layout import read_text
from palm.project.tree import SourceTree, defines_main

_NEEDED_VERSION = (3, 15)
_OLDEST_FOR_CMAKE_4 = (3, 5)
_SUBDIRS = re.compile(r"(?im)^[ \t]*subdirs[ \t]*\(")
_PACKAGES = {
    "catch2-v2": ("Catch2 2", "Catch2::Catch2"),
    "catch2-v3": ("Catch2 3", "Catch2::Catch2WithMain"),
    "doctest": ("doctest", "doctest::doctest"),
}


def wire(plan: Plan) -> Commands:
    project, recipe = plan.project, plan.project.recipe
    earlier = [path.stem for path in plan.folder.glob("*.cmake")]
    # Once testing is enabled at the top, the name "test" is CMake's own.
    may_enable_testing = "test" not in recipe.target_names
    package, package_target = _PACKAGES.get(project.framework, ("", ""))
    vendored = plan.vendored_framework()
    plan.write_shared(
        "CMakeLists.txt",
        "cmake.jinja",
        place=plan.place,
        is_old=minimum_version(project.source_folder) < _NEEDED_VERSION,
        enables_cxx=recipe.enables_cxx,
        enables_testing=not may_enable_testing,
        has_framework=project.framework_use is not None,
        vendored=_argument(plan, str(vendored)) if vendored else "",
        package=package,
        package_target=package_target,
    )
    if re.search(r"(?m)^\*\.cmake", read_text(project.root / ".gitignore")):
        plan.edits.create(plan.folder / ".gitignore", "!*.cmake\n")
    plan.hook(
        "CMakeLists.txt", r"(?:add_subdirectory|subdirs)\s*\([^)]*", _hook(plan, enables_testing=may_enable_testing)
    )
    sets_standard_by_flag = _sets_standard_by_flag(plan)
    for program in plan.programs:
        first = _first_rules(plan, program, sets_standard_by_flag=sets_standard_by_flag)
        plan.write_rules(plan.folder / f"{program.name}.cmake", first, _optional_rules(plan, program))
    return _commands(plan, is_all=plan.is_all(earlier))


def _hook(plan: Plan, *, enables_testing: bool) -> str:
    option = plan.project.recipe.test_option
    condition = "CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR"
    # CMake reads the folders of `subdirs` only at the end of the file, so their targets do not exist before that.
    is_deferred = _SUBDIRS.search(read_text(plan.project.source_folder / "CMakeLists.txt"))
    lines = [
        f"if({condition} AND ({option} OR PALM_TESTS))" if option else f"if({condition})",
        *(["  enable_testing()"] if enables_testing else []),
        f"  {'subdirs' if is_deferred else 'add_subdirectory'}({_argument(plan, plan.place)})",
        "endif()\n",
    ]
    return "\n".join(lines)


def _first_rules(plan: Plan, program: Program, *, sets_standard_by_flag: bool) -> list[str]:
    target, name, file = program.target, f"palm_{program.name}", relative(program.file, plan.folder)
    handle = target.handle or f"palm_{identifier(target.name)}"
    year = flags.standard_of(target.test_flags) or flags.DEFAULT_STANDARD
    rules = [_preamble(plan, target, handle), f"palm_add_test({name} {file} {handle})"]
    if target.wired_targets:
        rules += (f"palm_link({name} {other})" for other in (*target.wired_targets, handle))
    if year < flags.DEFAULT_STANDARD:
        rules.append(f"set_property(TARGET {name} PROPERTY CXX_STANDARD {year})")
    else:
        rules.append(f"target_compile_features({name} PRIVATE cxx_std_{year})")
    standard = [flag for flag in target.test_flags if flag.startswith("-std=")]
    if sets_standard_by_flag:
        rules.append(f"set_property(SOURCE {file} APPEND PROPERTY COMPILE_OPTIONS {standard[-1]})")
    if flags.NO_RTTI in target.test_flags:
        rules.append(f"set_property(SOURCE {file} APPEND PROPERTY COMPILE_OPTIONS {flags.NO_RTTI})")
    spelled_out = flags.without(meaningful(target.wired_flags), [*standard, f"-I{plan.project.source_folder}"])
    rules += _flag_rules(plan, name, spelled_out)

    # What the target links by name comes along; an imported target of another folder does not.
    links = [new for old, new in zip(target.wired_links, portable_links(target.wired_links), strict=True) if new != old]
    rules += _call(plan, "target_link_libraries", name, links)
    exposed = {unit.id for unit, _ in program.exposers}
    for unit in plan.project.units if target.kind == "executable" else ():
        if unit.target == target.name and unit.id not in exposed and defines_main(unit.source):
            rules.append(_source_rule(plan, program, unit, str(unit.source)))
    return rules


def _preamble(plan: Plan, target: Target, handle: str) -> str:
    """Leave if an option has left the target out, or make a target for code that the project has none for."""
    if target.handle:
        missing = " OR ".join(f"NOT TARGET {name}" for name in (handle, *target.wired_targets))
        return f"if({missing})\n  return()\nendif()\n"
    units = [unit for unit in plan.project.units if unit.target == target.name]
    rules = [f"add_library({handle} {'STATIC EXCLUDE_FROM_ALL' if units else 'INTERFACE'})"]
    if units:
        rules += _call(plan, "target_sources", handle, [str(unit.source) for unit in units])
        rules += _flag_rules(plan, handle, [flag for flag in (*own_flags(units[0]), "-w") if flag != "-DNDEBUG"])
        rules += _call(plan, "target_link_libraries", handle, list(target.depends_on))
    body = textwrap.indent("\n".join(rules), "  ")
    return f"if(NOT TARGET {handle})\n{body}\nendif()\n"


def _optional_rules(plan: Plan, program: Program) -> list[str]:
    name = f"palm_{program.name}"
    return [
        *([f"palm_link_mocks({name})"] if program.uses_mocks else []),
        *_call(plan, "target_link_options", name, [FIRST_DEFINITION_WINS] * program.has_listed_fakes),
        *_flag_rules(plan, name, program.extra_flags),
        *(_source_rule(plan, program, unit, relative(path, plan.folder)) for unit, path in program.exposers),
    ]


def _source_rule(plan: Plan, program: Program, unit: Unit, file: str) -> str:
    """Compile a unit into the test program, where it takes the place of the target's own object."""
    source = _argument(plan, file)
    renaming = [RENAME_MAIN] if defines_main(unit.source) else []
    options = ["-w", *renaming, *flags.without(own_flags(unit), program.target.test_flags)]
    options = [option for option in options if not option.endswith("_EXPORTS")]
    # An earlier run may have compiled this unit in as it is, for its `main`.
    plain = _argument(plan, str(unit.source))
    was_plain = f"PRIVATE {plain})" in plan.edits.read(plan.folder / f"{program.name}.cmake") and source != plain
    return (f"set_property(SOURCE {plain} PROPERTY HEADER_FILE_ONLY ON)\n" if was_plain else "") + (
        f"target_sources(palm_{program.name} PRIVATE {source})\n"
        f"set_property(SOURCE {source} PROPERTY COMPILE_OPTIONS {' '.join(_argument(plan, flag) for flag in options)})"
    )


def _flag_rules(plan: Plan, name: str, arguments: Iterable[str]) -> list[str]:
    defines, folders, others = [], [], []
    for option in flags.options_of(arguments):
        if option[0].startswith("-D"):
            defines.append(option[0][2:])
        elif folder := flags.folder_of(option):
            folders.append(str(folder))
        else:
            # Without SHELL, CMake drops an argument that it has seen before, such as a second -include.
            others.append(f'SHELL:{option[0]} "{option[1]}"' if option[1:] else option[0])
    return [
        *_call(plan, "target_compile_definitions", name, defines),
        *_call(plan, "target_include_directories", name, folders),
        *_call(plan, "target_compile_options", name, others),
    ]


def _call(plan: Plan, command: str, name: str, arguments: list[str]) -> list[str]:
    words = [_argument(plan, argument) for argument in arguments]
    separator = " " if len(name) + sum(map(len, words)) < 70 else "\n  "
    return [f"{command}({name} PRIVATE{separator}{separator.join(words)})"] if words else []


def _argument(plan: Plan, text: str) -> str:
    def escape(piece: str) -> str:
        return re.sub(r'([\\"$;])', r"\\\1", piece)

    word = plan.portable(text, escape, "${PROJECT_SOURCE_DIR}", "${PROJECT_BINARY_DIR}")
    return word if re.fullmatch(r"[\w./=+,-]+", word) else f'"{word}"'


def _sets_standard_by_flag(plan: Plan) -> bool:
    """CMake does not know of such a standard, so it would not override it."""
    project = plan.project
    text = cmake_text(SourceTree(project.root, project.folder)) + " ".join(project.recipe.configure_args)
    return bool(re.search(r"(?m)^[^#\n]*-std=(c|gnu)\+\+", text))


def _commands(plan: Plan, *, is_all: bool) -> Commands:
    project, build = plan.project, plan.build_folder
    arguments = quoted_arguments(plan)
    if project.recipe.test_option and f"-D{project.recipe.test_option}=ON" not in project.recipe.configure_args:
        arguments += " -DPALM_TESTS=ON"
    if minimum_version(project.source_folder) < _OLDEST_FOR_CMAKE_4:
        arguments += " -DCMAKE_POLICY_VERSION_MINIMUM=3.5"
    names = [f"palm_{program.name}" for program in plan.programs]
    goals, selection = ("palm_tests", "") if is_all else (" ".join(names), f" -R '^({'|'.join(names)})$'")
    everything = f"cmake -S . -B {build}{arguments} && cmake --build {build} {ALL_CORES}"
    return Commands(
        project=everything,
        build=f"{everything} --target {goals}",
        test=f"ctest --test-dir {shlex.quote(f'{build}/{plan.place}')}{selection} --output-on-failure --no-tests=error",
    )
