"""The one flat model of all settings."""

from pydantic import BaseModel
from pydantic_settings import BaseSettings, EnvSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from palm.settings.build import BuildSettings
from palm.settings.fix import FixSettings
from palm.settings.gate import GateSettings
from palm.settings.github import GitHubSettings
from palm.settings.matrix import MatrixSettings
from palm.settings.model import ModelSettings
from palm.settings.run import RunSettings
from palm.settings.scope import ScopeSettings
from palm.settings.search import SearchSettings

SECTIONS: dict[str, type[BaseModel]] = {
    "Scope": ScopeSettings,
    "Run": RunSettings,
    "Build": BuildSettings,
    "Gate": GateSettings,
    "Search": SearchSettings,
    "Model": ModelSettings,
    "Fix": FixSettings,
    "Matrix": MatrixSettings,
    "GitHub": GitHubSettings,
}


class Settings(
    GitHubSettings,
    MatrixSettings,
    FixSettings,
    ModelSettings,
    SearchSettings,
    GateSettings,
    BuildSettings,
    RunSettings,
    ScopeSettings,
    BaseSettings,
):
    # An action input that the workflow omits arrives as an empty variable.
    model_config = SettingsConfigDict(
        env_prefix="PALM_", env_ignore_empty=True, frozen=True, extra="forbid", hide_input_in_errors=True
    )

    @property
    def names_scope(self) -> bool:
        """Whether the user said what to test, in place of what changed."""
        return bool(self.all or self.files or self.classes or self.functions)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, *variable_sources(settings_cls)


def variable_sources(model: type[BaseSettings]) -> tuple[EnvSettingsSource, ...]:
    return EnvSettingsSource(model), EnvSettingsSource(model, env_prefix="INPUT_")
