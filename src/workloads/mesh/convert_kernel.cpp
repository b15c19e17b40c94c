#include "workloads/mesh/convert_kernel.hpp"

#include "base/limits.hpp"
#include "codegen/prelude/vectors.hpp"

namespace torusbench::workloads::on_mesh TORUSBENCH_TWIN {
namespace {

template <class T, bool to_model>
class Converter {
public:
    explicit Converter(const Conversion& conversion)
        : conversion_(conversion), numbers_(conversion.numbers->data()), nproma_(conversion.model.layout.block),
          levels_(conversion.model.layout.levels) {}

    void run(Range blocks) {
        const bool transposes = conversion_.own.layout.level_stride == 1 && levels_ >= lanes;
        if (!transposes) return value_by_value({blocks.begin * nproma_, blocks.end * nproma_});
        // Streaming stores must fill whole cache lines.
        const bool streams = conversion_.streams && (to_model ? nproma_ : levels_) % line == 0;
        for (Index start = blocks.begin * nproma_; start < blocks.end * nproma_; start += nproma_) {
            Index first = 0;
            for (; to_model && first + line <= nproma_; first += line)
                streams ? transposed<line, true>(start, first) : transposed<line, false>(start, first);
            for (; first + lanes <= nproma_; first += lanes)
                streams ? transposed<lanes, true>(start, first) : transposed<lanes, false>(start, first);
            value_by_value({start + first, start + nproma_});
        }
        if (streams) kernel::finish_streaming();
    }

private:
    static constexpr Index lanes = kernel::lanes_of<T>;
    static constexpr Index line = cache_line / sizeof(T);

    [[nodiscard]] T* column_of(Index point) const {
        const Index number = point < std::ssize(*conversion_.numbers) ? numbers_[point] : -1;
        return number < 0 ? unused_ : conversion_.own.as<T>() + number * levels_;
    }

    /// The columns of `width` points, from the `first` of the block at `start`.
    template <Index width, bool streams>
    void transposed(Index start, Index first) {
        const Index nproma = nproma_;
        const Index levels = levels_;
        T* const block = conversion_.model.as<T>() + start * levels;
        T* columns[width];
        bool has_any = false;
        for (Index n = 0; n < width; ++n) {
            columns[n] = column_of(start + first + n);
            has_any = has_any || columns[n] != unused_;
        }
        // Each pass over a block reads all over it, so together they fetch the next one in its order.
        const T* ahead = block + (nproma + first) * levels;
        // The next columns are fetched one after the other too.
        Index later = start + first + width;
        const T* upcoming = unused_;
        const T* upcoming_end = unused_;
        const auto put = [](T* to, kernel::VectorOf<T> vector) {
            streams ? kernel::stream<T>(to, vector) : kernel::store<T>(to, vector);
        };
        for (Index next = 0; next < levels && has_any; next += lanes) {
            const Index k = std::min(next, levels - lanes);
            T* const rows = block + k * nproma + first;
            for (Index n = 0; n < width * lanes && !(to_model && streams); n += line)
                __builtin_prefetch(ahead + k * width + n);
            for (Index n = 0; n < width * lanes && (to_model || !streams); n += line) {
                if (upcoming >= upcoming_end) upcoming_end = (upcoming = column_of(later++)) + levels;
                __builtin_prefetch(std::exchange(upcoming, upcoming + line));
            }
#pragma GCC unroll 4
            for (Index point = 0; point < width; point += lanes)
                if constexpr (to_model)
                    kernel::transpose<T>([&](Index n) { return kernel::load<T>(columns[point + n] + k); },
                                         [&](Index n, auto level) { put(rows + n * nproma + point, level); });
                else
                    kernel::transpose<T>([&](Index n) { return kernel::load<T>(rows + n * nproma + point); },
                                         [&](Index n, auto column) { put(columns[point + n] + k, column); });
        }
    }

    /// Level by level, for enough points that both sides use all of each cache line.
    void value_by_value(Range points) const {
        constexpr Index most_points = 192;
        constexpr Index levels_ahead = 2;
        const Layout model = conversion_.model.layout;
        const Layout own = conversion_.own.layout;
        for (Index first = points.begin; first < points.end; first += most_points) {
            std::pair<Index, Index> offsets[most_points];
            Index count = 0;
            for (Index point = first; point < std::min(first + most_points, points.end); ++point)
                if (numbers_[point] >= 0) offsets[count++] = {model.offset(point), own.offset(numbers_[point])};
            for (Index k = 0; k < levels_; ++k) {
                T* const in_model = conversion_.model.as<T>() + k * model.level_stride;
                T* const in_own = conversion_.own.as<T>() + k * own.level_stride;
                for (Index n = 0; n < count; n += line - 1) {
                    __builtin_prefetch(in_model + offsets[n].first + levels_ahead * model.level_stride);
                    __builtin_prefetch(in_own + offsets[n].second + levels_ahead * own.level_stride);
                }
#pragma GCC unroll 4
                for (const auto& [at_model, at_own] : std::span(offsets, count))
                    if constexpr (to_model)
                        in_model[at_model] = in_own[at_own];
                    else
                        in_own[at_own] = in_model[at_model];
            }
        }
    }

    const Conversion& conversion_;
    const std::int32_t* numbers_;
    Index nproma_;
    Index levels_;
    alignas(cache_line) static inline thread_local T unused_[limits::levels];
};

template <class T>
void convert(const Conversion& conversion, Range blocks) {
    conversion.to_model ? Converter<T, true>(conversion).run(blocks) : Converter<T, false>(conversion).run(blocks);
}

} // namespace

void convert_blocks(const Conversion& conversion, Range blocks) {
    // Whole numbers are only moved, so they pass for floats.
    (bytes_of(conversion.model.type) == sizeof(double) ? convert<double> : convert<float>)(conversion, blocks);
}

} // namespace torusbench::workloads::on_meshTORUSBENCH_TWIN
