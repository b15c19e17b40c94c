#pragma once

#include "core/record.hpp"
#include "measure/papi.hpp"
#include "parallel/job.hpp"

#include <memory>
#include <vector>

namespace torusbench {

/// What one rank has counted for one case.
struct Tally {
    struct Entry {
        std::vector<double> by_thread;
        Index calls = 0;
        int status = 0; ///< PAPI's last failure
    };
    std::vector<Entry> events;
};

/// Counts events on every thread. Those that the CPU cannot count at once are split into passes.
class Counters {
public:
    /// Collective.
    Counters(const Job& job, std::vector<Event> events);
    Counters(const Counters&) = delete;
    Counters& operator=(const Counters&) = delete;
    ~Counters();

    [[nodiscard]] int passes() const { return static_cast<int>(passes_.size()); }

    /// Without any event, pass 0 counts nothing.
    void start(int pass);
    void stop(int pass, int calls, Tally& tally);

    /// Collective.
    [[nodiscard]] std::vector<CounterRecord> gather(Tally tally) const;

private:
    struct Reader {
        std::unique_ptr<papi::EventSet> set; ///< none on a thread that does not read this pass
        std::vector<long long> counts;
        int status = 0;
    };
    struct Pass {
        std::vector<std::size_t> events;
        std::vector<Reader> threads;
    };

    using Members = std::vector<std::size_t>;

    [[nodiscard]] Names names_to_open(const Members& members) const;
    [[nodiscard]] bool fits(Members members, std::size_t event) const;
    void open(Pass& pass) const;
    void on_readers(Pass& pass, const std::function<void(Reader&)>& work) const;

    const Job& job_;
    std::vector<Event> events_;
    std::vector<Pass> passes_;
};

} // namespace torusbench
