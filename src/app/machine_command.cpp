#include "app/commands.hpp"
#include "app/run_record.hpp"
#include "report/overview.hpp"
#include "report/terminal.hpp"

namespace torusbench {

void machine_command(const Job& job, const Options& options, const Names& arguments) {
    const RunRecord run = describe_run(job, arguments, options.counters);
    job.world.on_root(
        [&] { print(machine_report(run) + (run.warnings.empty() ? "" : "\n") + warning_lines(run.warnings)); });
}

} // namespace torusbench
