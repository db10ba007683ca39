"""Ask a header for those of its optional parts that a test uses."""

import re
from collections.abc import Iterable, Sequence

from palm.domain.api import Header
from palm.domain.candidate import Include


def with_opt_ins(includes: Sequence[Include], headers: Iterable[Header], code: str) -> tuple[Include, ...]:
    words = set(re.findall(r"\w+", code))
    macros = tuple(one.macro for header in headers for one in header.opt_ins if not words.isdisjoint(one.names))
    first = next((include for include in includes if not include.system), None)
    return tuple(one.model_copy(update={"macros": macros}) if one is first else one for one in includes)
