#pragma once

#include "mesh/files/netcdf_backend.hpp"

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace torusbench::mesh {

// What other tools mean by a variable's dimensions and attributes.

/// The variable's dimension for each of `wanted`. Errors go on from the file's name.
std::vector<std::size_t> match_dimensions(const NetcdfVariable& variable, const Names& wanted);

/// Whether its values are yet to be scaled or shifted.
bool is_packed(const NetcdfBackend& file, const NetcdfVariable& variable);

/// The values that stand for none in a variable, by the CF conventions.
class MissingValues {
public:
    MissingValues() = default;
    MissingValues(const NetcdfBackend& file, const NetcdfVariable& variable);

    [[nodiscard]] bool contain(double value) const;

private:
    struct Marker {
        double value;
        ValueType precision; ///< the lower of its own and the variable's
    };

    std::vector<Marker> markers_;
    std::vector<Marker> least_; // of the valid values
    std::vector<Marker> most_;
};

/// A variable as rows of points, such as levels of edges, whichever way round the file has them.
struct NetcdfArray {
    NetcdfVariable variable;
    Index rows = 1;
    Index points = 0;
    std::vector<std::size_t> axes; ///< the variable's dimension for each that was asked for
    MissingValues missing;

    [[nodiscard]] Index size(std::size_t asked) const { return variable.sizes[axes[asked]]; }
    /// "edge = 79", under the file's name for the dimension.
    [[nodiscard]] std::string size_text(std::size_t asked) const;
    /// Whether a row's points lie side by side in the file, as they are.
    [[nodiscard]] bool has_plain_rows() const;
};

/// A NetCDF file in any container, read by one rank on its own. Errors name the file.
class NetcdfReader {
public:
    /// Gives whether to go on.
    using VisitPiece = std::function<bool(Index row, Index first_point, std::span<const double> values)>;

    /// `role` says what the file is for, as in "grid file".
    NetcdfReader(const std::string& path, const std::string& role);

    /// "grid file 'PATH'".
    [[nodiscard]] const std::string& label() const { return label_; }

    /// Whether there is a variable of this name, in any letter case.
    [[nodiscard]] bool has(const std::string& name) const;

    [[nodiscard]] const std::vector<NetcdfVariable>& variables() const { return variables_; }
    [[nodiscard]] std::string units_of(const NetcdfVariable& variable) const {
        return backend_->attribute(variable.id, "units").text;
    }

    /// The last of the dimensions has the points, and the others number the rows. Empty names are left out. The file
    /// may call them as other tools do, and have further ones of length 1.
    [[nodiscard]] NetcdfArray array(const std::string& name, Names dimensions) const;

    /// Only plain rows are quick to read like this.
    [[nodiscard]] std::vector<double> read(const NetcdfArray& array, Index row, Range points) const;

    [[nodiscard]] std::vector<double> read_all(const NetcdfVariable& variable) const {
        return read_box(variable, std::vector<Index>(variable.sizes.size()), variable.sizes);
    }

    /// All values, as pieces of rows in any order. No chunk is read twice.
    void scan(const NetcdfArray& array, const VisitPiece& visit) const;

private:
    [[nodiscard]] const NetcdfVariable* find(const std::string& name) const;
    [[nodiscard]] std::vector<double> read_box(const NetcdfVariable& variable, std::span<const Index> start,
                                               std::span<const Index> count) const;

    std::string label_;
    std::unique_ptr<NetcdfBackend> backend_;
    std::vector<NetcdfVariable> variables_;
};

} // namespace torusbench::mesh
