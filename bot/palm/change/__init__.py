"""What differs between the base and the checkout, and private copies of both. The checkout is only read."""

from palm.change.copies import copy_base, copy_head, fingerprints
from palm.change.diff import find_change
from palm.change.git import Git, open_repository
from palm.change.settings_file import settings_for

__all__ = ["Git", "copy_base", "copy_head", "find_change", "fingerprints", "open_repository", "settings_for"]
