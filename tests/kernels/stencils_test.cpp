#include "core/arena.hpp"
#include "kernels/kernel.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"

namespace torusbench::testing {
namespace {

/// As many fields as any stencil takes, with small whole numbers and a table that goes anywhere.
class RandomMesh {
public:
    static constexpr Index points = 37;

    RandomMesh(const StencilInfo& stencil, Index coefficients, Arrangement arrangement, const KernelChoice& choice,
               Index levels)
        : arena_(shapes(stencil, coefficients, arrangement, choice, levels)) {
        const auto& fields = arena_.fields();
        Dice dice(levels);
        for (std::size_t n = 0; n < fields.size(); ++n) {
            const Layout& layout = fields[n].layout;
            for (Index point = 0; point < layout.points; ++point)
                for (Index level = 0; level < layout.levels; ++level) {
                    const auto value =
                        static_cast<double>(n + 1 == fields.size() ? dice.roll(0, points - 1) : dice.roll(-3, 6));
                    FieldPoints(fields[n], {&point, 1}).write(level, {&value, 1});
                }
        }
        if (choice.simd && stencil.fold != nullptr) fold(stencil, fields[7]);
        const StencilArguments arguments{{fields[0], fields[1]},
                                         {fields[2], fields[3], fields[4]},
                                         {fields[5], fields[6]},
                                         fields[7],
                                         fields[8],
                                         fields[9],
                                         {},
                                         {},
                                         64};
        stencil.kernel(arrangement, choice)(arguments, {{}, {{1, 20}, {22, points}}});
    }

    [[nodiscard]] std::vector<double> outputs() const {
        std::vector<double> all;
        for (const FieldView& field : std::span(arena_.fields()).subspan(5, 2))
            for (Index point = 0; point < points; ++point)
                for (Index level = 0; level < field.layout.levels; ++level)
                    all.push_back(FieldPoints(field, {&point, 1}).read(level)[0]);
        return all;
    }

private:
    static void fold(const StencilInfo& stencil, const FieldView& coefficients) {
        for (Index point = 0; point < points; ++point) {
            const FieldPoints own(coefficients, {&point, 1});
            std::vector<double> values(coefficients.layout.levels);
            for (Index n = 0; n < std::ssize(values); ++n) values[n] = own.read(n)[0];
            stencil.fold(values);
            for (Index n = 0; n < stencil.folded; ++n) own.write(n, {&values[n], 1});
        }
    }
    static std::vector<FieldShape> shapes(const StencilInfo& stencil, Index coefficients, Arrangement arrangement,
                                          const KernelChoice& choice, Index levels) {
        const ValueType real = RealTypes(choice.precision).wp;
        const bool ifirst = arrangement == Arrangement::ifirst;
        const auto layout = [&](Index rows) {
            return ifirst ? ifirst_layout(points, rows, 4) : kfirst_layout(points, rows);
        };
        std::vector<FieldShape> all(7, {real, layout(levels)});
        all.push_back({real, ifirst && choice.simd
                                 ? blocked_layout(points, coefficients, vector_unit().width / bytes_of(real))
                                 : layout(coefficients)});
        all.push_back({real, kfirst_layout(3, levels)});
        all.push_back({ValueType::int32, layout(std::ssize(stencil.steps[0]))});
        return all;
    }

    Arena arena_;
};

} // namespace

TEST_CASE("the vector kernels of the other stencils agree with their plain loops") {
    for (const auto& [stencil, coefficients] : {std::pair{interpolate_stencil(), 12},
                                                {verts2cells_stencil(), 6},
                                                {smagorinsky_stencil(), 19},
                                                {wind_update_stencil(), 11}})
        for (const Arrangement arrangement : {Arrangement::ifirst, Arrangement::kfirst})
            for (const Precision precision : {Precision::all_double, Precision::all_single})
                for (const auto& [levels, stores] : {std::pair{3, Stores::normal}, {67, Stores::streaming}}) {
                    const Index count = coefficients;
                    CAPTURE(count, arrangement, precision);
                    const auto plain =
                        RandomMesh(stencil, count, arrangement, {Access::table, false, precision}, levels).outputs();
                    const auto simd =
                        RandomMesh(stencil, count, arrangement, {Access::table, true, precision, stores}, levels)
                            .outputs();
                    // Only the square root is rounded.
                    CHECK(std::ranges::equal(plain, simd, [](double a, double b) { return std::abs(a - b) < 1e-5; }));
                }
}

} // namespace torusbench::testing
