#include "kernel/port_loops.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>
#include <vector>

#include "device/cpu/group.h"
#include "kernel/receive_stream.h"
#include "kernel/sender.h"
#include "kernel/stream.h"

namespace perftest::kernel {
namespace {

// The call, its local and remote offsets, the number of its request, and whether it closes a batch.
using LoggedCall = std::tuple<Call, std::uint64_t, std::uint64_t, std::ptrdiff_t, bool>;

struct LateBatch {
  std::uint32_t tests_to_complete = 0;
};

struct CallLog {
  const LateBatch* first_batch = nullptr;
  std::uint32_t late_every = 0;  // a batch that closes at a multiple of this many calls is late
  std::vector<LoggedCall> calls{};
  std::vector<std::pair<std::uint64_t, std::size_t>> asked_at{};
  std::size_t calls_in_loops = 0;
  std::size_t calls_to_busy_batches = 0;
  std::uint64_t completed = 0;
};

template <bool kOneSided, bool kLoops>
struct LoggingPort {
  using Request = LateBatch;
  using Group = cpu::Group;
  static constexpr bool kRetiresInOrder = true;
  static constexpr bool kHasLoops = kLoops;

  CallLog* log;

  Status post(Call call, Transfer transfer, LateBatch& batch, bool closes) const {
    if (batch.tests_to_complete > 0) ++log->calls_to_busy_batches;
    log->calls.emplace_back(call, transfer.local, kOneSided ? transfer.remote : 0,
                            &batch - log->first_batch, closes);
    const bool is_late = log->late_every > 0 && log->calls.size() % log->late_every == 0;
    if (closes) batch.tests_to_complete = is_late ? 3 : 1;
    return Status::ok;
  }

  static Status test(const Group& /*group*/, LateBatch& batch) {
    if (batch.tests_to_complete > 0) --batch.tests_to_complete;
    return batch.tests_to_complete > 0 ? Status::pending : Status::ok;
  }
  static bool progress(const Group& /*group*/) { return false; }

  static Transfer nth(TransferRun transfers, std::uint64_t index) {
    const auto [local, remote, bytes] = transfers.first;
    return {local + index * transfers.stride, remote + index * transfers.stride, bytes};
  }

  template <Call kCall>
  Status extend_batch(TransferRun transfers, LateBatch& batch, std::uint32_t count,
                      bool closes) const {
    for (std::uint32_t i = 0; i < count; ++i) {
      post(kCall, nth(transfers, i), batch, closes && i + 1 == count);
    }
    log->calls_in_loops += count;
    return Status::ok;
  }

  template <Call kCall>
  Status replace_batches(TransferRun transfers, LateBatch* oldest, std::uint32_t& count) const {
    std::uint32_t done = 0;
    for (; done < count && test({}, oldest[done]) == Status::ok; ++done) {
      post(kCall, nth(transfers, done), oldest[done], true);
    }
    count = done;
    log->calls_in_loops += done;
    return Status::ok;
  }
};

template <bool kLoops>
struct LoggingWindow : LoggingPort<true, kLoops> {
  Status put(const auto& /*group*/, Transfer transfer, LateBatch& batch, bool closes) const {
    return this->post(Call::put, transfer, batch, closes);
  }
  Status get(const auto& /*group*/, Transfer transfer, LateBatch& batch, bool closes) const {
    return this->post(Call::get, transfer, batch, closes);
  }
  static Status signal(const auto&... /*arguments*/) { return Status::ok; }
  static Status increment(const auto&... /*arguments*/) { return Status::ok; }
  static Status fence(const auto&... /*arguments*/) { return Status::ok; }
  static Status flush(const auto&... /*arguments*/) { return Status::ok; }
};

template <bool kLoops>
struct LoggingMessages : LoggingPort<false, kLoops> {
  Status send(const auto& /*group*/, Message message, LateBatch& batch, bool closes) const {
    return this->post(message.synchronous ? Call::synchronous_send : Call::send,
                      {message.local, 0, message.bytes}, batch, closes);
  }
  Status receive(const auto& /*group*/, Message message, LateBatch& batch, bool closes) const {
    return this->post(Call::receive, {message.local, 0, message.bytes}, batch, closes);
  }
  static Status send_token(const auto&... /*arguments*/) { return Status::ok; }
  static Status receive_token(const auto&... /*arguments*/) { return Status::ok; }
};

struct StreamShape {
  Call call;
  std::uint32_t outstanding;
  std::uint32_t fc_window;
  std::uint64_t slots = 1;
  std::uint64_t messages = 10'000;
  std::uint32_t late_every = 0;
  bool also_receives = false;
  std::uint64_t permit_messages = 0;  // if not zero, the host admits so many at a time
};

// Lengthens the stretch with each permit, and logs how many calls had been made at each request.
class ShortPermits final : public SenderControl {
 public:
  ShortPermits(const StreamShape& shape, CallLog& log) : shape_(shape), log_(log) {}

