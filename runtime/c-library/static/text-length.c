// musl looks at a word at a time. An aligned vector lies in one page, so it may be read past the text's end.
#include <emmintrin.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t zeros_in(const char *block) {
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_load_si128((const __m128i *)block), _mm_setzero_si128()));
}

size_t strlen(const char *text) {
    size_t skipped = (uintptr_t)text % sizeof(__m128i);
    const char *block = text - skipped;
    uint32_t zeros = zeros_in(block) >> skipped << skipped;
    while (!zeros) zeros = zeros_in(block += sizeof(__m128i));
    return (size_t)(block + __builtin_ctz(zeros) - text);
}
