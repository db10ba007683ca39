from ctests import run_ctest


def test_ctest_passes(toolchain, tmp_path):
    ran = run_ctest(toolchain, tmp_path)
    assert ran.returncode == 0, ran.stdout
