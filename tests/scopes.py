"""Runs the analysis on small pull requests. Without a build file, palm takes the sources as one library."""

from contextlib import contextmanager
from dataclasses import dataclass

from palm.analysis import Scope, find_scope, on_base
from palm.change import copy_base, copy_head, find_change
from palm.domain.change import Change
from palm.domain.project import Project
from palm.project import load_project
from palm.settings import Settings
from palm.workbench import Progress, Workbench, open_workbench


@dataclass
class Analysed:
    bench: Workbench
    change: Change
    head: Project
    base: Project | None
    scope: Scope

    @property
    def causes(self):
        return {function.name: function.cause for function in self.scope.functions}

    @property
    def warnings(self):
        return [text for text in self.bench.progress.warnings if "guesses the flags" not in text]

    @property
    def subject(self):
        (only,) = self.scope.subjects
        return only

    def subject_on_base(self):
        return on_base(self.bench, self.subject, self.base, self.change)


@contextmanager
def analysed(repository, *, configure_base=True, **options):
    has_parent = repository.git("rev-list", "--count", "HEAD") != "1"
    settings = Settings(**({"base": "HEAD~1"} if has_parent else {}), **options)
    change = find_change(repository.path, settings)
    with open_workbench(repository.path, settings, Progress()) as bench:
        head = load_project(bench, copy_head(bench, change), ".")
        base = load_project(bench, copy_base(bench, change), ".") if change.base_commit and configure_base else None
        yield Analysed(bench, change, head, base, find_scope(bench, change, head, base))


def edited(files, *replacements):
    """The files that `(path, old, new)` replacements alter."""
    changed = {}
    for path, old, new in replacements:
        text = changed.get(path, files[path])
        assert old in text
        changed[path] = text.replace(old, new)
    return changed
