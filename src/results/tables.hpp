#pragma once

#include "results/comparison.hpp"
#include "results/record.hpp"

#include <string>

namespace torusbench::results {

/// "nabla4 on torus:240x120, 80 levels, double".
std::string problem_title(const Problem& problem, const std::string& grid);

/// "warm cache, 2 active per node, co-runner thrash".
std::string conditions_title(const Problem& problem);

/// A group's heading, its answer in words, and then its tables, within 100 columns.
std::string group_report(GroupRecords group, const RunRecord& run);

// What `tune` says in the terminal.

/// A line if this measurement starts the search or changes its leader, whose parameters `leader` holds.
std::string search_progress(const CaseRecord& record, Values& leader);

/// What the search tried and what came of it. `final` starts with the default.
std::string search_findings(GroupRecords final);

/// The few lines above a run's tables.
std::string run_overview(const RunRecord& run);

/// What `bench_mpi machine` prints, but for the warnings.
std::string machine_report(const RunRecord& run);

std::string warning_lines(const std::vector<Warning>& warnings);

/// The ratios behind the findings, with their intervals: the like-for-like pairs, the steps of the gain over
/// production code, and the halo strategies. Each table starts with an empty line.
std::string ratio_tables(GroupRecords group);

/// Where the time goes in the cases that have phases: each phase's share, the parts of the exchanges, what they
/// send, and what overlap hides. A wavefront has its work and its wait instead. Each table starts with an empty line.
std::string phase_tables(GroupRecords group);

std::string per_point(const CaseRecord& record, const CounterRecord& counter);

/// The misses at each level, the instructions, and each other event.
std::string counter_tables(GroupRecords group);

/// The misses of a group that was simulated, and the arrays that have them.
std::string simulated_report(GroupRecords group);

/// What each event saw of the known streams, and which are wrong or among the `chosen`.
std::string trial_table(const std::vector<Event>& tried, const std::vector<Event>& chosen = {});

/// The answer in a few sentences: the fastest case, its gain over production code and where that comes from, how the
/// like-for-like pairs came out, and what the load does.
std::string group_findings(GroupRecords group);

} // namespace torusbench::results
