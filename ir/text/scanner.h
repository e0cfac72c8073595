// Takes IR text apart. A statement is a line, or several if they end with commas. A semicolon starts a comment.
//
// After an error the scanner is at the end of the text and gives zeros and empty strings, so callers need check only
// before they follow a pointer. A `scan_` function demands its token, and an `accept` takes it if it is there.
// Both skip spaces first.
#pragma once

#include "base/buffer.h"
#include "base/diagnostics.h"

typedef struct Scanner {
    const char *path;
    const char *text, *next;
    const char *token; // The start of the last one that was taken. An error points here.
    Arena *arena;      // For the strings that it returns.
    Diagnostics *diagnostics;
} Scanner;

static inline bool scanner_failed(const Scanner *scanner) { return scanner->diagnostics->error; }
void scanner_error(Scanner *scanner, const char *format, ...) __attribute__((format(printf, 2, 3)));
void scanner_expected(Scanner *scanner, const char *what);

// The next character that is not a space. At a comment or the end of the text, it is a newline.
char scanner_peek(Scanner *scanner);
// Skips empty lines, and returns whether a statement follows.
bool scanner_find_statement(Scanner *scanner);
void scanner_skip_statement(Scanner *scanner);
void scan_end_of_statement(Scanner *scanner);

bool accept_symbol(Scanner *scanner, const char *symbol);
void scan_symbol(Scanner *scanner, const char *symbol);
// A comma, and the line break after it.
bool accept_comma(Scanner *scanner);
// Only where the word is a whole name.
bool accept_word(Scanner *scanner, const char *word);
// `measure` is one of the functions of ir/text/syntax.h.
const char *scan_name(Scanner *scanner, size_t (*measure)(const char *text), const char *what);
// The same, or anything in single quotes.
const char *scan_label(Scanner *scanner, size_t (*measure)(const char *text), const char *what);
// The index of the word in `choices`, which ends with null.
uint32_t scan_choice(Scanner *scanner, const char *const *choices);

// Decimal or 0x, with an optional sign. It wraps from 2^63 up to 2^64.
int64_t scan_integer(Scanner *scanner);
int64_t scan_integer_within(Scanner *scanner, int64_t least, int64_t most);
// `+8` or `-8`. Zero if there is none.
int64_t accept_displacement(Scanner *scanner);
// In double quotes.
const char *scan_text(Scanner *scanner);
Buffer scan_utf16(Scanner *scanner);
// Appends a run of pairs of hexadecimal digits.
void scan_bytes(Scanner *scanner, Buffer *bytes);
