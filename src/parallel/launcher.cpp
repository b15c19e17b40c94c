#include "parallel/launcher.hpp"

#include "core/text.hpp"
#include "parallel/mpi.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <utility>

namespace torusbench {

Launch Launch::from_environment() {
    // mpirun comes first: inside an allocation, Slurm's variables describe mpirun's daemons.
    constexpr std::array<std::pair<const char*, const char*>, 3> launchers{
        {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
         {"PMI_SIZE", "PMI_RANK"},
         {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}};
    const auto number = [](const char* name) {
        return static_cast<int>(std::strtol(environment(name).value_or("0").c_str(), nullptr, 10));
    };
    for (const auto& [size, rank] : launchers)
        if (number(size) > 0) return {size, number(size), number(rank)};
    return {};
}

std::optional<std::string> Launch::mismatch(int mpi_size) const {
    if (mpi_size > 1 || size == 1) return std::nullopt;
    return fmt::format("the launcher started {} tasks ({}), but MPI sees each as a run of its own: the launcher "
                       "does not match {}. Use that library's mpirun, or `srun --mpi=pmix` (`srun --mpi=list` "
                       "shows the choices)",
                       size, variable, mpi_library_version());
}

} // namespace torusbench
