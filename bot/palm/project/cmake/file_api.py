"""The parts of CMake's File API replies that palm reads."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from palm.project.layout import read_text

_API = Path(".cmake/api/v1")
QUERIES = (_API / "query/codemodel-v2", _API / "query/toolchains-v1")


class _Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Fragment(_Reply):
    fragment: str


class Define(_Reply):
    define: str


class Folder(_Reply):
    path: str
    is_system: bool = False


class Header(_Reply):
    header: str


class CompileGroup(_Reply):
    language: str
    source_indexes: tuple[int, ...]
    compile_command_fragments: tuple[Fragment, ...] = ()
    defines: tuple[Define, ...] = ()
    includes: tuple[Folder, ...] = ()
    precompile_headers: tuple[Header, ...] = ()

    def arguments(self) -> list[str]:
        """In the order in which CMake puts them on the command line."""
        folders = (("-isystem", folder.path) if folder.is_system else ("-I", folder.path) for folder in self.includes)
        return [
            *(f"-D{define.define}" for define in self.defines),
            *(argument for option in folders for argument in option),
            *_split(self.compile_command_fragments),
        ]


class File(_Reply):
    path: str


class Link(_Reply):
    command_fragments: tuple[Fragment, ...] = ()

    def arguments(self) -> list[str]:
        return _split(self.command_fragments)


class Dependency(_Reply):
    id: str


class Paths(_Reply):
    source: str
    build: str


class CMakeTarget(_Reply):
    id: str
    name: str
    type: str
    paths: Paths
    sources: tuple[File, ...] = ()
    compile_groups: tuple[CompileGroup, ...] = ()
    artifacts: tuple[File, ...] = ()
    dependencies: tuple[Dependency, ...] = ()
    link: Link = Link()


@dataclass(frozen=True)
class CodeModel:
    targets: tuple[CMakeTarget, ...]
    compilers: dict[str, str]
    """By CMake's name for the language."""


def read_model(build_folder: Path) -> CodeModel:
    folder = build_folder / _API / "reply"
    replies = json.loads(read_text(max(folder.glob("index-*.json"))))["reply"]
    model, tools = (json.loads(read_text(folder / replies[query.name]["jsonFile"])) for query in QUERIES)
    targets = model["configurations"][0]["targets"]
    return CodeModel(
        targets=tuple(CMakeTarget.model_validate_json(read_text(folder / entry["jsonFile"])) for entry in targets),
        compilers={
            entry["language"]: entry["compiler"]["path"] for entry in tools["toolchains"] if "path" in entry["compiler"]
        },
    )


def _split(fragments: tuple[Fragment, ...]) -> list[str]:
    return [argument for fragment in fragments for argument in shlex.split(fragment.fragment)]
