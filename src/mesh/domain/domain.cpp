#include "mesh/domain/domain.hpp"

#include "machine/activity.hpp"
#include "machine/job.hpp"
#include "mesh/domain/grid_source.hpp"
#include "mesh/generators.hpp"

#include <fmt/ranges.h>
#include <malloc.h>

namespace torusbench::mesh {

Reach reach_of(const Regions& regions) {
    Reach reach{std::ranges::max(depths_of(regions)), std::ranges::max(depths_of(regions, Location::cell))};
    // The corners of a margin are computed too, and a derived table goes by way of cells.
    for (const Patch& margin : margins_of(regions)) reach.on_tile = std::max(reach.on_tile, depth_of(margin) + 2);
    return reach;
}

Domain::Domain(const GridSource& source)
    : launched_(source.launched), name_(source.name), digests_(source.digests), is_lattice_(source.lattice.has_value()),
      has_tiles_(source.partition.has_value()), has_absent_parts_(std::ssize(launched_.parts) < source.parts),
      basis_(source.basis),
      gaps_(source.gaps), counts_{{source.summary.vertices, source.summary.edges, source.summary.cells}},
      faults_(source.faults) {
    if (digests_.contains("grid")) details_["grid_kind"] = name_of(source.summary.kind);
    if (has_absent_parts_) details_["parts"] = fmt::format("{}", fmt::join(launched_.parts, ","));
}

Index Domain::halo_points(const Regions& regions, std::size_t region, bool only_launched) const {
    Index points = 0;
    for (const auto& [part, count] : halo_owners(regions, region))
        if (!only_launched || launched_.rank_of(part)) points += count;
    return points;
}

void Domain::check(const Connectivity& connectivity) const {
    const bool is_derived = connectivity.variable == nullptr;
    if (is_derived && connectivity.from == Location::edge) return;
    if (const std::string& fault = faults_[position_of(is_derived ? c2e2c : connectivity)]; !fault.empty())
        throw bad_input("{}. Mend that table, or remove it so that it is derived", fault);
}

std::shared_ptr<const Domain> Domains::get(const machine::Communicator& ranks, const Problem& problem,
                                           const Reach& reach, bool listed) {
    const Sharing sharing{problem.grid, problem.mode, problem.partition, problem.job_ranks};
    for (const Entry& entry : entries_)
        // A deeper halo would do, but lists would then have other rows, depending on the run's other cases.
        if (entry.sharing == sharing && entry.reach == reach &&
            (entry.domain->tile().has_value() != listed || !entry.domain->has_tiles()))
            return entry.domain;
    const machine::Activity activity(ranks, "loading and sharing out " + name_of(problem.grid));
    {
        const GridSource source(ranks, problem);
        entries_.push_back({sharing, reach,
                            source.partition && !listed      ? tile_domain(source, reach.on_tile)
                            : source.basis == Location::cell ? listed_domain(source, reach.around_cells)
                                                             : listed_domain(source, reach.around_vertices)});
    }
    malloc_trim(0); // the grid's tables go back to the system before anything is timed
    return entries_.back().domain;
}

IndexSpace::IndexSpace(SpaceChoice choice) : choice_(std::move(choice)) {
    for (const Location location : locations) choice_.regions.push_back({location});
}

BySlot<std::int8_t> slots_of(const Neighbours& wanted, Neighbours in_grid, int count) {
    BySlot<std::int8_t> slots;
    slots.fill(no_neighbour);
    for (int slot = 0; slot < count; ++slot) {
        if (wanted[slot] == no_neighbour) continue;
        const auto own = std::ranges::find(in_grid, wanted[slot]) - in_grid.begin();
        in_grid.at(own) = no_neighbour;
        slots[slot] = static_cast<std::int8_t>(own);
    }
    return slots;
}

Shares shares_of(Index points, int threads) {
    Shares shares(threads);
    for (int thread = 0; thread < threads; ++thread) shares[thread] = {even_share(points, threads, thread)};
    return shares;
}

void rewrite(const FieldView& field, const Shares& shares) {
    machine::on_each_thread(static_cast<int>(shares.size()), [&](int thread) {
        for (const Range points : shares[thread]) rewrite(field, points);
    });
}

} // namespace torusbench::mesh
