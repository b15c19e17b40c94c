#pragma once

#include "codegen/kernel.hpp"
#include "halo/strategies.hpp"
#include "harness/workload.hpp"
#include "mesh/domain/domain.hpp"
#include "mesh/files/field_reader.hpp"
#include "workloads/compile_cache.hpp"
#include "workloads/mesh/own_file.hpp"

namespace torusbench::workloads {

/// What all mesh programs of a run share.
struct MeshResources {
    halo::Strategies strategies;
    mesh::Domains domains = {};
    mesh::FieldReaders files = {};
    CompileCache libraries = {};
    std::map<std::string, std::shared_ptr<on_mesh::OwnKernel>> own_kernels = {}; ///< by path

    /// Reads it once. Collective.
    const std::shared_ptr<on_mesh::OwnKernel>& own_kernel(const machine::Communicator& ranks, const std::string& path) {
        auto& known = own_kernels[path];
        if (!known) known = std::make_shared<on_mesh::OwnKernel>(ranks, path);
        return known;
    }
};

/// A workload with the variants that suit the program. One of several stages times its exchanges unless told not to.
harness::Workload mesh_workload(codegen::MeshProgram program, const std::string& summary,
                                std::shared_ptr<MeshResources> resources);

harness::Workload halo_workload(const halo::Strategies& strategies);

harness::Workload stencil_workload(const halo::Strategies& strategies);

/// The sparse product of an implicit Runge-Kutta step on the grid's vertices, in three formats.
harness::Workload spmv_workload(const halo::Strategies& strategies);

harness::Workload advection_workload();

harness::Workload sweep_workload();

} // namespace torusbench::workloads
