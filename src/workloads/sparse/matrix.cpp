#include "workloads/sparse/matrix.hpp"

#include "core/contains.hpp"
#include "parallel/team.hpp"

namespace torusbench {
namespace {

constexpr Index longest_row_of_j = 1 + relations::edges_of_vertex.slots;

struct Entry {
    Index column;
    double value;
};

Index rows_of(const KroneckerSystem& system, const SparseFormat& format, Index vertices) {
    return vertices * (format.assembled ? system.stages : 1);
}

/// The stored rows, in turn, each by ascending column.
class RowSource {
public:
    RowSource(const KroneckerSystem& system, const SparseFormat& format, const ListedDomain& domain,
              const PointList& vertices)
        : system_(system), per_vertex_(rows_of(system, format, 1)), assembled_(format.assembled), domain_(domain),
          vertices_(vertices) {}

    /// A row past the last is empty.
    void get(Index row, std::vector<Entry>& entries) {
        entries.clear();
        const Index number = row / per_vertex_;
        if (number >= domain_.owned()[Location::vertex]) return;
        if (number != number_) load(number);
        if (!assembled_) {
            entries = of_j_;
            return;
        }
        const Index stage = row % per_vertex_;
        for (const auto [column, value] : of_j_)
            for (Index other = 0; other < system_.stages; ++other)
                if (column == number || other == stage || !system_.t_is_identity)
                    entries.push_back(
                        {column * system_.stages + other,
                         value * system_.t[other][stage] + (column == number ? system_.s[other][stage] : 0)});
    }

private:
    void load(Index number) {
        number_ = number;
        of_j_.clear();
        const SortedIds& ids = domain_.part().points[Location::vertex].ids;
        const Local vertex = vertices_.points[number];
        for (const Local other : row_of_j(domain_.part(), vertex))
            of_j_.push_back({vertices_.numbers[other], system_.j(ids[vertex], ids[other])});
        std::ranges::sort(of_j_, {}, &Entry::column);
    }

    const KroneckerSystem& system_;
    Index per_vertex_;
    bool assembled_;
    const ListedDomain& domain_;
    const PointList& vertices_;
    Index number_ = -1;
    std::vector<Entry> of_j_;
};

} // namespace

Locals row_of_j(const GridPart& part, Local vertex) {
    Locals row;
    row.reserve(longest_row_of_j);
    row.push_back(vertex);
    for (const Local edge : part.neighbours(Location::vertex, vertex))
        if (edge != no_neighbour && !contains(row, part.other_end(edge, vertex)))
            row.push_back(part.other_end(edge, vertex));
    return row;
}

std::vector<FieldShape> SparseMatrix::shapes(const KroneckerSystem& system, const SparseFormat& format,
                                             Index vertices) {
    const Index slices = ceil_div(rows_of(system, format, vertices), format.slice);
    const Index longest = !format.assembled      ? longest_row_of_j
                          : system.t_is_identity ? longest_row_of_j + system.stages - 1
                                                 : longest_row_of_j * system.stages;
    const Layout entries = kfirst_layout(slices * format.slice * longest, 1);
    return {
        {ValueType::int32, kfirst_layout(slices + 1, 1)}, {ValueType::int32, entries}, {ValueType::float64, entries}};
}

SparseMatrix::SparseMatrix(const KroneckerSystem& system, const SparseFormat& format, const ListedDomain& domain,
                           const PointList& vertices, std::span<const FieldView> arrays, int threads)
    : kernel_(format.kernel), slices_(arrays[0].layout.points - 1), threads_(threads) {
    auto* starts = arrays[0].as<std::int32_t>();
    auto* columns = arrays[1].as<std::int32_t>();
    auto* values = arrays[2].as<double>();
    arguments_ = {starts, columns, values, nullptr, nullptr, 0, system.s, system.t};
    on_each_thread(threads, [&](int thread) {
        for (const FieldView& array : arrays) fill(array, even_share(array.layout.points, threads, thread), 0);
    });

    RowSource source(system, format, domain, vertices);
    std::vector<std::vector<Entry>> rows(format.slice);
    for (Index slice = 0; slice < slices_; ++slice) {
        for (Index n = 0; n < format.slice; ++n) source.get(slice * format.slice + n, rows[n]);
        const std::size_t longest = std::ranges::max_element(rows, {}, &std::vector<Entry>::size)->size();
        for (std::size_t n = 0; n < longest; ++n)
            for (const auto& row : rows) {
                // Padding repeats a column that the slice reads anyway, so the loop needs no mask.
                const Entry entry = n < row.size() ? row[n] : Entry{(row.empty() ? rows[0] : row).back().column, 0};
                columns[entries_] = static_cast<std::int32_t>(entry.column);
                values[entries_++] = entry.value;
            }
        starts[slice + 1] = static_cast<std::int32_t>(entries_);
    }
}

void SparseMatrix::multiply(const double* x, double* y, Bytes prefetch, int thread) const {
    SparseArguments arguments = arguments_;
    arguments.x = x;
    arguments.y = y;
    arguments.prefetch = prefetch;
    kernel_(arguments, even_share(slices_, threads_, thread));
}

Bytes SparseMatrix::table_bytes() const { return (slices_ + 1 + entries_) * bytes_of(ValueType::int32); }

} // namespace torusbench
