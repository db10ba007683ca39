// Runs one sequence as the printed test would: calls, then observers, then teardown.
#pragma once

#include "catalog.h"
#include "module.h"
#include "outcome.h"
#include "trace.h"

namespace palm {

constexpr std::uint64_t DefaultStepLimit = 400'000;
constexpr std::uint64_t StepsForSlowCall = 16'000'000;

struct RunOptions {
  trace::Options trace{0, DefaultStepLimit, false};
  // Code and constants lie elsewhere in another module, so only a fingerprint without their addresses compares.
  enum class Fingerprint : std::uint8_t { None, Exact, AcrossModules };

  Fingerprint fingerprint = Fingerprint::None;
  bool observe = false;
  bool checkOwnership = false;
  bool checkKinds = false;
  int epoch = 0;
  // Start from whatever the last run left in the library's globals.
  bool keepGlobals = false;
};

Outcome execute(const Catalog &catalog, Module &module, const Sequence &sequence, const RunOptions &options);

// The steps that sequences with a slow call have taken since this was last asked.
std::uint64_t takeSlowSteps();

// Whether the sequence fails an assertion once those that the project's build leaves out are checked too.
bool breaksAssertion(const Catalog &catalog, Module &module, const Sequence &sequence);

// The state of a run, shared by its phases and the thunks.
struct Execution {
  struct Object {
    void *address = nullptr;
    int type = -1;
    bool local = false;
    bool gone = false;
    // A polymorphic object's table pointer changes when it is destroyed, even inside the library's own pool.
    const void *table = nullptr;
    std::size_t lastUse = 0;
    int releaser = -1;
  };

  struct Local {
    void *address;
    void (*destroy)(void *);
  };

  // A stream, file or buffer of the test's, which an object was given to write to in later calls.
  struct Outlet {
    const void *owner;
    void *target;
    void (*emit)(void *target);
  };

  struct Channel {
    const Value *script = nullptr;
    std::size_t calls = 0;
    std::string record;
  };

  const Catalog &catalog;
  Module &module;
  Outcome outcome;
  std::vector<Object> objects;
  std::vector<Local> locals;
  std::vector<Channel> channels;
  std::string keyPrefix;
  // Where the thunks' emitted values go.
  std::string *sink = nullptr;
  std::string *suspendedSink = nullptr;
  // A call joins its channel's record only when it has been read whole.
  std::string pendingRecord = {};
  int pendingChannel = 0;
  const void *product = nullptr;
  int productType = -1;
  std::vector<Outlet> outlets = {};

  bool isAlive(const Object &object) const;
  // Calls a thunk under guard. An exception becomes an observation, and sets `threw`.
  Fault invoke(int operation, const Value &arguments, bool &threw);
  Fault invokeOn(int operation, std::size_t slot, bool &threw);
  void addProduct(int operation);
};

Execution &currentExecution();
void observeObjects(Execution &execution);
bool isHeldByAnother(const Execution &execution, std::size_t slot);
void tearDown(Execution &execution, bool checkOwnership);

// Byte strings that the library wrote, which may be valid input to another of its functions.
std::vector<std::string> &harvestedOutputs();

} // namespace palm
