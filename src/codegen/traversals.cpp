#include "base/index.hpp"
#include "codegen/accesses.hpp"
#include "codegen/loops.hpp"
#include "codegen/writing.hpp"

// Fills a variant's loops with the statements of any formula.
namespace torusbench::codegen {
namespace {

using language::Term;

class Writer : Accesses {
public:
    using Accesses::Accesses;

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
    [[nodiscard]] std::string text(std::string_view pattern, Fillings fillings) const {
        fillings.insert({{"opening", opening()},
                         {"levels", loop_.has_levels ? "levels" : "1"},
                         {"level", loop_.sweep < 0 ? "levels - 1 - step" : "step"},
                         {"shifts", shifts()},
                         {"neighbours", neighbours()}});
        return filled(pattern, fillings);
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
            {"windows", chasing_by_lane("p + minimum(lane, end - 1)", "own->chased{0}[0][lane] = int(x{0});\n"
                                                                      "own->chased{0}[1][lane] = int(x{0} >> 32);")}};
        for (const auto& [name, own] : neighbours_) {
            const auto [gather, slot] = own;
            fillings["members"] += fmt::format("Window<Real> w{};\n", name);
            if (!strided_) {
                fillings["windows"] += fmt::format("own->w{}.look_up({}, {}, block_size, first, end);\n", name,
                                                   entries_of(name, 0), entries_of(name, 1));
                continue;
            }
            fillings["starts"] += fmt::format("Index b{0} = run->neighbours[{1}] / nproma * block_size;\n"
                                              "Index i{0} = run->neighbours[{1}] % nproma;\n",
                                              name, place_in_run(gather, slot));
            fillings["windows"] +=
                fmt::format("own->w{0}.follow(b{0}, i{0}, nproma, block_size, first, end);\n"
                            "if ((i{0} += end - first) >= nproma) i{0} -= nproma, b{0} += block_size;\n",
                            name);
        }
        return fillings;
    }

    /// Of each gathered field, a share that keeps step with the points.
    [[nodiscard]] Fillings sweeps() const {
        Fillings fillings{{"sweeps", ""}, {"sweeping", ""}};
        std::vector<Argument> swept;
        for (const int n : formula_.computed) {
            const Term& term = formula_.terms[n];
            if (!term.is_load() || term.read.through == nullptr || !variable(term.read.variable).shape.level ||
                contains(swept, read_by(term)))
                continue;
            const Location to = term.read.through->to;
            const std::string sweep =
                fmt::format("const Sweep {}_sweep(arguments.sizes[{}], arguments.sizes[{}], {}, nproma, levels);\n",
                            name_of(to), static_cast<int>(loop_.location), static_cast<int>(to), kinds_of(to));
            if (fillings["sweeps"].find(sweep) == std::string::npos) fillings["sweeps"] += sweep;
            fillings["sweeping"] +=
                fmt::format("{}_sweep.fetch_from({}, done, together * lanes * {} / {});\n", name_of(to),
                            name(swept.emplace_back(read_by(term))), kinds_of(to), kinds_of(loop_.location));
        }
        return fillings;
    }

    /// The next block's coefficients and tables, which it needs all at once.
    [[nodiscard]] std::string prefetches_by_point() const {
        std::string lines;
        for (const Argument& array : kernel_.arguments) {
            const bool is_read = array.kind == Argument::Kind::table && !strided_ && choice_.tables != Tables::chased;
            const Index rows = is_read ? 2 * array.gather.connectivity->slots
                               : array.kind == Argument::Kind::coefficients
                                   ? std::ssize(formula_.coefficients[array.slot])
                                   : 0;
            if (rows > 0)
                lines += fmt::format("for (Index n = 0; n < {1}; ++n) fetch({0} + (start + nproma) * {1} + n * nproma "
                                     "+ (p - start), 0);\n",
                                     name(array), rows);
        }
        return lines;
    }

    [[nodiscard]] std::string nproma_simd() const {
        Writer plain = *this;
        plain.is_vector_ = false;
        const Index copies = levels_together();
        Body body = body_for(Copies::levels, &Term::on_level);
        Fillings fillings = windows();
        fillings.merge(sweeps());
        const Body::Kept kept = body.kept_in("own");
        fillings["members"] += kept.members;
        fillings["hoisted"] = kept.statements;
        fillings["body"] = body.statements({0, copies});
        for (const auto& [stored, term] : formula_.stores) {
            Names results;
            for (int copy = 0; copy < copies; ++copy) results.push_back(body.result(term, copy));
            const auto add = [&, field = name({Argument::Kind::field, stored})](const char* filling,
                                                                                const char* pattern) {
                fillings[filling] +=
                    fmt::format(fmt::runtime(pattern), field + " + column + k * nproma", join(results)) + "\n";
            };
            add("stores", loop_.sweep != 0 ? "store_rows<Real>({}, rows, false, {});"
                                           : "store_rows<Real>({}, rows, streams, {});");
            add("partial_stores", "store_lanes_in_rows<Real>({}, nproma, own->first, own->end, {});");
        }
        fillings.insert({{"plain", plain.nproma()},
                         {"fewest", strided_ ? "3" : "lanes + 1"},
                         {"plain_if_quicker", icons_loop_has_vectors() ? loops::plain_if_quicker_text : ""},
                         {"copies", std::to_string(copies)},
                         {"by_point", prefetches_by_point()},
                         {"prefetches", prefetches('\0', [](std::size_t, const std::string&) {
                              return "column + (k + n) * nproma";
                          })}});
        return text(loops::nproma_simd_text, fillings);
    }

