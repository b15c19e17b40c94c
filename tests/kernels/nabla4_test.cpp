#include "core/arena.hpp"
#include "kernels/folded.hpp"
#include "kernels/stencils/nabla4.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"

namespace torusbench::testing {
namespace {

using Stencil = Nabla4<double, double>;
using Coefficients = CoefficientsOf<Stencil, double>;

enum class Traversal { ifirst, kfirst, nproma, nproma_exchanged };

struct Trial {
    Traversal traversal;
    KernelChoice choice;
    Extent tile;
    Index levels;
    Index nproma;
};

/// Small whole numbers, so that every kernel is exact in every precision and any order.
double value_at(const char* field, const Site& site, Index level) {
    return static_cast<double>(Seeded(0).branch(field).branch(site.i).branch(site.j).branch(site.kind).bits(level) %
                               9) -
           4;
}

Coefficients coefficients_of(const Site& edge) {
    return array_of<Stencil::coefficients>([&](int n) { return value_at("coefficient", edge, n); });
}

template <class Formula, class AtVertex, class AtEdge>
double result_of(AtVertex at_vertex, AtEdge at_edge, const Coefficients& coefficients) {
    return Formula::apply(StencilInputs{at_vertex, at_edge, nullptr}, coefficients)[0];
}

double expected_at(const Site& edge, Index level) {
    return result_of<Stencil>(
        [&](int field, int slot) {
            return value_at(field == 0 ? "u" : "v", edge.moved(Stencil::steps[edge.kind][slot]), level);
        },
        [&](int) { return value_at("z", edge, level); }, coefficients_of(edge));
}

/// A tile's fields in the form that one kernel takes.
class Bench {
public:
    static constexpr double untouched = 0.5;

    explicit Bench(const Trial& trial)
        : trial_(trial),
          real_(trial.choice.precision == Precision::all_single ? ValueType::float32 : ValueType::float64),
          lanes_(is_ifirst() && trial.choice.simd ? vector_unit().width / bytes_of(real_) : 1),
          vertices_(numbering(Location::vertex, 1)), edges_(numbering(Location::edge, 0)), arena_(shapes()) {
        const auto& fields = arena_.fields();
        arguments_ = {
            {fields[0], fields[1]}, {fields[2]}, {fields[3]}, fields[4], {}, fields[5], vertices_, edges_, 128};
        for (Index i = -1; i <= trial.tile.nx; ++i)
            for (Index j = -1; j <= trial.tile.ny; ++j) {
                fill_column(fields[0], vertices_, "u", {i, j});
                fill_column(fields[1], vertices_, "v", {i, j});
            }
        for (const Site& edge : edges()) fill_edge(edge);
        fill(arguments_.outputs[0], {0, edges_.size}, untouched);
    }

    void run(const std::vector<Patch>& patches) const { kernel()(arguments_, region_of(patches, edges_)); }

    void clear_table() const { fill(arguments_.table, {0, edges_.size}, 0); }

    /// How many outputs are not the formula's within `computed`, or not untouched elsewhere.
    [[nodiscard]] Index wrong_outputs(const Patch& computed) const {
        Index wrong = 0;
        for (const Site& edge : edges()) {
            const FieldPoints point(arguments_.outputs[0], std::vector{edges_.at(edge)});
            for (Index level = 0; level < trial_.levels; ++level)
                wrong +=
                    point.read(level)[0] == (computed.contains(edge) ? expected_at(edge, level) : untouched) ? 0 : 1;
        }
        return wrong;
    }

private:
    [[nodiscard]] bool is_ifirst() const { return trial_.traversal == Traversal::ifirst; }
    [[nodiscard]] bool is_nproma() const { return trial_.traversal >= Traversal::nproma; }

    [[nodiscard]] StencilKernel kernel() const {
        KernelChoice choice = trial_.choice;
        choice.loop_exchange = trial_.traversal == Traversal::nproma_exchanged;
        return nabla4_stencil().kernel(is_nproma()   ? Arrangement::nproma
                                       : is_ifirst() ? Arrangement::ifirst
                                                     : Arrangement::kfirst,
                                       choice);
    }

    [[nodiscard]] Numbering numbering(Location location, Index halo) const {
        return number_tile(trial_.tile, location, halo,
                           is_ifirst() ? PointOrder::per_orientation : PointOrder::per_vertex, lanes_);
    }

    [[nodiscard]] std::vector<FieldShape> shapes() const {
        const auto layout = [&](const Numbering& points, Index levels) {
            return is_ifirst() ? ifirst_layout(points.size, levels, 4)
                               : blocked_layout(points.size, levels, is_nproma() ? trial_.nproma : 1);
        };
        const ValueType narrow =
            trial_.choice.precision == Precision::all_double ? ValueType::float64 : ValueType::float32;
        const Index weights = trial_.choice.simd ? Folded<Stencil>::coefficients : Stencil::coefficients;
        return {{narrow, layout(vertices_, trial_.levels)},
                {narrow, layout(vertices_, trial_.levels)},
                {real_, layout(edges_, trial_.levels)},
                {narrow, layout(edges_, trial_.levels)},
                {real_, is_ifirst() && trial_.choice.simd ? blocked_layout(edges_.size, weights, lanes_)
                                                          : layout(edges_, weights)},
                {ValueType::int32, layout(edges_, is_nproma() ? 8 : 4)}};
    }

