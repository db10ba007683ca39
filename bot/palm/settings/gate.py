"""Settings for judging and choosing tests."""

from pydantic import BaseModel, Field


class GateSettings(BaseModel):
    ignore_existing_tests: bool = Field(False, description="Work as if the project had no tests.")
    max_tests: int | None = Field(None, ge=1, description="The most tests to deliver.")
