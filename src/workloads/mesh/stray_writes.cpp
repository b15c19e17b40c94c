#include "base/index.hpp"
#include "workloads/mesh/setup.hpp"

#include <set>

namespace torusbench::workloads::on_mesh {
namespace {

std::size_t hash_of(std::span<const std::byte> bytes) {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::span<std::byte> bytes_in(const FieldView& view) {
    return {view.as<std::byte>(), static_cast<std::size_t>(view.bytes())};
}

/// Memory that must stay as it is.
struct Untouchable {
    std::span<std::byte> bytes;
    std::string fault;
    std::size_t hash = hash_of(bytes);
};

/// The points of a field that no call has. For a while they hold a mark, since a stray 0 would not show otherwise.
class OtherPoints {
public:
    OtherPoints(const FieldView& field, const std::vector<Range>& given, std::string label)
        : numbers_(all_but(field.layout, given)), points_(field, numbers_), label_(std::move(label)) {
        for (Index level = 0; level < field.layout.levels; ++level) {
            before_.push_back(points_.read(level));
            points_.write(level, std::vector(numbers_.size(), mark));
        }
    }

    [[nodiscard]] std::optional<std::string> restored() const {
        std::optional<std::string> fault;
        for (Index level = 0; level < std::ssize(before_); ++level) {
            const std::vector<double> values = points_.read(level);
            for (std::size_t n = 0; n < values.size() && !fault; ++n)
                if (values[n] != mark)
                    fault = fmt::format("writes {} at a point that it is not given: number {} in memory, on level {} "
                                        "(both from 0)",
                                        label_, numbers_[n], level);
            points_.write(level, before_[level]);
        }
        return fault;
    }

private:
    static constexpr double mark = -12'345;

    static std::vector<Index> all_but(const Layout& layout, const std::vector<Range>& given) {
        std::vector<bool> is_given(round_up(layout.points, layout.block));
        for (const Range points : given) std::fill_n(is_given.begin() + points.begin, points.size(), true);
        std::vector<Index> numbers;
        for (Index n = 0; n < std::ssize(is_given); ++n)
            if (!is_given[n]) numbers.push_back(n);
        return numbers;
    }

    std::vector<Index> numbers_;
    FieldPoints points_;
    std::string label_;
    std::vector<std::vector<double>> before_;
};

/// What these calls may write, by the arrays' keys.
struct Allowed {
    Allowed(const Setup& setup, const Calls& calls, bool prepares) {
        std::map<std::size_t, std::vector<Range>> by_nest;
        for (const std::vector<Call>& of_thread : calls)
            for (const Call& call : of_thread)
                for (const kernel::Run& run : call.runs) by_nest[call.bound->nest].push_back({run.begin, run.end});
        for (std::size_t nest = 0; nest < setup.nests().size(); ++nest) {
            const Kernel& kernel = (*setup.kernels)[nest].front();
            for (const Argument& argument : kernel.arguments) {
                const std::string key = setup.array_of(setup.nests()[nest].location, kernel, argument).key;
                labels[key] = label_of(setup.program->program, argument);
                if (prepares && argument.rows > 0) whole.insert(key);
            }
            if (prepares || !by_nest.contains(nest)) continue;
            for (const std::size_t stored : kernel.stores) {
                points[setup.field(stored).key] = by_nest.at(nest);
                labels.try_emplace(setup.field(stored).key, setup.variable(stored).name);
            }
        }
    }

    std::set<std::string> whole;
    std::map<std::string, std::vector<Range>> points;
    std::map<std::string, std::string> labels; ///< of all that the kernel takes
};

} // namespace

std::optional<std::string> stray_write(const Setup& setup, const Arrays& arrays, const Calls& calls, bool prepares,
                                       const std::function<void()>& work) {
    Allowed allowed(setup, calls, prepares);
    std::vector<Untouchable> untouchable;
    std::vector<OtherPoints> others;
    std::vector<std::span<std::byte>> guards;
    std::span<std::byte> rest = arrays.arena().mapping();
    std::string neighbour;
    const auto add_gap = [&](std::byte* end, const std::string& next) {
        const std::span gap(rest.data(), end);
        for (const auto guard : {gap.first(Arena::guard), gap.last(Arena::guard)})
            std::ranges::fill(guards.emplace_back(guard), std::byte{0xA5});
        untouchable.push_back({gap, neighbour.empty() ? "writes before the start of " + next
                                    : next.empty()    ? "writes past the end of " + neighbour
                                                   : fmt::format("writes past the end of {}, or before the start of {}",
                                                                 neighbour, next)});
    };
    for (const Array& array : setup.arrays()) {
        const FieldView& view = arrays[array];
        if (view.bytes() == 0) continue;
        const std::string& label =
            allowed.labels.try_emplace(array.key, "an array that it does not take").first->second;
        add_gap(view.as<std::byte>(), label);
        neighbour = label;
        rest = {view.as<std::byte>() + view.bytes(), std::to_address(rest.end())};
        if (allowed.points.contains(array.key))
            others.emplace_back(view, allowed.points.at(array.key), label);
        else if (!allowed.whole.contains(array.key))
            untouchable.push_back({bytes_in(view), fmt::format("changes {}, which it may only read", label)});
    }
    add_gap(std::to_address(rest.end()), "");

    work();
    std::optional<std::string> fault;
    for (const OtherPoints& own : others)
        if (auto found = own.restored(); !fault) fault = std::move(found);
    for (const Untouchable& own : untouchable)
        if (!fault && hash_of(own.bytes) != own.hash) fault = own.fault;
    for (const auto guard : guards) std::ranges::fill(guard, std::byte{});
    return fault;
}

} // namespace torusbench::workloads::on_mesh
