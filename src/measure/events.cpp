#include "measure/events.hpp"

#include "core/contains.hpp"
#include "measure/papi.hpp"

#include <map>
#include <tuple>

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

struct InstructionKind {
    std::string name;
    std::string event;
};

/// An event each, since Ice Lake's cannot be combined.
std::vector<InstructionKind> intel_arithmetic() {
    std::vector<InstructionKind> kinds;
    for (const auto& [name, precision, bits] : {std::tuple{"DP", "DOUBLE", 64}, {"SP", "SINGLE", 32}})
        for (const int width : {bits, 128, 256, 512})
            kinds.push_back({fmt::format("{}x{}", name, width / bits),
                             fmt::format("FP_ARITH_INST_RETIRED:{}_{}",
                                         width == bits ? "SCALAR" : fmt::format("{}B_PACKED", width), precision)});
    return kinds;
}

/// The first family of which any event works makes the vector set.
std::vector<std::vector<InstructionKind>> vector_families() {
    return {intel_arithmetic(),
            {{"scalar", "VFP_SPEC"}, {"NEON", "ASE_SPEC"}, {"SVE", "SVE_INST_SPEC"}}, // Arm
            {{"SSE/AVX", "RETIRED_MMX_FP_INSTRUCTIONS:SSE_INSTR"}}};                  // AMD, with the scalar ones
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
        Event event = first_that_works(level.candidates);
        event.level = level.name;
        return event;
    }

    [[nodiscard]] std::vector<Event> probe_vector_set() const {
        std::vector events{first_that_works({"PAPI_TOT_INS", "perf::INSTRUCTIONS"})};
        events.front().instructions = "all";
        for (const auto& family : vector_families()) {
            for (const InstructionKind& kind : family)
                if (Event event = probe(kind.event); event.unavailable.empty())
                    events.emplace_back(std::move(event)).instructions = kind.name;
            if (events.size() > 1) return events;
        }
        events.emplace_back(first_that_works({"PAPI_VEC_INS"})).instructions = "vector";
        return events;
    }

private:
    [[nodiscard]] Event first_that_works(const Names& candidates) const {
        for (const std::string& candidate : candidates)
            if (Event event = probe(candidate); event.unavailable.empty()) return event;
        const auto reason = world_.first_of(papi::why_no_hardware_counters());
        return {candidates.front(), "",
                reason.value_or(fmt::format("PAPI {} has no known event for this CPU; name one from "
                                            "papi_native_avail with --counters",
                                            papi::version()))};
    }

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
        else if (!event.level.empty() || !event.instructions.empty())
            *twin = event;
    };
    Names named = wanted;
    const bool wants_cache = contains(wanted, "cache", lower_case);
    for (const CacheLevel& level : cache_levels()) {
        const std::string prefix = lower_case(level.name) + "=";
        const auto own = std::ranges::find_if(named, [&](auto& name) { return lower_case(name).starts_with(prefix); });
        if (own != named.end()) {
            Event event = prober.probe(own->substr(prefix.size()));
            event.level = level.name;
            add(event);
            named.erase(own);
        } else if (wants_cache) {
            add(prober.probe(level));
        }
    }
    for (const std::string& name : named) {
        if (same_name(name, "vector"))
            std::ranges::for_each(prober.probe_vector_set(), add);
        else if (!same_name(name, "cache") && !same_name(name, "none"))
            add(prober.probe(name));
    }
    return events;
}

bool reads_event(EventScope scope, std::span<const Place> places, int rank) {
    if (scope == EventScope::thread) return true;
    const auto unit_of = [&](const Place& place) {
        return first_unit(place, scope == EventScope::l3 ? &Place::l3s : &Place::sockets);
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
