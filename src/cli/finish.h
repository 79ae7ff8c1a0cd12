// From options to a validated Spec: the defaults that depend on other options, and the checks that
// span several.
#pragma once

#include <utility>
#include <vector>

#include "cli/options.h"
#include "core/errors.h"

namespace perftest::cli {

// The rows lack something that a server need not have, such as a test or a batch file.
class Incomplete : public UsageError {
 public:
  using UsageError::UsageError;
};

// The test cannot have that size or type. A product of batch files skips such a row.
class Misfit : public UsageError {
 public:
  Misfit(const std::string& why, Spec its_spec) : UsageError(why), spec(std::move(its_spec)) {}

  Spec spec;
};

// All the functions below throw UsageError.

// Applies the settings whose scopes include the row, and removes the others from the list.
SpecBuilder builder_of(std::vector<const Setting*>& settings, const Inventory& inventory);

Spec finish(const SpecBuilder& builder);

// Makes the Spec of a row that rank 0 has sent. `server` holds a server's own options. Of those,
// the server keeps its GPU, and whatever TransportInfo::keep_server_settings copies.
Spec spec_from_options(const RowOptions& options, const Inventory& inventory,
                       const RowOptions& server = {});

// Otherwise the elements of -s only add up to the size of one message.
bool keeps_elements_apart(const Spec& spec);

}  // namespace perftest::cli
