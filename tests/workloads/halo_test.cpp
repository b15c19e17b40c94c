#include "cases.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"

#include <set>

namespace torusbench::testing {
namespace {

std::string mismatch_of(const std::string& workload, const std::string& variant, const Values& settings = {}) {
    const Job job(world(), node(), 1);
    return verification_of(
               *plan_of(job, problem_on(torus(12, 10), 3, Precision::all_double, workload), variant, settings).build())
        .mismatch.value_or("");
}

Names phase_names(const Job& job, const std::string& workload, const std::string& variant, const Values& settings) {
    const Plan plan = plan_of(job, problem_on(torus(12, 10), 3, Precision::all_double, workload), variant, settings);
    CHECK(plan.has_phases);
    const Phases phases = plan.build()->run_in_phases();
    for (const Phase& phase : phases) CHECK((phase.seconds.compute > 0) != phase.is_exchange);
    return names_of(phases);
}

} // namespace

TEST_CASE("the halo workload verifies every strategy, whatever the grid and its parameters") {
    const Job job(world(), node(), 1);
    Dice dice(4);
    for (int trial = 0; trial < 6; ++trial) {
        const Problem problem = problem_on(torus(dice.roll(3, 12), dice.roll(3, 12)), dice.roll(1, 9),
                                           static_cast<Precision>(trial % 2), "halo");
        const Values settings{{"depth", dice.roll(1, 5)},
                              {"fields", dice.roll(1, 3)},
                              {"nproma", dice.roll(1, 9)},
                              {"location", name_of(locations[trial % 3])},
                              {"layout", Names{"kfirst", "ifirst", "nproma"}[trial / 2]}};
        std::set<double> checksums;
        for (const NamedStrategy& strategy : halo_strategies()) {
            const Verification verification = verification_of(*plan_of(job, problem, strategy.name, settings).build());
            CAPTURE(strategy.name, to_text(settings), verification.mismatch.value_or(""));
            CHECK_FALSE(verification.mismatch);
            checksums.insert(verification.checksum);
        }
        CHECK((checksums.size() == 1 && *checksums.begin() > 0));
    }
}

TEST_CASE("one wrong or stale value fails verification, with its rank, field and global index") {
    if (world().size() == 1) return; // it sends no message
    const std::string rank = fmt::format("on rank {}", world().size() - 1);
    CHECK_THAT(mismatch_of("halo", "one-bit"),
               mentions(rank) && mentions("field 1 at vertex ") && mentions("level 2") && mentions("wrong"));
    CHECK_THAT(mismatch_of("halo", "stale"),
               mentions("in exchange 4 " + rank) && mentions("stale: it holds the value of exchange 1"));
    CHECK_THAT(mismatch_of("halo", "clobbers"), mentions("wrong: 0 instead of"));
    // The reference alone would let the last bit pass, and a value that is the same in each call.
    CHECK_THAT(mismatch_of("nabla4", "structured-ifirst", {{"halo", "one-bit"}}), mentions("v_vert at vertex "));
    CHECK_THAT(mismatch_of("diffusion", "structured-kfirst-fused", {{"halo", "stale"}}), mentions("vn at edge "));
    if (world().size() == 2) CHECK_THAT(mismatch_of("halo", "one-bit"), mentions("at vertex 50,"));
}

TEST_CASE("bytes and messages are counted within nodes, between them and to the rank itself") {
    Job job(world(), node(), 1);
    const auto volume = [&] {
        const Plan plan =
            plan_of(job, problem_on({GridChoice::Kind::tile, {6, 6}, ""}, 5, Precision::all_double, "halo"), "isend");
        const HaloVolume own = plan.build()->run_in_phases().at(0).volume;
        CHECK(own.bytes_within_nodes + own.bytes_between_nodes + own.bytes_to_self == 28 * 2 * 5 * 8);
        CHECK(plan.traffic.written == 28 * 2 * 5 * 8);
        return own;
    };
    const HaloVolume together = volume();
    CHECK((together.bytes_between_nodes == 0 && together.messages_between_nodes == 0));
    CHECK((together.messages == 0) == (world().size() == 1));
    for (int rank = 0; rank < world().size(); ++rank) job.places[rank].node = rank;
    const HaloVolume apart = volume();
    CHECK(apart.bytes_between_nodes == together.bytes_within_nodes);
    CHECK(apart.messages_between_nodes == together.messages);
}

TEST_CASE("phases come in the order of a call") {
    const Job job(world(), node(), 1);
    CHECK(phase_names(job, "nabla4", "structured-kfirst", {{"halo", "rma"}, {"overlap", Index{1}}}) ==
          Names{"exchange", "nabla4"});
    CHECK(phase_names(job, "diffusion", "structured-kfirst", {}) ==
          Names{"interpolate", "exchange", "nabla2", "interpolate", "exchange", "nabla4", "exchange"});
    CHECK(phase_names(job, "diffusion", "structured-kfirst", {{"halo", no_halo}}) ==
          Names{"interpolate", "nabla2", "interpolate", "nabla4"});
    CHECK(phase_names(job, "diffusion", "structured-kfirst-fused", {}) == Names{"exchange", "fused"});
    CHECK(phase_names(job, "diffusion", "structured-kfirst-fused", {{"fuse", "between-exchanges"}}) ==
          Names{"fused", "exchange", "fused", "exchange", "fused", "exchange"});
    CHECK(std::ranges::count(phase_names(job, "dynamics", "structured-kfirst-fused", {}), "fused") == 4);
    CHECK(phase_names(job, "dynamics", "structured-kfirst-fused", {{"fuse", "all"}}) ==
          Names{"exchange", "exchange", "fused"});
    for (const char* workload : {"diffusion", "theta-diffusion", "w-diffusion", "vn-advection", "dynamics"}) {
        CAPTURE(workload);
        const Problem problem = problem_on(torus(12, 10), 3, Precision::all_double, workload);
        const Value recorded = plan_of(job, problem, "structured-kfirst-fused").parameters.at("fuse");
        CHECK(phase_names(job, workload, "structured-kfirst-fused", {{"fuse", recorded}}) ==
              phase_names(job, workload, "structured-kfirst-fused", {}));
    }
}

TEST_CASE("fusion holds no whole intermediate") {
    const Job job(world(), node(), 1);
    const Problem problem =
        problem_on({GridChoice::Kind::tile, {500, 500}, ""}, 80, Precision::all_double, "diffusion");
    const Plan fused = plan_of(job, problem, "structured-kfirst-fused");
    CHECK(fused.memory < fused.traffic.bytes() * 3 / 2);
    CHECK(plan_of(job, problem, "structured-kfirst-simd").memory > 2 * fused.traffic.bytes());
}

TEST_CASE("overlap without an exchange, and a halo past the limit, are refused") {
    const Job job(world(), node(), 1);
    const auto reason = [&](const std::string& workload, const std::string& variant, const Values& settings) {
        const Problem problem =
            problem_on({GridChoice::Kind::tile, {500, 500}, ""}, 4096, Precision::all_double, workload);
        return std::get<Refusal>(planned(job, workload_named(workload), problem, variant, settings)).reason;
    };
    CHECK_THAT(reason("nabla4", "structured-kfirst", {{"overlap", Index{1}}}), mentions("--halo isend"));
    CHECK_THAT(reason("halo", "isend", {{"depth", Index{9}}}), mentions("limit of 1000 MiB"));
}

} // namespace torusbench::testing
