#include "runtime/linux/kernel-text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct Search {
    const char *label;
    int skipped_words;
    uint64_t *value;
} Search;

bool find_line(const char *path, bool (*take)(char *line, void *context), void *context) {
    char text[LONGEST_LINE];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    bool is_found = false, has_more = true;
    for (size_t size = 0; !is_found && (size || has_more);) {
        size_t length = 0;
        while (length < size && text[length] != '\n') length++;
        if (length == size && has_more && size < sizeof text - 1) {
            ssize_t count = read(file, text + size, sizeof text - 1 - size);
            has_more = count > 0 || (count < 0 && errno == EINTR);
            size += count > 0 ? (size_t)count : 0;
            continue;
        }
        text[length] = '\0';
        is_found = take(text, context);
        length += length < size;
        memmove(text, text + length, size -= length);
    }
    close(file);
    return is_found;
}

static int value_of_digit(char digit) {
    if (digit >= '0' && digit <= '9') return digit - '0';
    return (digit | ' ') >= 'a' && (digit | ' ') <= 'f' ? (digit | ' ') - 'a' + 10 : INT_MAX;
}

bool parse_number(const char *text, int base, uint64_t *value) {
    while (*text == ' ' || *text == '\t') text++;
    if (base == 16 && text[0] == '0' && (text[1] | ' ') == 'x') text += 2;
    if (value_of_digit(*text) >= base) return false;
    uint64_t number = 0;
    for (; value_of_digit(*text) < base; text++)
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, value_of_digit(*text), &number))
            number = UINT64_MAX;
    *value = number;
    return true;
}

static bool take_number(char *line, void *context) {
    const Search *search = context;
    for (const char *label = search->label; *label; label++)
        if (*line++ != *label) return false;
    for (int left = search->skipped_words; left && *line;) left -= *line++ == ' ';
    return parse_number(line, 10, search->value);
}

void read_labelled_number(const char *path, const char *label, int skipped_words, uint64_t *value) {
    find_line(path, take_number, &(Search){label, skipped_words, value});
}

bool join_texts(char *text, size_t room, const char *first, const char *second) {
    for (; room > 1 && (*first || *second); room--) *text++ = *(*first ? first++ : second++);
    *text = '\0';
    return !*first && !*second;
}
