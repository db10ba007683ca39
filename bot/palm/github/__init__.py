"""The bot: from a workflow's event to a comment, a commit or a follow-up pull request."""
