#include "host/range.h"

#include <dlfcn.h>

#include <vector>

#include "config.h"

#if HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace perftest::host {
namespace {

struct Marker {
  int (*push)(const char* name);
  int (*pop)();
};

std::vector<Marker> find_markers() {
  std::vector<Marker> markers;
#if HAVE_NVTX
  markers.push_back({nvtxRangePushA, nvtxRangePop});
#endif
  for (const char* name : {"librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so.0",
                           "libroctx64.so.4", "libroctx64.so"}) {
    void* library = ::dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) continue;
    const Marker roctx{
        reinterpret_cast<decltype(Marker::push)>(::dlsym(library, "roctxRangePushA")),
        reinterpret_cast<decltype(Marker::pop)>(::dlsym(library, "roctxRangePop"))};
    if (roctx.push != nullptr && roctx.pop != nullptr) markers.push_back(roctx);
    break;
  }
  return markers;
}

const std::vector<Marker>& markers() {
  static const std::vector<Marker> found = find_markers();
  return found;
}

}  // namespace

Range::Range(const std::string& name) {
  for (const Marker& marker : markers()) marker.push(name.c_str());
}

Range::~Range() {
  for (const Marker& marker : markers()) marker.pop();
}

}  // namespace perftest::host
