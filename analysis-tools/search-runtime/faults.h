// Recovery inside the process. Misuse crashes about one sequence in twenty, too often to restart for.
#pragma once

#include <cstdint>
#include <vector>

namespace palm {

// In the order of `Fault` in engines/search/outcome.py.
enum class Fault : std::uint8_t {
  None,
  BadRead,
  BadWrite,
  UseAfterFree,
  BadFree,
  NullAccess,
  WildAccess,
  DivisionByZero,
  Abort,
  Undefined,
  Unterminated,
  Assertion,
  Exit,
  Hang,
  Refused,
  MissingObject,
};

inline bool isCrash(Fault fault) { return (fault >= Fault::BadRead && fault <= Fault::Abort) || fault == Fault::Hang; }

void installFaultHandlers();
// A library that writes over the runtime's own stack can make it loop between two calls. The process then ends.
void watchBetweenCalls(bool isOn);

// Runs `action`, and returns how it was cut short, if it was.
Fault runGuarded(void (*action)(void *), void *context);

template <typename Action> Fault guarded(Action action) {
  return runGuarded([](void *context) { (*static_cast<Action *>(context))(); }, &action);
}

// Leaves the guarded action at once. On another thread there is nowhere to go back to, so the process ends.
[[noreturn]] void fail(Fault fault);

// Lets the guarded action go on, and makes this its fault unless it meets another.
void failLater(Fault fault);

// For where a jump would leave the sanitizer's locks held. This is the fault, whatever follows from it.
void failSoon(Fault fault, const void *frame);

// The return addresses at the last fault, innermost first.
std::vector<std::uintptr_t> faultStack();

// Instrumented code reports its depth, which bounds recursion and tells how much stack to clean after a jump.
void noteStackDepth(const void *frame);

} // namespace palm
