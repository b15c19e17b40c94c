#include "app/options.hpp"

#include "app/study_file.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "grid/grid_choice.hpp"

#include <algorithm>

namespace torusbench {
namespace {

using Takes = OptionSpec::Takes;

/// Splits the lists, and checks how many values each option has.
OptionTexts checked(OptionTexts texts) {
    for (const OptionSpec& spec : measure_options()) {
        const auto found = texts.find(spec.name);
        if (found == texts.end()) continue;
        Names& values = found->second;
        if (spec.takes == Takes::list) values = split(join(values, ","), ',');
        if (spec.takes == Takes::one && values.size() > 1)
            throw bad_input("--{} takes one value, but has {}", spec.name, join(values, " and "));
        for (const std::string& value : values) {
            if (value.empty()) throw bad_input("--{} has an empty value", spec.name);
            if (value.starts_with("--")) throw bad_input("--{} lacks its value before {}", spec.name, value);
        }
    }
    return texts;
}

class Reader {
public:
    explicit Reader(OptionTexts texts) : texts_(checked(std::move(texts))) {}

    [[nodiscard]] Names all(const char* name, const Names& fallback = {}) const {
        return texts_.contains(name) ? texts_.at(name) : fallback;
    }
    [[nodiscard]] std::string one(const char* name, const std::string& fallback = "") const {
        return all(name, {fallback}).front();
    }
    [[nodiscard]] bool flag(const char* name) const { return one(name) == "true"; }

private:
    OptionTexts texts_;
};

template <class T, class Parse>
void add_each(std::vector<T>& values, const Names& texts, Parse parse) {
    for (const std::string& text : texts)
        if (const T& value = parse(text); std::ranges::find(values, value) == values.end()) values.push_back(value);
}

auto one_of(const Names& names, const char* what) {
    return [names, what](const std::string& text) { return names[find_name(text, names, what)]; };
}

int threads_of(const Reader& reader) {
    if (const auto given = reader.one("threads"); !given.empty())
        return static_cast<int>(parse_integer(given, 1, limits::threads, "--threads"));
    const auto outermost = split(environment("OMP_NUM_THREADS").value_or("1"), ',').front();
    return static_cast<int>(parse_integer(outermost, 1, limits::threads, "OMP_NUM_THREADS"));
}

std::map<std::string, Names> settings_of(const Names& texts) {
    std::map<std::string, Names> settings;
    for (const std::string& text : texts) {
        const auto equals = text.find('=');
        if (equals == std::string::npos) throw bad_input("--set needs NAME=VALUE, not '{}'", text);
        add_each(settings[lower_case(split(text, '=').front())], split(text.substr(equals + 1), ','), std::identity{});
    }
    return settings;
}

} // namespace

Options read_options(const OptionTexts& command_line) {
    Options options;
    options.config = Reader(command_line).one("config");
    const Reader reader(options.config.empty() ? command_line
                                               : overridden(read_study_file(options.config), command_line));
    options.workload = reader.one("workload", "nabla4");
    options.variants = reader.all("variant", {"*"});
    add_each(options.grids, reader.all("grid"), parse_grid);
    add_each(options.grids, reader.all("tile", options.grids.empty() ? Names{"24x24", "120x120"} : Names{}),
             parse_tile);
    options.mode = static_cast<Mode>(find_name(reader.one("mode", "partition"), mode_names(), "mode"));
    add_each(options.levels, reader.all("levels"),
             [](const std::string& text) { return parse_integer(text, 1, limits::levels, "--levels"); });
    add_each(options.precisions, reader.all("precision", {"double"}), [](const std::string& text) {
        return static_cast<Precision>(find_name(text, precision_names(), "precision"));
    });
    options.halos = reader.all("halo");
    add_each(options.caches, reader.all("cache", {"warm"}), one_of({"warm"}, "cache state"));
    options.threads = threads_of(reader);
    options.settings = settings_of(reader.all("set"));
    options.counters = reader.all("counters", {"cache"});
    options.require_counters = reader.flag("require-counters");
    if (options.require_counters && options.counters.size() == 1 && same_name(options.counters.front(), "none"))
        throw bad_input("--require-counters contradicts --counters none");
    if (const auto samples = reader.one("samples"); !samples.empty())
        options.samples = static_cast<int>(parse_integer(samples, 1, limits::samples, "--samples"));
    // Larger seeds would not survive JSON readers that know only doubles.
    options.seed = parse_integer(reader.one("seed", "1"), 0, Index{1} << 53, "--seed");
    options.fields = reader.one("fields");
    options.write_fields = reader.one("write-fields");
    options.output = reader.one("output");
    options.csv = reader.one("csv");
    options.overwrite = reader.flag("overwrite");
    options.dry_run = reader.flag("dry-run");
    return options;
}

} // namespace torusbench
