#include "ir/text/scanner.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/unicode.h"
#include "ir/text/syntax.h"

void scanner_error(Scanner *scanner, const char *format, ...) {
    uint32_t line = 1;
    uint32_t column = 1; // In characters.
    for (const char *next = scanner->text; !scanner_failed(scanner) && next < scanner->token; next++) {
        line += *next == '\n';
        column = *next == '\n' ? 1 : column + ((*next & 0xc0) != 0x80 && *next != '\r');
    }
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vformat(scanner->arena, format, arguments);
    va_end(arguments);
    report_error(scanner->diagnostics, "%s:%u:%u: %s", scanner->path, line, column, cause);
    scanner->next = "";
}

static char start_token(Scanner *scanner) {
    char first = scanner_peek(scanner);
    scanner->token = scanner->next;
    return first;
}

void scanner_expected(Scanner *scanner, const char *what) {
    if (start_token(scanner) == '\n')
        scanner_error(scanner, "expected %s, but the line ends", what);
    else
        scanner_error(scanner, "expected %s, not `%.*s`", what, (int)strcspn(scanner->next, " \r\n"), scanner->next);
}

char scanner_peek(Scanner *scanner) {
    while (*scanner->next == ' ' || *scanner->next == '\t' || *scanner->next == '\r') scanner->next++;
    if (*scanner->next == ';') scanner->next += strcspn(scanner->next, "\n");
    if (!*scanner->next) return '\n';
    return *scanner->next;
}

bool scanner_find_statement(Scanner *scanner) {
    while (scanner_peek(scanner) == '\n' && *scanner->next) scanner->next++;
    scanner->token = scanner->next;
    return *scanner->next && !scanner_failed(scanner);
}

bool accept_symbol(Scanner *scanner, const char *symbol) {
    scanner_peek(scanner);
    if (strncmp(scanner->next, symbol, strlen(symbol)) != 0) return false;
    scanner->token = scanner->next;
    scanner->next += strlen(symbol);
    return true;
}

void scan_symbol(Scanner *scanner, const char *symbol) {
    if (!accept_symbol(scanner, symbol)) scanner_expected(scanner, arena_format(scanner->arena, "`%s`", symbol));
}

bool accept_comma(Scanner *scanner) {
    if (!accept_symbol(scanner, ",")) return false;
    scanner_find_statement(scanner);
    return true;
}

void scan_end_of_statement(Scanner *scanner) {
    if (scanner_peek(scanner) != '\n') scanner_expected(scanner, "the end of the line");
}

bool accept_word(Scanner *scanner, const char *word) {
    return scanner_peek(scanner) == *word && local_name_length(scanner->next) == strlen(word) &&
           accept_symbol(scanner, word);
}

const char *scan_name(Scanner *scanner, size_t (*measure)(const char *text), const char *what) {
    start_token(scanner);
    size_t length = measure(scanner->next);
    if (!length) scanner_expected(scanner, what);
    const char *name = arena_format(scanner->arena, "%.*s", (int)length, scanner->next);
    scanner->next += length;
    return name;
}

uint32_t scan_choice(Scanner *scanner, const char *const *choices) {
    for (uint32_t i = 0; choices[i]; i++)
        if (accept_word(scanner, choices[i])) return i;
    Buffer list = {.arena = scanner->arena};
    for (uint32_t i = 0; choices[i]; i++) buffer_format(&list, "%s%s", i ? ", " : "one of ", choices[i]);
    scanner_expected(scanner, buffer_text(&list));
    return 0;
}

int64_t scan_integer(Scanner *scanner) {
    start_token(scanner);
    bool is_negative = accept_symbol(scanner, "-");
    if (!is_negative) accept_symbol(scanner, "+");
    if (!isdigit((unsigned char)scanner_peek(scanner))) {
        scanner_expected(scanner, "a number");
        return 0;
    }
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(scanner->next, &end, strncmp(scanner->next, "0x", 2) == 0 ? 16 : 10);
    scanner->next = end;
    if (errno || (is_negative && magnitude > (uint64_t)INT64_MIN)) {
        scanner_error(scanner, "the number does not fit in 64 bits");
        return 0;
    }
    return (int64_t)(is_negative ? -magnitude : magnitude);
}

