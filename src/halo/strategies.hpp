#pragma once

#include "base/case.hpp"
#include "base/text.hpp"

#include <torusbench/torusbench.hpp>

#include <optional>
#include <vector>

namespace torusbench::halo {

using Strategies = std::vector<NamedStrategy>;

/// The built-in strategies, and then `others`, whose names must be new and fit on a command line.
Strategies halo_strategies(const Strategies& others = {});

/// What `--halo` takes.
Names halo_names(const Strategies& strategies);

/// For exchanges that are not timed.
NamedStrategy set_up_strategy();

std::unique_ptr<HaloStrategy> make_icon(Halo& halo);
std::unique_ptr<HaloStrategy> make_sendrecv(Halo& halo);
std::unique_ptr<HaloStrategy> make_isend(Halo& halo);
std::unique_ptr<HaloStrategy> make_persistent(Halo& halo);
std::unique_ptr<HaloStrategy> make_datatype(Halo& halo);
std::unique_ptr<HaloStrategy> make_neighbor(Halo& halo);
/// Nothing unless the MPI library has persistent neighbourhood collectives.
std::optional<NamedStrategy> persistent_neighbor_strategy();
std::unique_ptr<HaloStrategy> make_rma(Halo& halo);
std::unique_ptr<HaloStrategy> make_shared_memory(Halo& halo);

/// As if each `ranks_per_node` consecutive ranks were a node of their own, which lets one node test both paths.
std::unique_ptr<HaloStrategy> make_shared_in_groups(Halo& halo, int ranks_per_node);

/// The one that a case times, or `set_up_strategy` if it times none.
NamedStrategy strategy_of(const Case& wanted, const Strategies& strategies);

} // namespace torusbench::halo
