#pragma once

namespace torusbench {

/// The whole program. Gives its exit code.
int run(int argc, char** argv);

} // namespace torusbench
