#include "results/tables.hpp"
#include "results/terminal.hpp"

#include <fmt/format.h>

namespace torusbench::results {
namespace {

std::string size_of(Bytes bytes) { return bytes > 0 ? format_bytes(bytes) : "none"; }

std::string index_list(const std::vector<int>& indices) {
    if (indices.size() == 1) return std::to_string(indices.front());
    return indices.empty() ? "-" : fmt::format("any of {}", indices.size());
}

std::string job_size(const RunRecord& run) {
    return fmt::format("{} of {} on {}", counted(std::ssize(run.places), "rank"), counted(run.threads, "thread"),
                       counted(count_nodes(run.places), "node"));
}

std::string fact(const std::string& name, const std::string& text) {
    constexpr std::size_t indent = 15;
    return wrapped(fmt::format("{:{}}{}", name, indent, text), indent);
}

std::string huge_page_fact(const Values& system) {
    const std::string policy = to_text(system.at("huge_pages"));
    if (policy == "never") return "none";
    const Bytes bytes = std::get<Index>(system.at("huge_page_bytes"));
    return fmt::format("{} ({}){}", size_of(bytes), policy, bytes > (2 << 20) ? ", so a smaller case gets none" : "");
}

std::string event_fact(const Event& event) {
    const std::string heading = !event.memory.empty() ? "Memory " + event.memory
                                : event.level.empty() ? "Counter"
                                                      : event.role();
    if (!event.unavailable.empty()) return fact(heading, event.name + " is unavailable: " + event.unavailable);
    const std::string terms = join(event.terms, "+");
    return fact(heading, fmt::format("{} works through {}{}{}", event.name,
                                     event.source == EventSource::papi ? "PAPI" : "the kernel",
                                     terms == event.name ? "" : ", as " + terms,
                                     event.flaw.empty() ? "" : ", but " + event.flaw));
}

std::string model_overview(const SocketModel& model, const std::string& vector_bits) {
    const auto cache = [](const CacheGeometry& geometry) {
        return fmt::format("{} in {} ways", size_of(geometry.bytes), geometry.ways);
    };
    return wrapped(
        fmt::format(
            "Simulated, not measured: a model of {} with {}, and this build's {}-bit vectors. Each has an L1 of "
            "{} and an L2 of {}. They share an L3 of {}, which {}. Nothing is prefetched.",
            model.machine, counted(model.ranks_per_l3, "rank"), vector_bits, cache(model.l1), cache(model.l2),
            cache(model.l3), model.l3_is_inclusive ? "includes the L2s" : "holds what the L2s drop"),
        0);
}

} // namespace

std::string run_overview(const RunRecord& run) {
    if (run.model) return model_overview(*run.model, to_text(run.build.at("vector_bits")));
    const Bytes l3 = run.places.front().hardware.l3_bytes;
    std::string text = wrapped(fmt::format("{}: {}, {}-bit vectors.", job_size(run), to_text(run.system.at("cpu")),
                                           to_text(run.build.at("vector_bits"))),
                               0);
    if (l3 > 0)
        text += fmt::format("Rank 0's L3 has {} and holds {}.\n", size_of(l3),
                            counted(ranks_sharing_l3(run.places, 0), "rank"));
    Names sources;
    for (const Event& event : run.events)
        if (!event.instructions.empty() && event.unavailable.empty())
            sources.push_back(event.instructions + " is " + event.name);
    if (!sources.empty()) text += wrapped("Instructions: " + join(sources) + ".", 0);
    return text + trial_table(run.events);
}

std::string machine_report(const RunRecord& run) {
    const Hardware& hardware = run.places.front().hardware;
    const auto built = [&](const char* key) { return to_text(run.build.at(key)); };
    const auto size = [&](const char* key) { return size_of(std::get<Index>(run.system.at(key))); };
    const std::string mpi_settings = to_text(run.system.at("mpi_settings"));
    std::string text =
        fact("CPU", to_text(run.system.at("cpu"))) +
        fact("Node", fmt::format("{}, {}, {}", counted(hardware.sockets, "socket"), counted(hardware.cores, "core"),
                                 counted(hardware.hardware_threads, "hardware thread"))) +
        fact("Caches", fmt::format("L1d {}, L2 {}, L3 {}", size_of(hardware.l1_bytes), size_of(hardware.l2_bytes),
                                   size_of(hardware.l3_bytes)) +
                           (hardware.l3_count > 0 ? fmt::format(" ({} in the node, for {} each)", hardware.l3_count,
                                                                counted(hardware.cores_per_l3, "core"))
                                                  : "")) +
        fact("Memory", fmt::format("{} available, in pages of {}; NUMA policy: {}", size("available_memory_bytes"),
                                   size("page_bytes"), to_text(run.system.at("memory_policy")))) +
        fact("Huge pages", huge_page_fact(run.system)) +
        fact("Vector unit",
             fmt::format("{}, {} bits, built for {}", built("vector_target"), built("vector_bits"), built("arch"))) +
        fact("Build", fmt::format("torusbench {}, {}, {}, PAPI {}", built("version"), built("compiler"), built("mpi"),
                                  built("papi"))) +
        (mpi_settings.empty() ? "" : fact("MPI settings", mpi_settings)) + fact("Job", job_size(run));

    std::vector<Names> rows{{"rank", "host", "CPUs", "core", "socket", "L3", "ranks on it", "share"}};
    for (int rank = 0; rank < std::ssize(run.places); ++rank) {
        const Place& place = run.places[rank];
        rows.push_back({std::to_string(rank), place.host, place.cpus, index_list(place.cores),
                        index_list(place.sockets), index_list(place.l3s),
                        std::to_string(ranks_sharing_l3(run.places, rank)),
                        size_of(l3_share(run.places, rank, run.threads))});
    }
    text += "\n" + aligned(rows, "><<>>>>>") + (run.events.empty() ? "" : "\n");
    for (const Event& event : run.events) text += event_fact(event);
    return text + trial_table(run.tried, run.events);
}

std::string warning_lines(const std::vector<Warning>& warnings) {
    std::string text;
    for (const Warning& warning : warnings)
        text += wrapped(fmt::format("warning ({}): {}", warning.code, warning.message));
    return text;
}

} // namespace torusbench::results
