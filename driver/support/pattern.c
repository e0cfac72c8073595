#include "driver/support/pattern.h"

#include <ctype.h>
#include <string.h>

#include "base/unicode.h"
#include "ir/display-name.h"

static bool is_name_character(char character) { return isalnum((unsigned char)character) || character == '_'; }

// The `>` that closes the `<` at `text`, or the last character.
static const char *closing_bracket(const char *text) {
    for (uint32_t depth = 0; text[1]; text++) {
        depth += (*text == '<') - (*text == '>');
        if (!depth) break;
    }
    return text;
}

// By convention T, TKey or T1.
static bool is_type_parameter(const char *text) { return *text == '>' || (*text == 'T' && !islower((uint8_t)text[1])); }

// Drops type arguments, accessors' prefixes, and the brackets that compilers put around the names of what they lower.
static const char *source_spelling(const char *name, bool drops_any_arguments, Arena *arena) {
    Buffer text = {.arena = arena};
    for (const char *next = name; *next; next++) {
        bool follows_name = next > name && is_name_character(next[-1]);
        if (*next == '<' && follows_name && (drops_any_arguments || is_type_parameter(next + 1)))
            next = closing_bracket(next);
        else if (!follows_name && (strncmp(next, "get_", 4) == 0 || strncmp(next, "set_", 4) == 0))
            next += 3;
        else if (*next != '<' || follows_name)
            buffer_append(&text, next, 1);
    }
    return buffer_text(&text);
}

Match match_pattern(const char *pattern, const char *name, Arena *scratch) {
    if (strstr(name, pattern)) return MATCH_EXACT;
    const char *plain = source_spelling(pattern, false, scratch);
    return *plain && strstr(source_spelling(name, true, scratch), plain) ? MATCH_LOOSE : MATCH_NONE;
}

Match match_method(const char *pattern, const Method *method, Arena *scratch) {
    Match shown = match_pattern(pattern, printable(scratch, method_display_name(scratch, method)), scratch);
    Match stored = match_pattern(pattern, printable(scratch, method_name(scratch, method)), scratch);
    return shown > stored ? shown : stored;
}
