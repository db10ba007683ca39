"""Build candidates into test programs, run them, and read their results and coverage."""
