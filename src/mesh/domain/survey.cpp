#include "mesh/domain/survey.hpp"

#include "mesh/domain/lists.hpp"

#include <set>

namespace torusbench::mesh {
namespace {

double strided_fraction_of(const ListedPart& lists) {
    const LaunchedParts alone{{0}};
    const auto space = lists.index_space(
        alone, {.regions = {{.location = Location::edge, .is_computed = true}, {Location::vertex, {{0, &e2c2v}}}}});
    Index strided = 0;
    for (const auto& blocks : space->blocks(0, {}, true))
        for (const CacheBlock& block : blocks)
            for (const StridedRun& run : block.runs) strided += run.points.size();
    return static_cast<double>(strided) / static_cast<double>(std::max<Index>(lists.owned[Location::edge], 1));
}

PartSurvey survey_of(const ListedPart& lists) {
    PartSurvey own{lists.owned, {}, 0, strided_fraction_of(lists)};
    for (const Location location : locations) own.halo[location] = lists.halo_owners(location, 1);
    return own;
}

PartSurvey survey_of(const Partition& partition, int part) {
    PartSurvey own{lattice_counts(partition.tile(part).extent().vertices()), {}};
    for (const auto& [owner, vertices] : partition.halo_owners(part, 1))
        for (const Location location : locations) own.halo[location][owner] = vertices * kinds_of(location);
    return own;
}

} // namespace

Index PartSurvey::halo_points(Location location) const {
    Index points = 0;
    for (const auto& owner : halo[location]) points += owner.second;
    return points;
}

std::vector<PartSurvey> survey(const GridSource& source) {
    std::vector<PartSurvey> parts;
    const auto points = source.partition ? std::vector<PointIds>{} : points_by_part(source.decomposition);
    for (int part = 0; part < source.parts; ++part)
        parts.push_back(source.partition
                            ? survey_of(*source.partition, part)
                            : survey_of(ListedPart(cut_out(source.on_root.value().tables, source.decomposition,
                                                           points[part], least_reach))));
    std::vector<std::set<int>> neighbours(parts.size());
    for (int part = 0; part < source.parts; ++part)
        for (const auto& owners : parts[part].halo.items)
            for (const auto& [owner, count] : owners)
                if (owner != part) {
                    neighbours[part].insert(owner);
                    neighbours[owner].insert(part);
                }
    for (std::size_t part = 0; part < parts.size(); ++part) parts[part].neighbours = std::ssize(neighbours[part]);
    return parts;
}

} // namespace torusbench::mesh
