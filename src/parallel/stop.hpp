#pragma once

#include "parallel/communicator.hpp"

namespace torusbench {

/// A signal asked the run to end. The exit code is 128 and its number.
class Stopped : public SharedError {
public:
    using SharedError::SharedError;
};

/// From now on, SIGTERM and SIGINT are only noted, so that all ranks can stop together.
void note_stop_signals();

/// Whether this rank has got one.
bool stop_signalled();

/// Throws `Stopped` on all of `ranks` if any has got one.
void stop_if_signalled(const Communicator& ranks);

} // namespace torusbench
