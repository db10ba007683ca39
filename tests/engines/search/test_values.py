import random
import subprocess

import pytest

from palm.domain.api import Parameter, Type
from palm.engines.search.literals import character_literal, string_literal
from palm.engines.search.plainness import own_cost
from palm.engines.search.roles import pair_lengths
from palm.engines.search.sequence import Domain, Kind
from palm.engines.search.simpler_values import joint_changes, simpler_values

INT = Type(kind="integer", spelling="int", canonical="int", bits=32, signed=True)
SIZE = Type(kind="integer", spelling="size_t", canonical="unsigned long", bits=64)


def pointer(element, const=False):
    target = element.model_copy(update={"const": const})
    return Type(kind="pointer", spelling=f"{element.spelling} *", canonical=f"{element.canonical} *", element=target)


CHAR = Type(kind="char", spelling="char", canonical="char", bits=8, signed=True)
TEXT, ROOM = pointer(CHAR, const=True), pointer(CHAR)


def test_a_compiler_reads_every_literal_as_the_bytes_it_was_made_from(tmp_path):
    chance = random.Random(7)
    pieces = [b"\0", b"?", b"??/", b'"', b"\\", b')"', b"\xff", b"\x01", b"a", b"F", b"7", b"\n", b"x" * 13]
    texts = [b"".join(chance.choices(pieces, k=chance.randrange(7))) for _ in range(300)]
    writes = "".join(f"put({string_literal(text)});\n" for text in texts)
    writes += "".join(f"put(std::string(1, {character_literal(byte)}));\n" for byte in range(256))
    put = 'void put(const std::string& s) { for (unsigned char c : s) std::printf("%02x", c); std::puts(""); }'
    (tmp_path / "main.cpp").write_text(f"#include <cstdio>\n#include <string>\n{put}\nint main() {{\n{writes}}}\n")

    subprocess.run(["g++", "-std=c++14", "-Wall", "-Werror", "main.cpp"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, check=True).stdout

    assert [bytes.fromhex(line) for line in printed.splitlines()] == [*texts, *(bytes([b]) for b in range(256))]


@pytest.mark.parametrize(
    ("parameters", "pairs"),
    [
        ({"source": TEXT, "dest": ROOM, "inputSize": INT, "maxOutputSize": INT}, {2: 0, 3: 1}),
        ({"dst": ROOM, "src": TEXT, "srcSize": INT, "dstCapacity": INT}, {2: 1, 3: 0}),
        ({"n": INT, "values": pointer(INT, const=True)}, {0: 1}),
        ({"first": TEXT, "last": TEXT}, {1: 0}),
        ({"number": INT, "out": ROOM, "size": SIZE}, {2: 1}),
        ({"text": TEXT, "count": INT}, {}),
        ({"out": ROOM, "max": INT}, {1: 0}),
        ({"out": ROOM, "max_words": INT}, {}),
        ({"values": pointer(INT), "max_values": INT}, {1: 0}),
        ({"values": pointer(INT), "max": INT, "count": INT}, {2: 0}),
        ({"text": TEXT, "offset": SIZE}, {}),
        ({"text": TEXT, "bytes": pointer(SIZE)}, {}),
    ],
)
def test_a_length_is_paired_with_the_buffer_that_it_measures(parameters, pairs):
    listed = [Parameter(name=name, type=type) for name, type in parameters.items()]
    rows = [
        index for index, one in enumerate(listed) if one.type.element and one.type.element.canonical != "unsigned long"
    ]
    assert pair_lengths(listed, rows) == pairs


def test_simpler_values_stay_in_their_domain():
    chance = random.Random(3)
    for _ in range(300):
        low = chance.choice([0, -128, 3])
        numbers = Domain(Kind.INTEGER, low, low + chance.choice([1, 255, 2**31]), preferred=(2, 0, -1))
        assert all(numbers.low <= n <= numbers.high for n in simpler_values(numbers, chance.randint(low, numbers.high)))
        texts = Domain(Kind.TEXT, chance.randrange(4), 4 + chance.randrange(30))
        text = bytes(chance.randrange(1, 256) for _ in range(chance.randint(texts.low, texts.high)))
        assert all(texts.low <= len(t) <= texts.high and b"\0" not in t for t in simpler_values(texts, text))


@pytest.mark.parametrize(
    ("plain", "odd"), [(b"abc", b"q"), (b"2.5", b"2."), (b'{"a":2}', b'{"":2}'), (b"a b", b"a\x01b")]
)
def test_natural_text_costs_less(plain, odd):
    assert own_cost(Domain(Kind.TEXT, 0, 99), plain) < own_cost(Domain(Kind.TEXT, 0, 99), odd)


@pytest.mark.parametrize(
    ("hollow", "filled"), [(b"<!---->", b"<!--a-->"), (b'{"at":"/"}', b'{"at":"/a"}'), (b"0x", b"0x2")]
)
def test_a_hollow_text_gives_way_to_a_filled_one(hollow, filled):
    domain = Domain(Kind.TEXT, 0, 100)
    assert filled in simpler_values(domain, hollow)
    assert own_cost(domain, filled) < own_cost(domain, hollow)


def test_a_letter_that_two_texts_share_changes_in_both():
    assert [b'{"A":2}', b"/a"] in joint_changes([b'{"K":2}', b"/k"])


@pytest.mark.parametrize(("stand_in", "natural"), [(b"VERSION 1a2", b"VERSION 1.2"), (b"a#65;", b"&#65;")])
def test_a_letter_that_the_code_skips_gives_way_to_the_usual_mark(stand_in, natural):
    domain = Domain(Kind.TEXT, 0, 100)
    assert natural in simpler_values(domain, stand_in)
    assert own_cost(domain, natural) < own_cost(domain, stand_in)
