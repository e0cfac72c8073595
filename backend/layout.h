// Chooses the pieces of an output, orders them, and writes their bytes.
//
// Pieces get offsets in three segments. The writer of a file format then gives each segment an address, and sees to
// the pointers to imports.
#pragma once

#include "backend/piece.h"

typedef enum SegmentKind { SEGMENT_READ_ONLY, SEGMENT_CODE, SEGMENT_WRITABLE, SEGMENT_COUNT } SegmentKind;

typedef struct Segment {
    uint32_t size, alignment;
    uint32_t stored_size; // What follows is zeros, which a file need not hold.
    uint64_t address;     // The writer's to set.
} Segment;

typedef struct PointerSite {
    Place place;
    Place target;
} PointerSite;

typedef VECTOR(PointerSite) PointerSiteList;

// It starts zeroed but for its arena.
typedef struct Layout {
    Arena *arena;
    PieceList regions[REGION_COUNT];
    Place entry;

    // Filled by layout_arrange.
    Segment segments[SEGMENT_COUNT];
    PointerSiteList pointers, imported_pointers; // By rising address.
} Layout;

// Adds a piece, if it is not null, and all that it reaches. Code keeps the order in which it was added: depth first
// along calls, and only then what is cold or is reached through data.
void layout_reach(Layout *layout, Piece *root);
// Gives each piece its offset. Afterwards pieces may gain only relative references, to those already reached.
// Returns null, or why the output cannot be linked.
const char *layout_arrange(Layout *layout);

SegmentKind segment_of(const Piece *piece);
uint64_t layout_address(const Layout *layout, Place place);
// Fills `stored_size` zeroed bytes. Pointers are chained as in abi/pointer-chain.h, and those to imports stay zero.
void layout_write_segment(const Layout *layout, SegmentKind kind, uint8_t *bytes);
