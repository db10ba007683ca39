"""What the pipeline gives the engine for one subject."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from palm.analysis import Scanner
from palm.domain.coverage import Coverage
from palm.domain.function import Subject
from palm.domain.project import Project
from palm.domain.verdict import Verdict
from palm.repair.rounds import Judge, OnBase


@dataclass(frozen=True)
class Assignment:
    project: Project
    subject: Subject
    scanner: Scanner
    judge: Judge
    build: Judge
    """Like `judge`, but it only compiles and links."""
    coverable: Callable[[], Coverage]
    """Every line and branch of the subject's functions that can be counted. Tests of templates add to it."""
    on_base: OnBase | None = None
    known: Sequence[Verdict] = ()
    """What search proposed."""
    covered: Coverage | None = None
    """What existing tests run. Where it is given, the model is asked only for what they and `known` leave."""
