#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

namespace torusbench::testing {

int run_catch(int argc, char** argv) { return Catch::Session().run(argc, argv); }

} // namespace torusbench::testing
