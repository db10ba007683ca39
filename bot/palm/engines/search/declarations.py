"""How a test gets to see a function or type: through a header, or by declaring it where no header serves."""

from collections.abc import Iterable

from palm.domain.api import Api, Callable, Constant, Type
from palm.domain.candidate import Include


class Declarations:
    """A need is a header's path, or the text of a declaration."""

    def __init__(self, api: Api) -> None:
        self.headers = {header.path: header for header in api.headers if header.valid_cxx}
        self.records = {record.name: record for record in api.records}
        self.enumerations = {enumeration.name: enumeration for enumeration in api.enumerations}
        self.opt_ins = [opt_in for header in self.headers.values() for opt_in in header.opt_ins]

    def is_visible(self, constant: Constant) -> bool:
        return (constant.header in self.headers and not self.needs_a_macro(constant.name)) or constant.is_standard_code

    def needs_a_macro(self, name: str) -> bool:
        return any(name.rpartition("::")[2] in opt_in.names for opt_in in self.opt_ins)

    def is_public(self, header: str | None) -> bool:
        return header not in self.headers or self.headers[header].public

    def for_callable(self, callable: Callable) -> list[str]:
        types = [callable.result, *(parameter.type for parameter in callable.parameters)]
        needs = [need for type in types for need in self.for_type(type)]
        if callable.header in self.headers:
            return [callable.header, *needs]
        return needs if callable.owner else [*needs, _prototype(callable)]

    def for_type(self, type: Type) -> list[str]:
        return [need for part in type.parts() for need in self.for_name(part.canonical)]

    def for_name(self, name: str) -> list[str]:
        if record := self.records.get(name):
            if record.header in self.headers:
                return [record.header]
            tag = name.removeprefix("struct ")
            if not record.complete:
                return [_in_namespace(tag, "struct {};")]
            if record.header is None:
                return []
            inner = [
                need for field in record.fields if field.type.kind != "pointer" for need in self.for_type(field.type)
            ]
            fields = "".join(f"  {declaration(field.type, field.name)};\n" for field in record.fields)
            return [*inner, f"struct {tag} {{\n{fields}}};"]
        if enumeration := self.enumerations.get(name):
            if enumeration.header in self.headers:
                return [enumeration.header]
            if name.startswith("std::"):
                return []
            values = ", ".join(f"{c.name.rpartition('::')[2]} = {c.value}" for c in enumeration.constants)
            keyword = "enum class" if enumeration.scoped else "enum"
            return [_in_namespace(name.removeprefix("enum "), f"{keyword} {{}} {{{{ {values} }}}};")]
        return []

    def header_paths(self, needs: Iterable[str]) -> list[str]:
        """Leaves out the headers that another one brings along."""
        paths = [need for need in dict.fromkeys(needs) if need in self.headers]
        for path in reversed(paths.copy()):
            if any(other != path and path in self.headers[other].includes for other in paths):
                paths.remove(path)
        return paths

    def includes(self, needs: Iterable[str]) -> list[Include]:
        return [include for path in self.header_paths(needs) for include in self.includes_for(path)]

    def includes_for(self, path: str) -> list[Include]:
        header = self.headers[path]
        first = [
            Include(spelling=operand[1:-1], system=operand[0] == "<", extern_c=header.needs_extern_c)
            for operand in header.prerequisites
        ]
        return [*first, Include(spelling=header.spelling, extern_c=header.needs_extern_c)]

    def translate(self, needs: Iterable[str], origin: "Declarations") -> list[str]:
        """Another commit's needs, without the headers that this one lacks."""
        return [need for need in needs if need in self.headers or need not in origin.headers]

    def helpers(self, needs: Iterable[str]) -> list[str]:
        return [need for need in dict.fromkeys(needs) if need not in self.headers]

    def spelled_without_headers(self, callable: Callable) -> Callable:
        """The callable with its typedefs resolved, where the header that holds them cannot be included."""
        if callable.header in self.headers or callable.owner:
            return callable
        parameters = tuple(p.model_copy(update={"type": _resolved(p.type)}) for p in callable.parameters)
        return callable.model_copy(update={"parameters": parameters, "result": _resolved(callable.result)})


def declaration(type: Type, name: str = "") -> str:
    """`name` declared with this type, wherever in the type's spelling it has to go."""
    spelling = type.spelling
    if "(*)" in spelling and type.kind == "pointer":
        return spelling.replace("(*)", f"(*{name})", 1)
    if type.kind == "array" and "[" in spelling:
        element, _, bounds = spelling.partition("[")
        return f"{element.strip()} {name}[{bounds}"
    compact = spelling.replace(" *", "*").replace(" &", "&")
    return f"{compact} {name}".strip()


def _resolved(type: Type) -> Type:
    standard = all(
        part.spelling == part.canonical or part.element or _is_standard(part.spelling) for part in type.parts()
    )
    is_alias = type.element is not None and type.element.spelling not in type.spelling
    return type.model_copy(
        update={
            "spelling": type.spelling if standard and not is_alias else type.canonical,
            "element": type.element and _resolved(type.element),
            "arguments": tuple(map(_resolved, type.arguments)),
        }
    )


def _is_standard(spelling: str) -> bool:
    stem = spelling.removeprefix("u").removesuffix("_t").rstrip("0123456789")
    return spelling.startswith("std::") or stem in ("int", "size", "intptr", "ptrdiff")


def _in_namespace(qualified: str, form: str) -> str:
    *namespaces, name = qualified.split("::")
    text = form.format(name)
    for namespace in reversed(namespaces):
        text = f"namespace {namespace} {{\n{text}\n}}"
    return text


def _prototype(callable: Callable) -> str:
    parameters = [declaration(p.type, p.name if p.name not in CXX_KEYWORDS else "") for p in callable.parameters]
    listed = ", ".join([*parameters, *(["..."] if callable.variadic else [])]).replace("{", "{{").replace("}", "}}")
    linkage = 'extern "C" ' if callable.c_linkage else ""
    return _in_namespace(callable.name, f"{linkage}{declaration(callable.result)} {{}}({listed});")


CXX_KEYWORDS = frozenset(
    """alignas alignof and asm auto bool break case catch char class concept const continue default delete do double
    else enum explicit export extern false float for friend goto if inline int long mutable namespace new not operator
    or private protected public register requires return short signed sizeof static struct switch template this throw
    true try typedef typeid typename union unsigned using virtual void volatile while xor errno stdin stdout stderr
    std testing linux unix""".split()  # noqa: SIM905
)
