// Each name is an entry, after those of its parts. What the image has for it is added as the entry's value.
#include "backend/link/late-index.h"

#include <stdlib.h>
#include <string.h>

struct IndexWriter {
    Linker *linker;
    Arena *arena;
    Naming naming;
    Buffer entries;
    Piece *entries_piece, *header;
    BytesMap known; // Ids, by the bytes of a name and its parts.
    IndexList ids;
};

static IndexEntry *entry_at(const IndexWriter *writer, NameId id) { return (IndexEntry *)(writer->entries.bytes + id); }

static NameId add_name(void *context, StableName name, const NameId *parts) {
    IndexWriter *writer = context;
    NameId id = (NameId)writer->entries.size;
    buffer_append(&writer->entries, &(IndexEntry){.name = name}, sizeof(IndexEntry));
    if (name.part_count) buffer_append(&writer->entries, parts, name.part_count * sizeof *parts);
    const void *key = &entry_at(writer, id)->name;
    size_t key_size = sizeof name + name.part_count * sizeof *parts;
    const NameId *known = bytes_map_get(&writer->known, key, key_size);
    if (known) {
        memset(entry_at(writer, id), 0, writer->entries.size - id);
        writer->entries.size = id;
        return *known;
    }
    bytes_map_put(writer->arena, &writer->known, key, key_size, arena_copy(writer->arena, &id, sizeof id));
    PUSH(writer->arena, &writer->ids, id);
    return id;
}

static void set_place(IndexWriter *writer, NameId id, Place place) {
    if (id) piece_refer(writer->arena, writer->entries_piece, REFERENCE_RELATIVE, id, place);
}

static void set_number(IndexWriter *writer, NameId id, uint32_t number) {
    if (id) entry_at(writer, id)->value = (Relative)number;
}

static void link_late_entry(IndexWriter *writer, const Method *method) {
    Linker *linker = writer->linker;
    LateCell contents = {.method = name_of_method(&writer->naming, method) + 1};
    Piece *cell = piece_new(writer->arena, REGION_DATA, arena_copy(writer->arena, &contents, sizeof contents),
                            sizeof contents, _Alignof(LateCell));
    piece_refer(writer->arena, cell, REFERENCE_POINTER, offsetof(LateCell, target),
                place_of_symbol(linker, LATE_CALL_SYMBOL));
    const SlotJump *jump = &linker->abi->cell_jump;
    Piece *entry = piece_new(writer->arena, REGION_RUNTIME_CODE, jump->bytes, jump->size, 1);
    piece_refer(writer->arena, entry, REFERENCE_RELATIVE, jump->distance_offset, (Place){cell, jump->addend});
    linker->methods[method->id] = entry;
}

IndexWriter *begin_late_index(Linker *linker) {
    Arena *arena = linker->arena;
    IndexWriter *writer = NEW(arena, IndexWriter);
    *writer = (IndexWriter){
        .linker = linker,
        .arena = arena,
        .naming = {.arena = arena, .speller = linker->program->speller, .find = add_name, .context = writer},
        .entries = {.arena = arena},
        .entries_piece = piece_new(arena, REGION_TRACE_TABLES, NULL, 0, _Alignof(IndexEntry)),
        .header = piece_new(arena, REGION_TRACE_TABLES, NULL, sizeof(LateIndex), _Alignof(LateIndex)),
    };
    buffer_extend(&writer->entries, sizeof(NameId)); // No entry has the id zero.
    FOR_EACH (method, &linker->kept->late_methods) link_late_entry(writer, method);
    return writer;
}

// Adds a table that the header points to, from the field at `offset`.
static Piece *add_table(IndexWriter *writer, size_t offset, const void *items, size_t size) {
    Piece *table = piece_new(writer->arena, REGION_TRACE_TABLES, items, size, sizeof(uint32_t));
    piece_set_relative(writer->arena, writer->header, offset, table);
    return table;
}

static void list_types(IndexWriter *writer, const Numbering *numbering, const MethodTables *tables) {
    EarlyType *types = NEW_ARRAY(writer->arena, EarlyType, numbering->types.count);
    FOR_EACH (type, &numbering->types) {
        types[type_index] = (EarlyType){name_of_type(&writer->naming, type), tables->receiver_slot_counts[type->id]};
        set_place(writer, types[type_index].name, (Place){piece_of_type(writer->linker, type), 0});
    }
    add_table(writer, offsetof(LateIndex, types), types, numbering->types.count * sizeof *types);
}

static void list_methods(IndexWriter *writer, const MethodList *methods) {
    FOR_EACH (method, methods)
        set_place(writer, name_of_method(&writer->naming, method), place_of_method(writer->linker, method));
}

static void list_statics(IndexWriter *writer) {
    const Linker *linker = writer->linker;
    Map listed = {0};
    FOR_EACH (field, &linker->program->statics) {
        if (field->is_thread_static) {
            set_number(writer, name_of_static(&writer->naming, field), field->offset);
        } else if (linker->data[field->data->id] && !map_get(&listed, field->data->id)) {
            map_put(writer->arena, &listed, field->data->id, field);
            set_place(writer, name_of_static(&writer->naming, field), (Place){linker->data[field->data->id], 0});
        }
    }
    FOR_EACH (type, &linker->program->types) {
        const TypeStartup *startup = type->startup;
        Piece *initializer = startup->initializer ? linker->data[startup->initializer->id] : NULL;
        if (!initializer && !(startup->constructor && startup->initialization == INITIALIZATION_DONE)) continue;
        NameId name = name_from(&writer->naming, NAME_INITIALIZER, name_of_type(&writer->naming, type));
        set_place(writer, name, (Place){initializer, 0});
    }
}

