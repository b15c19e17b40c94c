#include "measure/events.hpp"

#include "measure/papi.hpp"

#include <map>

namespace torusbench {
namespace {

struct CacheLevel {
    const char* name;
    Names candidates; ///< best first
};

std::vector<CacheLevel> cache_levels() {
    return {{"L1", {"PAPI_L1_DCM", "perf::L1-DCACHE-LOAD-MISSES"}},
            {"L2", {"PAPI_L2_DCM", "PAPI_L2_TCM", "L2D_CACHE_REFILL"}},
            {"L3",
             {"PAPI_L3_TCM",                                                            // Intel
              "PAPI_L3_DCM", "LL_CACHE_MISS_RD",                                        // Grace
              "ANY_DATA_CACHE_FILLS_FROM_SYSTEM:DRAM_IO_NEAR:DRAM_IO_FAR",              // Zen 4
              "ANY_DATA_CACHE_FILLS_FROM_SYSTEM:MEM_IO_LCL:MEM_IO_RMT",                 // Zen 3
              "DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_DRAM", // Zen 2
              "perf::LLC-LOAD-MISSES"}}};
}

/// These are added without an error and then read 0, because PAPI counts in user mode.
bool happens_only_in_kernel(const std::string& event) {
    const Names patterns{"*CONTEXT?SWITCHES", "*MIGRATIONS", "*CGROUP?SWITCHES", "CS", "perf::CS"};
    return std::ranges::any_of(patterns, [&](const auto& pattern) { return matches_glob(pattern, event); });
}

class Prober {
public:
    Prober(const Communicator& world, std::span<const Place> places) : world_(world), places_(places) {}

    [[nodiscard]] Event probe(const std::string& name) const {
        Event event{name};
        std::optional<std::string> problem = papi::start_library();
        if (!problem) {
            event.scope = papi::scope_of(name);
            problem = try_here(event);
        }
        event.unavailable = world_.first_of(problem).value_or("");
        return event;
    }

    [[nodiscard]] Event probe(const CacheLevel& level) const {
        for (const std::string& candidate : level.candidates)
            if (Event event = probe(candidate); event.unavailable.empty()) {
                event.level = level.name;
                return event;
            }
        const auto reason = world_.first_of(papi::why_no_hardware_counters());
        return {level.candidates.front(), level.name,
                reason.value_or(fmt::format("PAPI {} has no known event for this CPU; name one from "
                                            "papi_native_avail with --counters",
                                            papi::version()))};
    }

private:
    [[nodiscard]] std::optional<std::string> try_here(const Event& event) const {
        if (!reads_event(event.scope, places_, world_.rank())) return std::nullopt;
        const int status = papi::try_counting(Names{name_to_open(event, places_[world_.rank()])});
        if (status != 0) return papi::explain(event.name, status);
        if (happens_only_in_kernel(event.name)) return "it happens in the kernel, where PAPI does not count";
        return std::nullopt;
    }

    const Communicator& world_;
    std::span<const Place> places_;
};

} // namespace

std::vector<Event> choose_events(const Communicator& world, std::span<const Place> places, const Names& wanted) {
    const Prober prober(world, places);
    std::vector<Event> events;
    const auto add = [&](const Event& event) {
        const auto twin = std::ranges::find_if(events, [&](const Event& e) { return same_name(e.name, event.name); });
        if (twin == events.end())
            events.push_back(event);
        else if (!event.level.empty())
            *twin = event;
    };
    for (const std::string& name : wanted) {
        if (same_name(name, "cache"))
            for (const CacheLevel& level : cache_levels()) add(prober.probe(level));
        else if (!same_name(name, "none"))
            add(prober.probe(name));
    }
    return events;
}

bool reads_event(EventScope scope, std::span<const Place> places, int rank) {
    if (scope == EventScope::thread) return true;
    const auto unit_of = [&](const Place& place) {
        const auto& units = scope == EventScope::l3 ? place.l3s : place.sockets;
        return std::pair(place.node, units.empty() ? 0 : units.front());
    };
    return std::ranges::find(places, unit_of(places[rank]), unit_of) - places.begin() == rank;
}

std::string name_to_open(const Event& event, const Place& place) {
    if (event.scope == EventScope::thread) return event.name;
    return event.name + ":cpu=" + place.cpus.substr(0, place.cpus.find_first_of(",-"));
}

std::optional<std::string> describe_unavailable(std::span<const Event> events) {
    std::map<std::string, Names> by_reason;
    for (const Event& event : events)
        if (!event.unavailable.empty()) by_reason[event.unavailable].push_back(event.name);
    Names sentences;
    for (const auto& [reason, names] : by_reason)
        sentences.push_back(fmt::format("{} cannot be counted: {}", join(names), reason));
    return sentences.empty() ? std::nullopt : std::optional(join(sentences, ". "));
}

} // namespace torusbench
