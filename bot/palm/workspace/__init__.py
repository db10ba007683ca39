"""The folders in which palm works on one checkout."""

from palm.workspace.cache import Cache, digest, digest_file, digest_folder
from palm.workspace.files import is_open_to_others, remove_tree, write_atomically
from palm.workspace.folders import Workspace, checkout_cache, checkout_folder, hold_lock, open_workspace, results_folder

__all__ = [
    "Cache",
    "Workspace",
    "checkout_cache",
    "checkout_folder",
    "digest",
    "digest_file",
    "digest_folder",
    "hold_lock",
    "is_open_to_others",
    "open_workspace",
    "remove_tree",
    "results_folder",
    "write_atomically",
]
