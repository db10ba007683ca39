#include "module.h"

#include "own_memory.h"
#include "thread_keys.h"
#include "trace.h"

#include <algorithm>
#include <array>
#include <dlfcn.h>
#include <link.h>
#include <stdexcept>

extern "C" void *__tls_get_addr(const std::size_t *moduleAndOffset);

namespace palm {
namespace {

// Variables are padded with poisoned bytes, at which the intercepted memcpy and memcmp would stop the process.
__attribute__((no_builtin)) void copyUnchecked(unsigned char *to, const unsigned char *from, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i)
    to[i] = from[i];
}

std::uintptr_t moduleAround(const void *address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? reinterpret_cast<std::uintptr_t>(info.dli_fbase) : 0;
}

// All of a module's `thread_local` variables, for the running thread.
heap::Region threadLocalsOf(std::uintptr_t loadAddress) {
  struct Search {
    std::uintptr_t loadAddress;
    std::array<std::size_t, 2> moduleAndOffset;
    std::size_t size;
  } search{loadAddress, {}, 0};
  dl_iterate_phdr(
      [](dl_phdr_info *module, std::size_t /*size*/, void *data) {
        auto &found = *static_cast<Search *>(data);
        for (int i = 0; module->dlpi_addr == found.loadAddress && i < module->dlpi_phnum; ++i)
          if (module->dlpi_phdr[i].p_type == PT_TLS)
            found = {found.loadAddress, {module->dlpi_tls_modid, 0}, module->dlpi_phdr[i].p_memsz};
        return 0;
      },
      &search);
  return {search.size == 0 ? nullptr : __tls_get_addr(search.moduleAndOffset.data()), search.size};
}

} // namespace

Module::Module(const std::string &path, const Value &variables) : firstEdge(trace::edgeAddresses().size()) {
  own_memory::setEnabled(false);
  void *handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  own_memory::setEnabled(true);
  if (handle == nullptr)
    throw std::runtime_error(dlerror());
  lastEdge = trace::edgeAddresses().size();
  thunks = static_cast<const PalmThunk *>(dlsym(handle, "palm_thunks"));
  converter = reinterpret_cast<decltype(converter)>(dlsym(handle, "palm_convert"));
  loadAddress = moduleAround(reinterpret_cast<const void *>(converter));
  imageSize = reinterpret_cast<std::uintptr_t>(thunks) - loadAddress;
  for (const Value &variable : variables.items) {
    imageSize = std::max<std::size_t>(imageSize, variable[0].integer + variable[1].integer);
    remember({reinterpret_cast<const void *>(loadAddress + variable[0].integer),
              static_cast<std::size_t>(variable[1].integer)});
  }
  remember(threadLocalsOf(loadAddress));
}

void Module::remember(heap::Region variable) {
  auto *address = static_cast<unsigned char *>(const_cast<void *>(variable.start));
  Global &global = globals.emplace_back(Global{address, std::vector<unsigned char>(variable.size)});
  copyUnchecked(global.initial.data(), address, global.initial.size());
}

std::uintptr_t Module::offsetOf(std::uintptr_t address) const {
  const auto *pointer = reinterpret_cast<const void *>(address);
  return moduleAround(pointer) == loadAddress ? address - loadAddress : 0;
}

std::vector<std::uintptr_t> Module::edgeOffsets() const {
  std::vector<std::uintptr_t> offsets;
  for (std::size_t edge = firstEdge; edge < lastEdge; ++edge)
    offsets.push_back(trace::edgeAddresses()[edge] - loadAddress);
  return offsets;
}

bool Module::Global::changed() const {
  unsigned char difference = 0;
  for (std::size_t i = 0; i < initial.size(); ++i)
    difference |= address[i] ^ initial[i];
  return difference != 0;
}

std::vector<heap::Region> Module::changedGlobals() const {
  std::vector<heap::Region> changed;
  for (const Global &global : globals)
    if (global.changed())
      changed.push_back({global.address, global.initial.size()});
  thread_keys::addValues(changed);
  return changed;
}

void Module::restoreGlobals() {
  thread_keys::reset();
  for (const Global &global : globals)
    if (global.changed())
      copyUnchecked(global.address, global.initial.data(), global.initial.size());
}

} // namespace palm
