// These tables list what the layout has reached, so they are made after all other pieces.
#include "backend/link/image-tables.h"

#include "backend/link/find-mortals.h"

Piece *array_table(const Linker *linker, const TypeList *arrays) {
    Piece *table = piece_new(linker->arena, REGION_CONSTANTS, NULL, 0, sizeof(Relative));
    FOR_EACH (type, arrays) {
        Piece *descriptor = piece_of_type(linker, type);
        if (!descriptor->is_reached) continue;
        piece_set_relative(linker->arena, table, table->size, descriptor);
        table->size += sizeof(Relative);
    }
    return table;
}

static void set_image_field(const Linker *linker, size_t offset, Place target) {
    piece_refer(linker->arena, linker->image, REFERENCE_RELATIVE, offset, target);
}

void list_mortal_objects(const Linker *linker, Layout *layout) {
    separate_mortal_objects(layout);
    const PieceList *objects = &layout->regions[REGION_MORTAL_OBJECTS];
    if (!objects->count) return;
    Piece *table =
        piece_new(linker->arena, REGION_CONSTANTS, NULL, objects->count * sizeof(Relative), sizeof(Relative));
    FOR_EACH (object, objects) piece_set_relative(linker->arena, table, object_index * sizeof(Relative), object);
    Piece *links = piece_new(linker->arena, REGION_ZEROS, NULL, objects->count * sizeof(uint32_t), sizeof(uint32_t));
    set_image_field(linker, offsetof(Image, mortal_objects), (Place){table, 0});
    set_image_field(linker, offsetof(Image, mortal_links), (Place){links, 0});
    layout_reach(layout, table);
    layout_reach(layout, links);
}

static void describe_roots(const Linker *linker, const Layout *layout, Image *image) {
    const PieceList *stored = &layout->regions[REGION_ROOTS];
    const PieceList *zeroed = &layout->regions[REGION_ZEROED_ROOTS];
    if (!stored->count && !zeroed->count) return;
    Piece *first = stored->count ? stored->items[0] : zeroed->items[0];
    const Piece *last = zeroed->count ? LAST(zeroed) : LAST(stored);
    set_image_field(linker, offsetof(Image, roots), (Place){first, 0});
    image->roots_size = (uint32_t)align_up(last->offset + last->size - first->offset, sizeof(uint64_t));
}

static void describe_relocations(const Linker *linker, const Layout *layout, Image *image) {
    if (layout->pointers.count) set_image_field(linker, offsetof(Image, relocations), layout->pointers.items[0].place);
    const PieceList *relocated = &layout->regions[REGION_RELOCATED];
    if (relocated->count) set_image_field(linker, offsetof(Image, relocated), (Place){relocated->items[0], 0});
    image->relocated_size = layout->segments[SEGMENT_RELOCATED].size;
}

static bool reaches_symbol(const Linker *linker, const char *name) {
    const RuntimeSymbol *symbol = runtime_find(linker->runtime, name);
    const Piece *piece = symbol ? linker->sections[symbol->section->id] : NULL;
    return piece && piece->is_reached;
}

void describe_image(const Linker *linker, const Layout *layout, Piece *functions, Piece *arrays) {
    const Program *program = linker->program;
    const PieceList *methods = &layout->regions[REGION_METHODS];
    Image *image = NEW(linker->arena, Image);
    linker->image->bytes = (const uint8_t *)image;
    *image = (Image){
        .function_count = methods->count,
        .mortal_count = layout->regions[REGION_MORTAL_OBJECTS].count,
        .thread_statics_size = program->thread_statics_size,
        .array_type_count = arrays->size / sizeof(Relative),
        .array_slot_count = program->array_class ? linker->method_tables[program->array_class->id].count : 0,
        .type_count = linker->kept->types.count,
        .cpu_level = program->cpu_level,
        .calls_firmware = reaches_symbol(linker, FIRMWARE_USE_SYMBOL),
        .is_static = program->is_static,
    };
    set_image_field(linker, offsetof(Image, functions), (Place){functions, 0});
    const PieceList *runtime_code = &layout->regions[REGION_RUNTIME_CODE];
    const PieceList *text =
        layout->regions[REGION_LINKED_CODE].count ? &layout->regions[REGION_LINKED_CODE] : runtime_code;
    if (text->count) set_image_field(linker, offsetof(Image, text_start), (Place){text->items[0], 0});
    if (runtime_code->count) set_image_field(linker, offsetof(Image, code_start), (Place){runtime_code->items[0], 0});
    if (methods->count)
        set_image_field(linker, offsetof(Image, code_end), (Place){LAST(methods), (int32_t)LAST(methods)->size});
    set_image_field(linker, offsetof(Image, array_types), (Place){arrays, 0});
    set_image_field(linker, offsetof(Image, array_class), (Place){piece_of_type(linker, program->array_class), 0});
    if (layout->kind != OUTPUT_OBJECT)
        describe_relocations(linker, layout, image); // Or else the host's linker does it.
    describe_roots(linker, layout, image);
}
