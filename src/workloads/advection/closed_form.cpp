#include "workloads/advection/closed_form.hpp"

#include "kernels/denormals.hpp"

#include <cmath>
#include <numbers>
#include <vector>

namespace torusbench {
namespace {

/// The chance of so many heads.
double chance_of(Index heads, Index tosses) {
    if (heads < 0 || heads > tosses) return 0;
    // The logarithms are large and cancel, hence their type.
    const auto log_factorial = [](Index n) { return std::lgamma(static_cast<long double>(n + 1)); };
    return static_cast<double>(std::exp(log_factorial(tosses) - log_factorial(heads) - log_factorial(tosses - heads) -
                                        static_cast<long double>(tosses) * std::numbers::ln2_v<long double>));
}

double chance_of_moves(Solver solver, Index moves, Index steps) {
    return solver == Solver::jacobi ? chance_of(moves, steps) : chance_of(moves, moves + steps - 1) / 2;
}

/// That the move after `moves` is made in this step.
double chance_of_next_move(Solver solver, Index moves, Index step) {
    return chance_of(moves, step - 1 + (solver == Solver::jacobi ? 0 : moves)) / 2;
}

} // namespace

Index steps_to_converge(Solver solver, Index width, Index height) {
    // The far corner settles last. Its walk ends on the move after `moves` with these chances.
    std::vector<std::pair<Index, double>> endings;
    double mean_moves = 0;
    for (Index moves = 0; moves < width + height - 1; ++moves) {
        const double chance = (chance_of(width - 1, moves) + chance_of(height - 1, moves)) / 2;
        constexpr double negligible = 1e-25;
        if (chance > negligible) endings.emplace_back(moves, chance);
        mean_moves += chance * static_cast<double>(moves + 1);
    }
    const auto change_in = [&](Index step) {
        double change = 0;
        for (const auto& [moves, chance] : endings) change += chance * chance_of_next_move(solver, moves, step);
        return change;
    };
    auto moving = static_cast<Index>(mean_moves * (solver == Solver::jacobi ? 2 : 1));
    Index settled = 2 * moving + 100;
    while (settled - moving > 1) {
        const Index middle = (moving + settled) / 2;
        (change_in(middle) >= advection_tolerance ? moving : settled) = middle;
    }
    return settled;
}

void for_each_solved_diagonal(Solver solver, Index width, Index height, Index steps,
                              const std::function<void(Index, std::span<const double>)>& visit) {
    // A walk from x, y is still inside if it made up to x + y moves, with up to x of them left and up to y of them up.
    // It cannot exceed both, so the chances add: of few enough left, of few enough up, less that of either.
    const FlushedDenormals flushed;
    const Index side = std::max(width, height);
    std::vector<double> of_few_enough(side, 1); // after exactly `moves` moves
    std::vector<double> so_far(side);           // and after up to as many
    double of_either = 0;
    std::vector<double> values(height);
    for (Index moves = 0; moves < width + height - 1; ++moves) {
        const double chance = chance_of_moves(solver, moves, steps);
        of_either += chance;
        for (Index n = side - 1; n >= 0; --n) {
            so_far[n] += chance * of_few_enough[n];
            of_few_enough[n] = (of_few_enough[n] + (n > 0 ? of_few_enough[n - 1] : 0)) / 2;
        }
        for (Index y = std::max<Index>(0, moves + 1 - width); y < std::min(height, moves + 1); ++y)
            values[y] = 1 - (so_far[moves - y] + so_far[y] - of_either);
        visit(moves, values);
    }
}

} // namespace torusbench
