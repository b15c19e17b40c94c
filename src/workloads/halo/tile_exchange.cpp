#include "workloads/halo/tile_exchange.hpp"

#include "core/limits.hpp"

#include <utility>

namespace torusbench {
namespace {

HaloPattern pattern_of(const Communicator& ranks, const TileFields& fields) {
    HaloPattern pattern;
    ranks.together([&] { pattern = fields.domain->halo_pattern(fields.depth, fields.numbering); });
    return pattern;
}

} // namespace

TileExchange::TileExchange(const Job& job, TileFields fields, const NamedStrategy& strategy)
    : ranks_(job.world), fields_(std::move(fields)),
      exchange_(ranks_, pattern_of(ranks_, fields_), fields_.views, strategy) {
    volume_.bytes_to_self = exchange_.bytes_to_itself();
    for (const Neighbour& neighbour : exchange_.neighbours()) {
        const bool is_far = job.places[neighbour.rank].node != job.place().node;
        ++volume_.messages;
        volume_.messages_between_nodes += is_far ? 1 : 0;
        (is_far ? volume_.bytes_between_nodes : volume_.bytes_within_nodes) += neighbour.send.bytes;
    }
}

Phase TileExchange::phase_of(const std::function<void()>& work) {
    Phase phase{"exchange", true, {}, volume_};
    exchange_.time_into(&phase.seconds);
    work();
    exchange_.time_into(nullptr);
    return phase;
}

Index halo_points(Extent tile, Location location, Index depth) {
    return (whole(tile).grown(depth, depth).extent().vertices() - tile.vertices()) * kinds_of(location);
}

Bytes exchange_memory(Bytes received, Index levels) {
    constexpr Bytes copies = 5;           // two buffers, the scratch, and both ways' values while they are checked
    constexpr Bytes lists_per_point = 40; // in units of a float
    return copies * received + lists_per_point * received / levels;
}

std::optional<Refusal> halo_refusal(Bytes received) {
    if (received <= limits::halo_bytes) return std::nullopt;
    return Refusal{
        fmt::format("a rank's halo has {}, past the limit of {} in one exchange; use more ranks or fewer levels",
                    format_bytes(static_cast<double>(received)), format_bytes(limits::halo_bytes))};
}

} // namespace torusbench
