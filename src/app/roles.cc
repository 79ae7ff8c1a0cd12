#include "app/roles.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/interrupt.h"
#include "cli/finish.h"

namespace perftest::app {
namespace {

Result run_row(run::Session& session, const cli::Row& row) {
  try {
    session.give(row.recipe);
  } catch (const PeerLost& lost) {
    return {row.spec, RowStatus::failed, lost.what()};
  }
  return session.measure(row.spec);
}

// Empty if the next row can run.
std::string obstacle(const run::Session& session, const Output& output) {
  if (session.peer_lost()) return "not run: the connection to the peer has ended";
  if (interrupted()) return "not run: interrupted";
  if (!output.has_destination()) return "not run: results cannot be written";
  return {};
}

// A batch may skip rows. An interrupt is the normal end of -n 0 and of nothing else.
bool acceptable(const Result& result, bool is_batch) {
  const bool cut_short = result.notes.contains(Note::interrupted);
  if (result.status == RowStatus::ok) return !cut_short || result.spec.iterations == 0;
  return result.status == RowStatus::skipped && is_batch && !cut_short;
}

}  // namespace

std::string summary_of(const Result& result) {
  return fmt::format("{}, {}: {}{}{}", result.spec.name, format_size(result.spec.size_bytes),
                     name_of(result.status), result.reason.empty() ? "" : ": ", result.reason);
}

ExitCode lead(run::Session& session, const cli::Plan& plan, Output& output, Console& console) {
  std::vector<std::string> complaints;
  bool complete = true;
  for (const cli::Row& row : plan.rows) {
    if (std::string reason = obstacle(session, output); !reason.empty()) {
      output.add({row.spec, RowStatus::skipped, std::move(reason)});
      complete = false;
      continue;
    }
    Result result = run_row(session, row);
    if (result.status != RowStatus::ok && !acceptable(result, plan.is_batch)) {
      complaints.push_back(summary_of(result));
    }
    complete = complete && acceptable(result, plan.is_batch);
    session.keep_alive_during([&] { output.add(std::move(result)); });
  }
  session.keep_alive_during([&] { output.end(); });

  const auto ran = [](const Result& result) { return result.status == RowStatus::ok; };
  if (complete && std::none_of(output.results().begin(), output.results().end(), ran)) {
    complaints.push_back("no row could run; the first is " + summary_of(output.results().front()));
  }
  if (!complete && interrupted()) complaints.emplace_back("interrupted");
  for (const std::string& complaint : complaints) console.complain(complaint);

  const ExitCode code =
      complete && complaints.empty() && !output.failed() ? ExitCode::success : ExitCode::failure;
  try {
    if (!session.peer_lost()) session.give(code);
  } catch (const PeerLost&) {
    // Every result is in, and checked on both sides.
  }
  return code;
}

ExitCode follow(run::Session& session, const Inventory& inventory,
                const std::function<void(const Result&)>& on_result) {
  for (;;) {
    const run::Order order = session.take();
    if (const auto* code = std::get_if<ExitCode>(&order)) return *code;
    try {
      const Result result = session.measure(cli::follow_recipe(std::get<Recipe>(order), inventory));
      if (session.peer_lost()) throw PeerLost(result.reason);
      if (on_result) on_result(result);
    } catch (const UsageError& error) {
      session.refuse(error.what());
    }
  }
}

}  // namespace perftest::app
