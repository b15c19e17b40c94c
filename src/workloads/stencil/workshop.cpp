#include "workloads/stencil/workshop.hpp"

#include "kernels/kernel.hpp"
#include "parallel/stop.hpp"
#include "stencil/text.hpp"

namespace torusbench {

std::shared_ptr<const stencil::Tree> Workshop::tree_of(const Job& job, const std::string& name) {
    auto& tree = trees_[name];
    if (tree) return tree;
    std::string text;
    job.world.on_root([&] { text = stencil::text_of(name); });
    job.world.broadcast(text);
    job.world.together([&] { tree = std::make_shared<const stencil::Tree>(stencil::parse(text, name)); });
    return tree;
}

const std::string& Workshop::compiler(const Job& job) {
    if (!command_.empty()) return command_;
    const VectorUnit unit = vector_unit();
    std::string first_cpu = job.cpu_model;
    job.world.broadcast(first_cpu);
    job.world.together([&] {
        if (unit.arch == "native" && job.cpu_model != first_cpu)
            throw failure("stencils are compiled for rank 0's {}, but rank {} has {}. Use nodes of one type, or build "
                          "with a TORUSBENCH_ARCH that all can run",
                          first_cpu, job.world.rank(), job.cpu_model);
        if (!job.world.is_root()) return;
        compiler_ = std::make_unique<stencil::Compiler>(unit.flags, job.cpu_model);
    });
    if (compiler_) command_ = compiler_->command();
    job.world.broadcast(command_);
    return command_;
}

const std::string& Workshop::library_of(const Job& job, const stencil::Design& design) {
    const std::string source = source_of(design) + entry_of(design);
    std::string& library = libraries_[source];
    if (!library.empty()) return library;
    compiler(job);
    try {
        job.world.on_root([&] { library = compiler_->library_of(source); });
    } catch (const SharedError&) {
        stop_if_signalled(job.world); // which has then ended the compiler too
        throw;
    }
    job.world.broadcast(library);
    return library;
}

} // namespace torusbench
