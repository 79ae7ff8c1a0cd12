// Passes or fails a cluster by the results of --accept, whether just measured or read from a file.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analysis/accept/findings.h"
#include "analysis/accept/links.h"
#include "analysis/accept/nodes.h"
#include "core/document.h"

namespace perftest::analysis {

struct ClusterJudgement {
  Findings findings;
  std::vector<Verdict> verdicts;  // for each of the findings' faults
  Conclusion conclusion;
};

// Keeps a small part of each result, so that those of a thousand hosts fit in memory.
class ClusterJudge {
 public:
  // `system` has an Acceptance and outlives this. Its hosts, ranks and rails stay as they are, and
  // all else of it is read anew for each judgement.
  explicit ClusterJudge(const System& system);
  // With all of the document's results.
  explicit ClusterJudge(const Document& document);

  // In the order of measurement. Ignores a result that is none of --accept's.
  void add(const Record& record);

  ClusterJudgement judge() const;

  const System& system() const { return system_; }
  const Acceptance& acceptance() const { return system_.acceptance.value(); }
  const std::vector<Rail>& rails() const { return rails_; }
  const NodeResults& memory() const { return memory_; }
  const NodeResults& arithmetic() const { return arithmetic_; }
  // The results of the fourth stage, in their order.
  const std::vector<Record>& all_at_once() const { return all_at_once_; }

 private:
  void judge_losses(Findings& findings) const;
  void judge_all_at_once(Findings& findings) const;
  void require_results_of_each_gpu(Findings& findings) const;
  void require_results_of_each_host(Findings& findings) const;
  std::vector<std::string> remarks_on_method() const;

  const System& system_;
  std::map<int, std::size_t> hosts_;  // by rank
  std::vector<Rail> rails_;
  NodeResults memory_{accept_row::kMemory};
  NodeResults arithmetic_{accept_row::kArithmetic};
  std::vector<Record> all_at_once_;
};

// Enters the verdicts and the conclusion.
void enter_judgement(ClusterJudgement judgement, System& system);

}  // namespace perftest::analysis
