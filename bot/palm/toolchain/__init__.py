"""Finds or installs LLVM and the build tools, and builds palm's analysis tools once."""

from palm.toolchain.googletest import GoogleTest
from palm.toolchain.tools import Toolchain, load_toolchain

__all__ = ["GoogleTest", "Toolchain", "load_toolchain"]
