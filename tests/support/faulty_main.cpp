#include "support/faulty_strategies.hpp"

int main(int argc, char** argv) { return torusbench::run(argc, argv, torusbench::testing::faulty_strategies()); }
