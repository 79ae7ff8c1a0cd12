#include "workload/transfer/sender_controls.h"

#include <algorithm>
#include <cmath>

#include "device/cpu/group.h"
#include "device/jobs.h"
#include "kernel/request_manager.h"

namespace perftest::workload {
namespace {

using namespace std::chrono_literals;
using Source = ArrivalRule::Source;

// A sender asks for a permit about so often, which takes it some tens of nanoseconds.
constexpr Seconds kPermitPeriod = 100us;
constexpr Seconds kShortestSegment = 2ms;
// A sender that is so close to its turn spins here, since a poll of the transport would make it
// late.
constexpr Seconds kSpinBeforeTurn = 5us;
// A sender that has work to do tests its whole window at most so often in a point, and leaves so
// much time for each batch of the window between two such tests.
constexpr int kCountsInPoint = 256;
constexpr Seconds kRestForBatch = 4us;
constexpr std::uint64_t kNoLimit = ~std::uint64_t{0};

}  // namespace

ArrivalRule arrival_rule(const Spec& spec, Role role, bool completes_at_once) {
  const bool initiates = spec.initiates(role);
  const auto in_loop_of = [](bool is_own, std::uint64_t lag) {
    return is_own ? ArrivalRule{Source::own_loop, lag} : ArrivalRule{};
  };
  if (spec.pattern != Pattern::stream) return in_loop_of(initiates, 1);

  const std::uint64_t window = device::window_of(spec, role);
  const bool checks_all = spec.verify == Verify::all;
  if (is_in(spec.command(), kTwoSided)) {
    return spec.bidir ? in_loop_of(true, window + 1) : in_loop_of(!initiates, window);
  }
  if (checks_all && is_in(spec.command(), kPuts)) return in_loop_of(!initiates, 0);
  // A card's own completions mean arrival, and only a card can serve a passive target.
  if (completes_at_once || is_in(spec.command(), kFetches) || spec.tuning.passive_target) {
    return in_loop_of(initiates, completes_at_once ? 1 : window + (checks_all ? 0 : 1));
  }
  return initiates ? ArrivalRule{.announces = true} : ArrivalRule{Source::announced};
}

// One sender, for one stretch.
class alignas(kernel::kHostLineBytes) SenderControls::Control final : public kernel::SenderControl {
 public:
  Control(SenderControls& all, std::uint32_t sender) : all_(all), sender_(sender) {}

  kernel::Permit ask(kernel::Position position) override {
    // A sender that was preempted may come back on a processor whose clock is behind.
    const std::uint64_t now = std::max({all_.clock_.now(), asked_at_, sent_at_});
    if (start_ == 0) start(now);
    if (all_.keeps_samples()) position.samples = &all_.histograms_[sender_];
    const std::uint64_t index = position.index;
    const StretchPlan extent =
        all_.is_open_ ? all_.monitor_.extent() : StretchPlan{all_.count_, true};
    if (all_.rule_.source == Source::announced) {
      return index == 0 ? kernel::Permit{1, extent.count} : watch_announcements(extent, now);
    }
    if (!has_loop()) return {kNoLimit, extent.count};

    const std::uint64_t since_last = now - asked_at_;
    if (index != index_) note_advance(position, extent, now);
    if (has_finished(index, extent))
      return {is_over(extent.count, now) ? kNoLimit : 0, extent.count};
    if (asks_pending_) note_pending(position, now);

    const std::uint64_t until = limit_of(index, extent, now);
    asks_pending_ = all_.count_period_ > 0 &&
                    (until <= index || now + since_last >= counted_at_ + all_.count_period_);
    const bool announces = until > index && is_time_to_announce(until, extent, now);
    return {until, extent.count, announces ? until : kNoLimit, asks_pending_};
  }

  const Segments& segments() const { return segments_; }

 private:
  bool initiates() const { return all_.spec_.initiates(all_.role_); }

  // A target may hear of messages before it hears that the count has grown to include them.
  static bool has_finished(std::uint64_t index, const StretchPlan& extent) {
    return extent.last && index == extent.count;
  }

