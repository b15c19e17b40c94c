#include "measure/counters.hpp"

#include "measure/events.hpp"
#include "parallel/team.hpp"

#include <mutex>
#include <utility>

namespace torusbench {

Counters::Counters(const Job& job, std::vector<Event> events) : job_(job), events_(std::move(events)) {
    for (std::size_t event = 0; event < events_.size(); ++event) {
        if (!events_[event].unavailable.empty()) continue;
        const auto pass = std::ranges::find_if(passes_, [&](const Pass& other) { return fits(other.events, event); });
        (pass == passes_.end() ? passes_.emplace_back() : *pass).events.push_back(event);
    }
    for (Pass& pass : passes_) open(pass);
}

Counters::~Counters() {
    for (Pass& pass : passes_) on_readers(pass, [](Reader& reader) { reader.set.reset(); });
}

/// None on a rank that leaves these events to another.
Names Counters::names_to_open(const Members& members) const {
    Names names;
    for (const std::size_t event : members)
        if (reads_event(events_[event].scope, job_.places, job_.world.rank()))
            names.push_back(name_to_open(events_[event], job_.place()));
    return names;
}

bool Counters::fits(Members members, std::size_t event) const {
    if (events_[members.front()].scope != events_[event].scope) return false;
    members.push_back(event);
    const Names names = names_to_open(members);
    const bool conflict = !names.empty() && papi::try_counting(names) != 0;
    return job_.world.max(conflict ? 1 : 0) == 0;
}

void Counters::open(Pass& pass) const {
    const Names names = names_to_open(pass.events);
    if (names.empty()) return;
    pass.threads.resize(events_[pass.events.front()].scope == EventScope::thread ? job_.threads : 1);
    std::mutex one_at_a_time; // looking up names is not thread-safe in all PAPI versions
    on_readers(pass, [&](Reader& reader) {
        const std::scoped_lock lock(one_at_a_time);
        reader.set = std::make_unique<papi::EventSet>();
        reader.counts.resize(names.size());
        for (const std::string& name : names)
            if (reader.status == 0) reader.status = reader.set->add(name);
    });
}

void Counters::on_readers(Pass& pass, const std::function<void(Reader&)>& work) const {
    on_each_thread(job_.threads, [&](int thread) {
        if (thread < std::ssize(pass.threads)) work(pass.threads[thread]);
    });
}

void Counters::start(int pass) {
    on_readers(passes_[pass], [](Reader& reader) {
        if (reader.status == 0) reader.status = reader.set->start();
    });
}

void Counters::stop(int pass, const std::function<void(std::size_t, std::size_t, double, int)>& take) {
    Pass& counted = passes_[pass];
    on_readers(counted, [](Reader& reader) {
        if (reader.status == 0) reader.status = reader.set->stop(reader.counts);
    });
    for (std::size_t thread = 0; thread < counted.threads.size(); ++thread) {
        const Reader& reader = counted.threads[thread];
        for (std::size_t n = 0; n < counted.events.size(); ++n)
            take(counted.events[n], thread, static_cast<double>(reader.counts[n]), reader.status);
    }
}

} // namespace torusbench
