#include "workloads/compile_cache.hpp"

#include "machine/activity.hpp"
#include "machine/vector_unit.hpp"

#include <set>

namespace torusbench::workloads {

void CompileCache::require_one_cpu(const machine::Job& job) {
    std::string first_cpu = job.cpu_model;
    job.world.broadcast(first_cpu);
    job.world.together([&] {
        if (machine::vector_unit().arch == "native" && job.cpu_model != first_cpu)
            throw failure("stencils are compiled for rank 0's {}, but rank {} has {}. Use nodes of one type, or build "
                          "with a TORUSBENCH_ARCH that all can run",
                          first_cpu, job.world.rank(), job.cpu_model);
    });
}

const std::string& CompileCache::command(const machine::Job& job, const std::string& gpu) {
    Target& target = targets_[gpu];
    if (!target.command.empty()) return target.command;
    require_one_cpu(job);
    job.world.on_root([&] {
        target.compiler = gpu.empty() ? codegen::Compiler::for_cpu(machine::vector_unit().flags, job.cpu_model)
                                      : codegen::Compiler::for_gpu(gpu);
        if (job.is_simulated && gpu.empty()) target.compiler->instrument();
    });
    if (target.compiler) target.command = target.compiler->command();
    job.world.broadcast(target.command);
    return target.command;
}

std::shared_ptr<const codegen::Library> CompileCache::library_of(const machine::Job& job, const std::string& source,
                                                                 const std::string& gpu) {
    Target& target = targets_[gpu];
    Compiled& compiled = target.libraries[source];
    if (compiled.bytes.empty()) {
        command(job, gpu);
        Names sources;
        for (const auto& [waiting, own] : target.libraries)
            if (own.bytes.empty()) sources.push_back(waiting);
        // The other ranks of this node only wait.
        std::set<int> cpus;
        for (const Place& place : job.places)
            if (place.node == 0) std::ranges::copy(numbers_in(place.cpus), std::inserter(cpus, cpus.end()));
        Names libraries(sources.size());
        try {
            const machine::Activity activity(job.world, "compiling " + counted(std::ssize(sources), "kernel"));
            job.world.on_root([&] {
                libraries = target.compiler.value().libraries_of(sources, {cpus.begin(), cpus.end()});
            });
        } catch (const machine::SharedError&) {
            machine::stop_if_signalled(job.world); // which has then ended the compiler too
            throw;
        }
        for (std::size_t n = 0; n < sources.size(); ++n) {
            job.world.broadcast(libraries[n]);
            target.libraries[sources[n]].bytes = std::move(libraries[n]);
        }
    }
    auto library = compiled.loaded.lock();
    job.world.together([&] {
        if (!library) compiled.loaded = library = std::make_shared<const codegen::Library>(compiled.bytes);
    });
    return library;
}

} // namespace torusbench::workloads