  // False on a target that only lets its transport work.
  bool has_loop() const {
    return initiates() || all_.rule_.source == Source::own_loop ||
           all_.spec_.pattern == Pattern::ping_pong || is_in(all_.spec_.command(), kTwoSided) ||
           (all_.spec_.verify == Verify::all && is_in(all_.spec_.command(), kPuts));
  }

  void start(std::uint64_t now) {
    start_ = asked_at_ = segment_start_ = announced_at_ = counted_at_ = now;
    std::uint64_t unset = 0;
    all_.start_ticks_.compare_exchange_strong(unset, now);
  }

  // The last message waits here until all others have arrived, so that each is seen to arrive.
  std::uint64_t limit_of(std::uint64_t index, const StretchPlan& extent, std::uint64_t now) {
    const bool is_last_next =
        extent.last && (all_.count_period_ == 0 || arrived_ + 1 == extent.count);
    const std::uint64_t until = std::min(
        {index + step_, arrived_ + most_receives(now), extent.count - (is_last_next ? 0 : 1)});
    if (until <= index) return index;
    return all_.pace_ticks_ > 0 ? limit_by_pace(index, until, now) : until;
  }

  // The notice that ends a rendezvous may queue behind the data of every message that has been
  // matched since. So receives are posted for a part of a point only, or, where that is more, for
  // twice the time that the first message took alone, which keeps a long link full.
  std::uint64_t most_receives(std::uint64_t now) const {
    if (!all_.receive_time_) return kNoLimit / 2;
    const std::uint64_t batch = all_.spec_.fc_window.value();
    if (arrived_ == 0) return batch;
    const Seconds each =
        all_.receive_time_->count() > 0 ? *all_.receive_time_ : all_.time_at(now) / arrived_;
    const Seconds ahead = std::max<Seconds>(all_.spec_.every.value() / 4, 2 * first_arrival_);
    return std::max(2 * batch, static_cast<std::uint64_t>(std::min(ahead / each, 0x1p60)));
  }

  void note_pending(const kernel::Position& position, std::uint64_t now) {
    counted_at_ = now;
    const std::uint64_t pending =
        std::uint64_t{position.pending_batches} * all_.spec_.fc_window.value();
    note_arrivals(position.index - std::min(pending, position.index), now);
  }

  void note_arrivals(std::uint64_t arrived, std::uint64_t now) {
    if (arrived <= arrived_) return;
    if (std::exchange(arrived_, arrived) == 0) first_arrival_ = all_.time_at(now);
    all_.monitor_.count_activity();
    all_.log_.value().note_arrivals(sender_, time_of_arrival(arrived, now), arrived);
  }

  void note_advance(const kernel::Position& position, const StretchPlan& extent,
                    std::uint64_t now) {
    const std::uint64_t index = position.index;
    const std::uint64_t advance = index - std::exchange(index_, index);
    const auto elapsed = static_cast<double>(now - std::exchange(asked_at_, now) + 1);
    const double fitting = static_cast<double>(advance * all_.ticks_in(kPermitPeriod)) / elapsed;
    step_ = static_cast<std::uint64_t>(std::clamp(fitting, 1.0, 2 * static_cast<double>(step_)));
    step_ = std::min(step_, all_.most_unobserved_);

    if (all_.keeps_samples()) record_latency(index - 1, now);
    const bool is_finished = has_finished(index, extent);
    if (is_finished || now - segment_start_ >= all_.ticks_in(kShortestSegment)) {
      end_segment(index, now);
    }
    if (!all_.log_) return;
    if (initiates()) cut_latencies(*position.samples, all_.time_at(now), is_finished);
    // A rank that does not count arrivals still tells the log how far its latencies have got.
    const std::uint64_t lag = all_.rule_.source == Source::own_loop ? all_.rule_.lag : 1;
    if (is_finished) {
      all_.log_->finish(sender_, time_of_arrival(index, now), index);
    } else {
      note_arrivals(index + 1 - std::min(lag, index + 1), now);
    }
  }

