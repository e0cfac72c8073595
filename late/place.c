#include "late/place.h"

#include <string.h>

#include "late/platform.h"

Piece *piece_at(Arena *arena, const void *address) {
    Piece *piece = piece_new(arena, REGION_IMPORTS, NULL, 0, 1);
    piece->address = (uint8_t *)address;
    return piece;
}

static void write_piece(const Piece *piece) {
    uint8_t *bytes = late_writable(piece->address);
    if (piece->bytes) memcpy(bytes, piece->bytes, piece->size);
    FOR_EACH (reference, &piece->references) {
        uintptr_t target = (uintptr_t)reference.target.piece->address + (uintptr_t)(intptr_t)reference.target.offset;
        int32_t distance = (int32_t)(target - (uintptr_t)(piece->address + reference.offset));
        if (reference.kind == REFERENCE_POINTER) memcpy(bytes + reference.offset, &target, sizeof target);
        if (reference.kind == REFERENCE_RELATIVE) memcpy(bytes + reference.offset, &distance, sizeof distance);
    }
}

void place_data(Late *late, Piece *piece, BytesMap *constants) {
    FOR_EACH (reference, &piece->references) {
        Piece *target = reference.target.piece;
        bool is_shared = target->alignment == 1 && target->bytes && !target->references.count;
        if (!target->address && is_shared) target->address = bytes_map_get(constants, target->bytes, target->size);
        if (target->address) continue;
        target->address = late_allocate(target->size, target->alignment);
        if (is_shared) bytes_map_put(late->arena, constants, target->bytes, target->size, target->address);
        place_data(late, target, constants);
    }
    write_piece(piece);
}

LateFunction *place_function(Arena *scratch, Piece *table, const Piece *code, Method *method) {
    PieceList pieces = {0};
    PUSH(scratch, &pieces, table);
    size_t size = sizeof(LateFunction);
    FOR_EACH (piece, &pieces) {
        FOR_EACH (reference, &piece->references) {
            Piece *target = reference.target.piece;
            if (target->address || target->is_reached) continue;
            target->is_reached = true;
            target->offset = (uint32_t)align_up(size, target->alignment);
            size = target->offset + target->size;
            PUSH(scratch, &pieces, target);
        }
    }
    LateFunction *function = late_allocate_function(size);
    LateFunction *header = late_writable(function);
    memset(header + 1, 0, size - sizeof *header);
    FOR_EACH (piece, &pieces) piece->address = (uint8_t *)function + piece->offset;
    FOR_EACH (piece, &pieces) write_piece(piece);
    header->method = method;
    header->code_size = code->size;
    late_platform_announce(scratch, code);
    return function;
}
