// Three steps: follow references from the roots, give each reached piece its offset, and write the bytes.
#include "backend/link/layout.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "abi/pointer-chain.h"

// Distances are 32 bits wide and signed. The margin is for headers and the gaps between segments.
enum { LARGEST_IMAGE = INT32_MAX - (16 << 20) };

SegmentKind segment_of_region(Region region) {
    if (region < REGION_LINKED_CODE) return SEGMENT_READ_ONLY;
    if (region < REGION_RELOCATED) return SEGMENT_CODE;
    return region == REGION_RELOCATED ? SEGMENT_RELOCATED : SEGMENT_WRITABLE;
}

SegmentKind segment_of(const Piece *piece) {
    assert(piece->region < REGION_IMPORTS);
    return segment_of_region(piece->region);
}

static bool is_code(Region region) { return segment_of_region(region) == SEGMENT_CODE; }

static bool is_hot_code(const Piece *piece) { return is_code(piece->region) && !piece->is_cold; }

static void reach_depth_first(Layout *layout, PieceList *stack, PieceList *postponed) {
    while (stack->count) {
        Piece *piece = POP(stack);
        if (piece->is_reached) continue;
        piece->is_reached = true;
        PUSH(layout->arena, &layout->regions[piece->region], piece);
        FOR_EACH (reference, &piece->references) {
            Piece *target = reference.target.piece;
            if (!target->is_reached && !is_hot_code(target)) PUSH(layout->arena, postponed, target);
        }
        // Backwards, so that the stack gives back the first callee first.
        for (uint32_t i = piece->references.count; i-- > 0;) {
            Piece *target = piece->references.items[i].target.piece;
            if (!target->is_reached && is_hot_code(target)) PUSH(layout->arena, stack, target);
        }
    }
}

void layout_reach(Layout *layout, Piece *root) {
    if (!root || root->is_reached) return;
    PieceList stack = {0};
    PieceList starts = {0};
    PUSH(layout->arena, &starts, root);
    FOR_EACH (start, &starts) {
        PUSH(layout->arena, &stack, start);
        reach_depth_first(layout, &stack, &starts);
    }
}

// Pieces of one alignment keep their order. With the strictest first, little is lost to padding.
static void sort_by_alignment(Arena *arena, PieceList *pieces) {
    uint32_t alignments = 0;
    FOR_EACH (piece, pieces) alignments |= piece->alignment;
    PieceList sorted = {0};
    for (uint32_t alignment = 1U << 31; alignment; alignment /= 2) {
        if (!(alignments & alignment)) continue;
        FOR_EACH (piece, pieces)
            if (piece->alignment == alignment) PUSH(arena, &sorted, piece);
    }
    assert(sorted.count == pieces->count);
    *pieces = sorted;
}

