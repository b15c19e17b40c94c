#pragma once

#include "codegen/body.hpp"
#include "codegen/writing.hpp"

namespace torusbench::codegen {

/// How a variant finds, loads and stores one loop's values, as C++ text. Tables and strides differ only in how a
/// neighbour's number is found.
class Accesses {
public:
    Accesses(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice, const Kernel& kernel,
             bool strided, const Naming* naming);

protected:
    using Term = language::Term;

    /// Where a copy lies: on the next level, or in a column's next vector.
    enum class Copies { levels, vectors };

    static std::string plus(Index offset);
    [[nodiscard]] bool is(Arrangement arrangement) const { return variant_.arrangement == arrangement; }
    [[nodiscard]] const language::Variable& variable(std::size_t n) const { return program_.program.variables[n]; }
    [[nodiscard]] std::string stride_of(Location location) const;
    template <class Item>
    static Index position_in(const std::vector<Item>& items, const Item& item) {
        return std::ranges::find(items, item) - items.begin();
    }
    [[nodiscard]] std::string name(const Argument& argument) const;
    [[nodiscard]] Argument read_by(const Term& term) const;
    [[nodiscard]] std::string table(Index gather, Argument::Kind kind = Argument::Kind::table) const;
    [[nodiscard]] Argument presets(Argument::Kind kind, int slot = 0) const;
    [[nodiscard]] Index gather_of(const Term& load) const;

    /// What the names of a neighbour's variables end in.
    [[nodiscard]] std::string neighbour_of(const Term& load) const;
    /// Where a neighbour stands among a run's, or all that a point has.
    [[nodiscard]] Index place_in_run(Index gather, int slot = 0) const;
    [[nodiscard]] std::string opening(bool prepares = false) const;
    /// Unless levels lie together: how far each neighbour lies from its point.
    [[nodiscard]] std::string shifts() const;
    [[nodiscard]] bool is_chased(Index gather) const;
    /// Follows the chains of each lane. In `pattern`, which keeps a neighbour, {0} is what its names end in.
    [[nodiscard]] std::string chasing_by_lane(const std::string& point, const char* pattern) const;
    [[nodiscard]] std::string for_each_chased(const char* pattern) const;
    /// Each neighbour's number, and unless levels lie together, where its column starts.
    [[nodiscard]] std::string neighbours() const;

    /// Where a field's columns lie side by side.
    [[nodiscard]] std::string beside(const Argument& field) const;
    /// Of the n-th row of a neighbour's table: its index or its block.
    [[nodiscard]] std::string entries_of(const std::string& neighbour, int row) const;
    /// The compiler vectorises a loop without neighbours and slow functions, which also reads memory in its order.
    [[nodiscard]] bool icons_loop_has_vectors() const;
    /// In blocks. More would read memory too far out of its order, and crowd the L1's sets.
    [[nodiscard]] Index levels_together() const { return loop_.sweep != 0 ? 1 : at_most(3); }
    [[nodiscard]] bool has_column(const Term& load) const;
    [[nodiscard]] std::string per_level_at(int n, const std::string& level) const;
    /// A vector's coefficients lie side by side in ifirst. `first` is its first point.
    [[nodiscard]] std::string coefficient_at(int n, const std::string& first = "p", const std::string& lane = "") const;
    /// `varies` says what its innermost loop goes along.
    [[nodiscard]] Body body_for(Copies copies, bool Term::*varies) const;
    /// The statements that work these presets out, and store each at `place(preset)`.
    [[nodiscard]] std::string computing(const std::vector<int>& wanted,
                                        const std::function<std::string(int)>& place) const;

    /// A line for each output of these copies. In `pattern`, {0} is its address, {1} its value, {2} its number and {3}
    /// its element.
    [[nodiscard]] std::string for_each_store(const Body* body, Copies copies, Range which, const char* pattern) const;
    [[nodiscard]] std::string stores(const Body* body, Copies copies, Range which,
                                     const std::string& value = "{1}") const;
    /// A scan's copies each read what the one before has stored.
    [[nodiscard]] std::string computed_and_stored(Body body, Copies copies, Index count) const;
    /// Large formulas gain nothing from copies, which would only take long to compile.
    [[nodiscard]] Index at_most(Index copies) const;

    const MeshProgram& program_;
    const language::Loop& loop_;
    const KernelChoice& choice_;
    const MeshVariant& variant_;
    const Kernel& kernel_;
    const language::Formula& formula_;
    const Naming* naming_;
    RealTypes types_;
    bool strided_;
    bool packs_;
    bool is_vector_;
    bool has_columns_in_lanes_ = false;
    std::vector<int> ready_;                                  ///< terms that then lie side by side too
    std::map<std::string, std::pair<Index, int>> neighbours_; ///< the gather and the slot of those that are loaded

private:
    static std::string enclosed(const std::string& sum);
    /// An element of an array, in the working precision.
    [[nodiscard]] std::string as_real(const Argument& array, const std::string& element) const;
    /// Of the n-th value that an array has for each point, such as a table's slot or a coefficient.
    [[nodiscard]] std::string by_point(Index n, Index count, const std::string& point = "p") const;
    /// In ICON's layout, a chased point is one number with its block in the upper half.
    [[nodiscard]] std::string looked_up(const mesh::Connectivity& connectivity, const std::string& point,
                                        int slot) const;
    /// The statements that follow a chain from `point`, and leave each neighbour in its variable `x`.
    [[nodiscard]] std::string chasing(const std::string& point) const;
    [[nodiscard]] std::string number_of_neighbour(const std::string& name, Index gather, int slot) const;
    [[nodiscard]] std::string level_of(Copies copies, int copy) const;
    [[nodiscard]] std::string point() const;
    static std::string vector_of(int copy) { return copy == 0 ? "at" : "at + lanes"; }
    /// A column is read past its ends only where that costs nothing: in kfirst, its neighbours in memory lie there.
    [[nodiscard]] std::string level_read(const Term& load, const std::string& level, const std::string& computed) const;
    /// Of one value in a field. `neighbour` is empty for the point itself.
    [[nodiscard]] std::string offset_in(std::size_t field, const std::string& neighbour, const std::string& point,
                                        const std::string& level) const;
    static std::string lane_by_lane(const std::string& value);
    [[nodiscard]] std::string loaded(int n, Copies copies, int copy, const std::string& computed) const;
    [[nodiscard]] std::string loaded_from_blocks(int n, int copy, const std::string& level, bool by_lane) const;
    /// From the first copy's level to this one's, in a block.
    [[nodiscard]] std::string apart(const Term& load, int copy) const;
    /// What all copies of a load from blocks share.
    [[nodiscard]] std::string before_copies(int n) const;
    [[nodiscard]] std::string per_level(int n, Copies copies, int copy) const;
    [[nodiscard]] Argument array_of_coefficient(int n) const;
    [[nodiscard]] std::string coefficient(int n) const;
    /// A preset that has no operands, from its own array.
    [[nodiscard]] std::string unpacked(const Term& term) const;
};

} // namespace torusbench::codegen
