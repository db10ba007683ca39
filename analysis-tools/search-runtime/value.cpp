#include "value.h"

#include <charconv>
#include <cstring>

namespace palm {
namespace {

int nibble(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

Value parseNext(std::string_view &text) {
  if (text.front() == 'n') {
    text.remove_prefix(std::string_view("null").size());
    return {};
  }
  if (text.front() == '"') {
    Value value = bytesValue({});
    for (text.remove_prefix(1); text.front() != '"'; text.remove_prefix(2))
      value.bytes += static_cast<char>(nibble(text[0]) * 16 + nibble(text[1]));
    text.remove_prefix(1);
    return value;
  }
  if (text.front() == '[') {
    Value list = listValue();
    for (text.remove_prefix(1); text.front() != ']'; text.remove_prefix(text.front() == ',' ? 1 : 0))
      list.items.push_back(parseNext(text));
    text.remove_prefix(1);
    return list;
  }
  Value value = integerValue(0);
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), value.integer).ptr - text.data());
  return value;
}

} // namespace

Value realValue(double real) {
  std::int64_t bits = 0;
  std::memcpy(&bits, &real, sizeof bits);
  return integerValue(bits);
}

double realOf(const Value &value) {
  double real = 0;
  std::memcpy(&real, &value.integer, sizeof real);
  return real;
}

std::vector<int> indicesOf(const Value &list) {
  std::vector<int> indices;
  indices.reserve(list.items.size());
  for (const Value &item : list.items)
    indices.push_back(item.index());
  return indices;
}

Value parseValue(std::string_view text) { return parseNext(text); }

void appendBytes(std::string &json, std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  json += '"';
  for (const unsigned char byte : bytes) {
    json += digits[byte / 16];
    json += digits[byte % 16];
  }
  json += '"';
}

void closeList(std::string &json) {
  if (json.back() == ',')
    json.pop_back();
  json += ']';
}

void appendValue(std::string &json, const Value &value) {
  switch (value.kind) {
  case Value::Kind::Null:
    json += "null";
    break;
  case Value::Kind::Integer:
    json += std::to_string(value.integer);
    break;
  case Value::Kind::Bytes:
    appendBytes(json, value.bytes);
    break;
  case Value::Kind::List:
    json += '[';
    for (const Value &item : value.items) {
      appendValue(json, item);
      json += ',';
    }
    closeList(json);
    break;
  }
}

} // namespace palm
