// What the files of the parser share. ir/text/parse.h is its contract.
#pragma once

#include "ir/text/attributes.h"
#include "ir/text/scanner.h"
#include "ir/text/syntax.h"

enum { DEEPEST_TYPE = 200, LARGEST_SIZE = 1 << 28 };

typedef struct Parser {
    Scanner scanner;
    Program *program;
    Arena scratch;
    BytesMap entities[LABEL_KIND_COUNT]; // By label.
    Map places;                          // Where each entity, block and instruction is in the text, by its address.
    FieldList fields;
    bool is_complete; // The text says all, so no defaults apply.
    bool is_excerpt;
    bool has_declarations; // All have been read, so a type can be laid out.
} Parser;

// parse-names.c. After an error these give a harmless stand-in, never null.

// Makes a Type, Method, Field or Data with its label as its name.
void *add_entity(Parser *parser, LabelKind kind, const char *label);
const char *scan_entity_label(Parser *parser, LabelKind kind);
void *find_entity(Parser *parser, LabelKind kind, const char *label);
void *scan_entity(Parser *parser, LabelKind kind);
Data *scan_string_literal(Parser *parser);
Storage scan_storage(Parser *parser);
// Remembers that `thing` is at the scanner's token, for entity_error.
void note_place(Parser *parser, const void *thing);
// Reports an error at the place of the entity, block or instruction.
void entity_error(Parser *parser, const void *entity, const char *cause);

// parse-defaults.c: what text that is written by hand may leave out.

// The type that a label such as `int`, `string` or `Account[]` stands for without a declaration, or null.
Type *add_implied_type(Parser *parser, const char *label);
// object, string, System.Array and System.RuntimeType.
void add_core_types(Parser *parser);
// These fill in the defaults: the first once the declarations have been read, and the second once the functions have.
void complete_declarations(Parser *parser);
void complete_program(Parser *parser);

// parse.c

// Reads the attribute if the table has it.
bool accept_attribute(Parser *parser, const Attribute *table, void *entity);

// parse-function.c

// Reads from the parameters up to `end`, or to the end of the text if that is null, and sets method->body.
void parse_function(Parser *module, Method *method, const char *end);
