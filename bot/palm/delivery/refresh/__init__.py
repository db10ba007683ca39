"""Tests that palm delivered earlier, and that fail now."""

from palm.delivery.refresh.edit import refresh_patch
from palm.delivery.refresh.search import find_broken_tests

__all__ = ["find_broken_tests", "refresh_patch"]
