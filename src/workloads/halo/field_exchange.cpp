#include "workloads/halo/field_exchange.hpp"

#include "base/limits.hpp"
#include "workloads/reference.hpp"

#include <utility>

namespace torusbench::workloads {

HaloFields fields_on(const mesh::Domain& domain, Location location, Names names, std::vector<FieldView> views) {
    const auto describe = [location, own = std::move(names)](std::size_t field, Index id, Index level) {
        return position_of(own[field], location, id, level);
    };
    return {std::move(views), describe, domain.is_original()};
}

FieldExchange::FieldExchange(const machine::Job& job, HaloFields fields, const NamedStrategy& strategy)
    : ranks_(job.world), fields_(std::move(fields)),
      exchange_(ranks_, fields_.border.pattern, fields_.views, strategy, job.threads) {
    volume_.bytes_to_self = exchange_.bytes_to_itself();
    for (const auto& [rank, bytes] : exchange_.sent())
        volume_.add_message(bytes, job.places[rank].node != job.place().node);
    for (const FieldView& view : fields_.views)
        volume_.bytes_from_absent_ranks += fields_.border.absent_points * view.layout.levels * bytes_of(view.type);
}

void FieldExchange::time_into(Phase& phase) {
    phase = {"exchange", true, {}, volume_};
    exchange_.time_into(&phase.seconds);
}

Bytes exchange_memory(Bytes received, Index levels) {
    constexpr Bytes copies = 5;           // two buffers, the scratch, and both ways' values while they are checked
    constexpr Bytes lists_per_point = 48; // in units of a float
    return copies * received + lists_per_point * received / levels;
}

std::optional<harness::Refusal> halo_refusal(Bytes received) {
    if (received <= limits::halo_bytes) return std::nullopt;
    return harness::Refusal{
        fmt::format("a rank's halo has {}, past the limit of {} in one exchange; use more ranks or a smaller case",
                    format_bytes(received), format_bytes(limits::halo_bytes))};
}

} // namespace torusbench::workloads
