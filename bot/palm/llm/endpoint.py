"""Where requests go, and what differs between providers."""

from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import HttpUrl, SecretStr, ValidationError

from palm.domain.errors import InputError
from palm.llm.messages import Request
from palm.settings.model import ModelSettings, Provider, TokenParameter


@dataclass(frozen=True)
class Preset:
    base_url: str = ""
    token_parameter: TokenParameter = "max_tokens"
    needs_key: bool = False
    context_tokens: int | None = None


PRESETS: dict[Provider, Preset] = {
    "openai": Preset("https://api.openai.com/v1", "max_completion_tokens", needs_key=True),
    "deepseek": Preset("https://api.deepseek.com/v1", needs_key=True),
    # Ollama drops what exceeds its context without saying so, and 4k is its default on most machines.
    "ollama": Preset("http://localhost:11434/v1", context_tokens=4096),
    "llama.cpp": Preset("http://localhost:8080/v1"),
}


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    key: SecretStr
    token_parameter: TokenParameter
    reply_tokens: int
    context_tokens: int | None
    temperature: float | None

    @classmethod
    def from_settings(cls, settings: ModelSettings) -> Self:
        if not settings.llm_model:
            raise InputError("No model is configured.", "Set PALM_LLM_MODEL, and PALM_LLM_BASE_URL or a provider.")
        base_url = _checked_url(settings.llm_base_url)
        preset = PRESETS[settings.llm_provider] if settings.llm_provider else _preset_at(base_url)
        base_url = base_url or preset.base_url
        key = settings.llm_api_key.get_secret_value().strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError("The model key holds characters that no key has.", "Set PALM_LLM_API_KEY again.")
        if not base_url and settings.llm_batch_requests is None:
            raise InputError(
                f"There is no endpoint for the model {settings.llm_model}.",
                f"Set PALM_LLM_BASE_URL, or PALM_LLM_PROVIDER to one of {', '.join(PRESETS)}.",
            )
        context = settings.llm_context_tokens or preset.context_tokens
        return cls(
            base_url=base_url,
            model=settings.llm_model,
            key=SecretStr(key),
            token_parameter=settings.llm_token_parameter or preset.token_parameter,
            reply_tokens=min(settings.llm_reply_tokens, context // 3) if context else settings.llm_reply_tokens,
            context_tokens=context,
            temperature=settings.llm_temperature,
        )

    @property
    def lacks_key(self) -> bool:
        return _preset_at(self.base_url).needs_key and not self.key.get_secret_value()

    def body(self, request: Request) -> dict[str, Any]:
        body = {"model": self.model, **request.wire(), self.token_parameter: self.reply_tokens}
        if self.temperature is not None:
            body["temperature"] = self.temperature
        return body

    def fits(self, request: Request) -> bool:
        return self.context_tokens is None or request.estimated_tokens * 1.2 + self.reply_tokens <= self.context_tokens

    def without_key(self, text: str) -> str:
        """Servers echo keys in errors. A short one is a placeholder such as `none`, and may well be ordinary text."""
        key = self.key.get_secret_value()
        return text.replace(key, "***") if len(key) >= 8 else text


def _checked_url(text: str) -> str:
    if not text.strip():
        return ""
    try:
        url = HttpUrl(text.strip())
    except ValidationError:
        raise InputError(
            "The model endpoint is not an http or https address.", "Set PALM_LLM_BASE_URL like https://host/v1."
        ) from None
    if url.username or url.password or url.query:
        raise InputError("The model endpoint's address holds a login or a query.", "Put the key in PALM_LLM_API_KEY.")
    return text.strip().rstrip("/").removesuffix("/chat/completions")


def _preset_at(base_url: str) -> Preset:
    host = urlsplit(base_url).netloc
    return next((preset for preset in PRESETS.values() if urlsplit(preset.base_url).netloc == host), Preset())
