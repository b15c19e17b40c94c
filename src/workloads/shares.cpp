#include "workloads/shares.hpp"

#include "parallel/team.hpp"

namespace torusbench {

Shares shares_of(Extent tile, const Numbering& numbering, int threads) {
    Shares shares(threads);
    for (int thread = 0; thread < threads; ++thread)
        shares[thread] = region_of(share_of(whole(tile), threads, thread), numbering).table_rows;
    return shares;
}

Shares shares_of(Index points, int threads) {
    Shares shares(threads);
    for (int thread = 0; thread < threads; ++thread) shares[thread] = {even_share(points, threads, thread)};
    return shares;
}

void rewrite(const FieldView& field, const Shares& shares) {
    on_each_thread(static_cast<int>(shares.size()), [&](int thread) {
        for (const Range points : shares[thread]) rewrite(field, points);
    });
}

} // namespace torusbench
