"""The project as its own build system sees it: flags, link inputs and existing tests."""

from palm.project.load import load_project

__all__ = ["load_project"]