    [[nodiscard]] std::vector<Site> edges() const {
        std::vector<Site> all(3 * trial_.tile.vertices());
        for (Index n = 0; n < std::ssize(all); ++n) all[n] = site_at(n, trial_.tile.ny, 3);
        return all;
    }

    static void put(const FieldView& field, Index point, Index level, double value) {
        FieldPoints(field, {&point, 1}).write(level, {&value, 1});
    }

    void fill_column(const FieldView& field, const Numbering& points, const char* name, const Site& site) const {
        for (Index level = 0; level < trial_.levels; ++level)
            put(field, points.at(site), level, value_at(name, site, level));
    }

    void fill_edge(const Site& edge) const {
        fill_column(arguments_.local[0], edges_, "z", edge);
        Coefficients weights = coefficients_of(edge);
        if (trial_.choice.simd) nabla4_stencil().fold(weights);
        for (Index n = 0; n < arguments_.coefficients.layout.levels; ++n)
            put(arguments_.coefficients, edges_.at(edge), n, weights[n]);
        if (trial_.choice.access == Access::strided) return;
        Index column = 0;
        const auto add = [&](Index entry) {
            put(arguments_.table, edges_.at(edge), column++, static_cast<double>(entry));
        };
        for (const Site& step : Stencil::steps[edge.kind]) {
            const Index vertex = vertices_.at(edge.moved(step));
            if (is_nproma()) add(vertex % trial_.nproma);
            add(is_nproma() ? vertex / trial_.nproma : vertex);
        }
    }

    Trial trial_;
    ValueType real_;
    Index lanes_;
    Numbering vertices_;
    Numbering edges_;
    Arena arena_;
    StencilArguments arguments_;
};

std::vector<std::pair<Traversal, KernelChoice>> all_kernels() {
    std::vector<std::pair<Traversal, KernelChoice>> all;
    for (const Precision precision : {Precision::all_double, Precision::mixed, Precision::all_single}) {
        for (const Traversal traversal : {Traversal::nproma, Traversal::nproma_exchanged})
            all.push_back({traversal, {Access::table, false, precision}});
        for (const Traversal traversal : {Traversal::ifirst, Traversal::kfirst})
            for (const Access access : {Access::table, Access::strided}) {
                all.push_back({traversal, {access, false, precision}});
                for (const Stores stores : {Stores::normal, Stores::streaming})
                    all.push_back({traversal, {access, true, precision, stores}});
            }
    }
    return all;
}

} // namespace

TEST_CASE("the formula gives what is worked out on paper, folded or not") {
    // p = u * v1 + v * v2 = 3, 10, 17, 28. Then 4 * ((17 + 28 - 6) * 4 + (3 + 10 - 6) / 4) = 631.
    Coefficients c{1, 2, 3, 4, 1, 2, 2, 3, 2, 0.5};
    const std::array<std::array<double, 4>, 2> u_and_v{{{1, 2, 3, 4}, {2, 3, 4, 4}}};
    const auto at_vertex = [&](int field, int slot) { return u_and_v[field][slot]; };
    const auto at_edge = [](int) { return 3.0; };
    CHECK(result_of<Stencil>(at_vertex, at_edge, c) == 631);
    nabla4_stencil().fold(c);
    CHECK(result_of<Folded<Stencil>>(at_vertex, at_edge, c) == 631);
}

TEST_CASE("every kernel computes its region and nothing else, and two halves equal the whole") {
    Dice dice(7);
    for (const auto& [traversal, choice] : all_kernels())
        for (int repeat = 0; repeat < 4; ++repeat) {
            const Extent tile{dice.roll(2, 3), dice.roll(2, repeat == 1 ? 6 : 40)};
            const Trial trial{traversal, choice, tile,
                              repeat == 0   ? 1
                              : repeat == 1 ? dice.roll(65, 71)
                                            : dice.roll(2, 35),
                              dice.roll(1, 20)};
            CAPTURE(traversal, choice.access, choice.simd, choice.precision, choice.stores, tile.nx, tile.ny,
                    trial.levels);
            const Patch whole{{0, tile.nx}, {0, tile.ny}};
            Patch first = whole;
            Patch second = whole;
            const auto side = repeat == 3 ? &Patch::i : &Patch::j;
            (first.*side).end = (second.*side).begin = dice.roll(1, (whole.*side).end - 1);
            if (dice.roll(0, 1) == 1) std::swap(first, second);

            const Bench halves(trial);
            halves.run({first});
            CHECK(halves.wrong_outputs(first) == 0);
            halves.run({second});
            CHECK(halves.wrong_outputs(whole) == 0);

            const Bench at_once(trial);
            at_once.run({whole});
            CHECK(at_once.wrong_outputs(whole) == 0);
        }
}

TEST_CASE("table kernels really go where their table says") {
    for (const auto& [traversal, choice] : all_kernels()) {
        if (choice.access != Access::table) continue;
        const Patch whole{{0, 2}, {0, 32}};
        const Bench bench({traversal, choice, whole.extent(), 16, 4});
        bench.clear_table();
        bench.run({whole});
        CHECK(bench.wrong_outputs(whole) > 3 * whole.extent().vertices() * 16 / 2);
    }
}

} // namespace torusbench::testing
