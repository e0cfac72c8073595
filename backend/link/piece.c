// Makes pieces and their references.
#include "backend/link/piece.h"

Piece *piece_new(Arena *arena, Region region, const void *bytes, size_t size_in_bytes, uint32_t alignment) {
    Piece *piece = NEW(arena, Piece);
    piece->region = region;
    piece->bytes = bytes;
    piece->size = (uint32_t)size_in_bytes;
    piece->alignment = alignment ? alignment : 1;
    return piece;
}

Piece *piece_for_error(Arena *arena, const char *format, ...) {
    Piece *piece = piece_new(arena, REGION_ERRORS, NULL, 0, 1);
    va_list arguments;
    va_start(arguments, format);
    piece->error = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return piece;
}

void piece_refer(Arena *arena, Piece *piece, ReferenceKind kind, size_t offset, Place target) {
    if (target.piece) PUSH(arena, &piece->references, (Reference){kind, (uint32_t)offset, target});
}

void piece_set_relative(Arena *arena, Piece *piece, size_t offset, Piece *target) {
    piece_refer(arena, piece, REFERENCE_RELATIVE, offset, (Place){target, 0});
}
