#pragma once

#include "domain/domain.hpp"
#include "kernels/kernel.hpp"
#include "workloads/storage.hpp"

#include <memory>
#include <vector>

namespace torusbench::nabla4 {

/// All that decides what an instance holds and runs.
struct Setup {
    static constexpr Index halo_depth = 1;

    /// The places of the fields in `shapes`.
    enum Field { u_vert, v_vert, z_nabla2_e, z_nabla4_e2, coefficients, e2c2v };

    Problem problem;
    std::shared_ptr<const Domain> domain;
    Storage storage;
    Access access = Access::table;
    bool folded = false;
    StencilKernel kernel = nullptr;
    Extent block = {}; ///< of the cache blocks; 0 for none in that direction
    Bytes prefetch = 0;

    [[nodiscard]] Numbering vertices() const {
        return storage.numbering(domain->extent(), Location::vertex, halo_depth);
    }
    [[nodiscard]] Numbering edges() const { return storage.numbering(domain->extent(), Location::edge, 0); }

    [[nodiscard]] std::vector<FieldShape> shapes() const;
    [[nodiscard]] Traffic traffic() const;
};

} // namespace torusbench::nabla4
