"""The ways in which a request ends without a reply."""

from palm.domain.errors import ServiceError


class NoReply(ServiceError):
    """This request has no reply. Unless it is a `Stopped`, other requests may still get one."""


class PromptTooLong(NoReply):
    def __init__(self) -> None:
        super().__init__("The prompt does not fit the model's context.", "Use a model with a larger context.")


class ReplyPending(NoReply):
    def __init__(self) -> None:
        super().__init__("The request waits in the batch file.", "Pass its answer with --llm-batch-answers.")


class TransientFault(NoReply):
    """Sending the same request again may work. `billed` says that the provider may have done the work."""

    def __init__(self, cause: str, *, retry_after: float | None = None, billed: bool = False) -> None:
        super().__init__(cause, "Check the endpoint and run palm again; replies so far are kept.")
        self.retry_after = retry_after
        self.billed = billed


class Stopped(NoReply):
    """Nothing more is sent in this run. `name` is what the report shows as the reason."""

    def __init__(self, name: str, cause: str, next_step: str) -> None:
        super().__init__(cause, next_step)
        self.name = name


class BudgetSpent(Stopped):
    """One of the user's own limits was reached, which is no fault."""


class OutOfTime(BudgetSpent):
    """The one limit that does not last, since each subject has its own share of the time."""

    def __init__(self) -> None:
        super().__init__("time_budget", "The time ran out before the model was done.", "Raise --time-budget.")