  // The first message of a paced row leaves at once, but stands for a whole step of the pace.
  Seconds time_of_arrival(std::uint64_t count, std::uint64_t now) {
    const Seconds time = all_.time_at(now);
    if (!shift_) {
      shift_ = std::max(pace_of(all_.spec_) * static_cast<double>(count) - time, Seconds());
    }
    return time + *shift_;
  }

  // The samples since the previous cut go to the point that has just ended.
  void cut_latencies(const kernel::Histogram& samples, Seconds time, bool is_finished) {
    const Seconds every = all_.spec_.every.value();
    // An answer to a paced message belongs to the time that the message stands for.
    if (all_.keeps_samples()) time += shift_.value_or(pace_of(all_.spec_));
    const double point = std::floor(time / every);
    if (point == latencies_point_ && !is_finished) return;
    const Seconds inside = (point + (point == latencies_point_ ? 0.5 : -0.5)) * every;
    latencies_point_ = point;
    all_.log_.value().add_latencies(
        inside, recent_.take(samples, all_.clock_.tick(), all_.spec_.latency_kind()));
  }

  void end_segment(std::uint64_t index, std::uint64_t now) {
    const std::uint64_t span = now - std::exchange(segment_start_, now);
    const std::uint64_t ticks = all_.keeps_samples() ? std::exchange(latency_ticks_, 0) : span;
    if (sender_ != 0) return;
    segments_.add({index - std::exchange(segment_index_, index),
                   all_.clock_.tick() * static_cast<double>(ticks)});
  }

  std::uint64_t due(std::uint64_t index) const {
    return start_ + static_cast<std::uint64_t>(static_cast<double>(index) * all_.pace_ticks_);
  }

  // A sender that is behind sends without a gap until it has caught up.
  std::uint64_t limit_by_pace(std::uint64_t index, std::uint64_t until, std::uint64_t now) {
    const std::uint64_t turn = due(index);
    if (now + all_.ticks_in(kSpinBeforeTurn) < turn) {
      all_.monitor_.count_activity();
      return index;
    }
    while (now < turn) now = all_.clock_.now();
    sent_at_ = now;
    if (all_.keeps_samples()) return index + 1;
    const double passed = static_cast<double>(now - start_) / all_.pace_ticks_;
    return std::clamp(static_cast<std::uint64_t>(passed) + 1, index + 1, until);
  }

  // A ping-pong's samples are halved later, and the wait for a turn must count whole.
  void record_latency(std::uint64_t index, std::uint64_t now) {
    const std::uint64_t lateness = sent_at_ - due(index);
    const std::uint64_t ticks =
        now - sent_at_ + lateness * (all_.spec_.pattern == Pattern::ping_pong ? 2 : 1);
    all_.histograms_[sender_].record(cpu::Group(), ticks, 1);
    latency_ticks_ += ticks;
  }

  // A paced stretch lasts until the turn after its last message.
  bool is_over(std::uint64_t count, std::uint64_t now) const {
    all_.monitor_.count_activity();
    return now >= due(count);
  }

  bool is_time_to_announce(std::uint64_t until, const StretchPlan& extent, std::uint64_t now) {
    if (!all_.rule_.announces) return false;
    const std::uint64_t period =
        all_.ticks_in(Seconds(all_.spec_.every.value()) / PointLog::kStepsInPoint);
    if (until < extent.count && now < announced_at_ + period &&
        until < announced_ + all_.most_unobserved_) {
      return false;
    }
    announced_ = until;
    announced_at_ = now;
    return true;
  }

  kernel::Permit watch_announcements(const StretchPlan& extent, std::uint64_t now) {
    note_arrivals(cpu::Group::load(all_.arrived_words_[sender_]), now);
    if (!extent.last || arrived_ < extent.count) return {0, extent.count};
    all_.log_.value().finish(sender_, {}, 0);
    return {kNoLimit, extent.count};
  }

