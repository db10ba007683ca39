"""One gate for every engine: judge each test, compare with the base, and choose what is worth keeping."""

from palm.gate.baseline import ExistingTests
from palm.gate.gate import Gate, spoiling_their_file
from palm.gate.selection import choose, most_tests, shortlist

__all__ = ["ExistingTests", "Gate", "choose", "most_tests", "shortlist", "spoiling_their_file"]
