"""The GoogleTest that candidates are built with."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from palm.workspace import digest, hold_lock, remove_tree

_PARTS = ("include/gtest", "include/gmock", "lib/cmake/GTest", "lib/libgtest*", "lib/libgmock*")


@dataclass(frozen=True)
class GoogleTest:
    """`prefix` holds GoogleTest and nothing else. With None, the system's is used."""

    prefix: Path | None

    @property
    def include_flags(self) -> tuple[str, ...]:
        return ("-isystem", str(self.prefix / "include")) if self.prefix else ()

    @property
    def link_flags(self) -> tuple[str, ...]:
        """With GoogleMock, and without a `main`: put `-lgtest_main` in front for one."""
        folders = (f"-L{self.prefix / 'lib'}", f"-Wl,-rpath,{self.prefix / 'lib'}") if self.prefix else ()
        return (*folders, "-lgmock", "-lgtest", "-pthread")

    @property
    def search_paths(self) -> dict[str, str]:
        """The variables through which CMake, Meson, pkg-config and a plain compiler find it."""
        if self.prefix is None:
            return {}
        libraries = str(self.prefix / "lib")
        return {
            "CMAKE_PREFIX_PATH": str(self.prefix),
            "PKG_CONFIG_PATH": f"{libraries}/pkgconfig",
            "CPLUS_INCLUDE_PATH": str(self.prefix / "include"),
            "LIBRARY_PATH": libraries,
            "LD_LIBRARY_PATH": libraries,
        }


def isolate_googletest(llvm: Path, cache_dir: Path) -> GoogleTest:
    """The toolchain's prefix also has fmt, zlib and a newer libstdc++, which must not shadow the project's."""
    package_files = [*sorted(llvm.glob("lib/pkgconfig/gtest*.pc")), *sorted(llvm.glob("lib/pkgconfig/gmock*.pc"))]
    if not package_files:
        return GoogleTest(None)
    prefix = cache_dir / "googletest" / digest(*(file.read_bytes() for file in package_files))[:12]
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with hold_lock(prefix.with_suffix(".lock")):
        if not prefix.exists():
            partial = prefix.with_suffix(".partial")
            remove_tree(partial)
            (partial / "lib" / "pkgconfig").mkdir(parents=True)
            for source in (path for pattern in _PARTS for path in llvm.glob(pattern)):
                if source.is_dir():
                    shutil.copytree(source, partial / source.relative_to(llvm))
                else:
                    shutil.copy(source, partial / source.relative_to(llvm), follow_symlinks=False)
            for file in package_files:
                (partial / file.relative_to(llvm)).write_bytes(file.read_bytes().replace(bytes(llvm), bytes(prefix)))
            partial.rename(prefix)
    return GoogleTest(prefix)
