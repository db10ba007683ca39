"""Write the check that a call throws."""

import re

from palm.engines.search.declarations import Declarations
from palm.engines.search.literals import text_literal
from palm.engines.search.script import Script


def exception_name(declarations: Declarations, thrown: str, script: Script) -> str:
    """The nearest type that a test can name."""
    record = declarations.records.get(thrown)
    if record and record.header in declarations.headers:
        script.needs.append(record.header)
        return thrown
    is_nameable = re.fullmatch(r"std::[a-z]\w*|int|char const\*", thrown)
    return thrown if is_nameable else "std::exception"


def check_throw(script: Script, call: str, exception: str, message: bytes) -> None:
    """`message` is what to find in the exception's own, if anything."""
    framework = script.framework
    if not message:
        script.expect(framework.throws, call, exception)
        return
    error = script.fresh("error")
    found = f"std::string({error}.what()).find({text_literal(message)})"
    script.lines += [
        "try {",
        f"  {call};",
        "  " + framework.fail.format(reason='"nothing was thrown"'),
        f"}} catch (const {exception}& {error}) {{",
        "  " + script.assertion(framework.unequal, found, "std::string::npos"),
        "}",
    ]
