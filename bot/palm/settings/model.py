"""Settings of the model client and the model engine."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field, SecretStr, field_validator

from palm.settings.fields import Flag, Lines, LocalPath, NotInFile, Trusted

Provider = Literal["openai", "deepseek", "ollama", "llama.cpp"]
TokenParameter = Literal["max_tokens", "max_completion_tokens"]
Mode = Literal["base", "cxt", "req", "req-cxt", "chattester"]
Stage = Literal["all", "analyze", "generate", "compile", "run", "export"]


class ModelSettings(BaseModel):
    llm_model: Annotated[str, Trusted()] = Field("", description="The model to ask. Without one, palm uses no model.")
    llm_base_url: Annotated[str, Trusted()] = Field(
        "", description="The address of an OpenAI-compatible endpoint, usually ending in /v1."
    )
    llm_provider: Annotated[Provider | None, Trusted()] = Field(
        None, description="A known provider, for its address and its quirks."
    )
    llm_api_key: Annotated[SecretStr, NotInFile()] = Field(
        SecretStr(""), description="The endpoint's key. A local server needs none."
    )
    llm_temperature: Annotated[float | None, Trusted()] = Field(
        None, ge=0, le=2, description="Sent only if set: many models refuse it."
    )
    llm_reply_tokens: Annotated[int, Trusted()] = Field(
        4096, ge=1, description="The longest reply, reasoning included."
    )
    llm_token_parameter: Annotated[TokenParameter | None, Trusted()] = Field(
        None, description="The name under which the endpoint takes the longest reply. Default: the provider's."
    )
    llm_context_tokens: Annotated[int | None, Trusted()] = Field(
        None, ge=256, description="The model's context size, for servers that cut a long prompt silently."
    )
    llm_concurrency: Annotated[int, Trusted()] = Field(
        4, ge=1, le=64, description="How many requests may be open at once."
    )
    llm_timeout: Annotated[float, Trusted()] = Field(
        180, gt=0, allow_inf_nan=False, description="Seconds to wait for one reply."
    )
    llm_retries: Annotated[int, Trusted()] = Field(
        3, ge=0, le=10, description="How often a request is sent again after a passing fault."
    )
    llm_max_requests: Annotated[int, Trusted()] = Field(
        500, ge=0, description="The most requests in one run, retries included."
    )
    llm_max_tokens: Annotated[int, Trusted()] = Field(
        1_000_000, ge=0, description="The most tokens in one run, prompts and replies."
    )
    llm_max_cost: Annotated[float | None, Trusted()] = Field(
        None, ge=0, allow_inf_nan=False, description="The most that one run may cost. Needs both prices."
    )
    llm_input_price: Annotated[float | None, Trusted()] = Field(
        None, ge=0, allow_inf_nan=False, description="The price of a million prompt tokens."
    )
    llm_output_price: Annotated[float | None, Trusted()] = Field(
        None, ge=0, allow_inf_nan=False, description="The price of a million reply tokens."
    )
    llm_batch_requests: Annotated[LocalPath | None, NotInFile()] = Field(
        None, description="Send nothing, and write the requests that have no reply yet to this OpenAI batch file."
    )
    llm_batch_answers: Annotated[LocalPath | None, NotInFile()] = Field(
        None, description="Read replies from this OpenAI batch output file."
    )

    model_modes: Annotated[Lines, Trusted(), Flag("--model-mode")] = Field(
        ("req-cxt",),
        min_length=1,
        description="What prompts hold: base, cxt, req, req-cxt or chattester. Several run side by side.",
    )
    model_stage: Annotated[Stage, NotInFile()] = Field("all", description="Run one stage of the model engine alone.")
    model_prompts: Annotated[LocalPath | None, NotInFile()] = Field(
        None, description="A folder of templates that replace palm's of the same name."
    )
    model_max_chains: Annotated[int, Trusted()] = Field(
        20, ge=1, description="The most paths of one function that get a prompt."
    )
    model_follow_ups: Annotated[int, Trusted()] = Field(
        1, ge=0, description="How often to ask again for lines that are still uncovered."
    )
    repair_rounds: Annotated[int, Trusted()] = Field(
        10, ge=0, description="Model rounds for one test, compile and run repair together."
    )
    repair_choices: Annotated[int, Trusted()] = Field(
        3, ge=1, le=3, description="The most replies that are tried in one repair round."
    )

    @field_validator("model_modes")
    @classmethod
    def _known_modes(cls, modes: tuple[str, ...]) -> tuple[str, ...]:
        if not set(modes) <= set(get_args(Mode)):
            raise ValueError(f"a mode is one of {', '.join(get_args(Mode))}")
        return tuple(dict.fromkeys(modes))

    @property
    def model_configured(self) -> bool:
        return bool(self.llm_model)
