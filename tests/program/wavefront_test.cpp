#include "program.hpp"
#include "support/catch.hpp"

namespace torusbench::testing {

TEST_CASE_METHOD(Program, "a shared wavefront reports its work and its wait, and a replicated one its slowdown") {
    const std::string words = "--workload advection --size 40x30 --variant gauss-seidel-simd --set check_every=5";
    const auto shared = measure(words, 2).front();
    const double steps = number(shared["details"]["steps"]);
    CHECK(number(shared["flops"]) == 4 * 39 * 29 * steps);
    CHECK(number(shared["flops_per_second"]) ==
          close_to(number(shared["flops"]) / number(shared["seconds"]["median"])));
    CHECK(number(shared["details"]["exchanges"]["messages"]) == steps / 5);
    CHECK(number(shared["details"]["exchanges"]["late_seconds"]) > 0);
    CHECK(shared["slowdown"].is_null());

    const auto copied = measure(words + " --mode replicate", 2).front();
    CHECK(number(copied["checksum"]) == close_to(number(shared["checksum"])));
    CHECK(copied["details"]["exchanges"].is_null());
    CHECK(number(copied["slowdown"]) > 0);
}

TEST_CASE_METHOD(Program, "options that do not suit a wavefront say what to do") {
    for (const auto& [words, remedy] : {std::pair{"--halo isend", "Leave out --halo"},
                                        {"--active 1", "Add --mode replicate"},
                                        {"--write-fields f.nc", "has no field files"},
                                        {"--precision single", "only in double"}}) {
        const Outcome outcome = run(std::string("--workload sweep --size 4x4x4 ") + words, 2);
        CHECK(outcome.code == 2);
        CHECK_THAT(outcome.err, mentions(remedy));
    }
}

} // namespace torusbench::testing
