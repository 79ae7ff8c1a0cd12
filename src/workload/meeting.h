// The control channel as a library's set-up uses it.
#pragma once

#include "workload/workload.h"

namespace perftest::workload {

// A meeting of all members of the group, which must outlive the meeting.
device::Meeting meeting_of_all(control::Group& group);

// A meeting of this rank and its partner. The lower rank is the first.
device::Meeting meeting_of_pair(const Setup& setup);

}  // namespace perftest::workload
