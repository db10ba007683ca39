"""Work out a build's targets from the compiler and archiver commands that it runs."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from palm.domain.project import Target, Unit
from palm.project import flags
from palm.project.layout import SOURCE_SUFFIXES, absolute, language_of, unit_path
from palm.project.tree import SourceTree


@dataclass(frozen=True)
class Step:
    directory: Path
    program: str
    arguments: tuple[str, ...]

    @property
    def is_archiver(self) -> bool:
        return Path(self.program).name.rpartition("-")[2] == "ar"

    @property
    def inputs(self) -> list[Path]:
        words = (option[0] for option in flags.options_of(self.arguments))
        return [absolute(word, self.directory) for word in words if not word.startswith("-")]

    @property
    def sources(self) -> list[Path]:
        return [path for path in self.inputs if path.suffix in SOURCE_SUFFIXES]

    @property
    def output(self) -> Path | None:
        if self.is_archiver:
            return next((path for path in self.inputs if path.suffix == ".a"), None)
        named = [option[-1].removeprefix("-o") for option in flags.options_of(self.arguments) if option[0][:2] == "-o"]
        return absolute(named[-1], self.directory) if named else None

    def object_of(self, source: Path) -> Path:
        return self.output or self.directory / f"{source.stem}.o"


@dataclass(eq=False)
class Product:
    """Something that a build makes of objects. `path` is None for the objects that it leaves as they are."""

    name: str
    kind: Literal["archive", "shared", "executable", "objects"]
    path: Path | None
    sources: dict[Path, Step] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)
    needs: list["Product"] = field(default_factory=list)


def products_of(steps: Iterable[Step]) -> list[Product]:
    """Of a static and a shared library with the same sources, only the static one is kept."""
    building = [step for step in steps if not {"-E", "-M", "-MM", "-S", "-fsyntax-only"}.intersection(step.arguments)]
    objects = {
        step.object_of(source): (source, step)
        for step in building
        if "-c" in step.arguments and not step.is_archiver
        for source in step.sources
    }
    products: dict[Path, Product] = {}
    for step in building:
        if step.output and (step.is_archiver or "-c" not in step.arguments):
            product = products.setdefault(step.output, _new_product(step, step.output))
            product.sources |= dict(objects[path] for path in step.inputs if path in objects)
            if not step.is_archiver:
                product.sources |= dict.fromkeys(step.sources, step)
                product.links = flags.link_inputs(step.arguments, step.directory)

    made = _without_twins([product for product in products.values() if product.sources])
    for product in made:
        _resolve_links(product, made)
    used = {source for product in made for source in product.sources}
    if loose := {source: step for source, step in objects.values() if source not in used}:
        made.append(Product("objects", "objects", None, loose))
    _make_names_unique(made)
    return made


def describe(
    products: Sequence[Product], tree: SourceTree, build_folder: Path, handle: Callable[[Product], str]
) -> tuple[tuple[Unit, ...], tuple[Target, ...]]:
    units = {product.name: _units(product, tree, build_folder) for product in products}
    targets = [_target(product, units[product.name], tree, handle(product)) for product in products]
    everything = tuple(unit for group in units.values() for unit in group)
    if all(target.is_test for target in targets):
        targets.append(tree.header_target(everything[0].flags if everything else ()))
    return everything, tuple(targets)


def reachable(product: Product) -> list[Product]:
    reached = {product.name: product}
    queue = [product]
    for current in queue:
        fresh = {other.name: other for other in current.needs if other.name not in reached}
        reached |= fresh
        queue += fresh.values()
    return queue[1:]


def _new_product(step: Step, output: Path) -> Product:
    if step.is_archiver:
        return Product(_library_name(output), "archive", output)
    if "-shared" in step.arguments:
        return Product(_library_name(output), "shared", output)
    return Product(output.name, "executable", output)


def _library_name(path: Path) -> str:
    return re.sub(r"^lib|\.(a|so)(\.\d+)*$", "", path.name)


def _without_twins(products: list[Product]) -> list[Product]:
    archives = {frozenset(product.sources): product for product in products if product.kind == "archive"}
    kept = []
    for product in products:
        if product.kind == "shared" and (twin := archives.get(frozenset(product.sources))):
            twin.links = product.links
        else:
            kept.append(product)
    return kept


def _resolve_links(product: Product, products: Sequence[Product]) -> None:
    """Split a link line into the project's own libraries and everything else."""
    libraries = [other for other in products if other.kind != "executable"]
    by_name = {other.name: other for other in libraries}
    by_path = {str(other.path): other for other in libraries}
    outside = []
    for link in product.links:
        name = link[2:] if link.startswith("-l") else "" if link.startswith("-") else _library_name(Path(link))
        if own := by_path.get(link) or by_name.get(name):
            product.needs.append(own)
        elif not link.startswith("-Wl,-rpath"):
            outside.append(link)
    product.links = outside


def _make_names_unique(products: Sequence[Product]) -> None:
    taken: set[str] = set()
    for product in sorted(products, key=lambda product: (product.kind == "executable", str(product.path))):
        stem, count = product.name, 1
        while product.name in taken:
            count += 1
            product.name = f"{stem}-{count}"
        taken.add(product.name)


def _units(product: Product, tree: SourceTree, build_folder: Path) -> list[Unit]:
    return [
        Unit(
            id=f"{product.name}:{unit_path(source, tree.root, build_folder)}",
            target=product.name,
            path=unit_path(source, tree.root, build_folder),
            source=source,
            # A C++ driver compiles a .c file as C++.
            language=flags.stated_language(step.arguments) or ("c++" if "++" in step.program else language_of(source)),
            directory=step.directory,
            flags=flags.unit_flags(step.arguments, step.directory),
        )
        for source, step in sorted(product.sources.items())
    ]


def _target(product: Product, units: Sequence[Unit], tree: SourceTree, handle: str) -> Target:
    needed = reachable(product)
    links = flags.last_of_each([link for holder in (product, *needed) for link in holder.links])
    links = links if any(not link.startswith("-L") for link in links) else ()
    main = max(units, key=lambda unit: unit.language == "c++")
    folders = flags.flatten(
        option for unit in units for option in flags.options_of(unit.flags) if flags.folder_of(option)
    )
    test_flags = tree.test_flags((*main.flags, *folders))
    uses_framework = product.kind == "executable" and any(map(flags.FRAMEWORK_LIBRARY.fullmatch, links))
    return Target(
        name=product.name,
        kind="executable" if product.kind == "executable" else "library",
        depends_on=tuple(other.name for other in needed),
        test_flags=test_flags,
        external_links=links,
        is_test=uses_framework or tree.are_tests(product.name, list(product.sources)),
        handle=handle,
        wired_flags=test_flags,
        wired_links=links,
    )
