#include "base/case.hpp"
#include "base/index.hpp"
#include "base/limits.hpp"
#include "codegen/kernel_file.hpp"

#include <cctype>
#include <filesystem>
#include <sstream>

namespace torusbench::codegen {
namespace {

using language::Op;
using language::Role;

constexpr std::string_view first_words = "torusbench kernel ";
constexpr std::string_view kernel_format = "1";
constexpr auto last_words = "end of the header";

/// Without the signs of a comment, and with single blanks.
std::string words_of(const std::string& line) {
    std::istringstream stream(line.substr(std::min(line.find_first_not_of(" \t/!\xEF\xBB\xBF"), line.size())));
    Names words;
    for (std::string word; stream >> word;) words.push_back(word);
    return join(words, " ");
}

std::string heading_of(std::size_t nest, Location location) {
    return fmt::format("routine {}: {}", nest + 1, name_of(location));
}

/// The header's lines for a program's arrays.
class Lines {
public:
    Lines(const MeshProgram& program, const KernelChoice& choice) : program_(program.program), choice_(choice) {
        for (const language::Nest& nest : program.schedule.nests)
            for (const language::Loop& loop : nest.loops)
                for (const std::size_t stored : loop.stores)
                    if (program_.variables[stored].role == Role::intermediate) intermediates_.push_back(stored);
    }

    [[nodiscard]] std::string of(const Argument& argument) const {
        return label_of(program_, argument) + ": " + description(argument);
    }

    [[nodiscard]] std::string description(const Argument& argument) const {
        using enum Argument::Kind;
        const ValueType type = argument.type(program_, choice_);
        std::string stored =
            std::array{"float", "double", "int32", "int64", "uint16"}.at(static_cast<std::size_t>(type));
        if (argument.rows > 0)
            return fmt::format("{} per {}, {}", argument.rows, argument.kind == per_level ? "level" : "point", stored);
        if (argument.is_table())
            return "table " + stored +
                   (argument.gather.ring > 0 ? fmt::format(", into the rings of routine {}", argument.gather.ring)
                                             : "");
        if (argument.kind > constant) return stored;

        const language::Variable& own = program_.variables[argument.variable];
        Names words{Names{"param", "input", "intermediate", "output"}[static_cast<std::size_t>(own.role)]};
        if (own.role == Role::intermediate)
            words.push_back(
                std::to_string(std::ranges::find(intermediates_, argument.variable) - intermediates_.begin() + 1));
        if (own.shape.location) words.emplace_back(name_of(*own.shape.location));
        if (own.shape.slots != nullptr) words.emplace_back(own.shape.slots->name);
        if (own.shape.level) words.emplace_back("level");
        words.push_back(own.is_short && own.shape.kind == language::Kind::boolean ? "boolean" : stored);
        return join(words, " ") + (argument.is_gathered ? ", gathered" : "");
    }

private:
    const language::Program& program_;
    KernelChoice choice_;
    std::vector<std::size_t> intermediates_; ///< those that are stored
};

/// All that a nest's routine may ask for, except its own coefficients.
class Offer {
public:
    Offer(const MeshProgram& program, const language::Nest& nest, const KernelChoice& choice) {
        for (const language::Loop& loop : nest.loops) {
            std::ranges::copy(loop.stores, std::back_inserter(routine.stores));
            for (const std::size_t stored : loop.stores) add_once(all, {Argument::Kind::field, stored});
            for (const language::Read& load : loop.loads) add_load(program, choice, load);
        }
        for (std::size_t n = 0; n < program.program.variables.size(); ++n) {
            const language::Variable& own = program.program.variables[n];
            if (!own.is_computed() && own.shape.location.value_or(nest.location) == nest.location) add_input(n, own);
            for (const language::Node& node : own.formula)
                if (node.read.through != nullptr && node.read.through->from == nest.location)
                    add_by_slot(Argument::Kind::has, Op::has, *language::table_slot(*node.read.through, 1).first);
        }
        all.push_back({.kind = Argument::Kind::id, .presets = {term({.op = Op::id, .on_point = true})}});
        if (!choice.variant->sorts_slots()) routine.formula.in_grid_order = routine.formula.gathers;
    }

    Kernel routine;
    std::vector<Argument> all;

private:
    int term(const language::Term& own) {
        routine.formula.terms.push_back(own);
        return static_cast<int>(routine.formula.terms.size()) - 1;
    }

    void add_by_slot(Argument::Kind kind, Op op, const mesh::Connectivity& table) {
        Argument argument{.kind = kind, .gather = {&table}};
        if (contains(all, argument)) return;
        for (int slot = 0; slot < table.slots; ++slot)
            argument.presets.push_back(term({.op = op, .read = {.through = &table}, .slot = slot, .on_point = true}));
        all.push_back(argument);
    }

