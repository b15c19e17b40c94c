#pragma once

#include "language/program.hpp"

#include <map>

namespace torusbench::language {

/// One pass over the points of a location, and over their levels.
struct Loop {
    std::size_t stage = 0; ///< as the program's variables count
    Location location = Location::vertex;
    bool has_levels = true;
    int sweep = 0;
    std::vector<std::size_t> computes = {};
    std::vector<std::size_t> scans = {};  ///< those of them that are read back from memory on other levels
    std::vector<std::size_t> stores = {}; ///< those of them that are fields

    // On any grid.
    std::vector<Read> loads = {};                         ///< of fields, without their offsets
    std::vector<std::pair<std::size_t, int>> inputs = {}; ///< whether fields or constants, by their own slots
};

/// In which order a kernel finds a point's neighbours.
enum class SlotOrder {
    of_grid, ///< whichever way it looks them up
    any,     ///< its tables can be filled in any order
    fixed    ///< by its strides, though the grid's may differ from point to point
};

struct FormulaChoice {
    mesh::Gaps gaps = mesh::Gaps::at_boundary;
    SlotOrder slots = SlotOrder::of_grid;
    Precision precision = Precision::all_double;
    bool folds =
        false; ///< a linear formula becomes a weight for each value that it loads, unless that takes more bytes
    bool keeps_params = false; ///< else they become numbers
    /// Whose slots may be sorted, if it shares its arrays with other loops. Else those that it gathers are.
    std::vector<const mesh::Connectivity*> sorted = {};
};

/// A single value in a loop. Conditions are 1 or 0.
struct Term {
    Op op = Op::number;
    double number = 0; ///< or what is added to the level
    Read read = {};
    int slot = 0; ///< the kernel's: of `read.through`, or else of an input that has slots
    std::array<int, 3> operands = {-1, -1, -1};

    bool on_point = false;
    bool on_level = false;
    bool on_field = false;
    bool on_input = false;
    bool is_weight = false;
    bool is_whole = false;      ///< it reads an input of whole numbers
    bool is_known = false;      ///< it rests only on params, and `number` is its value
    bool is_worked_out = false; ///< by the kernel, though set-up could

    [[nodiscard]] std::span<const int> used() const { return std::span(operands).first(operands_of(op)); }
    [[nodiscard]] bool is_load() const { return on_field && (op == Op::read || op == Op::read_at_level); }
    /// Whether set-up computes it. Arithmetic on inputs is left to the kernel, as the program has it.
    [[nodiscard]] bool is_preset() const {
        return op != Op::number && !is_worked_out &&
               (is_weight || (!on_field && (on_input ? op == Op::read : !(on_point && on_level))));
    }
};

/// What a loop computes at a point and level, with its slots and its intermediates written out, and nothing twice.
struct Formula {
    struct Store {
        std::size_t variable;
        int term;
    };

    std::vector<Term> terms; ///< each after its operands; not all are used
    std::vector<Store> stores;
    std::map<int, std::pair<std::size_t, int>> names; ///< the variable that a term is the value of, and the slot or -1
    std::vector<int> computed;                        ///< all that a kernel works with, each just after its operands
    /// The presets that go by the point: in the working precision, and floats beside doubles.
    std::array<std::vector<int>, 2> coefficients;
    std::vector<int> per_level; ///< the other presets
    std::vector<const mesh::Connectivity*> gathers;
    /// Those of them whose slots must be the grid's. For the others, set-up sorts the coefficients to fit.
    std::vector<const mesh::Connectivity*> in_grid_order;

    /// The same terms for other stores, with no presets but those that have no operands.
    [[nodiscard]] Formula worked_out(std::vector<Store> wanted) const;
    /// For other stores, with the same presets. The `given` terms become loads.
    [[nodiscard]] Formula part(std::span<const int> given, std::vector<Store> wanted) const;
    /// Presets at so many points. `leaf` gives the terms that have no operands.
    [[nodiscard]] std::vector<std::vector<double>>
    values_of(std::span<const int> presets, std::size_t points,
              const std::function<std::vector<double>(const Term&)>& leaf) const;
    /// The variables that these presets rest on.
    [[nodiscard]] std::vector<std::size_t> inputs_of(std::span<const int> presets) const;
    /// The same for two lists of presets that have the same values.
    [[nodiscard]] std::uint64_t digest_of(std::span<const int> presets) const;
};

Formula formula_of(const Program& program, const Loop& loop, const FormulaChoice& choice);

/// A loop whose every store is a sum of loads, each times a weight that is the same on all levels.
struct LinearForm {
    Formula formula;
    std::vector<std::map<int, int>> weights; ///< by store: the terms of the weights, by those of the loads
};

/// With the grid's own slots. Nothing unless the loop is linear.
std::optional<LinearForm> linear_form_of(const Program& program, const Loop& loop, mesh::Gaps gaps);

/// The table behind a connectivity's slot, and the slot there. That is -1 for the point itself.
inline std::pair<const mesh::Connectivity*, int> table_slot(const mesh::Connectivity& connectivity, int slot) {
    return connectivity.around == nullptr ? std::pair(&connectivity, slot) : std::pair(connectivity.around, slot - 1);
}

} // namespace torusbench::language
