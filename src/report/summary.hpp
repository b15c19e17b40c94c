#pragma once

#include "core/parameters.hpp"

#include <string>
#include <vector>

namespace torusbench {

/// Sets each variant's slowdowns side by side, over all groups of a run.
class ContentionSummary {
public:
    /// From a line of the result file, so that a resumed run has the earlier cases too.
    void add(const std::string& case_line);

    /// A table per variant, with a column for each axis that varies. Nothing if no case has a slowdown.
    [[nodiscard]] std::string text() const;

private:
    struct Entry {
        std::string variant;
        Values parameters; ///< as they were asked for, and the halo strategy
        Values decided;    ///< what `auto` became
        Bytes bytes = 0;   ///< of rank 0
        Names axes;
        Names figures;
    };

    std::vector<Entry> entries_;
    bool has_slowdown_ = false;
};

} // namespace torusbench
