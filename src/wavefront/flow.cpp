#include "wavefront/flow.hpp"

#include <algorithm>

namespace torusbench {

Index Flow::add_block(const std::vector<Index>& upstream, int thread) {
    Place place{0, thread};
    for (const Index block : upstream) place.wave = std::max(place.wave, places_.at(block).wave + 1);
    places_.push_back(place);
    return std::ssize(places_) - 1;
}

Range Flow::add_blocks(const Triple& counts, const std::vector<Index>& after,
                       const std::function<int(const Triple&)>& thread_of) {
    const Index first = std::ssize(places_);
    for_each_point(block_of(counts), [&](const Triple& point) {
        std::vector<Index> upstream;
        for (const auto axis : axes) {
            Triple lower = point;
            if (--lower[axis] >= 0) upstream.push_back(first + number_in(counts, lower));
        }
        add_block(upstream.empty() ? after : upstream, thread_of(point));
    });
    return {first, std::ssize(places_)};
}

void Flow::add_face(const Face& face) { faces_.push_back(face); }

Range Flow::waves_of(const Face& face) const {
    const auto wave_of = [&](Index block) { return places_.at(block).wave; };
    const auto [first, last] = std::ranges::minmax(face.blocks, {}, wave_of);
    return {wave_of(first), wave_of(last) + 1};
}

Waves Flow::waves(int threads) const {
    Waves waves(std::ranges::max(places_, {}, &Place::wave).wave + 1, {std::vector<std::vector<Index>>(threads)});
    for (Index block = 0; block < std::ssize(places_); ++block)
        waves[places_[block].wave].blocks.at(places_[block].thread).push_back(block);
    for (const Face& face : faces_) {
        waves[waves_of(face).begin].entering.push_back(face);
        waves[waves_of(face).end - 1].leaving.push_back(face);
    }
    for (std::size_t n = 0; n + 1 < waves.size(); ++n)
        for (const Face& face : waves[n + 1].entering) {
            const auto shares_memory = [&](const Face& other) { return other.values.data() == face.values.data(); };
            if (face.from && std::ranges::none_of(waves[n].leaving, shares_memory)) waves[n].expected.push_back(face);
        }
    return waves;
}

} // namespace torusbench
