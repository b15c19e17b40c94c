#include "kernels/denormals.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace torusbench {
namespace {

#ifdef __x86_64__
constexpr std::uint64_t flushing = 0x8040; // results, and operands
std::uint64_t control_word() { return _mm_getcsr(); }
void set_control_word(std::uint64_t word) { _mm_setcsr(static_cast<unsigned>(word)); }
#else
constexpr std::uint64_t flushing = 0x1000000;
std::uint64_t control_word() {
    std::uint64_t word = 0;
    asm volatile("mrs %0, fpcr" : "=r"(word));
    return word;
}
void set_control_word(std::uint64_t word) { asm volatile("msr fpcr, %0" : : "r"(word)); }
#endif

} // namespace

FlushedDenormals::FlushedDenormals() : before_(control_word()) { set_control_word(before_ | flushing); }

FlushedDenormals::~FlushedDenormals() { set_control_word(before_); }

} // namespace torusbench
