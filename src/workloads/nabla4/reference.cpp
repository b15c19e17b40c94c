#include "workloads/nabla4/reference.hpp"

#include "workloads/batch.hpp"
#include "workloads/nabla4/variables.hpp"

#include <array>
#include <cmath>
#include <limits>

namespace torusbench::nabla4 {
namespace {

/// Ten roundings of half an epsilon can add up in the kernel, and as many in the reference.
constexpr double allowed_epsilons = 12;

struct Exact {
    double value;
    double terms; ///< the sum of the terms' sizes, which rounding errors scale with
};

/// nabla4 on a batch of edges, a level at a time.
class Reference {
public:
    Reference(const Variables& variables, const Inputs& inputs, const Domain& domain, const Batch& edges)
        : variables_(variables), inputs_(inputs), edges_(edges),
          inv_vert_vert_length_(inputs.read(variables.inv_vert_vert_length, 0, edges.ids)),
          inv_primal_edge_length_(inputs.read(variables.inv_primal_edge_length, 0, edges.ids)) {
        for (int slot = 0; slot < 4; ++slot) {
            normal_v1_[slot] = inputs.read(variables.primal_normal_vert_v1, slot, edges.ids);
            normal_v2_[slot] = inputs.read(variables.primal_normal_vert_v2, slot, edges.ids);
        }
        for (const Site& edge : edges.sites) {
            const Diamond& diamond = diamonds_.emplace_back(domain.diamond(edge));
            vertices_.insert(vertices_.end(), diamond.begin(), diamond.end());
        }
        std::ranges::sort(vertices_);
        vertices_.erase(std::unique(vertices_.begin(), vertices_.end()), vertices_.end());
        for (Diamond& diamond : diamonds_)
            for (Index& vertex : diamond) vertex = std::ranges::lower_bound(vertices_, vertex) - vertices_.begin();
    }

    [[nodiscard]] std::vector<Exact> at_level(Index level) const {
        const auto u_vert = inputs_.read(variables_.u_vert, level, vertices_);
        const auto v_vert = inputs_.read(variables_.v_vert, level, vertices_);
        const auto z_nabla2_e = inputs_.read(variables_.z_nabla2_e, level, edges_.ids);
        std::vector<Exact> results(diamonds_.size());
        for (std::size_t edge = 0; edge < results.size(); ++edge) {
            Exact sum{0, 0};
            for (int slot = 0; slot < 4; ++slot) {
                const double inv_length = slot < 2 ? inv_primal_edge_length_[edge] : inv_vert_vert_length_[edge];
                const double u = u_vert[diamonds_[edge][slot]] * normal_v1_[slot][edge];
                const double v = v_vert[diamonds_[edge][slot]] * normal_v2_[slot][edge];
                const double weight = 4 * inv_length * inv_length;
                sum.value += weight * (u + v - z_nabla2_e[edge]);
                sum.terms += weight * (std::abs(u) + std::abs(v) + std::abs(z_nabla2_e[edge]));
            }
            results[edge] = sum;
        }
        return results;
    }

private:
    const Variables& variables_;
    const Inputs& inputs_;
    const Batch& edges_;
    std::vector<double> inv_vert_vert_length_;
    std::vector<double> inv_primal_edge_length_;
    std::array<std::vector<double>, 4> normal_v1_;
    std::array<std::vector<double>, 4> normal_v2_;
    std::vector<Index> vertices_;   ///< global ids, ascending
    std::vector<Diamond> diamonds_; ///< positions in `vertices_`
};

/// Of the narrowest type that took part in making the field file's output, or in repeating it here.
double epsilon_with_file(const Variables& variables, const Inputs& inputs) {
    auto all = variables.inputs();
    all.push_back(variables.z_nabla4_e2);
    double epsilon = epsilon_of(variables.vp);
    for (const Variable& variable : all)
        epsilon = std::max(epsilon, epsilon_of(inputs.type_in_file(variable).value_or(ValueType::float64)));
    return epsilon;
}

} // namespace

Verdict compare_with_reference(const Problem& problem, const Domain& domain, const FieldView& output,
                               const Numbering& edges) {
    const Variables variables(problem.precision);
    const Inputs inputs(problem, domain);
    const bool file_has_output = inputs.type_in_file(variables.z_nabla4_e2).has_value();
    const double of_terms = allowed_epsilons * epsilon_of(variables.wp);
    const double of_terms_with_file = allowed_epsilons * epsilon_with_file(variables, inputs);
    const double of_value = epsilon_of(variables.vp);
    const double underflow =
        variables.vp == ValueType::float32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();

    Verdict verdict;
    for (const Range range : domain.batches(Location::edge)) {
        const Batch batch(domain, Location::edge, range);
        const Reference reference(variables, inputs, domain, batch);
        const FieldPoints computed(output, batch.points(edges));
        for (Index level = 0; level < problem.levels; ++level) {
            const auto values = computed.read(level);
            const auto exact = reference.at_level(level);
            const auto in_file = file_has_output ? inputs.expected(variables.z_nabla4_e2, level, batch.ids)
                                                 : std::vector<std::optional<double>>{};
            const auto agrees = [&](std::size_t n, double wanted, double relative) {
                // Written so that NaN fails.
                return std::abs(values[n] - wanted) <=
                       relative * exact[n].terms + of_value * std::abs(exact[n].value) + underflow;
            };
            const auto mismatch = [&](std::size_t n, double wanted, const std::string& source,
                                      const char* remedy = "") {
                return Verdict{fmt::format("z_nabla4_e2 at edge {}, level {} (both from 0) is {}, but {} has {}{}",
                                           batch.ids[n], level, values[n], source, wanted, remedy)};
            };
            double checksum = 0;
            for (std::size_t n = 0; n < values.size(); ++n) {
                if (!std::isfinite(values[n]) || !agrees(n, exact[n].value, of_terms))
                    return mismatch(n, exact[n].value, "the reference");
                const bool is_expected = file_has_output && in_file[n];
                if (is_expected && !agrees(n, *in_file[n], of_terms_with_file))
                    return mismatch(n, *in_file[n], "field file '" + problem.field_file + "'",
                                    ". The reference agrees with the variant, so check that the file was made on this "
                                    "grid, and in the precision that it stores");
                verdict.met_in_file += is_expected && domain.is_original() ? 1 : 0;
                const double error = std::abs(values[n] - exact[n].value);
                const double scale = exact[n].terms + underflow;
                if (error > verdict.max_error * scale) verdict.max_error = error / scale;
                checksum += std::abs(values[n]);
            }
            if (domain.is_original()) verdict.checksum += checksum;
        }
    }
    return verdict;
}

} // namespace torusbench::nabla4
