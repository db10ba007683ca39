"""Shorten what is sent to the model. The conversation itself, and the record, keep everything."""

from collections.abc import Iterator, Sequence

from palm.llm.messages import Message, Request, Tool

LEFT_OUT = "[Left out to save space. Call the tool again if you need this.]"


def versions(messages: Sequence[Message], tools: tuple[Tool, ...], most_tokens: int) -> Iterator[Request]:
    """Ever shorter requests, from the first within `most_tokens`. The results of the last turn always stay."""
    last_turn = max((place for place, message in enumerate(messages) if message.role == "assistant"), default=0)
    shown = list(messages)
    for place, message in enumerate(messages[:last_turn]):
        if message.role == "tool" and len(message.content) > len(LEFT_OUT):
            if (request := Request(messages=tuple(shown), tools=tools)).estimated_tokens <= most_tokens:
                yield request
                most_tokens = request.estimated_tokens * 3 // 4
            shown[place] = message.model_copy(update={"content": LEFT_OUT})
    yield Request(messages=tuple(shown), tools=tools)
