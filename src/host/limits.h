// The limits on this process's resources, and which of them an error points to.
#pragma once

#include <string>
#include <string_view>

namespace perftest::host {

// Lifts the soft limit on open files to the hard one. Each UCX worker holds about ten files, and
// rank 0's supervisor holds one for each other rank.
void raise_open_file_limit();

// Such as "the limit on open files is 16; raise it with `ulimit -n`". Empty unless `error`, which
// may be a library's, tells of a resource that has run out, and that resource is limited.
std::string name_exhausted_limit(std::string_view error);

// The error, followed by the result of name_exhausted_limit() if that is not empty.
std::string with_exhausted_limit(const std::string& error);

}  // namespace perftest::host
