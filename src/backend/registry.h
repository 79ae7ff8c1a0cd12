// The backends and transports of a build, and which of them work together.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "backend/engine.h"
#include "core/inventory.h"

namespace perftest::backend {

// The kernels of one backend, instantiated over one transport's port.
struct Route {
  std::string backend;
  std::string transport;
  std::function<std::unique_ptr<Engine>(const Assignment&)> make_engine;
};

struct Registry {
  Inventory inventory;
  std::vector<Route> routes;
  std::map<std::string, std::string> libraries;  // name and version
};

}  // namespace perftest::backend
