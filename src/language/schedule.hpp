#pragma once

#include "language/formula.hpp"
#include "mesh/region.hpp"

#include <map>
#include <set>

namespace torusbench::language {

/// A stage's loops at one location. They go through each cache block in turn.
struct Nest {
    std::size_t stage = 0;
    Location location = Location::vertex;
    std::vector<Loop> loops;
};

/// The loops of a mesh program, without all that no output needs.
struct Schedule {
    Names stages;
    std::vector<Nest> nests;                         ///< by stage
    std::vector<std::size_t> inputs;                 ///< those that are read
    std::map<std::size_t, std::set<int>> slots_read; ///< of each of them
    /// Intermediates that take the array of an earlier one.
    std::map<std::size_t, std::size_t> reused;
};

Schedule schedule_of(const Program& program);

/// Fields at one location whose halos are filled together.
struct HaloNeed {
    std::size_t region;
    std::vector<std::size_t> variables;
};

enum class Exchanging {
    in_each_call, ///< where the program says, or else all that is gathered
    once,         ///< the same, before the calls
    only_inputs   ///< before the first stage; all else is computed into the halo
};

/// What a decomposition asks of a program's halos.
struct HaloRules {
    Index least_depth = 0;         ///< of an exchange, however little of it is read
    bool has_absent_ranks = false; ///< whose values are filled in once, so that no loop may overwrite them
};

/// Where each nest computes and each field is needed, from walking the reads backwards.
struct Extents {
    mesh::Regions regions;
    std::vector<std::size_t> of_nest;
    std::map<std::size_t, std::size_t> of_field; ///< for those that some other nest loads or that are exchanged
    std::vector<std::vector<HaloNeed>> before;   ///< by stage
    std::vector<std::vector<HaloNeed>> after;

    [[nodiscard]] bool exchanges_result(std::size_t variable) const;
};

Extents extents_of(const Program& program, const Schedule& schedule, Exchanging exchanging,
                   const HaloRules& rules = {});

} // namespace torusbench::language
