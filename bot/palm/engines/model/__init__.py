"""Asks a language model for tests along each function's paths, and repairs them in bounded rounds."""

from palm.engines.model.assignment import Assignment
from palm.engines.model.engine import ModelEngine

__all__ = ["Assignment", "ModelEngine"]
