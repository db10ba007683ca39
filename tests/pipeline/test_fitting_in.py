"""Whole runs on projects that are hard to adopt. Each run serves several tests."""

import hashlib
import http.server
import io
import json
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from commands import run_palm
from palm.settings import Settings
from palm.toolchain.install import install_toolchain

pytestmark = pytest.mark.slow


def generate(repository, out, *more, env=None):
    done = run_palm("generate", repository.path, "--engine=search", "--step-budget=3000", "--out", out, *more, env=env)
    assert done.returncode == 0, done.stderr
    report = json.loads((out / "report.json").read_text())
    return SimpleNamespace(
        **report,
        rows={row["name"]: row for row in report["functions"]},
        patch=(out / "tests.patch").read_text(),
        comment=(out / "report.md").read_text(),
    )


@contextmanager
def download(files):
    """An archive of the files on loopback, and the requests for it."""
    packed, requests = io.BytesIO(), []
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"extra/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", str(len(packed.getvalue())))
            self.end_headers()
            self.wfile.write(packed.getvalue())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/extra.tar.gz"
        yield SimpleNamespace(url=url, requests=requests, content=packed.getvalue())
        server.shutdown()


EXTRA = {"extra.h": "int margin(void);\n", "extra.c": "int margin(void) { return 5; }\n"}
OVEN = """#include "oven.h"
#include <extra.h>
#include <limit.h>
int is_hot(void) {
  return read_sensor() > LIMIT;
}
int clamp(int degrees) {
  if (degrees < 0)
    return 0;
  return degrees > highest() ? highest() - margin() : degrees;
}
int is_open(void) {
  return *(volatile int *)0x40020010 & MASK;
}
"""
ALARM_HEADER = """struct Bell {
  virtual ~Bell() = default;
  virtual void ring(int times) = 0;
};
void alert(Bell& bell);
"""
OVEN_BUILD = """cmake_minimum_required(VERSION 3.24)
project(oven C CXX)
option(OVEN_BUILD_TESTS "" OFF)
include(FetchContent)
FetchContent_Declare(extra URL {url})
FetchContent_MakeAvailable(extra)
find_package(limit CONFIG REQUIRED)
add_library(oven oven.c sensor.c alarm.cpp)
target_include_directories(oven PUBLIC .)
target_link_libraries(oven PRIVATE extra limit::limit)
if(OVEN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
"""
OVEN_TESTS = {
    "tests/CMakeLists.txt": "find_package(Catch2 3 REQUIRED)\nadd_executable(served served.cpp)\n"
    "target_link_libraries(served oven Catch2::Catch2WithMain)\nadd_test(served served)\n",
    "tests/served.cpp": """#include <arpa/inet.h>
#include <catch2/catch_test_macros.hpp>
extern "C" int clamp(int);
TEST_CASE("a client reaches the test's own server") {
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  int server = socket(AF_INET, SOCK_STREAM, 0);
  REQUIRE(bind(server, (sockaddr*)&address, size) + listen(server, 1) == 0);
  getsockname(server, (sockaddr*)&address, &size);
  REQUIRE(connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&address, size) == 0);
  CHECK(clamp(-1) == 0);
}
""",
}
PACKAGE = {
    "toolchain.cmake": 'list(PREPEND CMAKE_PREFIX_PATH "${CMAKE_CURRENT_LIST_DIR}")\n',
    "limit-config.cmake": "add_library(limit::limit STATIC IMPORTED)\nset_target_properties(limit::limit PROPERTIES\n"
    '  IMPORTED_LOCATION "${CMAKE_CURRENT_LIST_DIR}/liblimit.a"\n'
    '  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}")\n',
    "limit.h": "int highest(void);\n",
    "limit.c": "int highest(void) { return 250; }\n",
}


