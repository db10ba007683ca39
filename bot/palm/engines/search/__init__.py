"""The built-in engine: it finds call sequences by running them, and needs no model."""

from palm.engines.search.engine import propose

__all__ = ["propose"]
