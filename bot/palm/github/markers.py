"""The hidden first line of each of palm's comments, which is all the state that the bot keeps."""

import json
import re
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from palm.domain.errors import InputError
from palm.domain.value import Value

FORMAT_VERSION = 1
OPENING = "<!-- palm "
_LINE = re.compile(re.escape(OPENING) + r"v(\d{1,9}) (.*) -->")


class ResultMarker(Value):
    """Binds the comment to the commit that was tested and to the patch in one run's artifact."""

    kind: Literal["result"] = "result"
    head: str
    run: int
    digest: str
    """Empty where there are no tests."""
    applied: str = ""
    """The commit that `/palm apply` made."""


class ReplyMarker(Value):
    """Dismissals live in replies, which are only ever added, so that two runs at once cannot lose one."""

    kind: Literal["reply"] = "reply"
    to: int
    dismissed: tuple[str, ...] = ()


Marker = ResultMarker | ReplyMarker
_MARKERS: TypeAdapter[Marker] = TypeAdapter(Annotated[Marker, Field(discriminator="kind")])


def with_marker(marker: Marker, text: str) -> str:
    data = json.dumps(marker.model_dump(), separators=(",", ":")).replace(">", r"\u003e").replace("@", r"\u0040")
    return f"{OPENING}v{FORMAT_VERSION} {data} -->\n{text}"


def marker_of(body: str) -> Marker | None:
    """Only the first line counts, since the project's text can appear on any other."""
    match = _LINE.fullmatch(body.partition("\n")[0].rstrip())
    if match is None:
        return None
    if int(match[1]) > FORMAT_VERSION:
        raise InputError(
            "A newer palm has commented on this pull request.", "Upgrade palm in the workflow, or delete that comment."
        )
    try:
        return _MARKERS.validate_json(match[2])
    except ValidationError:
        return None
