#pragma once

#include "core/parameters.hpp"

#include <nlohmann/json.hpp>

#include <string>

namespace torusbench {

using Json = nlohmann::ordered_json;

inline Json json_of(const Value& value) {
    return std::visit([](const auto& held) { return Json(held); }, value);
}

inline Json json_of(const Values& values) {
    Json object = Json::object();
    for (const auto& [name, value] : values) object[name] = json_of(value);
    return object;
}

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// The other way, as text.
inline Values values_of(const Json& object) {
    Values values;
    for (const auto& [name, value] : object.items())
        values[name] = value.is_string() ? value.get<std::string>() : value.dump();
    return values;
}

/// Paths and host names need not be UTF-8.
inline std::string line_of(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace torusbench
