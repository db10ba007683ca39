"""What a run asked of a language model."""

from collections.abc import Sequence

from palm.domain.value import Value


class ModelUsage(Value):
    """Token counts are the provider's own. Where it left one out, the total is None and never a guess."""

    model: str
    requests: int = 0
    """Sent in this run, retries included."""
    cached_replies: int = 0
    pending_requests: int = 0
    """Written to a batch file, and not answered yet."""
    input_tokens: int | None = 0
    cached_input_tokens: int | None = 0
    output_tokens: int | None = 0
    cost: float | None = None
    """In the currency of the configured prices; None without them."""
    estimated_tokens: int = 0
    """palm's own estimate from the length of the same prompts and replies."""
    seconds: float = 0.0
    """Spent waiting for replies, summed over requests."""
    stopped_by: str = ""


def total_usage(usages: Sequence[ModelUsage]) -> ModelUsage | None:
    """A figure that one of them lacks is unknown in the total."""
    if not usages:
        return None
    counted = ModelUsage.model_fields.keys() - {"model", "stopped_by"}
    figures = {name: [getattr(usage, name) for usage in usages] for name in counted}
    totals = {name: None if None in each else sum(each) for name, each in figures.items()}
    return usages[0].model_copy(update=totals | {"stopped_by": max(usage.stopped_by for usage in usages)})
