#include "saved/load.h"

#include "core/errors.h"
#include "core/input.h"
#include "core/units.h"
#include "saved/reader.h"

namespace perftest::saved {
namespace {

// All pairs of 1,024 ranks take about 1 GiB for each size.
constexpr std::uint64_t kMaxDocumentBytes = 4 * kGiB;

}  // namespace

Document load_document(const std::string& path) {
  const std::string bytes = read_input(path, path, [&](std::string_view so_far) {
    if (so_far.size() > kMaxDocumentBytes) {
      throw UsageError(path + ": is larger than " + format_size(kMaxDocumentBytes) +
                       "; save fewer rows in each file");
    }
    return so_far.find('{') == std::string_view::npos;  // the rest cannot make it a document
  });
  return parse_document(bytes, path);
}

}  // namespace perftest::saved
