// The setters of the option table that take more than a line. See RowSetter and RunSetter.
#pragma once

#include "cli/options.h"

namespace perftest::cli {

void set_test(SpecBuilder& builder, std::string_view value);
void set_transport(SpecBuilder& builder, std::string_view value);
void set_backends(SpecBuilder& builder, std::string_view value);
void set_memory(SpecBuilder& builder, std::string_view value);
void set_size(SpecBuilder& builder, std::string_view value);
void set_sizes(SpecBuilder& builder, std::string_view value);
void set_outstanding(SpecBuilder& builder, std::string_view value);
void set_level(SpecBuilder& builder, std::string_view value);
void set_split(SpecBuilder& builder, std::string_view value);
void set_threads(SpecBuilder& builder, std::string_view value);
void set_iterations(SpecBuilder& builder, std::string_view value);
void set_duration(SpecBuilder& builder, std::string_view value);
void set_every(SpecBuilder& builder, std::string_view value);
void set_rate(SpecBuilder& builder, std::string_view value);
void set_verify(SpecBuilder& builder, std::string_view value);
void add_suite(RunOptions& run, std::string_view value);
void set_format(RunOptions& run, std::string_view value);

}  // namespace perftest::cli
