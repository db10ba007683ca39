"""Instrumented builds of the project's code, cached by content."""

from palm.builds.builder import Builder
from palm.builds.values import NO_FORCED_INLINING, Compiled, Library, Linked, Variant

__all__ = ["NO_FORCED_INLINING", "Builder", "Compiled", "Library", "Linked", "Variant"]
