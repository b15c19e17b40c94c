#include "halo/strategies.hpp"

#include "base/case.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

#include <cctype>

namespace torusbench::halo {

NamedStrategy set_up_strategy() { return {"isend", "nonblocking sends and receives", make_isend}; }

Names halo_names(const Strategies& strategies) {
    Names names = names_of(strategies);
    names.insert(names.begin(), no_halo);
    return names;
}

Strategies halo_strategies(const Strategies& others) {
    Strategies all{{icon_halo, "what ICON does today: one blocking call, with levels fastest in the buffer", make_icon},
                   {"sendrecv", "a blocking MPI_Sendrecv with one neighbour after the other", make_sendrecv},
                   set_up_strategy(),
                   {"persistent", "requests that are made once and restarted", make_persistent},
                   {"datatype", "derived datatypes over the fields, without packing", make_datatype},
                   {"neighbor", "one collective on a graph communicator", make_neighbor},
                   {"rma", "one-sided puts into the neighbours' windows", make_rma},
                   {"shared", "shared memory within a node, and messages between nodes", make_shared_memory}};
    if (const auto persistent = persistent_neighbor_strategy()) all.push_back(*persistent);
    for (const NamedStrategy& other : others) {
        const auto plain = [](unsigned char letter) {
            return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
        };
        const auto is_taken = [&](const NamedStrategy& earlier) { return same_name(earlier.name, other.name); };
        if (other.name.empty() || !std::ranges::all_of(other.name, plain) || same_name(other.name, no_halo) ||
            std::ranges::any_of(all, is_taken))
            throw bad_input("a halo strategy cannot be called '{}'. Choose a new name of letters, digits, - and _",
                            other.name);
        all.push_back(other);
    }
    return all;
}

NamedStrategy strategy_of(const Case& wanted, const Strategies& strategies) {
    if (!wanted.times_halo()) return set_up_strategy();
    return strategies[find_name(wanted.halo, names_of(strategies), "halo strategy")];
}

} // namespace torusbench::halo
