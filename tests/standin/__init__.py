"""A stand-in for GitHub on the loopback interface, backed by real git repositories."""
