#include "measure/papi.hpp"

#include <fmt/core.h>
#include <papi.h>
#include <pthread.h>

#include <array>
#include <filesystem>
#include <fstream>

namespace torusbench::papi {
namespace {

std::string text_of(int status) {
    const char* text = PAPI_strerror(status);
    return text == nullptr ? fmt::format("PAPI error {}", status) : text;
}

std::optional<int> code_of(const std::string& event) {
    int code = 0;
    return PAPI_event_name_to_code(event.c_str(), &code) == PAPI_OK ? std::optional(code) : std::nullopt;
}

/// All presets, and the native events of the CPU.
Names known_events() {
    Names names;
    for (int code : {PAPI_PRESET_MASK, PAPI_NATIVE_MASK})
        for (int status = PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 0); status == PAPI_OK;
             status = PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, 0)) {
            std::array<char, PAPI_HUGE_STR_LEN> name{};
            if (PAPI_event_code_to_name(code, name.data()) == PAPI_OK) names.emplace_back(name.data());
        }
    return names;
}

std::optional<std::string> forbidden_by_kernel() {
    int paranoid = 0;
    std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> paranoid;
    if (paranoid < 3) return std::nullopt;
    return fmt::format("kernel.perf_event_paranoid is {}; an administrator can set it to 2 or less", paranoid);
}

/// PAPI then knows no event of the CPU or the kernel.
std::optional<std::string> refused_by_papi() {
    const PAPI_component_info_t* cpu = PAPI_get_component_info(0);
    if (cpu != nullptr && cpu->disabled == 0) return std::nullopt;
    return fmt::format("PAPI {} cannot use this CPU, which may need a newer libpfm4: {}", version(),
                       cpu == nullptr ? "it has no component" : cpu->disabled_reason);
}

bool kernel_has_pmu() {
    std::error_code absent;
    return std::ranges::any_of(std::filesystem::directory_iterator("/sys/bus/event_source/devices", absent),
                               [](const auto& device) {
                                   const auto name = device.path().filename().string();
                                   return name.starts_with("cpu") || name.starts_with("arm");
                               });
}

} // namespace

std::optional<std::string> start_library() {
    static const int status = [] {
        const int started = PAPI_library_init(PAPI_VER_CURRENT);
        if (started != PAPI_VER_CURRENT) return started < 0 ? started : PAPI_EINVAL;
        return PAPI_thread_init(pthread_self);
    }();
    if (status == PAPI_OK) return std::nullopt;
    return "PAPI does not start: " + text_of(status);
}

std::string version() {
    return fmt::format("{}.{}.{}", PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION),
                       PAPI_VERSION_REVISION(PAPI_VERSION));
}

// A set that could not be made has no handle, and fails in `add`.
EventSet::EventSet() { PAPI_create_eventset(&handle_); }

EventSet::~EventSet() {
    PAPI_cleanup_eventset(handle_);
    PAPI_destroy_eventset(&handle_);
}

// These change the set, which PAPI keeps behind the handle.
// NOLINTBEGIN(readability-make-member-function-const)
int EventSet::add(const std::string& event) { return PAPI_add_named_event(handle_, event.c_str()); }
int EventSet::start() { return PAPI_start(handle_); }
int EventSet::stop(std::span<long long> counts) { return PAPI_stop(handle_, counts.data()); }
// NOLINTEND(readability-make-member-function-const)

int try_counting(std::span<const std::string> events) {
    EventSet set;
    for (const std::string& event : events)
        if (const int status = set.add(event); status != PAPI_OK) return status;
    if (const int status = set.start(); status != PAPI_OK) return status;
    std::vector<long long> counts(events.size());
    return set.stop(counts);
}

std::optional<std::string> why_no_hardware_counters() {
    if (auto reason = start_library()) return reason;
    if (try_counting(Names{"perf::CYCLES"}) == PAPI_OK) return std::nullopt;
    if (auto reason = forbidden_by_kernel()) return reason;
    if (!kernel_has_pmu()) return "the kernel offers no hardware counters, as in most virtual machines";
    return refused_by_papi().value_or("the kernel refuses hardware counters to this process, as in most containers");
}

std::string explain(const std::string& event, int status) {
    if (!code_of(event)) {
        if (auto reason = refused_by_papi()) return forbidden_by_kernel().value_or(*reason);
        return "PAPI knows no such event" + hint(event, known_events());
    }
    if (scope_of(event) != EventScope::thread)
        return text_of(status) + "; shared counters need kernel.perf_event_paranoid at 0 or less";
    return why_no_hardware_counters().value_or(
        fmt::format("PAPI {} cannot count it on this CPU: {}", version(), text_of(status)));
}

EventScope scope_of(const std::string& event) {
    const auto code = code_of(event);
    const PAPI_component_info_t* component = code ? PAPI_get_component_info(PAPI_get_event_component(*code)) : nullptr;
    if (component == nullptr || std::string_view(component->name) != "perf_event_uncore") return EventScope::thread;
    // AMD has several L3s in a socket, each with its own counters.
    return lower_case(event).find("_l3::") != std::string::npos ? EventScope::l3 : EventScope::socket;
}

} // namespace torusbench::papi
