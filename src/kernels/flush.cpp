#include "kernels/flush.hpp"

#include "core/index.hpp"

namespace torusbench {
namespace {

#ifdef __aarch64__
void flush_line(const std::byte& byte) { asm volatile("dc civac, %0" : : "r"(&byte) : "memory"); }
void finish_flushing() { asm volatile("dsb sy" : : : "memory"); }
#else
#ifdef __CLFLUSHOPT__
void flush_line(const std::byte& byte) { asm volatile("clflushopt %0" : : "m"(byte) : "memory"); }
#else
void flush_line(const std::byte& byte) { asm volatile("clflush %0" : : "m"(byte) : "memory"); }
#endif
void finish_flushing() { asm volatile("mfence" : : : "memory"); }
#endif

} // namespace

void flush_from_caches(std::span<const std::byte> bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += cache_line) flush_line(bytes[at]);
    if (!bytes.empty()) flush_line(bytes.back());
    finish_flushing();
}

} // namespace torusbench
