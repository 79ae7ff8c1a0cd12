#include "kernel/request_manager.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "device/cpu/group.h"
#include "kernel/sender.h"

namespace perftest::kernel {
namespace {

struct Batch {
  std::uint64_t first = 0;
  std::uint64_t operations = 0;
  bool closed = false;
  bool fails = false;
  std::uint64_t due = 0;
};

// Keeps its own books on what is unretired. Time is the number of progress calls.
struct Books {
  std::function<std::uint64_t()> lateness = [] { return 0; };
  std::optional<std::uint64_t> failing_operation{};

  const Batch* slots = nullptr;
  std::string trace{};
  std::uint64_t now = 0;
  std::uint64_t posted = 0;
  std::uint64_t tests = 0;
  std::uint64_t most_unretired = 0;
  std::uint64_t largest_batch = 0;
  std::set<std::uint64_t> unretired{};
  std::vector<std::string> breaches{};
};

struct Port {
  using Request = Batch;
  Books* books;

  Status put(const auto& /*group*/, Transfer /*transfer*/, Batch& batch, bool closes) const {
    if (batch.closed) books->breaches.emplace_back("posted on a request in flight");
    if (batch.operations++ == 0) batch.first = books->posted;
    batch.fails = batch.fails || books->failing_operation == books->posted;
    batch.closed = closes;
    batch.due = books->now + books->lateness();
    books->trace += closes ? std::to_string(&batch - books->slots) : ".";
    books->unretired.insert(books->posted++);
    books->most_unretired = std::max<std::uint64_t>(books->most_unretired, books->unretired.size());
    books->largest_batch = std::max(books->largest_batch, batch.operations);
    return Status::ok;
  }

  Status test(const auto& /*group*/, Batch& batch) const {
    ++books->tests;
    if (!batch.closed) {
      books->breaches.emplace_back("polled a request that no operation has closed");
      return Status::transport_error;
    }
    if (books->now < batch.due) return Status::pending;
    if (batch.fails) return Status::transport_error;
    for (std::uint64_t i = 0; i < batch.operations; ++i) books->unretired.erase(batch.first + i);
    batch = {};
    return Status::ok;
  }

  bool progress(const auto& /*group*/) const { return ++books->now > 0; }

