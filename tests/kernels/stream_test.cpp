#include "base/arena.hpp"
#include "support/catch.hpp"
#include "support/reported.hpp"
#include "workloads/stream/kernel.hpp"

#include <numeric>

namespace torusbench::testing {

TEST_CASE("the streaming loop reads all of its input and writes all of its output") {
    for (const Stores stores : {Stores::normal, Stores::streaming}) {
        constexpr Index pieces = 4 * 5;
        constexpr Index read = pieces * 5 * StreamLoop::line;
        constexpr Index written = pieces * 3 * StreamLoop::line;
        const Arena arena(std::vector<FieldShape>(2, {ValueType::float64, kfirst_layout(read, 1)}));
        auto* input = arena.fields()[0].as<double>();
        auto* output = arena.fields()[1].as<double>();
        std::iota(input, input + read, 1.0);
        run_stream({input, output, 5, 4, 5, 3, 512, stores});
        CHECK(std::accumulate(output, output + written, 0.0) == 3 * std::accumulate(input, input + read, 0.0));
        CHECK(std::count(output, output + written, 0.0) == 0);
        CHECK(output[written] == 0);
    }
}

TEST_CASE("its instrumented twin reports each byte, and which ones pass the caches") {
    constexpr Bytes read = 20 * 5 * cache_line;
    constexpr Bytes written = 20 * 3 * cache_line;
    const Arena arena(std::vector<FieldShape>(2, doubles(read)));
    auto* input = arena.fields()[0].as<double>();
    auto* output = arena.fields()[1].as<double>();
    for (const Stores stores : {Stores::normal, Stores::streaming}) {
        const Reported reported;
        workloads::traced::run_stream({input, output, 5, 4, 5, 3, 512, stores});
        // NEON can stream whole lines, as here, but no single vectors.
        const bool streams =
            stores == Stores::streaming && (vector_unit().has_streaming_stores || vector_unit().target == "NEON");
        CHECK(reported.cached(input, 2 * read) == read);
        CHECK(reported.cached(output, 2 * read) == (streams ? 0 : written));
        CHECK(reported.streamed(output, 2 * read) == (streams ? written : 0));
    }
}

} // namespace torusbench::testing
