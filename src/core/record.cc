#include "core/record.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/fields.h"
#include "core/text.h"
#include "core/units.h"

namespace perftest {
namespace {

struct NoteText {
  std::string_view name;
  std::string_view meaning;
};

NoteText text_of(Note note) {
  switch (note) {
    case Note::cache_resident:
      return {"cache_resident",
              "the data could stay in the issuer's cache; try --working-set, for puts --verify "
              "all, for saxpy a larger -s"};
    case Note::oversubscribed:
      return {
          "oversubscribed",
          "spinning threads shared a CPU, or processes a GPU, so the figures include scheduling"};
    case Note::unstable:
      return {"unstable",
              "the 95% interval is wider than 5% each way, or the run too short; try --duration or "
              "--repeat"};
    case Note::interrupted:
      return {"interrupted",
              "a signal ended the row early, or the run ended before all its rounds"};
    case Note::grouped:
      return {"grouped", "too quick to time singly: each latency sample is the mean of a group"};
    case Note::outlier: return {"outlier", "this pair is much slower than others of its kind"};
    case Note::emulated:
      return {"emulated",
              "software stood in for hardware: for the GPU, or the target's CPU for a card, in "
              "answer to messages; for a card's own operations, name an RDMA card with -x and -d"};
    case Note::retransmits:
      return {"retransmits",
              "packets were lost and sent again, as `devices` in the JSON counts; check the cable, "
              "the switch port and flow control"};
    case Note::idle_rail:
      return {"idle_rail",
              "a network device that the row could use stayed idle; run a pair on each rail, or "
              "raise UCX_MAX_RNDV_RAILS, and UCX_MAX_RMA_RAILS where UCX has it"};
    case Note::unordered:
      return {"unordered",
              "the flag may land before the data, so the latency may read low; in host memory, add "
              "--fence"};
    case Note::issuer_bound:
      return {"issuer_bound",
              "the sender's CPU set the rate, and not the link; try a larger -s, or more senders "
              "with -T"};
    case Note::remote_numa:
      return {
          "remote_numa",
          "a rank ran on another NUMA node than its card or GPU; bind it to CPUs there, with the "
          "launcher or -c"};
    case Note::coarse_timer:
      return {"coarse_timer",
              "the run was so short that the step of the GPU's timer is over 1% of it; raise -n"};
    case Note::clock_changed:
      return {"clock_changed",
              "the GPU's clock rate changed by over 5% during the run, which distorts the "
              "percentiles; lock the clocks, or raise -w"};
    case Note::disturbed:
      return {"disturbed",
              "something else took a CPU for a tenth of the time or more, so the figures may read "
              "slow; "
              "run again when it is idle"};
    case Note::best: return {"best", "the best figure among the values of --vary"};
    case Note::tied:
      return {"tied",
              "cannot be told from the best, given the noise and the drift assumed between runs, "
              "which on a virtual machine is large; more rounds of --repeat may tell"};
    case Note::below_rate:
      return {
          "below_rate",
          "the row fell over 3% short of --rate, so its messages were ever later; lower the rate"};
  }
  return {};
}

void set_channels(Record& record, const Spec& spec) {
  record.channels = spec.channels;
  record.channel_policy = name_of(spec.channel_policy);
  if (spec.channel_policy == ChannelPolicy::random) record.channel_seed = spec.channel_seed;
}

void clear_channels(Record& record) {
  record.channels.reset();
  record.channel_policy.clear();
  record.channel_seed.reset();
}

// Every row has the default channels until its transport turns out to have none, so only a row that
// ran may claim them.
void clear_default_channels(Record& record) {
  const bool is_default = record.channels.value_or(1) <= 1 &&
                          record.channel_policy == name_of(ChannelPolicy::per_thread);
  if (is_default) clear_channels(record);
}

void set_senders(Record& record, const Spec& spec) {
  const bool has_transport = spec.test->has_transport;
  record.level = name_of(spec.level);
  // Without -T, a computation runs on every core, and a warp is as wide as the device makes it.
  if (!spec.self_shaped) {
    if (has_transport || spec.threads) record.senders = spec.senders;
    record.threads = spec.threads;
    if (!spec.threads && has_transport && spec.level == Level::thread) record.threads = 1;
    record.blocks = spec.blocks;
  }
  if (spec.test->participants == Participants::all) return;
  record.outstanding = spec.outstanding;
  record.fc_window = spec.fc_window;
  set_channels(record, spec);
  clear_default_channels(record);
}

}  // namespace

std::string_view name_of(RowStatus status) {
  switch (status) {
    case RowStatus::planned: return "planned";
    case RowStatus::ok: return "ok";
    case RowStatus::skipped: return "skipped";
    case RowStatus::failed: return "failed";
  }
  return {};
}

std::string_view name_of(Note note) { return text_of(note).name; }

std::string_view meaning_of(Note note) { return text_of(note).meaning; }

std::string describe(const Disturbance& disturbance) {
  const std::string& cause = disturbance.cause;
  const std::string culprit = cause == Disturbance::kSteal   ? "the hypervisor (steal time)"
                              : cause == Disturbance::kQuota ? "the CPU quota of its control group"
                              : cause == Disturbance::kSharedCpu
                                  ? fmt::format("another task on its CPU ({} involuntary switches)",
                                                disturbance.involuntary_switches)
                                  : cause;
  return fmt::format("rank {} on {} lost {:.0f}% of the time to {}", disturbance.rank,
                     disturbance.host, 100 * disturbance.share, culprit);
}

bool Record::has_note(Note note) const {
  return std::ranges::find(notes, name_of(note)) != notes.end();
}

void Record::add_note(Note note) {
  if (has_note(note)) return;
  const auto comes_later = [note](const std::string& spelling) {
    const std::optional<Note> other = find_note(spelling);
    return !other || *other > note;
  };
  notes.emplace(std::ranges::find_if(notes, comes_later), name_of(note));
}

void Record::remove_note(Note note) { std::erase(notes, name_of(note)); }

std::optional<Note> find_note(std::string_view name) {
  // The notes are numbered from 0, and a number past the last has no name.
  for (std::uint8_t number = 0; number < std::numeric_limits<std::uint8_t>::max(); ++number) {
    const auto note = static_cast<Note>(number);
    if (name_of(note).empty()) break;
    if (name_of(note) == name) return note;
  }
  return {};
}

Record record_of(const Spec& spec) {
  const TestInfo& test = *spec.test;
  Record record;
  static_cast<PlainSettings&>(record) = spec;
  record.name = spec.name;
  record.test = test.name;
  record.transport = spec.transport;
  record.type = spec.type.name();
  if (const std::optional<CollectiveShape>& shape = test.collective) {
    if (shape->reduces) record.op = name_of(spec.op);
    if (shape->root != CollectiveShape::Root::none) record.root = spec.root;
  }
  record.backend = per_side(spec.initiator.backend, spec.target.backend);
  record.memory = per_side(spec.initiator.memory_type().name, spec.target.memory_type().name);
  record.self_sized = spec.self_sized;
  if (!spec.self_sized) record.size = spec.size_bytes;
  if (test.uses(kPiecewise) || spec.pieces.size() > 1) record.elements = spec.pieces;
  set_senders(record, spec);
  if (spec.working_set_bytes > 0) record.working_set = spec.working_set_bytes;
  record.options = describe(spec.tuning);
  record.disable_p2p = spec.disable_p2p;
  record.multi_pair = spec.pairing == Pairing::multi_pair;
  record.all_pairs = spec.pairing == Pairing::all_pairs;
  record.to_itself = spec.pairing == Pairing::itself;
  if (!spec.load_options.empty()) record.load = Load{spec.load_options};
  if (spec.every) {
    record.every_s = Seconds(*spec.every).count();
    record.series_metric = key_of(metric_of(spec));
  }
  set_varied(record, spec);

  record.verified = name_of(spec.verify);
  record.warmup_iterations = spec.warmup_iterations;
  record.iterations = spec.iterations;
  if (spec.duration) record.duration_s = Seconds(*spec.duration).count();
  return record;
}

Record record_of(const Spec& spec, const Resolution& resolution) {
  Record record = record_of(spec);
  record.transport = resolution.transport;
  record.disable_p2p = resolution.disable_p2p;
  record.size = resolution.size_bytes;
  record.senders = resolution.senders;
  // A computation without -T has no `threads`, so that it matches the same row on other hardware.
  if (spec.test->has_transport || spec.threads) {
    record.threads = resolution.threads;
    record.blocks = resolution.blocks;
  }
  if (spec.test->participants == Participants::all) return record;
  if (spec.self_shaped) {
    record.level = name_of(resolution.level);
    record.split = resolution.split;
  }
  record.fc_window = resolution.fc_window.value_or(1);
  if (resolution.has_channels) {
    set_channels(record, spec);
  } else {
    clear_channels(record);
  }
  return record;
}

void set_varied(Record& record, const Spec& spec) {
  record.options.insert(spec.variables.begin(), spec.variables.end());
  record.varied = spec.varied;
  if (!spec.varied.empty()) record.varied_group = spec.varied_group;
}

std::string spell_varied(const Record& record) {
  std::vector<std::string> parts;
  parts.reserve(record.varied.size());
  for (const auto& [name, value] : record.varied)
    parts.push_back(fmt::format("{}={}", name, value));
  return join(parts, ", ");
}

void mark_not_ok(Record& record, RowStatus status, std::string reason) {
  record.status = status;
  record.reason = std::move(reason);
  record.verified.clear();
  clear_figures(record);
  clear_default_channels(record);
  if (record.self_sized) record.size.reset();
  if (record.transport.empty() && !record.threads) record.senders.reset();
  std::erase_if(record.notes,
                [](const std::string& note) { return note != name_of(Note::interrupted); });
}

std::string subject_of(const Record& record) {
  std::string subject =
      fmt::format("{}, {}", record.name,
                  record.self_sized ? record.type : format_size(record.size.value_or(0)));
  if (!record.varied.empty()) subject += ", " + spell_varied(record);
  if (!record.is_one_of_all_pairs()) return subject;
  return fmt::format("{}, rank {} to {}", subject, record.ranks[0], record.ranks[1]);
}

std::string summary_of(const Record& record) {
  return fmt::format("{}: {}{}{}", subject_of(record), name_of(record.status),
                     record.reason.empty() ? "" : ": ", record.reason);
}

}  // namespace perftest
