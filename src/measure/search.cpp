#include "measure/search.hpp"

#include "core/limits.hpp"
#include "core/stopwatch.hpp"
#include "measure/group.hpp"
#include "measure/member.hpp"
#include "measure/pruning.hpp"
#include "parallel/stop.hpp"

#include <limits>

namespace torusbench {
namespace {

using Stage = SearchStep::Stage;
using Outcome = SearchStep::Outcome;

constexpr int few_samples = 3;
constexpr int more_samples = 9;
constexpr double dropped_beyond = 1.03; ///< of the leader's time, for the best of the few samples
constexpr double leads_within = 0.99;
constexpr int trials_between_rechecks = 8; ///< after which the machine may have drifted

constexpr double final_share_of_budget = 0.2;
constexpr int least_final_rounds = 2;
constexpr int most_final_rounds = 8;

struct Entrant {
    PlannedCase planned;
    Index number = 0;
};

struct Timing {
    CaseRecord record;
    double median = 0;
    bool dropped = false;
};

/// What tells candidates apart that run the same code in the same way.
Values identity_of(const Plan& plan) {
    Values values = plan.clipped;
    values.insert(plan.parameters.begin(), plan.parameters.end());
    return values;
}

class Searcher {
public:
    Searcher(const Job& job, const Search& search, Counters& counters, const SearchSettings& settings)
        : job_(job), search_(search), counters_(counters), settings_(settings), leader_{usual()} {}

    SearchResult run() {
        // One round with the limit loops, which gives the trials their limit and shows what the final will cost.
        limit_ = measure_together({usual()}, std::nullopt, {0, 1, 1}).front().limit;
        opening_seconds_ = seconds();
        explore();
        return final();
    }

private:
    [[nodiscard]] const PlannedCase& usual() const { return search_.group.cases.front(); }

    /// Rank 0 decides, so that all ranks take the same path.
    [[nodiscard]] double of_root(double value) const { return job_.world.max(job_.world.is_root() ? value : 0); }
    [[nodiscard]] bool says_root(bool condition) const { return of_root(condition ? 1 : 0) > 0; }
    [[nodiscard]] double seconds() const { return of_root(watch_.seconds()); }

    std::vector<CaseRecord> measure_together(std::vector<PlannedCase> cases, std::optional<int> samples,
                                             const Deadline& deadline) {
        Group group = search_.group;
        group.cases = std::move(cases);
        return measure_group(job_, group, counters_,
                             {.samples = samples,
                              .skipped = [](const std::string& reason) { throw NotSupported(reason); },
                              .deadline = deadline});
    }

    Timing time(const Entrant& entrant, double bar = std::numeric_limits<double>::infinity()) {
        const Stopwatch visit;
        const auto& [wanted, lineage, plan] = entrant.planned;
        Member member(job_, *conditions_, plan, wanted.variant + " with " + to_text(plan.parameters), &counters_);
        member.try_out(corunner_, few_samples, more_samples, bar);
        Timing timing{member.record_case(entrant.planned, search_.group.corunner),
                      of_root(job_.world.is_root() ? median_of(member.samples()).value : 0),
                      says_root(member.samples().size() == few_samples)};
        timing.record.limit = limit_;
        timing.record.search = {.candidate = entrant.number};
        visits_.push_back(of_root(visit.seconds()));
        return timing;
    }

    void report(Timing& timing, Stage stage, Outcome outcome) {
        timing.record.search = {stage, outcome, timing.record.search.value_or(SearchStep{}).candidate, seconds()};
        settings_.measured(timing.record);
    }

    void time_leader(Stage stage) {
        Timing timing = time(leader_);
        leader_seconds_ = timing.median;
        trials_since_recheck_ = 0;
        report(timing, stage, Outcome::leads);
    }

    /// One lucky trial makes no leader: both are timed again, back to back.
    bool wins_rematch(const Entrant& challenger) {
        Timing old = time(leader_);
        Timing own = time(challenger);
        const bool wins = own.median < leads_within * old.median;
        report(old, Stage::recheck, wins ? Outcome::behind : Outcome::leads);
        report(own, Stage::recheck, wins ? Outcome::leads : Outcome::behind);
        if (wins) leader_ = challenger;
        leader_seconds_ = wins ? own.median : old.median;
        trials_since_recheck_ = 0;
        return wins;
    }

