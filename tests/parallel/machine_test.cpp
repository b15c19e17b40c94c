#include "parallel/memory.hpp"
#include "parallel/topology.hpp"
#include "support/catch.hpp"
#include "support/mpi.hpp"

#include <cstdlib>

namespace torusbench::testing {
namespace {

Topology described(const char* machine) {
    setenv("HWLOC_SYNTHETIC", machine, 1);
    Topology topology;
    unsetenv("HWLOC_SYNTHETIC");
    return topology;
}

} // namespace

TEST_CASE("sockets with sparse ids get dense indices") {
    const Topology gh200 =
        described("pack:4(indexes=36,2364,4692,7020) l3:1(size=119537664) l2:72(size=1048576) core:1 pu:1");
    const Place place = gh200.locate("150");
    CHECK(place.cores == std::vector{150});
    CHECK(place.sockets == std::vector{2});
    CHECK(place.l3s == std::vector{2});
    CHECK(place.hardware.cores_per_l3 == 72);
    CHECK(place.hardware.l3_bytes == 114 << 20);
    CHECK(place.hardware.l2_bytes == 1 << 20);
    CHECK(gh200.locate("71-72").l3s == std::vector{0, 1});
}

TEST_CASE("two hardware threads are one core, and a machine may lack an L3") {
    const Place place = described("pack:1 core:4 pu:2").locate("2-3");
    CHECK(place.cores == std::vector{1});
    CHECK(place.hardware.hardware_threads == 8);
    CHECK(place.l3s.empty());
}

TEST_CASE("every rank knows every rank's place") {
    const Job job(world(), node(), 1);
    const auto cpus = world().all_gather(Topology().cpus_of_threads(1));
    REQUIRE(job.places.size() == cpus.size());
    for (std::size_t rank = 0; rank < cpus.size(); ++rank) CHECK(job.places[rank].cpus == cpus[rank]);
    CHECK(ranks_on_node(job.places, world().rank()) == node().ranks().size());
}

TEST_CASE("available memory is the least room under any enclosing cgroup") {
    const Scratch root;
    write_file(root / "proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 100 kB\n");
    SECTION("without a limit") {
        write_file(root / "proc/self/cgroup", "0::/\n");
        CHECK(available_memory(root / "") == 102400);
    }
    SECTION("version 2, where Slurm limits the job and not the task") {
        write_file(root / "proc/self/cgroup", "0::/job/task\n");
        write_file(root / "sys/fs/cgroup/job/task/memory.max", "max\n");
        write_file(root / "sys/fs/cgroup/job/memory.max", "5000\n");
        write_file(root / "sys/fs/cgroup/job/memory.current", "3000\n");
        write_file(root / "sys/fs/cgroup/job/memory.stat", "anon 2000\ninactive_file 700\nactive_file 300\n");
        CHECK(available_memory(root / "") == 3000);
    }
    SECTION("version 1") {
        write_file(root / "proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job\n");
        write_file(root / "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "8000\n");
        write_file(root / "sys/fs/cgroup/memory/job/memory.usage_in_bytes", "1000\n");
        CHECK(available_memory(root / "") == 7000);
    }
}

} // namespace torusbench::testing
