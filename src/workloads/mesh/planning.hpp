#pragma once

#include "mesh/ordering.hpp"
#include "workloads/mesh/setup.hpp"

// The steps by which workload.cpp plans a case.
namespace torusbench::workloads::on_mesh {

using codegen::Tables;

// parameters.cpp: what a variant takes, and what it refuses.

constexpr auto tables_parameter = "tables";
constexpr auto fuse_parameter = "fuse";
constexpr auto between_exchanges = "between-exchanges";

std::vector<Parameter> parameters_of(const MeshVariant& variant, const MeshProgram& program);
bool is_set_to(const Case& wanted, const std::string& name, const Value& value);
Tables tables_in(const Case& wanted);
PointOrder usual_order(const MeshVariant& variant, bool has_tiles);
/// The reads of a nest that `tables=chased` follows.
std::vector<mesh::Chain> chains_in(const language::Nest& nest);

/// Whether a fused case computes into one deep halo, in the place of the program's exchanges.
bool fuses_all(const Case& wanted, const MeshProgram& program);

/// The same on all ranks.
std::optional<harness::Refusal> refusal_of(const MeshVariant& variant, const Case& wanted, const mesh::Domain& domain);
std::optional<std::string> why_not_with(Tables tables, const MeshVariant& variant, const MeshProgram& program,
                                        const mesh::Domain& domain);
std::optional<std::string> why_no_gtfn();

// footprint.cpp: a case's bytes, and the tuning that follows from them.

/// Without `presence`, all points have values.
Traffic traffic_of(const MeshProgram& program, const Problem& problem, const Counts& computed,
                   const Presence* presence = nullptr);
/// Of the arrays that only pass values on, without their halos. Or what rings have for each vertex of a row.
Bytes intermediate_bytes(const Setup& setup, bool per_vertex_of_a_ring = false);
/// Decides the parameters of a `-simd` variant, in both. They depend on the layout and never on the access, so that a
/// table variant and its strided partner get the same. Collective, so that `auto` means the same on all ranks.
std::optional<harness::Refusal> choose_tuning(const machine::Job& job, Setup& setup, harness::Plan& plan);
/// Sets the plan's memory, unless the arrays are past a limit.
std::optional<harness::Refusal> measure_memory(const Setup& setup, harness::Plan& plan);

} // namespace torusbench::workloads::on_mesh
