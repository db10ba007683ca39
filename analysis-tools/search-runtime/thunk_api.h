// What generated thunks call. Thunks are compiled with the project's flags, so only C types cross this boundary.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <type_traits>

struct PalmValue;
using PalmThunk = void (*)(const PalmValue *arguments);

extern "C" {

// Reading arguments.
bool palm_is_null(const PalmValue *value);
long long palm_integer(const PalmValue *value);
double palm_real(const PalmValue *value);
std::size_t palm_size(const PalmValue *value);
const PalmValue *palm_item(const PalmValue *value, std::size_t index);
void *palm_object(const PalmValue *slot, int type);
void palm_consume(const PalmValue *slot);

// Storage that lasts until the sequence ends, as a test's local variables do.
void *palm_block(std::size_t size);
char *palm_bytes(const PalmValue *value, std::size_t padding);
void palm_keep(void *object, void (*destroy)(void *));
const char *palm_path(const PalmValue *content);
std::FILE *palm_file(const PalmValue *content);
void palm_capture_errors();
void palm_note_outlet(const void *owner, void *target, void (*emit)(void *));
void palm_set_variable(const char *name, const char *value);

// Results. Part 0 is a call's return value, and part 1 + i what it left in parameter i.
void palm_part(int part);
void palm_produce(const void *object);
void palm_emit_null();
void palm_emit_unusable();
void palm_emit_integer(long long value);
void palm_emit_real(double value, int digits);
void palm_emit_bytes(const void *data, std::size_t size);
void palm_emit_text(const void *text);
void palm_emit_buffer(const void *data, std::size_t capacity);
void palm_emit_file(std::FILE *file);
void palm_emit_descriptor(int descriptor);
void palm_emit_errors();
void palm_emit_outlet(const void *owner);
void palm_emit_path(const char *path);
bool palm_is_readable(const void *start, std::size_t size);
void palm_emit_identity(const void *object);
void palm_open();
void palm_close();

// Fakes. A channel holds one fake's script, and the record of the calls that it received.
void palm_bind(int channel, const PalmValue *script);
const PalmValue *palm_script(int channel);
std::size_t palm_count_call(int channel);
void palm_begin_record(int channel);
void palm_end_record();
}

// Lets a type be named in one piece, whatever its spelling.
template <typename T> using palm_alias = T;
// An array's spelling keeps the const of its elements.
template <typename T> using palm_writable = typename std::remove_const<T>::type;

namespace palm_thunk {

template <typename T> T &keep(T *object) {
  palm_keep(const_cast<void *>(static_cast<const void *>(object)), [](void *kept) { delete static_cast<T *>(kept); });
  return *object;
}

template <typename T> T *address(T &object) { return __builtin_addressof(object); }

// Only the compiler may make an initialiser list. In both standard libraries it is an address and a count.
template <typename List> List as_list(const void *first, std::size_t count) {
  const struct {
    const void *first;
    std::size_t count;
  } parts{first, count};
  List list;
  static_assert(sizeof list == sizeof parts, "an initialiser list has another layout");
  __builtin_memcpy(static_cast<void *>(&list), &parts, sizeof list);
  return list;
}

// The pointer after a cursor remembers where that started.
template <typename T> T **cursor(T *start) {
  T **both = static_cast<T **>(palm_block(2 * sizeof start));
  both[0] = both[1] = start;
  return both;
}

template <typename T> void emit_progress(T **cursor, std::size_t size) {
  const auto passed = reinterpret_cast<std::uintptr_t>(cursor[0]) - reinterpret_cast<std::uintptr_t>(cursor[1]);
  passed <= size ? palm_emit_integer(static_cast<long long>(passed)) : palm_emit_unusable();
}

// Of a smart pointer or an optional.
template <typename T> auto content(T &holder) -> decltype(address(*holder)) {
  return holder ? address(*holder) : nullptr;
}

} // namespace palm_thunk
