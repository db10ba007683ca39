"""Runs the analysis tools' own tests on the programs that palm builds."""

import subprocess

from palm.resources import resource_folder


def run_ctest(toolchain, folder):
    cmake = toolchain.tool("cmake")
    options = ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={toolchain.tool('ninja')}", f"-DCMAKE_PREFIX_PATH={toolchain.llvm}"]
    subprocess.run([cmake, "-S", resource_folder("analysis-tools"), "-B", folder, *options], check=True)
    (folder / "bin").mkdir(exist_ok=True)
    for name in ("brinfo", "focxt", "include-finder", "palm-scan"):
        (folder / "bin" / name).symlink_to(toolchain.analysis_tool(name))

    ctest = [cmake.with_name("ctest"), "--test-dir", folder, "--output-on-failure", "--no-tests=error"]
    return subprocess.run(ctest, capture_output=True, text=True, check=False)
