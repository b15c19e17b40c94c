#include "base/tracing.hpp"

void (*torusbench_trace)(const void* address, unsigned long bytes, int is_streamed) = nullptr;
