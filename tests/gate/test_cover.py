from hypothesis import given, settings
from hypothesis import strategies as st

from palm.gate.cover import Offer, cover

WORTH = {gain: 1 + gain % 3 for gain in range(100)}
OFFERS = st.lists(
    st.builds(Offer, st.sampled_from("fgh"), st.frozensets(st.integers(0, 14), max_size=6), st.sampled_from([1, 2, 5])),
    max_size=20,
)


def gains(offers):
    return {gain for offer in offers for gain in offer.gains}


@settings(derandomize=True, deadline=None)
@given(OFFERS)
def test_the_cover_loses_nothing_and_holds_nothing_spare(offers):
    chosen = cover(offers, WORTH, None)
    assert gains(chosen) == gains(offers)
    for offer in chosen:
        assert offer.gains - gains(other for other in chosen if other is not offer)


@settings(derandomize=True, deadline=None)
@given(OFFERS, st.integers(1, 5))
def test_a_limit_only_cuts_the_end_off(offers, most):
    assert cover(offers, WORTH, most) == cover(offers, WORTH, None)[:most]


def test_every_function_is_served_before_a_richer_one_gets_more():
    rich = [Offer("rich", frozenset(range(start, start + 5)), 1) for start in range(0, 60, 5)]
    poor = [Offer("poor", frozenset([gain]), 1) for gain in (90, 93)]
    order = [offer.function for offer in cover([*rich, *poor], WORTH, None)]
    assert order == ["rich", "poor", *["rich"] * 8, "poor", *["rich"] * 3]


def test_a_long_test_gives_way_when_a_short_one_does_all_that_it_is_needed_for():
    broad = Offer("f", frozenset(range(12)), 2)
    others = [Offer("f", frozenset({*range(start, start + 4), 20 + start}), 1.5) for start in (0, 4, 7)]
    short = Offer("f", frozenset([11]), 1)
    assert set(cover([broad, *others, short], WORTH, None)) == {*others, short}
