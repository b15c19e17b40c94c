#include "harness/trace.hpp"

#include "harness/lru_cache.hpp"

#include <map>
#include <unordered_map>

namespace torusbench::harness {
namespace {

/// While it lives, it gets all that the kernels report, and takes that through an L1.
class Recorder {
public:
    enum class Phase { warming, preparing, counting };

    Recorder(const results::CacheGeometry& l1, const std::vector<NamedArray>& arrays)
        : l1_(l1.sets(), l1.ways), last_set_(l1.sets() - 1) {
        trace.arrays = {"(other)"};
        for (const auto& [name, bytes] : arrays) {
            if (bytes.empty()) continue;
            add_once(trace.arrays, name);
            by_last_line_[line_of(&bytes.back())] = {
                line_of(bytes.data()),
                static_cast<std::uint16_t>(std::ranges::find(trace.arrays, name) - trace.arrays.begin())};
        }
        current = this;
        torusbench_trace = [](const void* address, unsigned long bytes, int is_streamed) {
            if (bytes == 0) return;
            const Line last = line_of(static_cast<const std::byte*>(address) + bytes - 1);
            for (Line line = line_of(address); line <= last; ++line)
                is_streamed != 0 ? current->stream(line) : current->touch(line);
        };
    }
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder() { torusbench_trace = nullptr; }

    Phase phase = Phase::warming;
    Trace trace;

private:
    using Line = LruCache::Tag;

    struct Extent {
        Line first;
        std::uint16_t array;
    };

    static constexpr Line per_page = (2 << 20) / cache_line;
    static constexpr int write_buffers = 16;
    static inline Recorder* current = nullptr;

    static Line line_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address) / cache_line; }

    void touch(Line line) {
        if (l1_.use(static_cast<Index>(line & last_set_), line) != line) add_miss(line, false);
    }

    /// A line's parts are gathered in a buffer, and pass the caches by as one.
    void stream(Line line) {
        l1_.remove(static_cast<Index>(line & last_set_), line);
        if (buffers_.use(0, line) != line) add_miss(line, true);
    }

    void add_miss(Line line, bool is_streamed) {
        const auto [page, is_new] = pages_.try_emplace(line / per_page, pages_.size());
        if (is_new) may_be_cached_.resize(pages_.size() * per_page);
        const auto number = static_cast<std::uint32_t>(page->second * per_page + line % per_page);
        const bool is_first = is_streamed || !may_be_cached_[number];
        may_be_cached_[number] = !is_streamed;
        if (phase == Phase::warming) return;
        const auto around = by_last_line_.lower_bound(line);
        const bool is_named = around != by_last_line_.end() && around->second.first <= line;
        trace.misses.push_back({number, is_named ? around->second.array : std::uint16_t{0}, phase == Phase::counting,
                                is_first, is_streamed});
    }

    LruCache l1_;
    Line last_set_;
    LruCache buffers_{1, write_buffers};
    std::map<Line, Extent> by_last_line_;
    std::unordered_map<Line, Line> pages_;
    std::vector<bool> may_be_cached_;
};

} // namespace

Trace trace_of(Instance& instance, const Plan& plan, const CacheKeeper& caches, const results::CacheGeometry& l1) {
    const auto prepare = [&] {
        if (plan.consumes_input) instance.reset();
        caches.prepare(instance);
    };
    if (caches.flushes()) prepare();
    Recorder recorder(l1, instance.arrays());
    recorder.trace.is_flushed = caches.flushes();
    if (!caches.flushes()) {
        if (plan.consumes_input) instance.reset();
        instance.run(1);
        recorder.phase = Recorder::Phase::preparing;
        prepare();
    }
    recorder.phase = Recorder::Phase::counting;
    instance.run(1);
    return std::move(recorder.trace);
}

} // namespace torusbench::harness
