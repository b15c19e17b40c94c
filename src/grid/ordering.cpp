#include "grid/ordering.hpp"

#include "core/seeded.hpp"

#include <numeric>
#include <utility>

namespace torusbench {
namespace {

/// Puts a zero before each of the lower 32 bits.
std::uint64_t spread(std::uint64_t bits) {
    bits = (bits | bits << 16U) & 0x0000ffff0000ffffU;
    bits = (bits | bits << 8U) & 0x00ff00ff00ff00ffU;
    bits = (bits | bits << 4U) & 0x0f0f0f0f0f0f0f0fU;
    bits = (bits | bits << 2U) & 0x3333333333333333U;
    return (bits | bits << 1U) & 0x5555555555555555U;
}

Locals along_z_curve(const VertexRows& rows) {
    const Index first_column = std::ranges::min(rows.rows, {}, &VertexRows::Row::column).column;
    std::vector<std::pair<std::uint64_t, Local>> keys;
    keys.reserve(rows.vertices.size());
    for (std::size_t n = 0; n < rows.rows.size(); ++n) {
        const auto& [positions, column] = rows.rows[n];
        for (Index along = 0; along < positions.size(); ++along)
            keys.emplace_back(spread(n) << 1U | spread(column - first_column + along),
                              rows.vertices[positions.begin + along]);
    }
    std::ranges::sort(keys);
    Locals vertices(keys.size());
    std::ranges::transform(keys, vertices.begin(), [](const auto& key) { return key.second; });
    return vertices;
}

std::vector<Range> in_strips(const VertexRows& rows, Index strip) {
    const Index width = strip > 0 ? strip : rows.longest();
    std::vector<std::vector<Range>> strips(ceil_div(rows.longest(), width));
    for (const auto& [positions, column] : rows.rows)
        for (Index first = positions.begin; first < positions.end; first += width)
            strips[(first - positions.begin) / width].push_back({first, std::min(first + width, positions.end)});
    std::vector<Range> pieces;
    for (const auto& of_strip : strips) pieces.insert(pieces.end(), of_strip.begin(), of_strip.end());
    return pieces;
}

/// The points that go with each position in a sequence of vertices. Along a row of a lattice, the n-th of each
/// has the same orientation.
class Attached {
public:
    Attached(const GridPart& part, Location location, const Locals& vertices) : starts_(vertices.size() + 1) {
        Locals positions(vertices.size());
        for (Local n = 0; n < std::ssize(vertices); ++n) positions[vertices[n]] = n;
        std::vector<std::pair<Local, std::uint32_t>> keys(part.count(location));
        for (Local point = 0; point < part.count(location); ++point) {
            auto& [earliest, sum] = keys[point];
            earliest = static_cast<Local>(vertices.size());
            for (const Local vertex :
                 location == Location::vertex ? std::span<const Local>(&point, 1) : part.corners(location, point)) {
                earliest = std::min(earliest, positions[vertex]);
                sum += positions[vertex];
            }
            ++starts_[earliest];
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        points_.resize(keys.size());
        for (Local point = 0; point < part.count(location); ++point)
            points_[--starts_[keys[point].first]] = {keys[point].second, point};
        for (std::size_t n = 0; n < vertices.size(); ++n)
            std::sort(points_.begin() + starts_[n], points_.begin() + starts_[n + 1]);
    }

    [[nodiscard]] Index count(Index position) const { return starts_[position + 1] - starts_[position]; }
    [[nodiscard]] Local at(Index position, Index n) const { return points_[starts_[position] + n].second; }

private:
    Locals starts_;
    std::vector<std::pair<std::uint32_t, Local>> points_;
};

Locals by_vertices(const Attached& attached, const std::vector<Range>& pieces, bool per_orientation) {
    Locals points;
    for (const Range piece : pieces) {
        Index most = 0;
        for (Index position = piece.begin; position < piece.end; ++position)
            most = std::max(most, attached.count(position));
        const Index together = per_orientation ? 1 : most;
        for (Index first = 0; first < most; first += together)
            for (Index position = piece.begin; position < piece.end; ++position)
                for (Index n = first; n < std::min(first + together, attached.count(position)); ++n)
                    points.push_back(attached.at(position, n));
    }
    return points;
}

} // namespace

Locals in_order(const GridPart& part, const VertexRows& rows, Location location, const Ordering& ordering) {
    if (has_rows(ordering.order))
        return by_vertices({part, location, rows.vertices}, in_strips(rows, ordering.strip),
                           ordering.order == PointOrder::per_orientation);
    if (ordering.order == PointOrder::z_curve)
        return by_vertices({part, location, along_z_curve(rows)}, {{0, std::ssize(rows.vertices)}}, false);
    Locals points(part.count(location));
    std::iota(points.begin(), points.end(), 0);
    if (ordering.order == PointOrder::random)
        std::ranges::copy(Seeded(ordering.seed).branch(name_of(location)).permutation(std::ssize(points)),
                          points.begin());
    return points;
}

} // namespace torusbench
