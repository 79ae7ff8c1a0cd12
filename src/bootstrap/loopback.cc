#include "bootstrap/loopback.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "core/errors.h"

namespace perftest::bootstrap {
namespace {

struct Mailbox {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::string> messages;
  bool writer_gone = false;
};

class Loopback final : public Bootstrap {
 public:
  Loopback(int rank, std::shared_ptr<Mailbox> inbox, std::shared_ptr<Mailbox> outbox)
      : rank_(rank), inbox_(std::move(inbox)), outbox_(std::move(outbox)) {}

  ~Loopback() override {
    const std::lock_guard lock(outbox_->mutex);
    outbox_->writer_gone = true;
    outbox_->changed.notify_one();
  }

  int rank() const override { return rank_; }
  int size() const override { return 2; }

  void send(int /*peer*/, std::string_view message, std::chrono::nanoseconds /*timeout*/) override {
    const std::lock_guard lock(outbox_->mutex);
    outbox_->messages.emplace_back(message);
    outbox_->changed.notify_one();
  }

  std::optional<std::string> receive(int /*peer*/, std::chrono::nanoseconds patience) override {
    std::unique_lock lock(inbox_->mutex);
    const auto has_news = [&] { return !inbox_->messages.empty() || inbox_->writer_gone; };
    if (patience.count() > 0) inbox_->changed.wait_for(lock, patience, has_news);
    if (!has_news()) return std::nullopt;
    if (inbox_->messages.empty()) throw PeerLost("it has ended");
    std::string message = std::move(inbox_->messages.front());
    inbox_->messages.pop_front();
    return message;
  }

 private:
  int rank_;
  std::shared_ptr<Mailbox> inbox_;
  std::shared_ptr<Mailbox> outbox_;
};

class Alone final : public Bootstrap {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }

  void send(int /*peer*/, std::string_view /*message*/,
            std::chrono::nanoseconds /*timeout*/) override {
    throw PeerLost("there is none");
  }
  std::optional<std::string> receive(int /*peer*/, std::chrono::nanoseconds /*patience*/) override {
    throw PeerLost("there is none");
  }
};

}  // namespace

std::unique_ptr<Bootstrap> make_alone() { return std::make_unique<Alone>(); }

std::array<std::unique_ptr<Bootstrap>, 2> make_loopback() {
  const auto first = std::make_shared<Mailbox>();
  const auto second = std::make_shared<Mailbox>();
  return {std::make_unique<Loopback>(0, first, second),
          std::make_unique<Loopback>(1, second, first)};
}

}  // namespace perftest::bootstrap