static int compare_references(const void *first, const void *second) {
    const Reference *a = first;
    const Reference *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void list_pointers(Layout *layout, Piece *piece) {
    if (piece->references.count > 1)
        qsort(piece->references.items, piece->references.count, sizeof(Reference), compare_references);
    FOR_EACH (reference, &piece->references) {
        if (reference.kind != REFERENCE_POINTER) continue;
        bool is_imported = reference.target.piece->region == REGION_IMPORTS;
        PointerSiteList *list = is_imported ? &layout->imported_pointers : &layout->pointers;
        PUSH(layout->arena, list, (PointerSite){{piece, (int32_t)reference.offset}, reference.target});
    }
}

const char *layout_arrange(Layout *layout) {
    if (layout->regions[REGION_ERRORS].count) return layout->regions[REGION_ERRORS].items[0]->error;
    FOR_EACH (import, &layout->regions[REGION_IMPORTS]) import->offset = import_index;
    uint64_t total_size = 0;
    for (Region region = 0; region < REGION_IMPORTS; region++) {
        Segment *segment = &layout->segments[segment_of_region(region)];
        if (!segment->alignment) segment->alignment = sizeof(uint64_t);
        if (!is_code(region)) sort_by_alignment(layout->arena, &layout->regions[region]);
        FOR_EACH (piece, &layout->regions[region]) {
            uint64_t offset = align_up(segment->size, piece->alignment);
            total_size += offset + piece->size - segment->size;
            if (total_size > LARGEST_IMAGE) return "the program's code and static data exceed 2 GB";
            piece->offset = (uint32_t)offset;
            segment->size = piece->offset + piece->size;
            if (segment->alignment < piece->alignment) segment->alignment = piece->alignment;
            if (region >= REGION_RELOCATED) list_pointers(layout, piece);
        }
        // The collector scans whole words.
        segment->size = (uint32_t)align_up(segment->size, sizeof(uint64_t));
        // A linker moves an object file's zeros, so they start as aligned as the segment.
        if (region == REGION_ZEROED_ROOTS && layout->kind == OUTPUT_OBJECT) {
            FOR_EACH (piece, &layout->regions[REGION_ZEROS])
                if (segment->alignment < piece->alignment) segment->alignment = piece->alignment;
            segment->size = (uint32_t)align_up(segment->size, segment->alignment);
        }
        layout->region_ends[region] = segment->size;
        if (region < REGION_ZEROED_ROOTS) segment->stored_size = segment->size;
    }
    return NULL;
}

uint64_t layout_address(const Layout *layout, Place place) {
    assert(place.piece->is_reached);
    return layout->segments[segment_of(place.piece)].address + place.piece->offset + (uint64_t)(int64_t)place.offset;
}

static int32_t distance(const Layout *layout, Place from, Place to) {
    return (int32_t)(layout_address(layout, to) - layout_address(layout, from));
}

static bool is_fixed(ReferenceKind kind) { return kind == REFERENCE_FIXED_32 || kind == REFERENCE_FIXED_64; }

bool has_fixed_addresses(const Layout *layout) {
    for (Region region = 0; region < REGION_ZEROED_ROOTS; region++)
        FOR_EACH (piece, &layout->regions[region])
            FOR_EACH (reference, &piece->references)
                if (is_fixed(reference.kind)) return true;
    return false;
}

static void write_piece(const Layout *layout, Piece *piece, uint8_t *bytes) {
    if (piece->bytes) memcpy(bytes, piece->bytes, piece->size);
    FOR_EACH (reference, &piece->references) {
        if (is_fixed(reference.kind)) {
            uint64_t address = layout_address(layout, reference.target);
            memcpy(bytes + reference.offset, &address, reference.kind == REFERENCE_FIXED_32 ? 4 : 8);
        }
        if (reference.kind != REFERENCE_RELATIVE) continue;
        int32_t value = distance(layout, (Place){piece, (int32_t)reference.offset}, reference.target);
        memcpy(bytes + reference.offset, &value, sizeof value);
    }
}

static void chain_pointers(const Layout *layout, SegmentKind kind, uint8_t *bytes) {
    FOR_EACH (site, &layout->pointers) {
        if (segment_of(site.place.piece) != kind) continue;
        ChainedPointer link = {.target = distance(layout, site.place, site.target)};
        if (site_index + 1 < layout->pointers.count) {
            link.next = (uint32_t)distance(layout, site.place, layout->pointers.items[site_index + 1].place);
            assert(link.next >= sizeof link);
        }
        memcpy(bytes + site.place.piece->offset + site.place.offset, &link, sizeof link);
    }
}

void layout_write_segment(const Layout *layout, SegmentKind kind, uint8_t *bytes) {
    if (kind == SEGMENT_CODE) memset(bytes, layout->abi->trap_byte, layout->segments[kind].stored_size);
    for (Region region = 0; region < REGION_ZEROED_ROOTS; region++) {
        if (segment_of_region(region) != kind) continue;
        FOR_EACH (piece, &layout->regions[region]) write_piece(layout, piece, bytes + piece->offset);
    }
    chain_pointers(layout, kind, bytes);
}

const char *debug_section_name(DebugSectionKind kind) {
    static const char *const names[DEBUG_SECTION_COUNT] = {".debug_info", ".debug_abbrev", ".debug_line",
                                                           ".debug_ranges", ".debug_aranges"};
    return names[kind];
}

Buffer layout_debug_section(const Layout *layout, DebugSectionKind kind) {
    const DebugSection *section = &layout->debug_sections[kind];
    FOR_EACH (link, &section->links) {
        if (!link.place.piece) continue;
        uint64_t address = layout_address(layout, link.place);
        memcpy(section->bytes.bytes + link.offset, &address, sizeof address);
    }
    return section->bytes;
}
