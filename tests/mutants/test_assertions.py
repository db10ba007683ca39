import pytest

from palm.mutants import seed_faults
from palm.mutants.assertions import assertions_in
from scopes import analysed


def conditions(body):
    return [one.condition for one in assertions_in("a.c", f"void f(void) {{\n{body}\n}}".encode())]


@pytest.mark.parametrize(
    ("statement", "condition"),
    [
        ("assert(a < b);", "a < b"),
        ("lib_assert(a->n > 0);", "a->n > 0"),
        ("if (a) LIB_ASSERT( a->next ); else return;", "a->next"),
        ("LIB_ASSERT_MSG(at[1] != ',', \"a, b)\");", "at[1] != ','"),
        ('configASSERT("count is positive", count > 0);', "count > 0"),
        ('DCHECK(!items.empty() && "pop(); on empty");', '!items.empty() && "pop(); on empty"'),
        ("assert(a && // first\r\n       b);", "a && b"),
        ("#if X\nassert(1'000 >= strlen(a));\n#endif", "1'000 >= strlen(a)"),
    ],
)
def test_an_assertion_is_found_however_it_is_written(statement, condition):
    assert conditions(statement) == [condition]


@pytest.mark.parametrize(
    "text",
    [
        "// ; assert(a);",
        "/* x;\n assert(a); */",
        'puts("; assert(a);");',
        'puts(R"(\n; assert(a);)");',
        "#define CHECKED(a) do { \\\n assert(a); } while (0)",
        'static_assert(N > 0, "n");',
        "LIB_STATIC_ASSERT(N > 0);",
        "void lib_assert(int holds);",
        "assert_valid(item);",
        "ASSERT_EQ(a, 0);",
        "return assert(a), b;",
        "assert(a",
        "cs_assert(0);",
        "reset_assert(chip->line);",
        "RESET_DEASSERT(line);",
        "BoundCheck(at < 3);",
        "assert(pop(queue));",
        "assert(--left > 0);",
        "assert((a = b) != 0);",
    ],
)
def test_what_cannot_be_checked_again_is_left_alone(text):
    assert conditions(text) == []


def test_one_that_only_a_debug_build_compiles_costs_no_fault(make_repository):
    source = """
#define TAKE_ASSERT(condition)
TAKE_ASSERT(sizeof(int) > 1);
int take(int count) {
  TAKE_ASSERT(count < debug_limit); if (count > 5) return 5;
  TAKE_ASSERT(count >= 0);TAKE_ASSERT(count != 3);return count + 1;
}
"""

    def seeded(text):
        with analysed(make_repository({"take.c": text, "take.h": "int take(int count);\n"}), all=True) as run:
            return seed_faults(run.bench, run.scope.scanner, run.head, run.subject)

    faults, plain = seeded(source), seeded(source.replace("ASSERT", "IGNORE"))
    assert [(one.line, one.text) for one in faults.assertions] == [(6, "count >= 0"), (6, "count != 3")]
    assert len(faults.mutants) == len(plain.mutants) > 0
