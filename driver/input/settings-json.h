// Reads the JSON files of .NET's tools, which may have comments and a byte order mark.
#pragma once

#include <jansson.h>

#include "base/diagnostics.h"

// Null if there is no such file, or after an error that has its line. The caller frees the value.
json_t *read_json(const char *path, Diagnostics *diagnostics);
// Empty unless the object has a string with that key.
const char *text_at(const json_t *object, const char *key);
