// The collector traces from the roots, and reads neither code nor constants. So an object can die only if nothing but
// roots and other such objects refers to it. An object without references has nothing to keep alive, so it stays
// where it is.
#include "backend/link/find-mortals.h"

static bool holds_references(const Piece *piece) {
    if (!piece->data || !piece->data->type || piece->alignment != sizeof(uint64_t)) return false;
    if (piece->region == REGION_ROOTS) return true;
    FOR_EACH (pointer, &piece->data->pointers)
        if (pointer.data) return true;
    return false;
}

static void make_immortal(Arena *arena, PieceList *untraced, Piece *piece) {
    if (!piece->is_mortal) return;
    piece->is_mortal = false;
    if (piece->region != REGION_ROOTS) PUSH(arena, untraced, piece);
}

static void move_mortals(Layout *layout, Region region) {
    PieceList *pieces = &layout->regions[region];
    uint32_t kept_count = 0;
    FOR_EACH (piece, pieces) {
        if (piece->is_mortal) {
            piece->region = REGION_MORTAL_OBJECTS;
            PUSH(layout->arena, &layout->regions[REGION_MORTAL_OBJECTS], piece);
        } else {
            pieces->items[kept_count++] = piece;
        }
    }
    pieces->count = kept_count;
}

void separate_mortal_objects(Layout *layout) {
    PieceList untraced = {0};
    for (Region region = 0; region <= REGION_ROOTS; region++) {
        FOR_EACH (piece, &layout->regions[region]) {
            piece->is_mortal = holds_references(piece);
            if (!piece->is_mortal && region != REGION_ROOTS) PUSH(layout->arena, &untraced, piece);
        }
    }
    FOR_EACH (piece, &untraced)
        FOR_EACH (reference, &piece->references) make_immortal(layout->arena, &untraced, reference.target.piece);
    move_mortals(layout, REGION_DATA);
    move_mortals(layout, REGION_ROOTS);
}