  // The manager has no use for the rest.
  Status get(const cpu::Group&, Transfer, Batch&, bool) const;
  Status signal(const cpu::Group&, Count, Batch&) const;
  Status increment(const cpu::Group&, Count, Batch&, bool) const;
  Status fence(const cpu::Group&) const;
  Status flush(const cpu::Group&, Batch&) const;
};

struct Shape {
  std::uint32_t outstanding;
  std::uint32_t fc_window;
  std::uint64_t operations;
};

template <Retire kRetire = Retire::any>
Status drive(Books& books, Shape shape, std::uint64_t stop = 0) {
  Report report;
  Job job;
  job.stop = &stop;
  job.reports = &report;
  std::vector<Batch> requests(request_count(shape.outstanding, shape.fc_window));
  Sender<cpu::Group, Port> sender({}, {&books}, job, 0, requests.data());
  books.slots = sender.batch_requests();

  RequestManager<decltype(sender), kRetire> manager(sender, shape.outstanding, shape.fc_window);
  const auto audit = [&] {
    const std::uint64_t retired = books.posted - books.unretired.size();
    if (manager.retired() != retired) books.breaches.emplace_back("retired() is wrong");
    if (kRetire == Retire::oldest && !books.unretired.empty() &&
        *books.unretired.begin() != retired) {
      books.breaches.emplace_back("retired out of order");
    }
  };
  for (std::uint64_t i = 0; i < shape.operations; ++i) {
    PERF_TRY(manager.make_room());
    audit();
    const auto [request, closes] = manager.charge(i + 1 == shape.operations);
    PERF_TRY(sender.port.put(sender.group, {}, request, closes));
  }
  PERF_TRY(manager.drain());
  audit();
  return Status::ok;
}

std::string trace_of(Shape shape) {
  Books books;
  EXPECT_EQ(drive(books, shape), Status::ok);
  return books.trace;
}

Shape any_shape() {
  const auto outstanding = *rc::gen::oneOf(rc::gen::inRange(1U, 40U), rc::gen::inRange(1U, 4097U));
  const auto fc_window =
      *rc::gen::oneOf(rc::gen::inRange(1U, 12U), rc::gen::inRange(1U, 5000U), rc::gen::just(~0U));
  return {outstanding, fc_window, *rc::gen::inRange<std::uint64_t>(1, 3 * outstanding + 20)};
}

// Each batch is late by its own amount, so they complete in any order.
Books late_books() {
  Books books;
  books.lateness = [random = std::minstd_rand(*rc::gen::arbitrary<std::uint32_t>()),
                    most = *rc::gen::inRange(1U, 200U)]() mutable { return random() % most; };
  return books;
}

void assert_sound(const Books& books, Shape shape) {
  RC_ASSERT(books.breaches == std::vector<std::string>{});
  RC_ASSERT(books.unretired.empty());
  RC_ASSERT(books.posted == shape.operations);
  RC_ASSERT(books.largest_batch <= shape.fc_window);
  // Never more than the window, and the whole of it before anything is polled.
  RC_ASSERT(books.most_unretired == std::min<std::uint64_t>(shape.outstanding, shape.operations));
}

TEST(RequestManager, FollowsTheReferenceTracesWhenCompletionIsImmediate) {
  EXPECT_EQ(trace_of({8, 4, 14}), "...0...1...0.0");
  EXPECT_EQ(trace_of({10, 4, 20}), "...0...1.2...0...0.0");
  EXPECT_EQ(trace_of({2, 4, 7}), ".0.0.00");
  EXPECT_EQ(trace_of({3, 1, 5}), "01200");
}

RC_GTEST_PROP(RequestManager, KeepsTheWindowAndDrainsWhateverTheOrderOfCompletion, ()) {
  const Shape shape = any_shape();
  Books books = late_books();
  RC_ASSERT(drive(books, shape) == Status::ok);
  assert_sound(books, shape);
}

RC_GTEST_PROP(RequestManager, RetiresAPrefixWhenAskedForTheOldest, ()) {
  const Shape shape = any_shape();
  Books books = late_books();
  RC_ASSERT(drive<Retire::oldest>(books, shape) == Status::ok);
  assert_sound(books, shape);
}

RC_GTEST_PROP(RequestManager, AFailedCompletionEndsTheRunWithItsError, ()) {
  const Shape shape = any_shape();
  Books books = late_books();
  books.failing_operation = *rc::gen::inRange<std::uint64_t>(0, shape.operations);
  RC_ASSERT(drive(books, shape) == Status::transport_error);
  RC_ASSERT(books.breaches.empty());
  RC_ASSERT(books.most_unretired <= shape.outstanding);
}

TEST(RequestManager, ASlowBatchDoesNotHoldUpTheOthers) {
  Books books;
  books.failing_operation = 5;  // ends the run before the drain has to wait for the slow one
  books.lateness = [&] { return books.posted < 2 || books.posted == 3 ? 100'000U : 1U; };
  EXPECT_EQ(drive(books, {4, 1, 100}), Status::transport_error);
  EXPECT_EQ(books.trace, "012322");
  EXPECT_LT(books.now, 100U);
}

TEST(RequestManager, PollsAFewTimesAnOperationAtTheLargestWindow) {
  Books books;
  books.lateness = [&] { return books.posted + 1 - books.now; };  // one a poll, in order
  EXPECT_EQ(drive(books, {4096, 1, 20'000}), Status::ok);
  EXPECT_LT(books.tests, 5 * books.posted);
}

TEST(RequestManager, AWaitEndsWhenTheHostSaysStop) {
  Books books;
  books.lateness = [] { return std::uint64_t{1} << 60U; };
  EXPECT_EQ(drive(books, {4, 2, 10}, /*stop=*/1), Status::stopped);
  EXPECT_EQ(books.posted, 4U);
}

}  // namespace
}  // namespace perftest::kernel
