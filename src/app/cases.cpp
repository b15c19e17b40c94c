#include "app/cases.hpp"

#include "core/limits.hpp"

#include <algorithm>

namespace torusbench {
namespace {

std::vector<Candidate> choose_variants(const Names& patterns, const Workload& workload) {
    const Names names = names_of(workload.variants);
    std::vector<Candidate> chosen;
    for (const std::string& pattern : patterns) {
        if (!is_glob(pattern)) find_name(pattern, names, "variant");
        bool matched = false;
        for (const Variant& variant : workload.variants) {
            if (!matches_glob(pattern, variant.name)) continue;
            matched = true;
            const auto earlier = std::ranges::find(chosen, &variant, &Candidate::variant);
            Candidate& candidate = earlier == chosen.end() ? chosen.emplace_back(Candidate{&variant, {}}) : *earlier;
            candidate.named = candidate.named || !is_glob(pattern);
        }
        if (!matched) throw bad_input("no variant of {} matches '{}'{}", workload.name, pattern, hint(pattern, names));
    }
    return chosen;
}

void check_declared(const std::string& name, const std::vector<Candidate>& chosen, const Workload& workload) {
    const auto declares = [&](const Variant& variant) {
        return std::ranges::count(variant.parameters, name, &Parameter::name) > 0;
    };
    if (std::ranges::any_of(chosen, [&](const Candidate& candidate) { return declares(*candidate.variant); })) return;
    Names known;
    Names owners;
    for (const Variant& variant : workload.variants) {
        for (const Parameter& parameter : variant.parameters) known.push_back(parameter.name);
        if (declares(variant)) owners.push_back(variant.name);
    }
    if (owners.empty()) throw bad_input("unknown parameter '{}' in --set{}", name, hint(name, known));
    throw bad_input("--set {} applies to none of the chosen variants, only to {}", name, join(owners));
}

std::vector<Value> values_of(const Parameter& parameter, const Options& options) {
    if (!options.settings.contains(parameter.name)) return {parameter.fallback};
    std::vector<Value> values;
    for (const std::string& text : options.settings.at(parameter.name))
        if (const Value value = parameter.parse(text); std::ranges::count(values, value) == 0) values.push_back(value);
    return values;
}

/// Replaces each item by a copy for each of `values`.
template <class Item, class T, class Assign>
void multiply(std::vector<Item>& items, const std::vector<T>& values, Assign assign) {
    std::vector<Item> product;
    for (const Item& item : items)
        for (const T& value : values) assign(product.emplace_back(item), value);
    items = std::move(product);
}

std::vector<Index> levels_of(const Options& options, const Workload& workload) {
    if (options.fields.empty()) return options.levels.empty() ? std::vector<Index>{80} : options.levels;
    std::vector in_file{workload.levels_in(options.fields)};
    if (!options.levels.empty() && options.levels != in_file)
        throw bad_input("field file '{}' has {} levels. Leave out --levels", options.fields, in_file.front());
    return in_file;
}

/// Before any is made, and as a double, which cannot overflow.
double count_cases(const Options& options, const std::vector<Candidate>& chosen, std::size_t levels) {
    double candidates = 0;
    for (const Candidate& candidate : chosen) {
        double combinations = 1;
        for (const Parameter& parameter : candidate.variant->parameters)
            combinations *= static_cast<double>(values_of(parameter, options).size());
        candidates += combinations;
    }
    return candidates * static_cast<double>(options.grids.size() * levels * options.precisions.size() *
                                            options.halos.size() * options.caches.size());
}

} // namespace

CaseList list_cases(const Options& options, const Workload& workload) {
    const auto chosen = choose_variants(options.variants, workload);
    for (const auto& [name, values] : options.settings) check_declared(name, chosen, workload);
    const auto levels = levels_of(options, workload);
    const double count = count_cases(options, chosen, levels.size());
    if (count > limits::cases)
        throw bad_input("these options make {:.0f} cases, past the limit of {}. Split the study", count, limits::cases);
    if (count > 1 && !options.write_fields.empty())
        throw bad_input("--write-fields needs one case, but these options make {:.0f}. Name one --variant and one "
                        "--grid or --tile",
                        count);

    CaseList list;
    for (const Candidate& candidate : chosen) {
        std::vector own{candidate};
        for (const Parameter& parameter : candidate.variant->parameters)
            multiply(own, values_of(parameter, options),
                     [&](Candidate& copy, const Value& value) { copy.parameters[parameter.name] = value; });
        list.candidates.insert(list.candidates.end(), own.begin(), own.end());
    }
    list.problems = {{workload.name, {}, options.mode, 0, {}, options.seed, options.fields}};
    const auto vary = [&](auto member, const auto& values) {
        multiply(list.problems, values, [&](Problem& copy, const auto& value) { copy.*member = value; });
    };
    vary(&Problem::grid, options.grids);
    vary(&Problem::levels, levels);
    vary(&Problem::precision, options.precisions);
    vary(&Problem::halo, options.halos);
    vary(&Problem::cache, options.caches);
    return list;
}

} // namespace torusbench
