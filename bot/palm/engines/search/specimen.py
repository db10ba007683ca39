"""A sequence with all that is known of it, as the distiller hands it on."""

from dataclasses import dataclass

from palm.domain.function import Function
from palm.engines.search.appraisal import Appraisal
from palm.engines.search.closings import Closing
from palm.engines.search.encoded_inputs import EncodedInput
from palm.engines.search.error_codes import ErrorCode
from palm.engines.search.outcome import Outcome
from palm.engines.search.preconditions import Preconditions
from palm.engines.search.round_trips import RoundTrip
from palm.engines.search.sequence import Calls


@dataclass(frozen=True)
class Specimen:
    """A sequence that is ready to be written as a test. `keys` are the observations to assert on."""

    calls: Calls
    outcome: Outcome
    keys: tuple[str, ...]
    function: Function
    edges: frozenset[int]
    caught: frozenset[int]
    oddness: int
    is_direct: bool
    """Whether its last call is of `function` itself."""
    is_unfit: bool
    """Whether a maintainer would rather leave a line untested than merge it."""
    appraisal: Appraisal
    restorers: Calls
    """They follow its last call, and put global settings back."""
    closing: Closing | None
    round_trip: RoundTrip | None
    """It stands in for the checks of its last call's result and output."""
    encoded_input: EncodedInput | None
    """It stands in for the bytes that its last call decodes."""
    error_code: ErrorCode | None
    """It stands in for the check of its last call's result."""
    preconditions: Preconditions
    shows_the_change: bool
    """Whether it is a finding's reproducer."""
    unheeded: frozenset[int]
    """The conditions that it meets, and that could go the other way without its checks noticing."""
