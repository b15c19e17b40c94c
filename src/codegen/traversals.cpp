#include "base/index.hpp"
#include "codegen/body.hpp"
#include "codegen/kernel.hpp"
#include "codegen/loops.hpp"
#include "codegen/writing.hpp"

// Fills a variant's loops with the statements of any formula. Tables and strides differ only in how a neighbour's
// number is found.
namespace torusbench::codegen {
namespace {

using language::Op;
using language::Term;

class Writer {
public:
    Writer(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice, const Kernel& kernel,
           bool strided, const Naming* naming)
        : program_(program), loop_(loop), choice_(choice), variant_(*choice.variant), kernel_(kernel),
          formula_(kernel.formula), naming_(naming), types_(choice.types()), strided_(strided), packs_(choice.packs()),
          is_vector_(variant_.is_simd() && (!is(Arrangement::kfirst) || (loop.sweep == 0 && loop.has_levels))) {
        for (const int n : formula_.computed)
            if (const Term& term = formula_.terms[n]; term.is_load() && term.read.through != nullptr)
                neighbours_.try_emplace(neighbour_of(term), gather_of(term), term.slot);
        if (is(Arrangement::nproma) && !loop.has_levels) is_vector_ = false;
        // Without neighbours and slow functions, ICON's own loop is vectorised, and reads memory in its order.
        if (is(Arrangement::nproma) && neighbours_.empty())
            is_vector_ = is_vector_ && std::ranges::any_of(formula_.computed, [&](int n) {
                             const Term& term = formula_.terms[n];
                             return !term.is_preset() &&
                                    (is_elementary(term.op) || term.op == Op::power || term.op == Op::read_at_level);
                         });
    }

    [[nodiscard]] std::string preparation() const {
        std::vector by_point = formula_.coefficients[0];
        std::ranges::copy(formula_.coefficients[1], std::back_inserter(by_point));
        const std::string points = computing(by_point, [&](int n) { return coefficient_at(n, "p - lane", " + lane"); });
        const std::string levels = computing(formula_.per_level, [&](int n) { return per_level_at(n, " + k"); });
        return indented_by_braces(
            filled(loops::prepare_text,
                   {{"opening", opening(true)},
                    {"points", points.empty() ? "" : filled(loops::prepare_points_text, {{"body", points}})},
                    {"steps", levels.empty() ? "" : "for (Index k = 0; k < levels; ++k) {\n" + levels + "}"}}));
    }

    [[nodiscard]] std::string source() const {
        const std::string text = variant_.is_on_gpu()              ? gpu()
                                 : variant_.access == Access::gtfn ? gtfn()
                                 : is(Arrangement::nproma)         ? (is_vector_ ? nproma_simd() : nproma())
                                 : is(Arrangement::ifirst)         ? (is_vector_ ? ifirst_simd() : ifirst())
                                                                   : (is_vector_ ? kfirst_simd() : kfirst());
        const bool chases =
            std::ranges::any_of(neighbours_, [&](const auto& any) { return is_chased(any.second.first); });
        return indented_by_braces(naming_ != nullptr ? text
                                                     : fmt::format("using Real = {};\n{}{}", cxx_name_of(types_.wp),
                                                                   chases ? loops::chasing_text : "", text));
    }

private:
    /// Where a copy lies: on the next level, or in a column's next vector.
    enum class Copies { levels, vectors };

    static std::string enclosed(const std::string& sum) {
        return sum.find(' ') == std::string::npos ? sum : "(" + sum + ")";
    }
    static std::string plus(Index offset) {
        return offset == 0 ? "" : fmt::format(" {} {}", offset < 0 ? '-' : '+', std::abs(offset));
    }

    [[nodiscard]] bool is(Arrangement arrangement) const { return variant_.arrangement == arrangement; }
    [[nodiscard]] const language::Variable& variable(std::size_t n) const { return program_.program.variables[n]; }
    [[nodiscard]] std::string stride_of(Location location) const { return fmt::format("{}_stride", name_of(location)); }

    template <class Item>
    static Index position_in(const std::vector<Item>& items, const Item& item) {
        return std::ranges::find(items, item) - items.begin();
    }

    [[nodiscard]] std::string name(const Argument& argument) const {
        return naming_ != nullptr ? naming_->of_argument(argument) : fmt::format("a{}", kernel_.position_of(argument));
    }
    [[nodiscard]] Argument read_by(const Term& term) const { return argument_of(program_, choice_, term).value(); }
    [[nodiscard]] std::string table(Index gather, Argument::Kind kind = Argument::Kind::table) const {
        return name({.kind = kind, .gather = kernel_.gathers[gather]});
    }
    [[nodiscard]] Argument presets(Argument::Kind kind, int slot = 0) const {
        return {kind, naming_ != nullptr ? naming_->loop : 0, slot};
    }

    /// An element of an array, in the working precision.
    [[nodiscard]] std::string as_real(const Argument& array, const std::string& element) const {
        return array.type(program_.program, choice_) == types_.wp ? element : "Real(" + element + ")";
    }

