// The texts of errno become the messages of exceptions. musl words many in its own way, so a static file has those of
// the default output.
#include <string.h>

static const char texts[] =
#include "build/error-texts.txt"
    ;

char *strerror(int error) {
    static char unknown[] = "Unknown error";
    const char *text = texts, *end = texts + sizeof texts - 1;
    for (int i = 0; i < error && text < end; i++) text += strlen(text) + 1;
    return error >= 0 && text < end ? (char *)text : unknown;
}
