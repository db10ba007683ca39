"""What Clang knows about the project: which functions are in scope, and how a test can reach them."""

from palm.analysis.scanner import Scanner
from palm.analysis.scope import Scope, find_scope, on_base

__all__ = ["Scanner", "Scope", "find_scope", "on_base"]
