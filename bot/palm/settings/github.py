"""Settings of the GitHub Action."""

from pydantic import BaseModel


class GitHubSettings(BaseModel):
    pass
