// One build of the library with its thunks, loaded as a shared object. The base and the head are two of these.
#pragma once

#include "heap.h"
#include "thunk_api.h"
#include "value.h"

namespace palm {

class Module {
public:
  // `globals` lists the offset and size of each variable. Throws std::runtime_error if the file does not load.
  Module(const std::string &path, const Value &globals);

  PalmThunk thunk(int operation) const { return thunks[operation]; }
  void *convert(void *object, int from, int to) const { return from == to ? object : converter(object, from, to); }

  // Zero for an address outside this module.
  std::uintptr_t offsetOf(std::uintptr_t address) const;
  std::vector<std::uintptr_t> edgeOffsets() const;

  heap::Region image() const { return {reinterpret_cast<const void *>(loadAddress), imageSize}; }
  std::vector<heap::Region> changedGlobals() const;
  void restoreGlobals();

private:
  struct Global {
    unsigned char *address;
    std::vector<unsigned char> initial;

    bool changed() const;
  };

  void remember(heap::Region variable);

  const PalmThunk *thunks = nullptr;
  void *(*converter)(void *, int, int) = nullptr;
  std::uintptr_t loadAddress = 0;
  std::size_t imageSize = 0;
  std::size_t firstEdge = 0;
  std::size_t lastEdge = 0;
  std::vector<Global> globals;
};

} // namespace palm
