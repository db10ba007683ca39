"""Turn CMake's code model into units and targets."""

import re
from functools import cache, cached_property
from pathlib import Path

from palm.domain.project import Language, Target, Unit
from palm.project import flags
from palm.project.cmake.file_api import CMakeTarget, CodeModel, CompileGroup
from palm.project.layout import HEADER_SUFFIXES, absolute, is_auxiliary, product_headers, read_text, unit_path
from palm.project.tree import SourceTree

PROBE_PREFIX = "palm_probe_"
_LANGUAGES: dict[str, Language] = {"C": "c", "CXX": "c++"}
_INCLUDE = re.compile(r'(?m)^\s*#\s*include\s*[<"]([^>"]+)')
_VERSION_SUFFIX = re.compile(r"(?<=\.so)[.\d]+$")
_FRAMEWORK = re.compile(r"g(test|mock)(_main)?|Catch2(WithMain)?|doctest(_with_main)?|benchmark(_main)?")


class TargetReader:
    def __init__(self, model: CodeModel, tree: SourceTree, build_folder: Path) -> None:
        self._tree = tree
        self._build_folder = build_folder
        self._links = cache(self._follow_links)
        self._only_tests = cache(self._has_only_tests)
        self._probes = {
            target.name.removeprefix(PROBE_PREFIX): target
            for target in model.targets
            if target.name.startswith(PROBE_PREFIX)
        }
        self.compiled = {
            target.name: target
            for target in model.targets
            if target.compile_groups and not target.name.startswith(PROBE_PREFIX)
        }
        # A library that only gathers objects compiles nothing, and is still linked.
        self._built = {target.name: target for target in model.targets if target.artifacts}
        self._owners = {
            _VERSION_SUFFIX.sub("", str(absolute(artifact.path, build_folder))): target.name
            for target in model.targets
            for artifact in target.artifacts
        }
        self._object_libraries = {target.id: target.name for target in model.targets if target.type == "OBJECT_LIBRARY"}

    @cached_property
    def units(self) -> dict[str, list[Unit]]:
        return {name: self._units_of(target) for name, target in self.compiled.items()}

    def targets(self) -> list[Target]:
        interfaces = (self._interface(name, probe) for name, probe in self._probes.items() if name not in self.compiled)
        return [*map(self._target, self.compiled.values()), *filter(None, interfaces)]

    def foreign_objects(self, target: CMakeTarget) -> list[Path]:
        """Objects of other languages, such as assembly, which only the project's own build can make."""
        folder = self._build_folder / target.paths.build / "CMakeFiles" / f"{target.name}.dir"
        home = absolute(target.paths.source, self._tree.folder)
        sources = (
            absolute(target.sources[index].path, self._tree.folder)
            for group in target.compile_groups
            if group.language not in _LANGUAGES
            for index in group.source_indexes
        )
        return [folder / f"{source.relative_to(home)}.o" for source in sources if source.is_relative_to(home)]

    def _units_of(self, target: CMakeTarget) -> list[Unit]:
        units = []
        for group in (group for group in target.compile_groups if group.language in _LANGUAGES):
            group_flags = self._flags(group)
            for index in group.source_indexes:
                source = absolute(target.sources[index].path, self._tree.folder)
                if not source.name.startswith("cmake_pch.") and source.suffix not in HEADER_SUFFIXES:
                    path = unit_path(source, self._tree.root, self._build_folder)
                    units.append(
                        Unit(
                            id=f"{target.name}:{path}",
                            target=target.name,
                            path=path,
                            source=source,
                            language=_LANGUAGES[group.language],
                            directory=self._build_folder,
                            flags=group_flags,
                        )
                    )
        return sorted(units, key=lambda unit: unit.path)

    def _flags(self, group: CompileGroup, *, precompiled: bool = True) -> tuple[str, ...]:
        kept = flags.options_of(flags.unit_flags(group.arguments(), self._build_folder))
        plain = flags.flatten(option for option in kept if not Path(option[-1]).name.startswith("cmake_pch."))
        headers = (header.header.strip('<>"') for header in group.precompile_headers if precompiled)
        return (*plain, *flags.flatten(("-include", header) for header in headers))

    def _target(self, target: CMakeTarget) -> Target:
        depends_on, external_links = self._links(target.name)
        is_test = self._is_test(target, (*depends_on, *external_links))
        companions = () if is_test else self._companions(target)
        for companion in companions:
            needed, links = self._links(companion)
            depends_on = tuple(name for name in dict.fromkeys((*depends_on, companion, *needed)) if name != target.name)
            external_links = flags.last_of_each((*external_links, *links))
        # The test shares the view of the target's C++ sources if it has any, and of most of them if they differ.
        group = max(target.compile_groups, key=lambda group: (group.language == "CXX", len(group.source_indexes)))
        # A C library's precompiled header would declare its functions to C++ without `extern "C"`.
        seen = self._flags(group, precompiled=group.language == "CXX")
        exports = f"-D{re.sub(r'[^A-Za-z0-9]', '_', target.name)}_EXPORTS"
        inherited = self._inherited(target.name)
        test_flags = self._tree.test_flags([flag for flag in (*inherited, *seen) if flag != exports])
        return Target(
            name=target.name,
            kind="executable" if target.type == "EXECUTABLE" else "library",
            depends_on=depends_on,
            test_flags=test_flags,
            external_links=external_links,
            is_test=is_test,
            wired_targets=companions,
            handle=target.name,
            wired_flags=flags.without(test_flags, (*inherited, "-DNDEBUG")),
            wired_links=() if target.type in {"STATIC_LIBRARY", "OBJECT_LIBRARY"} else external_links,
        )

    def _companions(self, target: CMakeTarget) -> tuple[str, ...]:
        """An object library needs the rest of its whole. An archive may lean on one that is linked beside it."""
        own = {target.name, *self._links(target.name)[0]}
        users = [name for name, linked in self._wholes.items() if target.name in linked and name != target.name]
        if target.type == "OBJECT_LIBRARY":
            whole = min((self._wholes[name] for name in users), key=len, default=())
            return tuple(name for name in whole if name not in own)
        beside = {name for user in users for name in self._wholes[user]}.difference(own, users)
        if target.type != "STATIC_LIBRARY" or not beside:
            return ()
        units = self.units[target.name]
        included = {Path(name).stem for unit in units for name in _INCLUDE.findall(read_text(unit.source))}
        included -= {unit.source.stem for name in own for unit in self.units[name]}
        companions = []
        for name in sorted(beside):
            if provided := included.intersection(unit.source.stem for unit in self.units[name]):
                companions.append(name)
                included -= provided
        return tuple(companions)

    @cached_property
    def _wholes(self) -> dict[str, tuple[str, ...]]:
        """The libraries that make up each program and each linkable library."""
        wholes = {}
        for name, target in self._built.items():
            if not name.startswith(PROBE_PREFIX) and target.type != "OBJECT_LIBRARY":
                itself = (name,) if name in self.compiled and target.type != "EXECUTABLE" else ()
                members = (*itself, *self._links(name)[0])
                wholes[name] = tuple(one for one in members if not self._is_test(self.compiled[one], ()))
        return wholes

    def _interface(self, name: str, probe: CMakeTarget) -> Target | None:
        inherited = self._inherited(name)
        headers = product_headers(flags.include_folders(inherited), self._tree.root, self._tree.folder)
        if not headers or _FRAMEWORK.fullmatch(name):
            return None
        depends_on, external_links = self._links(name)
        test_flags = self._tree.test_flags(self._flags(probe.compile_groups[0]))
        return Target(
            name=name,
            kind="interface",
            depends_on=depends_on,
            test_flags=test_flags,
            external_links=external_links,
            public_headers=headers,
            handle=name,
            wired_flags=flags.without(test_flags, (*inherited, "-DNDEBUG")),
        )

    def _inherited(self, name: str) -> tuple[str, ...]:
        """What a C++ test of the target gets without asking. It gets none of the options that are meant for C."""
        if name not in self._probes:
            return ()
        probe = self._probes[name]
        group = probe.compile_groups[0]
        if group.language != "CXX":
            group = group.model_copy(update={"compile_command_fragments": ()})
        return self._flags(group)

    def _is_test(self, target: CMakeTarget, links: tuple[str, ...]) -> bool:
        if any(_FRAMEWORK.fullmatch(name) or flags.FRAMEWORK_LIBRARY.fullmatch(name) for name in (target.name, *links)):
            return (
                target.type == "EXECUTABLE" or bool(_FRAMEWORK.fullmatch(target.name)) or self._only_tests(target.name)
            )
        return self._only_tests(target.name)

    def _has_only_tests(self, name: str) -> bool:
        target = self.compiled[name]
        if is_auxiliary(f"{target.paths.source}/CMakeLists.txt") and not Path(target.paths.source).is_absolute():
            return True
        return self._tree.are_tests(target.name, [unit.source for unit in self.units[target.name]])

    def _follow_links(self, name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """A shared library's link line leaves out what its own libraries link privately, so follow each in turn."""
        reached = [name]
        external: list[str] = []
        for current in reached:
            own = self._built.get(current)
            # An archive has no link line; the line of the probe that links it tells what it needs.
            linker = own if own and own.link.command_fragments else self._probes.get(current)
            inputs = flags.link_inputs(linker.link.arguments(), self._build_folder) if linker else []
            owners = {argument: self._owners.get(_VERSION_SUFFIX.sub("", argument)) for argument in inputs}
            needed = list(filter(None, owners.values()))
            for holder in filter(None, (own, linker)):
                needed += filter(None, (self._object_libraries.get(other.id) for other in holder.dependencies))
            reached += [other for other in dict.fromkeys(needed) if other not in reached]
            external += map(str, self.foreign_objects(own) if own else [])
            external += (argument for argument in inputs if not owners[argument] and self._is_outside(argument))
        return tuple(other for other in reached[1:] if other in self.compiled), flags.last_of_each(external)

    def _is_outside(self, argument: str) -> bool:
        return not (argument.startswith("-Wl,-rpath") and str(self._build_folder) in argument)
