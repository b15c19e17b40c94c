#pragma once

#include "core/record.hpp"
#include "report/json.hpp"

namespace torusbench {

inline Json place_json(std::size_t rank, const RunRecord& run) {
    const Place& place = run.places[rank];
    // Null for a rank that may move between several.
    const auto single = [](const std::vector<int>& all) { return all.size() == 1 ? Json(all.front()) : Json(); };
    return {{"rank", rank},
            {"host", place.host},
            {"cpus", place.cpus},
            {"l3", single(place.l3s)},
            {"socket", single(place.sockets)}};
}

} // namespace torusbench
