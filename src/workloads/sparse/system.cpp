#include "workloads/sparse/system.hpp"

#include <cmath>
#include <numbers>

namespace torusbench {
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

} // namespace torusbench
