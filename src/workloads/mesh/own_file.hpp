#pragma once

#include "codegen/compiler.hpp"
#include "codegen/kernel_file.hpp"
#include "codegen/prelude/arguments.hpp"
#include "harness/workload.hpp"

namespace torusbench::workloads::on_mesh {

/// A user's kernel file.
class OwnKernel {
public:
    /// While one lives, a crash or an exit of this process is put down to its kernel, if it has one.
    class Running {
    public:
        explicit Running(const OwnKernel* kernel);
        Running(const Running&) = delete;
        Running& operator=(const Running&) = delete;
        ~Running();

    private:
        const OwnKernel* kernel_;
    };

    /// Reads its header. Collective, like `compile`.
    OwnKernel(const machine::Communicator& ranks, std::string own_path);
    void compile(const machine::Job& job);

    /// Its origin's, with the header's values as their defaults.
    [[nodiscard]] std::vector<Parameter> parameters_from(std::vector<Parameter> of_origin);
    [[nodiscard]] std::optional<harness::Refusal> refusal_of(const Case& wanted) const;
    /// By `Entry`. Throws unless it has those that the routine needs; the others are null.
    [[nodiscard]] std::array<kernel::Function*, 3> entries_of(std::size_t nest, const codegen::Kernel& routine) const;
    /// Before its first call. With `starts_threads` its OpenMP gets all of the rank's, and else none.
    void get_ready(int threads, bool starts_threads) const;

    std::string path;
    std::string name; ///< as a variant
    codegen::KernelHeader header;
    std::string command; ///< that compiled it
    std::string digest;  ///< of its text and that command

private:
    Values fixed_;
    std::string blame_; ///< ready for a signal handler
    std::unique_ptr<codegen::Library> library_;
};

} // namespace torusbench::workloads::on_mesh
