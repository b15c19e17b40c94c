#include "workloads/mesh/comparison.hpp"

#include <cmath>
#include <limits>

namespace torusbench {
namespace {

/// In a stage, ten roundings of half an epsilon can add up in the kernel, and as many in the reference.
constexpr double epsilons_per_stage = 12;

/// How far an output may lie from what is wanted.
struct Tolerance {
    double of_terms = 0;
    double of_terms_with_file = 0;
    double of_value = 0;
    double underflow = 0;

    Tolerance(const Recipe& recipe, const Inputs& inputs) {
        const ValueType stored = recipe.outputs().front().type;
        double narrowest = 0; // of the types that took part in making the field file's outputs, or in repeating them
        for (const Stage& stage : recipe.stages) {
            const double of_outputs = epsilon_of(stage.outputs.front().type);
            of_terms += epsilons_per_stage * epsilon_of(stage.coefficients.front().type);
            if (&stage != &recipe.stages.back()) of_terms += of_outputs;
            narrowest = std::max(narrowest, of_outputs);
        }
        for (const Variables& variables : {recipe.inputs(), recipe.outputs()})
            for (const Variable& variable : variables)
                narrowest = std::max({narrowest, epsilon_of(variable.type),
                                      epsilon_of(inputs.type_in_file(variable).value_or(ValueType::float64))});
        of_terms_with_file = epsilons_per_stage * static_cast<double>(recipe.stages.size()) * narrowest;
        of_value = epsilon_of(stored);
        underflow =
            stored == ValueType::float32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
    }

    /// Written so that NaN fails.
    [[nodiscard]] bool allows(double error, const Exact& exact, double relative) const {
        return error <= relative * exact.terms + of_value * std::abs(exact.value) + underflow;
    }
};

class Comparison {
public:
    Comparison(const Recipe& recipe, const Problem& problem, const Inputs& inputs)
        : problem_(problem), inputs_(inputs), tolerance_(recipe, inputs) {}

    /// Adds one row to the verdict, up to its first wrong value.
    void add(const Variable& output, Index level, const Ids& ids, const std::vector<double>& values, const Row& exact) {
        const auto in_file =
            inputs_.type_in_file(output) ? inputs_.expected(output, level, ids) : std::vector<std::optional<double>>{};
        const auto fail = [&](std::size_t n, double wanted, const std::string& source, const char* remedy = "") {
            verdict.mismatch = fmt::format("{} at {} {}, level {} (both from 0) is {}, but {} has {}{}", output.name,
                                           name_of(output.location), ids[n], level, values[n], source, wanted, remedy);
        };
        double checksum = 0;
        for (std::size_t n = 0; n < values.size(); ++n) {
            const double error = std::abs(values[n] - exact[n].value);
            if (!std::isfinite(values[n]) || !tolerance_.allows(error, exact[n], tolerance_.of_terms))
                return fail(n, exact[n].value, "the reference");
            if (const auto expected = in_file.empty() ? std::nullopt : in_file[n]) {
                if (!tolerance_.allows(std::abs(values[n] - *expected), exact[n], tolerance_.of_terms_with_file))
                    return fail(n, *expected, "field file '" + problem_.field_file + "'",
                                ". The reference agrees with the variant, so check that the file was made on this "
                                "grid, and in the precision that it stores");
                ++verdict.met_in_file;
            }
            const double scale = exact[n].terms + tolerance_.underflow;
            if (error > verdict.max_error * scale) verdict.max_error = error / scale;
            checksum += std::abs(values[n]);
        }
        verdict.checksum += checksum;
    }

    Verdict verdict;

private:
    const Problem& problem_;
    const Inputs& inputs_;
    Tolerance tolerance_;
};

} // namespace

Verdict compare_with_reference(const Setup& setup, const Fields& fields) {
    const Domain& domain = *setup.domain;
    const Variables& outputs = setup.recipe.outputs();
    const Inputs inputs(setup.wanted.problem, domain);
    Comparison comparison(setup.recipe, setup.wanted.problem, inputs);
    fields.mesh().for_each_batch(outputs.front().location, Mesh::Batches::compact, [&](const Batch& batch) {
        if (comparison.verdict.mismatch) return;
        const LevelReference reference = setup.recipe.reference(inputs, domain, batch.ids);
        std::vector<FieldPoints> computed;
        for (const Variable& output : outputs) computed.emplace_back(fields[output], batch.numbers);
        for (Index level = 0; level < setup.levels(); ++level) {
            const auto exact = reference(level);
            for (std::size_t n = 0; n < outputs.size(); ++n) {
                comparison.add(outputs[n], level, batch.ids, computed[n].read(level), exact[n]);
                if (comparison.verdict.mismatch) return;
            }
        }
    });
    if (comparison.verdict.mismatch) return comparison.verdict;
    return domain.is_original() ? comparison.verdict : Verdict{std::nullopt, comparison.verdict.max_error};
}

} // namespace torusbench
