"""Settings for judging and choosing tests."""

from typing import Annotated

from pydantic import BaseModel, Field

from palm.settings.fields import LocalPath, NotInFile


class GateSettings(BaseModel):
    findings_only: bool = Field(False, description="Report crashes and behaviour changes, and deliver no tests.")
    ignore_existing_tests: bool = Field(False, description="Work as if the project had no tests.")
    coverage_file: Annotated[LocalPath | None, NotInFile()] = Field(
        None,
        description="What the project's own tests cover on the head, as LCOV, Cobertura XML or gcovr JSON. "
        "palm then does not run them.",
    )
    max_tests: int | None = Field(
        None, ge=1, description="The most tests to deliver. By default 40, and no limit with `--all`."
    )
