// Makes the pieces for code and data, and finds the piece that a symbol, a method, a type or a fixup means.
#include "backend/link/linker.h"

#include <assert.h>
#include <string.h>

static bool is_all_zeros(const uint8_t *bytes, uint32_t size) {
    return !bytes || !size || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

// Late code may write a `static readonly` field, and nothing can tell that ahead of time.
static bool is_read_only(const Program *program, const Data *data) {
    return data->is_constant && !(program->is_open && data->field && is_prebuilt_static(data->field));
}

Region relocated_region(const Linker *linker) {
    return program_target(linker->program).is_privileged ? REGION_DATA : REGION_RELOCATED;
}

static Piece *new_data_piece(const Linker *linker, const Data *data) {
    Region region = REGION_DATA;
    if (!data->pointers.count && is_all_zeros(data->bytes, data->size))
        region = data->is_root ? REGION_ZEROED_ROOTS : REGION_ZEROS;
    else if (data->is_root)
        region = REGION_ROOTS;
    else if (is_read_only(linker->program, data) && !data->pointers.count)
        region = REGION_CONSTANTS;
    bool holds_words = data->is_root || data->type;
    uint32_t alignment = holds_words && data->alignment < sizeof(uint64_t) ? sizeof(uint64_t) : data->alignment;
    Piece *piece = piece_new(linker->arena, region, data->bytes, data->size, alignment);
    piece->data = data;
    return piece;
}

static Piece *new_section_piece(const Linker *linker, const RuntimeSection *section) {
    Region region = REGION_CONSTANTS;
    if (section->is_code)
        region = section->file ? REGION_LINKED_CODE : REGION_RUNTIME_CODE;
    else if (section->is_frames)
        region = REGION_UNWIND_TABLE;
    else if (section->is_protected)
        region = relocated_region(linker);
    else if (section->is_writable)
        region = section->bytes ? REGION_DATA : REGION_ZEROS;
    Piece *piece = piece_new(linker->arena, region, section->bytes, section->size, section->alignment);
    piece->section = section;
    return piece;
}

Linker linker_new(Arena *arena, const ProcessorAbi *abi, const Program *program, const Runtime *runtime,
                  const Kept *kept) {
    Linker linker = {
        .arena = arena,
        .abi = abi,
        .program = program,
        .runtime = runtime,
        .kept = kept,
        .methods = NEW_ARRAY(arena, Piece *, program->methods.count),
        .types = NEW_ARRAY(arena, Piece *, program->types.count),
        .data = NEW_ARRAY(arena, Piece *, program->data.count),
        .sections = NEW_ARRAY(arena, Piece *, runtime->section_count),
        .image = piece_new(arena, REGION_CONSTANTS, NULL, sizeof(Image), _Alignof(Image)),
    };
    linker.image->symbol = IMAGE_SYMBOL;
    FOR_EACH (method, &kept->methods) linker.methods[method->id] = piece_new(arena, REGION_METHODS, NULL, 0, 1);
    // The late compiler completes descriptors and fills their slots.
    Region descriptors = program->is_open ? REGION_DATA : relocated_region(&linker);
    FOR_EACH (type, &kept->types) {
        linker.types[type->id] = piece_new(arena, descriptors, NULL, 0, _Alignof(TypeDescriptor));
        linker.types[type->id]->type = type;
    }
    FOR_EACH (data, &kept->data) linker.data[data->id] = new_data_piece(&linker, data);
    FOR_EACH (section, &kept->sections) linker.sections[section->id] = new_section_piece(&linker, section);
    return linker;
}

static Place place_of_body(const Linker *linker, const Method *method) {
    if (linker->methods[method->id]) return (Place){linker->methods[method->id], 0};
    return (Place){piece_for_error(linker->arena, "%s is needed but has no code", method_name(linker->arena, method)),
                   0};
}

Place place_of_symbol(const Linker *linker, const char *name) {
    if (linker->neighbours) return (Place){linker->neighbours->symbol(linker->neighbours->context, name), 0};
    const RuntimeSymbol *symbol = runtime_find(linker->runtime, name);
    if (symbol) {
        assert(linker->sections[symbol->section->id]);
        return (Place){linker->sections[symbol->section->id], (int32_t)symbol->offset};
    }
    const Method *method = string_map_get(&linker->kept->exports, name);
    if (method) return place_of_body(linker, method);
    if (strcmp(name, IMAGE_SYMBOL) == 0) return (Place){linker->image, 0};
    return (Place){piece_for_error(linker->arena, "neither the runtime nor the stubs define %s", name), 0};
}

static Place place_for_use(const Linker *linker, const Method *method, bool is_call) {
    if (method->native_symbol) return place_of_symbol(linker, method->native_symbol);
    if (!linker->neighbours) return place_of_body(linker, method);
    return (Place){linker->neighbours->method(linker->neighbours->context, method, is_call), 0};
}

Place place_of_method(const Linker *linker, const Method *method) { return place_for_use(linker, method, false); }

Piece *piece_of_type(const Linker *linker, const Type *type) {
    if (type && linker->neighbours) return linker->neighbours->type(linker->neighbours->context, type);
    assert(!type || linker->types[type->id]);
    return type ? linker->types[type->id] : NULL;
}

static Piece *piece_of_data(const Linker *linker, const Data *data) {
    if (linker->neighbours) return linker->neighbours->data(linker->neighbours->context, data);
    assert(linker->data[data->id]);
    return linker->data[data->id];
}

Piece *shared_constant(Linker *linker, const void *bytes, size_t size_in_bytes, uint32_t alignment) {
    Piece *piece = bytes_map_get(&linker->constants, bytes, size_in_bytes);
    if (!piece) {
        const void *copy = arena_copy(linker->arena, bytes, size_in_bytes);
        piece = piece_new(linker->arena, REGION_CONSTANTS, copy, size_in_bytes, alignment);
        bytes_map_put(linker->arena, &linker->constants, bytes, size_in_bytes, piece);
    }
    if (piece->alignment < alignment) piece->alignment = alignment;
    return piece;
}

Piece *shared_text(Linker *linker, const char *text) {
    return text ? shared_constant(linker, text, strlen(text) + 1, 1) : NULL;
}

static Place target_of_pointer(const Linker *linker, const DataPointer *pointer) {
    if (pointer->method) return place_of_method(linker, pointer->method);
    return (Place){pointer->data ? piece_of_data(linker, pointer->data) : piece_of_type(linker, pointer->type), 0};
}

static void link_pointers(Linker *linker, Piece *piece) {
    FOR_EACH (pointer, &piece->data->pointers) {
        Place target = target_of_pointer(linker, &pointer);
        target.offset += pointer.addend;
        piece_refer(linker->arena, piece, REFERENCE_POINTER, pointer.offset, target);
    }
}

void link_data(Linker *linker) {
    FOR_EACH (data, &linker->kept->data) link_pointers(linker, linker->data[data->id]);
}

Piece *link_lone_data(Linker *linker, const Data *data) {
    Piece *piece = new_data_piece(linker, data);
    link_pointers(linker, piece);
    return piece;
}

static Place target_of_fixup(Linker *linker, const Fixup *fixup) {
    switch (fixup->kind) {
    case FIXUP_METHOD: return place_for_use(linker, fixup->method, fixup->is_call);
    case FIXUP_HELPER: return place_of_symbol(linker, symbol_of_helper(fixup->helper));
    case FIXUP_TYPE: return (Place){piece_of_type(linker, fixup->type), 0};
    case FIXUP_DATA: return (Place){piece_of_data(linker, fixup->data), 0};
    default: return (Place){shared_constant(linker, fixup->constant, fixup->constant_size, fixup->constant_size), 0};
    }
}

void link_code(Linker *linker, Piece *piece, const Method *method, const Code *code) {
    piece->method = method;
    piece->bytes = code->bytes.bytes;
    piece->size = (uint32_t)code->bytes.size;
    if (code->alignment) piece->alignment = code->alignment;
    piece->is_frameless = code->is_frameless;
    piece->is_cold = method->flags & (METHOD_NEVER_RETURNS | METHOD_IS_UNUSED);
    FOR_EACH (fixup, &code->fixups) {
        Place target = target_of_fixup(linker, &fixup);
        target.offset += fixup.addend;
        piece_refer(linker->arena, piece, REFERENCE_RELATIVE, fixup.offset, target);
    }
}
