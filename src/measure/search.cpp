#include "measure/search.hpp"

#include "core/limits.hpp"
#include "core/stopwatch.hpp"
#include "measure/group.hpp"
#include "measure/member.hpp"
#include "measure/pruning.hpp"
#include "measure/set_up.hpp"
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
constexpr int trials_between_rechecks = 6; ///< after which the machine may have drifted

constexpr double final_share_of_budget = 0.25;
/// The gain's interval rests on the rounds, and needs 6.
constexpr Deadline of_a_pair{.least_rounds = 6, .most_rounds = 18, .rounds_per_limit = 3};
constexpr Deadline of_the_default_alone{.least_rounds = 2, .most_rounds = 4};

struct Entrant {
    PlannedCase planned;
    Index number = 0;
};

struct Timing {
    CaseRecord record;
    Index candidate = 0;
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
        explore();
        return final();
    }

private:
    [[nodiscard]] const PlannedCase& usual() const { return search_.group.cases.front(); }

    /// Rank 0 decides, so that all ranks take the same path.
    [[nodiscard]] double of_root(double value) const { return job_.world.of_root(value); }
    [[nodiscard]] bool says_root(bool condition) const { return job_.world.of_root(condition); }
    [[nodiscard]] double seconds() const { return of_root(watch_.seconds()); }

    Timing time(const Entrant& entrant, double bar = std::numeric_limits<double>::infinity()) {
        const Stopwatch visit;
        const auto& [wanted, lineage, plan] = entrant.planned;
        Member member(job_, *conditions_, plan, wanted.variant + " with " + to_text(plan.parameters), &counters_);
        member.try_out(corunner_, few_samples, more_samples, bar);
        Timing timing{member.record_case(entrant.planned, search_.group.corunner), entrant.number,
                      of_root(job_.world.is_root() ? median_of(member.samples()).value : 0),
                      says_root(member.samples().size() == few_samples)};

        visits_.push_back(of_root(visit.seconds()));
        return timing;
    }

    void report(Timing& timing, Stage stage, Outcome outcome) {
        timing.record.search = {stage, outcome, timing.candidate, seconds()};
        settings_.measured(timing.record);
    }

    void time_leader(Stage stage) {
        Timing timing = time(leader_);
        leader_seconds_ = timing.median;
        leader_visit_ = stage == Stage::trial ? visits_.back() : std::min(leader_visit_, visits_.back());
        trials_since_recheck_ = 0;
        report(timing, stage, Outcome::leads);
    }

    /// The challenger must beat the leader both just before and just after it, which no steady drift can fake.
    bool wins_rematch(const Entrant& challenger, double in_its_trial) {
        Timing old = time(leader_);
        leader_seconds_ = old.median;
        std::optional<Timing> own;
        if (in_its_trial < leads_within * old.median) own = time(challenger);
        const bool wins = own && own->median < leads_within * old.median;
        report(old, Stage::recheck, wins ? Outcome::behind : Outcome::leads);
        if (own) report(*own, Stage::recheck, wins ? Outcome::leads : Outcome::behind);
        if (own && wins) std::tie(leader_, leader_seconds_) = std::tie(challenger, own->median);
        trials_since_recheck_ = 0;
        return wins;
    }

    void try_out(const PlannedCase& planned, Walk& walk) {
        const Entrant challenger{planned, counts_.tried};
        Timing timing = time(challenger, dropped_beyond * leader_seconds_);
        ++counts_.tried;
        ++trials_since_recheck_;
        counts_.dropped += timing.dropped ? 1 : 0;
        const bool ahead = timing.median < leads_within * leader_seconds_;
        report(timing, Stage::trial, timing.dropped ? Outcome::dropped : ahead ? Outcome::ahead : Outcome::behind);
        walk.note(timing.median / leader_seconds_);
        if (ahead && wins_rematch(challenger, timing.median)) walk.follow();
    }

    /// For a trial with its rematch, and then the final.
    [[nodiscard]] double seconds_to_keep() const {
        // A round's visit takes fewer samples than a trial's, but those alone as well.
        const double round = limit_visits_ / of_a_pair.rounds_per_limit + 2 * leader_visit_;
        const double least =
            std::min(of_a_pair.least_rounds, settings_.samples.value_or(of_a_pair.least_rounds)) * round;
        const double final =
            settings_.samples
                ? std::max(least, round * *settings_.samples / Schedule::samples_per_round)
                : std::clamp(final_share_of_budget * settings_.seconds, least, of_a_pair.most_rounds * round);
        // The longest visit, since some candidates take long to compile.
        return std::ranges::max(visits_) + 2 * leader_visit_ + final;
    }

    [[nodiscard]] bool is_pruned(const Plan& plan) const {
        const Hardware& hardware = job_.places.front().hardware;
        const ThreadCaches caches{hardware.l1_bytes, hardware.l2_bytes,
                                  conditions_->crew.roles().l3_share(job_.threads) / job_.threads};
        return says_root(is_hopeless(plan, usual().plan, search_.group.problem().cache, caches, job_.threads));
    }

    /// Of a round of the final, from one of the loops.
    [[nodiscard]] double time_limit_visits() const {
        const auto& limits = search_.group.limits;
        Member member(job_, *conditions_, limits.front(), "the streaming limit", nullptr);
        const double one = seconds_of([&] { member.visit(corunner_, Schedule::samples_per_round, false); });
        return of_root(one) * static_cast<double>(limits.size());
    }

    void explore() {
        const Conditions conditions = conditions_of(job_, search_.group);
        const auto corunner = corunner_of(job_, search_.group, conditions.crew);
        conditions_ = &conditions;
        corunner_ = corunner.get();

        limit_visits_ = time_limit_visits();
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
            else
                try_out(*planned, walk);
        }
        conditions_ = nullptr;
        corunner_ = nullptr;
    }

    SearchResult final() {
        Group group = search_.group;
        std::vector<PlannedCase>& cases = group.cases;
        if (leader_.number > 0) cases.push_back(leader_.planned);
        Deadline deadline = cases.size() > 1 ? of_a_pair : of_the_default_alone;
        deadline.seconds = settings_.seconds - seconds() - limit_visits_; // in case the last round has the limits
        auto records = measure_group(job_, group, counters_,
                                     {.samples = settings_.samples,
                                      .skipped = [](const std::string& reason) { throw NotSupported(reason); },
                                      .deadline = deadline});

        std::optional<Estimate> gain;
        if (job_.world.is_root() && cases.size() > 1) {
            const auto of_default = records[0].samples();
            const std::size_t rounds = settings_.samples ? std::min(*settings_.samples, deadline.least_rounds)
                                                         : of_default.size() / Schedule::samples_per_round;
            gain = paired_ratio(of_default, records[1].samples(), rounds);
        }
        const std::size_t chosen = says_root(gain && gain->value > 1) ? 1 : 0;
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
    std::vector<double> visits_; ///< the seconds that each took
    SearchCounts counts_;

    // Only while it explores, since the final makes its own.
    const Conditions* conditions_ = nullptr;
    Instance* corunner_ = nullptr;

    Entrant leader_;
    double leader_seconds_ = 0; ///< of a call
    double leader_visit_ = 0;
    double limit_visits_ = 0;
    int trials_since_recheck_ = 0;
};

} // namespace

SearchResult run_search(const Job& job, const Search& search, Counters& counters, const SearchSettings& settings) {
    return Searcher(job, search, counters, settings).run();
}

} // namespace torusbench
