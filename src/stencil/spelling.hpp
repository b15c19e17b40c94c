#pragma once

#include "stencil/code.hpp"

namespace torusbench::stencil {

/// A stencil's parts in C++. Each kind of name has a prefix of its own, so that none meets a keyword, a macro, a name
/// of the generated code, or another of the stencil's.
class Spelling {
public:
    explicit Spelling(const Design& design) : design_(design), tree_(design.tree) {}

    [[nodiscard]] bool is_single() const { return design_.type == ValueType::float32; }
    [[nodiscard]] std::string function() const;
    [[nodiscard]] std::string input(std::size_t position) const { return "in_" + tree_.inputs[position]; }
    [[nodiscard]] std::string output(std::size_t position) const { return "out_" + tree_.outputs[position].name; }
    [[nodiscard]] std::string param(std::size_t position) const { return "param_" + tree_.params[position].name; }
    /// The vector that holds this read: `at_1_m1_0_u` for u[1,-1,0].
    [[nodiscard]] std::string loaded(const Read& read) const;
    [[nodiscard]] std::string literal(double value) const;

    /// The fields and their strides, as a function declares them and as a call passes them.
    [[nodiscard]] std::string declared_fields() const;
    [[nodiscard]] std::string passed_fields() const;

    [[nodiscard]] std::string expression(const Expression& value,
                                         const std::function<std::string(const Read&)>& read_text) const;

private:
    const Design& design_;
    const Tree& tree_;
};

/// "i + 1 - 2 * z_stride".
std::string index_at(const Triple& offset);

/// Lines that start with `indent`, are broken at spaces, and each end in a newline.
std::string indented(const Names& lines, const std::string& indent);

} // namespace torusbench::stencil
