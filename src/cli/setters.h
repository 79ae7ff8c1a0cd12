// The setters of the option table that take more than a line. See RowSetter and RunSetter.
#pragma once

#include "cli/options.h"

namespace perftest::cli {

void set_test(Draft& draft, std::string_view value);
void set_transport(Draft& draft, std::string_view value);
void set_backends(Draft& draft, std::string_view value);
void set_memory(Draft& draft, std::string_view value);
void set_channel_policy(Draft& draft, std::string_view value);
void set_size(Draft& draft, std::string_view value);
void set_sizes(Draft& draft, std::string_view value);
void set_type(Draft& draft, std::string_view value);
void set_outstanding(Draft& draft, std::string_view value);
void set_layout(Draft& draft, std::string_view value);
void set_thread_mode(Draft& draft, std::string_view value);
void set_async_mode(Draft& draft, std::string_view value);
void refuse_mad(Draft& draft, std::string_view value);
void refuse_daemon(Draft& draft, std::string_view value);
void set_threads(Draft& draft, std::string_view value);
void set_iterations(Draft& draft, std::string_view value);
void set_duration(Draft& draft, std::string_view value);
void set_verify(Draft& draft, std::string_view value);
void add_suite(RunOptions& run, std::string_view value);
void set_format(RunOptions& run, std::string_view value);
std::string non_empty(std::string_view value);

}  // namespace perftest::cli
