"""The same source as different editors save it."""

import pytest

from palm.analysis.context import context_of
from palm.domain.errors import ProjectError
from palm.mutants import seed_faults
from scopes import analysed

SOURCE = """\
// Größe in €
#define LIMIT \\
  9

int low(int v) { return v < LIMIT; }

int high(int v) {
  // über
  return v > 3;
}
"""
FORMS = {
    "plain": str.encode,
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "cp1252": lambda text: text.encode("cp1252"),
    "no final newline": lambda text: text.rstrip().encode(),
    "form feed": lambda text: text.replace("\n\n", "\n\f\n").encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_edit_and_its_faults_are_on_the_compilers_line(make_repository, form):
    base, head = ({"a.c": FORMS[form](text)} for text in (SOURCE, SOURCE.replace("v > 3", "v > 4")))
    with analysed(make_repository(base, head)) as run:
        assert [(each.name, each.first_line, each.changed_lines) for each in run.scope.functions] == [("high", 7, (9,))]
        faults = seed_faults(run.bench, run.scope.scanner, run.head, run.subject)
        assert {(mutant.line, mutant.before) for mutant in faults.mutants} == {(9, "  return v > 4;")}


@pytest.mark.parametrize("form", [form for form in FORMS if form != "plain"])
def test_saving_a_file_another_way_changes_no_function(make_repository, form):
    plain, other = {"a.c": SOURCE.encode()}, {"a.c": FORMS[form](SOURCE)}
    for base, head in ((plain, other), (other, plain)):
        with analysed(make_repository(base, head)) as run:
            assert run.causes == {}


def test_a_form_feed_does_not_shift_the_text_of_a_function_without_context(make_repository):
    with analysed(make_repository({"a.c": FORMS["form feed"](SOURCE)}), functions=["low"]) as run:
        unknown = run.scope.functions[0].model_copy(update={"id": "unknown"})
        assert context_of(run.scope.scanner, unknown).source == "int low(int v) { return v < LIMIT; }"


@pytest.mark.parametrize("name", ["a.c", "a.h"])
def test_utf16_is_refused_with_the_way_out(make_repository, name):
    files = {"a.c": f'#include "a.h"\n{SOURCE}', "a.h": "int low(int v);\n"}
    repository = make_repository(files | {name: files[name].encode("utf-16")})
    with pytest.raises(ProjectError, match=f"UTF-16.*'{name}'") as caught, analysed(repository, all=True):
        pass
    assert "as UTF-8" in caught.value.next_step
    assert "llvm_version" not in caught.value.next_step


def test_attributes_count_after_a_byte_order_mark(make_repository):
    attributes = "b.c linguist-vendored\r\n".encode("utf-8-sig")
    files = {".gitattributes": attributes, "a.c": SOURCE, "b.c": "int other(void) { return 1; }\n"}
    with analysed(make_repository(files), all=True) as run:
        assert set(run.causes) == {"low", "high"}
