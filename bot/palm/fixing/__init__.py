"""`palm fix`: from failing tests to a diagnosis, and with a model to a small verified patch."""
