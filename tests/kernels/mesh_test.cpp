#include "base/arena.hpp"
#include "base/index.hpp"
#include "base/seeded.hpp"
#include "codegen/built_in.hpp"
#include "codegen/compiler.hpp"
#include "codegen/kernel.hpp"
#include "machine/vector_unit.hpp"
#include "support/catch.hpp"
#include "support/reported.hpp"

// These need no MPI, so they also run for other CPUs. A kernel is held against its formula's terms, on made-up arrays.
namespace torusbench::testing {
namespace {

using codegen::Argument;
using codegen::Kernel;
using language::Term;

class VectorKernel {
public:
    static constexpr Index points = 256;
    static constexpr Index nproma = 12;
    static constexpr Range computed{5, 59}; ///< whole vertices of any location, and no whole vectors

    VectorKernel(const codegen::MeshProgram& program, const language::Loop& loop, const codegen::KernelChoice& choice,
                 Index levels)
        : kernel_(program, loop, choice), is_kfirst_(choice.variant->arrangement == Arrangement::kfirst),
          is_strided_(choice.variant->has_strides()), levels_(levels),
          period_(is_kfirst_ ? kinds_of(loop.location) : 1) {
        const RealTypes types(choice.precision);
        const bool in_blocks = choice.variant->arrangement == Arrangement::nproma;
        const Index lanes = is_kfirst_ ? 1 : in_blocks ? nproma : kernel::generated_vector_bytes() / bytes_of(types.wp);
        const auto layout = [&](Index rows) {
            return is_kfirst_ || in_blocks ? blocked_layout(points, rows, lanes) : ifirst_layout(points, rows, 4);
        };
        const auto entry = [&](const Argument& table, Index point, Index row) {
            const Index number =
                neighbour(position_in(kernel_.gathers, table.gather), point, in_blocks ? row / 2 : row);
            return !in_blocks ? number : row % 2 == 0 ? number % nproma : number / nproma;
        };
        std::vector<FieldShape> shapes;
        for (const Argument& argument : kernel_.arguments)
            shapes.push_back(
                {argument.type(program.program, choice),
                 argument.kind == Argument::Kind::field ? layout(levels)
                 : argument.is_table() ? layout(Index{in_blocks ? 2 : 1} * argument.gather.connectivity->slots)
                 : argument.kind == Argument::Kind::per_level ? kfirst_layout(argument.rows, levels)
                                                              : blocked_layout(points, argument.rows, lanes)});
        arena_ = std::make_unique<Arena>(shapes);

        for (std::size_t array = 0; array < shapes.size(); ++array)
            for (Index point = 0; point < shapes[array].layout.points; ++point)
                for (Index row = 0; row < shapes[array].layout.levels; ++row) {
                    const bool is_table = shapes[array].type == ValueType::int32;
                    const double value = is_table ? static_cast<double>(entry(kernel_.arguments[array], point, row))
                                                  : made_up(array, point, row);
                    FieldPoints(arena_->fields()[array], {&point, 1}).write(row, {&value, 1});
                }
    }

    [[nodiscard]] const std::string& source() const { return kernel_.sources[is_strided_ ? 1 : 0]; }

    void run(kernel::Function* function, bool streams) const {
        std::vector<void*> arrays;
        for (const FieldView& view : arena_->fields()) arrays.push_back(view.data);
        std::vector<Index> neighbours;
        for (Index point = computed.begin; point < computed.begin + period_; ++point)
            for (std::size_t gather = 0; gather < kernel_.gathers.size(); ++gather)
                for (int slot = 0; slot < kernel_.gathers[gather].connectivity->slots; ++slot)
                    neighbours.push_back(neighbour(gather, point, slot));
        const Index stride = arena_->fields().front().layout.level_stride;
        const kernel::Run run{computed.begin, computed.end, neighbours.data()};
        REQUIRE(function != nullptr);
        function(
            {arrays.data(), levels_, {stride, stride, stride}, nproma, streams, 64, nullptr, 0, 0, {}, 0, {}, nullptr},
            &run, 1);
    }

    /// The first value that is wrong, or was written though it is not in the run.
    [[nodiscard]] std::string mismatch(double tolerance) const {
        for (const auto& [variable, term] : kernel_.formula.stores)
            for (Index point = 0; point < computed.end + 20; ++point)
                for (Index level = 1; level + 1 < levels_; ++level) {
                    const std::size_t array = kernel_.position_of({Argument::Kind::field, variable});
                    const double wanted =
                        computed.contains(point) ? value_of(term, point, level) : made_up(array, point, level);
                    if (!(std::abs(at(array, point, level) - wanted) <= tolerance * (10 + std::abs(wanted))))
                        return fmt::format("{} instead of {} at point {}, level {}", at(array, point, level), wanted,
                                           point, level);
                }
        return {};
    }

    /// How many of the values that the run must read or write are not among these.
    [[nodiscard]] Index unseen_by(const Reported& reported) const {
        Index unseen = 0;
        on_read_ = [&](const FieldView& view, Index offset) {
            const Bytes bytes = bytes_of(view.type);
            const char* const value = view.as<char>() + offset * bytes;
            unseen += reported.cached(value, bytes) + reported.streamed(value, bytes) < bytes ? 1 : 0;
        };
        for (const auto& [variable, term] : kernel_.formula.stores)
            for (Index point = computed.begin; point < computed.end; ++point)
                for (Index level = 0; level < levels_; ++level) {
                    std::ignore = value_of(term, point, level);
                    std::ignore = at(kernel_.position_of({Argument::Kind::field, variable}), point, level);
                }
        on_read_ = nullptr;
        return unseen;
    }

private:
    template <class Item>
    static std::size_t position_in(const std::vector<Item>& items, const Item& item) {
        return std::ranges::find(items, item) - items.begin();
    }

