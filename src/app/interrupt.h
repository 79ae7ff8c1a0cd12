// Ctrl-C, SIGTERM and SIGHUP, as a flag.
#pragma once

namespace perftest::app {

// UCX takes SIGHUP for itself as it is loaded, to turn its debug log on. This gives the signal back
// what it had when the program started: to end the process, or under nohup to be ignored.
void restore_hangup();

// From its construction on, those signals set the flag, and while it lives they write to
// `wake_descriptor`. A signal that comes over a second after the first ends the process; sooner, it
// is taken for the same request, since launchers pass signals on.
class InterruptCatcher {
 public:
  explicit InterruptCatcher(int wake_descriptor);
  InterruptCatcher(const InterruptCatcher&) = delete;
  InterruptCatcher& operator=(const InterruptCatcher&) = delete;
  ~InterruptCatcher();
};

bool interrupted();

}  // namespace perftest::app
