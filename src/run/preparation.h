// What both ranks decide about a row before anything is allocated.
#pragma once

#include "backend/layout.h"
#include "run/context.h"
#include "run/placement.h"
#include "run/resolve.h"

namespace perftest::run {

class Preparation {
 public:
  // Resolves `spec`, which must outlive this. Throws Unavailable if the row cannot run here.
  Preparation(Spec& spec, const Context& context, const HostInfo& peer, Role role);

  const Placement& placement() const { return placement_; }

  // Allocates on the CPUs that will use the memory. The engine must not outlive this.
  std::unique_ptr<backend::Engine> make_engine(std::function<void()> keep_alive) const;

  // Whether a copy through the issuer's cache could stay there from start to finish.
  bool fits_issuers_cache() const;

 private:
  void require_memory() const;
  const std::vector<unsigned>& own_cpus() const;

  const Spec& spec_;
  const Context& context_;
  const HostInfo& peer_;
  Role role_;
  Resolution resolution_;
  backend::Layout layout_;
  Placement placement_;
};

}  // namespace perftest::run
