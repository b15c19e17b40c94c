#pragma once

#include "workloads/mesh/setup.hpp"

namespace torusbench::workloads::on_mesh {

/// Finds what a formula takes at some points: their neighbours, inputs and coefficients.
class Filling {
public:
    Filling(const Setup& setup, const language::Formula& formula, const mesh::Batch& batch,
            const mesh::IndexSpace::LinksOf& links_of)
        : setup_(setup), formula_(formula), batch_(batch), links_of_(links_of) {}

    const std::vector<mesh::Links>& links(const mesh::Connectivity& table);
    /// An input in one of the kernel's slots. It is 0 for a missing neighbour.
    std::vector<double> input(std::size_t variable, int slot, Index level);
    /// A row for each preset.
    std::vector<std::vector<double>> by_point(std::span<const int> presets);
    /// A term that has no operands, and is the same for all points.
    static double on_level(const Setup& setup, const language::Term& term, Index level);

private:
    const Setup& setup_;
    const language::Formula& formula_;
    const mesh::Batch& batch_;
    const mesh::IndexSpace::LinksOf& links_of_;
    std::map<const mesh::Connectivity*, std::vector<mesh::Links>> links_;
    std::pair<std::size_t, Index> cached_ = {};
    std::map<int, std::vector<double>> rows_; ///< of that input and level, by the grid's slot
};

/// Works out a composed kernel's weights into `coefficients`, and gives its tables.
ComposedTables fill_composed(const Setup& setup, const mesh::IndexSpace& space, std::size_t nest,
                             const codegen::Composition& composition, const FieldView& coefficients);

} // namespace torusbench::workloads::on_mesh
