"""Test source text: what differs between frameworks, and how candidates become one file."""
