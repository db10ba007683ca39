"""The only place that starts a process."""

from palm.sandbox.command import Command, Completed, Limit
from palm.sandbox.confined import Sandbox
from palm.sandbox.process import Session, Stopped
from palm.sandbox.trusted import run_trusted

__all__ = ["Command", "Completed", "Limit", "Sandbox", "Session", "Stopped", "run_trusted"]
