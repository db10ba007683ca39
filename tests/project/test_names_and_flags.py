from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palm.project import flags
from palm.project.layout import is_test_path
from palm.project.options import cmake_test_option

ARGUMENTS = [
    ["-I", "inc"], ["-I../up"], ["-isystem", "/opt/x y"], ["-D", "A=1"], ["-DB"], ["-O2"], ["-o", "out.o"], ["-c"],
    ["-MF", "-DLOOKS_LIKE_A_FLAG"], ["a.c"], ["-std=c++11"], ["-std=c99"], ["-Werror=shadow"], ["-fsanitize=address"],
]  # fmt: skip


@settings(derandomize=True, database=None)
@given(st.lists(st.sampled_from(ARGUMENTS)))
def test_cleaned_flags_mean_the_same_in_any_folder(options):
    cleaned = flags.unit_flags([argument for option in options for argument in option], Path("/work/build"))
    assert flags.unit_flags(cleaned, Path("/elsewhere")) == cleaned
    assert not {"out.o", "a.c", "-DLOOKS_LIKE_A_FLAG", "-O2", "-Werror=shadow"} & set(cleaned)
    assert ("-DA=1" in cleaned) == (["-D", "A=1"] in options)


@pytest.mark.parametrize(
    ("given_flag", "standard"), [("-std=c89", "17"), ("-std=c++98", "17"), ("-std=c++2a", "20"), ("-std=gnu++23", "2b")]
)
def test_a_test_gets_the_newer_of_the_projects_standard_and_cxx17(given_flag, standard):
    assert [flag for flag in flags.flags_for_tests([given_flag], Path("/p")) if "std" in flag] == [
        f"-std=gnu++{standard}"
    ]


@pytest.mark.parametrize("path", ["tests/a.c", "src/a_test.cc", "test.c", "test_a.c", "src/BoxTest.cpp", "a.test.cpp"])
def test_test_files_are_recognised(path):
    assert is_test_path(path)


@pytest.mark.parametrize("path", ["src/contest.c", "latest.cpp", "attestation/key.c", "src/testament.c"])
def test_names_that_only_contain_the_word_are_not_tests(path):
    assert not is_test_path(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('project(geo)\noption(${PROJECT_NAME}_BUILD_TESTS "Build (all) tests" OFF)', ("geo_BUILD_TESTS", False)),
        (
            'option(X_CUDA_TEST "" OFF)\noption(USE_SYSTEM_GTEST "" OFF)\noption(X_WITH_TESTS "" ON)',
            ("X_WITH_TESTS", True),
        ),
        ("include(CTest)\nif(BUILD_TESTING)\nendif()", ("BUILD_TESTING", True)),
        ('option(DISABLE_TESTS "" OFF)\n# option(TESTS "" OFF)\noption(USE_LATEST "" OFF)', None),
    ],
)
def test_the_test_option_is_found(tmp_path, text, expected):
    (tmp_path / "CMakeLists.txt").write_text(text)
    option = cmake_test_option(tmp_path)
    assert (option and (option.name, option.is_on_by_default)) == expected
