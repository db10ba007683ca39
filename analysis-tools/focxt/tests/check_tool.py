"""focxt's flags and fields, on the project in shop/.

Usage: check_tool.py FOCXT
"""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = sys.argv.pop(1)


class Focxt(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = shutil.copytree(Path(__file__).parent / "shop", Path(folder.name).resolve() / "my shøp")
        commands = [
            {"directory": str(self.root), "file": name, "arguments": ["c++", "-std=c++17", "-c", name]}
            for name in ("cart.cpp", "tax.cpp", "tests/cart.cpp")
        ]
        (self.root / "build").mkdir()
        (self.root / "build/compile_commands.json").write_bytes(json.dumps(commands, ensure_ascii=False).encode())

    def run_tool(self, *flags):
        argv = [TOOL, "--project", self.root, "--build", self.root / "build", *flags]
        return subprocess.run(argv, capture_output=True, encoding="utf-8", check=False)

    def document(self, *flags):
        ran = self.run_tool(*flags)
        self.assertEqual(ran.returncode, 0, ran.stderr)
        return json.loads((self.root / "project_cxt.json").read_bytes())

    def focal(self, function, *flags):
        (groups,) = self.document("--function", function, *flags).values()
        (group,) = groups.values()
        (entry,) = group["focal"].values()
        return entry

    def test_groups_by_file_name_and_signature(self):
        document = self.document()
        self.assertEqual(set(document), {str(self.root / name) for name in ("cart.cpp", "tax.cpp", "shop.h")})
        group = document[str(self.root / "cart.cpp")]["Cart::add"]
        self.assertEqual(list(group["focal"]), ["bool shop::Cart::add(const Priced &item)"])

    def test_filters_by_file_and_class(self):
        document = self.document("--file", self.root / "shop.h", "--class", "Cart")
        self.assertEqual(
            {path: list(groups) for path, groups in document.items()}, {str(self.root / "shop.h"): ["Cart::total"]}
        )

    def test_gives_the_body_under_the_declarations_comment_and_the_includes_in_force(self):
        entry = self.focal("add")
        self.assertTrue(entry["function_body"].startswith("/// Refuses an item once the cart is full.\nbool Cart::add"))
        self.assertEqual(entry["includes"], ['#include "shop.h"', "#include <stddef.h>"])
        self.assertEqual((entry["version"], entry["in_namespace"], entry["declared_in"]), (1, "shop", "shop.h"))

    def test_finds_what_is_needed_transitively_and_nothing_else(self):
        entry = self.focal("add")
        groups = {**entry["namespace"], "macro": entry["defines"]}
        distances = {
            kind: {name: pieces[0]["distance"] for name, pieces in group.items()} for kind, group in groups.items()
        }
        expected = {
            "class": {"shop::Cart": 1, "shop::Counted": 1},
            "struct": {"shop::Priced": 1, "shop::Money": 1, "shop::Apple": 2},
            "union": {"shop::Tag": 2},
            "enum": {"shop::Grade": 2},
            "alias": {"shop::Count": 2},
            "global": {"shop::takings": 1},
            "function": {"shop::with_tax": 1},
            "factory": {"shop::Cart::create": 2, "shop::destroy_cart": 2},
            "macro": {"LIMIT": 1, "BASE_LIMIT": 1},
        }
        self.assertEqual(distances, expected)
        ranked = sorted((piece["rank"], piece["distance"]) for group in groups.values() for (piece,) in group.values())
        self.assertEqual([distance for _, distance in ranked], sorted(distance for _, distance in ranked))

    def test_a_class_keeps_bases_constructors_and_methods_but_not_long_bodies(self):
        (cart,) = self.focal("add")["namespace"]["class"]["shop::Cart"]
        for part in ("class Cart : public Counted", "explicit Cart(Grade grade);", "int total() const { /* ... */ }"):
            self.assertIn(part, cart["text"])
            self.assertIn(part, cart["brief"])
        self.assertIn("Carts come from here", cart["text"])
        self.assertNotIn("Carts come from here", cart["brief"])

    def test_a_callee_comes_with_its_body_from_another_file(self):
        (callee,) = self.focal("add")["namespace"]["function"]["shop::with_tax"]
        self.assertEqual((callee["file"], callee["brief"]), ("tax.cpp", "int shop::with_tax(int cents);"))
        self.assertIn("first_of(rates)", callee["text"])

    def test_a_template_names_its_parameters_and_specialisations(self):
        entry = self.focal("first_of")
        self.assertEqual(entry["template_parameters"], ["typename T", "int Size"])
        self.assertEqual(entry["specializations"], ["<int, 2>"])

    def test_call_sites_always_come_and_tests_on_request(self):
        entry = self.focal("add")
        self.assertEqual([(site["file"], site["line"]) for site in entry["call_sites"]], [("cart.cpp", 19)])
        self.assertNotIn("tests", entry)
        tests = self.focal("add", "--may-test", "--must-test", "Tax.IsAFifth")["tests"]
        self.assertEqual(
            [test["text"].split(" {")[0] for test in tests], ["TEST(Tax, IsAFifth)", "TEST(Cart, TakesAnApple)"]
        )

    def test_windows_line_ends_and_a_byte_order_mark_change_nothing(self):
        plain = self.document("--may-test")
        for path in (*self.root.rglob("*.cpp"), self.root / "shop.h"):
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.document("--may-test"), plain)

    def test_unknown_names_are_errors(self):
        for flag in ("--function", "--class", "--file", "--must-test"):
            ran = self.run_tool(flag, "missing")
            self.assertEqual(ran.returncode, 2)
            self.assertIn(flag, ran.stderr)


if __name__ == "__main__":
    unittest.main()
