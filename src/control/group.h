// The ranks that run a row together, as one of them sees the others.
#pragma once

#include <utility>
#include <variant>
#include <vector>

#include "control/protocol.h"

namespace perftest::control {

// A wait has no limit of its own. If the row fails anywhere, the coordinator cancels it, and the
// wait throws.
class Group {
 public:
  Group(GroupInfo info, int member) : info_(std::move(info)), member_(member) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  virtual ~Group() = default;

  const GroupInfo& info() const { return info_; }
  int size() const { return info_.size; }
  int member() const { return member_; }
  bool leads() const { return member_ == 0; }

  virtual void send(int to, StepBody body) = 0;
  // Whether receive() would return at once. Cheap enough to call between two polls of a transport.
  virtual bool has_message_from(int from) = 0;

  template <class Body>
  Body receive(int from) {
    StepBody body = take(from);
    if (!std::holds_alternative<Body>(body)) throw Malformed();
    return std::get<Body>(std::move(body));
  }

  // Both members call this, and each gets the other's.
  template <class Body>
  Body exchange(int other, const Body& own) {
    send(other, own);
    return receive<Body>(other);
  }

  // All members call the rest.

  // The leader gets everyone's, by member. The others get nothing.
  template <class Body>
  std::vector<Body> gather(const Body& own) {
    if (!leads()) {
      send(0, own);
      return {};
    }
    std::vector<Body> all{own};
    for (int other = 1; other < size(); ++other) all.push_back(receive<Body>(other));
    return all;
  }

  // All get the leader's.
  template <class Body>
  Body broadcast(const Body& own) {
    if (!leads()) return receive<Body>(0);
    for (int other = 1; other < size(); ++other) send(other, own);
    return own;
  }

  void barrier() {
    gather(Reached{});
    broadcast(Reached{});
  }

 private:
  virtual StepBody take(int from) = 0;

  GroupInfo info_;
  int member_;
};

}  // namespace perftest::control
