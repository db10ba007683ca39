#include "scan/CompactJson.h"

#include <llvm/ADT/StringExtras.h>

#include <charconv>

namespace json = llvm::json;

namespace palm {
namespace {

void appendString(llvm::StringRef text, std::string &out) {
  out += '"';
  const char *copied = text.begin();
  for (const char *next = copied; next != text.end(); ++next) {
    const auto character = static_cast<unsigned char>(*next);
    if (character >= ' ' && character != '"' && character != '\\')
      continue;
    out.append(copied, next - copied) += '\\';
    copied = next + 1;
    if (character >= ' ' || character == '\n')
      out += character == '\n' ? 'n' : *next;
    else
      out.append({'u', '0', '0', llvm::hexdigit(character / 16), llvm::hexdigit(character % 16)});
  }
  out.append(copied, text.end() - copied) += '"';
}

void append(const json::Value &value, std::string &out);

void appendArray(const json::Array &array, std::string &out) {
  out += '[';
  for (const json::Value &element : array) {
    if (&element != array.data())
      out += ',';
    append(element, out);
  }
  out += ']';
}

void appendObject(const json::Object &object, std::string &out) {
  llvm::SmallVector<std::pair<llvm::StringRef, const json::Value *>, 24> members;
  for (const auto &[key, member] : object)
    members.emplace_back(key, &member);
  std::sort(members.begin(), members.end(), llvm::less_first());
  out += '{';
  for (const auto &[key, member] : members) {
    if (member != members.front().second)
      out += ',';
    appendString(key, out);
    append(*member, out += ':');
  }
  out += '}';
}

void append(const json::Value &value, std::string &out) {
  if (const auto text = value.getAsString()) {
    appendString(*text, out);
  } else if (const json::Array *array = value.getAsArray()) {
    appendArray(*array, out);
  } else if (const json::Object *object = value.getAsObject()) {
    appendObject(*object, out);
  } else if (const auto truth = value.getAsBoolean()) {
    out += *truth ? "true" : "false";
  } else if (const auto count = value.getAsUINT64()) {
    char digits[20];
    out.append(digits, std::to_chars(digits, std::end(digits), *count).ptr - digits);
  } else {
    llvm::raw_string_ostream(out) << value;
  }
}

} // namespace

void appendJsonLine(const json::Value &value, std::string &out) {
  append(value, out);
  out += '\n';
}

} // namespace palm
