#include "support/parsers.h"

#include <algorithm>
#include <map>

#include "analysis/comparison.h"
#include "app/builtin.h"
#include "bootstrap/loopback.h"
#include "cli/batch.h"
#include "cli/finish.h"
#include "cli/plan.h"
#include "cli/text_file.h"
#include "core/text.h"
#include "output/comparison_formats.h"
#include "output/html/page.h"
#include "output/json_reader.h"
#include "run/link.h"
#include "run/messages.h"

namespace perftest::test {
namespace {

const Inventory& built_in() {
  static const Inventory inventory = app::builtin_registry().inventory;
  return inventory;
}

template <class Error, class Parse>
bool accepts(Parse parse) {
  try {
    parse();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void follow_order(const nlohmann::json& body) {
  const run::Order order = run::decode_order(body);
  const auto* part = std::get_if<run::Part>(&order);
  if (part != nullptr &&
      !accepts<UsageError>([&] { cli::spec_from_options(part->options, built_in()); })) {
    throw PeerLost("the row is refused");
  }
}

const std::map<std::string_view, void (*)(const nlohmann::json&)> kDecoders{
    {"order", follow_order},
    {"hello", [](const nlohmann::json& body) { run::decode_host(body); }},
    {"offer", [](const nlohmann::json& body) { run::decode_offer(body); }},
    {"names", [](const nlohmann::json& body) { run::decode_names(body); }},
    {"numbers", [](const nlohmann::json& body) { run::decode_numbers(body, 2); }},
    {"address", [](const nlohmann::json& body) { run::decode_address(body); }},
    {"stretch", [](const nlohmann::json& body) { run::decode_plan(body); }},
    {"account", [](const nlohmann::json& body) { run::decode_account(body, {}); }}};

}  // namespace

bool try_options(std::string_view words) {
  return accepts<UsageError>([&] {
    const std::vector<std::string_view> pieces = split(words, ' ');
    cli::CommandLine line = cli::parse_command_line({pieces.begin(), pieces.end()}, built_in());
    // No file is opened, and products of suites would only be slow.
    std::erase_if(line.run.batches,
                  [](const cli::BatchSource& source) { return !source.is_suite; });
    line.run.batches.resize(std::min<std::size_t>(line.run.batches.size(), 1));
    cli::make_plan(line, built_in());
  });
}

bool try_batch(std::string_view file) {
  return accepts<UsageError>([&] {
    static cli::Parser parser(built_in());
    const std::string text = cli::decode_text(std::string(file), "file");
    for (const cli::BatchLine& line : cli::parse_batch(text, "file", parser, built_in())) {
      std::vector<const cli::Setting*> settings;
      settings.reserve(line.settings.size());
      for (const cli::Setting& setting : line.settings) settings.push_back(&setting);
      cli::finish(cli::builder_of(settings, built_in()));
    }
  });
}

bool try_wire(std::string_view message) {
  const auto named = std::ranges::find_if(kDecoders, [&](const auto& decoder) {
    return message.substr(0, 16).find(decoder.first) != std::string_view::npos;
  });
  const auto& [kind, decode] = named != kDecoders.end() ? *named : *kDecoders.begin();
  auto ends = bootstrap::make_loopback();
  ends[1]->send(0, message, kDefaultTimeout);
  ends[1].reset();
  run::Link link(*ends[0], 1, kDefaultTimeout);
  try {
    return accepts<PeerLost>([&, kind = kind, decode = decode] { decode(link.receive(kind)); });
  } catch (const run::PeerEndedRow&) {
    return true;
  }
}

bool try_results(std::string_view document) {
  return accepts<UsageError>([&] {
    const Document parsed = output::parse_document(document, "file");
    const analysis::Comparison comparison = analysis::compare(parsed, parsed, 0.05);
    output::comparison_as_table(comparison);
    output::comparison_as_markdown(comparison);
    output::comparison_as_json(comparison);
    output::html::report_page({parsed});
  });
}

}  // namespace perftest::test