    /// Whether it now leads.
    bool try_out(const PlannedCase& planned) {
        const Entrant challenger{planned, counts_.tried};
        Timing timing = time(challenger, dropped_beyond * leader_seconds_);
        ++counts_.tried;
        ++trials_since_recheck_;
        counts_.dropped += timing.dropped ? 1 : 0;
        const bool ahead = timing.median < leads_within * leader_seconds_;
        report(timing, Stage::trial, timing.dropped ? Outcome::dropped : ahead ? Outcome::ahead : Outcome::behind);
        return ahead && wins_rematch(challenger);
    }

    /// Of a trial with its rematch, and then the final.
    [[nodiscard]] double seconds_to_keep() const {
        const double round = opening_seconds_ + visits_.front();
        const double final = settings_.samples
                                 ? round * std::max(4.0, 1.0 * *settings_.samples / Schedule::samples_per_round)
                                 : std::clamp(final_share_of_budget * settings_.seconds, least_final_rounds * round,
                                              most_final_rounds * round);
        return 3 * std::max(median_of(visits_).value, visits_.front()) + final;
    }

    [[nodiscard]] bool is_pruned(const Plan& plan) const {
        const Hardware& hardware = job_.places.front().hardware;
        const ThreadCaches caches{hardware.l1_bytes, hardware.l2_bytes,
                                  conditions_->crew.roles().l3_share(job_.threads) / job_.threads};
        return says_root(is_hopeless(plan, usual().plan, search_.group.problem().cache, caches, job_.threads));
    }

    void explore() {
        const Conditions conditions = conditions_of(job_, search_.group);
        const auto corunner = corunner_of(job_, search_.group, conditions.crew);
        conditions_ = &conditions;
        corunner_ = corunner.get();

        time_leader(Stage::trial);
        counts_.tried = 1;
        std::set seen{identity_of(usual().plan)};
        Walk walk(search_.space, usual().plan.parameters, Seeded(search_.group.problem().seed).branch("search"));
        while (seconds() + seconds_to_keep() < settings_.seconds && std::ssize(visits_) < limits::cases) {
            stop_if_signalled(job_.world);
            if (trials_since_recheck_ == trials_between_rechecks) {
                time_leader(Stage::recheck);
                continue;
            }
            const auto values = walk.next();
            counts_.complete = !values;
            if (!values) break;
            const auto planned = search_.plan(*values);
            if (!planned)
                ++counts_.illegal;
            else if (!says_root(seen.insert(identity_of(planned->plan)).second))
                continue;
            else if (is_pruned(planned->plan))
                ++counts_.pruned;
            else if (try_out(*planned))
                walk.follow();
        }
        conditions_ = nullptr;
        corunner_ = nullptr;
    }

    SearchResult final() {
        std::vector cases{usual()};
        if (leader_.number > 0) cases.push_back(leader_.planned);
        // Rounds differ in length, so that the last must not be planned to end on the second.
        const Deadline deadline{0.9 * (settings_.seconds - seconds()), least_final_rounds, most_final_rounds};
        auto records = measure_together(cases, settings_.samples, deadline);

        std::optional<Estimate> gain;
        if (job_.world.is_root() && cases.size() > 1) gain = ratio_of(records[0].seconds(), records[1].seconds());
        const std::size_t chosen = says_root(gain && gain->differs_from_one() && gain->value > 1) ? 1 : 0;
        const double end = seconds();
        for (std::size_t n = 0; n < records.size(); ++n)
            records[n].search = {Stage::final,
                                 n == chosen ? Outcome::leads : Outcome::behind,
                                 n == 0 ? 0 : leader_.number,
                                 end,
                                 n == 0 ? std::nullopt : gain,
                                 counts_};
        return {records, cases[chosen]};
    }

    const Job& job_;
    const Search& search_;
    Counters& counters_;
    const SearchSettings& settings_;
    Stopwatch watch_;
    LimitRecord limit_;
    double opening_seconds_ = 0;
    std::vector<double> visits_; ///< the seconds that each took, the default's first
    SearchCounts counts_;

    // Only while it explores, since the final makes its own.
    const Conditions* conditions_ = nullptr;
    Instance* corunner_ = nullptr;

    Entrant leader_;
    double leader_seconds_ = 0;
    int trials_since_recheck_ = 0;
};

} // namespace

SearchResult run_search(const Job& job, const Search& search, Counters& counters, const SearchSettings& settings) {
    return Searcher(job, search, counters, settings).run();
}

} // namespace torusbench
