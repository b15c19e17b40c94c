#pragma once

#include "base/tracing.hpp"

#include <iterator>
#include <set>

namespace torusbench::testing {

/// The bytes that instrumented code loads or stores while this lives.
class Reported {
public:
    Reported() {
        current() = this;
        torusbench_trace = [](const void* address, unsigned long bytes, int is_streamed) {
            for (const char& byte : std::span(static_cast<const char*>(address), bytes))
                (is_streamed != 0 ? current()->streamed_ : current()->cached_).insert(&byte);
        };
    }
    Reported(const Reported&) = delete;
    Reported& operator=(const Reported&) = delete;
    ~Reported() {
        torusbench_trace = nullptr;
        current() = nullptr;
    }

    /// How many of these bytes went through the caches, and past them.
    [[nodiscard]] long cached(const void* first, long bytes) const { return among(cached_, first, bytes); }
    [[nodiscard]] long streamed(const void* first, long bytes) const { return among(streamed_, first, bytes); }

private:
    using Addresses = std::set<const char*>;

    static Reported*& current() {
        static Reported* reported = nullptr;
        return reported;
    }

    static long among(const Addresses& addresses, const void* first, long bytes) {
        const auto* const begin = static_cast<const char*>(first);
        return std::distance(addresses.lower_bound(begin), addresses.lower_bound(begin + bytes));
    }

    Addresses cached_;
    Addresses streamed_;
};

} // namespace torusbench::testing
