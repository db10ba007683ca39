"""Settings of build matrices."""

from pydantic import BaseModel


class MatrixSettings(BaseModel):
    pass
