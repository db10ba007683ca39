"""An answer of no to a person's command."""

from palm.domain.errors import InputError


class Refusal(InputError):
    """It becomes a reply, and is no failure of palm's."""
