// Advice for command lines that were typed with another tool in mind.
#pragma once

#include <string>
#include <vector>

#include "cli/options.h"

namespace perftest::cli {

// For words that were refused: how perftest spells what they seem to ask for.
std::vector<std::string> hints_for(const std::vector<std::string>& words);

// For words that were accepted: those among them that probably mean something else to their author.
std::vector<std::string> doubts_about(const std::vector<std::string>& words);

// The same for one setting of a command line or a batch file, or empty. With `is_summed`, it is
// a -s of several elements, in a row that only adds them up.
std::string doubt_about(const Setting& setting, bool is_summed);

}  // namespace perftest::cli
