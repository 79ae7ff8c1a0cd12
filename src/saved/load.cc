#include "saved/load.h"

#include <cstdio>
#include <memory>

#include "core/errors.h"
#include "core/units.h"
#include "saved/reader.h"

namespace perftest::saved {
namespace {

// All pairs of 1,024 ranks take about 1 GiB for each size.
constexpr std::uint64_t kMaxDocumentBytes = 4 * kGiB;

}  // namespace

Document load_document(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) throw UsageError(describe_errno(path));
  std::string bytes;
  std::string piece(kMiB, '\0');
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get())) {
    bytes.append(piece, 0, count);
    if (bytes.find('{') == std::string::npos) break;  // the rest cannot make it a document
    if (bytes.size() > kMaxDocumentBytes) {
      throw UsageError(path + ": is larger than " + format_size(kMaxDocumentBytes) +
                       "; save fewer rows in each file");
    }
  }
  if (std::ferror(file.get()) != 0) throw UsageError(describe_errno(path));
  return parse_document(bytes, path);
}

}  // namespace perftest::saved
