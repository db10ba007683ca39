"""The base of every value that passes between stages."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable, hashable where its fields are, and convertible to and from JSON."""

    model_config = ConfigDict(frozen=True)
