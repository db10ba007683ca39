"""Settings of `palm fix` and of its index."""

from typing import Annotated

from pydantic import BaseModel, Field

from palm.settings.fields import Flag, Lines, NotInFile, Trusted


class FixSettings(BaseModel):
    fix_editable: Annotated[Lines, Trusted(), Flag("--editable")] = Field(
        (), description="A repair may edit only paths that match this gitignore-style pattern. By default, source code."
    )
    fix_edit_tests: Annotated[bool, Trusted(), Flag("--edit-tests")] = Field(
        False, description="A repair may also edit tests, build files and test configuration."
    )
    fix_attempts: Annotated[int, Trusted()] = Field(2, ge=1, le=2, description="The most repairs that are verified.")
    fix_steps: Annotated[int, Trusted()] = Field(12, ge=1, le=100, description="The most replies in one attempt.")
    fix_max_lines: Annotated[int, Trusted()] = Field(
        80, ge=1, description="The most lines that a repair may add and remove, together."
    )
    fix_reruns: Annotated[int, Trusted()] = Field(
        3, ge=0, le=100, description="How often failing tests run again, to tell whether they are flaky."
    )
    fix_prompt_tokens: Annotated[int, Trusted()] = Field(
        24_000, ge=1000, description="Beyond this size, old tool results are left out of a request."
    )
    pass_closed_folders: Annotated[bool, NotInFile()] = Field(
        False,
        description="For root, when palm's Python lies in a closed folder such as /root: let pytest use it. "
        "Tests then ignore file permissions, and only Landlock confines them.",
    )
    retrieval: Annotated[bool | None, Trusted()] = Field(
        None, description="Search code by meaning. By default, only once `palm index build` has made an index."
    )
    embedding_model: Annotated[str, Trusted()] = Field(
        "Xenova/all-MiniLM-L6-v2",
        description="A Hugging Face repository or a local folder with a mean-pooled model in onnx/model.onnx.",
    )
