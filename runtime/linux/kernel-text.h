// Reads the lines of files in /proc and /sys. Every program does, and with stdio, scanf and strtoull a static one would
// be a third larger.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A line of mountinfo has two paths. One that is longer than this is read in parts.
enum { LONGEST_LINE = 3 * PATH_MAX };

// Gives each line, without its end, to `take`, which may change it. Stops, and returns true, once that returns true.
bool find_line(const char *path, bool (*take)(char *line, void *context), void *context);
// Reads a decimal number from the first line that starts with `label`, and has one there after so many other words.
// Otherwise it leaves `value` as it is.
void read_labelled_number(const char *path, const char *label, int skipped_words, uint64_t *value);
// Likewise from a text. Blanks may come first, and 0x in base 16. A number that is too large gives UINT64_MAX.
bool parse_number(const char *text, int base, uint64_t *value);
// Writes one after the other. Returns false, with as much as fits, if they need more room.
bool join_texts(char *text, size_t room, const char *first, const char *second);
