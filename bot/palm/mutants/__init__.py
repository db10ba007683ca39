"""Small faults, seeded into the functions in scope and switched on one at a time in a single build."""

from palm.mutants.seeding import seed_faults

__all__ = ["seed_faults"]