    static double made_up(std::size_t array, Index point, Index row) {
        return static_cast<float>(Seeded(array).branch(row).uniform(point, 0.1, 0.6));
    }

    [[nodiscard]] Index neighbour(std::size_t gather, Index point, Index slot) const {
        const Index along = std::clamp<Index>(point - computed.begin, 0, computed.size());
        const Index step = is_kfirst_ ? kinds_of(kernel_.gathers[gather].connectivity->to) : 1;
        return 7 + along / period_ * step + along % period_ * 3 + slot * 5;
    }

    [[nodiscard]] double at(std::size_t array, Index point, Index row) const {
        const FieldView view = arena_->fields()[array];
        if (on_read_) on_read_(view, view.layout.offset(point, row));
        return FieldPoints(view, {&point, 1}).read(row).front();
    }

    [[nodiscard]] double value_of(int root, Index point, Index level) const {
        const language::Formula& formula = kernel_.formula;
        const std::size_t others = kernel_.position_of({Argument::Kind::coefficients});
        std::vector<double> values(formula.terms.size());
        for (const int n : formula.computed) {
            const Term& term = formula.terms[n];
            const auto used = term.used();
            const Connectivity* through = term.read.through;
            if (term.is_preset() && term.on_point) {
                const int array = contains(formula.coefficients[1], n) ? 1 : 0;
                values[n] = at(others + array, point, static_cast<Index>(position_in(formula.coefficients[array], n)));
            } else if (term.is_preset()) {
                values[n] =
                    at(others + 2, static_cast<Index>(position_in(formula.per_level, n)), term.on_level ? level : 0);
            } else if (term.is_load()) {
                values[n] = at(kernel_.position_of({Argument::Kind::field, term.read.variable}),
                               through == nullptr ? point
                                                  : neighbour(position_in(kernel_.gathers, codegen::Gather{through}),
                                                              point, term.slot),
                               level + term.read.levels_on());
            } else {
                values[n] = used.empty() ? term.number
                                         : apply(term.op, values[used.front()], values[used[used.size() / 2]],
                                                 values[used.back()]);
            }
        }
        return values[root];
    }

    Kernel kernel_;
    bool is_kfirst_;
    bool is_strided_;
    Index levels_;
    Index period_;
    std::unique_ptr<Arena> arena_;
    mutable std::function<void(const FieldView&, Index offset)> on_read_;
};

} // namespace

TEST_CASE("the generated kernels have the same vectors as the others") {
    CHECK(kernel::generated_vector_bytes() == vector_unit().width);
}

TEST_CASE("every vector kernel computes its formula for its run, and writes nothing else") {
    Index turn = 0;
    for (const codegen::BuiltInText& file : codegen::built_in_programs()) {
        const codegen::MeshProgram program = built_in_program(file);
        if (program.is_substep) continue; // not all of its kernels are built in
        for (const codegen::MeshVariant& variant : codegen::mesh_variants)
            for (const language::Nest& nest : program.schedule.nests)
                for (const language::Loop& loop : nest.loops) {
                    if (!variant.is_simd() || variant.is_fused || variant.access == codegen::Access::hybrid) continue;
                    const auto precision = static_cast<Precision>(++turn % 3);
                    const Index levels = std::array{3, 7, 16, 43, 5, 69, 48}[turn % 7];
                    CAPTURE(program.name, nest.stage, variant.name, precision, levels);
                    const VectorKernel kernel(program, loop, {&variant, precision}, levels);
                    kernel.run(kernel::find_built_in(codegen::digest_of(kernel.source())),
                               turn % 2 == 0 &&
                                   variant.arrangement != Arrangement::nproma); // these blocks are not aligned
                    CHECK(kernel.mismatch(precision == Precision::all_double ? 1e-13 : 1e-4) == "");
                }
    }
}

TEST_CASE("instrumented vector kernels report every value that they read and write") {
    auto compiler = codegen::Compiler::for_cpu(vector_unit().flags, "");
    compiler.instrument();
    const auto& files = codegen::built_in_programs();
    const codegen::MeshProgram program =
        built_in_program(*std::ranges::find(files, std::string_view("nabla4"), &codegen::BuiltInText::name));
    Index turn = 0;
    for (const codegen::MeshVariant& variant : codegen::mesh_variants) {
        if (!variant.is_simd() || variant.is_fused || variant.access == codegen::Access::hybrid) continue;
        const auto precision = static_cast<Precision>(++turn % 3);
        CAPTURE(variant.name, precision);
        const VectorKernel kernel(program, program.schedule.nests.front().loops.front(), {&variant, precision}, 43);
        const codegen::Library library(compiler.libraries_of({codegen::standalone(kernel.source(), variant)}).front());
        for (const bool streams : {false, variant.arrangement != Arrangement::nproma}) {
            const Reported reported;
            REQUIRE(kernel.unseen_by(reported) > 0);
            kernel.run(library.entry<kernel::Function>(), streams);
            CHECK(kernel.unseen_by(reported) == 0);
        }
    }
}

} // namespace torusbench::testing