    [[nodiscard]] Index gather_of(const Term& load) const {
        return position_in(kernel_.gathers, codegen::gather_of(program_, choice_, load.read));
    }

    /// What the names of a neighbour's variables end in.
    [[nodiscard]] std::string neighbour_of(const Term& load) const {
        // A fused variant may take one connectivity into several rings.
        const auto earlier = std::ranges::count(std::span(kernel_.gathers).first(gather_of(load)), load.read.through,
                                                &Gather::connectivity);
        return fmt::format("_{}{}_{}", lower_case(load.read.through->name), std::string(earlier, 'x'), load.slot);
    }

    /// Where a neighbour stands among a run's, or all that a point has.
    [[nodiscard]] Index place_in_run(Index gather, int slot = 0) const {
        Index place = slot;
        for (Index n = 0; n < gather; ++n) place += kernel_.gathers[n].connectivity->slots;
        return place;
    }

    [[nodiscard]] std::string text(std::string_view pattern, Fillings fillings) const {
        fillings.insert({{"opening", opening()},
                         {"levels", loop_.has_levels ? "levels" : "1"},
                         {"level", loop_.sweep < 0 ? "levels - 1 - step" : "step"},
                         {"shifts", shifts()},
                         {"neighbours", neighbours()}});
        return filled(pattern, fillings);
    }

    [[nodiscard]] std::string opening(bool prepares = false) const {
        std::string lines = "const Index levels = arguments.levels;\n";
        if (is(Arrangement::ifirst))
            for (const Location location : locations)
                lines += fmt::format("const Index {} = arguments.sizes[{}];\n", stride_of(location),
                                     static_cast<int>(location));
        if (is_vector_) lines += "const bool streams = arguments.streams;\n";
        for (const Argument& argument : kernel_.arguments) {
            const bool is_written = argument.kind == Argument::Kind::field ? contains(loop_.stores, argument.variable)
                                                                           : prepares && argument.rows > 0;
            const std::string type = cxx_type_of(program_.program, choice_, argument, is_written);
            const std::string value = naming_ != nullptr ? "arguments." + name(argument)
                                                         : fmt::format("static_cast<{}>(arguments.arrays[{}])", type,
                                                                       kernel_.position_of(argument));
            lines += fmt::format("{} {} = {};\n", type.ends_with('*') ? type + " const" : "const " + type,
                                 name(argument), value);
        }
        return lines;
    }

    /// Of the n-th value that an array has for each point, such as a table's slot or a coefficient.
    [[nodiscard]] std::string by_point(Index n, Index count, const std::string& point = "p") const {
        if (count == 1) return point;
        if (is(Arrangement::kfirst)) return fmt::format("{} * {}{}", point, count, plus(n));
        if (is(Arrangement::nproma)) return fmt::format("start * {} + {} * nproma + (p - start)", count, n);
        return fmt::format("{} * {} + p", n, stride_of(loop_.location));
    }

    /// Unless levels lie together: how far each neighbour lies from its point.
    [[nodiscard]] std::string shifts() const {
        std::string lines;
        for (const auto& [name, own] : neighbours_)
            if (strided_)
                lines += fmt::format("const Index d{} = run->neighbours[{}] - run->begin;\n", name,
                                     place_in_run(own.first, own.second));
        return lines;
    }

    [[nodiscard]] bool is_chased(Index gather) const { return choice_.chases(*kernel_.gathers[gather].connectivity); }

