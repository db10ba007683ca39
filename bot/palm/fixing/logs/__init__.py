"""Read the failures in what pytest, GoogleTest, ctest and the sanitizers print, or in JUnit XML."""

from palm.fixing.logs.reading import failures_in, read_log
from palm.fixing.logs.settling import settle

__all__ = ["failures_in", "read_log", "settle"]
