#include "app/study_file.hpp"

#include "base/error.hpp"
#include "base/index.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace torusbench::app {
namespace {

using Takes = Option::Takes;

std::string scalar_text(const toml::node& node, const std::string& key) {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* number = node.as_integer()) {
        if (number->flags() != toml::value_flags::none) // tile = 0x24 is a number in TOML
            throw bad_input("{} has a hexadecimal, octal or binary number; put text in quotes", key);
        return std::to_string(number->get());
    }
    throw bad_input("{} takes whole numbers or text in quotes", key);
}

Names list_texts(const toml::node& node, const std::string& key) {
    const auto* array = node.as_array();
    if (array == nullptr) return {scalar_text(node, key)};
    if (array->empty()) throw bad_input("{} has an empty list", key);
    Names texts;
    for (const toml::node& element : *array) texts.push_back(scalar_text(element, key));
    return texts;
}

Names texts_of(const Option& spec, const toml::node& node) {
    const std::string key = spec.name;
    if (spec.takes == Takes::nothing) {
        if (!node.is_boolean()) throw bad_input("{} takes true or false", key);
        return {node.value_or(false) ? "true" : "false"};
    }
    if (key != "set" || !node.is_table()) return list_texts(node, key);
    Names settings;
    for (const auto& [name, values] : *node.as_table()) {
        if (contains(options_of(to_measure), lower_case(name.str())))
            throw bad_input("{} is an option and no parameter, so it must stand above [set]", name.str());
        settings.push_back(fmt::format("{}={}", name.str(), join(list_texts(values, std::string(name.str())), ",")));
    }
    return settings;
}

void add_entry(OptionTexts& options, std::string key, const toml::node& node) {
    std::ranges::replace(key, '_', '-');
    Names keys = options_of(to_measure);
    for (const std::string& name : options_of(to_simulate)) add_once(keys, name);
    const Option& spec = *std::ranges::find(all_options(), keys[find_name(key, keys, "key")], &Option::name);
    if (same_name(key, "config")) throw bad_input("a study file cannot name another one");
    if (!options.emplace(spec.name, texts_of(spec, node)).second) throw bad_input("{} is given twice", spec.name);
}

std::string setting_name(const std::string& setting) { return lower_case(split(setting, '=').front()); }

} // namespace

OptionTexts read_study_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw bad_input("cannot open study file '{}': {}", path, system_error_text());
    if (std::filesystem::is_directory(path)) throw bad_input("study file '{}' is a folder", path);
    toml::table table;
    try {
        table = toml::parse(std::string(std::istreambuf_iterator<char>(file), {}));
    } catch (const toml::parse_error& error) {
        throw bad_input("{}:{}: {}. A study file is TOML in UTF-8, with text in quotes", path,
                        error.source().begin.line, error.description());
    }
    OptionTexts options;
    for (const auto& [key, node] : table) {
        try {
            add_entry(options, std::string(key.str()), node);
        } catch (const Error& error) {
            throw bad_input("{}:{}: {}", path, node.source().begin.line, error.what());
        }
    }
    return options;
}

std::string study_text(const Values& options, const Values& parameters) {
    const auto table_of = [](const Values& values) {
        toml::table table;
        for (const auto& [name, value] : values)
            std::visit([&, &key = name](const auto& held) { table.insert(key, held); }, value);
        return table;
    };
    toml::table study = table_of(options);
    study.insert("set", table_of(parameters));
    std::ostringstream text;
    text << toml::toml_formatter(study, toml::format_flags::allow_unicode_strings) << "\n";
    return text.str();
}

OptionTexts overridden(OptionTexts study, const OptionTexts& command_line) {
    OptionTexts options = command_line;
    const Names sizes{"grid", "tile", "footprint", "size"};
    if (std::ranges::any_of(sizes, [&](const std::string& size) { return options.contains(size); }))
        for (const std::string& size : sizes) study.erase(size);
    if (options.contains("set"))
        for (const std::string& setting : study["set"])
            if (!contains(command_line.at("set"), setting_name(setting), setting_name))
                options["set"].push_back(setting);
    options.merge(study);
    return options;
}

} // namespace torusbench::app