    /// In ICON's layout, a chased point is one number with its block in the upper half.
    [[nodiscard]] std::string looked_up(const mesh::Connectivity& connectivity, const std::string& point,
                                        int slot) const {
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

    /// The statements that follow a chain from `point`, and leave each neighbour in its variable `x`.
    [[nodiscard]] std::string chasing(const std::string& point) const {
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
            const std::string own = named(
                "x", is(Arrangement::nproma) ? fmt::format("((start / nproma) << 32) + ({} - start)", point) : point);
            const auto around = [&](int side, int n) {
                return next(*chain.onward, next(*chain.to_cells, own, side), n % 3);
            };
            std::string value;
            if (derived.from == Location::cell)
                value = around(slot / 3, slot);
            else if (derived == mesh::e2c2e)
                value = fmt::format(
                    "edge_after({})",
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

    /// The same for each lane. In `pattern`, which keeps a neighbour, {0} is what its names end in.
    [[nodiscard]] std::string chasing_by_lane(const std::string& point, const char* pattern) const {
        const std::string lines = chasing(point);
        return lines.empty() ? ""
                             : fmt::format("for (Index lane = 0; lane < lanes; ++lane) {{\n{}{}}}\n", lines,
                                           for_each_chased(pattern));
    }

    [[nodiscard]] std::string for_each_chased(const char* pattern) const {
        std::string lines;
        for (const auto& [name, own] : neighbours_)
            if (is_chased(own.first)) lines += fmt::format(fmt::runtime(pattern), name) + "\n";
        return lines;
    }

    [[nodiscard]] std::string number_of_neighbour(const std::string& name, Index gather, int slot) const {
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

    /// Each neighbour's number, and unless levels lie together, where its column starts.
    [[nodiscard]] std::string neighbours() const {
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
                lines += is_chased(gather)
                             ? fmt::format("const Index i{0} = int(x{0});\nconst Index b{0} = x{0} >> 32;\n", name)
                             : fmt::format("const Index i{0} = {1}[{2}];\nconst Index b{0} = {1}[{3}];\n", name,
                                           table(gather), by_point(Index{2} * slot, entries),
                                           by_point(Index{2} * slot + 1, entries));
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

    [[nodiscard]] std::string level_of(Copies copies, int copy) const {
        return "k" + plus(copies == Copies::levels ? Index{copy} * (loop_.sweep < 0 ? -1 : 1) : 0);
    }
    [[nodiscard]] std::string point() const {
        return has_columns_in_lanes_ ? "minimum(p + half + lane, last - 1)" : "p";
    }
    static std::string vector_of(int copy) { return copy == 0 ? "at" : "at + lanes"; }

    /// A column is read past its ends only where that costs nothing: in kfirst, its neighbours in memory lie there.
    [[nodiscard]] std::string level_read(const Term& load, const std::string& level,
                                         const std::string& computed) const {
        if (!computed.empty()) return fmt::format("within({}, levels)", computed);
        const std::string moved = level + plus(load.read.levels_on());
        const bool stays = load.read.levels_on() == 0 || (is(Arrangement::kfirst) && loop_.sweep == 0);
        return stays ? enclosed(moved) : fmt::format("within({}, levels)", moved);
    }

    /// Of one value in a field. `neighbour` is empty for the point itself.
    [[nodiscard]] std::string offset_in(std::size_t field, const std::string& neighbour, const std::string& point,
                                        const std::string& level) const {
        const language::Shape& shape = variable(field).shape;
        std::string number = neighbour.empty() ? point : "n" + neighbour;
        if (!shape.level) return number;
        if (is(Arrangement::ifirst))
            return fmt::format("{} * {} + {}", level, stride_of(shape.location.value()), number);
        if (is(Arrangement::kfirst))
            return fmt::format("{} + {}", neighbour.empty() ? point + " * levels" : "a" + neighbour, level);
        return fmt::format("{} + {} * nproma", neighbour.empty() ? "column" : "a" + neighbour, level);
    }

    static std::string lane_by_lane(const std::string& value) {
        return fmt::format("by_lane<Real>([&](int lane) __attribute__((always_inline)) {{ return {}; }})", value);
    }

    [[nodiscard]] std::string loaded(int n, Copies copies, int copy, const std::string& computed) const {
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
        if (is(Arrangement::nproma)) return loaded_from_blocks(n, level, !computed.empty());
        if (is(Arrangement::kfirst)) {
            const std::string shift = (neighbour.empty() ? "" : " + d" + neighbour) + plus(term.read.levels_on());
            if (!shape.level) return fmt::format("splat(Real({}[{}]))", field, offset);
            if (!computed.empty()) return lane_by_lane(fmt::format("{}[start{} + {}]", field, shift, level));
            if (has_column(term))
                return fmt::format("column{}.at({})", position_in(formula_.computed, n), vector_of(copy));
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
        return fmt::format(fmt::runtime(is_looked_up ? "gather<Real>({}, {})" : "load<Real>({} + {})"), on_level,
                           where);
    }

    /// Where a field's columns lie side by side.
    [[nodiscard]] std::string beside(const Argument& field) const {
        return fmt::format("beside{}", kernel_.position_of(field));
    }

    /// Of the n-th row of a neighbour's table: its index or its block.
    [[nodiscard]] std::string entries_of(const std::string& neighbour, int row, const char* points) const {
        const auto [gather, slot] = neighbours_.at(neighbour);
        if (is_chased(gather)) return fmt::format("{}chased{}[{}]", points, neighbour, row);
        return table(gather) + " + " +
               by_point(Index{2} * slot + row, Index{2} * kernel_.gathers[gather].connectivity->slots);
    }

    [[nodiscard]] std::string loaded_from_blocks(int n, const std::string& level, bool by_lane) const {
        const Term& load = formula_.terms[n];
        const std::string field = name(read_by(load));
        const bool has_levels = variable(load.read.variable).shape.level;
        const std::string on_level = has_levels ? fmt::format("{} + {} * nproma", field, level) : field;
        if (load.read.through == nullptr)
            return by_lane ? lane_by_lane(fmt::format("({})[column + lane]", on_level))
                           : fmt::format("load<Real>({} + {})", on_level, has_levels ? "column" : "p");
        const std::string neighbour = neighbour_of(load);
        if (has_levels)
            return by_lane
                       ? lane_by_lane(fmt::format("({})[own->w{}.at(lane)]", on_level, neighbour))
                       : fmt::format("load<Real>(column{} + {} * nproma)", position_in(formula_.computed, n), level);
        if (strided_) return fmt::format("load<Real>({} + p + own->d{})", field, neighbour);
        const auto entry = [&](int row) {
            return fmt::format("({})[minimum<Index>(lane, own->end - 1)]", entries_of(neighbour, row, "own->"));
        };
        return lane_by_lane(fmt::format("{}[{} + {} * nproma]", field, entry(0), entry(1)));
    }

    [[nodiscard]] bool has_column(const Term& load) const {
        const language::Variable& field = variable(load.read.variable);
        return load.op == Op::read && load.read.through != nullptr && field.shape.level &&
               field.type(types_) == types_.wp;
    }

    [[nodiscard]] std::string per_level_at(int n, const std::string& level) const {
        return fmt::format("{}[{} * levels{}]", name(presets(Argument::Kind::per_level)),
                           position_in(formula_.per_level, n), level);
    }

    [[nodiscard]] std::string per_level(int n, Copies copies, int copy) const {
        const bool is_by_level = formula_.terms[n].on_level;
        if (is_by_level && copies == Copies::vectors)
            return fmt::format("load<Real>({} + ({} * levels + {} - start))", name(presets(Argument::Kind::per_level)),
                               position_in(formula_.per_level, n), vector_of(copy));
        const std::string value = per_level_at(n, is_by_level ? " + " + level_of(copies, copy) : "");
        return is_vector_ ? "splat(" + value + ")" : value;
    }

    [[nodiscard]] Argument array_of_coefficient(int n) const {
        return presets(Argument::Kind::coefficients, contains(formula_.coefficients[1], n) ? 1 : 0);
    }

    /// A vector's coefficients lie side by side in ifirst. `first` is its first point.
    [[nodiscard]] std::string coefficient_at(int n, const std::string& first = "p",
                                             const std::string& lane = "") const {
        const Argument array = array_of_coefficient(n);
        const Index count = std::ssize(formula_.coefficients[array.slot]);
        const Index own = position_in(formula_.coefficients[array.slot], n);
        const Term& term = formula_.terms[n];
        std::string offset = by_point(own, count, point());
        if (variant_.is_on_gpu())
            offset = fmt::format("(p & -gpu_lanes) * {} + (p & (gpu_lanes - 1)) + {} * gpu_lanes", count, own);
        else if (is_vector_ && is(Arrangement::ifirst))
            offset = fmt::format("{} * {} + {} * lanes_of<Real>{}", enclosed(first), count, own, lane);
        else if (const mesh::Connectivity* slots =
                     choice_.has_e2ecv ? variable(term.read.variable).shape.slots : nullptr)
            offset = fmt::format("{}[{}] + {} * {}", table(0, Argument::Kind::e2ecv), by_point(term.slot, slots->slots),
                                 own - term.slot,
                                 is(Arrangement::kfirst)   ? "1"
                                 : is(Arrangement::nproma) ? "nproma"
                                                           : stride_of(loop_.location));
        return fmt::format("{}[{}]", name(array), offset);
    }

    [[nodiscard]] std::string coefficient(int n) const {
        const std::string element = coefficient_at(n);
        if (variant_.is_on_gpu()) return "Real(unchanging(&" + element + "))";
        if (is_vector_ && !is(Arrangement::kfirst)) return "load<Real>(&" + element + ")";
        if (has_columns_in_lanes_) return lane_by_lane(element);
        const std::string value = as_real(array_of_coefficient(n), element);
        return is_vector_ ? "splat(" + value + ")" : value;
    }

    /// A preset that has no operands, from its own array.
    [[nodiscard]] std::string unpacked(const Term& term) const {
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

    /// `varies` says what its innermost loop goes along.
    [[nodiscard]] Body body_for(Copies copies, bool Term::*varies) const {
        return {formula_,
                {is_vector_,
                 [=, this](int n, int copy, const std::string& computed) {
                     const Term& term = formula_.terms[n];
                     if (term.is_load()) return loaded(n, copies, copy, computed);
                     return !packs_ ? unpacked(term) : term.on_point ? coefficient(n) : per_level(n, copies, copy);
                 },
                 varies, types_.wp == ValueType::float64, naming_ != nullptr ? naming_->of_term : nullptr}};
    }

    /// The statements that work these presets out, and store each at `place(preset)`.
    template <class Place>
    [[nodiscard]] std::string computing(const std::vector<int>& wanted, Place place) const {
        std::vector<language::Formula::Store> all;
        for (const int n : wanted) all.push_back({0, n});
        Kernel own = kernel_;
        own.formula = formula_.worked_out(all);
        Writer plain(program_, loop_, choice_, own, false, naming_);
        plain.packs_ = plain.is_vector_ = false;
        Body body = plain.body_for(Copies::levels, &Term::on_level);
        std::string lines = body.statements({0, 1});
        for (const int n : wanted) lines += fmt::format("{} = {};\n", place(n), body.result(n, 0));
        return lines;
    }

    /// A line for each output of these copies. In `pattern`, {0} is its address, {1} its value, {2} its number and {3}
    /// its element.
    [[nodiscard]] std::string for_each_store(const Body* body, Copies copies, Range which, const char* pattern) const {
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

    [[nodiscard]] std::string stores(const Body* body, Copies copies, Range which,
                                     const std::string& value = "{1}") const {
        const auto lines = [&](const std::string& before, const char* after) {
            return for_each_store(body, copies, which, (before + value + after).c_str());
        };
        if (!is_vector_) return lines("{3} = ", ";");
        if (loop_.sweep != 0) return lines("store<Real>({0}, ", ");");
        return fmt::format("if (streams) {{\n{}}} else {{\n{}}}\n", lines("stream<Real>({0}, ", ");"),
                           lines("store<Real>({0}, ", ");"));
    }

    /// A scan's copies each read what the one before has stored.
    [[nodiscard]] std::string computed_and_stored(Body body, Copies copies, Index count) const {
        const Index together = loop_.sweep != 0 ? 1 : count;
        std::string lines;
        for (Index first = 0; first < count; first += together) {
            lines += body.statements({first, first + together});
            lines += stores(&body, copies, {first, first + together});
        }
        return lines;
    }

    /// Large formulas gain nothing from copies, which would only take long to compile.
    [[nodiscard]] Index at_most(Index copies) const {
        return formula_.computed.size() > 512 || !loop_.has_levels ? 1 : copies;
    }

    [[nodiscard]] std::string with_points_inside(std::string_view pattern) const {
        Body body = body_for(Copies::levels, &Term::on_point);
        const std::string hoisted = body.hoisted();
        const std::string points = text(loops::points_text, {{"body", computed_and_stored(body, Copies::levels, 1)}});
        const Names conditions = body.level_conditions();
        std::string branches = "points();";
        for (const std::string& condition : conditions)
            branches = fmt::format("if ({0}) {{\n{1}\n}} else {{\n{1}\n}}", condition, branches);
        return text(pattern, {{"hoisted", hoisted},
                              {"points", conditions.empty() ? points
                                                            : filled(loops::ranges_of_levels_text,
                                                                     {{"points", points}, {"branches", branches}})}});
    }

    [[nodiscard]] std::string with_levels_inside() const {
        Body body = body_for(Copies::levels, &Term::on_level);
        const std::string hoisted = body.hoisted();
        return text(loops::levels_inside_text, {{"hoisted", hoisted},
                                                {"independent", loop_.sweep == 0 ? "TORUSBENCH_INDEPENDENT" : ""},
                                                {"body", computed_and_stored(body, Copies::levels, 1)}});
    }

    [[nodiscard]] std::string ifirst() const { return with_points_inside(loops::ifirst_text); }

    /// ICON exchanges only the loops that use tables.
    [[nodiscard]] std::string nproma() const {
        if (strided_) {
            std::string stretches;
            for (const auto& neighbour : neighbours_)
                stretches +=
                    fmt::format("const Index i{0} = (first + d{0}) % nproma;\n"
                                "const Index s{0} = (first + d{0} - i{0} - start) * levels + i{0} - (first - start);\n"
                                "last = minimum(last, first + nproma - i{0});\n",
                                neighbour.first);
            return text(loops::strided_nproma_text,
                        {{"stretches", stretches}, {"loops", with_points_inside(loops::points_inside_text)}});
        }
        const bool exchanges = choice_.loop_exchange && !variant_.is_simd() && !neighbours_.empty();
        return text(loops::nproma_text, {{"loops", exchanges ? "Index p = first;" + with_levels_inside()
                                                             : with_points_inside(loops::points_inside_text)}});
    }

    /// How each vector finds its neighbours.
    [[nodiscard]] Fillings windows() const {
        Fillings fillings{
            {"members", for_each_chased("int chased{0}[2][lanes];")},
            {"starts", ""},
            {"windows", chasing_by_lane("p + minimum(lane, end - 1)", "own.chased{0}[0][lane] = int(x{0});\n"
                                                                      "own.chased{0}[1][lane] = int(x{0} >> 32);")}};
        for (const auto& [name, own] : neighbours_) {
            const auto [gather, slot] = own;
            fillings["members"] += fmt::format("Window<Real> w{};\n", name);
            if (!strided_) {
                fillings["windows"] += fmt::format("own.w{}.look_up({}, {}, block_size, first, end);\n", name,
                                                   entries_of(name, 0, "own."), entries_of(name, 1, "own."));
                continue;
            }
            fillings["members"] += fmt::format("Index d{};\n", name);
            fillings["starts"] += fmt::format("Index b{0} = run->neighbours[{1}] / nproma * block_size;\n"
                                              "Index i{0} = run->neighbours[{1}] % nproma;\n",
                                              name, place_in_run(gather, slot));
            fillings["windows"] +=
                fmt::format("own.d{0} = run->neighbours[{1}] - run->begin;\n"
                            "own.w{0}.follow(b{0}, i{0}, nproma, block_size, first, end);\n"
                            "if ((i{0} += end - first) >= nproma) i{0} -= nproma, b{0} += block_size;\n",
                            name, place_in_run(gather, slot));
        }
        return fillings;
    }

    [[nodiscard]] std::string nproma_simd() const {
        Writer plain = *this;
        plain.is_vector_ = false;
        Fillings fillings = windows();
        fillings.insert({{"rooms", ""}, {"columns", ""}, {"plain", plain.nproma()}});
        std::map<std::string, int> rooms; // by type
        int joined = 0;
        for (const int n : formula_.computed) {
            const Term& term = formula_.terms[n];
            if (!term.is_load() || term.op != Op::read || term.read.through == nullptr ||
                !variable(term.read.variable).shape.level)
                continue;
            const std::string type = cxx_name_of(read_by(term).type(program_.program, choice_));
            const auto level = [&](const std::string& end) { return level_read(term, end, ""); };
            fillings["rooms"] +=
                fmt::format("{0}* const room{1} = {0}s + {2} / abreast * room_size + {2} % abreast * lanes;\n", type,
                            position_in(formula_.computed, n), rooms[type]++);
            fillings["columns"] += fmt::format("const auto column{0} = own->w{1}.in({2}, room{0}, {3}, {4}, nproma);\n",
                                               position_in(formula_.computed, n), neighbour_of(term),
                                               name(read_by(term)), level("top"), level("bottom"));
            ++joined;
        }
        for (const auto& [type, count] : rooms)
            fillings["rooms"].insert(
                0, fmt::format("{0}* const {0}s = static_cast<{0}*>(__builtin_alloca_with_align(({1} / abreast + 1) * "
                               "room_size * sizeof({0}), 512));\n",
                               type, count - 1));
        Body body = body_for(Copies::levels, &Term::on_level);
        fillings["hoisted"] = body.hoisted();
        fillings["single"] = body.statements({0, 1});
        fillings.insert(
            {{"joined", std::to_string(joined)},
             // A scan waits for each level, which the other vectors hide.
             {"together", loop_.sweep != 0 ? "1" : "8"},
             {"unrolled", formula_.computed.size() <= 64 ? "2" : "1"},
             {"plain_stores", for_each_store(&body, Copies::levels, {0, 1}, "store<Real>({0}, {1});")},
             {"top", loop_.sweep < 0 ? "levels - steps" : "first_step"},
             {"stores", stores(&body, Copies::levels, {0, 1})},
             {"partial_stores",
              for_each_store(&body, Copies::levels, {0, 1}, "store_lanes<Real>({0}, {1}, own->first, own->end);")},
             // To fetch the neighbours too costs more than it saves.
             {"prefetches", prefetches('\0', [](std::size_t, const std::string&) { return "column + k * nproma"; })}});
        return text(loops::nproma_simd_text, fillings);
    }

    [[nodiscard]] std::string kfirst() const {
        if (!variant_.is_simd() || loop_.sweep == 0 || !neighbours_.empty())
            return text(loops::kfirst_text, {{"loops", with_levels_inside()}});
        Writer in_lanes = *this;
        in_lanes.is_vector_ = in_lanes.has_columns_in_lanes_ = true;
        Fillings fillings{{"there", ""},
                          {"body", in_lanes.computed_and_stored(in_lanes.body_for(Copies::levels, &Term::on_level),
                                                                Copies::levels, 1)}};
        std::vector<Argument> fields;
        for (const int n : formula_.computed)
            if (const Term& term = formula_.terms[n];
                term.is_load() && term.op == Op::read && variable(term.read.variable).shape.level)
                add_once(fields, read_by(term));
        for (const std::size_t stored : loop_.stores) add_once(fields, {Argument::Kind::field, stored});
        for (const Argument& field : fields) {
            fillings["scratch"] += fmt::format(
                "Real* const {} = static_cast<Real*>(__builtin_alloca_with_align(room, 512));\n", beside(field));
            const bool is_stored = contains(loop_.stores, field.variable);
            // The first level of a scan reads itself in the place of the one before, and must not find the stack's
            // bytes.
            if (is_stored)
                fillings["scratch"] += fmt::format("__builtin_memset({}{}, 0, 2 * lanes * sizeof(Real));\n",
                                                   beside(field), loop_.sweep < 0 ? " + (levels - 1) * 2 * lanes" : "");
            fillings[is_stored ? "back" : "there"] +=
                fmt::format(fmt::runtime(is_stored ? "into_columns({1} + p * levels, {0}, count, levels);\n"
                                                   : "side_by_side({0}, {1} + p * levels, count, levels);\n"),
                            beside(field), name(field));
        }
        return text(loops::kfirst_text, {{"loops", text(loops::side_by_side_text, fillings)}});
    }

    /// Of each field that has levels, what no earlier point has brought into the cache: for a gathered one, that of
    /// the highest neighbour. `offset(field, neighbour)` finds it.
    template <class Offset>
    [[nodiscard]] std::string prefetches(char of_neighbour, Offset offset) const {
        std::map<std::pair<std::size_t, Index>, std::string> highest;
        for (const int n : formula_.computed) {
            const Term& term = formula_.terms[n];
            if (!term.is_load() || !variable(term.read.variable).shape.level ||
                contains(loop_.stores, term.read.variable))
                continue;
            const bool is_gathered = term.read.through != nullptr;
            if (is_gathered && of_neighbour == '\0') continue;
            std::string& own = highest[{kernel_.position_of(read_by(term)), is_gathered ? gather_of(term) : -1}];
            const std::string next = is_gathered ? of_neighbour + neighbour_of(term) : "";
            if (own.find(next) == std::string::npos)
                own = own.empty() ? next : fmt::format("maximum({}, {})", own, next);
        }
        std::string lines;
        for (const auto& [read, neighbour] : highest)
            lines += fmt::format("fetch({} + {}, ahead);\n", name(kernel_.arguments[read.first]),
                                 offset(kernel_.arguments[read.first].variable, neighbour));
        for (const std::size_t stored : loop_.stores)
            lines += fmt::format("if (!streams) fetch({} + {}, ahead);\n", name({Argument::Kind::field, stored}),
                                 offset(stored, ""));
        return lines;
    }

    [[nodiscard]] std::string ifirst_simd() const {
        const Body several = body_for(Copies::levels, &Term::on_level);
        const Index copies = at_most(several.live_values() <= 4 ? 4 : 2); // more would not fit the registers
        Body single = several;
        const std::string chased =
            for_each_chased("int chased{0}[lanes];") + chasing_by_lane("(p + lane)", "chased{0}[lane] = int(x{0});");
        const std::string statements = chased + single.statements({0, 1});
        const auto offset = [&](std::size_t field, const std::string& neighbour) {
            return fmt::format("(k {} n) * {} + {}", loop_.sweep < 0 ? '-' : '+',
                               stride_of(variable(field).shape.location.value()), neighbour.empty() ? "p" : neighbour);
        };
        return text(loops::ifirst_simd_text,
                    {{"copies", std::to_string(copies)},
                     {"prefetches", prefetches('n', offset)},
                     {"several", chased + computed_and_stored(several, Copies::levels, copies)},
                     {"single", statements},
                     {"stores", stores(&single, Copies::levels, {0, 1})},
                     {"partial_stores", for_each_store(&single, Copies::levels, {0, 1},
                                                       "store_lanes<Real>({0}, {1}, begin - p, end - p);")}});
    }

    [[nodiscard]] std::string kfirst_simd() const {
        constexpr std::size_t spare_registers = 24;
        const std::vector<int>& coefficients = formula_.coefficients[0];
        std::string columns =
            coefficients.empty() ? "" : "fetch(&" + coefficient_at(coefficients.front()) + ", ahead);\n";
        std::size_t kept = 0;
        for (const int n : formula_.computed)
            if (const Term& term = formula_.terms[n]; term.is_load() && has_column(term)) {
                columns +=
                    fmt::format("Column<Real, realigns> column{}({}, d{}{}, at);\n", position_in(formula_.computed, n),
                                name(read_by(term)), neighbour_of(term), plus(term.read.levels_on()));
                ++kept;
            }
        const bool may_realign =
            kept > 0 && formula_.coefficients[0].size() + formula_.coefficients[1].size() + kept + neighbours_.size() <=
                            spare_registers;

        Body body = body_for(Copies::vectors, &Term::on_level);
        const std::string hoisted = body.hoisted();
        Body single = body;
        const std::string statements = single.statements({0, 1});
        Writer plain = *this;
        plain.is_vector_ = false;
        const auto each = [&](const char* pattern) {
            return for_each_store(&single, Copies::vectors, {0, 1}, pattern);
        };
        return text(
            loops::kfirst_simd_text,
            {{"columns", columns},
             {"scalars",
              "constexpr Index levels = 1, k = 0;\n" + plain.neighbours() +
                  plain.computed_and_stored(plain.body_for(Copies::levels, &Term::on_level), Copies::levels, 1)},
             {"may_realign", may_realign ? "true" : "false"},
             {"hoisted", hoisted},
             {"prefetches",
              prefetches('d',
                         [](std::size_t, const std::string& shift) { return shift.empty() ? "at" : shift + " + at"; })},
             {"two", computed_and_stored(body, Copies::vectors, 2)},
             {"one", computed_and_stored(body, Copies::vectors, 1)},
             {"single", statements},
             {"unfinished", each("VectorOf<Real> unfinished{2}{{}};")},
             {"splices", each("unfinished{2} = splice<Real>(unfinished{2}, start - at, {1});")},
             {"keeps", each("unfinished{2} = {1};")},
             {"stores", stores(nullptr, Copies::vectors, {0, 1}, "unfinished{2}")},
             {"plain_stores", each("store<Real>({0}, {1});")},
             {"final_stores", each("store_lanes<Real>({0}, {1}, 0, end - at);")},
             {"first_stores", each("store_lanes<Real>({0}, unfinished{2}, run_start - at, lanes);")},
             {"last_stores", each("store_lanes<Real>({0}, unfinished{2}, run_start - at, last * levels - at);")}});
    }

    /// With several levels, each one's loads are under way before the first store waits for any. A scan takes its whole
    /// column.
    [[nodiscard]] std::string gpu() const {
        const bool has_loop = variant_.traversal == Traversal::gpu_kloop;
        Body body = body_for(Copies::levels, &Term::on_level);
        const std::string hoisted = body.hoisted();
        std::string loops;
        for (const Index copies : {Index{4}, Index{1}})
            if (copies == 1 || (has_loop && loop_.sweep == 0 && at_most(copies) > 1))
                loops += text(loops::gpu_loop_text, {{"copies", std::to_string(copies)},
                                                     {"body", computed_and_stored(body, Copies::levels, copies)}});
        const int kinds = kinds_of(loop_.location);
        const Index neighbours = place_in_run(std::ssize(kernel_.gathers));
        return text(loops::gpu_text,
                    {{"arrays", std::to_string(kernel_.arguments.size())},
                     {"neighbour_count", std::to_string(strided_ ? kinds * neighbours : 0)},
                     {"stretch",
                      strided_ ? filled(loops::gpu_stretch_text, {{"entries", std::to_string(2 + neighbours)}}) : ""},
                     {"per_thread", loop_.sweep != 0 ? "levels"
                                    : has_loop       ? "arguments.levels_per_thread"
                                                     : "1"},
                     {"kinds", std::to_string(kinds)},
                     {"hoisted", hoisted},
                     {"loops", loops}});
    }

    [[nodiscard]] std::string gtfn() const {
        const std::string coefficients = name(presets(Argument::Kind::coefficients));
        const auto leaf = [&](int n, int, const std::string&) {
            const Term& term = formula_.terms[n];
            if (!term.is_load())
                return fmt::format("fn::deref(fn::shift({}, Row{{}}, {}))", coefficients,
                                   position_in(formula_.coefficients[0], n));
            if (term.read.through == nullptr) return fmt::format("fn::deref({})", name(read_by(term)));
            return fmt::format("fn::deref(fn::shift({}, Through{{}}, Constant<{}>{{}}))", name(read_by(term)),
                               term.slot);
        };
        Body body(formula_, {false, leaf});
        Fillings fillings{{"body", body.statements({0, 1})},
                          {"coefficients", coefficients},
                          {"table", table(0)},
                          {"location", std::to_string(static_cast<int>(loop_.location))},
                          {"slots", std::to_string(kernel_.gathers.front().connectivity->slots)}};
        fillings["body"] += fmt::format("return {};", body.result(formula_.stores.front().term, 0));
        int count = 0;
        for (const Argument& field : kernel_.arguments) {
            if (field.kind != Argument::Kind::field || !variable(field.variable).shape.level) continue;
            const bool is_stored = contains(loop_.stores, field.variable);
            fillings["arrays"] +=
                fmt::format("auto sid{} = array_from<Vertical, {}>({}, arguments);\n", ++count,
                            static_cast<int>(variable(field.variable).shape.location.value()), name(field));
            fillings["passed"].insert(is_stored ? 0 : fillings["passed"].size(), fmt::format(".arg(sid{})", count));
            fillings["positions"] += fmt::format(", Constant<{}>{{}}", count);
            if (!is_stored) fillings["parameters"] += fmt::format("const auto& {}, ", name(field));
        }
        return text(loops::gtfn_text, fillings);
    }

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
    std::map<std::string, std::pair<Index, int>> neighbours_; ///< the gather and the slot of those that are loaded
};

} // namespace

const char* cxx_name_of(ValueType type) {
    return std::array{"float", "double", "int", "long", "unsigned short"}.at(static_cast<std::size_t>(type));
}

std::string cxx_type_of(const language::Program& program, const KernelChoice& choice, const Argument& argument,
                        bool is_written) {
    std::string type = cxx_name_of(argument.type(program, choice));
    if (argument.is_scalar(program)) return type;
    return (is_written ? "" : "const ") + type + "*";
}

std::string traverse(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice,
                     const Kernel& kernel, bool strided, const Naming* naming) {
    return Writer(program, loop, choice, kernel, strided, naming).source();
}

std::string preparation(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice,
                        const Kernel& kernel, const Naming& naming) {
    return Writer(program, loop, choice, kernel, false, &naming).preparation();
}

} // namespace torusbench::codegen
