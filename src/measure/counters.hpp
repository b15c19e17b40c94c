#pragma once

#include "core/counter.hpp"
#include "measure/papi.hpp"
#include "parallel/job.hpp"

#include <memory>
#include <vector>

namespace torusbench {

/// Counts events on every thread. Those that the CPU cannot count at once are split into passes.
class Counters {
public:
    /// Collective.
    Counters(const Job& job, std::vector<Event> events);
    Counters(const Counters&) = delete;
    Counters& operator=(const Counters&) = delete;
    ~Counters();

    [[nodiscard]] int passes() const { return static_cast<int>(passes_.size()); }
    [[nodiscard]] const std::vector<std::size_t>& events_of(int pass) const { return passes_[pass].events; }

    [[nodiscard]] const std::vector<Event>& events() const { return events_; }

    void start(int pass);
    /// Calls `take(event, thread, count, status)` for all that this rank read. The status is PAPI's, and 0 for success.
    void stop(int pass, const std::function<void(std::size_t, std::size_t, double, int)>& take);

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
