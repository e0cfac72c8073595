// One state of one method as people read it: lines that know their variables and their place in the CIL, in blocks
// that know their edges. CIL, IR and machine code all take this form, so every view works on all of them.
// Start with `Listing listing = listing_new(arena);`. It points into no function, so it outlives the passes.
#pragma once

#include "base/unicode.h"
#include "ir/function.h"

enum { NO_VARIABLE = -1 };

// Where a line names a variable or a method, in bytes from its start.
typedef struct Mention {
    uint32_t start, end;
    int32_t variable;     // Its id in the IR, or NO_VARIABLE.
    const char *name;     // In the source, or null.
    const Method *method; // Null for a variable.
    bool is_virtual;      // What runs is one of the method's overrides.
} Mention;

typedef VECTOR(Mention) MentionList;

typedef enum LineKind { LINE_DECLARATION, LINE_LABEL, LINE_INSTRUCTION } LineKind;

typedef struct Line {
    LineKind kind;
    const char *text; // It has no control characters.
    MentionList mentions;
    bool has_position;
    uint32_t cil_offset; // With `site`, as in an Instruction.
    const InlineSite *site;
    uintptr_t address; // Of the IR instruction that it shows or was selected for, while that lasted. Zero for a nop.
    uint32_t serial;   // For the views, which follow that instruction from listing to listing.
} Line;

typedef enum EdgeKind { EDGE_PLAIN, EDGE_TRUE, EDGE_FALSE, EDGE_EXCEPTION } EdgeKind;

typedef struct ListedEdge {
    const char *target;
    EdgeKind kind;
} ListedEdge;

// Its lines end where the next block's start.
typedef struct ListedBlock {
    const char *name;
    uint32_t first_line;
    bool is_cold;
    VECTOR(ListedEdge) edges;
} ListedBlock;

typedef struct Listing {
    VECTOR(Line) lines;
    VECTOR(ListedBlock) blocks;
    Buffer text; // The line that is being written. Its arena holds the whole listing.
    MentionList mentions;
    Map sites;
    bool shows_weights; // For list_function.
} Listing;

static inline Listing listing_new(Arena *arena) { return (Listing){.text = {.arena = arena}}; }

// Appends `text` to the line as the mention of a variable.
void listing_mention(Listing *listing, const char *text, int32_t variable, const char *name);
// The line names the method, from the byte `start` to its present end.
void listing_mention_method(Listing *listing, size_t start, const Method *method, bool is_virtual);
void listing_end_line(Listing *listing, LineKind kind);
void listing_end_cil(Listing *listing, uint32_t cil_offset);
void listing_end_instruction(Listing *listing, const Instruction *instruction);
// The block starts at the line that is being written.
void listing_start_block(Listing *listing, const char *name, bool is_cold);
// From the last block. A repeated edge is dropped.
void listing_add_edge(Listing *listing, const char *target, EdgeKind kind);

uint32_t listed_block_end(const Listing *listing, uint32_t block_index);
uint32_t listing_instruction_count(const Listing *listing);
bool listings_read_alike(const Listing *a, const Listing *b);
// A finished listing, in no more room than it needs. It shares what it can with `earlier`, which may be null, and must
// last as long.
Listing *listing_copy(Arena *arena, const Listing *listing, const Listing *earlier, Arena *scratch);

// `copies` remembers the sites that have been copied, so that they stay shared.
const InlineSite *copy_site(Arena *arena, Map *copies, const InlineSite *site);
