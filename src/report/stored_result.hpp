#pragma once

#include "core/record.hpp"

#include <string>

namespace torusbench {

/// What a result file holds of an earlier run.
struct StoredResult {
    Bytes size = 0;
    Bytes whole_bytes = 0; ///< before a torn last line; 0 if not even the run's record is whole
    bool lacks_newline = false;
    bool complete = false;
    Names case_lines;
};

/// Throws unless `run` may go on where the file ends: with the same options and build, on the same type of machine.
StoredResult read_to_resume(const std::string& path, const RunRecord& run);

} // namespace torusbench
