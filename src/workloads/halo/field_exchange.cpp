#include "workloads/halo/field_exchange.hpp"

#include "core/limits.hpp"
#include "workloads/comparison.hpp"

#include <utility>

namespace torusbench {

HaloFields fields_on(const Domain& domain, Location location, Names names, std::vector<FieldView> views) {
    const auto describe = [location, own = std::move(names)](std::size_t field, Index id, Index level) {
        return position_of(own[field], location, id, level);
    };
    return {std::move(views), describe, domain.is_original()};
}

FieldExchange::FieldExchange(const Job& job, HaloFields fields, const NamedStrategy& strategy)
    : ranks_(job.world), fields_(std::move(fields)),
      exchange_(ranks_, fields_.border.pattern, fields_.views, strategy) {
    volume_.bytes_to_self = exchange_.bytes_to_itself();
    for (const Neighbour& neighbour : exchange_.neighbours())
        volume_.add_message(neighbour.send.bytes, job.places[neighbour.rank].node != job.place().node);
}

Phase FieldExchange::phase_of(const std::function<void()>& work) {
    Phase phase{"exchange", true, {}, volume_};
    exchange_.time_into(&phase.seconds);
    work();
    exchange_.time_into(nullptr);
    return phase;
}

Bytes exchange_memory(Bytes received, Index levels) {
    constexpr Bytes copies = 5;           // two buffers, the scratch, and both ways' values while they are checked
    constexpr Bytes lists_per_point = 48; // in units of a float
    return copies * received + lists_per_point * received / levels;
}

std::optional<Refusal> halo_refusal(Bytes received) {
    if (received <= limits::halo_bytes) return std::nullopt;
    return Refusal{
        fmt::format("a rank's halo has {}, past the limit of {} in one exchange; use more ranks or a smaller case",
                    format_bytes(received), format_bytes(limits::halo_bytes))};
}

} // namespace torusbench
