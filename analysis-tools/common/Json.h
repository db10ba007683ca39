#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <charconv>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace palm {

/// Raised whenever a field of any tool's output changes its meaning or goes away.
constexpr int formatVersion = 1;

namespace json {

class Object;

/// A value that is only ever written out, and so is kept as its text. `llvm::json` takes 4 KB for each object and
/// copies whole trees when an array grows, which together cost half as much as parsing a C file.
class Value {
public:
  Value() : text_("null") {}
  /// From null, a truth, a number, a string, an `Object`, a map with string keys, or any other range of these.
  /// Bytes that are not UTF-8 become U+FFFD.
  template <typename Content> Value(const Content &content) { append(content); }

  /// On one line.
  const std::string &text() const { return text_; }

private:
  void append(std::nullptr_t) { text_ += "null"; }
  void append(bool truth) { text_ += truth ? "true" : "false"; }
  void append(double number);
  void append(llvm::StringRef text);
  void append(const Value &value) { text_ += value.text_; }
  void append(const Object &object);

  template <typename Member> void append(const std::map<std::string, Member> &members) {
    text_ += '{';
    for (const auto &[key, member] : members) {
      append(key);
      text_ += ':';
      append(member);
      text_ += ',';
    }
    close('}');
  }

  template <typename Content> void append(const Content &content) {
    if constexpr (std::is_integral_v<Content>) {
      char digits[20];
      text_.append(digits, std::to_chars(digits, std::end(digits), content).ptr - digits);
    } else if constexpr (std::is_convertible_v<Content, llvm::StringRef>) {
      append(llvm::StringRef(content));
    } else {
      text_ += '[';
      for (const auto &element : content) {
        append(element);
        text_ += ',';
      }
      close(']');
    }
  }

  /// In place of the last comma, if there is one.
  void close(char bracket);

  std::string text_;
};

/// Its keys are string literals that need no escapes. For any others, there is `Map`.
class Object {
public:
  struct Member {
    llvm::StringRef key;
    /// Mutable, so that it can be moved out of a list in braces.
    mutable Value value;
  };

  Object(std::initializer_list<Member> members = {});
  Value &operator[](llvm::StringRef key);

private:
  friend class Value;
  llvm::SmallVector<Member, 24> members_;
};

using Array = std::vector<Value>;
using Map = std::map<std::string, Value>;

} // namespace json

/// Replaces a file atomically and makes its folder; `-` is standard output. Prints why if it returns false.
bool writeFile(llvm::StringRef path, llvm::StringRef text);

/// Writes an indented document with `writeFile`.
bool writeJson(llvm::StringRef path, const json::Value &document);

} // namespace palm
