#include "run/crew.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "run/link.h"
#include "run/messages.h"

namespace perftest::run {

using nlohmann::json;

Crew::Crew(Links& links, int size, const std::vector<HostInfo>& hosts,
           std::chrono::nanoseconds timeout)
    : links_(links), size_(size), hosts_(hosts) {
  for (const int other : others()) links_.to(other).set_timeout(timeout, links_.is_small());
}

// Those that this rank talks to.
std::vector<int> Crew::others() const {
  if (!leads()) return {0};
  std::vector<int> ranks(static_cast<std::size_t>(size_ - 1));
  std::iota(ranks.begin(), ranks.end(), 1);
  return ranks;
}

json Crew::broadcast(std::string_view kind, const json& body) {
  if (!leads()) return links_.to(0).await(kind);
  for (const int other : others()) links_.to(other).send(kind, body);
  return body;
}

std::optional<StretchPlan> Crew::broadcast(const std::optional<StretchPlan>& plan) {
  return decode_plan(broadcast("plan", encode(plan)));
}

std::vector<json> Crew::gather(std::string_view kind, const json& body) {
  std::vector<json> bodies;
  if (!leads()) {
    links_.to(0).send(kind, body);
    return bodies;
  }
  bodies.push_back(body);
  for (const int other : others()) bodies.push_back(links_.to(other).await(kind));
  return bodies;
}

// A rank that has slept is slow to wake, so the first round only gets them all spinning.
void Crew::start_together() {
  gather("here", {});
  broadcast("ready", {});
  if (leads()) {
    for (const int other : others()) links_.to(other).await("set", /*eager=*/true);
    started_ = std::chrono::steady_clock::now();
    broadcast("go", {});
  } else {
    links_.to(0).send("set");
    links_.to(0).await("go", /*eager=*/true);
    started_ = std::chrono::steady_clock::now();
  }
}

Seconds Crew::common_span(std::chrono::steady_clock::time_point end, Seconds time) {
  const double own_start = Seconds(started_.time_since_epoch()).count();
  const std::vector<json> reports =
      gather("span", {own_start, Seconds(end - started_).count(), time.count()});
  double first = std::numeric_limits<double>::max();
  double last = std::numeric_limits<double>::lowest();
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    const std::vector<double> report = decode_numbers(reports[rank], 3);
    // Only ranks on this machine have this rank's clock. For the others the barrier is the origin.
    const bool near = hosts_[rank].machine_id == hosts_[0].machine_id;
    const double ended = (near ? report[0] - own_start : 0) + report[1];
    first = std::min(first, ended - report[2]);
    last = std::max(last, ended);
  }
  return leads() ? std::max(Seconds(last - first), time) : time;
}

void Crew::pulse() {
  links_.tend();
  for (const int other : others()) links_.to(other).throw_if_peer_ended();
}

Ending Crew::end_row(const Ending& own) {
  Ending first = own;
  for (const int other : others()) {
    Ending theirs = links_.to(other).end_row(first, /*peer_is_busy=*/true);
    if (first.status == RowStatus::ok) first = std::move(theirs);
  }
  return first;
}

}  // namespace perftest::run
