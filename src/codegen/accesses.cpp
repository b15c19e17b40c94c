#include "codegen/accesses.hpp"

#include "base/index.hpp"

namespace torusbench::codegen {

using language::Op;

const char* cxx_name_of(ValueType type) {
    return std::array{"float", "double", "int", "long", "unsigned short"}.at(static_cast<std::size_t>(type));
}

std::string cxx_type_of(const language::Program& program, const KernelChoice& choice, const Argument& argument,
                        bool is_written) {
    std::string type = cxx_name_of(argument.type(program, choice));
    if (argument.is_scalar(program)) return type;
    return (is_written ? "" : "const ") + type + "*";
}

Accesses::Accesses(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice,
                   const Kernel& kernel, bool strided, const Naming* naming)
    : program_(program), loop_(loop), choice_(choice), variant_(*choice.variant), kernel_(kernel),
      formula_(kernel.formula), naming_(naming), types_(choice.types()), strided_(strided), packs_(choice.packs()),
      is_vector_(variant_.is_simd() && (!is(Arrangement::kfirst) || (loop.sweep == 0 && loop.has_levels))) {
    for (const int n : formula_.computed)
        if (const Term& term = formula_.terms[n]; term.is_load() && term.read.through != nullptr)
            neighbours_.try_emplace(neighbour_of(term), gather_of(term), term.slot);
    if (is(Arrangement::nproma) && (!loop.has_levels || (loop.sweep != 0 && icons_loop_has_vectors())))
        is_vector_ = false;
}

bool Accesses::icons_loop_has_vectors() const {
    return neighbours_.empty() && std::ranges::none_of(formula_.computed, [&](int n) {
               const Term& term = formula_.terms[n];
               return !term.is_preset() &&
                      (is_elementary(term.op) || term.op == Op::power || term.op == Op::read_at_level);
           });
}

std::string Accesses::enclosed(const std::string& sum) {
    return sum.find(' ') == std::string::npos ? sum : "(" + sum + ")";
}

std::string Accesses::plus(Index offset) {
    return offset == 0 ? "" : fmt::format(" {} {}", offset < 0 ? '-' : '+', std::abs(offset));
}

std::string Accesses::stride_of(Location location) const { return fmt::format("{}_stride", name_of(location)); }

std::string Accesses::name(const Argument& argument) const {
    return naming_ != nullptr ? naming_->of_argument(argument) : fmt::format("a{}", kernel_.position_of(argument));
}

Argument Accesses::read_by(const Term& term) const { return argument_of(program_, choice_, term).value(); }

std::string Accesses::table(Index gather, Argument::Kind kind) const {
    return name({.kind = kind, .gather = kernel_.gathers[gather]});
}

Argument Accesses::presets(Argument::Kind kind, int slot) const {
    return {kind, naming_ != nullptr ? naming_->loop : 0, slot};
}

std::string Accesses::as_real(const Argument& array, const std::string& element) const {
    return array.type(program_.program, choice_) == types_.wp ? element : "Real(" + element + ")";
}

Index Accesses::gather_of(const Term& load) const {
    return position_in(kernel_.gathers, codegen::gather_of(program_, choice_, load.read));
}

std::string Accesses::neighbour_of(const Term& load) const {
    // A fused variant may take one connectivity into several rings.
    const auto earlier =
        std::ranges::count(std::span(kernel_.gathers).first(gather_of(load)), load.read.through, &Gather::connectivity);
    return fmt::format("_{}{}_{}", lower_case(load.read.through->name), std::string(earlier, 'x'), load.slot);
}

Index Accesses::place_in_run(Index gather, int slot) const {
    Index place = slot;
    for (Index n = 0; n < gather; ++n) place += kernel_.gathers[n].connectivity->slots;
    return place;
}

std::string Accesses::opening(bool prepares) const {
    std::string lines = "const Index levels = arguments.levels;\n";
    if (is(Arrangement::ifirst))
        for (const Location location : locations)
            lines +=
                fmt::format("const Index {} = arguments.sizes[{}];\n", stride_of(location), static_cast<int>(location));
    if (is_vector_) lines += "const bool streams = arguments.streams;\n";
    for (const Argument& argument : kernel_.arguments) {
        const bool is_written = argument.kind == Argument::Kind::field ? contains(loop_.stores, argument.variable)
                                                                       : prepares && argument.rows > 0;
        const std::string type = cxx_type_of(program_.program, choice_, argument, is_written);
        const std::string value = naming_ != nullptr ? "arguments." + name(argument)
                                                     : fmt::format("static_cast<{}>(arguments.arrays[{}])", type,
                                                                   kernel_.position_of(argument));
        lines += fmt::format("{} {} = {};\n", type.ends_with('*') ? type + " const" : "const " + type, name(argument),
                             value);
    }
    return lines;
}

std::string Accesses::by_point(Index n, Index count, const std::string& point) const {
    if (count == 1) return point;
    if (is(Arrangement::kfirst)) return fmt::format("{} * {}{}", point, count, plus(n));
    if (is(Arrangement::nproma)) return fmt::format("start * {} + {} * nproma + (p - start)", count, n);
    return fmt::format("{} * {} + p", n, stride_of(loop_.location));
}

std::string Accesses::shifts() const {
    std::string lines;
    for (const auto& [name, own] : neighbours_)
        if (strided_)
            lines += fmt::format("const Index d{} = run->neighbours[{}] - run->begin;\n", name,
                                 place_in_run(own.first, own.second));
    return lines;
}

bool Accesses::is_chased(Index gather) const { return choice_.chases(*kernel_.gathers[gather].connectivity); }

std::string Accesses::looked_up(const mesh::Connectivity& connectivity, const std::string& point, int slot) const {
    const std::string entries = name({.kind = Argument::Kind::table, .gather = {&connectivity}});
    if (is(Arrangement::kfirst))
        return fmt::format("Index({}[{} * {} + {}])", entries, point, connectivity.slots, slot);
    if (is(Arrangement::ifirst))
        return fmt::format("Index({}[{} * {} + {}])", entries, slot, stride_of(connectivity.from), point);
    const auto row = [&](int n) {
        return fmt::format("Index({0}[(({1} >> 32) * {2} + {3}) * nproma + int({1})])", entries, point,
                           2 * connectivity.slots, 2 * slot + n);
    };
    return fmt::format("({} + ({} << 32))", row(0), row(1));
}

std::string Accesses::chasing(const std::string& point) const {
    std::string lines;
    Names known;
    const auto named = [&](const std::string& own, const std::string& value) {
        if (!contains(known, own)) lines += fmt::format("const Index {} = {};\n", known.emplace_back(own), value);
        return own;
    };
    const auto next = [&](const mesh::Connectivity& connectivity, const std::string& from, int slot) {
        return named(fmt::format("{}_{}{}", from, lower_case(connectivity.name), slot),
                     looked_up(connectivity, from, slot));
    };
    for (const auto& neighbour : neighbours_) {
        const int slot = neighbour.second.second;
        if (!is_chased(neighbour.second.first)) continue;
        const mesh::Connectivity& derived = *kernel_.gathers[neighbour.second.first].connectivity;
        const mesh::Chain chain = mesh::chain_of(derived).value();
        const std::string own =
            named("x", is(Arrangement::nproma) ? fmt::format("((start / nproma) << 32) + ({} - start)", point) : point);
        const auto around = [&](int side, int n) {
            return next(*chain.onward, next(*chain.to_cells, own, side), n % 3);
        };
        std::string value;
        if (derived.from == Location::cell)
            value = around(slot / 3, slot);
        else if (derived == mesh::e2c2e)
            value =
                fmt::format("edge_after({})",
                            join(Names{own, around(slot / 2, 0), around(slot / 2, 1), around(slot / 2, slot % 2 + 1),
                                       around(slot / 2, slot % 2 + 2), around(slot / 2, slot % 2)}));
        else if (slot < 2)
            value = next(mesh::e2v, own, slot);
        else
            value = fmt::format("far_vertex({})",
                                join(Names{next(mesh::e2v, own, 0), next(mesh::e2v, own, 1), around(slot - 2, 0),
                                           around(slot - 2, 1), around(slot - 2, 2)}));
        named("x" + neighbour.first, value);
    }
    return lines;
}

std::string Accesses::chasing_by_lane(const std::string& point, const char* pattern) const {
    const std::string lines = chasing(point);
    return lines.empty() ? ""
                         : fmt::format("for (Index lane = 0; lane < lanes; ++lane) {{\n{}{}}}\n", lines,
                                       for_each_chased(pattern));
}

std::string Accesses::for_each_chased(const char* pattern) const {
    std::string lines;
    for (const auto& [name, own] : neighbours_)
        if (is_chased(own.first)) lines += fmt::format(fmt::runtime(pattern), name) + "\n";
    return lines;
}

std::string Accesses::number_of_neighbour(const std::string& name, Index gather, int slot) const {
    const mesh::Connectivity& connectivity = *kernel_.gathers[gather].connectivity;
    const Index all = place_in_run(std::ssize(kernel_.gathers));
    const Index place = place_in_run(gather, slot);
    if (is_chased(gather)) return "x" + name;
    if (variant_.access == Access::compressed)
        return fmt::format("p + {}[{}[p] * {} + {}]", table(0, Argument::Kind::patterns), table(0), all, slot);
    if (!strided_ && variant_.is_on_gpu())
        return fmt::format("unchanging({} + {})", table(gather), by_point(slot, connectivity.slots));
    if (!strided_) return fmt::format("{}[{}]", table(gather), by_point(slot, connectivity.slots));
    if (is(Arrangement::kfirst))
        return fmt::format("run->neighbours[kind * {} + {}] + vertex * {}", all, place, kinds_of(connectivity.to));
    if (!variant_.is_on_gpu()) return "p + d" + name;
    // An index that is not constant would move the array out of the registers.
    std::string first;
    for (int kind = kinds_of(loop_.location) - 1; kind >= 0; --kind)
        first += fmt::format(
            fmt::runtime(kind > 0 ? "kind == {1} ? arguments.neighbours[{0}] : " : "arguments.neighbours[{0}]"),
            kind * all + place, kind);
    return fmt::format("stretch != nullptr ? int(p) + unchanging(stretch + {}) : "
                       "({}) + row * int(arguments.row_strides[{}]) + int(x)",
                       2 + place, first, static_cast<int>(connectivity.to));
}

std::string Accesses::neighbours() const {
    std::string lines = is(Arrangement::nproma) ? "const Index column = start * levels + (p - start);\n" : "";
    lines += chasing("p");
    for (const auto& [name, own] : neighbours_) {
        const auto [gather, slot] = own;
        if (is(Arrangement::nproma) && strided_) {
            lines += fmt::format("const Index n{0} = p + d{0};\nconst Index a{0} = column + s{0};\n", name);
            continue;
        }
        if (is(Arrangement::nproma)) {
            const int entries = 2 * kernel_.gathers[gather].connectivity->slots;
            lines +=
                is_chased(gather)
                    ? fmt::format("const Index i{0} = int(x{0});\nconst Index b{0} = x{0} >> 32;\n", name)
                    : fmt::format("const Index i{0} = {1}[{2}];\nconst Index b{0} = {1}[{3}];\n", name, table(gather),
                                  by_point(Index{2} * slot, entries), by_point(Index{2} * slot + 1, entries));
            lines += fmt::format(
                "const Index n{0} = i{0} + b{0} * nproma;\nconst Index a{0} = i{0} + b{0} * block_size;\n", name);
            continue;
        }
        lines += fmt::format("const {} n{} = {};\n", variant_.is_on_gpu() ? "int" : "Index", name,
                             number_of_neighbour(name, gather, slot));
        if (is(Arrangement::kfirst))
            lines += fmt::format(fmt::runtime(is_vector_ ? "const Index d{0} = (n{0} - p) * levels;\n"
                                                         : "const Index a{0} = n{0} * levels;\n"),
                                 name);
    }
    if (strided_ && is(Arrangement::kfirst) && !neighbours_.empty())
        lines += fmt::format("if (++kind == {}) kind = 0, ++vertex;\n", kinds_of(loop_.location));
    return lines;
}

std::string Accesses::level_of(Copies copies, int copy) const {
    return "k" + plus(copies == Copies::levels ? Index{copy} * (loop_.sweep < 0 ? -1 : 1) : 0);
}

std::string Accesses::point() const { return has_columns_in_lanes_ ? "minimum(p + half + lane, last - 1)" : "p"; }

std::string Accesses::level_read(const Term& load, const std::string& level, const std::string& computed) const {
    if (!computed.empty()) return fmt::format("within({}, levels)", computed);
    const std::string moved = level + plus(load.read.levels_on());
    const bool stays = load.read.levels_on() == 0 || (is(Arrangement::kfirst) && loop_.sweep == 0);
    return stays ? enclosed(moved) : fmt::format("within({}, levels)", moved);
}

std::string Accesses::offset_in(std::size_t field, const std::string& neighbour, const std::string& point,
                                const std::string& level) const {
    const language::Shape& shape = variable(field).shape;
    std::string number = neighbour.empty() ? point : "n" + neighbour;
    if (!shape.level) return number;
    if (is(Arrangement::ifirst)) return fmt::format("{} * {} + {}", level, stride_of(shape.location.value()), number);
    if (is(Arrangement::kfirst))
        return fmt::format("{} + {}", neighbour.empty() ? point + " * levels" : "a" + neighbour, level);
    return fmt::format("{} + {} * nproma", neighbour.empty() ? "column" : "a" + neighbour, level);
}

std::string Accesses::lane_by_lane(const std::string& value) {
    return fmt::format("by_lane<Real>([&](int lane) __attribute__((always_inline)) {{ return {}; }})", value);
}

std::string Accesses::loaded(int n, Copies copies, int copy, const std::string& computed) const {
    if (contains(ready_, n)) return fmt::format("load<Real>(ready{} + k * 2 * lanes + half)", n);
    const Term& term = formula_.terms[n];
    const language::Shape& shape = variable(term.read.variable).shape;
    const std::string field = name(read_by(term));
    const std::string neighbour = term.read.through == nullptr ? "" : neighbour_of(term);
    const std::string level =
        level_read(term, level_of(copies, copy), is_vector_ && !computed.empty() ? computed + "[lane]" : computed);
    const std::string offset = offset_in(term.read.variable, neighbour, point(), level);
    if (variant_.is_on_gpu() && !contains(loop_.stores, term.read.variable))
        return fmt::format("Real(unchanging({} + {}))", field, offset);
    if (!is_vector_) return as_real(read_by(term), fmt::format("{}[{}]", field, offset));

    if (has_columns_in_lanes_)
        return shape.level && computed.empty()
                   ? fmt::format("load<Real>({} + {} * 2 * lanes + half)", beside(read_by(term)), level)
                   : lane_by_lane(fmt::format("{}[{}]", field, offset));
    if (is(Arrangement::nproma)) return loaded_from_blocks(n, copy, level, !computed.empty());
    if (is(Arrangement::kfirst)) {
        const std::string shift = (neighbour.empty() ? "" : " + d" + neighbour) + plus(term.read.levels_on());
        if (!shape.level) return fmt::format("splat(Real({}[{}]))", field, offset);
        if (!computed.empty()) return lane_by_lane(fmt::format("{}[start{} + {}]", field, shift, level));
        if (has_column(term)) return fmt::format("column{}.at({})", position_in(formula_.computed, n), vector_of(copy));
        return fmt::format("load<Real>({}{} + {})", field, shift, vector_of(copy));
    }
    const std::string on_level =
        field + (shape.level ? fmt::format(" + {} * {}", level, stride_of(shape.location.value())) : "");
    const bool is_looked_up = !neighbour.empty() && !strided_;
    const std::string where = !is_looked_up ? (neighbour.empty() ? "p" : "p + d" + neighbour)
                              : is_chased(gather_of(term))
                                  ? "chased" + neighbour
                                  : fmt::format("{} + {}", table(gather_of(term)), by_point(term.slot, 0));
    if (!computed.empty())
        return lane_by_lane(
            fmt::format(fmt::runtime(is_looked_up ? "({})[({})[lane]]" : "({})[{} + lane]"), on_level, where));
    return fmt::format(fmt::runtime(is_looked_up ? "gather<Real>({}, {})" : "load<Real>({} + {})"), on_level, where);
}

std::string Accesses::beside(const Argument& field) const {
    return fmt::format("beside{}", kernel_.position_of(field));
}

std::string Accesses::entries_of(const std::string& neighbour, int row) const {
    const auto [gather, slot] = neighbours_.at(neighbour);
    if (is_chased(gather)) return fmt::format("own->chased{}[{}]", neighbour, row);
    return table(gather) + " + " +
           by_point(Index{2} * slot + row, Index{2} * kernel_.gathers[gather].connectivity->slots);
}

std::string Accesses::loaded_from_blocks(int n, int copy, const std::string& level, bool by_lane) const {
    const Term& load = formula_.terms[n];
    const std::string field = name(read_by(load));
    const bool has_levels = variable(load.read.variable).shape.level;
    const std::string on_level = has_levels ? fmt::format("{} + {} * nproma", field, level) : field;
    if (load.read.through == nullptr && has_levels && !by_lane)
        return fmt::format("load<Real>(column{} + {})", position_in(formula_.computed, n), apart(load, copy));
    if (load.read.through == nullptr)
        return by_lane ? lane_by_lane(fmt::format("({})[column + lane]", on_level))
                       : fmt::format("load<Real>({} + {})", on_level, has_levels ? "column" : "p");
    const std::string neighbour = neighbour_of(load);
    if (has_levels)
        return by_lane ? lane_by_lane(fmt::format("({})[own->w{}.at(lane)]", on_level, neighbour))
                       : fmt::format("gathered{}.at[{}]", position_in(formula_.computed, n), copy);
    if (strided_) return fmt::format("load<Real>({} + p + d{})", field, neighbour);
    const auto entry = [&](int row) {
        return fmt::format("({})[minimum<Index>(lane, own->end - 1)]", entries_of(neighbour, row));
    };
    return lane_by_lane(fmt::format("{}[{} + {} * nproma]", field, entry(0), entry(1)));
}

std::string Accesses::apart(const Term& load, int copy) const {
    if (load.read.levels_on() == 0 || copy == 0) return fmt::format("rows[{}]", copy);
    return fmt::format("({} - {}) * nproma", level_read(load, level_of(Copies::levels, copy), ""),
                       level_read(load, "k", ""));
}

std::string Accesses::before_copies(int n) const {
    const Term& load = formula_.terms[n];
    if (!is_vector_ || !is(Arrangement::nproma) || !load.is_load() || load.op != Op::read ||
        !variable(load.read.variable).shape.level)
        return "";
    const std::string level = fmt::format("{} + {} * nproma", name(read_by(load)), level_read(load, "k", ""));
    if (load.read.through == nullptr)
        return fmt::format("const auto column{} = opaque({} + column);\n", position_in(formula_.computed, n), level);
    Names offsets;
    for (int copy = 0; copy < levels_together(); ++copy) offsets.push_back(apart(load, copy));
    return fmt::format("const auto gathered{} = own->w{}.on_levels({}, {});\n", position_in(formula_.computed, n),
                       neighbour_of(load), level, join(offsets));
}

bool Accesses::has_column(const Term& load) const {
    const language::Variable& field = variable(load.read.variable);
    return load.op == Op::read && load.read.through != nullptr && field.shape.level && field.type(types_) == types_.wp;
}

std::string Accesses::per_level_at(int n, const std::string& level) const {
    return fmt::format("{}[{} * levels{}]", name(presets(Argument::Kind::per_level)),
                       position_in(formula_.per_level, n), level);
}

std::string Accesses::per_level(int n, Copies copies, int copy) const {
    const bool is_by_level = formula_.terms[n].on_level;
    if (is_by_level && copies == Copies::vectors)
        return fmt::format("load<Real>({} + ({} * levels + {} - start))", name(presets(Argument::Kind::per_level)),
                           position_in(formula_.per_level, n), vector_of(copy));
    const std::string value = per_level_at(n, is_by_level ? " + " + level_of(copies, copy) : "");
    return is_vector_ ? "splat(" + value + ")" : value;
}

Argument Accesses::array_of_coefficient(int n) const {
    return presets(Argument::Kind::coefficients, contains(formula_.coefficients[1], n) ? 1 : 0);
}

std::string Accesses::coefficient_at(int n, const std::string& first, const std::string& lane) const {
    const Argument array = array_of_coefficient(n);
    const Index count = std::ssize(formula_.coefficients[array.slot]);
    const Index own = position_in(formula_.coefficients[array.slot], n);
    const Term& term = formula_.terms[n];
    std::string offset = by_point(own, count, point());
    if (variant_.is_on_gpu())
        offset = fmt::format("(p & -gpu_lanes) * {} + (p & (gpu_lanes - 1)) + {} * gpu_lanes", count, own);
    else if (is_vector_ && is(Arrangement::ifirst))
        offset = fmt::format("{} * {} + {} * lanes_of<Real>{}", enclosed(first), count, own, lane);
    else if (const mesh::Connectivity* slots = choice_.has_e2ecv ? variable(term.read.variable).shape.slots : nullptr)
        offset = fmt::format("{}[{}] + {} * {}", table(0, Argument::Kind::e2ecv), by_point(term.slot, slots->slots),
                             own - term.slot,
                             is(Arrangement::kfirst)   ? "1"
                             : is(Arrangement::nproma) ? "nproma"
                                                       : stride_of(loop_.location));
    return fmt::format("{}[{}]", name(array), offset);
}

std::string Accesses::coefficient(int n) const {
    const std::string element = coefficient_at(n);
    if (variant_.is_on_gpu()) return "Real(unchanging(&" + element + "))";
    if (is_vector_ && !is(Arrangement::kfirst)) return "load<Real>(&" + element + ")";
    if (has_columns_in_lanes_) return lane_by_lane(element);
    const std::string value = as_real(array_of_coefficient(n), element);
    return is_vector_ ? "splat(" + value + ")" : value;
}

std::string Accesses::unpacked(const Term& term) const {
    if (term.op == Op::levels) return "Real(levels)";
    if (term.op == Op::level) return fmt::format("Real(k{})", plus(static_cast<Index>(term.number)));
    const Argument array = read_by(term);
    const mesh::Connectivity* slots =
        term.op == Op::read ? variable(term.read.variable).shape.slots : term.read.through;
    const Index by = term.read.levels_on();
    const std::string offset = term.on_point ? by_point(term.slot, slots == nullptr ? 1 : slots->slots)
                               : by == 0     ? "k"
                                             : fmt::format("within(k{}, levels)", plus(by));
    return as_real(array, name(array) + (term.on_point || term.on_level ? "[" + offset + "]" : ""));
}

Body Accesses::body_for(Copies copies, bool Term::*varies) const {
    return {formula_,
            {is_vector_,
             [=, this](int n, int copy, const std::string& computed) {
                 const Term& term = formula_.terms[n];
                 if (term.is_load()) return loaded(n, copies, copy, computed);
                 return !packs_ ? unpacked(term) : term.on_point ? coefficient(n) : per_level(n, copies, copy);
             },
             varies, types_.wp == ValueType::float64, naming_ != nullptr ? naming_->of_term : nullptr,
             [this](int n) { return before_copies(n); }}};
}

std::string Accesses::computing(const std::vector<int>& wanted, const std::function<std::string(int)>& place) const {
    std::vector<language::Formula::Store> all;
    for (const int n : wanted) all.push_back({0, n});
    Kernel own = kernel_;
    own.formula = formula_.worked_out(all);
    Accesses plain(program_, loop_, choice_, own, false, naming_);
    plain.packs_ = plain.is_vector_ = false;
    Body body = plain.body_for(Copies::levels, &Term::on_level);
    std::string lines = body.statements({0, 1});
    for (const int n : wanted) lines += fmt::format("{} = {};\n", place(n), body.result(n, 0));
    return lines;
}

std::string Accesses::for_each_store(const Body* body, Copies copies, Range which, const char* pattern) const {
    std::string lines;
    for (const auto& [stored, term] : formula_.stores)
        for (auto copy = static_cast<int>(which.begin); copy < which.end; ++copy) {
            const Argument field{Argument::Kind::field, stored};
            const std::string offset = has_columns_in_lanes_ ? "k * 2 * lanes + half"
                                       : copies == Copies::vectors
                                           ? vector_of(copy)
                                           : offset_in(stored, "", "p", enclosed(level_of(copies, copy)));
            lines += fmt::format(fmt::runtime(pattern),
                                 (has_columns_in_lanes_ ? beside(field) : name(field)) + " + " + offset,
                                 body == nullptr ? "" : body->result(term, copy), kernel_.position_of(field),
                                 name(field) + "[" + offset + "]") +
                     "\n";
        }
    return lines;
}

std::string Accesses::stores(const Body* body, Copies copies, Range which, const std::string& value) const {
    const auto lines = [&](const std::string& before, const char* after) {
        return for_each_store(body, copies, which, (before + value + after).c_str());
    };
    if (!is_vector_) return lines("{3} = ", ";");
    if (loop_.sweep != 0) return lines("store<Real>({0}, ", ");");
    return fmt::format("if (streams) {{\n{}}} else {{\n{}}}\n", lines("stream<Real>({0}, ", ");"),
                       lines("store<Real>({0}, ", ");"));
}

std::string Accesses::computed_and_stored(Body body, Copies copies, Index count) const {
    const Index together = loop_.sweep != 0 ? 1 : count;
    std::string lines;
    for (Index first = 0; first < count; first += together) {
        lines += body.statements({first, first + together});
        lines += stores(&body, copies, {first, first + together});
    }
    return lines;
}

Index Accesses::at_most(Index copies) const { return formula_.computed.size() > 512 || !loop_.has_levels ? 1 : copies; }

} // namespace torusbench::codegen
