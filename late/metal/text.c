// What the compiler needs of <string.h> and <ctype.h>, and of reading numbers, beyond what every kernel has.
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int lower(int letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

// glibc's header turns tolower into a look at this table, which starts at -128.
const int32_t **__ctype_tolower_loc(void) {
    static int32_t table[128 + 256];
    static const int32_t *origin;
    for (int i = 0; !origin && i < 128 + 256; i++) table[i] = lower(i - 128);
    origin = table + 128;
    return &origin;
}

size_t strnlen(const char *text, size_t most) {
    const char *end = memchr(text, 0, most);
    return end ? (size_t)(end - text) : most;
}

int strncmp(const char *first, const char *second, size_t most) {
    for (; most && *first && *first == *second; most--) first++, second++;
    return most ? (uint8_t)*first - (uint8_t)*second : 0;
}

int strcmp(const char *first, const char *second) { return strncmp(first, second, SIZE_MAX); }

int strncasecmp(const char *first, const char *second, size_t most) {
    for (; most && *first && lower(*first) == lower(*second); most--) first++, second++;
    return most ? lower((uint8_t)*first) - lower((uint8_t)*second) : 0;
}

int strcasecmp(const char *first, const char *second) { return strncasecmp(first, second, SIZE_MAX); }

char *strchr(const char *text, int wanted) {
    while (*text && *text != (char)wanted) text++;
    return *text == (char)wanted ? (char *)text : NULL;
}

void *memrchr(const void *start, int wanted, size_t size) {
    while (size--)
        if (((const uint8_t *)start)[size] == (uint8_t)wanted) return (uint8_t *)start + size;
    return NULL;
}

char *strrchr(const char *text, int wanted) { return memrchr(text, wanted, strlen(text) + 1); }

size_t strspn(const char *text, const char *accepted) {
    size_t length = 0;
    while (text[length] && strchr(accepted, text[length])) length++;
    return length;
}

size_t strcspn(const char *text, const char *ends) {
    size_t length = 0;
    while (!strchr(ends, text[length])) length++;
    return length;
}

void *memmem(const void *whole, size_t whole_size, const void *part, size_t part_size) {
    for (size_t i = 0; i + part_size <= whole_size; i++)
        if (!memcmp((const char *)whole + i, part, part_size)) return (char *)whole + i;
    return NULL;
}

char *strstr(const char *whole, const char *part) { return memmem(whole, strlen(whole), part, strlen(part)); }

char *strsep(char **rest, const char *ends) {
    char *word = *rest;
    if (!word) return NULL;
    char *end = word + strcspn(word, ends);
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return word;
}

// The C compiler makes this of some calls of strcpy.
char *stpcpy(char *target, const char *source) {
    while ((*target = *source++)) target++;
    return target;
}

char *strdup(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

static int value_of_digit(char digit) {
    return digit >= '0' && digit <= '9' ? digit - '0' : lower(digit) >= 'a' ? lower(digit) - 'a' + 10 : INT8_MAX;
}

// Gives the magnitude, or UINT64_MAX if that is too large.
static uint64_t read_number(const char *text, char **end, int base, bool *is_negative) {
    const char *next = text + strspn(text, " \t\n\v\f\r");
    *is_negative = *next == '-';
    next += *next == '-' || *next == '+';
    if ((!base || base == 16) && !strncasecmp(next, "0x", 2) && value_of_digit(next[2]) < 16) base = 16, next += 2;
    if (!base) base = *next == '0' ? 8 : 10;
    uint64_t value = 0;
    const char *first = next;
    for (; value_of_digit(*next) < base; next++)
        if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, value_of_digit(*next), &value))
            value = UINT64_MAX;
    if (end) *end = (char *)(next == first ? text : next);
    return value;
}

unsigned long long strtoull(const char *text, char **end, int base) {
    bool is_negative;
    uint64_t value = read_number(text, end, base, &is_negative);
    return is_negative && value != UINT64_MAX ? -value : value;
}

long strtol(const char *text, char **end, int base) {
    bool is_negative;
    uint64_t value = read_number(text, end, base, &is_negative);
    if (value > INT64_MAX) return is_negative ? INT64_MIN : INT64_MAX;
    return is_negative ? -(long)value : (long)value;
}
