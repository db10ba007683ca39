"""Seeded damage to a sample, for testing that a parser reads or refuses whatever it gets."""

import os
import random
import re

from palm.domain.errors import InputError

ROUNDS = int(os.environ.get("TEST_DAMAGE_ROUNDS", "300"))
STRANGERS = [*"[]{}()<>:;,|~@#*&!=\"'`\\\n\t\0é", "", "-1", "0", "1e999", "9" * 30, "²", "nan"]


def damaged(sample):
    """Copies in which a few words or lines are replaced, repeated, moved or dropped."""
    chance = random.Random(1)
    for _ in range(ROUNDS):
        pieces = re.findall(r"\w+|\W", sample) if chance.random() < 0.7 else sample.splitlines(keepends=True)
        for _ in range(chance.randrange(1, 4)):
            start = chance.randrange(len(pieces))
            pieces[start : start + chance.randrange(3)] = [chance.choice(chance.choice([pieces, STRANGERS]))]
        yield "".join(pieces)


def share_read(read, sample, refusal=InputError):
    """Any other exception than the refusal fails the test, and names the input."""
    accepted = 0
    for text in damaged(sample):
        try:
            accepted += bool(read(text))
        except refusal:
            continue
        except Exception as error:
            error.add_note(repr(text))
            raise
    return accepted / ROUNDS
