#include "cases.hpp"
#include "kernels/nabla4.hpp"
#include "support/catch.hpp"
#include "workloads/nabla4/instance.hpp"

#include <limits>

// Each test spoils one thing on the last rank alone, which verification must catch.

namespace torusbench::testing {
namespace {

void right_kernel(const StencilArguments& arguments, const Region& region) {
    nabla4_kfirst({Access::strided})(arguments, region);
}

double& last_output(const StencilArguments& arguments) {
    return arguments.output.as<double>()[arguments.output.layout.size() - 1];
}

Index& entry_for(HaloPattern& pattern, Index halo_point) {
    for (HaloNeighbour& neighbour : pattern)
        if (const auto found = std::ranges::find(neighbour.receive, halo_point); found != neighbour.receive.end())
            return *found;
    throw failure("the pattern lacks halo point {}", halo_point);
}

/// `spoil` gets the pattern's entries for two halo points that the stencil reads.
std::optional<std::string> mismatch_with(StencilKernel kernel, const std::function<void(Index&, Index&)>& spoil = {}) {
    const Job job(world(), node(), 1);
    const bool spoilt = world().rank() == world().size() - 1;
    const Problem problem = problem_on(torus(12, 10), 5);
    nabla4::Setup setup{problem, std::make_shared<Domain>(world(), problem.grid, problem.mode), Storage{},
                        Access::strided};
    setup.kernel = spoilt ? kernel : right_kernel;
    HaloPattern pattern = setup.domain->halo_pattern(1, setup.vertices());
    if (spoilt && spoil)
        spoil(entry_for(pattern, setup.vertices().at({-1, 1})), entry_for(pattern, setup.vertices().at({-1, 2})));
    const auto instance = nabla4::build_instance(job, setup, pattern);
    instance->run(1);
    return verdict_of(*instance).mismatch;
}

} // namespace

TEST_CASE("the right kernel with the right halo passes") { CHECK_FALSE(mismatch_with(right_kernel)); }

TEST_CASE("one value that is off in its eleventh digit is caught and located") {
    const auto mismatch = mismatch_with([](const StencilArguments& arguments, const Region& region) {
        right_kernel(arguments, region);
        last_output(arguments) += 1e-11;
    });
    CHECK_THAT(mismatch.value_or(""), mentions("z_nabla4_e2 at edge 359, level 4"));
}

TEST_CASE("NaN and infinity never pass") {
    CHECK(mismatch_with([](const StencilArguments& arguments, const Region& region) {
        right_kernel(arguments, region);
        last_output(arguments) = std::numeric_limits<double>::quiet_NaN();
    }));
    CHECK(mismatch_with([](const StencilArguments& arguments, const Region& region) {
        right_kernel(arguments, region);
        last_output(arguments) = std::numeric_limits<double>::infinity();
    }));
}

TEST_CASE("a kernel cannot pass on what an earlier call left behind") {
    CHECK(mismatch_with([](const StencilArguments& arguments, const Region& region) {
        if (last_output(arguments) == 0) right_kernel(arguments, region);
    }));
}

TEST_CASE("a kernel that swaps its fields is caught") {
    CHECK(mismatch_with([](const StencilArguments& arguments, const Region& region) {
        StencilArguments swapped = arguments;
        std::swap(swapped.gathered[0], swapped.gathered[1]);
        right_kernel(swapped, region);
    }));
}

TEST_CASE("a halo with two points swapped, or one left out, is caught") {
    CHECK(mismatch_with(right_kernel, [](Index& first, Index& second) { std::swap(first, second); }));
    CHECK(mismatch_with(right_kernel, [](Index& first, Index& second) { first = second; }));
}

} // namespace torusbench::testing
