"""Settings of the search engine."""

from typing import Annotated

from pydantic import BaseModel, Field

from palm.settings.fields import Trusted


class SearchSettings(BaseModel):
    step_budget: Annotated[int | None, Trusted()] = Field(None, ge=1, description="The most inputs to try.")
