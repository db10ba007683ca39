"""A matrix for a project that has none: compilers, build type, and the options that guard the changed code."""

import re
from collections.abc import Collection, Iterable, Sequence

from palm.domain.project import BuildSystem
from palm.matrix.model import Choice, Model, Parameter

MAX_OPTIONS = 8
_DECLARATION = {
    "cmake": re.compile(
        r"(?i)\b(?:cmake_dependent_)?option\s*\(\s*([\w-]+)|\bset\s*\(\s*([\w-]+)\s+\S+\s+CACHE\s+BOOL"
    ),
    "meson": re.compile(r"\boption\s*\(\s*'([\w-]+)'\s*,[^)]*'boolean'"),
}
_OPENS = re.compile(r"(?i)\s*if\b")
_CONTINUES = re.compile(r"(?i)\s*(?:elseif|elif)\b")
_CLOSES = re.compile(r"(?i)\s*endif\b")


def automatic_model(system: BuildSystem, compilers: Sequence[str], options: Sequence[str]) -> Model:
    axes = {"compiler": compilers}
    if system in _DECLARATION:
        axes["build_type"] = ("Debug", "Release")
    axes |= dict.fromkeys(options[:MAX_OPTIONS], ("ON", "OFF"))
    parameters = (Parameter(name, tuple(Choice((one,)) for one in values)) for name, values in axes.items() if values)
    return Model("the automatic matrix", tuple(parameters))


def options_behind(macros: Collection[str], system: BuildSystem, build_files: Iterable[str]) -> list[str]:
    """The switches that share a macro's name or a line with it, or whose `if` block names it."""
    if system not in _DECLARATION:
        return []
    text = re.sub(r"(?m)^\s*#(?!cmakedefine).*", "", "\n".join(build_files))
    declared = [next(filter(None, match.groups())) for match in _DECLARATION[system].finditer(text)]
    related = set(macros)
    blocks: list[set[str]] = []
    for line in text.splitlines():
        words = {*re.findall(r"[\w-]+", line), *re.findall(r"-D(\w+)", line)}
        if _OPENS.match(line):
            blocks.append(words)
        elif blocks and _CONTINUES.match(line):
            blocks[-1] |= words
        elif blocks and _CLOSES.match(line):
            blocks.pop()
        if not words.isdisjoint(macros):
            related.update(words, *blocks)
    return [name for name in dict.fromkeys(declared) if name in related]
