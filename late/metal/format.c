// vsnprintf, for the conversions that the compiler's names and messages use: those of text and of integers.
#include <assert.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Output {
    char *text;
    size_t room, length;
} Output;

static void put(Output *output, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++, output->length++)
        if (output->length < output->room) output->text[output->length] = text[i];
}

static void put_number(Output *output, uint64_t value, char conversion, char padding, size_t width) {
    const char *digits = conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    uint32_t base = conversion == 'x' || conversion == 'X' ? 16 : 10;
    bool is_negative = conversion == 'd' && (int64_t)value < 0;
    if (is_negative) value = -value;
    char text[24];
    size_t start = sizeof text;
    do text[--start] = digits[value % base];
    while (value /= base);
    put(output, "-", is_negative && padding == '0');
    for (size_t length = sizeof text - start + is_negative; length < width; length++) put(output, &padding, 1);
    put(output, "-", is_negative && padding != '0');
    put(output, text + start, sizeof text - start);
}

int vsnprintf(char *text, size_t room, const char *format, va_list arguments) {
    Output output = {text, room, 0};
    for (char *next = (char *)format; *next; next++) {
        if (*next != '%' || *++next == '%') {
            put(&output, next, 1);
            continue;
        }
        char padding = *next == '0' ? '0' : ' ';
        size_t width = strtoull(next, &next, 10), most = SIZE_MAX;
        if (!strncmp(next, ".*", 2)) most = (size_t)va_arg(arguments, int), next += 2;
        size_t size_letters = strspn(next, "lz");
        next += size_letters;
        assert(strchr("scduxX", *next));
        if (*next == 's') {
            const char *part = va_arg(arguments, const char *);
            put(&output, part, part ? strnlen(part, most) : 0);
        } else if (*next == 'c') {
            put(&output, &(char){(char)va_arg(arguments, int)}, 1);
        } else {
            uint64_t value = size_letters ? va_arg(arguments, uint64_t) : va_arg(arguments, uint32_t);
            put_number(&output, *next == 'd' && !size_letters ? (uint64_t)(int32_t)value : value, *next, padding,
                       width);
        }
    }
    if (room) text[output.length < room ? output.length : room - 1] = '\0';
    return (int)output.length;
}

int snprintf(char *text, size_t room, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, room, format, arguments);
    va_end(arguments);
    return length;
}
