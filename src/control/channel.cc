#include "control/channel.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/units.h"

namespace perftest::control {

std::string describe_rank(const HostInfo& host) {
  return fmt::format("rank {}{}{}", host.rank, host.name.empty() ? "" : " on ", host.name);
}

Channel::Peer::Peer(Channel& channel, int rank)
    : idle_timeout(channel.timeout_),
      timeout(channel.timeout_),
      silence(channel.loop_, [&channel, rank] { channel.on_silence(rank); }),
      heartbeat(channel.loop_, [&channel, rank] { channel.send(rank, Heartbeat{}); }) {
  host.rank = rank;
}

Channel::Channel(EventLoop& loop, HostInfo own, int size, Duration timeout)
    : loop_(loop), own_(std::move(own)), timeout_(timeout) {
  grow_to(size);
}

void Channel::grow_to(int size) {
  size_ = size;
  const int first = rank() == 0 ? 1 : 0;
  const int last = rank() == 0 ? size - 1 : 0;
  for (int peer = first; peer <= last; ++peer) peers_.try_emplace(peer, *this, peer);
  counts_[State::absent] = static_cast<int>(peers_.size());
}

Channel::Connection& Channel::add_socket(host::FileDescriptor socket) {
  Connection& connection = connections_.emplace_back();
  connection.socket.emplace(
      loop_, std::move(socket),
      [this, &connection](const Frame& frame) { receive(connection, frame); },
      [this, &connection](const std::string& cause) { drop(connection, cause); });
  return connection;
}

void Channel::add_route(int rank, Connection& connection) {
  routes_[rank] = &connection;
  const auto peer = peers_.find(rank);
  if (peer == peers_.end()) return;
  peer->second.silence.start(timeout_);
  if (rank == 0) connection.send({own_.rank, 0, encode(Introduction{own_, timeout_})});
}

void Channel::add_upstream(host::FileDescriptor socket) {
  add_route(0, add_socket(std::move(socket)));
}

void Channel::add_downstream(host::FileDescriptor socket, std::optional<int> peer) {
  Connection& connection = add_socket(std::move(socket));
  if (peer) add_route(*peer, connection);
}

void Channel::add_carrier(std::function<void(const Frame&)> send) {
  carrier_ = &connections_.emplace_back();
  carrier_->carrier = std::move(send);
  for (const auto& [rank, peer] : peers_) {
    if (peer.state == State::absent) add_route(rank, *carrier_);
  }
}

void Channel::receive_carried(const Frame& frame) {
  if (carrier_ != nullptr) receive(*carrier_, frame);
}

void Channel::send(int to, const Message& message) { send(to, encode(message)); }

void Channel::send(int to, std::string payload) {
  Frame frame{rank(), to, std::move(payload)};
  if (to != rank()) return route(frame);
  loop_.post([this, exists = std::weak_ptr(exists_), frame = std::move(frame)] {
    if (!exists.expired()) deliver(frame);
  });
}

void Channel::route(const Frame& frame) {
  const int next = rank() == 0 ? frame.to : 0;
  const auto peer = peers_.find(next);
  const auto found = routes_.find(next);
  if (found == routes_.end() || peer->second.state == State::lost) return;
  found->second->send(frame);
  if (frame.from == rank() && frame.to == next && peer->second.state == State::present) {
    peer->second.heartbeat.start(heartbeat_period(peer->second.timeout));
  }
}

void Channel::receive(Connection& source, const Frame& frame) {
  if (std::min(frame.from, frame.to) < 0 || std::max(frame.from, frame.to) >= size_) {
    throw Malformed();
  }
  const auto upstream = routes_.find(0);
  if (upstream != routes_.end() && upstream->second == &source) {
    // A relay's own frames for a rank behind it come back from rank 0, but none for itself.
    if (frame.from == rank() && frame.to == rank()) throw Malformed();
    if (frame.to == rank()) return deliver(frame);
    if (const auto down = routes_.find(frame.to); down != routes_.end() && frame.to != 0) {
      down->second->send(frame);
    }
    return;
  }

  if (frame.from == 0 || frame.from == rank()) throw Malformed();
  if (!routes_.contains(frame.from)) add_route(frame.from, source);
  if (routes_.at(frame.from) != &source) return;  // over a connection that the rank has given up
  if (rank() == 0 && state_of(frame.from) == State::lost) return;
  rank() == 0 && frame.to == 0 ? deliver(frame) : route(frame);
}

void Channel::deliver(const Frame& frame) {
  const auto peer = peers_.find(frame.from);
  const bool is_peer = peer != peers_.end();
  if (is_peer && peer->second.state > State::present) return;
  try {
    const Message message = decode(frame.payload);
    if (is_peer && peer->second.state == State::absent) {
      if (const auto* introduction = std::get_if<Introduction>(&message);
          introduction != nullptr && rank() == 0) {
        admit(frame.from, introduction->host, introduction->timeout);
        return send(frame.from, Welcome{own_, timeout_});
      }
      const auto* welcome = std::get_if<Welcome>(&message);
      if (welcome == nullptr || rank() == 0) throw Malformed();
      return admit(0, welcome->host, welcome->timeout);
    }
    if (is_peer) peer->second.silence.start(peer->second.timeout);
    for (Listener* listener : listeners_) listener->on_message(frame.from, message);
  } catch (const PeerLost& lost) {
    if (frame.from == rank()) throw std::logic_error("this rank has broken its own protocol");
    // Rank 0 only passes a third rank's frames on, and is not to blame for them.
    if (is_peer) lose(frame.from, lost.what());
  }
}

void Channel::admit(int peer, const HostInfo& host, Duration timeout) {
  Peer& state = peers_.at(peer);
  set_state(state, State::present);
  state.host = host;
  state.host.rank = peer;
  // A client and a server each have a --timeout of their own.
  state.idle_timeout = std::min(timeout_, timeout);
  set_timeout(peer, std::nullopt);
}

void Channel::set_timeout(int peer, std::optional<Duration> timeout) {
  if (peer == rank() || state_of(peer) != State::present) return;
  Peer& state = peers_.at(peer);
  state.timeout = timeout.value_or(state.idle_timeout);
  state.silence.start(state.timeout);
  state.heartbeat.start(heartbeat_period(state.timeout));
}

void Channel::on_silence(int peer) {
  const Peer& state = peers_.at(peer);
  const auto route = routes_.find(peer);
  const bool is_cut_off = route != routes_.end() && route->second->socket &&
                          route->second->socket->is_unacknowledged_for(state.timeout / 2);
  lose(peer,
       fmt::format("no word from it for {} (--timeout){}", format_time(state.timeout),
                   is_cut_off ? ", nor from its host" : ""),
       is_cut_off);
}

void Channel::drop(Connection& connection, const std::string& cause) {
  std::vector<int> behind;
  for (const auto& [rank, route] : routes_) {
    if (route == &connection) behind.push_back(rank);
  }
  for (const int rank : behind) routes_.erase(rank);
  connections_.remove_if([&](const Connection& each) { return &each == &connection; });
  for (const int rank : behind) {
    if (peers_.contains(rank)) lose(rank, cause);
  }
}

void Channel::lose(int peer, const std::string& cause, bool is_cut_off) {
  Peer& state = peers_.at(peer);
  if (state.state > State::present) return;
  set_state(state, State::lost);
  state.cause = cause;
  state.is_cut_off = is_cut_off;
  for (Listener* listener : listeners_) listener->on_loss(peer);
}

void Channel::let_leave(int peer) {
  if (state_of(peer) == State::present) set_state(peers_.at(peer), State::left);
}

void Channel::set_state(Peer& peer, State state) {
  --counts_[std::exchange(peer.state, state)];
  ++counts_[state];
  peer.silence.stop();
  peer.heartbeat.stop();
}

int Channel::count(State state) const {
  const auto found = counts_.find(state);
  return found == counts_.end() ? 0 : found->second;
}

const HostInfo& Channel::host_of(int rank) const {
  return rank == own_.rank ? own_ : peers_.at(rank).host;
}

std::string Channel::describe_loss(int peer, Phase phase) const {
  return fmt::format("lost the peer, {}, in {}: {}", describe_rank(host_of(peer)), name_of(phase),
                     peers_.at(peer).cause);
}

void Channel::await_idle() {
  loop_.run_until([this] { return is_idle(); }, kExitLimit);
}

bool Channel::is_idle() const {
  const auto is_sending = [](const Connection& each) {
    return each.socket && each.socket->has_unsent_frames();
  };
  const bool relays = rank() != 0 && routes_.size() > routes_.count(0);
  return !relays && std::ranges::none_of(connections_, is_sending);
}

}  // namespace perftest::control
