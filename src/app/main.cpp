#include <torusbench/torusbench.hpp>

int main(int argc, char** argv) { return torusbench::run(argc, argv); }
