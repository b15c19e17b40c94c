#include "workloads/catalogue.hpp"

#include "workloads/built_in.hpp"

#include <filesystem>

namespace torusbench::workloads {

Catalogue::Catalogue(const halo::Strategies& strategies)
    : resources_(std::make_shared<MeshResources>(MeshResources{strategies})) {
    for (const codegen::BuiltInText& file : codegen::built_in_programs()) {
        const std::string summary = split(file.text, '\n').front().substr(2); // its first line is a comment
        workloads_.push_back(mesh_workload(built_in_program(file), summary, resources_));
    }
    std::stable_partition(workloads_.begin(), workloads_.end(),
                          [](const harness::Workload& any) { return any.name == "nabla4"; });
    workloads_.insert(workloads_.end(), {halo_workload(strategies), spmv_workload(strategies),
                                         stencil_workload(strategies), advection_workload(), sweep_workload()});
    built_in_ = names_of(workloads_);
}

const harness::Workload& Catalogue::find(const machine::Communicator& ranks, const std::string& name) {
    if (!is_path(name))
        return workloads_[ranks.made_together([&] {
            if (!contains(built_in_, lower_case(name)) && std::filesystem::is_regular_file(name))
                throw bad_input("unknown workload '{0}'. For the file of that name, write ./{0}", name);
            return find_name(name, built_in_, "workload");
        })];
    if (const auto known = std::ranges::find(workloads_, name, &harness::Workload::file); known != workloads_.end())
        return *known;
    std::string text;
    ranks.on_root([&] { text = language::text_of(name, built_in_); });
    ranks.broadcast(text);
    ranks.together([&] {
        workloads_.push_back(mesh_workload({std::filesystem::path(name).stem(), text, name}, "", resources_));
    });
    workloads_.back().file = name;
    return workloads_.back();
}

std::pair<std::string, Precision> Catalogue::origin_of(const machine::Communicator& ranks, const std::string& path) {
    const codegen::KernelHeader& header = resources_->own_kernel(ranks, path)->header;
    return {header.workload, header.precision};
}

void Catalogue::add_kernel(const machine::Job& job, const std::string& path,
                           const std::vector<const harness::Workload*>& chosen) {
    const on_mesh::OwnKernel& kernel = *resources_->own_kernel(job.world, path);
    const auto workload = std::ranges::find_if(workloads_, [&](const harness::Workload& any) {
        return any.variant_in && contains(chosen, &any) &&
               (chosen.size() == 1 || codegen::plain_name(any.name) == kernel.header.workload);
    });
    job.world.together([&] {
        if (workload == workloads_.end())
            throw bad_input("'{}' is a kernel of {}. Name that program with --workload", path, kernel.header.workload);
        for (const harness::Variant& variant : workload->variants)
            if (same_name(variant.name, kernel.name))
                throw bad_input("'{}' would be a second variant called {}. Rename it", path, variant.name);
    });
    workload->variants.push_back(workload->variant_in(path, job));
}

} // namespace torusbench::workloads
