"""Settings of build matrices."""

from typing import Annotated

from pydantic import BaseModel, Field

from palm.settings.fields import Trusted


class MatrixSettings(BaseModel):
    matrix: str | None = Field(
        None,
        description="Also verify in other configurations: `auto`, `none`, or a matrix file in the repository. "
        "The default is .github/palm-matrix.yml, if there is one.",
    )
    matrix_tier: str = Field("default", description="The tier of the matrix that gives its strength.")
    matrix_rows: Annotated[int, Trusted()] = Field(12, gt=0, description="The most rows of a matrix that are built.")
