"""palm's own comments on one pull request."""

from dataclasses import dataclass

from palm.domain.dismissal import Dismissals
from palm.domain.errors import InputError
from palm.github.api import Api
from palm.github.markers import Marker, ReplyMarker, ResultMarker, marker_of, with_marker
from palm.github.payloads import Comment


@dataclass(frozen=True)
class Posted:
    comment: Comment
    marker: ResultMarker


@dataclass(frozen=True)
class Conversation:
    """Each question asks GitHub afresh, because other runs and people write here while palm works."""

    api: Api
    number: int
    login: str

    def result(self) -> Posted | None:
        results = (Posted(comment, marker) for comment, marker in self._own() if isinstance(marker, ResultMarker))
        return next(results, None)

    def dismissals(self) -> Dismissals:
        replies = (marker for _, marker in self._own() if isinstance(marker, ReplyMarker))
        return Dismissals(names=tuple(dict.fromkeys(name for reply in replies for name in reply.dismissed)))

    def post_result(self, marker: ResultMarker, text: str) -> Comment:
        """Updates the one comment that holds results, or adds it."""
        body = with_marker(marker, text)
        posted = self.result()
        if posted is None:
            added = self._add(body)
            posted = self.result()
            if posted is None or posted.comment.id == added.id:
                return added
            # Another run added its comment in the same moment, and the older comment stays.
            self.api.delete_comment(added)
            if posted.marker.run > marker.run:
                return posted.comment
        return posted.comment if posted.comment.body == body else self.api.edit_comment(posted.comment, body)

    def reply(self, command: Comment, text: str, dismissed: tuple[str, ...] = ()) -> None:
        """A command has one reply, however often its job runs."""
        for comment, marker in self._own():
            if isinstance(marker, ReplyMarker) and marker.to == command.id:
                kept = ReplyMarker(to=command.id, dismissed=dismissed or marker.dismissed)
                self.api.edit_comment(comment, with_marker(kept, text))
                return
        self._add(with_marker(ReplyMarker(to=command.id, dismissed=dismissed), text))

    def _add(self, body: str) -> Comment:
        added = self.api.add_comment(self.number, body, self.login)
        if added.user and added.user.login != self.login:
            raise InputError(
                f"palm's comment appeared under `{added.user.login}`, so the next run will not know it for its own.",
                f"Set the input `bot_login: {added.user.login}`.",
            )
        return added

    def _own(self) -> list[tuple[Comment, Marker | None]]:
        """Anyone can write a marker, so the author counts too."""
        comments = self.api.comments(self.number)
        return [(one, marker_of(one.body)) for one in comments if one.user and one.user.login == self.login]