@pytest.fixture(scope="module")
def oven(make_repository, make_folder):
    """CMake, with a package manager's toolchain file, a download, Catch2 3, hardware, and a base branch that moved."""
    catch2, packages = Settings().cache_dir / "test-packages" / "catch2", make_folder("packages")
    install_toolchain(catch2, print, packages=["catch2 ==3.5.4"])
    for name, text in PACKAGE.items():
        (packages / name).write_text(text)
    subprocess.run("cc -fPIC -c limit.c && ar rcs liblimit.a limit.o", shell=True, cwd=packages, check=True)
    rules = "add_library(extra extra.c)\ntarget_include_directories(extra PUBLIC .)\n"
    with download(EXTRA | {"CMakeLists.txt": rules}) as extra:
        files = OVEN_TESTS | {
            "CMakeLists.txt": OVEN_BUILD.format(url=extra.url),
            "oven.h": "int read_sensor(void);\nint is_hot(void);\nint clamp(int degrees);\nint is_open(void);\n",
            "oven.c": OVEN.replace("LIMIT", "80").replace("MASK", "1").replace(" - margin()", ""),
            "alarm.hpp": ALARM_HEADER,
            "alarm.cpp": '#include "alarm.hpp"\n',
            "sensor.c": "int read_sensor(void) { return 20; }\nint sensor_count(void) { return 1; }\n",
        }
        repository = make_repository(files, {"sensor.c": files["sensor.c"].replace("1", "2")})
        repository.git("checkout", "-q", "-b", "feature", "HEAD~1")
        alarm = files["alarm.cpp"] + "void alert(Bell& bell) { bell.ring(3); }\n"
        repository.commit({"oven.c": OVEN.replace("LIMIT", "90").replace("MASK", "4"), "alarm.cpp": alarm})
        run = generate(
            repository,
            make_folder("out"),
            f"--configure-arg=-DCMAKE_TOOLCHAIN_FILE={packages}/toolchain.cmake",
            f"--readable={packages}",
            "--fake=read_sensor",
            env={"CMAKE_PREFIX_PATH": str(catch2)},
        )
    return SimpleNamespace(**vars(run), downloads=extra.requests, packages=packages)


def test_a_package_from_a_toolchain_file_is_linked_and_its_path_stays_out_of_the_patch(oven):
    assert (oven.rows["clamp"]["status"], oven.warnings) == ("tested", [])
    assert str(oven.packages) not in oven.patch


def test_the_base_the_head_and_their_tests_share_one_download_and_the_clean_copy_makes_its_own(oven):
    assert len(oven.downloads) == 2
    assert {finding["function"] for finding in oven.findings} == {"clamp", "is_hot"}


def test_tests_that_are_off_by_default_and_talk_to_a_server_give_the_before_figures(oven):
    lines = oven.rows["clamp"]["lines"]
    assert 0 < lines["before"] < lines["after"] == lines["total"]


def test_the_tests_are_in_catch2_3_and_the_comment_says_what_ci_needs(oven):
    assert ("catch2/catch_test_macros.hpp" in oven.patch, "gtest" in oven.patch) == (True, False)
    assert "configure with `-DOVEN_BUILD_TESTS=ON`" in oven.comment


def test_an_interface_gets_a_plain_fake_where_there_is_no_gmock(oven):
    assert (oven.rows["alert"]["status"], "struct FakeBell : Bell {" in oven.patch) == ("tested", True)


def test_a_listed_function_is_faked_although_the_project_defines_it(oven):
    texts = "".join(test["text"] for test in oven.tests if test["function"] == "is_hot")
    assert "read_sensor_fake.result = 91;" in texts


def test_a_register_needs_hardware_and_the_comment_names_the_type_sizes(oven):
    assert oven.rows["is_open"]["not_reached"][0]["reason"].startswith("needs hardware")
    assert "64-bit pointers" in oven.comment


def test_the_patch_is_tried_on_the_merge(oven):
    assert oven.how_to_run[-1].startswith("They also pass on the merge")


@pytest.fixture(scope="module")
def findings_only(make_repository, make_folder):
    """Meson, with a subproject to download."""
    rules = "project('extra', 'c')\nextra_dep = declare_dependency(link_with: static_library('extra', 'extra.c'))\n"
    source = "int margin(void);\nint pad(int size) {\n  return size > 9 ? size + margin() : size;\n}\n"
    with download(EXTRA | {"meson.build": rules}) as extra:
        digest = hashlib.sha256(extra.content).hexdigest()
        files = {
            "meson.build": "project('pad', 'c')\nextra = subproject('extra').get_variable('extra_dep')\n"
            "static_library('pad', 'pad.c', dependencies: extra)\n",
            "subprojects/extra.wrap": f"[wrap-file]\nsource_url = {extra.url}\nsource_filename = extra.tar.gz\n"
            f"source_hash = {digest}\n",
            "pad.c": source,
        }
        repository = make_repository(files, {"pad.c": source.replace("> 9", ">= 9")})
        run = generate(repository, make_folder("out"), "--base=HEAD~1", "--findings-only")
    return SimpleNamespace(**vars(run), downloads=extra.requests)


def test_a_meson_subproject_is_downloaded_once_and_linked_on_both_sides(findings_only):
    assert len(findings_only.downloads) == 1
    assert [(finding["before"], finding["after"]) for finding in findings_only.findings] == [("9", "14")]


def test_findings_only_delivers_no_tests_and_claims_no_coverage(findings_only):
    assert (findings_only.patch, findings_only.rows["pad"]["status"]) == ("", "searched")
    assert findings_only.comment.startswith("**palm: 1 finding in 1 changed function.**")
    assert "| function |" not in findings_only.comment
