// The one data type that arguments, sequences and requests are made of, and its JSON form.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// A real is an integer that holds a double's bits, and an object is the index of the call that produced it.
struct PalmValue {
  enum class Kind : std::uint8_t { Null, Integer, Bytes, List };

  Kind kind = Kind::Null;
  std::int64_t integer = 0;
  std::string bytes;
  std::vector<PalmValue> items;

  bool isNull() const { return kind == Kind::Null; }
  int index() const { return static_cast<int>(integer); }
  const PalmValue &operator[](std::size_t position) const { return items[position]; }
};

namespace palm {

using Value = PalmValue;

inline Value integerValue(std::int64_t integer) { return {Value::Kind::Integer, integer, {}, {}}; }
inline Value bytesValue(std::string bytes) { return {Value::Kind::Bytes, 0, std::move(bytes), {}}; }
inline Value listValue(std::vector<Value> items = {}) { return {Value::Kind::List, 0, {}, std::move(items)}; }
Value realValue(double real);
double realOf(const Value &value);
std::vector<int> indicesOf(const Value &list);

// Bytes travel as hexadecimal strings. The input is palm's own, and has no white space.
Value parseValue(std::string_view text);
void appendValue(std::string &json, const Value &value);
void appendBytes(std::string &json, std::string_view bytes);

// Writers put a comma after every element, and this takes the last one back.
void closeList(std::string &json);

template <typename Integers> void appendIntegers(std::string &json, const Integers &integers) {
  json += '[';
  for (const auto integer : integers)
    json += std::to_string(integer) + ',';
  closeList(json);
}

} // namespace palm
