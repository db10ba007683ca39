"""A matrix as its file describes it, whatever the file's format."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from palm.domain.errors import InputError
from palm.matrix.formula import Formula

Row = tuple[int, ...]
Cells = Mapping[int, int]
"""A part of a row: the value of some parameters."""

MAX_STRENGTH = 6
MAX_PARAMETERS = 500
MAX_VALUES = 1000
MAX_RULES = 2000
DEFAULT_TIERS = {"default": 2, "nightly": 3, "release": 4}
INVALID_MARK = "~"


@dataclass(frozen=True)
class Choice:
    """One value. Its `names` after the first are aliases, which take turns in the output."""

    names: tuple[str, ...]
    weight: int = 1
    invalid: bool = False


@dataclass(frozen=True)
class Parameter:
    name: str
    choices: tuple[Choice, ...]

    def find(self, text: str) -> int | None:
        """As typed, or else whatever its case."""
        for fold in (str, str.casefold):
            for index, choice in enumerate(self.choices):
                marked = [INVALID_MARK + name for name in choice.names] if choice.invalid else []
                if fold(text) in map(fold, (*choice.names, *marked)):
                    return index
        return None


@dataclass(frozen=True)
class Rule:
    """With a weight it is only a preference, which never costs a combination or a row."""

    formula: Formula
    text: str
    line: int
    weight: int | None = None

    def __str__(self) -> str:
        return f"line {self.line} ({self.text})"


@dataclass(frozen=True)
class Group:
    """Parameters that are combined at a strength of their own; None stands for the strength of the whole."""

    parameters: tuple[int, ...]
    strength: int | None


@dataclass(frozen=True)
class Seed:
    cells: Cells
    place: str


@dataclass(frozen=True)
class Model:
    source: str
    parameters: tuple[Parameter, ...]
    rules: tuple[Rule, ...] = ()
    groups: tuple[Group, ...] = ()
    submodels: tuple[Group, ...] = ()
    seeds: tuple[Seed, ...] = ()
    tiers: Mapping[str, int] = field(default_factory=lambda: DEFAULT_TIERS)
    warnings: tuple[str, ...] = ()

    @property
    def constraints(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.weight is None]

    def strength(self, tier: str = "default") -> int:
        if tier not in self.tiers:
            raise InputError(f"{self.source} has no tier {tier}.", f"Choose one of {', '.join(self.tiers)}.")
        return self.tiers[tier]

    def named(self, cells: Cells) -> dict[str, str]:
        parameters = self.parameters
        return {parameters[key].name: parameters[key].choices[value].names[0] for key, value in sorted(cells.items())}

    def describe(self, cells: Cells) -> str:
        return " and ".join(f"{name}={value}" for name, value in self.named(cells).items())


@dataclass
class Draft:
    """Collects a model while its file is read, and checks what all formats have in common."""

    source: str
    parameters: list[Parameter] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    submodels: list[Group] = field(default_factory=list)
    seeds: list[Seed] = field(default_factory=list)
    tiers: dict[str, int] = field(default_factory=DEFAULT_TIERS.copy)
    warnings: list[str] = field(default_factory=list)
    _marked: dict[int, int] = field(default_factory=dict)

    def fail(self, line: int, cause: str, next_step: str) -> NoReturn:
        raise InputError(f"{self.source}, line {line}: {cause}", next_step)

    def warn(self, line: int, text: str) -> None:
        self.warnings.append(f"{self.source}, line {line}: {text}")

    def add_parameter(self, line: int, heading: str, choices: Sequence[Choice]) -> None:
        """`heading` is a name, or a name and a strength: `B @ 3`."""
        name, at, strength = (part.strip() for part in heading.rpartition("@"))
        if at and name and strength.isdecimal():
            self._marked[len(self.parameters)] = self.strength(line, strength)
        else:
            name = heading.strip()
        names = [text for choice in choices for text in choice.names]
        if len(self.parameters) >= MAX_PARAMETERS or len(choices) > MAX_VALUES:
            self.fail(line, f"the limits are {MAX_PARAMETERS} parameters of {MAX_VALUES} values.", "Split the model.")
        if not name or find_parameter(self.parameters, name) is not None:
            self.fail(line, f"the parameter name '{name}' is empty or taken.", "Give each parameter its own name.")
        if all(choice.invalid for choice in choices):
            self.fail(line, f"{name} has no valid value.", "List at least one.")
        if len(set(names)) < len(names):
            repeated = next(text for text in names if names.count(text) > 1)
            self.fail(line, f"{name} lists '{repeated}' twice.", "Remove one.")
        if any(character < " " for text in (name, *names) for character in text):
            self.fail(line, "a name or a value holds a tab, a line break or a control character.", "Remove it.")
        self.parameters.append(Parameter(name, tuple(choices)))

    def add_rule(self, rule: Rule) -> None:
        if len(self.rules) >= MAX_RULES:
            self.fail(rule.line, f"the limit is {MAX_RULES} constraints.", "Split the model.")
        self.rules.append(rule)

    def parameter(self, line: int, name: str) -> int:
        index = find_parameter(self.parameters, name)
        if index is None:
            self.fail(line, f"there is no parameter {name}.", suggest(name, (known.name for known in self.parameters)))
        return index

    def group(self, line: int, names: Iterable[str], strength: str | None) -> Group:
        members = tuple(sorted({self.parameter(line, name) for name in names}))
        if not members:
            self.fail(line, "this names no parameter.", "List the parameters to combine.")
        return Group(members, None if strength is None else self.strength(line, strength))

    def strength(self, line: int, text: str) -> int:
        digits = text.strip().lower().removesuffix("-way")
        if digits not in map(str, range(1, MAX_STRENGTH + 1)):
            self.fail(line, f"'{text}' is no strength.", f"Use a number from 1 to {MAX_STRENGTH}.")
        return int(digits)

    def finish(self) -> Model:
        if not self.parameters:
            raise InputError(f"{self.source} defines no parameters.", "Add some, such as: compiler: [gcc, clang]")
        for level in sorted(set(self._marked.values())):
            self.groups.append(Group(tuple(key for key, own in self._marked.items() if own >= level), level))
        return Model(
            source=self.source,
            parameters=tuple(self.parameters),
            rules=tuple(self.rules),
            groups=tuple(self.groups),
            submodels=tuple(self.submodels),
            seeds=tuple(self.seeds),
            tiers=self.tiers,
            warnings=tuple(self.warnings),
        )


def find_parameter(parameters: Sequence[Parameter], name: str) -> int | None:
    wanted = name.strip().casefold()
    return next((index for index, known in enumerate(parameters) if known.name.casefold() == wanted), None)


def suggest(wrong: str, known: Iterable[str]) -> str:
    names = list(known)
    close = difflib.get_close_matches(wrong, names, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(names[:20])}."