static uint32_t list_selectors(IndexWriter *writer, const MethodTables *tables) {
    const DispatchList *dispatches = &writer->linker->kept->dispatches;
    EarlySelector *selectors = NEW_ARRAY(writer->arena, EarlySelector, dispatches->count);
    FOR_EACH (dispatch, dispatches) {
        const Method *method = dispatch->selector->method;
        uint32_t number = tables->numbers[method->id];
        selectors[number] = (EarlySelector){name_of_method(&writer->naming, method), tables->slots[method->id]};
        set_number(writer, name_from(&writer->naming, NAME_SELECTOR, selectors[number].method), number);
    }
    add_table(writer, offsetof(LateIndex, selectors), selectors, dispatches->count * sizeof *selectors);
    return dispatches->count;
}

static int compare_literals(const void *first, const void *second) {
    const Data *a = *(const Data *const *)first;
    const Data *b = *(const Data *const *)second;
    if (a->size != b->size) return a->size < b->size ? -1 : 1;
    return memcmp(a->bytes + STRING_DATA_OFFSET, b->bytes + STRING_DATA_OFFSET, a->size - STRING_DATA_OFFSET);
}

static uint32_t list_literals(IndexWriter *writer) {
    VECTOR(const Data *) literals = {0};
    FOR_EACH (data, &writer->linker->kept->data)
        if (!data->name) PUSH(writer->arena, &literals, data);
    if (literals.count) qsort(literals.items, literals.count, sizeof(Data *), compare_literals);
    Piece *table = add_table(writer, offsetof(LateIndex, literals), NULL, literals.count * sizeof(Relative));
    FOR_EACH (literal, &literals)
        piece_refer(writer->arena, table, REFERENCE_RELATIVE, literal_index * sizeof(Relative),
                    (Place){writer->linker->data[literal->id], literal->is_interned ? INTERNED_MARK : 0});
    return literals.count;
}

static int compare_texts(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static uint32_t list_symbols(IndexWriter *writer) {
    Linker *linker = writer->linker;
    StringList names = linker->kept->late_symbols;
    qsort(names.items, names.count, sizeof(char *), compare_texts);
    Piece *table = add_table(writer, offsetof(LateIndex, symbols), NULL, names.count * sizeof(EarlySymbol));
    FOR_EACH (name, &names) {
        size_t start = name_index * sizeof(EarlySymbol);
        piece_set_relative(writer->arena, table, start + offsetof(EarlySymbol, name), shared_text(linker, name));
        piece_refer(writer->arena, table, REFERENCE_RELATIVE, start + offsetof(EarlySymbol, address),
                    place_of_symbol(linker, name));
    }
    return names.count;
}

static uint32_t write_buckets(IndexWriter *writer) {
    uint32_t count = 1;
    while (count < writer->ids.count + writer->ids.count / 4 + 1) count *= 2;
    NameId *buckets = NEW_ARRAY(writer->arena, NameId, count);
    FOR_EACH (id, &writer->ids) {
        uint32_t place = hash_name(entry_at(writer, id)->name, entry_at(writer, id)->parts);
        while (buckets[place % count]) place++;
        buckets[place % count] = id;
    }
    add_table(writer, offsetof(LateIndex, buckets), buckets, count * sizeof *buckets);
    return count;
}

// The order of the functions is known once the layout has reached them all.
static void list_functions(IndexWriter *writer, Layout *layout) {
    const PieceList *functions = &layout->regions[REGION_METHODS];
    NameId *names = NEW_ARRAY(writer->arena, NameId, functions->count);
    FOR_EACH (function, functions) names[function_index] = name_of_method(&writer->naming, function->method);
    layout_reach(layout, add_table(writer, offsetof(LateIndex, functions), names, functions->count * sizeof *names));
}

void write_late_index(IndexWriter *writer, Layout *layout, const Numbering *numbering, const MethodTables *tables,
                      LateIndex header) {
    Linker *linker = writer->linker;
    Arena *arena = writer->arena;
    list_types(writer, numbering, tables);
    list_methods(writer, &linker->kept->methods);
    list_methods(writer, &linker->kept->late_methods);
    list_statics(writer);
    header.selector_count = list_selectors(writer, tables);
    header.literal_count = list_literals(writer);
    header.symbol_count = list_symbols(writer);
    header.bucket_count = write_buckets(writer);
    header.most_slots = tables->most_slots;
    writer->header->bytes = arena_copy(arena, &header, sizeof header);
    writer->entries_piece->bytes = writer->entries.bytes;
    writer->entries_piece->size = (uint32_t)writer->entries.size;
    piece_set_relative(arena, writer->header, offsetof(LateIndex, entries), writer->entries_piece);
    piece_set_relative(arena, writer->header, offsetof(LateIndex, cargo), linker->data[linker->program->cargo->id]);

    Place runtime = place_of_symbol(linker, LATE_RUNTIME_SYMBOL);
    piece_set_relative(arena, linker->image, offsetof(Image, late_index), writer->header);
    piece_refer(arena, linker->image, REFERENCE_RELATIVE, offsetof(Image, late_runtime), runtime);
    layout_reach(layout, runtime.piece);
    layout_reach(layout, writer->header);
    // Late code may have a number for a type that the image names in no other way.
    FOR_EACH (type, &numbering->types) layout_reach(layout, piece_of_type(linker, type));
    list_functions(writer, layout);
}
