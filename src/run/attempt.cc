#include "run/attempt.h"

#include <fmt/format.h>

#include <utility>

namespace perftest::run {

std::string describe_rank(const HostInfo& host) {
  return fmt::format("rank {} on {}", host.rank, host.name);
}

std::string describe_loss(const PeerLost& lost, const std::vector<HostInfo>& hosts, int suspect,
                          Phase phase) {
  const auto rank = static_cast<std::size_t>(lost.rank >= 0 ? lost.rank : suspect);
  const bool known = rank < hosts.size() && !hosts[rank].name.empty();
  return fmt::format("lost the peer, {}, in {}: {}",
                     known ? describe_rank(hosts[rank]) : fmt::format("rank {}", rank),
                     name_of(phase), lost.what());
}

Attempt::Attempt(const Spec& spec, Context its_context, Part its_part)
    : context(std::move(its_context)),
      part(std::move(its_part)),
      result{spec},
      timeline(context.self.rank,
               spec.self_sized ? fmt::format("{} {}", spec.name, spec.type.name())
                               : fmt::format("{} {}", spec.name, format_size(spec.size_bytes)),
               part.traced) {
  context.self.cpus = part.berth.cpus;
}

Account Attempt::run(const std::vector<HostInfo>& hosts) {
  bool rank_lost = false;
  Ending ending;
  try {
    ending = settle(try_phases(hosts));
  } catch (const PeerLost& lost) {
    // The loss comes first, even if a transport error that it caused was seen before it.
    rank_lost = true;
    const int suspect = part.peer ? part.peer->rank : context.self.rank == 0 ? 1 : 0;
    ending = {RowStatus::failed, describe_loss(lost, hosts, suspect, timeline.phase())};
  }
  if (stuck() && !rank_lost) {
    const std::string complaint = kStuckCall;
    ending = {RowStatus::failed, ending.status == RowStatus::ok
                                     ? locate(complaint)
                                     : ending.reason + "; then " + complaint};
  }
  result.status = ending.status;
  result.reason = ending.reason;
  if (result.status == RowStatus::ok) conclude();
  std::vector<TraceSpan> spans = timeline.finish();

  try {
    if (!stuck()) tear_down(rank_lost);
  } catch (const std::exception& error) {
    // The row is verified and stands. Whoever talks next learns of a loss.
    if (stuck() && result.status == RowStatus::ok) {
      result.figures.reset();
      result.status = RowStatus::failed;
      const auto* lost = dynamic_cast<const PeerLost*>(&error);
      result.reason = fmt::format(
          "{} could not close its connection: {}{}", describe_rank(context.self),
          lost != nullptr ? fmt::format("lost the peer, rank {}: ", lost->rank) : "", error.what());
    }
  }
  return {result, std::move(spans), rank_lost || stuck()};
}

Ending Attempt::try_phases(const std::vector<HostInfo>& hosts) {
  try {
    show_progress();
    go_through_phases();
    return {};
  } catch (const PeerLost&) {
    throw;
  } catch (const PeerEndedRow& ended) {
    return ended.ending;
  } catch (const Interrupted&) {
    result.notes.insert(Note::interrupted);
    return {RowStatus::skipped, fmt::format("interrupted in {}", name_of(timeline.phase()))};
  } catch (const Unavailable& absent) {
    const bool elsewhere = hosts.front().machine_id != context.self.machine_id;
    return {RowStatus::skipped, elsewhere ? locate(absent.what()) : absent.what()};
  } catch (const std::exception& error) {
    return {RowStatus::failed, locate(error.what())};
  }
}

std::string Attempt::locate(const std::string& what) const {
  return fmt::format("{} ({}, in {})", what, describe_rank(context.self),
                     name_of(timeline.phase()));
}

std::optional<StretchPlan> Attempt::next_plan() {
  if (!rule.value().next() || !interrupted()) return rule.value().next();
  if (timeline.phase() != Phase::timed || phase_iterations == 0) throw Interrupted();
  result.notes.insert(Note::interrupted);
  rule.value().interrupt();
  return rule.value().next();
}

bool Attempt::interrupted() const {
  return context.self.rank == 0 && context.interrupted && context.interrupted();
}

void Attempt::heed_interrupt() {
  constexpr std::chrono::seconds kGrace{2};
  if (!interrupted()) return;
  const auto now = std::chrono::steady_clock::now();
  if (!interrupt_time_) interrupt_time_ = now;
  const Phase phase = timeline.phase();
  if (phase == Phase::set_up || (phase != Phase::verification && now - *interrupt_time_ > kGrace)) {
    throw Interrupted();
  }
}

void Attempt::enter(Phase phase) {
  timeline.enter(phase);
  phase_iterations = 0;
  if (phase == Phase::timed) rule.value().start_timed_run();
  show_progress();
}

void Attempt::show_progress(std::uint64_t iterations, Seconds since, const Record* so_far) const {
  if (!context.progress) return;
  context.progress({timeline.phase(), phase_iterations + iterations,
                    (rule ? rule->elapsed() : Seconds()) + since, so_far});
}

// A GPU's driver may have to start, and to compile the kernels.
std::chrono::nanoseconds Attempt::grace() const {
  const bool uses_gpu = !result.spec.side(part.role).gpu_backend().empty();
  return std::chrono::seconds(uses_gpu ? 120 : 3);
}

void Attempt::add_margin(Figures& figures, std::optional<double> margin) {
  figures.margin = margin;
  const bool self_timed = !result.spec.iterations && !result.spec.duration;
  if (margin ? *margin > kUnstableMargin : self_timed) result.notes.insert(Note::unstable);
}

}  // namespace perftest::run