int64_t scan_integer_within(Scanner *scanner, int64_t least, int64_t most) {
    int64_t value = scan_integer(scanner);
    if (value >= least && value <= most) return value;
    scanner_error(scanner, "the number must be from %" PRId64 " to %" PRId64, least, most);
    return least;
}

int64_t accept_displacement(Scanner *scanner) {
    char sign = scanner_peek(scanner);
    if ((sign != '+' && sign != '-') || scanner->next[1] == '>') return 0;
    return scan_integer_within(scanner, -((int64_t)1 << 33), (int64_t)1 << 33);
}

static uint32_t scan_hexadecimal_digits(Scanner *scanner, size_t count) {
    char digits[8] = {0};
    for (size_t i = 0; i < count; i++) {
        if (!isxdigit((unsigned char)*scanner->next)) {
            scanner_error(scanner, "expected %zu hexadecimal digits", count);
            return 0;
        }
        digits[i] = *scanner->next++;
    }
    return (uint32_t)strtoul(digits, NULL, 16);
}

void scan_bytes(Scanner *scanner, Buffer *bytes) {
    while (isxdigit((unsigned char)scanner_peek(scanner)))
        buffer_append_integer(bytes, scan_hexadecimal_digits(scanner, 2), 1);
}

// Returns a UTF-16 unit.
static uint32_t scan_escape(Scanner *scanner) {
    char letter = *scanner->next;
    if (!letter || !strchr("nu\\'\"", letter)) {
        scanner_error(scanner, "a backslash must come before n, u, a quote or a backslash");
        return 0;
    }
    scanner->next++;
    if (letter == 'u') return scan_hexadecimal_digits(scanner, 4);
    return letter == 'n' ? '\n' : (uint32_t)letter;
}

static Buffer scan_quoted(Scanner *scanner, const char *quote, bool wants_utf16) {
    Buffer contents = {.arena = scanner->arena};
    const char stops[] = {*quote, '\\', '\n', 0};
    scan_symbol(scanner, quote);
    const char *start = scanner->token;
    for (;;) {
        Buffer run = {.bytes = (uint8_t *)scanner->next, .size = strcspn(scanner->next, stops)};
        scanner->next += run.size;
        if (wants_utf16) run = utf8_to_utf16(scanner->arena, run.bytes, run.size);
        buffer_append(&contents, run.bytes, run.size);
        if (*scanner->next != '\\') break;
        scanner->token = scanner->next++;
        uint16_t unit = (uint16_t)scan_escape(scanner);
        Buffer escaped = {.bytes = (uint8_t *)&unit, .size = sizeof unit};
        if (!wants_utf16) escaped = utf16_to_utf8(scanner->arena, &unit, sizeof unit);
        buffer_append(&contents, escaped.bytes, escaped.size);
    }
    scan_symbol(scanner, quote);
    scanner->token = start;
    return contents;
}

Buffer scan_utf16(Scanner *scanner) { return scan_quoted(scanner, "\"", true); }

const char *scan_text(Scanner *scanner) {
    Buffer text = scan_quoted(scanner, "\"", false);
    return buffer_text(&text);
}

const char *scan_label(Scanner *scanner, size_t (*measure)(const char *text), const char *what) {
    if (scanner_peek(scanner) != '\'') return scan_name(scanner, measure, what);
    Buffer label = scan_quoted(scanner, "'", false);
    return buffer_text(&label);
}

void scanner_skip_statement(Scanner *scanner) {
    for (char next = scanner_peek(scanner); next != '\n'; next = scanner_peek(scanner)) {
        size_t label_size = label_length(scanner->next);
        if (next == '"' || next == '\'')
            scan_quoted(scanner, next == '"' ? "\"" : "'", false);
        else if (!accept_comma(scanner))
            scanner->next += label_size ? label_size : 1;
    }
}
