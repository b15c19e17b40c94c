#include "machine/topology.hpp"

#include "base/process.hpp"
#include "base/text.hpp"
#include "machine/job.hpp"

#include <hwloc.h>

#include <mutex>

namespace torusbench::machine {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap make_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

std::vector<int> objects_touching(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_const_cpuset_t cpus) {
    std::vector<int> indices;
    hwloc_obj_t object = nullptr;
    while ((object = hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus, type, object)) != nullptr)
        indices.push_back(static_cast<int>(object->logical_index));
    return indices;
}

hwloc_obj_t first_touching(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_const_cpuset_t cpus) {
    return hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus, type, nullptr);
}

} // namespace

Topology::Topology() {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) throw failure("hwloc cannot start: {}", system_error_text());
    topology_.reset(topology, hwloc_topology_destroy);
    // Slurm hides other tasks' cores, which would give each rank its own numbering.
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc_topology_load(topology) != 0)
        throw failure("hwloc cannot describe this machine: {}", system_error_text());
}

std::string Topology::cpus_of_threads(int threads) const {
    const Bitmap all = make_bitmap();
    std::mutex mutex;
    on_each_thread(threads, [&](int) {
        const std::scoped_lock lock(mutex);
        const Bitmap own = make_bitmap();
        if (hwloc_get_cpubind(topology_.get(), own.get(), HWLOC_CPUBIND_THREAD) != 0)
            hwloc_bitmap_copy(own.get(), hwloc_topology_get_allowed_cpuset(topology_.get()));
        hwloc_bitmap_or(all.get(), all.get(), own.get());
    });
    std::string list(hwloc_bitmap_list_snprintf(nullptr, 0, all.get()), '\0');
    hwloc_bitmap_list_snprintf(list.data(), list.size() + 1, all.get());
    return list;
}

Place Topology::locate(const std::string& cpus) const {
    hwloc_topology_t topology = topology_.get();
    const Bitmap set = make_bitmap();
    hwloc_bitmap_list_sscanf(set.get(), cpus.c_str());
    const auto count = [&](hwloc_obj_type_t type) { return hwloc_get_nbobjs_by_type(topology, type); };
    const auto cache_bytes = [&](hwloc_obj_type_t type) {
        const hwloc_obj* cache = first_touching(topology, type, set.get());
        return cache == nullptr ? 0 : static_cast<Bytes>(cache->attr->cache.size);
    };
    const auto ways = [&](hwloc_obj_type_t type) {
        const hwloc_obj* cache = first_touching(topology, type, set.get());
        return cache == nullptr ? 0 : std::max(cache->attr->cache.associativity, 0);
    };
    const hwloc_obj_type_t core = count(HWLOC_OBJ_CORE) > 0 ? HWLOC_OBJ_CORE : HWLOC_OBJ_PU;
    hwloc_obj* l3 = first_touching(topology, HWLOC_OBJ_L3CACHE, set.get());
    const char* inclusive = l3 == nullptr ? nullptr : hwloc_obj_get_info_by_name(l3, "Inclusive");

    Place place;
    place.cpus = cpus;
    place.cores = objects_touching(topology, core, set.get());
    place.l3s = objects_touching(topology, HWLOC_OBJ_L3CACHE, set.get());
    place.sockets = objects_touching(topology, HWLOC_OBJ_PACKAGE, set.get());
    place.hardware = {.sockets = count(HWLOC_OBJ_PACKAGE),
                      .cores = count(core),
                      .hardware_threads = count(HWLOC_OBJ_PU),
                      .l3_count = count(HWLOC_OBJ_L3CACHE),
                      .cores_per_l3 =
                          l3 == nullptr ? 0 : hwloc_get_nbobjs_inside_cpuset_by_type(topology, l3->cpuset, core),
                      .l1_bytes = cache_bytes(HWLOC_OBJ_L1CACHE),
                      .l2_bytes = cache_bytes(HWLOC_OBJ_L2CACHE),
                      .l3_bytes = cache_bytes(HWLOC_OBJ_L3CACHE),
                      .ways = {ways(HWLOC_OBJ_L1CACHE), ways(HWLOC_OBJ_L2CACHE), ways(HWLOC_OBJ_L3CACHE)},
                      .l3_is_inclusive = inclusive != nullptr && std::string_view(inclusive) == "1"};
    return place;
}

std::string Topology::cpu_model() const {
    hwloc_obj_t root = hwloc_get_root_obj(topology_.get());
    hwloc_obj_t socket = hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PACKAGE, 0);
    const auto info = [&](const char* name) -> std::string {
        const char* value = hwloc_obj_get_info_by_name(socket == nullptr ? root : socket, name);
        return value == nullptr ? "" : split(value, '\n').front();
    };
    // Virtual machines give vague names, and Arm ones give none.
    if (!info("CPUFamilyNumber").empty())
        return fmt::format("{} (family {}, model {})", info("CPUModel"), info("CPUFamilyNumber"),
                           info("CPUModelNumber"));
    if (!info("CPUPart").empty())
        return fmt::format("Arm CPU (implementer {}, part {})", info("CPUImplementer"), info("CPUPart"));
    return info("CPUModel").empty() ? "unknown CPU" : info("CPUModel");
}

std::vector<Place> gather_places(const Communicator& world, const Communicator& node, Place own) {
    own.host = host_name();

    std::vector<Place> places(world.size());
    const auto gather_list = [&](auto member) {
        auto lists = world.all_gather(own.*member);
        for (std::size_t rank = 0; rank < places.size(); ++rank) places[rank].*member = std::move(lists[rank]);
    };
    gather_list(&Place::host);
    gather_list(&Place::cpus);
    gather_list(&Place::cores);
    gather_list(&Place::l3s);
    gather_list(&Place::sockets);
    gather_list(&Place::numa_nodes);
    const auto nodes = world.one_of_each(node.of_root(world.rank()));
    const auto hardware = world.one_of_each(own.hardware);
    for (std::size_t rank = 0; rank < places.size(); ++rank) {
        places[rank].node = nodes[rank];
        places[rank].hardware = hardware[rank];
    }
    return places;
}

} // namespace torusbench::machine
