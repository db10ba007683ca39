"""Takes the change and its tests through the other configurations of a build matrix."""

from palm.pipeline.matrix.stage import MatrixStage

__all__ = ["MatrixStage"]
