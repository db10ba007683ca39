"""One client for every OpenAI-compatible endpoint, with its budget, reply cache and batch files."""
