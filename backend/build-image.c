// Runs the stages of the back end, from the optimised program to an arranged layout.
//
// The program is shaken twice. shake_program reads the IR, and settles which virtual methods are needed. The layout
// then follows the references of the finished code, and so drops helpers that nothing calls and the descriptors of
// types that code knows only by number.
#include "backend/build-image.h"

#include <string.h>

#include "backend/codegen/source-map.h"
#include "backend/debug/dwarf.h"
#include "backend/debug/unwind-tables.h"
#include "backend/link/descriptors.h"
#include "backend/link/image-tables.h"
#include "backend/link/late-index.h"
#include "backend/link/selector-slots.h"
#include "backend/link/trace-tables.h"
#include "backend/x86/x86.h"
#include "base/parallel.h"

// So many functions have their code made at a time. Their IR is then freed, and the next ones reuse its memory.
enum { BATCH_SIZE = 2048 };

typedef struct Generation {
    const CodeOptions *options;
    Method *const *methods;
    Code *codes[BATCH_SIZE];
    const SourceMap *maps[BATCH_SIZE];
} Generation;

static void generate_one(void *context, uint32_t index, Arena *scratch) {
    Generation *generation = context;
    generation->codes[index] =
        generate_mapped_code(generation->methods[index]->body, generation->options, scratch, &generation->maps[index]);
}

static void link_method(Linker *linker, Method *method, const Code *code, const SourceMap *map, bool keeps_body) {
    Piece *piece = linker->methods[method->id];
    link_code(linker, piece, method, code);
    piece->source = map;
    link_sites(linker, piece, code);
    if (keeps_body || map) return;
    piece->bytes = arena_copy(linker->arena, piece->bytes, piece->size);
    function_free(method->body);
    method->body = NULL;
}

static CodeOptions code_options_for(const BackendOptions *options, LinkFacts facts) {
    return (CodeOptions){.processor = &x86_processor,
                         .link = facts,
                         .prefers_size = options->prefers_size,
                         .records_positions = options->records_positions,
                         .observer = options->observer};
}

void show_code(Program *program, const Runtime *runtime, const BackendOptions *options,
               bool (*is_wanted)(void *context, Method *method)) {
    Arena arena = {0}, scratch = {0};
    Kept kept = shake_program(&arena, program, runtime);
    Numbering numbering = number_types(&arena, &kept.types, program->types.count);
    MethodTables tables = assign_selector_slots(&arena, program, &kept);
    LinkFacts facts = {numbering.ranges, tables.slots, tables.numbers, x86_processor.tail_call_room(&kept.methods)};
    CodeOptions code_options = code_options_for(options, facts);
    FOR_EACH (method, &kept.methods) {
        if (is_wanted(options->observer->context, method)) generate_code(method->body, &code_options, &scratch);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    arena_free(&arena);
}

static void link_methods(Linker *linker, const BackendOptions *options, LinkFacts facts) {
    const MethodList *methods = &linker->kept->methods;
    CodeOptions code_options = code_options_for(options, facts);
    Generation *generation = NEW(linker->arena, Generation);
    generation->options = &code_options;
    for (uint32_t first = 0; first < methods->count; first += BATCH_SIZE) {
        uint32_t count = methods->count - first < BATCH_SIZE ? methods->count - first : BATCH_SIZE;
        generation->methods = methods->items + first;
        parallel_for(options->thread_count, count, generate_one, generation);
        for (uint32_t i = 0; i < count; i++)
            link_method(linker, generation->methods[i], generation->codes[i], generation->maps[i], options->observer);
    }
}

static void reach_roots(const Linker *linker, Layout *layout) {
    layout->entry = place_of_symbol(linker, entry_symbol(linker->program));
    layout_reach(layout, layout->entry.piece);
    FOR_EACH (entry, &linker->program->entry_points) {
        if (layout->kind == OUTPUT_EXECUTABLE) break; // Only its linked code calls them.
        PUSH(layout->arena, &layout->exports, (Export){entry.name, place_of_method(linker, entry.method), NULL});
        layout_reach(layout, LAST(&layout->exports).place.piece);
    }
    layout_reach(layout, piece_of_type(linker, linker->program->array_class));
    FOR_EACH (type, &linker->kept->types)
        if (type->use->is_kept) layout_reach(layout, piece_of_type(linker, type));
    layout_reach(layout, linker->image);
}

// The C library must use the copy too, by whichever name it knows the variable.
static void export_copies(Layout *layout) {
    FOR_EACH (piece, &layout->regions[REGION_ZEROS]) {
        for (const Import *name = piece->import; name; name = name->alias == piece->import ? NULL : name->alias)
            PUSH(layout->arena, &layout->exports, (Export){name->name, {piece, 0}, name});
    }
}

static void describe_linked_code(const Linker *linker, Layout *layout) {
    const RuntimeSection *image = linker->runtime->thread_image;
    layout->is_static = linker->program->is_static;
    layout->thread_image = image ? linker->sections[image->id] : NULL;
    layout->thread_block_size = linker->runtime->thread_block_size;
    layout_reach(layout, layout->thread_image);
    export_copies(layout);
}

const char *build_image(Layout *layout, Program *program, const Runtime *runtime, const BackendOptions *options) {
    Arena *arena = layout->arena;
    layout->kind = program->output_kind;
    Kept kept = shake_program(arena, program, runtime);
    Numbering numbering = number_types(arena, &kept.types, program->types.count);
    Linker linker = linker_new(arena, layout->abi, program, runtime, &kept);
    MethodTables tables = assign_selector_slots(arena, program, &kept);
    linker.method_tables = tables.by_type;
    IndexWriter *late_index = program->is_open ? begin_late_index(&linker) : NULL;
    uint32_t tail_call_room = x86_processor.tail_call_room(&kept.methods);
    link_methods(&linker, options, (LinkFacts){numbering.ranges, tables.slots, tables.numbers, tail_call_room});
    link_runtime(&linker);
    link_data(&linker);
    link_descriptors(&linker, &numbering);
    reach_roots(&linker, layout);
    if (late_index)
        write_late_index(late_index, layout, &numbering, &tables,
                         (LateIndex){.tail_call_room = tail_call_room, .optimization_level = options->late_level});

    // These list what has been reached, and add only names to it.
    Piece *functions = function_table(&linker, &layout->regions[REGION_METHODS]);
    Piece *arrays = array_table(&linker, &numbering.arrays);
    layout_reach(layout, functions);
    layout_reach(layout, arrays);
    list_mortal_objects(&linker, layout);
    describe_linked_code(&linker, layout);
    bool unwinds_own_code = program->debug_level != DEBUG_NONE && program_target(program).has_dynamic_loader;
    add_unwind_tables(layout, unwinds_own_code ? &x86_frame_reader : NULL);

    const char *error = layout_arrange(layout);
    if (error) return error;
    FOR_EACH (import, &layout->regions[REGION_IMPORTS])
        FOR_EACH (entry, &program->entry_points)
            if (layout->kind != OUTPUT_EXECUTABLE && !strcmp(entry.name, import->import->name))
                return arena_format(arena, "it exports \"%s\", which would hide the C library's from pencil's runtime",
                                    entry.name);
    describe_image(&linker, layout, functions, arrays);
    if (program->debug_level != DEBUG_NONE && !options->strip) describe_for_debuggers(&linker, layout);
    return NULL;
}
