"""One gate for every engine: judge each test, compare with the base, and choose what is worth keeping."""

from palm.gate.gate import Gate
from palm.gate.selection import choose

__all__ = ["Gate", "choose"]
