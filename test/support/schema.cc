#include "support/schema.h"

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "core/text.h"
#include "support/scratch.h"

namespace perftest::test {
namespace {

void forbid_other_keys(nlohmann::json& schema) {
  if (!schema.is_structured()) return;
  for (nlohmann::json& part : schema) forbid_other_keys(part);
  if (schema.contains("properties")) schema["additionalProperties"] = false;
}

}  // namespace

std::string schema_faults(const std::string& document) {
  using Adapter = valijson::adapters::NlohmannJsonAdapter;
  nlohmann::json published =
      nlohmann::json::parse(read_file(PERFTEST_SOURCE_DIR "/docs/schema.json"));
  forbid_other_keys(published);
  valijson::Schema schema;
  valijson::SchemaParser().populateSchema(Adapter(published), schema);

  const nlohmann::json tree = nlohmann::json::parse(document);
  valijson::ValidationResults results;
  if (valijson::Validator().validate(schema, Adapter(tree), &results)) return {};
  std::string faults = "the document does not fit docs/schema.json\n";
  for (const auto& error : results)
    faults += join(error.context, "") + ": " + error.description + '\n';
  return faults;
}

}  // namespace perftest::test
