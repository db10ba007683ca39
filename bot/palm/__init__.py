"""palm writes, verifies and delivers unit tests for the C and C++ functions that a pull request changes."""
