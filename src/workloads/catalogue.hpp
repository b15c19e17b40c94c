#pragma once

#include "halo/strategies.hpp"
#include "harness/workload.hpp"

#include <deque>

namespace torusbench::workloads {

struct MeshResources;

/// The built-in workloads, and the programs that have been read from files.
class Catalogue {
public:
    explicit Catalogue(const halo::Strategies& strategies);

    /// nabla4 comes first.
    [[nodiscard]] const std::deque<harness::Workload>& workloads() const { return workloads_; }
    /// Whether `find` takes this for a path: it has a dot or a slash.
    [[nodiscard]] static bool is_path(const std::string& name) { return name.find_first_of("./") != std::string::npos; }
    /// By its name in any letter case, or from its file. Collective.
    const harness::Workload& find(const machine::Communicator& ranks, const std::string& name);

    /// The workload's name and the precision that a kernel file was written for. Collective.
    std::pair<std::string, Precision> origin_of(const machine::Communicator& ranks, const std::string& path);
    /// Makes the file a variant of the one of `chosen` that it is for. Collective.
    void add_kernel(const machine::Job& job, const std::string& path,
                    const std::vector<const harness::Workload*>& chosen);

private:
    std::shared_ptr<MeshResources> resources_;
    std::deque<harness::Workload> workloads_;
    Names built_in_;
};

} // namespace torusbench::workloads