    /// Of a scan: the last values on the way to its stores that wait for no other level's result.
    [[nodiscard]] std::vector<int> ready_values() const {
        std::vector<bool> waits(formula_.terms.size());
        std::vector<int> ready;
        const auto take = [&](int n) {
            const Term& term = formula_.terms[n];
            if (!waits[n] && term.on_level && (term.on_field || term.on_point)) add_once(ready, n);
        };
        for (const int n : formula_.computed) {
            const Term& term = formula_.terms[n];
            waits[n] = (term.is_load() && contains(loop_.stores, term.read.variable)) ||
                       std::ranges::any_of(term.used(), [&](int operand) { return waits[operand]; });
            if (waits[n]) std::ranges::for_each(term.used(), take);
        }
        for (const auto& store : formula_.stores) take(store.term);
        return ready;
    }

    /// The part of a scan that goes along each column like any other loop.
    [[nodiscard]] Fillings before_scan(const std::vector<int>& ready) const {
        language::Loop along = loop_;
        along.sweep = 0;
        Kernel part = kernel_;
        std::vector<language::Formula::Store> wanted;
        for (const int n : ready) wanted.push_back({0, n});
        part.formula = formula_.part({}, wanted);
        const Writer writer(program_, along, choice_, part, strided_, naming_);
        Body body = writer.body_for(Copies::vectors, &Term::on_level);
        Fillings fillings{{"hoisted", body.hoisted()}, {"transposes", ""}};
        fillings["ready"] = body.statements({0, 1});
        fillings["prefetches"] = prefetches('\0', [](std::size_t, const std::string&) { return "at"; });
        for (const int n : ready) {
            fillings["ready"] += fmt::format("store<Real>(ready{} + place, {});\n", n, body.result(n, 0));
            fillings["transposes"] += fmt::format("side_by_side(ready{}, levels);\n", n);
        }
        return fillings;
    }

    [[nodiscard]] std::string kfirst() const {
        if (!variant_.is_simd() || loop_.sweep == 0 || !neighbours_.empty())
            return text(loops::kfirst_text, {{"loops", with_levels_inside()}});
        const std::vector<int> ready = ready_values();
        Fillings fillings = before_scan(ready);
        Kernel rest = kernel_;
        rest.formula = formula_.part(ready, formula_.stores);
        Writer in_lanes(program_, loop_, choice_, rest, strided_, naming_);
        in_lanes.is_vector_ = in_lanes.has_columns_in_lanes_ = true;
        in_lanes.ready_ = ready;
        fillings["body"] =
            in_lanes.computed_and_stored(in_lanes.body_for(Copies::levels, &Term::on_level), Copies::levels, 1);
        constexpr auto scratch = "Real* const {} = static_cast<Real*>(__builtin_alloca_with_align(room, 512));\n";
        for (const int n : ready) fillings["scratch"] += fmt::format(scratch, fmt::format("ready{}", n));
        for (const std::size_t stored : loop_.stores) {
            const Argument field{Argument::Kind::field, stored};
            // The first level reads itself in the place of the one before, and must not find the stack's bytes.
            fillings["scratch"] += fmt::format(scratch, beside(field)) +
                                   fmt::format("__builtin_memset({}{}, 0, 2 * lanes * sizeof(Real));\n", beside(field),
                                               loop_.sweep < 0 ? " + (levels - 1) * 2 * lanes" : "");
            fillings["back"] +=
                fmt::format("into_columns({} + p * levels, {}, count, levels);\n", name(field), beside(field));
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
        for (const auto& [read, neighbour] : highest) {
            const Argument& field = kernel_.arguments[read.first];
            const std::string from = name(field) + " + " + offset(field.variable, neighbour);
            // In kfirst a vertex moves on by three columns of edges. Fetching only one misleads the hardware's
            // prefetcher.
            const Index columns =
                ceil_div(kinds_of(variable(field.variable).shape.location.value()), kinds_of(loop_.location));
            lines += is(Arrangement::kfirst) && columns > 1
                         ? fmt::format(
                               "for (Index n = 0; n < {1}; ++n) fetch({0} + (at - start) * {2} + n * line, ahead);\n",
                               from, columns, columns - 1)
                         : fmt::format("fetch({}, ahead);\n", from);
        }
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
             {"plain", plain.with_levels_inside()},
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
};

} // namespace

std::string traverse(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice,
                     const Kernel& kernel, bool strided, const Naming* naming) {
    return Writer(program, loop, choice, kernel, strided, naming).source();
}

std::string preparation(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice,
                        const Kernel& kernel, const Naming& naming) {
    return Writer(program, loop, choice, kernel, false, &naming).preparation();
}

} // namespace torusbench::codegen
