// Writes IR as text. docs/ir.md describes the form. Broken IR prints too, with `?` for what is missing.
// In each call, `scratch` may be the buffer's arena.
#pragma once

#include "ir/function.h"
#include "ir/text/labels.h"
#include "ir/text/listing.h"

// Lets each variable of one function keep its name from pass to pass. Start with `{.arena = arena}`.
typedef struct LastingNames {
    Arena *arena;
    Map by_id;
    BytesMap use_counts;
} LastingNames;

const char *lasting_name(LastingNames *names, const Location *variable);
// As print_function, into an empty listing.
void list_function(Listing *listing, const Function *function, LastingNames *names, Arena *scratch);

// For people: the function alone, without CIL offsets.
void print_function(Buffer *text, const Function *function, Arena *scratch);
// With labels that hold across a module.
void print_function_in_module(Buffer *text, const Function *function, Labels *labels, bool shows_positions);

// Names a block, and an instruction unless that is null, as print_function shows them: b3, `t5 = add t1, 1`.
const char *describe_place(const Function *function, const Block *block, const Instruction *instruction,
                           Arena *scratch);

// The whole program, such that parse_module gives it back.
void print_module(Buffer *text, const Program *program, Arena *scratch);
// What must follow some functions of a program to make them an excerpt, which is a module that parses: declarations
// of all that has a label, and of what those mention. It says that the program is open, since the rest is unknown.
void print_excerpt_declarations(Buffer *text, const Program *program, Labels *labels);
