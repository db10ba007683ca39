"""Reduce compiler command lines to the options that decide what the code means."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from palm.domain.project import Language
from palm.project.layout import absolute

Option = tuple[str, ...]
"""One option with its value, if the value is an argument of its own."""

FOLDER_OPTIONS = ("-isystem", "-iquote", "-idirafter", "-I")
_FORCED_INCLUDES = ("-include", "-imacros")
_JOINED = frozenset({"-I", "-D", "-U", "-L", "-l"})
_TAKES_VALUE = frozenset({
    *_JOINED, *FOLDER_OPTIONS, *_FORCED_INCLUDES, "-o", "-x", "-MF", "-MT", "-MQ", "-MJ", "-Xclang", "-Xlinker",
    "-Xassembler", "-Xpreprocessor", "-mllvm", "-include-pch", "-isysroot", "--sysroot", "-target", "-arch", "--param",
    "-T", "-u", "-z", "-e", "-framework", "-iprefix", "-dumpbase", "-dumpdir", "-rpath", "-soname",
})  # fmt: skip
_DROPPED = re.compile(
    r"-[cSEx]$|-o|-O|-g(?!cc)|-M|-Wp,-M|-Werror|-pedantic-errors|-Winvalid-pch|-include-pch|-Xclang|-fpch-|-pipe$|"
    r"-f(no-)?(pic|PIC|pie|PIE|lto|fat-lto|sanitize|profile|test-coverage|coverage|diagnostics|color|modules-ts)|"
    r"-f(module-mapper|deps-|plugin|use-ld)|--?coverage$|-pg$|-save-temps|-[lL]|-Wl,|-Xlinker|-shared|-static|"
    r"-rdynamic|-s$|-T|--?specs|-(D|U)_FORTIFY_SOURCE|-Wp,-D_FORTIFY_SOURCE"
)
# Code generation options that change types, layouts or predefined macros, so that a test must share them.
_SHARED_WITH_TESTS = re.compile(
    r"-[DUI]|-i(system|quote|dirafter|nclude|macros)|-m(?!llvm)|-pthread$|-stdlib=|--sysroot|"
    r"-f(no-)?(short-enums|short-wchar|(un)?signed-char|pack-struct|ms-extensions|openmp|char8_t|permissive|"
    r"coroutines|concepts|abi-version)"
)
_LINK_OPTION = re.compile(r"-[lL]|-pthread$|-fopenmp|-stdlib=|-Wl,-rpath[,=]")
_LIBRARY_FILE = re.compile(r".*\.(a|so(\.\d+)*)")
_DRAFT_NAMES = {"98": 3, "0x": 11, "1y": 14, "1z": 17, "2a": 20, "2b": 23, "2c": 26}

FRAMEWORK_LIBRARY = re.compile(r"(.*/lib|-l)(gtest|gmock|Catch2|cmocka|criterion|boost_unit_test|check\b)[^/]*")
DEFAULT_STANDARD = 17
OLDEST_STANDARD = 14
LANGUAGE_FEATURES = ("-fexceptions", "-frtti")
NO_RTTI = "-fno-rtti"


def options_of(arguments: Iterable[str]) -> Iterator[Option]:
    remaining = iter(arguments)
    for argument in remaining:
        if argument in _TAKES_VALUE:
            value = next(remaining, "")
            yield (argument + value,) if argument in _JOINED else (argument, value)
        elif prefix := next((name for name in FOLDER_OPTIONS[:-1] if argument.startswith(name)), None):
            yield prefix, argument.removeprefix(prefix)
        else:
            yield (argument,)


def flatten(options: Iterable[Option]) -> tuple[str, ...]:
    return tuple(argument for option in options for argument in option)


def folder_of(option: Option) -> Path | None:
    """The include folder that the option names, if it names one."""
    if option[0] in FOLDER_OPTIONS:
        return Path(option[1])
    return Path(option[0][2:]) if option[0].startswith("-I") else None


def include_folders(flags: Iterable[str]) -> list[Path]:
    return [folder for option in options_of(flags) if (folder := folder_of(option))]


def unit_flags(arguments: Iterable[str], directory: Path) -> tuple[str, ...]:
    """The flags of a `Unit`, from a command line that ran in `directory`."""
    kept = (option for option in options_of(arguments) if option[0].startswith("-") and not _DROPPED.match(option[0]))
    return flatten(_anchored(option, directory) for option in kept)


def _anchored(option: Option, directory: Path) -> Option:
    if option[0].startswith("-I"):
        return (f"-I{absolute(option[0][2:], directory)}",)
    # A forced include that is not in the working folder is looked for on the include path.
    if option[0] in FOLDER_OPTIONS or (option[0] in _FORCED_INCLUDES and (directory / option[1]).is_file()):
        return option[0], str(absolute(option[1], directory))
    return option


def standard_of(flags: Iterable[str]) -> int | None:
    """The year of the C++ standard that the flags ask for, in two digits."""
    found = [match[1] for flag in flags if (match := re.fullmatch(r"--?std=(?:c|gnu)\+\+(\w\w)", flag))]
    return (_DRAFT_NAMES.get(found[-1]) or int(found[-1])) if found else None


def flags_for_tests(
    flags: Sequence[str], source_folder: Path, *, least_standard: int = DEFAULT_STANDARD
) -> tuple[str, ...]:
    """What a C++ test needs to see a header as a unit with these flags saw it."""
    last_folder = (f"-I{source_folder}",)
    shared = dict.fromkeys(option for option in options_of(flags) if _SHARED_WITH_TESTS.match(option[0]))
    year = max(standard_of(flags) or 0, least_standard)
    standard = f"-std=gnu++{ {23: '2b', 26: '2c'}.get(year, year) }"
    # A class that a test derives from the library's would need type information that the library does not have.
    lacks_rtti = [flag for flag in flags if flag in ("-frtti", NO_RTTI)][-1:] == [NO_RTTI]
    features = ("-fexceptions", NO_RTTI) if lacks_rtti else LANGUAGE_FEATURES
    return (*flatten({**shared, last_folder: None}), standard, *features)


def without(flags: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    """An include folder counts as present whichever option names it."""
    present = {folder_of(option) or option for option in options_of(others)}
    return flatten(option for option in options_of(flags) if (folder_of(option) or option) not in present)


def link_inputs(arguments: Iterable[str], directory: Path) -> list[str]:
    """The libraries on a link line, and the options that find them, with absolute paths."""
    inputs = []
    for argument, *_ in options_of(arguments):
        if argument.startswith("-L"):
            inputs.append(f"-L{absolute(argument[2:], directory)}")
        elif _LINK_OPTION.match(argument):
            inputs.append(argument)
        elif not argument.startswith("-") and _LIBRARY_FILE.fullmatch(argument):
            inputs.append(str(absolute(argument, directory)))
    return inputs


def last_of_each(arguments: Sequence[str]) -> tuple[str, ...]:
    """Drop repeats. A static library must stay behind everything that needs it."""
    return tuple(reversed(dict.fromkeys(reversed(arguments))))


def stated_language(arguments: Iterable[str]) -> Language | None:
    stated = [option[-1].removeprefix("-x") for option in options_of(arguments) if option[0].startswith("-x")]
    languages: dict[str, Language] = {"c": "c", "c++": "c++"}
    return languages.get(stated[-1]) if stated else None
