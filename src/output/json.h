// The JSON document of --format json and --save.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/document.h"
#include "core/record_json.h"
#include "output/printer.h"

namespace perftest::output {

inline constexpr std::uint64_t kSchema = 1;

// The version that this program writes into its documents.
std::string own_version();

Json verdict_as_json(const Verdict& verdict);
Json acceptance_as_json(const Acceptance& acceptance);

// A document is json_opening(), the results with commas between them, and kJsonClosing.
std::string json_opening(const std::string& version, const System& system, const HardwareUse& used);
inline constexpr std::string_view kJsonClosing = "\n  ]\n}\n";

std::unique_ptr<Printer> make_json_printer(std::string version = own_version());

}  // namespace perftest::output
