#pragma once

#include "base/index.hpp"

#include <array>
#include <string>
#include <utility>
#include <vector>

namespace torusbench {

/// Where the time of a phase goes.
struct PhaseSeconds {
    double compute = 0;
    double pack = 0;
    double wait = 0; ///< all else inside a strategy, once the neighbours have arrived
    double unpack = 0;
    double late = 0; ///< until they have

    [[nodiscard]] double total() const { return compute + pack + wait + unpack + late; }
};

inline constexpr std::array<std::pair<const char*, double PhaseSeconds::*>, 4> exchange_parts{
    {{"pack", &PhaseSeconds::pack},
     {"wait", &PhaseSeconds::wait},
     {"unpack", &PhaseSeconds::unpack},
     {"late", &PhaseSeconds::late}}};

/// What is sent in an exchange.
struct HaloVolume {
    Index messages = 0;
    Index messages_between_nodes = 0;
    Bytes bytes_within_nodes = 0;
    Bytes bytes_between_nodes = 0;
    Bytes bytes_to_self = 0;           ///< copied, where a rank is its own neighbour
    Bytes bytes_from_absent_ranks = 0; ///< filled once, and so not timed

    [[nodiscard]] Bytes bytes_sent() const { return bytes_within_nodes + bytes_between_nodes; }

    void add_message(Bytes bytes, bool crosses_nodes) {
        ++messages;
        messages_between_nodes += crosses_nodes ? 1 : 0;
        (crosses_nodes ? bytes_between_nodes : bytes_within_nodes) += bytes;
    }
};

inline constexpr std::array<std::pair<const char*, Index HaloVolume::*>, 6> volume_parts{
    {{"messages", &HaloVolume::messages},
     {"messages_between_nodes", &HaloVolume::messages_between_nodes},
     {"bytes_within_nodes", &HaloVolume::bytes_within_nodes},
     {"bytes_between_nodes", &HaloVolume::bytes_between_nodes},
     {"bytes_to_self", &HaloVolume::bytes_to_self},
     {"bytes_from_absent_ranks", &HaloVolume::bytes_from_absent_ranks}}};

/// A stage or an exchange of one call.
struct Phase {
    std::string name;
    bool is_exchange = false;
    PhaseSeconds seconds = {};
    HaloVolume volume = {};

    /// Adds `weight` times the seconds of `other`.
    void add_seconds(const PhaseSeconds& other, double weight = 1) {
        seconds.compute += weight * other.compute;
        for (const auto& part : exchange_parts) seconds.*part.second += weight * other.*part.second;
    }

    void add_volume(const HaloVolume& other) {
        for (const auto& part : volume_parts) volume.*part.second += other.*part.second;
    }
};

/// In the order of a call.
using Phases = std::vector<Phase>;

} // namespace torusbench
