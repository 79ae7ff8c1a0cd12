// How a row went on one rank.
#pragma once

#include <exception>
#include <string>
#include <utility>

#include "core/result.h"

namespace perftest::run {

struct Ending {
  RowStatus status = RowStatus::ok;
  std::string reason{};
};

// Another rank has given up on the row.
struct PeerEndedRow : std::exception {
  explicit PeerEndedRow(Ending its) : ending(std::move(its)) {}

  Ending ending;
};

// A signal has ended the row before it had any figures.
class Interrupted : public std::exception {};

}  // namespace perftest::run
