"""Settings of the GitHub Action, and of running in its image."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, SecretStr

from palm.settings.fields import Flag, Lines, LocalPath, NotInFile, Trusted


class GitHubSettings(BaseModel):
    dismissed: Annotated[Lines, Flag("--dismiss")] = Field(
        (), description="Leave out this test (`Suite.Name`), function, or finding (`kind:function`)."
    )
    memory_errors: Annotated[Literal["auto", "show", "withhold"], Trusted()] = Field(
        "auto",
        description="Whether to show the input for a memory error that the base has. "
        "`auto` withholds it when the action runs in a public repository.",
    )
    sandbox: Annotated[Literal["local", "docker"], NotInFile()] = Field(
        "local", description="`docker` runs the whole job in palm's image, on any system with a Docker engine."
    )
    image: Annotated[str, NotInFile()] = Field("palm", description="The image for `--sandbox docker`.")

    github_token: Annotated[SecretStr | None, NotInFile()] = Field(
        None, description="The token with which the action reads, comments and pushes."
    )
    bot_login: Annotated[str | None, NotInFile(), Flag(None)] = Field(
        None, description="The account behind a GitHub App's token, such as `my-app[bot]`."
    )
    project_folder: Annotated[str, Flag(None)] = Field(
        ".", description="For the action: the project's folder within the repository."
    )
    packages: Annotated[str, Trusted(), Flag(None)] = Field(
        "", description="For the action: Debian packages to install first, separated by spaces."
    )
    delivery: Annotated[Literal["comment", "branch", "both"], Trusted(), Flag(None)] = Field(
        "comment", description="For the action: a comment, a follow-up pull request, or both."
    )
    sign_off: Annotated[str | None, Trusted(), Flag(None)] = Field(
        None,
        pattern=r"^[^<>\n]+ <[^<>\s]+>$",
        description="For the action: `Name <address>` to author and sign off palm's commits.",
    )
    skip_label: Annotated[str, Trusted(), Flag(None)] = Field(
        "palm:skip", description="For the action: a pull request with this label is left alone."
    )
    fail_on: Annotated[Literal["never", "error", "findings"], Trusted(), Flag(None)] = Field(
        "never",
        description="For the action: fail the check on palm's own errors, or also on a new crash or behaviour change.",
    )
    results: Annotated[LocalPath | None, NotInFile(), Flag(None)] = Field(
        None, description="For the action: a folder with a finished run, to post instead of generating."
    )
