"""The conversation with the model: bounded steps of tool calls, each attempt ending in a verification."""

from collections.abc import Sequence

from palm.fixing.baseline import Baseline
from palm.fixing.compaction import versions
from palm.fixing.draft import Draft
from palm.fixing.permissions import Permissions
from palm.fixing.record import Record
from palm.fixing.sources import Sources
from palm.fixing.suites import Suite
from palm.fixing.tools import Toolbox
from palm.fixing.values import Attempt, Suspect
from palm.fixing.verifying import Judgement, judge_targets, verify
from palm.llm.client import Client
from palm.llm.errors import NoReply
from palm.llm.messages import Message, Reply, ToolCall
from palm.llm.templates import Templates
from palm.repair.edits import EditRefused
from palm.repair.splitting import without_reasoning
from palm.retrieval import Searcher
from palm.workbench import Workbench

MOST_CALLS = 10
"""In one reply."""


class Agent:
    def __init__(
        self,
        bench: Workbench,
        client: Client,
        record: Record,
        sources: Sources,
        suite: Suite,
        baseline: Baseline,
        searcher: Searcher | None,
    ) -> None:
        self._settings, self._progress = bench.settings, bench.progress
        self._client, self._record, self._suite, self._baseline = client, record, suite, baseline
        self._templates = Templates(bench.settings.model_prompts)
        self._permissions = Permissions(bench.settings, baseline.run.failures)
        self.draft = Draft(sources.contents, self._permissions, bench.settings.fix_max_lines)
        self._toolbox = Toolbox(self.draft, searcher, self._run_tests)
        self._messages: list[Message] = []
        self._last_test: tuple[dict[str, bytes], str] | None = None
        self.attempts: list[Attempt] = []
        self.stopped: NoReply | None = None

    def repair(self, suspects: Sequence[Suspect]) -> Judgement | None:
        """The judgement of the attempt that held, whose edits are in `draft`."""
        limits = {"editable": self._permissions.description, "settings": self._settings}
        self._say(Message(role="system", content=self._templates.render("fix_system", **limits)))
        prompt = self._templates.render("fix_task", failures=self._baseline.targets, suspects=suspects)
        for number in range(1, self._settings.fix_attempts + 1):
            self._progress.stage(f"Repairing, attempt {number}")
            self._say(Message(role="user", content=prompt))
            explanation = self._converse()
            if self.stopped and not self.draft.replacements:
                break
            judgement = verify(self._suite, self._baseline, self.draft.replacements, self._settings.fix_reruns)
            self.attempts.append(Attempt(explanation=explanation, rejection=judgement.rejection))
            self._record.add("attempt", rejection=judgement.rejection, patch=self.draft.patch.decode(errors="replace"))
            if not judgement.rejection:
                return judgement
            if self.stopped:
                break
            prompt = self._templates.render("fix_result", judgement=judgement, is_final=True)
        return None

    def _converse(self) -> str:
        """The model's closing words, if it comes to them."""
        for _ in range(self._settings.fix_steps):
            try:
                reply = self._ask()
            except NoReply as failure:
                self.stopped = failure
                break
            self._say(reply.as_message())
            if not reply.tool_calls:
                return without_reasoning(reply.text).strip()
            for place, call in enumerate(reply.tool_calls):
                self._say(Message(role="tool", content=self._call(call, place), tool_call_id=call.id))
            self.draft.end_turn()
        return ""

    def _ask(self) -> Reply:
        fitting = versions(self._messages, self._toolbox.tools, self._settings.fix_prompt_tokens)
        request, reply = self._client.ask_fitting(fitting)
        left_out = [place for place, sent in enumerate(request.messages) if sent != self._messages[place]]
        self._record.compacted_requests += bool(left_out)
        estimate = request.estimated_tokens + reply.estimated_tokens
        self._record.add("request", left_out=left_out, estimated_tokens=estimate, usage=reply.usage.model_dump())
        return reply

    def _call(self, call: ToolCall, place: int) -> str:
        self._record.tool_calls[call.name[:40]] += 1
        try:
            if place >= MOST_CALLS:
                raise EditRefused(f"One reply may hold {MOST_CALLS} calls.")
            return self._toolbox.call(call)
        except EditRefused as refusal:
            self._record.refused_tool_calls += 1
            return f"Refused. {refusal}"

    def _run_tests(self) -> str:
        if self._last_test is None or self._last_test[0] != self.draft.replacements:
            result = self._suite.run(self.draft.replacements, self._baseline.targets)
            text = self._templates.render("fix_result", judgement=judge_targets(result, self._baseline), is_final=False)
            self._last_test = self.draft.replacements, text
        return self._last_test[1]

    def _say(self, message: Message) -> None:
        self._messages.append(message)
        self._record.add("message", **message.wire())
