"""Settings that choose the functions to test."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from palm.settings.fields import Flag, Lines, NotInFile


class ScopeSettings(BaseModel):
    base: str | None = Field(
        None, description="Test what changed since the merge base with this ref. By default, the default branch."
    )
    merge_target: Annotated[str | None, NotInFile(), Flag(None)] = Field(
        None, description="The ref on whose merge with the change the patch is tried too. By default, `base`."
    )
    all: bool = Field(False, description="Test every function, changed or not.")
    files: Annotated[Lines, Flag("--file")] = Field((), description="Test the functions in files matching this glob.")
    classes: Annotated[Lines, Flag("--class")] = Field((), description="Test the methods of this class.")
    functions: Annotated[Lines, Flag("--function")] = Field((), description="Test the function of this name.")
    include: Lines = Field(
        (),
        description="Consider paths that match this gitignore-style pattern, even if they look vendored or generated.",
    )
    exclude: Lines = Field((), description="Leave out paths that match this gitignore-style pattern.")
    max_dependents: int = Field(
        20, ge=0, description="At most this many unedited functions count as changed for using something that changed."
    )
    white_box: Literal["auto", "always", "never"] = Field(
        "auto", description="Call static and private functions directly. With auto, only where no public caller exists."
    )
