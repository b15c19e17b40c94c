#pragma once

#include "app/outputs.hpp"
#include "app/study.hpp"

// What measuring and tuning share. All of it is collective.

namespace torusbench::app {

/// Refuses a study that lacks memory or required counters, and adds its warnings to the run. From here on, signals
/// stop the run in order.
void prepare_measurement(const machine::Job& job, const Options& options, const Study& study, results::RunRecord& run);

/// Has `measure` fill the outputs, which only rank 0 has, and ends them in any event. `advice` is for a run that a
/// signal stops.
void with_outputs(const machine::Job& job, const Options& options, const results::RunRecord& run,
                  const results::StoredResult& stored, const char* advice,
                  const std::function<void(std::optional<Outputs>&)>& measure);

/// What `--emit` writes to this path: the code of the only case, apart from its baseline.
std::string code_to_emit(const machine::Job& job, const Study& study, const std::string& path);

/// Writes a small file whole, on rank 0, and says so.
void write_text(const machine::Job& job, const Options& options, const std::string& path, const std::string& text,
                const char* what);

} // namespace torusbench::app
