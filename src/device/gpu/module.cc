#include "device/gpu/module.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <mutex>

#include "config.h"
#include "core/errors.h"

namespace perftest::gpu {
namespace {

namespace fs = std::filesystem;

fs::path find_module(const std::string& file, const std::string& configure_option) {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& path : {folder / file, folder / PERFTEST_MODULE_FOLDER / file}) {
    if (fs::exists(path)) return path;
  }
  throw Unavailable(fmt::format("{} was not built; configure {}", file, configure_option));
}

Runtime& load(const fs::path& path) {
  // Never closed: vendors' runtimes have threads and exit handlers of their own.
  void* module = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (module == nullptr) throw Unavailable(::dlerror());
  const auto entry = reinterpret_cast<ModuleEntry>(::dlsym(module, kModuleEntry));
  Runtime* runtime = entry != nullptr ? entry(PACKAGE_VERSION, sizeof(Launch)) : nullptr;
  if (runtime == nullptr) throw Unavailable(path.string() + " is from another build of perftest");
  runtime->device_count();
  return *runtime;
}

struct Outcome {
  std::once_flag tried;
  Runtime* runtime = nullptr;
  std::string reason;
};

}  // namespace

RuntimeSource module_on_demand(const std::string& backend, const std::string& configure_option) {
  return [=, outcome = std::make_shared<Outcome>()]() -> Runtime& {
    std::call_once(outcome->tried, [&] {
      try {
        outcome->runtime = &load(find_module("perftest-" + backend + ".so", configure_option));
      } catch (const std::exception& error) {
        outcome->reason = error.what();
      }
    });
    if (outcome->runtime == nullptr) throw Unavailable(outcome->reason);
    return *outcome->runtime;
  };
}

}  // namespace perftest::gpu
