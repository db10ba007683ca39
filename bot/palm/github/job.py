"""What every part of the bot needs from the job that it runs in."""

import functools
import traceback
from contextlib import AbstractContextManager
from dataclasses import dataclass

from palm.domain.errors import InputError, PalmError
from palm.github.api import Api
from palm.github.clone import Clone, open_clone
from palm.github.conversation import Conversation
from palm.github.refusal import Refusal
from palm.github.runner import Runner, Variables
from palm.github.transport import Transport
from palm.settings import SETTINGS_FILE, Settings, load_settings


@dataclass
class Job:
    """`settings` come from the workflow and the base branch, never from the pull request."""

    variables: Variables
    runner: Runner
    settings: Settings
    trusted_file: bytes | None = None

    def trust(self, ref: str) -> None:
        self.trusted_file = self.api.file(SETTINGS_FILE, ref)
        try:
            self.settings = load_settings(file=self.trusted_file, trusted_file=self.trusted_file)
        except InputError as error:
            # Otherwise palm could not check the pull request that mends the file.
            self.warn(f"The base branch's settings are ignored. {error.cause}")
            self.trusted_file = None

    def warn(self, text: str) -> None:
        self.runner.annotate("warning", text)

    def explain(self, failure: Exception) -> PalmError:
        """The container's files go with it, so a bug's traceback belongs in the job's log."""
        if isinstance(failure, PalmError):
            return failure
        cause = f"palm failed unexpectedly ({type(failure).__name__})."
        next_step = f"Please report this bug, with the log of `{self.variables.run_url(self.variables.run_id)}`."
        return PalmError(cause, next_step, "".join(traceback.format_exception(failure)))

    def report_error(self, error: PalmError) -> None:
        """The check stays green, unless the user has asked otherwise."""
        if isinstance(error, Refusal):
            self.runner.annotate("notice", f"{error.cause} {error.next_step}")
        else:
            self.runner.fail(error, fatal=self.settings.fail_on != "never")

    @functools.cached_property
    def api(self) -> Api:
        return Api(Transport(self.variables.api_url, self._token), self.variables.repository)

    @functools.cached_property
    def withholds_memory_errors(self) -> bool:
        choice = self.settings.memory_errors
        return choice == "withhold" or (choice == "auto" and not self.api.repository().private)

    def conversation(self, number: int) -> Conversation:
        return Conversation(self.api, number, self._login)

    def clone(self) -> AbstractContextManager[Clone]:
        return open_clone(self.settings.cache_dir, f"{self.variables.repository_url}.git", self._token)

    @functools.cached_property
    def _login(self) -> str:
        return self.settings.bot_login or self.api.own_login()

    @property
    def _token(self) -> str:
        if self.settings.github_token is None:
            raise InputError("There is no GitHub token.", "Set the input `github_token` to `${{ github.token }}`.")
        return self.settings.github_token.get_secret_value()
