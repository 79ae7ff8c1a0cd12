#include "host/limits.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <optional>

#include "core/units.h"

namespace perftest::host {
namespace {

std::optional<std::uint64_t> limit_on(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

std::string advice(std::string_view what, const std::string& value, char flag) {
  return fmt::format("the limit on {} is {}; raise it with `ulimit -{}`", what, value, flag);
}

}  // namespace

void raise_open_file_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

std::string name_exhausted_limit(std::string_view error) {
  const auto mentions = [&](std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) {
      return error.find(phrase) != std::string_view::npos;
    });
  };
  const auto files = limit_on(RLIMIT_NOFILE);
  if (files && mentions({"Too many open files", "ulimit -n"})) {
    return advice("open files", std::to_string(*files), 'n');
  }

  const bool lacks_memory = mentions({"Cannot allocate memory", "Out of memory", "bad_alloc"});
  const auto locked = limit_on(RLIMIT_MEMLOCK);
  if (locked &&
      (mentions({"ulimit -l", "locked memory"}) || (lacks_memory && mentions({"ibv_"})))) {
    return advice("locked memory", format_rough_size(*locked), 'l');
  }

  // Touching a page that a full tmpfs cannot give raises SIGBUS.
  if (mentions({"No space left", "Not enough memory to write", "Bus error"})) {
    std::error_code absent;
    const std::filesystem::space_info shared = std::filesystem::space("/dev/shm", absent);
    if (!absent) {
      return fmt::format("/dev/shm holds {}; enlarge it, as with a container's --shm-size",
                         format_rough_size(shared.capacity));
    }
  }

  // Libraries seldom check what they allocate, and a thread's stack is address space too.
  const bool lacks_threads = mentions({"Resource temporarily unavailable"});
  const auto address_space = limit_on(RLIMIT_AS);
  if (address_space && (lacks_memory || lacks_threads ||
                        mentions({"ended by signal", "failed to map segment", "code 127"}))) {
    return advice("address space", format_rough_size(*address_space), 'v');
  }
  const auto processes = limit_on(RLIMIT_NPROC);
  if (processes && lacks_threads) {
    return advice("processes and threads", std::to_string(*processes), 'u');
  }
  return {};
}

std::string with_exhausted_limit(const std::string& error) {
  const std::string limit = name_exhausted_limit(error);
  return limit.empty() ? error : error + "; " + limit;
}

}  // namespace perftest::host
