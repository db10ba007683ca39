"""Requests and replies, and their form in OpenAI's chat protocol."""

import json
import math
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from palm.domain.value import Value

BYTES_PER_TOKEN = 4


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


class Tool(Value):
    """`parameters` is a JSON schema."""

    name: str
    description: str
    parameters: dict[str, Any]


class ToolCall(Value):
    """`arguments` is the model's own text, which need not be valid JSON."""

    id: str
    name: str
    arguments: str


class Message(Value):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""

    def wire(self) -> dict[str, Any]:
        message: dict[str, Any] = {"role": self.role, "content": self.content}
        if self.tool_calls:
            message["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                for call in self.tool_calls
            ]
        if self.tool_call_id:
            message["tool_call_id"] = self.tool_call_id
        return message


class Request(Value):
    """Requests that differ only in `sample` get separate replies. It stands in for `n`, which few providers take."""

    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    sample: int = 0

    def wire(self) -> dict[str, Any]:
        body: dict[str, Any] = {"messages": [message.wire() for message in self.messages]}
        if self.tools:
            body["tools"] = [{"type": "function", "function": tool.model_dump()} for tool in self.tools]
        return body

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(json.dumps(self.wire(), ensure_ascii=False))


class Usage(Value):
    """None where the provider did not say."""

    input_tokens: int | None = None
    cached_input_tokens: int | None = None
    output_tokens: int | None = None

    @property
    def total(self) -> int | None:
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return self.input_tokens + self.output_tokens


class Reply(Value):
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    truncated: bool = False
    usage: Usage = Usage()

    @classmethod
    def from_completion(cls, body: object) -> Self:
        """Raises pydantic's ValidationError for anything that is not a chat completion."""
        completion = _Completion.model_validate(body)
        choice = completion.choices[0]
        usage = completion.usage or _Usage()
        details = usage.prompt_tokens_details
        return cls(
            text=(choice.message.content or "").encode(errors="replace").decode(),
            tool_calls=tuple(
                ToolCall(id=call.id, name=call.function.name, arguments=call.function.arguments)
                for call in choice.message.tool_calls or ()
            ),
            truncated=choice.finish_reason == "length",
            usage=Usage(
                input_tokens=usage.prompt_tokens,
                cached_input_tokens=details.cached_tokens if details else None,
                output_tokens=usage.completion_tokens,
            ),
        )

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(self.text + "".join(call.name + call.arguments for call in self.tool_calls))

    def as_message(self) -> Message:
        """The turn to append when the conversation goes on."""
        return Message(role="assistant", content=self.text, tool_calls=self.tool_calls)


# The openai package does not validate responses, and a batch file never passes through it.
class _Function(BaseModel):
    name: str
    arguments: str


class _Call(BaseModel):
    id: str
    function: _Function


class _Message(BaseModel):
    content: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Details(BaseModel):
    cached_tokens: int | None = Field(None, ge=0)


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0)
    completion_tokens: int | None = Field(None, ge=0)
    prompt_tokens_details: _Details | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
