#pragma once

#include "language/formula.hpp"

#include <map>

namespace torusbench::codegen {

/// Writes a formula as C++ statements, for one point and level or for several side by side. Those are its copies.
class Body {
public:
    using Term = language::Term;

    struct Spelling {
        bool is_vector = false;
        /// Of a load or a preset. `level` is a computed one.
        std::function<std::string(int term, int copy, const std::string& level)> leaf;
        /// What differs from copy to copy, and within the innermost loop.
        bool Term::*varies = &Term::on_level;
        bool is_double = false;
        /// The program's own name for a term, or nothing.
        std::function<std::string(int term, int copy)> name = {};
        /// Statements that the copies of a leaf share, to stand before the first.
        std::function<std::string(int term)> before = {};
    };

    Body(const language::Formula& formula, Spelling spelling);

    /// The statements for what does not vary, to stand before the loop.
    std::string hoisted();
    struct Kept {
        std::string members;
        std::string statements;
    };
    /// In the place of `hoisted`, for a loop in another function: the vectors go into a struct that `holder` points to.
    Kept kept_in(const std::string& holder);
    /// Of a plain loop over points: the conditions that are the same all along it, and that it branches on. After
    /// `hoisted`.
    Names level_conditions();
    /// The other statements, for these copies. What they leave to be stored is then in `result`.
    std::string statements(Range copies);
    [[nodiscard]] std::string result(int term, int copy) const { return names_.at(key_of(term, copy)); }

    /// The most values that one copy holds at a time.
    [[nodiscard]] int live_values() const;

private:
    void put_gathers_first();
    [[nodiscard]] bool varies(int term) const { return terms_[term].*spelling_.varies; }
    [[nodiscard]] std::pair<int, int> key_of(int term, int copy) const { return {term, varies(term) ? copy : 0}; }
    /// A condition is a mask and no number, unless it is stored.
    [[nodiscard]] bool is_mask(int term) const;
    [[nodiscard]] std::string literal(double number) const;

    /// How tightly its text binds.
    [[nodiscard]] int binding_of(int n) const;

    std::string written_out(int n, int copy);
    std::string text_of(int term, int copy);
    std::string value_of(int term, int copy);
    /// In integers, if it is a short sum of k and offsets. That spares a plain loop two conversions.
    std::string level_of(int term, int copy);
    std::string condition_of(int term, int copy);

    const language::Formula& formula_;
    const std::vector<Term>& terms_;
    Spelling spelling_;
    std::vector<int> order_;
    std::vector<bool> is_named_;
    std::vector<int> level_conditions_;
    std::vector<int> begun_; ///< the leaves that have had their `before`
    std::map<std::pair<int, int>, std::string> names_;
    std::map<int, std::string> kept_; ///< by term: its name in `holder_`
    std::string holder_;
    std::string pending_;
};

} // namespace torusbench::codegen
