#include "driver/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

bool is_terminal(FILE *stream) { return stream && isatty(fileno(stream)); }

const Palette *palette_for(FILE *stream) {
    static const Palette none = {"", "", "", "", "", "", ""};
    static const Palette colours = {"\033[1m", "\033[2m", "\033[31m", "\033[32m", "\033[33m", "\033[36m", "\033[0m"};
    if (!stream || *variable("NO_COLOR")) return &none;
    if (*variable("CLICOLOR_FORCE") && strcmp(variable("CLICOLOR_FORCE"), "0") != 0) return &colours;
    return is_terminal(stream) && strcmp(variable("TERM"), "dumb") != 0 ? &colours : &none;
}
