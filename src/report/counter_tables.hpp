#pragma once

#include "report/comparison.hpp"

#include <string>

namespace torusbench {

std::string per_point(const CaseRecord& record, const CounterRecord& counter);

/// The misses at each level, the instructions, and each other event.
std::string counter_tables(GroupRecords group);

/// The misses of a group that was simulated.
std::string simulated_table(GroupRecords group);

/// What each miss event saw of the streams.
std::string stream_check_table(const std::vector<Event>& events);

} // namespace torusbench
