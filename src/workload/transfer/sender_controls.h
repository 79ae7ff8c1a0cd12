// The host's hold on the CPU senders of one rank, for --rate and for an open stretch. A row that
// has neither has none of this.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "core/spec.h"
#include "device/cpu/clock.h"
#include "device/reports.h"
#include "workload/monitor.h"
#include "workload/transfer/point_log.h"

namespace perftest::workload {

// How one rank learns that the messages of a transfer have arrived. docs/over-time.md lists the
// cases.
struct ArrivalRule {
  enum class Source : std::uint8_t {
    peer,       // the other rank counts them
    own_loop,   // when this rank's loop reaches iteration i, at most `lag` of i + 1 are on the way
    announced,  // the peer raises Signal::arrived
  };

  Source source = Source::peer;
  std::uint64_t lag = 0;
  bool announces = false;  // to a peer whose source is `announced`
};

ArrivalRule arrival_rule(const Spec& spec, Role role, bool completes_at_once);

class SenderControls {
 public:
  // `spec` and `monitor` outlive this. `arrived_words` has each sender's Signal::arrived.
  SenderControls(const Spec& spec, Role role, Monitor& monitor,
                 std::vector<const std::uint64_t*> arrived_words);
  SenderControls(const SenderControls&) = delete;
  SenderControls& operator=(const SenderControls&) = delete;
  ~SenderControls();

  // Makes the next stretch an open one. `iteration_time` is what to expect, or zero. Returns
  // whether this rank will have points.
  bool open_next_stretch(const ArrivalRule& rule, Seconds iteration_time);
  // Before each stretch. The result is for kernel::Job::controls.
  kernel::SenderControl* const* start_stretch(std::uint64_t count);

  // After a stretch: the first sender's time, in parts. In a paced latency test, its latencies.
  std::vector<Segment> segments() const;

  // Whether the samples run from when each message was due, and are kept here.
  bool keeps_samples() const { return pace_ticks_ > 0 && spec_.pattern != Pattern::stream; }
  std::vector<kernel::Histogram> histograms() const;
  void reset();

  // Any thread may call this once the stretch is open.
  std::vector<PointTotals> take_points();

 private:
  class Control;

  std::uint64_t ticks_in(Seconds time) const;
  // Since the first sender started the open stretch.
  Seconds time_at(std::uint64_t ticks) const;

  const Spec& spec_;
  Role role_;
  Monitor& monitor_;
  const cpu::Clock& clock_ = cpu::Clock::get();
  std::vector<const std::uint64_t*> arrived_words_;
  double pace_ticks_;  // zero unless this rank sends at a set rate
  std::uint64_t count_ = 0;
  bool is_open_ = false;
  ArrivalRule rule_;
  std::uint64_t most_unobserved_ = std::uint64_t{1} << 40U;  // iterations, as a series needs it
  // Ticks between two tests of a sender's window. Zero if its completions say nothing more.
  std::uint64_t count_period_ = 0;
  // On a rank that limits the receives that it posts: what to expect of a message, or zero.
  std::optional<Seconds> receive_time_;
  std::optional<PointLog> log_;
  std::atomic<std::uint64_t> start_ticks_ = 0;
  std::vector<kernel::Histogram> histograms_;
  std::vector<std::unique_ptr<Control>> controls_;
  std::vector<kernel::SenderControl*> pointers_;
};

}  // namespace perftest::workload
