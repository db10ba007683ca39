import re

import pytest

from searches import run_strictly, searched

pytestmark = pytest.mark.slow

HEADER = """
#pragma once
#include <functional>
#include <istream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace depot {

enum class Size { Small, Large };
struct Parcel { std::string label; int grams; };

class Mailer {
 public:
  virtual ~Mailer() = default;
  virtual bool is_online() const = 0;
  virtual void send(const std::string& text) = 0;
};

class Desk {
 public:
  explicit Desk(std::unique_ptr<Mailer> mailer) : mailer_(std::move(mailer)) {}
  bool announce(const std::string& label);

 private:
  std::unique_ptr<Mailer> mailer_;
};

class Scale {
 public:
  Scale& operator+=(int grams);
  int total() const { return total_; }

 private:
  int total_ = 0;
};

class Shelf {
 public:
  static std::optional<Shelf> with_slots(int slots);
  int free_after(int parcels) const;

 private:
  explicit Shelf(int slots) : slots_(slots) {}
  int slots_;
};

Size size_of(const Parcel& parcel);
std::optional<Parcel> heaviest(const std::vector<Parcel>& parcels);
std::map<std::string, int> tally(std::istream& input);
std::string render(const std::variant<int, std::string>& cell);
int count_if(const std::vector<int>& values, const std::function<bool(int)>& accept);
double ratio(int part, int whole);
std::string pad(std::string text);
std::string pad(bool flag);
bool is_local(const char (&zone)[4]);
std::string greeting(bool formal);
bool lighter(const Scale& left, const Scale& right);

template <typename T> T larger(T left, T right) { return left < right ? right : left; }

}
"""
SOURCE = """
#include "depot.hpp"
#include <stdexcept>

namespace depot {

bool Desk::announce(const std::string& label) {
  if (!mailer_->is_online()) return false;
  mailer_->send(label + " is here");
  return true;
}

Scale& Scale::operator+=(int grams) {
  if (grams > 0 && grams < 9000) total_ += grams;
  return *this;
}

std::optional<Shelf> Shelf::with_slots(int slots) { return slots > 0 ? std::optional(Shelf(slots)) : std::nullopt; }
int Shelf::free_after(int parcels) const { return parcels < 0 || parcels > slots_ ? 0 : slots_ - parcels; }

Size size_of(const Parcel& parcel) { return parcel.grams > 750 ? Size::Large : Size::Small; }

std::optional<Parcel> heaviest(const std::vector<Parcel>& parcels) {
  std::optional<Parcel> best;
  for (const Parcel& parcel : parcels)
    if (!best || parcel.grams > best->grams) best = parcel;
  return best;
}

std::map<std::string, int> tally(std::istream& input) {
  std::map<std::string, int> counts;
  for (std::string word; input >> word;) ++counts[word];
  return counts;
}

std::string render(const std::variant<int, std::string>& cell) {
  return cell.index() == 0 ? "#" + std::to_string(std::get<0>(cell)) : std::get<1>(cell);
}

int count_if(const std::vector<int>& values, const std::function<bool(int)>& accept) {
  int count = 0;
  for (int value : values) count += accept(value);
  return count;
}

double ratio(int part, int whole) {
  if (whole == 0) throw std::domain_error("no whole");
  return static_cast<double>(part) / whole;
}

std::string pad(std::string text) { return " " + text; }
std::string pad(bool flag) { return flag ? " yes" : " no"; }
bool is_local(const char (&zone)[4]) { return zone[0] == 'L'; }

bool lighter(const Scale& left, const Scale& right) { return left.total() < right.total(); }

std::string greeting(bool formal) {
  static const std::vector<std::string> words{"hi", "good morning"};
  return words[formal];
}

}
"""
BUILD = """
cmake_minimum_required(VERSION 3.16)
project(depot CXX)
add_library(depot depot.cpp)
target_include_directories(depot PUBLIC .)
target_compile_features(depot PUBLIC cxx_std_17)
"""


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository({"depot.hpp": HEADER, "depot.cpp": SOURCE, "CMakeLists.txt": BUILD}), all=True)


def test_every_proposed_test_passes_the_gate(found):
    assert len(found.proposal.candidates) > 15
    assert found.failures == {}
    assert found.proposal.unreached == ()


def test_an_interface_gets_a_mock_whose_calls_are_expected(found):
    text = found.text("depot::Desk::announce")
    assert "std::make_unique<testing::NiceMock<MockMailer>>()" in text
    assert 'EXPECT_CALL(*mailer, send(testing::StrEq("abc is here")));' in text


def test_an_operator_is_written_as_one_and_seen_through_a_getter(found):
    assert "scale += 8999;\nEXPECT_EQ(scale.total(), 8999);" in found.text("depot::Scale::operator+=")


def test_an_object_comes_out_of_its_optional_factory(found):
    assert re.search(
        r"ASSERT_TRUE\(shelf.has_value\(\)\);\s+EXPECT_EQ\(shelf->free_after", found.text("depot::Shelf::free_after")
    )


def test_enumerators_are_named(found):
    assert "depot::Size::Large" in found.text("depot::size_of")


def test_an_optional_struct_is_checked_field_by_field(found):
    assert re.search(
        r"ASSERT_TRUE\(result.has_value\(\)\);\n.*result->label.*\n.*result->grams", found.text("depot::heaviest")
    )


def test_a_stream_is_a_string_stream(found):
    assert 'std::istringstream input("abc");' in found.text("depot::tally")


def test_each_alternative_of_a_variant_is_tried(found):
    assert '"#2"' in found.text("depot::render")
    assert '"abc"' in found.text("depot::render")


def test_a_predicate_is_a_lambda(found):
    assert "const auto accept = [](int" in found.text("depot::count_if")


def test_reals_have_a_tolerance_and_exceptions_their_type(found):
    assert "EXPECT_NEAR(" in found.text("depot::ratio")
    assert ", std::domain_error);" in found.text("depot::ratio")


def test_an_overload_gets_exactly_its_own_type(found):
    assert 'depot::pad(std::string("abc"))' in found.text("depot::pad")


def test_a_template_is_tested_at_a_plain_type(found):
    assert "depot::larger<int>(" in found.text("depot::larger")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_tests_pass_with_warnings_as_errors(found, toolchain, tmp_path, compiler, level):
    output = run_strictly(found, toolchain, tmp_path, compiler, level)
    assert f"[  PASSED  ] {len(found.proposal.candidates)} tests." in output


def test_a_reference_to_a_character_array_gets_a_literal_of_that_size(found):
    assert re.search(r'EXPECT_TRUE\(depot::is_local\("L.."\)\)', found.text("depot::is_local"))


def test_what_a_local_static_holds_is_no_leak(found):
    assert '"hi"' in found.text("depot::greeting")
    assert found.findings("depot::greeting") == []


def test_equal_objects_are_two_and_not_one_under_two_names(found):
    assert "EXPECT_FALSE(depot::lighter(left, right));" in found.text("depot::lighter")
    assert not re.search(r"lighter\((\w+), \1\)", found.text("depot::lighter"))