    void add_load(const MeshProgram& program, const KernelChoice& choice, const language::Read& load) {
        const bool is_gathered = load.through != nullptr;
        add_once(all, {Argument::Kind::field, load.variable, 0, is_gathered && choice.variant->is_fused});
        if (!is_gathered) return;
        for (const Argument& table : tables_of(choice, gather_of(program, choice, load))) add_once(all, table);
        add_once(routine.formula.gathers, load.through);
        if (choice.variant->sorts_slots()) add_by_slot(Argument::Kind::order, Op::order, *load.through);
    }

    void add_input(std::size_t n, const language::Variable& own) {
        const language::Shape& shape = own.shape;
        const bool is_field = shape.location && (shape.level || shape.slots == nullptr);
        Argument constant{Argument::Kind::constant, n};
        for (int slot = 0; slot < shape.slot_count(); ++slot)
            if (is_field)
                add_once(all, {Argument::Kind::field, n, slot});
            else if (own.role == Role::param)
                constant.presets.push_back(term({Op::number, own.formula.front().number}));
            else
                constant.presets.push_back(
                    term({.op = Op::read, .read = {n}, .slot = slot, .on_point = shape.location.has_value()}));
        if (!is_field) all.push_back(constant);
    }
};

/// Of those that a routine's `prepare` fills.
std::optional<Argument> coefficients_in(const std::string& description, const Lines& lines) {
    const Index rows = std::strtol(description.c_str(), nullptr, 10);
    for (Argument own : arrays_of_presets({}, 0))
        if (own.rows = rows; rows > 0 && rows <= limits::loop_terms && lines.description(own) == description)
            return own;
    return std::nullopt;
}

/// An intermediate may have another name in the program.
Argument argument_in(const KernelHeader::Line& line, const Offer& offer, const Lines& lines, const MeshProgram& program,
                     const std::string& path) {
    const auto colon = std::min(line.text.find(": "), line.text.size());
    const std::string label = line.text.substr(0, colon);
    const std::string description = line.text.substr(std::min(colon + 2, line.text.size()));
    if (const auto own = coefficients_in(description, lines)) return *own;
    Names labels;
    Names namesakes;
    for (const Argument& argument : offer.all) {
        const bool has_label = labels.emplace_back(label_of(program.program, argument)) == label;
        if ((has_label || description.starts_with("intermediate")) && lines.description(argument) == description)
            return argument;
        if (has_label) namesakes.push_back(lines.description(argument));
    }
    throw bad_input("{}:{}: the kernel takes '{}', but {}. Name its program with --workload, or emit it again", path,
                    line.number, line.text,
                    namesakes.empty()
                        ? fmt::format("this stage of {} has no {}{}", program.name, label, hint(label, labels))
                        : fmt::format("in {} that is '{}'", program.name, namesakes.front()));
}

} // namespace

bool KernelHeader::is_fixed(const std::string& parameter) {
    return contains(Names{"loop_exchange", "index_bits", "e2ecv"}, parameter);
}

KernelChoice KernelHeader::choice() const {
    const auto is = [&](const char* name, const char* value) {
        return settings.contains(name) && settings.at(name) == value;
    };
    return {variant,
            precision,
            variant->needs_lattice() ? mesh::Gaps::none : mesh::Gaps::at_boundary,
            !variant->sorts_slots(),
            is("loop_exchange", "1"),
            is("index_bits", "64"),
            is("e2ecv", "table"),
            language};
}

Language language_of(const std::string& path) {
    const std::string suffix = lower_case(std::filesystem::path(path).extension().string());
    if (suffix == ".f90") return Language::fortran;
    if (contains(Names{".cpp", ".cc", ".cxx"}, suffix)) return Language::cxx;
    throw bad_input("'{}' must end in .cpp or .f90, which gives a kernel's language", path);
}

std::string plain_name(std::string name) {
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
    return name;
}

std::string label_of(const language::Program& program, const Argument& argument) {
    using enum Argument::Kind;
    std::string through = argument.gather.connectivity == nullptr ? "" : argument.gather.connectivity->name;
    switch (argument.kind) {
    case field:
    case constant: {
        const language::Variable& own = program.variables[argument.variable];
        const bool is_one_slot = argument.kind == field && own.shape.slots != nullptr;
        return (own.name.empty() ? "unnamed" : own.name) + (is_one_slot ? fmt::format("[{}]", argument.slot) : "");
    }
    case has: return "has " + through;
    case order: return through + " order";
    case id: return "point id";
    case table: return through;
    case index: return through + " index";
    case block: return through + " block";
    case patterns: return through + " patterns";
    case e2ecv: return through + " places";
    case coefficients: return argument.slot == 0 ? "weights" : "narrow weights";
    default: return "by level";
    }
}

Names header_lines(const KernelHeader& header, const MeshProgram& program, const std::vector<Kernel>& routines) {
    std::string variant = header.variant->name;
    for (const auto& [name, value] : header.settings) variant += fmt::format(" {}={}", name, value);
    Names text{fmt::format("{}{}", first_words, kernel_format), "workload: " + plain_name(header.workload),
               "variant: " + variant, "precision: " + name_of(header.precision)};
    const Lines lines(program, header.choice());
    for (std::size_t nest = 0; nest < routines.size(); ++nest) {
        text.push_back(heading_of(nest, program.schedule.nests[nest].location));
        for (const Argument& argument : routines[nest].arguments) text.push_back("  " + lines.of(argument));
    }
    text.emplace_back(last_words);
    return text;
}

KernelHeader read_header(std::string_view text, const std::string& path) {
    KernelHeader header{language_of(path), ""};
    std::vector<KernelHeader::Line> lines;
    Index number = 0;
    for (const std::string& line : split(text, '\n'))
        if (const std::string words = words_of(line);
            ++number, lines.empty() ? words.starts_with(first_words) : !words.empty()) {
            lines.push_back({number, words});
            if (words == last_words) break;
        }
    if (lines.empty() || lines.back().text != last_words)
        throw bad_input(
            "'{}' has no header from '{}{}' to '{}'. Start from a file that --emit has written, and keep it "
            "in UTF-8",
            path, first_words, kernel_format, last_words);

    auto line = lines.begin();
    const auto after = [&](std::string_view start) {
        if (!(++line)->text.starts_with(start)) throw bad_input("expected '{}...'", start);
        return line->text.substr(start.size());
    };
    try {
        if (line->text.substr(first_words.size()) != kernel_format)
            throw bad_input("this bench_mpi reads only '{}{}'. Use a newer one", first_words, kernel_format);
        header.workload = after("workload: ");
        const Names words = split(after("variant: "), ' ');
        header.variant = &mesh_variants.at(find_name(words.front(), names_of(mesh_variants), "variant"));
        if (header.variant->is_on_gpu()) throw bad_input("a kernel file runs on the CPU");
        for (const std::string& setting : std::span(words).subspan(1)) {
            const Names sides = split(setting, '=');
            if (sides.size() != 2) throw bad_input("expected NAME=VALUE, not '{}'", setting);
            header.settings[lower_case(sides[0])] = lower_case(sides[1]);
        }
        header.precision = static_cast<Precision>(find_name(after("precision: "), precision_names(), "precision"));
        after("routine ");
    } catch (const Error& error) {
        throw bad_input("{}:{}: {}", path, line->number, error.what());
    }
    for (; line->text != last_words; ++line) {
        const bool is_heading = line->text.starts_with("routine ");
        (is_heading ? header.routines.emplace_back() : header.routines.back()).push_back(*line);
    }
    return header;
}

std::vector<Kernel> routines_of(const KernelHeader& header, const MeshProgram& program, const std::string& path) {
    const auto& nests = program.schedule.nests;
    Names headings;
    Names wanted;
    for (const auto& routine : header.routines) headings.push_back(routine.front().text);
    for (const language::Nest& nest : nests) wanted.push_back(heading_of(wanted.size(), nest.location));
    if (headings != wanted || !program.suits(*header.variant))
        throw bad_input("{} is {} of {} with {}, but {} has {}. Name its program with --workload, or emit it again",
                        path, header.variant->name, header.workload, join(headings), program.name,
                        headings == wanted ? "no such variant" : join(wanted));

    const KernelChoice choice = header.choice();
    const Lines lines(program, choice);
    std::vector<Kernel> routines;
    for (std::size_t nest = 0; nest < nests.size(); ++nest) {
        const Offer offer(program, nests[nest], choice);
        Kernel& routine = routines.emplace_back(offer.routine);
        for (const KernelHeader::Line& line : std::span(header.routines[nest]).subspan(1)) {
            Argument& argument = routine.arguments.emplace_back(argument_in(line, offer, lines, program, path));
            if (argument.rows > 0) argument.variable = line.number; // which tells it from the others
            if (argument.is_table()) add_once(routine.gathers, argument.gather);
        }
    }
    return routines;
}

bool has_entry(const KernelChoice& choice, const Kernel& routine, Entry entry) {
    if (entry == Entry::prepare)
        return std::ranges::any_of(routine.arguments, [](const Argument& any) { return any.rows > 0; });
    if (routine.gathers.empty()) return entry == Entry::tables;
    return entry == Entry::tables ? choice.has_tables() : choice.variant->has_strides();
}

std::string symbol_of(std::size_t nest, Entry entry) {
    return fmt::format("torusbench_{}{}", nest + 1,
                       std::array{"", "_strides", "_prepare"}.at(static_cast<std::size_t>(entry)));
}

} // namespace torusbench::codegen
