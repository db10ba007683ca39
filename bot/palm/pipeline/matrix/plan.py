"""Which matrix a run uses, and which of its rows this machine builds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from palm.domain.change import Change
from palm.domain.errors import InputError
from palm.domain.function import Function
from palm.domain.matrix import MatrixRow, RowOutcome
from palm.domain.project import Project
from palm.matrix.auto import automatic_model, options_behind
from palm.matrix.compilers import InstalledCompilers
from palm.matrix.conditionals import guarding_macros
from palm.matrix.configuration import Configuration, configure
from palm.matrix.files import MAX_FILE_BYTES, USUAL_PLACES, decode, parse_model
from palm.matrix.generate import generate
from palm.matrix.model import Model, Row
from palm.matrix.output import spell
from palm.project.layout import read_text
from palm.project.tree import SourceTree
from palm.workbench import Workbench

_BUILD_FILE = re.compile(r"CMakeLists\.txt|.*\.cmake|meson\.build|meson\.options|meson_options\.txt")


@dataclass(eq=False)
class Variation:
    """One row, and what is known of it so far. One that is not to be built has no `configuration`."""

    row: Row | None
    values: dict[str, str]
    configuration: Configuration | None
    outcome: RowOutcome = "passed"
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return " and ".join(f"{name}={value}" for name, value in self.values.items()) or "the default build"

    def give_up(self, outcome: RowOutcome, reason: str) -> None:
        self.configuration, self.outcome = None, outcome
        self.notes.append(reason)

    def as_reported(self) -> MatrixRow:
        return MatrixRow(values=self.values, outcome=self.outcome, detail=" ".join(dict.fromkeys(self.notes)))


def written_model(bench: Workbench, root: Path) -> Model | None:
    name = bench.settings.matrix
    if name in ("auto", "none"):
        return None
    for path in [name] if name else [place for place in USUAL_PLACES if place.startswith(".github/")]:
        inside = (root / path).resolve().is_relative_to(root)
        if inside and (content := bench.workspace.read(root / path, MAX_FILE_BYTES * 10)) is not None:
            return parse_model(decode(content, path), path)
    if name:
        raise InputError(f"The repository has no matrix file {name}.", "Give its path from the root, auto, or none.")
    return None


def guessed_model(bench: Workbench, change: Change, head: Project, functions: Sequence[Function]) -> Model:
    spans = {
        file.head_path: [range(hunk.head_start, hunk.head_start + max(hunk.head_count, 1)) for hunk in file.hunks]
        for file in change.files
        if file.head_path
    }
    for function in functions:
        spans.setdefault(function.path, []).append(range(function.first_line, function.last_line + 1))
    macros = {name for path, lines in spans.items() for name in guarding_macros(read_text(head.root / path), lines)}
    scripts = (read_text(path) for path in SourceTree(head.root, head.folder).files if _BUILD_FILE.fullmatch(path.name))
    given = {match[1] for argument in bench.settings.configure_args if (match := re.match(r"-D([\w-]+)", argument))}
    options = [name for name in options_behind(macros, head.build_system, scripts) if name not in given]
    installed = InstalledCompilers(bench.sandbox, bench.workspace.cache, bench.toolchain)
    return automatic_model(head.build_system, [name for name in ("gcc", "clang") if installed.find(name)], options)


def variations_of(bench: Workbench, model: Model, head: Project) -> list[Variation]:
    settings = bench.settings
    matrix = generate(model, model.strength(settings.matrix_tier))
    for warning in matrix.warnings:
        bench.progress.warn(warning)
    installed = InstalledCompilers(bench.sandbox, bench.workspace.cache, bench.toolchain)
    variations, built = [], 0
    for row, values in zip(matrix.rows, spell(model, matrix.rows), strict=True):
        variation, configuration = Variation(row, values, None), configure(values, head.build_system, installed.find)
        if isinstance(configuration, str):
            variation.give_up("not_run", f"Not here: {configuration}.")
        elif built >= settings.matrix_rows:
            variation.give_up("not_run", f"It is past the limit of {settings.matrix_rows} rows (matrix_rows).")
        else:
            variation.configuration, built = configuration, built + 1
        variations.append(variation)
    return variations
