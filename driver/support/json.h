// What the reports share in writing JSON, which Jansson does.
#pragma once

#include <jansson.h>

#include "base/buffer.h"

// Any bytes will do: those that are not UTF-8 become question marks.
json_t *json_text(const char *text);
// These two free the value.
void print_json(Buffer *text, json_t *value, size_t flags);
// As the element `<script id="data">` of a page. No text in the value can end the element or start a comment.
void print_json_element(Buffer *text, json_t *value);
