"""Joins the stages: change → project → analysis → engines → gate → delivery."""

from palm.pipeline.run import generate

__all__ = ["generate"]
