#include "output/jsonl.h"

#include "core/record_json.h"
#include "output/json.h"

namespace perftest::output {
namespace {

std::string json_line(std::string_view what, const Json& members) {
  Json object{{"line", what}};
  object.update(members);
  return to_one_line(object) + '\n';
}

class JsonlPrinter final : public Printer {
 public:
  std::string point(const Record& row, const Point& point, const std::string& missed) override {
    Json object{{"name", row.name}, {"test", row.test}};
    if (row.size) object["size"] = *row.size;
    if (!row.varied.empty()) object["varied"] = row.varied;
    object["ranks"] = row.ranks;
    object["metric"] = row.series_metric;
    object.update(to_json(point));
    if (!missed.empty()) object["limit_missed"] = missed;
    return json_line("point", object);
  }

  std::string row(const RowResults& results) override {
    std::string text;
    for (const Record& record : results.records) text += json_line("result", to_json(record));
    return text;
  }

  std::string end(const System& system) override {
    std::string text;
    for (const Verdict& verdict : system.verdicts)
      text += json_line("verdict", verdict_as_json(verdict));
    if (system.acceptance) text += json_line("acceptance", acceptance_as_json(*system.acceptance));
    return text;
  }
};

}  // namespace

std::unique_ptr<Printer> make_jsonl_printer() { return std::make_unique<JsonlPrinter>(); }

}  // namespace perftest::output
