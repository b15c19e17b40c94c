#pragma once

#include "core/arena.hpp"
#include "wavefront/wavefront.hpp"
#include "workloads/advection/setup.hpp"

#include <memory>

namespace torusbench {

/// A way to store a rank's points and to step them.
class Stepper {
public:
    Stepper() = default;
    Stepper(const Stepper&) = delete;
    Stepper& operator=(const Stepper&) = delete;
    virtual ~Stepper() = default;

    [[nodiscard]] virtual Range rows_of(int thread) const = 0;
    [[nodiscard]] virtual double& at(Index x, Index y) const = 0;

    /// Whether the last of the steps changed a point of this rank by the tolerance or more.
    virtual bool advance(Index steps) = 0;
};

/// What a stepper works with. It outlives the stepper.
struct StepperParts {
    const AdvectionSetup& setup;
    const Arena& arena;
    Wavefront& wavefront;
    int threads;
};

/// For the plain loops.
std::vector<FieldShape> row_major_shapes(const AdvectionSetup& setup);
std::unique_ptr<Stepper> row_major_stepper(const StepperParts& parts);

std::vector<FieldShape> block_major_shapes(const AdvectionSetup& setup);
std::unique_ptr<Stepper> block_major_stepper(const StepperParts& parts);

} // namespace torusbench
