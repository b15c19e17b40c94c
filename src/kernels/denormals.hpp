#pragma once

#include <cstdint>

namespace torusbench {

/// While it lives, this thread takes denormal numbers for 0.
class FlushedDenormals {
public:
    FlushedDenormals();
    FlushedDenormals(const FlushedDenormals&) = delete;
    FlushedDenormals& operator=(const FlushedDenormals&) = delete;
    ~FlushedDenormals();

private:
    std::uint64_t before_;
};

} // namespace torusbench
