// The program is shaken twice. shake_program reads the IR, and settles which virtual methods are needed. The layout
// then follows the references of the finished code, and so drops helpers that nothing calls and the descriptors of
// types that code knows only by number.
#include "backend/build-image.h"

#include <string.h>

#include "backend/codegen/source-map.h"
#include "backend/debug/dwarf.h"
#include "backend/debug/unwind-tables.h"
#include "backend/link/descriptors.h"
#include "backend/link/find-mortals.h"
#include "backend/link/selector-slots.h"
#include "backend/link/trace-tables.h"
#include "backend/x86/x86.h"
#include "base/parallel.h"

typedef struct Generation {
    const CodeOptions *options;
    const MethodList *methods;
    Code **codes;
    const SourceMap **maps;
} Generation;

static void generate_one(void *context, uint32_t index, Arena *scratch) {
    Generation *generation = context;
    generation->codes[index] = generate_mapped_code(generation->methods->items[index]->body, generation->options,
                                                    scratch, &generation->maps[index]);
}

static void link_methods(Linker *linker, const BackendOptions *options, LinkFacts facts) {
    const MethodList *methods = &linker->kept->methods;
    CodeOptions code_options = {.processor = &x86_processor,
                                .link = facts,
                                .prefers_size = options->prefers_size,
                                .records_positions = options->records_positions,
                                .observer = options->observer};
    Generation generation = {&code_options, methods, NEW_ARRAY(linker->arena, Code *, methods->count),
                             NEW_ARRAY(linker->arena, const SourceMap *, methods->count)};
    parallel_for(options->thread_count, methods->count, generate_one, &generation);
    FOR_EACH (method, methods) {
        link_code(linker, method, generation.codes[method_index]);
        linker->methods[method->id]->source = generation.maps[method_index];
        link_sites(linker, method, generation.codes[method_index]);
    }
}

static void reach_roots(const Linker *linker, Layout *layout) {
    layout->entry = place_of_symbol(linker, entry_symbol(linker->program));
    layout_reach(layout, layout->entry.piece);
    FOR_EACH (entry, &linker->program->entry_points) {
        PUSH(layout->arena, &layout->exports, (Export){entry.name, place_of_method(linker, entry.method)});
        layout_reach(layout, LAST(&layout->exports).place.piece);
    }
    layout_reach(layout, piece_of_type(linker, linker->program->array_class));
    FOR_EACH (type, &linker->kept->types)
        if (type->use->is_kept) layout_reach(layout, piece_of_type(linker, type));
    layout_reach(layout, linker->image);
}

static Piece *array_table(const Linker *linker, const TypeList *arrays) {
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

static void list_mortal_objects(const Linker *linker, Layout *layout) {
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

static void describe_image(const Linker *linker, const Layout *layout, Piece *functions, Piece *arrays) {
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
    };
    set_image_field(linker, offsetof(Image, functions), (Place){functions, 0});
    const PieceList *runtime_code = &layout->regions[REGION_RUNTIME_CODE];
    if (runtime_code->count) set_image_field(linker, offsetof(Image, code_start), (Place){runtime_code->items[0], 0});
    if (methods->count)
        set_image_field(linker, offsetof(Image, code_end), (Place){LAST(methods), (int32_t)LAST(methods)->size});
    set_image_field(linker, offsetof(Image, array_types), (Place){arrays, 0});
    set_image_field(linker, offsetof(Image, array_class), (Place){piece_of_type(linker, program->array_class), 0});
    if (layout->pointers.count && layout->kind != OUTPUT_OBJECT)
        set_image_field(linker, offsetof(Image, relocations), layout->pointers.items[0].place);
    describe_roots(linker, layout, image);
}

const char *build_image(Layout *layout, Program *program, const Runtime *runtime, const BackendOptions *options) {
    Arena *arena = layout->arena;
    layout->kind = program->output_kind;
    Kept kept = shake_program(arena, program, runtime);
    Numbering numbering = number_types(arena, &kept.types, program->types.count);
    Linker linker = linker_new(arena, program, runtime, &kept);
    MethodTables tables = assign_selector_slots(arena, program, &kept.dispatches);
    linker.method_tables = tables.by_type;
    link_methods(&linker, options,
                 (LinkFacts){numbering.ranges, tables.slots, x86_processor.tail_call_room(&kept.methods)});
    link_runtime(&linker);
    link_data(&linker);
    link_descriptors(&linker, &numbering);
    reach_roots(&linker, layout);

    // These list what has been reached, and add only names to it.
    Piece *functions = function_table(&linker, &layout->regions[REGION_METHODS]);
    Piece *arrays = array_table(&linker, &numbering.arrays);
    layout_reach(layout, functions);
    layout_reach(layout, arrays);
    list_mortal_objects(&linker, layout);
    if (program->debug_level != DEBUG_NONE && program_target(program).has_dynamic_loader) add_unwind_tables(layout);

    const char *error = layout_arrange(layout);
    if (error) return error;
    FOR_EACH (import, &layout->regions[REGION_IMPORTS])
        FOR_EACH (entry, &program->entry_points)
            if (!strcmp(entry.name, import->import->name))
                return arena_format(arena, "it exports \"%s\", which would hide the C library's from pencil's runtime",
                                    entry.name);
    describe_image(&linker, layout, functions, arrays);
    if (program->debug_level != DEBUG_NONE && !options->strip) describe_for_debuggers(&linker, layout);
    return NULL;
}
