#include "thunk_api.h"

#include "execution.h"
#include "surroundings.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

using namespace palm;

namespace {

constexpr std::size_t LongestObservation = 4096;
constexpr std::size_t MostHarvested = 8;
constexpr std::size_t LongestRecord = 16U << 10U;

void emit(std::string_view json) {
  const heap::Untracked untracked;
  std::string &sink = *currentExecution().sink;
  sink += json;
  sink += ',';
}

void harvest(std::string_view bytes) {
  const heap::Untracked untracked;
  std::vector<std::string> &outputs = harvestedOutputs();
  if (bytes.size() > 1 && outputs.size() < MostHarvested && currentExecution().keyPrefix[0] == 'c')
    outputs.emplace_back(bytes);
}

void emitContent(const std::string &content) {
  palm_emit_bytes(content.data(), content.size());
  harvest(content);
}

} // namespace

extern "C" {

bool palm_is_null(const PalmValue *value) { return value == nullptr || value->isNull(); }
long long palm_integer(const PalmValue *value) { return value->integer; }
double palm_real(const PalmValue *value) { return realOf(*value); }
const PalmValue *palm_item(const PalmValue *value, std::size_t index) { return &value->items[index]; }

std::size_t palm_size(const PalmValue *value) {
  return value->kind == Value::Kind::Bytes ? value->bytes.size() : value->items.size();
}

void *palm_object(const PalmValue *slot, int type) {
  Execution &execution = currentExecution();
  const Execution::Object &object = execution.objects[slot->integer];
  void *converted = execution.module.convert(object.address, object.type, type);
  if (converted == nullptr)
    fail(Fault::MissingObject);
  return converted;
}

void palm_consume(const PalmValue *slot) { currentExecution().objects[slot->integer].gone = true; }

void palm_keep(void *object, void (*destroy)(void *)) {
  const heap::Untracked untracked;
  currentExecution().locals.push_back({object, destroy});
}

void *palm_block(std::size_t size) {
  void *block = std::calloc(1, size);
  // ASan rounds an empty block up to one byte, which the library could then use unseen.
  if (size == 0)
    __asan_poison_memory_region(block, 1);
  heap::label(block, heap::Allocator::Test);
  palm_keep(block, std::free);
  return block;
}

char *palm_bytes(const PalmValue *value, std::size_t padding) {
  void *block = palm_block(value->bytes.size() + padding);
  return static_cast<char *>(std::memcpy(block, value->bytes.data(), value->bytes.size()));
}

const char *palm_path(const PalmValue *content) {
  const heap::Untracked untracked;
  return surroundings::createFile(content->bytes);
}

std::FILE *palm_file(const PalmValue *content) {
  const heap::Untracked untracked;
  return surroundings::openFile(content->bytes);
}

void palm_capture_errors() { surroundings::captureStandardError(); }

void palm_note_outlet(const void *owner, void *target, void (*emit)(void *)) {
  const heap::Untracked untracked;
  Execution &execution = currentExecution();
  execution.outlets.push_back({owner != nullptr ? owner : execution.product, target, emit});
}

void palm_set_variable(const char *name, const char *value) {
  const heap::Untracked untracked;
  surroundings::setVariable(name, value);
}

void palm_part(int part) {
  const heap::Untracked untracked;
  Execution &execution = currentExecution();
  execution.sink =
      &execution.outcome.observations.emplace_back(Observation{execution.keyPrefix + std::to_string(part), {}}).value;
}

void palm_produce(const void *object) { currentExecution().product = object; }
void palm_emit_null() { emit("null"); }

// Python takes `false` for a value that cannot be put in a test.
void palm_emit_unusable() { emit("false"); }

void palm_emit_integer(long long value) {
  std::array<char, 24> digits{};
  emit({digits.data(),
        static_cast<std::size_t>(std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data())});
}

void palm_emit_real(double value, int digits) {
  if (!std::isfinite(value))
    return emit(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
  // A large double keeps its units, or a test would expect -2147483650 of -2147483647.
  if (digits > std::numeric_limits<float>::digits10 && std::abs(value) >= 1 && std::abs(value) < 1e12)
    digits = std::max(digits, static_cast<int>(std::log10(std::abs(value))) + 4);
  std::array<char, 32> text{};
  const char *end = std::to_chars(text.begin(), text.end(), value + 0.0, std::chars_format::scientific, digits - 1).ptr;
  emit({text.data(), static_cast<std::size_t>(end - text.data())});
}

void palm_emit_bytes(const void *data, std::size_t size) {
  if (size > LongestObservation || !palm_is_readable(data, size))
    return palm_emit_unusable();
  const heap::Untracked untracked;
  appendBytes(*currentExecution().sink, {static_cast<const char *>(data), size});
  *currentExecution().sink += ',';
}

void palm_emit_text(const void *start) {
  if (start == nullptr)
    return palm_emit_null();
  const auto *text = static_cast<const char *>(start);
  for (std::size_t length = 0; length <= LongestObservation && __asan_address_is_poisoned(text + length) == 0;
       ++length) {
    if (text[length] == '\0') {
      harvest({text, length});
      return palm_emit_bytes(text, length);
    }
  }
  palm_emit_unusable();
}

void palm_emit_buffer(const void *data, std::size_t capacity) {
  std::string_view bytes(static_cast<const char *>(data), capacity);
  const std::size_t written = bytes.find_last_not_of('\0') + 1;
  palm_emit_bytes(data, written);
  // The output may itself end in zeros.
  harvest(bytes.substr(0, written));
  harvest(bytes.substr(0, written + sizeof(std::uint32_t)));
}

void palm_emit_file(std::FILE *file) {
  const heap::Untracked untracked;
  emitContent(surroundings::contentOf(file));
}

void palm_emit_descriptor(int descriptor) { palm_emit_file(surroundings::givenFile(descriptor)); }

bool palm_is_readable(const void *start, std::size_t size) {
  return __asan_region_is_poisoned(const_cast<void *>(start), size) == nullptr;
}

void palm_emit_errors() {
  const heap::Untracked untracked;
  const std::string text = surroundings::contentOf(stderr);
  if (surroundings::namesASource(text))
    return palm_emit_unusable();
  emitContent(text);
}

void palm_emit_outlet(const void *owner) {
  const std::vector<Execution::Outlet> &outlets = currentExecution().outlets;
  const auto newest = std::find_if(outlets.rbegin(), outlets.rend(),
                                   [&](const Execution::Outlet &outlet) { return outlet.owner == owner; });
  if (newest == outlets.rend() || newest->target == nullptr)
    return palm_emit_unusable();
  newest->emit(newest->target);
}

void palm_emit_path(const char *path) {
  const heap::Untracked untracked;
  emitContent(surroundings::contentOf(path));
}

void palm_emit_identity(const void *address) {
  if (address == nullptr)
    return palm_emit_null();
  const Execution &execution = currentExecution();
  const std::size_t named = std::min(execution.objects.size(), execution.outcome.calls);
  for (std::size_t slot = 0; slot < named; ++slot) {
    const Execution::Object &object = execution.objects[slot];
    // An object's first member has the object's address, and is another object all the same.
    if (object.address == address && !object.gone &&
        !execution.catalog.areStrangers(execution.productType, object.type))
      return palm_emit_integer(static_cast<long long>(slot));
  }
  palm_emit_integer(-1);
}

void palm_open() {
  const heap::Untracked untracked;
  *currentExecution().sink += '[';
}

void palm_close() {
  const heap::Untracked untracked;
  closeList(*currentExecution().sink);
  *currentExecution().sink += ',';
}

void palm_bind(int channel, const PalmValue *script) { currentExecution().channels[channel].script = script; }

const PalmValue *palm_script(int channel) {
  const Value *script = currentExecution().channels[channel].script;
  if (script == nullptr)
    fail(Fault::MissingObject);
  return script;
}

std::size_t palm_count_call(int channel) { return currentExecution().channels[channel].calls++; }

void palm_begin_record(int channel) {
  Execution &execution = currentExecution();
  if (execution.channels[channel].record.size() > LongestRecord)
    fail(Fault::Refused);
  execution.suspendedSink = execution.sink;
  execution.pendingChannel = channel;
  execution.pendingRecord.clear();
  execution.sink = &execution.pendingRecord;
  palm_open();
}

void palm_end_record() {
  palm_close();
  const heap::Untracked untracked;
  Execution &execution = currentExecution();
  execution.channels[execution.pendingChannel].record += execution.pendingRecord;
  execution.sink = execution.suspendedSink;
}
}
