#include "output/junit.h"

#include <fmt/format.h>

#include <map>

#include "analysis/settings.h"
#include "core/metric.h"
#include "core/record_json.h"
#include "core/text.h"
#include "output/grid.h"

namespace perftest::output {
namespace {

// XML has no place for U+FFFE and U+FFFF, even escaped.
std::string escape_xml(std::string_view text) {
  std::string valid = as_valid_utf8(text);
  for (const std::string_view forbidden : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (std::size_t at = 0; (at = valid.find(forbidden, at)) != std::string::npos;) {
      valid.replace(at, forbidden.size(), "?");
    }
  }
  return escape_html(valid);
}

struct TestCase {
  enum class Outcome : std::uint8_t { passed, failure, skipped };

  std::string group;
  std::string name;
  double seconds = 0;
  Outcome outcome = Outcome::passed;
  std::string_view kind{};  // of a failure
  std::string message{};
  std::string output{};
};

// A CI system follows a case from run to run by its name, so the name has nothing that depends on
// how the row went.
TestCase case_of(const Record& record) {
  TestCase test{record.test, subject_of(record), record.seconds.value_or(0)};
  if (record.status == RowStatus::failed || !record.limit_missed.empty()) {
    test.outcome = TestCase::Outcome::failure;
    test.kind = record.status == RowStatus::failed ? "failed" : "limit_missed";
    test.message = analysis::join_present({record.reason, record.limit_missed}, "; ");
  } else if (!record.is_ok()) {
    test.outcome = TestCase::Outcome::skipped;
    test.message = record.reason.empty() ? "planned, and not run to its end" : record.reason;
  } else if (record.has_note(Note::interrupted)) {
    test.outcome = TestCase::Outcome::skipped;
    test.message = "interrupted before its end";
  }
  const std::optional<Headline> headline = headline_of(record);
  test.output = analysis::join_present(
      {headline ? fmt::format("{} {}", title_of(headline->metric), format_headline(*headline)) : "",
       record.transport, analysis::spell_settings(analysis::settings_of(record)),
       join(record.notes, " ")},
      "; ");
  return test;
}

TestCase case_of(const Conclusion& conclusion) {
  TestCase test{"accept", "acceptance"};
  if (conclusion.result != AcceptResult::pass) test.outcome = TestCase::Outcome::failure;
  test.kind = name_of(conclusion.result);
  test.message = join(conclusion.reasons, " ");
  test.output = join(conclusion.warnings, "; ");
  return test;
}

class JunitPrinter final : public Printer {
 public:
  std::string row(const RowResults& results) override {
    for (const Record& record : results.records) add(case_of(record));
    return {};
  }

  std::string end(const System& system) override {
    if (system.acceptance) {
      TestCase test = case_of(system.acceptance->conclusion);
      for (const Verdict& verdict : system.verdicts) test.message += ' ' + verdict.text + '.';
      add(std::move(test));
    }
    const std::string counts = fmt::format(
        R"(name="perftest" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3f}")", tests_,
        failures_, skipped_, seconds_);
    // JUnit's time stamps are without a zone.
    const std::string started = system.started.substr(0, system.started.find('Z'));
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
        "  <testsuite {0} timestamp=\"{1}\" hostname=\"{2}\">\n{3}  </testsuite>\n</testsuites>\n",
        counts, escape_xml(started),
        escape_xml(system.hosts.empty() ? "" : system.hosts.front().name), cases_);
  }

 private:
  void add(TestCase test) {
    // CI systems would show cases of one name as one.
    if (const int uses = ++uses_of_name_[test.name]; uses > 1)
      test.name += fmt::format(" ({})", uses);
    ++tests_;
    seconds_ += test.seconds;
    cases_ += fmt::format("    <testcase classname=\"perftest.{}\" name=\"{}\" time=\"{:.3f}\">\n",
                          escape_xml(test.group), escape_xml(test.name), test.seconds);
    if (test.outcome == TestCase::Outcome::failure) {
      ++failures_;
      cases_ += fmt::format("      <failure type=\"{0}\" message=\"{1}\">{1}</failure>\n",
                            test.kind, escape_xml(test.message));
    } else if (test.outcome == TestCase::Outcome::skipped) {
      ++skipped_;
      cases_ += fmt::format("      <skipped message=\"{}\"/>\n", escape_xml(test.message));
    }
    cases_ += fmt::format("      <system-out>{}</system-out>\n    </testcase>\n",
                          escape_xml(test.output));
  }

  std::string cases_;
  std::map<std::string, int> uses_of_name_;
  std::size_t tests_ = 0;
  std::size_t failures_ = 0;
  std::size_t skipped_ = 0;
  double seconds_ = 0;
};

}  // namespace

std::unique_ptr<Printer> make_junit_printer() { return std::make_unique<JunitPrinter>(); }

}  // namespace perftest::output
