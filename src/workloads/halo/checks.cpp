#include "base/seeded.hpp"
#include "base/statistics.hpp"
#include "halo/exchange.hpp"
#include "workloads/halo/field_exchange.hpp"

#include <cmath>
#include <limits>
#include <thread>

namespace torusbench::workloads {
namespace {

/// Some points of all the fields.
class Points {
public:
    Points(const HaloFields& fields, const mesh::Batch& batch)
        : fields_(fields), ids_(batch.ids), message_(halo::message_of(fields.views, batch.numbers)) {
        for (const FieldView& view : fields.views) points_.emplace_back(view, batch.numbers);
    }

    [[nodiscard]] const std::vector<Index>& ids() const { return ids_; }

    /// Calls `visit(field, level, points)`.
    template <class Visit>
    void for_each_row(Visit visit) const {
        for (std::size_t field = 0; field < points_.size(); ++field)
            for (Index level = 0; level < fields_.views[field].layout.levels; ++level)
                visit(field, level, points_[field]);
    }

    [[nodiscard]] std::vector<std::byte> save() const {
        std::vector<std::byte> bytes(message_.bytes);
        halo::pack_message(message_, bytes.data());
        return bytes;
    }

    void restore(const std::vector<std::byte>& bytes) const { halo::unpack_message(message_, bytes.data()); }

private:
    const HaloFields& fields_;
    const std::vector<Index>& ids_;
    std::vector<FieldPoints> points_;
    Message message_;
};

Points halo_of(const HaloFields& fields) { return {fields, fields.border.halo}; }

std::vector<double> values_in_round(const HaloFields& fields, int round, std::size_t field, Index level,
                                    std::span<const Index> ids) {
    const Seeded seeded = Seeded(0).branch(round).branch(static_cast<Index>(field)).branch(level);
    std::vector<double> values(ids.size());
    const ValueType type = fields.views[field].type;
    const double most = type == ValueType::int32 ? 1e9 : 1;
    for (std::size_t n = 0; n < ids.size(); ++n) values[n] = rounded_to(type, seeded.uniform(ids[n], -most, most));
    return values;
}

std::string describe(const FieldExchange& exchange, std::size_t field, Index id, Index level) {
    return fmt::format("on rank {}, halo strategy {} leaves {}", exchange.ranks().rank(), exchange.strategy(),
                       exchange.fields().describe(field, id, level));
}

std::optional<std::string> check_round(const FieldExchange& exchange, const Points& checked, int round) {
    std::optional<std::string> mismatch;
    checked.for_each_row([&](std::size_t field, Index level, const FieldPoints& points) {
        if (mismatch) return;
        const auto values = points.read(level);
        const auto wanted = values_in_round(exchange.fields(), round, field, level, checked.ids());
        const std::size_t n = std::ranges::mismatch(values, wanted).in1 - values.begin();
        if (n == values.size()) return;
        const auto is_from = [&](int other) {
            return values[n] == values_in_round(exchange.fields(), other, field, level, {&checked.ids()[n], 1}).front();
        };
        std::string fault =
            std::isnan(values[n]) ? "unfilled" : fmt::format("wrong: {} instead of {}", values[n], wanted[n]);
        for (int earlier = 0; earlier < round; ++earlier)
            if (is_from(earlier)) fault = fmt::format("stale: it holds the value of exchange {}", earlier + 1);
        if (is_from(round + 1)) fault = "too new: the sender's wait returned before its values had left";
        mismatch =
            fmt::format("in exchange {} {} {}", round + 1, describe(exchange, field, checked.ids()[n], level), fault);
    });
    return mismatch;
}

harness::Verification exchange_in_rounds(FieldExchange& exchange) {
    const HaloFields& fields = exchange.fields();
    const Points rim(fields, fields.border.rim);
    const Points halo = halo_of(fields);
    const auto rim_before = rim.save();
    const auto halo_before = halo.save();
    const auto write_rim = [&](int round) {
        rim.for_each_row([&](std::size_t field, Index level, const FieldPoints& points) {
            points.write(level, values_in_round(fields, round, field, level, rim.ids()));
        });
    };

    // Even ranks, and then odd ones, are late to wait and then late to start: by as long as lets the others get a round
    // ahead.
    constexpr int rounds = 6;
    double seconds_between = 0;
    std::optional<std::string> mismatch;
    poison_halo(fields);
    write_rim(0);
    for (int round = 0; round < rounds; ++round) {
        const auto hold_back = [&](int in_round) {
            if (round == in_round + 2 * (exchange.ranks().rank() % 2))
                std::this_thread::sleep_for(std::chrono::duration<double>(2 * seconds_between + 5e-4));
        };
        hold_back(2);
        exchange.start();
        hold_back(1);
        exchange.wait();
        // What was sent must be unchanged. Earlier rounds overwrite it at once, which shows a send still under way.
        if (round + 1 == rounds && !mismatch) mismatch = check_round(exchange, rim, round);
        seconds_between = seconds_of([&] {
            write_rim(round + 1);
            if (!mismatch) mismatch = check_round(exchange, halo, round);
        });
    }
    double checksum = 0;
    halo.for_each_row([&](std::size_t, Index level, const FieldPoints& points) {
        for (const double value : points.read(level)) checksum += std::abs(value);
    });
    rim.restore(rim_before);
    halo.restore(halo_before);
    return {exchange.ranks().first_of(mismatch), 0, fields.is_original ? checksum : 0};
}

harness::Verification exchange_again(FieldExchange& exchange) {
    const Points halo = halo_of(exchange.fields());
    std::vector<std::vector<double>> before;
    halo.for_each_row(
        [&](std::size_t, Index level, const FieldPoints& points) { before.push_back(points.read(level)); });
    exchange.run();
    // A wrong NaN that was sent rightly is for the reference to find.
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    std::optional<std::string> mismatch;
    auto row = before.begin();
    halo.for_each_row([&](std::size_t field, Index level, const FieldPoints& points) {
        const auto values = points.read(level);
        const std::size_t n = std::ranges::mismatch(values, *row++, same).in1 - values.begin();
        if (!mismatch && n < values.size())
            mismatch = describe(exchange, field, halo.ids()[n], level) + " different from its owner's value";
    });
    return {exchange.ranks().first_of(mismatch)};
}

} // namespace

harness::Verification check_strategy(FieldExchange& exchange) {
    return machine::or_end_job("checking halo strategy", exchange.strategy(),
                               [&] { return exchange_in_rounds(exchange); });
}

harness::Verification check_up_to_date(FieldExchange& exchange) {
    return machine::or_end_job("checking halo strategy", exchange.strategy(), [&] { return exchange_again(exchange); });
}

void poison_halo(const HaloFields& fields) {
    const Points halo = halo_of(fields);
    const std::vector nans(halo.ids().size(), std::numeric_limits<double>::quiet_NaN());
    halo.for_each_row([&](std::size_t, Index level, const FieldPoints& points) { points.write(level, nans); });
}

} // namespace torusbench::workloads
