#pragma once

#include "core/index.hpp"

#include <string>
#include <string_view>

namespace torusbench {

/// A file that grows by whole pieces, each on the disk before the run goes on. No two runs write one at once.
class OutputFile {
public:
    /// Without `overwrite`, an existing file is an error, even one that appeared a moment ago.
    OutputFile(std::string path, bool overwrite);
    /// Goes on after the first `kept` bytes of a file that was read when it had `size`, or starts one.
    OutputFile(std::string path, Bytes size, Bytes kept);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    [[nodiscard]] const std::string& path() const { return path_; }

    /// If this fails, the file keeps exactly the earlier pieces.
    void append(std::string_view piece);

private:
    OutputFile(int flags, std::string path);

    void cut_to(Bytes size);

    std::string path_;
    int descriptor_;
    Bytes size_ = 0;
};

/// Throws, before any work is done, unless `path` can be written and nothing is lost by it.
void check_output_path(const std::string& path, bool overwrite);

} // namespace torusbench