  SenderControls& all_;
  std::uint32_t sender_;
  std::uint64_t start_ = 0;  // these times are in ticks
  std::uint64_t index_ = 0;  // that the sender has reached
  std::uint64_t asked_at_ = 0;
  std::uint64_t step_ = 1;  // iterations in a permit
  std::uint64_t sent_at_ = 0;
  std::uint64_t arrived_ = 0;  // iterations
  Seconds first_arrival_{};
  std::uint64_t counted_at_ = 0;
  bool asks_pending_ = false;  // in the latest permit
  std::uint64_t announced_ = 0;
  std::uint64_t announced_at_ = 0;
  std::optional<Seconds> shift_;
  double latencies_point_ = 0;
  device::RecentSamples recent_;
  Segments segments_;
  std::uint64_t segment_index_ = 0;
  std::uint64_t segment_start_ = 0;
  std::uint64_t latency_ticks_ = 0;  // in the present segment
};

SenderControls::SenderControls(const Spec& spec, Role role, Monitor& monitor,
                               std::vector<const std::uint64_t*> arrived_words)
    : spec_(spec),
      role_(role),
      monitor_(monitor),
      arrived_words_(std::move(arrived_words)),
      pace_ticks_(spec.initiates(role) ? pace_of(spec) / clock_.tick() : 0),
      histograms_(keeps_samples() ? spec.senders : 0) {}

SenderControls::~SenderControls() = default;

bool SenderControls::open_next_stretch(const ArrivalRule& rule, Seconds iteration_time) {
  is_open_ = true;
  start_ticks_ = 0;
  if (!spec_.every) return false;
  rule_ = rule;
  const Seconds every = *spec_.every;
  if (iteration_time.count() > 0) {
    most_unobserved_ = static_cast<std::uint64_t>(
        std::clamp(every / PointLog::kStepsInPoint / iteration_time, 1.0, 0x1p40));
  }
  if (rule.source == Source::own_loop && rule.lag > 1) {
    const std::uint32_t batches = kernel::slot_count(spec_.outstanding, spec_.fc_window.value());
    count_period_ =
        ticks_in(std::max({kPermitPeriod, every / kCountsInPoint, kRestForBatch * batches}));
    if (is_in(spec_.command(), kTwoSided) && !spec_.is_paced()) receive_time_ = iteration_time;
  }
  // A transport may finish a full window all at once.
  const std::uint32_t at_once = spec_.is_paced() ? spec_.fc_window.value() : spec_.outstanding;
  PointLog::Config config{every,
                          {},
                          spec_.senders,
                          std::max<Seconds>(1s, 4 * iteration_time * at_once),
                          pace_of(spec_)};
  const double directions = spec_.pattern == Pattern::ping_pong ? 2 : 1;
  for (std::uint32_t sender = 0; rule.source != Source::peer && sender < spec_.senders; ++sender) {
    config.bytes_and_messages.emplace_back(
        directions * static_cast<double>(share_bytes(spec_, sender)),
        !spec_.split || sender == 0 ? directions : 0);
  }
  if (rule.source != Source::peer || spec_.initiates(role_)) log_.emplace(std::move(config));
  return log_.has_value();
}

kernel::SenderControl* const* SenderControls::start_stretch(std::uint64_t count) {
  count_ = count;
  controls_.clear();
  pointers_.clear();
  for (std::uint32_t sender = 0; sender < spec_.senders; ++sender) {
    pointers_.push_back(controls_.emplace_back(std::make_unique<Control>(*this, sender)).get());
  }
  return pointers_.data();
}

std::vector<Segment> SenderControls::segments() const {
  return controls_.front()->segments().joined(kernel::TimeMarks::kMost);
}

std::vector<kernel::Histogram> SenderControls::histograms() const { return histograms_; }

void SenderControls::reset() {
  for (kernel::Histogram& histogram : histograms_) histogram = {};
}

std::vector<PointTotals> SenderControls::take_points() {
  if (!log_ || start_ticks_ == 0) return {};
  return log_->take_points(time_at(clock_.now()));
}

std::uint64_t SenderControls::ticks_in(Seconds time) const {
  return static_cast<std::uint64_t>(time / clock_.tick());
}

Seconds SenderControls::time_at(std::uint64_t ticks) const {
  const std::uint64_t start = start_ticks_;
  return clock_.tick() * static_cast<double>(std::max(ticks, start) - start);
}

}  // namespace perftest::workload
