"""The analysis tools' own tests, run on the programs that palm has built already."""

import subprocess

from palm.resources import resource_folder


def test_ctest_passes(toolchain, tmp_path):
    cmake = toolchain.tool("cmake")
    options = ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={toolchain.tool('ninja')}", f"-DCMAKE_PREFIX_PATH={toolchain.llvm}"]
    subprocess.run([cmake, "-S", resource_folder("analysis-tools"), "-B", tmp_path, *options], check=True)
    (tmp_path / "bin").mkdir(exist_ok=True)
    for name in ("brinfo", "focxt", "include-finder", "palm-scan"):
        (tmp_path / "bin" / name).symlink_to(toolchain.analysis_tool(name))

    ctest = [cmake.with_name("ctest"), "--test-dir", tmp_path, "--output-on-failure", "--no-tests=error"]
    ran = subprocess.run(ctest, capture_output=True, text=True, check=False)

    assert ran.returncode == 0, ran.stdout
