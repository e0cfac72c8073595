// The labels by which IR text refers to types, methods, fields and data. A label is the C# name, without a method's
// parameters. Where two things of a kind would share one, the later gets `#2`, and so on.
#pragma once

#include "ir/program.h"

typedef enum LabelKind { LABEL_TYPE, LABEL_METHOD, LABEL_FIELD, LABEL_DATA, LABEL_KIND_COUNT } LabelKind;

// Start with `Labels labels = {.arena = scratch};`.
typedef struct Labels {
    Arena *arena;
    Map by_address;
    BytesMap use_counts[LABEL_KIND_COUNT];
    VECTOR(const void *) labelled[LABEL_KIND_COUNT]; // In the order in which they got their labels.
    bool joins_programs; // A type or member has one label, even if several programs have loaded it.
    BytesMap by_identity;
} Labels;

// The label, without quotes, of a Type, Method, Field or Data.
const char *label_of(Labels *labels, LabelKind kind, const void *entity);
// Null if it has none yet.
const char *known_label(Labels *labels, LabelKind kind, const void *entity);
// Prints it, in quotes if it needs them. A string literal is printed as its text.
void print_label(Buffer *text, Labels *labels, LabelKind kind, const void *entity);
void print_quoted(Buffer *text, const char *contents, char quote);
// As a string literal, from `length` UTF-16 units at any alignment.
void print_utf16(Buffer *text, const uint8_t *units, size_t length);
bool data_is_string_literal(const Data *data);

// Counts one more use of `name`, and returns how many there have been.
uint32_t count_name_use(Arena *arena, BytesMap *use_counts, const char *name);
