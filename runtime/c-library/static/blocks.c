// Moves, fills and compares memory with vectors, where musl uses string instructions that are slow to start, or bytes.
// The collector also needs an aligned word to be moved whole, in either direction.
#include "abi/image.h"

#include <emmintrin.h>
#include <string.h>

// These may lie at any address.
typedef uint16_t Bytes2 __attribute__((aligned(1), may_alias));
typedef uint32_t Bytes4 __attribute__((aligned(1), may_alias));
typedef uint64_t Bytes8 __attribute__((aligned(1), may_alias));
typedef char Bytes16 __attribute__((vector_size(16), aligned(1), may_alias));
typedef char Bytes32 __attribute__((vector_size(32), aligned(1), may_alias));

// Up to here nothing asks for AVX, so a processor that lacks it gets as far as the message that says so.
enum { LONGEST_SHORT_BLOCK = 128 };

static inline int has_avx2(void) { return pencil_image.cpu_level >= CPU_X86_64_V3; }

// For one to two times `count` units: so many from each end, which may overlap. All are read before any is written.
#define MOVE_ENDS(Unit, count)                                      \
    do {                                                            \
        Unit head[count], tail[count];                              \
        _Pragma("GCC unroll 4") for (int i = 0; i < (count); i++) { \
            head[i] = ((const Unit *)from)[i];                      \
            tail[i] = ((const Unit *)(from + size))[-1 - i];        \
        }                                                           \
        _Pragma("GCC unroll 4") for (int i = 0; i < (count); i++) { \
            ((Unit *)to)[i] = head[i];                              \
            ((Unit *)(to + size))[-1 - i] = tail[i];                \
        }                                                           \
    } while (0)

// For more than four units. A round moves four to an aligned place. The ends are read first, and written last.
#define DEFINE_LONG_MOVE(name, Unit, attributes)                                                                   \
    static attributes void *name(char *to, const char *from, size_t size) {                                        \
        const size_t unit = sizeof(Unit);                                                                          \
        if (size <= 8 * unit) {                                                                                    \
            MOVE_ENDS(Unit, 4);                                                                                    \
        } else if ((uintptr_t)to - (uintptr_t)from >= size) {                                                      \
            const Unit *end = (const Unit *)(from + size);                                                         \
            Unit first = *(const Unit *)from, w = end[-4], x = end[-3], y = end[-2], z = end[-1];                  \
            for (size_t i = unit - (uintptr_t)to % unit; i < size - 4 * unit; i += 4 * unit) {                     \
                const Unit *source = (const Unit *)(from + i);                                                     \
                Unit a = source[0], b = source[1], c = source[2], d = source[3], *target = (Unit *)(to + i);       \
                target[0] = a, target[1] = b, target[2] = c, target[3] = d;                                        \
            }                                                                                                      \
            Unit *target = (Unit *)(to + size);                                                                    \
            target[-4] = w, target[-3] = x, target[-2] = y, target[-1] = z;                                        \
            *(Unit *)to = first;                                                                                   \
        } else {                                                                                                   \
            const Unit *start = (const Unit *)from;                                                                \
            Unit last = ((const Unit *)(from + size))[-1], w = start[0], x = start[1], y = start[2], z = start[3]; \
            for (size_t i = size - (uintptr_t)(to + size) % unit; i > 4 * unit; i -= 4 * unit) {                   \
                const Unit *source = (const Unit *)(from + i);                                                     \
                Unit a = source[-1], b = source[-2], c = source[-3], d = source[-4], *target = (Unit *)(to + i);   \
                target[-1] = a, target[-2] = b, target[-3] = c, target[-4] = d;                                    \
            }                                                                                                      \
            Unit *target = (Unit *)to;                                                                             \
            target[0] = w, target[1] = x, target[2] = y, target[3] = z;                                            \
            ((Unit *)(to + size))[-1] = last;                                                                      \
        }                                                                                                          \
        return to;                                                                                                 \
    }

#define DEFINE_LONG_FILL(name, Unit, attributes)                                                 \
    static attributes void *name(char *to, char value, size_t size) {                            \
        const size_t unit = sizeof(Unit);                                                        \
        Unit pattern = (Unit){0} + value, *end = (Unit *)(to + size);                            \
        *(Unit *)to = pattern;                                                                   \
        for (Unit *next = (Unit *)(to + unit - (uintptr_t)to % unit); next < end - 4; next += 4) \
            next[0] = next[1] = next[2] = next[3] = pattern;                                     \
        end[-4] = end[-3] = end[-2] = end[-1] = pattern;                                         \
        return to;                                                                               \
    }

DEFINE_LONG_MOVE(move_with_sse, Bytes16, __attribute__((noinline)))
DEFINE_LONG_MOVE(move_with_avx, Bytes32, __attribute__((target("avx2"))))
DEFINE_LONG_FILL(fill_with_sse, Bytes16, __attribute__((noinline)))
DEFINE_LONG_FILL(fill_with_avx, Bytes32, __attribute__((target("avx2"))))

void *memmove(void *target, const void *source, size_t size) {
    char *to = target;
    const char *from = source;
    if (size > 32) {
        if (size > LONGEST_SHORT_BLOCK)
            return has_avx2() ? move_with_avx(to, from, size) : move_with_sse(to, from, size);
        if (size > 64)
            MOVE_ENDS(Bytes16, 4);
        else
            MOVE_ENDS(Bytes16, 2);
    } else if (size >= 16) {
        MOVE_ENDS(Bytes16, 1);
    } else if (size >= 8) {
        MOVE_ENDS(Bytes8, 1);
    } else if (size >= 4) {
        MOVE_ENDS(Bytes4, 1);
    } else if (size >= 2) {
        MOVE_ENDS(Bytes2, 1);
    } else if (size) {
        *to = *from;
    }
    return to;
}

void *memcpy(void *target, const void *source, size_t size) { return memmove(target, source, size); }

void *memset(void *target, int value, size_t size) {
    char *to = target, *end = to + size;
    if (size > LONGEST_SHORT_BLOCK)
        return has_avx2() ? fill_with_avx(to, (char)value, size) : fill_with_sse(to, (char)value, size);
    uint64_t word = (uint8_t)value * UINT64_C(0x0101010101010101);
    if (size >= 16) {
        Bytes16 pattern = (Bytes16)_mm_set1_epi64x((int64_t)word), *first = target, *last = (Bytes16 *)end - 1;
        first[0] = last[0] = pattern;
        if (size > 32) first[1] = last[-1] = pattern;
        if (size > 64) first[2] = first[3] = last[-2] = last[-3] = pattern;
    } else if (size >= 8) {
        *(Bytes8 *)to = ((Bytes8 *)end)[-1] = word;
    } else if (size >= 4) {
        *(Bytes4 *)to = ((Bytes4 *)end)[-1] = (uint32_t)word;
    } else if (size) {
        to[0] = to[size / 2] = end[-1] = (char)value;
    }
    return to;
}

int memcmp(const void *first, const void *second, size_t size) {
    const uint8_t *a = first, *b = second;
    size_t i = 0;
    for (; size - i >= 16; i += 16) {
        __m128i same =
            _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)(a + i)), _mm_loadu_si128((const __m128i *)(b + i)));
        if (_mm_movemask_epi8(same) != 0xffff) break;
    }
    while (size - i >= 8 && *(const Bytes8 *)(a + i) == *(const Bytes8 *)(b + i)) i += 8;
    while (i < size && a[i] == b[i]) i++;
    return i < size ? a[i] - b[i] : 0;
}
