#include "simulate/model.hpp"

#include "core/error.hpp"

#include <bit>

namespace torusbench {

Hardware described_hardware(const MachineChoice& choice, const Hardware& here) {
    constexpr Hardware grace{.cores_per_l3 = 72, .l1_bytes = 64 << 10, .l2_bytes = 1 << 20, .l3_bytes = 114 << 20};
    Hardware hardware = find_name(choice.name, {"this", "grace"}, "machine") == 0 ? here : grace;
    hardware.l1_bytes = choice.l1.value_or(hardware.l1_bytes);
    hardware.l2_bytes = choice.l2.value_or(hardware.l2_bytes);
    hardware.l3_bytes = choice.l3.value_or(hardware.l3_bytes);
    hardware.cores_per_l3 = choice.ranks_per_l3.value_or(hardware.cores_per_l3);
    if (hardware.l1_bytes == 0 || hardware.l3_bytes == 0 || hardware.cores_per_l3 == 0)
        throw bad_input("hwloc finds no L1 or no L3 here. Give --l1, --l3 and --ranks-per-l3, or --machine grace");
    if (const Bytes share = hardware.l3_bytes / hardware.cores_per_l3; share <= hardware.l1_bytes)
        throw bad_input("a rank's share of the L3 is {}, and must be more than the L1. Lower --ranks-per-l3 or --l1",
                        format_bytes(share));
    return hardware;
}

CacheGeometry fit_cache(Bytes bytes, int least_ways) {
    constexpr int most_ways = 63;
    CacheGeometry best;
    for (int ways = least_ways; ways <= most_ways; ++ways) {
        const auto sets = static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>(bytes / cache_line / ways)));
        if (sets * ways * cache_line > best.bytes) best = {sets * ways * cache_line, ways};
    }
    return best;
}

CapacityModel capacity_model(const MachineChoice& choice, const Hardware& hardware) {
    const bool altered = choice.l1 || choice.l2 || choice.l3 || choice.ranks_per_l3;
    return {altered                          ? "a described machine"
            : same_name(choice.name, "this") ? "this machine"
                                             : "Grace",
            hardware.cores_per_l3, fit_cache(hardware.l1_bytes, 8), fit_cache(hardware.l3_bytes, 16),
            fit_cache(hardware.l3_bytes / hardware.cores_per_l3, 16)};
}

} // namespace torusbench
