"""A very small web framework."""