  Permit ask(Position position) override {
    log_.asked_at.emplace_back(position.index, log_.calls.size());
    const std::uint64_t until = std::min(position.index + shape_.permit_messages, shape_.messages);
    return {until, std::min(until + 5, shape_.messages)};
  }

 private:
  const StreamShape& shape_;
  CallLog& log_;
};

template <class P>
CallLog log_of(const StreamShape& shape, auto kernel) {
  const std::uint64_t stop = 0;
  Report report;
  TimeMarks marks{};
  std::vector<Histogram> histograms(1);
  Job job;
  job.stop = &stop;
  job.reports = &report;
  job.marks = &marks;
  job.histograms = histograms.data();
  job.histogram_count = 1;
  job.sample_ticks = ~std::uint64_t{0} / 4;  // so that the samples double whatever the clock says
  job.is_own_peer = shape.also_receives;
  job.outstanding = shape.outstanding;
  job.fc_window = shape.fc_window;
  job.stretch.count = shape.messages;
  job.stretch.last = true;
  job.slicing.first.bytes = 8;
  job.slicing.first.stride = 64;
  job.slicing.first.slots = shape.slots;
  job.slicing.first.local.destination = 10'000;
  job.slicing.first.remote.destination = 20'000;
  job.slicing.first.remote.source = 30'000;

  std::vector<LateBatch> batches(request_count(shape.outstanding, shape.fc_window));
  CallLog log{batches.data(), shape.late_every};
  ShortPermits permits(shape, log);
  SenderControl* const control = &permits;
  if (shape.permit_messages > 0) job.controls = &control;
  P port{};
  port.log = &log;
  Sender<cpu::Group, P> sender({}, port, job, 0, batches.data());
  EXPECT_EQ(kernel(sender), Status::ok);
  log.completed = report.completed;
  return log;
}

template <bool kLoops>
CallLog log_of(const StreamShape& shape) {
  using Window = LoggingWindow<kLoops>;
  using Messages = LoggingMessages<kLoops>;
  switch (shape.call) {
    case Call::put:
      return log_of<Window>(shape, [](auto& sender) { return stream<Command::put>(sender); });
    case Call::get:
      return log_of<Window>(shape, [](auto& sender) { return stream<Command::get>(sender); });
    case Call::send:
      return log_of<Messages>(shape, [](auto& sender) { return stream<Command::tag>(sender); });
    case Call::synchronous_send:
      return log_of<Messages>(shape,
                              [](auto& sender) { return stream<Command::tag_sync>(sender); });
    case Call::receive: break;
  }
  return log_of<Messages>(shape, [](auto& sender) { return receive_stream(sender); });
}

constexpr std::array kAllCalls{Call::put, Call::get, Call::send, Call::synchronous_send,
                               Call::receive};

RC_GTEST_PROP(PortLoops, PostWhatSingleStepsPost, ()) {
  const auto one_or_any = [](std::uint32_t most) {
    return *rc::gen::arbitrary<bool>() ? 1U : *rc::gen::inRange(1U, most + 1);
  };
  const std::uint32_t outstanding = *rc::gen::inRange(1U, 70U);
  StreamShape shape{Call::put,
                    outstanding,
                    one_or_any(outstanding),
                    one_or_any(70),
                    *rc::gen::inRange<std::uint64_t>(1, 3000),
                    *rc::gen::inRange(0U, 20U),
                    *rc::gen::weightedElement<bool>({{4, false}, {1, true}}),
                    *rc::gen::arbitrary<bool>() ? 0 : *rc::gen::inRange<std::uint64_t>(1, 200)};
  for (const Call call : kAllCalls) {
    shape.call = call;
    const CallLog in_loops = log_of<true>(shape);
    const CallLog in_steps = log_of<false>(shape);
    RC_ASSERT(in_loops.calls == in_steps.calls);
    RC_ASSERT(in_loops.asked_at == in_steps.asked_at);
    RC_ASSERT(in_loops.completed == in_steps.completed);
    RC_ASSERT(in_loops.calls_to_busy_batches == 0U);
  }
}

TEST(PortLoops, TakeNearlyAllOfAWideWindow) {
  for (const Call call : kAllCalls) {
    EXPECT_GT(log_of<true>({call, 64, 1}).calls_in_loops, 9'950U);
    EXPECT_GT(log_of<true>({call, 64, 64}).calls_in_loops, 9'950U);
    EXPECT_GT(log_of<true>({call, 64, 64, 64}).calls_in_loops, 9'950U);
    EXPECT_EQ(log_of<true>({call, 1, 1}).calls_in_loops, 0U);
  }
}

}  // namespace
}  // namespace perftest::kernel
