#include "app/outputs.hpp"

#include "base/error.hpp"
#include "base/index.hpp"
#include "base/process.hpp"
#include "results/output_file.hpp"
#include "results/result_file.hpp"
#include "results/tables.hpp"
#include "results/terminal.hpp"
#include "workloads/catalogue.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

namespace torusbench::app {
namespace {

namespace fs = std::filesystem;

bool same_file(const std::string& a, const std::string& b) {
    std::error_code absent;
    return fs::equivalent(a, b, absent) ||
           fs::weakly_canonical(fs::absolute(a), absent) == fs::weakly_canonical(fs::absolute(b), absent);
}

std::string unused_result_name() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    const std::string stem = fmt::format("bench_mpi-{:%Y%m%d-%H%M%S}", local);
    std::string name = stem + ".jsonl";
    for (int n = 2; fs::exists(name); ++n) name = fmt::format("{}-{}.jsonl", stem, n);
    return name;
}

namespace fs = std::filesystem;

std::string csv_of(const Names& case_lines, const results::RunRecord& run) {
    std::string rows;
    for (const std::string& line : case_lines) rows += results::csv_row(line, run);
    return rows;
}

/// Writing it anew loses nothing if it is this run's, however early or late it was cut off.
void check_resumed_csv(const Options& options, const results::RunRecord& run, const results::StoredResult& stored) {
    if (options.csv.empty() || !fs::is_regular_file(options.csv)) return;
    const std::string found = contents_of(options.csv);
    const std::string expected = results::csv_header(run) + csv_of(stored.case_lines, run);
    if (!expected.starts_with(found) && (stored.case_lines.empty() || !found.starts_with(expected)))
        throw bad_input("'{}' does not hold the rows of '{}'. Name another file with --csv", options.csv,
                        options.output);
}

results::OutputFile open_result(const Options& options, const results::RunRecord& run,
                                const results::StoredResult& stored) {
    if (!options.resume) return {result_path(options), options.overwrite && !options.output.empty()};
    check_resumed_csv(options, run, stored);
    return {options.output, stored.size, stored.whole_bytes};
}

} // namespace

std::string result_path(const Options& options) {
    return options.output.empty() ? unused_result_name() : options.output;
}

void check_outputs(const Names& outputs, const Names& inputs, bool overwrite) {
    Names taken = inputs;
    std::erase(taken, "");
    for (const std::string& path : outputs) {
        if (path.empty()) continue;
        if (std::ranges::any_of(taken, [&](const std::string& other) { return same_file(path, other); }))
            throw bad_input("'{}' is named twice, so writing it would destroy something. Name another file", path);
        results::check_output_path(path, overwrite);
        taken.push_back(path);
    }
}

void check_outputs(const Options& options) {
    Names inputs = options.kernels;
    inputs.insert(inputs.end(), {options.fields, options.config});
    for (const Names& names : {options.workloads, options.corunners})
        std::ranges::copy_if(names, std::back_inserter(inputs), workloads::Catalogue::is_path);
    for (const GridChoice& grid : options.grids) inputs.push_back(grid.path);
    for (const auto& [name, values] : options.settings) // such as a stencil's file
        std::ranges::copy_if(values, std::back_inserter(inputs), [](const std::string& value) {
            std::error_code no_path;
            return fs::is_regular_file(value, no_path);
        });
    if (!options.resume && !options.overwrite && !options.output.empty() && fs::is_regular_file(options.output))
        throw bad_input("'{}' exists. Name another file, or add --resume to go on with it or --overwrite to replace it",
                        options.output);
    check_outputs({result_path(options), options.csv, options.write_fields, options.emit, options.save}, inputs,
                  options.overwrite || options.resume);
}

Outputs::Outputs(const Options& options, const results::RunRecord& run, const results::StoredResult& stored)
    : run_(run), result_(open_result(options, run, stored)), was_complete_(stored.complete),
      stored_cases_(std::ssize(stored.case_lines)) {
    // Both are claimed before either is changed.
    if (!options.csv.empty()) csv_.emplace(options.csv, options.overwrite || options.resume);
    if (!was_complete_)
        result_.append((stored.lacks_newline ? "\n" : "") + results::run_line(run, stored.whole_bytes > 0));
    if (csv_) csv_->append(results::csv_header(run) + csv_of(stored.case_lines, run));
    if (options.actives.size() > 1 || options.corunners.size() > 1 || options.footprints.size() > 1) {
        summary_.emplace();
        for (const std::string& line : stored.case_lines) summary_->add(line);
    }
    results::print(results::run_overview(run));
    results::print_note(results::warning_lines(run.warnings));
}

void Outputs::store(results::GroupRecords group) {
    Names lines;
    for (const results::CaseRecord& record : group)
        if (!record.is_stored) lines.push_back(results::case_line(record, group, run_));
    result_.append(join(lines, ""));
    if (csv_) csv_->append(csv_of(lines, run_));
    if (summary_ && !group.front().search)
        for (const std::string& line : lines) summary_->add(line);
    cases_ += std::ssize(lines);
}

void Outputs::add(results::GroupRecords group) {
    store(group);
    if (!group.front().measured.problem.field_file.empty()) met_in_file_ = group.front().met_in_file;
    doubts_.add(group);
    ranking_.add(group);
    for (const results::CaseRecord& record : group)
        for (std::size_t n = 0; n < record.counters.size(); ++n) {
            const Event& event = record.counters[n].event;
            if (event.unavailable != run_.events[n].unavailable)
                warn({"no-counters", event.name + " is missing from some cases: " + event.unavailable});
        }
    results::print("\n" + results::group_report(group, run_));
}

void Outputs::warn(const Warning& warning) {
    if (!contains(warnings_, warning.message, &Warning::message)) warnings_.push_back(warning);
}

void Outputs::finish() {
    std::vector<Warning> warnings = warnings_;
    std::ranges::copy(doubts_.warnings(), std::back_inserter(warnings));
    if (!was_complete_) result_.append(results::end_line(warnings, std::nullopt));
    results::print((summary_ ? summary_->text() : "") + ranking_.text() + "\n");
    results::print_note(results::warning_lines(warnings));
    results::print(fmt::format("{} verified at every point{}. Results: {}\n", counted(cases_, "case"),
                               stored_cases_ > 0 ? fmt::format(", and {} kept from before", stored_cases_) : "",
                               result_.path()));
    if (met_in_file_)
        results::print(
            *met_in_file_ > 0
                ? fmt::format("Each also met the field file's {}.\n", counted(*met_in_file_, "expected value"))
                : "The field file holds no expected values, so only the reference checked them.\n");
}

std::string Outputs::what_is_stored() const {
    return fmt::format("'{}' holds {}", result_.path(), counted(cases_ + stored_cases_, "case"));
}

void Outputs::abandon(const std::string& error) noexcept {
    try {
        result_.append(results::end_line(warnings_, error));
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the first error is the one to show
    }
}

} // namespace torusbench::app
