#include "output/ucx_banner.h"

#include <fmt/format.h>

#include <array>

namespace perftest::output {
namespace {

// Scripts look for these words.
struct Title {
  std::string_view test;
  std::string_view on_ucp;
  std::string_view on_uct;
};

constexpr auto kTitles = std::to_array<Title>({
    {"put_lat", "put latency", "put latency"},
    {"put_bw", "put bandwidth", "put bandwidth / message rate"},
    {"get_lat", "get latency / bandwidth / message rate", "get latency / bandwidth / message rate"},
    {"get_bw", "get latency / bandwidth / message rate", "get bandwidth / message rate"},
    {"add_lat", "atomic add latency", "atomic add latency"},
    {"add_mr", "atomic add bandwidth / message rate", "atomic add message rate"},
    {"fadd", "atomic fetch-and-add latency / bandwidth / rate",
     "atomic fetch-and-add latency / rate"},
    {"swap", "atomic swap latency / bandwidth / rate", "atomic swap latency / rate"},
    {"cswap", "atomic compare-and-swap latency / bandwidth / rate",
     "atomic compare-and-swap latency / rate"},
    {"am_lat", "am latency", "active message latency"},
    {"am_bw", "am bandwidth / message rate", "active message bandwidth / message rate"},
    {"tag_lat", "tag match latency", ""},
    {"tag_bw", "tag match bandwidth", ""},
    {"tag_sync_lat", "tag sync match latency", ""},
    {"tag_sync_bw", "tag sync match bandwidth", ""},
    {"stream_lat", "stream latency", ""},
    {"stream_bw", "stream bandwidth", ""},
});

std::string_view title_of(const Spec& spec) {
  for (const Title& title : kTitles) {
    if (title.test == spec.test->name) return spec.transport == "uct" ? title.on_uct : title.on_ucp;
  }
  return spec.test->name;
}

std::string_view layout_of(const Spec& spec) {
  const std::optional<DataLayout> layout = spec.tuning.layout;
  if (spec.transport == "uct" && spec.test->uses(kAtomics)) return "short";
  if (spec.transport != "uct" || !layout || !is_uct(*layout)) return "(automatic)";
  return layout == DataLayout::short_iov ? "short iov"
                                         : kLayoutNames.at(static_cast<std::size_t>(*layout));
}

}  // namespace

std::string ucx_banner(const Spec& spec) {
  std::string text = fmt::format("+{:-<106}+\n", "");
  const auto add = [&](std::string_view label, const auto& value) {
    text += fmt::format("| {:<105}|\n", fmt::format("{:<13} {}", label, value));
  };
  add("API:", spec.transport == "uct"   ? "transport layer"
              : spec.transport == "ucp" ? "protocol layer"
                                        : spec.transport);
  add("Test:", title_of(spec));
  add("Data layout:", layout_of(spec));
  add("Send memory:", spec.initiator.memory_type().name);
  add("Recv memory:", spec.target.memory_type().name);
  if (spec.initiator.issues_on_gpu()) {
    add("Send device:", spec.initiator.backend);
    add("Recv device:", spec.target.backend);
  }
  add("Message size:", spec.size_bytes);
  add("Window size:", spec.outstanding);
  if (spec.transport == "ucp" && spec.command() == Command::am) {
    add("AM header size:", spec.tuning.header_bytes.value_or(0));
  }
  return text;
}

}  // namespace perftest::output
