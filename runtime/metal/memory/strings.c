// What the runtime and the C compiler expect of <string.h>. An aligned word is always moved whole.
#include <stdint.h>
#include <string.h>

typedef uint64_t Word __attribute__((aligned(1), may_alias));

enum { STRIDE = 4 * sizeof(Word) };

static inline void move_stride(uint8_t *to, const uint8_t *from) {
    const Word *source = (const Word *)from;
    uint64_t a = source[0], b = source[1], c = source[2], d = source[3];
    Word *target = (Word *)to;
    target[0] = a, target[1] = b, target[2] = c, target[3] = d;
}

void *memmove(void *target, const void *source, size_t size) {
    uint8_t *to = target;
    const uint8_t *from = source;
    if ((uintptr_t)to - (uintptr_t)from >= size) {
        size_t i = 0;
        for (; size - i >= STRIDE; i += STRIDE) move_stride(to + i, from + i);
        for (; size - i >= sizeof(Word); i += sizeof(Word)) *(Word *)(to + i) = *(const Word *)(from + i);
        for (; i < size; i++) to[i] = from[i];
    } else {
        for (; size >= STRIDE; size -= STRIDE) move_stride(to + size - STRIDE, from + size - STRIDE);
        for (; size >= sizeof(Word); size -= sizeof(Word))
            ((Word *)(to + size))[-1] = ((const Word *)(from + size))[-1];
        while (size--) to[size] = from[size];
    }
    return target;
}

void *memcpy(void *target, const void *source, size_t size) { return memmove(target, source, size); }

void *memset(void *target, int value, size_t size) {
    uint64_t pattern = (uint8_t)value * UINT64_C(0x0101010101010101);
    Word *words = target;
    for (; size >= 8 * sizeof(Word); size -= 8 * sizeof(Word), words += 8) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) words[i] = pattern;
    }
    for (; size >= sizeof(Word); size -= sizeof(Word)) *words++ = pattern;
    while (size--) ((uint8_t *)words)[size] = (uint8_t)value;
    return target;
}

int memcmp(const void *first, const void *second, size_t size) {
    const uint8_t *a = first, *b = second;
    size_t i = 0;
    while (size - i >= sizeof(Word) && *(const Word *)(a + i) == *(const Word *)(b + i)) i += sizeof(Word);
    while (i < size && a[i] == b[i]) i++;
    return i < size ? a[i] - b[i] : 0;
}

void *memchr(const void *start, int value, size_t size) {
    for (const uint8_t *next = start; size--; next++)
        if (*next == (uint8_t)value) return (void *)next;
    return NULL;
}

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}
