"""Settings for building the project."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from palm.settings.fields import Flag, Lines, Trusted


class BuildSettings(BaseModel):
    configure_args: Annotated[Lines, Flag("--configure-arg")] = Field(
        (), description="An argument for the project's configure step."
    )
    build_command: str | None = Field(None, description="A shell command that builds the project.")
    compile_commands: Annotated[Path | None, Trusted()] = Field(
        None, description="A compile_commands.json to take flags from, in place of configuring the project."
    )
    build_timeout: Annotated[float, Trusted()] = Field(
        3600, gt=0, description="Seconds that one configure or build step of the project may take."
    )
    fakes: Annotated[Lines, Flag("--fake")] = Field(
        (), description="A C function, declared in the project's headers, that tests replace with a scripted fake."
    )
    test_command: str | None = Field(
        None, description="A shell command that runs the project's own tests, in place of its usual one."
    )
    test_timeout: Annotated[float, Trusted()] = Field(
        300, gt=0, description="Seconds that one run of the project's own tests may take."
    )
