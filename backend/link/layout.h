// Chooses the pieces of an output, orders them, and writes their bytes.
//
// Pieces get offsets in segments. The writer of a file format then gives each segment an address, and sees to
// the pointers to imports.
#pragma once

#include "backend/link/piece.h"
#include "backend/link/processor-abi.h"

typedef enum SegmentKind {
    SEGMENT_READ_ONLY,
    SEGMENT_CODE,
    SEGMENT_WRITABLE,
    KERNEL_SEGMENT_COUNT,
    SEGMENT_RELOCATED = KERNEL_SEGMENT_COUNT, // In memory it lies before the writable one.
    SEGMENT_COUNT
} SegmentKind;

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

// A function that a library offers, or the copy of a variable that a program offers to the C library.
typedef struct Export {
    const char *name;
    Place place;
    const Import *copied; // Or null.
} Export;

typedef enum DebugSectionKind {
    DEBUG_ENTRIES,
    DEBUG_ABBREVIATIONS,
    DEBUG_LINE_TABLE,
    DEBUG_RANGES,
    DEBUG_ADDRESS_INDEX,
    DEBUG_SECTION_COUNT
} DebugSectionKind;

// Eight bytes for the address of `place`. If that has no piece, four that hold its offset in `section` already.
typedef struct DebugLink {
    uint32_t offset;
    Place place;
    DebugSectionKind section;
} DebugLink;

typedef struct DebugSection {
    Buffer bytes;
    VECTOR(DebugLink) links;
} DebugSection;

// It starts zeroed but for `arena` and `abi`.
typedef struct Layout {
    Arena *arena;
    const ProcessorAbi *abi;
    PieceList regions[REGION_COUNT];
    OutputKind kind;
    Place entry; // In a library, what runs when it is loaded.
    VECTOR(Export) exports;
    bool is_static;
    Piece *thread_image; // As in Runtime.
    uint32_t thread_block_size;
    DebugSection debug_sections[DEBUG_SECTION_COUNT]; // Empty without debug information.

    // Filled by layout_arrange.
    Segment segments[SEGMENT_COUNT];
    uint32_t region_ends[REGION_COUNT];          // In their segments.
    PointerSiteList pointers, imported_pointers; // By rising address.
} Layout;

// Adds a piece, if it is not null, and all that it reaches. Code keeps the order in which it was added: depth first
// along calls, and only then what is cold or is reached through data.
void layout_reach(Layout *layout, Piece *root);
// Gives each piece its offset. Afterwards pieces may gain only relative references, to those already reached.
// Returns null, or why the output cannot be linked.
const char *layout_arrange(Layout *layout);

// Whether any piece holds an address that start-up cannot relocate.
bool has_fixed_addresses(const Layout *layout);
SegmentKind segment_of_region(Region region);
SegmentKind segment_of(const Piece *piece);
uint64_t layout_address(const Layout *layout, Place place);
// Fills `stored_size` zeroed bytes. Pointers are chained as in abi/pointer-chain.h, and those to imports stay zero.
void layout_write_segment(const Layout *layout, SegmentKind kind, uint8_t *bytes);
const char *debug_section_name(DebugSectionKind kind);
// Its bytes, with the addresses filled in.
Buffer layout_debug_section(const Layout *layout, DebugSectionKind kind);
