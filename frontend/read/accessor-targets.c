#include "frontend/read/accessor-targets.h"

bool read_accessor_target(const Metadata *metadata, Token method, AccessorTarget *target, Arena *arena) {
    Cursor arguments;
    if (!metadata_attribute(metadata, method, "UnsafeAccessorAttribute", &arguments)) return false;
    target->kind = (AccessorKind)cursor_u32(&arguments);
    target->name = target->kind == KIND_CONSTRUCTOR ? ".ctor" : metadata_text(metadata, method, METHOD_DEF_NAME);
    if (!cursor_u16(&arguments)) return true;
    cursor_u16(&arguments);  // Two bytes say that the argument is a property, and a string.
    cursor_blob(&arguments); // The property's own name.
    if (cursor_peek(arguments) == UINT8_MAX) return true;
    Cursor name = cursor_blob(&arguments);
    target->name = arena_format(arena, "%.*s", (int)name.size, name.bytes);
    return true;
}
