"""Settings of the model engine."""

from pydantic import BaseModel


class ModelSettings(BaseModel):
    pass
