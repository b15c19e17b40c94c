#include "support/catch.hpp"

int main(int argc, char** argv) { return torusbench::testing::run_catch(argc, argv); }
