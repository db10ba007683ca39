"""The C++ file through which the runtime calls a library."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from palm.engines.search.catalog import Catalog
from palm.engines.search.declarations import Declarations
from palm.engines.search.operations import ARGUMENTS
from palm.engines.search.script import standard_includes
from palm.engines.search.shapes.objects import ObjectType
from palm.testcode.compose import include_block

_ALWAYS_NEEDED = "std::move std::strcpy uint8_t std::string std::make_unique"


@dataclass(frozen=True)
class ThunkFile:
    """Each thunk is on one line, so an error names its operation."""

    text: str
    operations_by_line: dict[int, frozenset[int]]


def write_thunks(
    catalog: Catalog, declarations: Declarations, api_header: str, usable: Set[int], variables: Sequence[str]
) -> ThunkFile:
    """`declarations` are those of the commit that is being built, where headers may have other names."""
    operations = {index: catalog.operations[index] for index in sorted(usable)}
    needs = {
        index: declarations.translate(operation.needs, catalog.declarations) for index, operation in operations.items()
    }
    all_needs = [*(need for own in needs.values() for need in own), *variables]

    def users(need: str) -> frozenset[int]:
        return frozenset(index for index, own in needs.items() if need in own)

    paths = declarations.header_paths(all_needs)
    blocks = [(f"#define {opt_in.macro}", frozenset[int]()) for opt_in in declarations.opt_ins]
    blocks += [(include_block(declarations.includes_for(path)), users(path)) for path in paths]
    blocks += [(helper, users(helper)) for helper in declarations.helpers(all_needs)]
    definitions = {index: operation.definitions() for index, operation in operations.items()}
    for definition in dict.fromkeys(filter(None, definitions.values())):
        blocks.append((definition, frozenset(index for index, own in definitions.items() if own == definition)))
    for index, operation in operations.items():
        thunk = f"static void palm_thunk{index}(const PalmValue* {ARGUMENTS}) {{ {operation.thunk()} }}"
        blocks.append((thunk, frozenset([index])))
    table = ", ".join(
        f"palm_thunk{index}" if index in usable else "nullptr" for index in range(len(catalog.operations))
    )
    blocks.append((f'extern "C" const PalmThunk palm_thunks[] = {{{table}}};', frozenset()))
    blocks += _converter(catalog, usable)

    system = include_block(standard_includes(_ALWAYS_NEEDED + "".join(text for text, _ in blocks)))
    opening = f"{system}\n#include <new>\n{api_header.replace('#pragma once', '')}"
    lines: dict[int, frozenset[int]] = {}
    line = opening.count("\n") + 2
    for text, owners in blocks:
        end = line + text.count("\n") + 1
        lines |= dict.fromkeys(range(line, end), owners)
        line = end
    return ThunkFile("\n".join([opening, *(text for text, _ in blocks)]) + "\n", lines)


def _converter(catalog: Catalog, usable: Set[int]) -> list[tuple[str, frozenset[int]]]:
    """From what a call produced to what a parameter wants: out of a smart pointer, and up to a base class."""
    wanted = {type for index in usable for type in catalog.operations[index].domain.object_types()}
    producers: dict[ObjectType, set[int]] = {}
    for index in sorted(usable):
        if product := catalog.operations[index].product:
            producers.setdefault(product, set()).add(index)
    blocks = [('extern "C" void* palm_convert(void* object, int from, int to) {', frozenset[int]())]
    for source, owners in producers.items():
        for number in sorted(wanted):
            target = catalog.types[number]
            needs_cast = source.is_smart or (source.name != target.name and target.name in catalog.objects.records)
            if source != target and needs_cast and catalog.objects.converts(source, target):
                pointer = f"static_cast<{source.stored_as}*>(object)"
                pointer = f"palm_thunk::content(*{pointer})" if source.is_smart else pointer
                condition = f"from == {catalog.objects.number(source)} && to == {number}"
                blocks.append((f"  if ({condition}) return static_cast<{target.name}*>({pointer});", frozenset(owners)))
    return [*blocks, ("  return object;\n}", frozenset())]
