#include "measure/pruning.hpp"

namespace torusbench {

bool is_hopeless(const Plan& candidate, const Plan& usual, CacheState state, const ThreadCaches& caches, int threads) {
    // Each rule spares what is no worse than the default, which may break it too.
    const auto adds = [&](Move move) {
        return std::ranges::count(candidate.moves, move) > std::ranges::count(usual.moves, move);
    };
    const auto stays_in = [&](Bytes cache) {
        return state == CacheState::warm && (candidate.traffic.bytes() + candidate.intermediates) / threads <= cache;
    };
    const Bytes all_caches = caches.l2 + caches.l3;
    const bool block_fits_no_cache = all_caches > 0 && candidate.reused > std::max(all_caches, usual.reused);
    const bool block_is_tiny = candidate.reused < caches.l1 / 4 && usual.reused > caches.l1;
    return block_fits_no_cache || block_is_tiny || (adds(Move::streaming_store) && stays_in(caches.l2)) ||
           (adds(Move::prefetched_load) && stays_in(caches.l1));
}

} // namespace torusbench
