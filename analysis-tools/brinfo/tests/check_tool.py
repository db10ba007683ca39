"""brinfo's flags, files and fields, and functions with very many paths.

Usage: check_tool.py BRINFO
"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = sys.argv.pop(1)
HEADER = """\
#include <stddef.h>
#include <string>
namespace geo {
struct Box {
  bool fits(size_t side, const std::string &label) const;
  int area() const { return side_ ? side_ * side_ : 0; }
  bool operator<(const Box &other) const;
  size_t side_;
};
}
"""
SOURCE = """\
#include "box.h"
namespace geo {
bool Box::fits(size_t side, const std::string &label) const {
  if (label == "größe" && side > 9)
    if (side < 2)
      return false;
  return side <= side_;
}
bool Box::operator<(const Box &other) const { return side_ < other.side_; }
int area(int side) { return side * side; }
}
"""
FITS = "bool geo::Box::fits(size_t side, const std::string &label) const"


class ToolCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="prøject ")
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()

    def run_tool(self, name, text, *flags):
        (self.root / "box.h").write_bytes(HEADER.encode())
        (self.root / name).write_bytes(text.encode())
        (self.root / "build").mkdir(exist_ok=True)
        command = {"directory": str(self.root), "file": name, "arguments": ["cc", "-c", name]}
        (self.root / "build/compile_commands.json").write_bytes(json.dumps([command], ensure_ascii=False).encode())
        argv = [TOOL, "--project", self.root, "-p", self.root / "build", *flags, self.root / name]
        return subprocess.run(argv, capture_output=True, encoding="utf-8", check=False)

    def output(self, name):
        return json.loads((self.root / "llm_reqs" / name).read_bytes())


class CommandLine(ToolCase):
    def test_describes_each_function_of_the_source(self):
        self.run_tool("box.cpp", SOURCE)
        functions = self.output("box.cpp_req.json")
        names = {function["name"]: function["operator"] for function in functions.values()}
        self.assertEqual(names, {"fits": False, "operator<": True, "area": False})
        expected = {
            "version": 1,
            "namespace": "geo",
            "class": "geo::Box",
            "decl_file": str(self.root / "box.h"),
            "loc": [3, 8],
            "input": [{"name": "side", "type": "size_t"}, {"name": "label", "type": "const std::string &"}],
        }
        self.assertEqual({key: functions[FITS][key] for key in expected}, expected)
        chain = functions[FITS]["chains"][0]
        first = {"condition": 'label == "größe"', "value": True, "line": 4, "last_def": [], "inputs": ["label"]}
        self.assertEqual((chain["preconditions"][0], chain["lines"]), (first, [4, 5, 7]))

    def test_picks_a_method_from_a_header(self):
        self.run_tool("box.cpp", SOURCE, "-c", "Box", "-f", "area")
        self.assertEqual(list(self.output("Box_area_req.json")), ["int geo::Box::area() const"])

    def test_draws_the_graph_with_infeasible_edges_dashed(self):
        self.run_tool("box.cpp", SOURCE, "--cfg", "-f", "fits")
        (graph,) = (path.read_text(encoding="utf-8") for path in self.root.glob("llm_reqs/*.dot"))
        self.assertIn(r'label="label == \"größe\": true"', graph)
        self.assertIn('label="side < 2: true", style=dashed', graph)
        self.assertIn(r"7: return side <= side_;\l", graph)

    def test_windows_line_ends_and_a_byte_order_mark_change_nothing(self):
        text = "int f(int a, int b) {\n  if (a +\n      b > 3)\n    return 1;\n  return 0;\n}\n"
        self.run_tool("f.c", text)
        plain = self.output("f.c_req.json")
        self.run_tool("f.c", "\ufeff" + text.replace("\n", "\r\n"))
        self.assertEqual(self.output("f.c_req.json"), plain)
        self.assertEqual(plain["int f(int a, int b)"]["chains"][0]["preconditions"][0]["condition"], "a + b > 3")

    def test_an_unknown_function_is_an_error(self):
        ran = self.run_tool("f.c", "int f(void) { return 0; }", "-f", "g")
        self.assertEqual(ran.returncode, 2)
        self.assertIn("no function that matches", ran.stderr)

    def test_a_parse_error_is_reported_and_spares_the_other_functions(self):
        ran = self.run_tool("f.c", "int f(int x) { if (x > missing) return 1; return 0; }\nint g(int x) { return x; }")
        self.assertEqual(ran.returncode, 1)
        self.assertIn("missing", ran.stderr)
        self.assertEqual(len(self.output("f.c_req.json")["int g(int x)"]["chains"]), 1)


class ManyPaths(ToolCase):
    def analyse(self, statements):
        self.run_tool("f.c", "int f(int *in, int x) {\nint n = 0;\n" + "\n".join(statements) + "\nreturn n;\n}")
        (function,) = self.output("f.c_req.json").values()
        self.assertFalse(any(chain["doubtful"] for chain in function["chains"]))
        chains = [chain for chain in function["chains"] if chain["mincover"]]
        taken = {(step["line"], step["value"]) for chain in chains for step in chain["preconditions"]}
        return chains, taken, function["infeasible"]

    def test_forty_independent_branches_need_two_chains(self):
        chains, taken, _ = self.analyse(f"if (in[{index}]) ++n;" for index in range(40))
        self.assertEqual((len(chains), len(taken)), (2, 80))

    def test_thirty_nested_pairs_need_three_chains(self):
        chains, taken, _ = self.analyse(f"if (in[{index}])\nif (x & 1 << {index}) ++n;" for index in range(30))
        self.assertEqual((len(chains), len(taken)), (3, 120))

    def test_three_hundred_cases_get_a_chain_each(self):
        chains, _, _ = self.analyse(
            ["switch (x) {", *(f"case {3 * index}: return {index};" for index in range(300)), "}"]
        )
        results = {chain["result"] for chain in chains}
        self.assertEqual(results, {*(f"an int value: {index}" for index in range(300)), "an int value: n, after n = 0"})

    def test_a_contradiction_is_proved_across_forty_branches(self):
        between = [f"if (in[{index}]) ++n;" for index in range(40)]
        _, _, infeasible = self.analyse(["if (x < 5) return 0;", *between, "if (x == 1) return 1;"])
        self.assertEqual(infeasible, [{"condition": "x == 1", "value": True, "line": 44}])

    def test_the_one_path_in_two_to_the_forty_is_found(self):
        between = [f"if (in[{index}]) ++x; else n = 1;" for index in range(40)]
        chains, _, _ = self.analyse([*between, "if (n == 0) return 7;"])
        (chain,) = (chain for chain in chains if chain["result"] == "an int value: 7")
        self.assertTrue(all(step["value"] for step in chain["preconditions"]))


if __name__ == "__main__":
    unittest.main()
