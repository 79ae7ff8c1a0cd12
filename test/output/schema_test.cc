#include "support/schema.h"

#include <gmock/gmock.h>

#include "support/saved_samples.h"
#include "support/scratch.h"

namespace perftest::test {
namespace {

using testing::HasSubstr;

TEST(Schema, TheSamplesFitIt) {
  EXPECT_EQ(schema_faults(read_file(PERFTEST_SOURCE_DIR "/test/data/schema-1.json")), "");
  EXPECT_EQ(schema_faults(document_with_every_key()), "");
}

TEST(Schema, AKeyThatItDoesNotDescribeIsAFaultAtAnyDepth) {
  for (const std::string& text :
       {saved_text({}, "'novel': 1"), saved_text({latency_row(1, 0, "'novel': 1")}),
        saved_text({},
                   "'system': {'started': '', 'hosts': [{'rank': 0, 'name': '', 'novel': 1}]}")}) {
    EXPECT_THAT(schema_faults(text), HasSubstr("novel")) << text;
  }
}

TEST(Schema, AWrongValueIsAFault) {
  for (const char* key : {"'size': -1", "'size': '8'", "'status': 'fine'", "'bidir': false",
                          "'interval': {'low': 1, 'high': 2}", "'options': {'a': 1}"}) {
    EXPECT_NE(schema_faults(saved_text({latency_row(1, 0, key)})), "") << key;
  }
}

}  // namespace
}  // namespace perftest::test
