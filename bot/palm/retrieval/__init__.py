"""Search Python, C and C++ by meaning. Its libraries are an optional extra, and are imported only when it is used."""

from palm.retrieval.opening import Unavailable, index_status, open_index
from palm.retrieval.values import Hit, Searcher, Status

__all__ = ["Hit", "Searcher", "Status", "Unavailable", "index_status", "open_index"]
