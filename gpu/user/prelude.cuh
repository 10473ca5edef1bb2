// Compiled before every user's kernel, in place of the C headers that NVRTC lacks.

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;

namespace std {
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::intptr_t, ::ptrdiff_t;
using ::size_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t, ::uintptr_t;
}  // namespace std

#define INFINITY __builtin_bit_cast(float, 0x7f800000U)
#define NAN __builtin_bit_cast(float, 0x7fc00000U)
#define FLT_MAX 3.402823466e+38F
#define DBL_MAX 1.7976931348623157e+308
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U

namespace kernelscope {
template <class A, class B>
constexpr bool is_same = false;
template <class A>
constexpr bool is_same<A, A> = true;

template <class Array>
constexpr long long extent = 0;
template <class Element, unsigned long Count>
constexpr long long extent<Element (&)[Count]> = Count;

// index_checks.hpp says what this is for. Only the simulator knows the instruction.
template <class Array, class Index>
__forceinline__ constexpr auto index_into(Index index) {
  if constexpr (extent<Array> > 0) {
    long long checked = index;
    if (!__builtin_is_constant_evaluated())
      asm volatile("index %0, %0, %1;" : "+l"(checked) : "n"(extent<Array>));
    return checked;
  } else {
    return index;
  }
}
}  // namespace kernelscope
