"""A Makefile beside the tests, for Make, autotools, any other build command, and projects with no build at all.

The project's own Makefiles are left alone: they may be generated, and `make check` must keep working without the
test framework.
"""

import re
import shlex
from collections.abc import Iterable
from itertools import groupby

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
from palm.project.layout import read_text
from palm.project.tree import SourceTree

_CODE_PREFIX = "code-"
_STANDARD_HEADERS = frozenset({
    "any", "array", "bit", "bitset", "chrono", "complex", "deque", "format", "limits", "list", "locale", "map",
    "memory", "mutex", "queue", "random", "ratio", "regex", "set", "stack", "string", "thread", "tuple", "vector",
    "version",
})  # fmt: skip
_PLAIN_MAKE = re.compile(r"make((?: +[\w./=+-]+)*) *")


def wire(plan: Plan) -> Commands:
    project, recipe = plan.project, plan.project.recipe
    earlier = [path.stem for path in plan.folder.glob("*.mk") if not path.name.startswith(_CODE_PREFIX)]
    plain = _PLAIN_MAKE.fullmatch(recipe.build_command)
    compiles = any(not target.is_test and target.kind != "interface" for target in project.targets)
    is_make = project.build_system == "make" and not recipe.build_command
    vendored = plan.vendored_framework()
    plan.write_shared(
        "Makefile",
        "make.jinja",
        root=relative(project.source_folder, plan.folder),
        vendored=f" -isystem {_words(plan, [str(vendored)])}" if vendored else "",
        prerequisite="" if plain else " ".join(recipe.build_command.split()),
        make_project=bool(plain or is_make) and recipe.builds_here and compiles,
        make_project_arguments=plain[1] if plain else f" {_words(plan, recipe.configure_args)}".rstrip(),
        tracks_headers=recipe.tracks_headers,
    )
    plan.edits.create(plan.folder / ".gitignore", "/out/\n!Makefile\n!*.mk\n")
    for program in plan.programs:
        rules = plan.folder / f"{program.name}.mk"
        plan.write_rules(rules, _first_rules(plan, program), _optional_rules(plan, program))

    make = f"make -C {shlex.quote(plan.place)}"
    names = [program.name for program in plan.programs]
    goals = "" if plan.is_all(earlier) else "".join(f" out/{name}" for name in names)
    before = f"({_one_line(recipe.build_command)}) && " if recipe.build_command else ""
    checks = "check" if plan.is_all(earlier) else " ".join(f"run-{name}" for name in names)
    own_make = f"make {ALL_CORES}{quoted_arguments(plan)}" if is_make and recipe.builds_here else "true"
    return Commands(f"{before}{make} {ALL_CORES}{goals}", f"{make} -k {checks}", project=f"{before}{own_make}")


def _first_rules(plan: Plan, program: Program) -> list[str]:
    target, out = program.target, f"$(OUT)/{program.name}"
    linked = [target, *map(plan.project.target, target.depends_on)]
    archives = [_archive(plan, other) for other in linked if other.kind != "interface"]
    links = [link for link in portable_links(target.wired_links) if link != "-lm"]
    return [
        f"TESTS += {program.name}",
        " ".join([f"{out}: {out}.o", *archives]),
        *([f"{out}: LIBS = {_words(plan, links)}"] if links else []),
        f"{out}.o: {relative(program.file, plan.folder)}",
        f"{out}.o: FLAGS = {_words(plan, _used(plan, meaningful(target.wired_flags)))}",
    ]


def _optional_rules(plan: Plan, program: Program) -> list[str]:
    out = f"$(OUT)/{program.name}"
    rules = [f"{out}: MOCK_LIBS = -lgmock"] if program.uses_mocks else []
    rules += ["BUILD_FIRST = project"] if plan.project.recipe.prepares_sources else []
    rules += [f"{out}: LIBS += {FIRST_DEFINITION_WINS}"] if program.has_listed_fakes else []
    rules += [f"{out}.o: FLAGS += {_words(plan, program.extra_flags)}"] if program.extra_flags else []
    for unit, path in program.exposers:
        compiled = f"$(OUT)/{path.stem}.o"
        rules.append(f"{out}: {compiled}\n{compiled}: {path.name}\n{compiled}: FLAGS = {_unit_flags(plan, unit)}")
    return rules


def _archive(plan: Plan, target: Target) -> str:
    """The project's own archive. Where it makes none, rules in a file that all its tests share make one."""
    if target.handle:
        return f"$(ROOT)/{_file_name(target.handle)}"
    name = identifier(target.name)
    archive = f"$(OUT)/lib{name}.a"
    units = [unit for unit in plan.project.units if unit.target == target.name]
    objects = {unit.id: f"$(OUT)/{name}.objects/{identifier(unit.path)}.o" for unit in units}
    rules = [f"# The code of {target.name}, as an archive that tests can link."]
    for unit_flags, group in groupby(units, lambda unit: _unit_flags(plan, unit)):
        members = list(group)
        rules += (f"{objects[unit.id]}: $(ROOT)/{_source_name(plan, unit)}" for unit in members)
        listed = " \\\n  ".join(objects[unit.id] for unit in members)
        rules += [f"{listed}: FLAGS = {unit_flags}", f"{archive}: {listed}"]
    plan.edits.create(plan.folder / f"{_CODE_PREFIX}{name}.mk", "\n".join([*rules, ""]))
    return archive


def _source_name(plan: Plan, unit: Unit) -> str:
    return _file_name(relative(unit.source, plan.project.source_folder))


def _unit_flags(plan: Plan, unit: Unit) -> str:
    language = ["-xc++"] if unit.language == "c++" and unit.source.suffix == ".c" else []
    return _words(plan, [*language, *_used(plan, own_flags(unit)), RENAME_MAIN])


def _used(plan: Plan, arguments: Iterable[str]) -> list[str]:
    """Autoconf defines dozens of macros on the command line. Those that no file mentions are left out."""
    listed = list(arguments)
    if not any(argument.startswith("-DPACKAGE_NAME=") for argument in listed):
        return listed
    tree = SourceTree(plan.project.root, plan.project.folder)
    code = "\n".join(read_text(path) for path in tree.files if re.fullmatch(r"\.(c|h|inc|def).{0,2}", path.suffix))
    words = set(re.findall(r"\w+", code))
    return [flag for flag in listed if not (match := re.match(r"-D([A-Z]\w*)", flag)) or match[1] in words]


def _words(plan: Plan, arguments: Iterable[str]) -> str:
    def escape(piece: str) -> str:
        return shlex.quote(piece).replace("$", "$$").replace("#", "\\#") if piece else ""

    words = [plan.portable(argument, escape, "$(ROOT)", "$(ROOT)") for argument in arguments]
    # Make builds in place, and a program called `stack` must not be taken for <stack>.
    if any(target.kind == "executable" and target.name in _STANDARD_HEADERS for target in plan.project.targets):
        words = ["-iquote $(ROOT) -idirafter $(ROOT)" if word == "-I$(ROOT)" else word for word in words]
    return " ".join(words)


def _file_name(path: str) -> str:
    return re.sub(r"([ #:])", r"\\\1", path).replace("$", "$$")


def _one_line(command: str) -> str:
    if "\n" not in command.strip() and "#" not in command:
        return command.strip()
    lines = " ".join(map(shlex.quote, command.strip().splitlines()))
    return f"""sh -c "$(printf '%s\\n' {lines})\""""
