#pragma once

#include "app/study.hpp"
#include "report/stored_result.hpp"

namespace torusbench {

/// The options that decide a run's cases and figures, each in one spelling, whatever its order and source.
Values decisive_options(const Options& options, const CaseList& cases);

/// Takes the cases that rank 0's `stored` holds out of the study, or all if that run ended. Collective.
void drop_stored_cases(const Job& job, const StoredResult& stored, Study& study);

} // namespace torusbench
