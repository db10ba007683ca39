"""Settings that choose the functions to test."""

from typing import Annotated

from pydantic import BaseModel, Field

from palm.settings.fields import Flag, Lines


class ScopeSettings(BaseModel):
    base: str | None = Field(
        None, description="Test what changed since the merge base with this ref. By default, the default branch."
    )
    all: bool = Field(False, description="Test every function, changed or not.")
    files: Annotated[Lines, Flag("--file")] = Field((), description="Test the functions in files matching this glob.")
    classes: Annotated[Lines, Flag("--class")] = Field((), description="Test the methods of this class.")
    functions: Annotated[Lines, Flag("--function")] = Field((), description="Test the function of this name.")
    include: Lines = Field((), description="Consider only paths that match this gitignore-style pattern.")
    exclude: Lines = Field((), description="Leave out paths that match this gitignore-style pattern.")
