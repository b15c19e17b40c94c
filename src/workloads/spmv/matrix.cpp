#include "workloads/spmv/matrix.hpp"

#include "base/index.hpp"
#include "base/limits.hpp"
#include "machine/job.hpp"

#include <cmath>
#include <numbers>

namespace torusbench::workloads {
namespace {

constexpr const char* runge_kutta = "runge-kutta";

/// The n-th root, from below, of the Legendre polynomial of this degree on 0 to 1.
double gauss_node(Index degree, Index n) {
    const auto order = static_cast<double>(degree);
    double x = -std::cos(std::numbers::pi * (static_cast<double>(n) + 0.75) / (order + 0.5));
    for (int newton_step = 0; newton_step < 8; ++newton_step) {
        const double value = std::legendre(degree, x);
        x -= value * (x * x - 1) / (order * (x * value - std::legendre(degree - 1, x)));
    }
    return (x + 1) / 2;
}

constexpr Index longest_row_of_j = 1 + mesh::v2e.slots;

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
    RowSource(const KroneckerSystem& system, const SparseFormat& format, const mesh::Domain& domain,
              const Vertices& vertices)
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
        const Index vertex = vertices_.ids[number];
        for (const Index other : row_of_j(domain_, vertex))
            of_j_.push_back({vertices_.numbers[vertices_.sorted.find(other)], system_.j(vertex, other)});
        std::ranges::sort(of_j_, {}, &Entry::column);
    }

    const KroneckerSystem& system_;
    Index per_vertex_;
    bool assembled_;
    const mesh::Domain& domain_;
    const Vertices& vertices_;
    Index number_ = -1;
    std::vector<Entry> of_j_;
};

} // namespace

// The Butcher matrix integrates a polynomial from 0 to the nodes, so its inverse differentiates one that is 0 at 0.
DenseBlock inverse_butcher_matrix(Index stages) {
    std::vector<double> nodes(stages + 1);
    for (Index n = 0; n < stages; ++n) nodes[n] = gauss_node(stages, n);
    std::vector<double> products(nodes.size(), 1);
    for (Index n = 0; n <= stages; ++n)
        for (Index other = 0; other <= stages; ++other)
            if (other != n) products[n] *= nodes[n] - nodes[other];

    DenseBlock inverse{};
    for (Index row = 0; row < stages; ++row)
        for (Index column = 0; column <= stages; ++column) {
            if (column == row) continue;
            const double slope = 1 / (nodes[row] - nodes[column]);
            inverse[row][row] += slope;
            if (column < stages) inverse[column][row] = slope * products[row] / products[column];
        }
    return inverse;
}

std::vector<Parameter> KroneckerSystem::parameters() {
    return {integer_parameter("stages", "values per vertex", 1, 1, most_stages),
            choice_parameter("blocks", "S and T of an implicit method, or random", {runge_kutta, "dense"})};
}

KroneckerSystem::KroneckerSystem(const Problem& problem)
    : stages(std::get<Index>(problem.parameters.at("stages"))),
      t_is_identity(problem.parameters.at("blocks") == Value(runge_kutta)), of_j_(Seeded(problem.seed).branch("J")),
      of_x_(Seeded(problem.seed).branch("x")) {
    if (t_is_identity) s = inverse_butcher_matrix(stages);
    for (Index column = 0; column < stages; ++column) {
        t[column][column] = 1;
        for (Index row = 0; row < stages && !t_is_identity; ++row) {
            s[column][row] = Seeded(problem.seed).branch("S").branch(column).uniform(row, -1, 1);
            t[column][row] = Seeded(problem.seed).branch("T").branch(column).uniform(row, -1, 1);
        }
    }
}

std::vector<Index> row_of_j(const mesh::Domain& domain, Index vertex) {
    std::vector<Index> row{vertex};
    for (const Index edge : domain.neighbours(mesh::v2e, vertex))
        if (edge != mesh::no_neighbour)
            std::copy_n(domain.neighbours(mesh::e2v, edge).begin(), 2, std::back_inserter(row));
    std::ranges::sort(row);
    row.erase(std::unique(row.begin(), row.end()), row.end());
    return row;
}

Vertices::Vertices(const mesh::IndexSpace& space, std::size_t region) {
    space.for_each_batch(region, limits::table_entries, false,
                         [&](const mesh::Batch& all, const mesh::IndexSpace::LinksOf&) {
                             sorted = SortedIds(all.ids);
                             numbers = all.numbers;
                         });
    ids.resize(numbers.size());
    for (std::size_t n = 0; n < numbers.size(); ++n) ids[numbers[n]] = sorted.all()[n];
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

SparseMatrix::SparseMatrix(const KroneckerSystem& system, const SparseFormat& format, const mesh::Domain& domain,
                           const Vertices& vertices, std::span<const FieldView> arrays, int threads)
    : format_(format), slices_(arrays[0].layout.points - 1), threads_(threads) {
    auto* starts = arrays[0].as<std::int32_t>();
    auto* columns = arrays[1].as<std::int32_t>();
    auto* values = arrays[2].as<double>();
    arguments_ = {starts, columns, values, nullptr, nullptr, 0, system.s, system.t};
    machine::on_each_thread(threads, [&](int thread) {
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
    (is_tracing() ? format_.traced_kernel : format_.kernel)(arguments, even_share(slices_, threads_, thread));
}

Bytes SparseMatrix::table_bytes() const { return (slices_ + 1 + entries_) * bytes_of(ValueType::int32); }

} // namespace torusbench::workloads
