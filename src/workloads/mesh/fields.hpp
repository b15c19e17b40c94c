#pragma once

#include "core/arena.hpp"
#include "workloads/mesh/mesh.hpp"

#include <map>

namespace torusbench {

/// An instance's arrays, with the owned points of its inputs, its coefficients and its tables filled in.
class Fields {
public:
    explicit Fields(const Setup& setup);

    [[nodiscard]] const Mesh& mesh() const { return *mesh_; }
    [[nodiscard]] const FieldView& operator[](const Variable& field) const { return by_key_.at(setup_.key_of(field)); }
    [[nodiscard]] std::vector<FieldView> operator[](const Variables& fields) const;

    [[nodiscard]] std::span<const std::byte> bytes() const { return arena_.bytes(); }
    /// Of a compressed table. Past the limit, the table is of no use.
    [[nodiscard]] Index patterns() const { return patterns_; }

    /// With all fields in the mesh's numbering.
    [[nodiscard]] StencilArguments arguments_of(const Stage& stage) const;

private:
    const Setup& setup_;
    std::unique_ptr<Mesh> mesh_;
    Arena arena_;
    std::map<std::string, FieldView> by_key_;
    Index patterns_ = 0;
};

} // namespace torusbench
