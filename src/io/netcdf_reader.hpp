#pragma once

#include "core/field.hpp"
#include "core/text.hpp"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace torusbench {

struct NetcdfVariable {
    std::string name;
    int id = 0;
    Names dimensions;
    std::vector<Index> sizes;
    ValueType type = ValueType::float64; ///< float32 for floats, and float64 for all else
};

/// One of the two libraries, with a file open.
class NetcdfBackend {
public:
    NetcdfBackend() = default;
    NetcdfBackend(const NetcdfBackend&) = delete;
    NetcdfBackend& operator=(const NetcdfBackend&) = delete;
    virtual ~NetcdfBackend() = default;

    [[nodiscard]] virtual std::vector<NetcdfVariable> variables() const = 0;
    [[nodiscard]] virtual std::optional<double> attribute(int variable, const char* name) const = 0;
    virtual void read(int variable, std::span<const Index> start, std::span<const Index> count,
                      double* values) const = 0;
};

/// Through PnetCDF. Gives nothing for a netCDF-4 file, which it cannot read.
std::unique_ptr<NetcdfBackend> open_classic(const std::string& path);
std::unique_ptr<NetcdfBackend> open_netcdf4(const std::string& path);

/// A variable as rows of points, such as levels of edges, whichever way round the file has them.
struct NetcdfArray {
    NetcdfVariable variable;
    Index rows = 1;
    Index points = 0;
    std::vector<std::size_t> axes; ///< the variable's dimension for each that was asked for
    double fill_value = 0;

    [[nodiscard]] Index size(std::size_t asked) const { return variable.sizes[axes[asked]]; }
};

/// A NetCDF file in any container, read by one rank on its own. Errors name the file.
class NetcdfReader {
public:
    /// `role` says what the file is for, as in "grid file".
    NetcdfReader(const std::string& path, const std::string& role);

    /// "grid file 'PATH'".
    [[nodiscard]] const std::string& label() const { return label_; }

    /// Whether there is a variable of this name, in any letter case.
    [[nodiscard]] bool has(const std::string& name) const;

    /// The last of the dimensions has the points, and the others number the rows. Empty names are left out.
    [[nodiscard]] NetcdfArray array(const std::string& name, Names dimensions) const;

    [[nodiscard]] std::vector<double> read(const NetcdfArray& array, Index row, Range points) const;

private:
    [[nodiscard]] const NetcdfVariable* find(const std::string& name) const;

    std::string label_;
    std::unique_ptr<NetcdfBackend> backend_;
    std::vector<NetcdfVariable> variables_;
};

} // namespace torusbench
