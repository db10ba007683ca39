"""Instrumented builds of the project's code, cached by content."""

from palm.builds.builder import Builder
from palm.builds.values import Compiled, Library, Linked, Variant

__all__ = ["Builder", "Compiled", "Library", "Linked", "Variant"]
