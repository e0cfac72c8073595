#include "ir/text/print.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ir/opcode-signature.h"
#include "ir/text/syntax.h"
#include "ir/weights.h"

typedef struct Printer {
    Buffer *text;
    Labels *labels;
    Arena *arena;
    bool shows_positions;
    const double *weights; // If they are shown: by block id.
    Map names;             // Of variables, blocks, slots, handlers and inline sites, by address.
    BytesMap variable_names, block_names, slot_names;
    Map stated; // The variables whose storage the text has given so far.
    VECTOR(const Handler *) handlers;
    VECTOR(const InlineSite *) sites;
    const Instruction *wanted; // For describe_place.
    const char *wanted_text;
    Listing *listing; // For list_function, where `text` is this listing's line.
    LastingNames *lasting_names;
} Printer;

static void put(Printer *printer, const char *text) { buffer_print(printer->text, text); }

static void put_label(Printer *printer, LabelKind kind, const void *entity) {
    print_label(printer->text, printer->labels, kind, entity);
}

static void put_method(Printer *printer, const Method *method, bool is_virtual) {
    size_t start = printer->text->size;
    put_label(printer, LABEL_METHOD, method);
    if (printer->listing && method) listing_mention_method(printer->listing, start, method, is_virtual);
}

static void end_line(Printer *printer, LineKind kind) {
    if (printer->listing)
        listing_end_line(printer->listing, kind);
    else
        put(printer, "\n");
}

// Names.

static const char *known_name(const Printer *printer, const void *thing) {
    return thing ? map_get(&printer->names, (uintptr_t)thing) : "?";
}

static const char *remember_name(Printer *printer, const void *thing, char *name) {
    map_put(printer->arena, &printer->names, (uintptr_t)thing, name);
    return name;
}

// Makes a word of the name, and numbers it if it is taken or would be read as something else.
static char *unique_name(Arena *arena, BytesMap *taken, const char *name, char numbered_prefix) {
    char *word = arena_format(arena, "%s%s", word_length(name) ? "" : "_", name);
    for (size_t length = word_length(word); word[length]; length = word_length(word)) word[length] = '_';
    uint32_t count = count_name_use(arena, taken, word);
    bool is_special = numbered_prefix && (is_numbered_name(word, numbered_prefix) || is_reserved_word(word));
    return count > 1 || is_special ? arena_format(arena, "%s.%u", word, count) : word;
}

const char *lasting_name(LastingNames *names, const Location *variable) {
    if (!variable->name) return arena_format(names->arena, "t%u", variable->id);
    // The name is in the key, because a pass may rename a variable or give its id to another.
    uint64_t key = hash_combine(hash_bytes(variable->name, strlen(variable->name)), variable->id);
    char *name = map_get(&names->by_id, key);
    if (name) return name;
    name = unique_name(names->arena, &names->use_counts, variable->name, 't');
    map_put(names->arena, &names->by_id, key, name);
    return name;
}

static const char *variable_name(Printer *printer, const Location *variable) {
    const char *known = known_name(printer, variable);
    if (known) return known;
    if (!variable->name) return remember_name(printer, variable, arena_format(printer->arena, "t%u", variable->id));
    if (printer->lasting_names) return lasting_name(printer->lasting_names, variable);
    return remember_name(printer, variable, unique_name(printer->arena, &printer->variable_names, variable->name, 't'));
}

static const char *block_name(Printer *printer, const Block *block) {
    const char *known = known_name(printer, block);
    if (known) return known;
    if (!block->name) return remember_name(printer, block, arena_format(printer->arena, "b%u", block->id));
    return remember_name(printer, block, unique_name(printer->arena, &printer->block_names, block->name, 'b'));
}

static const char *slot_name(Printer *printer, const Slot *slot) {
    const char *known = known_name(printer, slot);
    if (known) return known;
    const char *name = slot->name ? slot->name : arena_format(printer->arena, "s%u", slot->id);
    return remember_name(printer, slot, unique_name(printer->arena, &printer->slot_names, name, 0));
}

static const char *handler_name(Printer *printer, const Handler *handler) {
    const char *known = known_name(printer, handler);
    if (known) return known;
    PUSH(printer->arena, &printer->handlers, handler);
    return remember_name(printer, handler, arena_format(printer->arena, "h%u", printer->handlers.count));
}

static const char *site_name(Printer *printer, const InlineSite *site) {
    const char *known = known_name(printer, site);
    if (known) return known;
    PUSH(printer->arena, &printer->sites, site);
    return remember_name(printer, site, arena_format(printer->arena, "site%u", printer->sites.count));
}

// Locations.

static void put_variable(Printer *printer, const Location *variable) {
    if (printer->listing)
        listing_mention(printer->listing, variable_name(printer, variable), (int32_t)variable->id, variable->name);
    else
        put(printer, variable_name(printer, variable));
}

static void put_slot(Printer *printer, const Slot *slot) {
    const char *name = arena_format(printer->arena, "$%s", slot_name(printer, slot));
    if (printer->listing && slot)
        listing_mention(printer->listing, name, NO_VARIABLE, slot->name ? slot->name : name);
    else
        put(printer, name);
}

static bool is_stated(const Printer *printer, const Location *location) {
    return location && (!location_is_variable(location) || map_get(&printer->stated, (uintptr_t)location));
}

static void print_annotation(Printer *printer, Annotation annotation) {
    bool needs_storage = !annotation.type || annotation.type->storage != annotation.storage;
    if (needs_storage) put(printer, annotation.storage < STORAGE_COUNT ? storage_name(annotation.storage) : "?");
    if (!annotation.type) return;
    if (needs_storage) put(printer, "(");
    put_label(printer, LABEL_TYPE, annotation.type);
    if (needs_storage) put(printer, ")");
}

static void print_annotation_unless(Printer *printer, const Location *location, Annotation implied) {
    if (annotations_equal(annotation_of(location), implied)) return;
    put(printer, ":");
    print_annotation(printer, annotation_of(location));
}

static void print_integer(Printer *printer, const Location *integer) {
    bool is_null = integer->storage == STORAGE_REF && !integer->integer;
    if (is_null)
        put(printer, "null");
    else
        buffer_format(printer->text, "%" PRId64 "%s", integer->integer, integer->storage == STORAGE_I4 ? "" : "L");
    Storage implied = is_null ? STORAGE_REF : integer->storage == STORAGE_I4 ? STORAGE_I4 : STORAGE_I8;
    print_annotation_unless(printer, integer, (Annotation){implied, NULL});
}

// With the fewest digits that give the same bits.
static void print_float(Printer *printer, const Location *number) {
    enum { MOST_DIGITS = 17 };
    double value = location_float(number);
    bool is_single = number->storage == STORAGE_R4;
    if (!isfinite(value) || storage_is_vector(number->storage)) {
        buffer_format(printer->text, "%s(0x%" PRIx64 ")", storage_name(number->storage), (uint64_t)number->integer);
        return;
    }
    char digits[MOST_DIGITS * 2];
    for (int count = is_single ? 6 : 15; count <= MOST_DIGITS; count++) {
        snprintf(digits, sizeof digits, "%.*g", count, value);
        if ((is_single ? strtof(digits, NULL) : strtod(digits, NULL)) == value) break;
    }
    buffer_format(printer->text, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", is_single ? "f" : "");
}

static void print_displacement(Printer *printer, int64_t bytes) {
    if (bytes) buffer_format(printer->text, "%+" PRId64, bytes);
}

static void print_symbol(Printer *printer, const Location *constant) {
    if (constant->kind == LOCATION_TYPE || constant->kind == LOCATION_FUNCTION) {
        bool is_type = constant->kind == LOCATION_TYPE;
        put(printer, is_type ? "typeof(" : "code(");
        if (is_type)
            put_label(printer, LABEL_TYPE, constant->handle);
        else
            put_method(printer, constant->method, false);
        put(printer, ")");
    } else if (constant->kind == LOCATION_DATA) {
        if (constant->offset || !data_is_string_literal(constant->data)) put(printer, "&@");
        put_label(printer, LABEL_DATA, constant->data);
        print_displacement(printer, constant->offset);
    } else {
        put(printer, "&");
        put_slot(printer, constant->slot);
        print_displacement(printer, constant->offset);
    }
    print_annotation_unless(printer, constant, implied_annotation(constant, NULL));
}

static void print_value(Printer *printer, const Location *value) {
    if (!value || !location_is_value(value))
        put(printer, "?");
    else if (location_is_variable(value))
        put_variable(printer, value);
    else if (value->kind == LOCATION_INTEGER)
        print_integer(printer, value);
    else if (value->kind == LOCATION_FLOAT)
        print_float(printer, value);
    else
        print_symbol(printer, value);
}

static void print_address_part(Printer *printer, const Location *value, bool is_index) {
    bool is_number = value && value->kind == LOCATION_INTEGER && is_index &&
                     (value->storage == STORAGE_I4 || value->storage == STORAGE_I8);
    bool is_bare = !value || location_is_variable(value) || is_number;
    if (!is_bare) put(printer, "(");
    print_value(printer, value);
    if (!is_bare) put(printer, ")");
}

static void print_index(Printer *printer, const Location *memory, bool shows_scale) {
    if (memory->index) print_address_part(printer, memory->index, true);
    if (shows_scale) buffer_format(printer->text, "*%u", memory->scale);
}

static void print_subscript(Printer *printer, const Location *memory) {
    if (!memory->index) return;
    put(printer, "[");
    print_index(printer, memory, true);
    put(printer, "]");
}

// A static field is named by its data.
static const Field *shown_field(const Location *memory) {
    return memory->field && !memory->field->data ? memory->field : NULL;
}

static void print_field(Printer *printer, const Field *field) {
    if (!field) return;
    put(printer, ".");
    put_label(printer, LABEL_FIELD, field);
}

static void print_static_start(Printer *printer, const Location *memory) {
    put(printer, "@");
    if (shown_field(memory) && !data_is_string_literal(memory->data)) // The label must not run on into the field's.
        print_quoted(printer->text, label_of(printer->labels, LABEL_DATA, memory->data), '\'');
    else
        put_label(printer, LABEL_DATA, memory->data);
}

static bool is_character_of_string(const Location *memory) {
    return memory->kind == LOCATION_ELEMENT && memory->storage == STORAGE_U2 && memory->offset == STRING_DATA_OFFSET;
}

// `offset` is what the field, if one is shown, leaves unsaid.
static void print_memory_address(Printer *printer, const Location *memory, const Type *base_type, int64_t offset) {
    switch (memory->kind) {
    case LOCATION_SLOT:
        put_slot(printer, memory->slot);
        print_subscript(printer, memory);
        break;
    case LOCATION_STATIC:
        print_static_start(printer, memory);
        print_subscript(printer, memory);
        break;
    case LOCATION_INDIRECT:
        put(printer, "[");
        print_address_part(printer, memory->base, false);
        if (memory->index) put(printer, "+");
        print_index(printer, memory, memory->index);
        print_displacement(printer, offset);
        put(printer, "]");
        offset = 0;
        break;
    case LOCATION_LENGTH:
        print_address_part(printer, memory->base, false);
        put(printer, ".length");
        return;
    case LOCATION_ELEMENT:
    case LOCATION_ELEMENT_ADDRESS:
        print_address_part(printer, memory->base, false);
        put(printer, "[");
        print_index(printer, memory, memory->scale != implied_scale(memory, base_type));
        put(printer, "]");
        offset -= is_character_of_string(memory) ? STRING_DATA_OFFSET : VECTOR_DATA_OFFSET;
        break;
    default:
        print_address_part(printer, memory->base, false);
        put(printer, ".");
        put_label(printer, LABEL_FIELD, memory->field);
        print_subscript(printer, memory);
        print_displacement(printer, offset);
        return;
    }
    print_field(printer, shown_field(memory));
    print_displacement(printer, offset);
}

static void print_location(Printer *printer, const Location *location) {
    if (!location || location_is_value(location)) {
        print_value(printer, location);
        return;
    }
    if (location->is_volatile) put(printer, "volatile ");
    if (!location_is_memory(location)) put(printer, "&");
    const Type *base_type = is_stated(printer, location->base) ? annotation_of(location->base).type : NULL;
    const Field *field = shown_field(location);
    print_memory_address(printer, location, base_type, (int64_t)location->offset - (field ? field->offset : 0));
    if (is_character_of_string(location))
        put(printer, ":utf16");
    else
        print_annotation_unless(printer, location, implied_annotation(location, base_type));
}

// Instructions.

static void state_variable(Printer *printer, const Location *variable, Annotation implied) {
    put_variable(printer, variable);
    if (is_stated(printer, variable) || annotations_equal(annotation_of(variable), implied)) return;
    put(printer, ": ");
    print_annotation(printer, annotation_of(variable));
}

static void note_stated(Printer *printer, Location *variable) {
    if (variable) map_put(printer->arena, &printer->stated, (uintptr_t)variable, variable);
}

static void print_results(Printer *printer, const Instruction *instruction) {
    uint32_t known_count = 0;
    while (known_count < instruction->source_count && is_stated(printer, instruction->sources[known_count]))
        known_count++;
    Annotation implied = implied_result(instruction, known_count);
    for (uint32_t i = 0; i <= instruction->extra_result_count; i++) {
        const Location *result = i ? instruction->extra_results[i - 1] : instruction->destination;
        if (i) put(printer, ", ");
        if (result && location_is_variable(result))
            state_variable(printer, result, implied);
        else
            print_location(printer, result);
    }
    put(printer, " = ");
}

static void print_sources(Printer *printer, const Instruction *instruction, const char *opening) {
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        put(printer, i ? ", " : opening);
        if (instruction->op == OP_PHI)
            buffer_format(printer->text, "%s: ", block_name(printer, instruction->incoming[i]));
        print_location(printer, instruction->sources[i]);
    }
}

static void print_operation(Printer *printer, const Instruction *instruction) {
    put(printer, opcode_name(instruction->op));
    Detail detail = opcode_signature(instruction->op)->detail;
    if (detail != NO_DETAIL) put(printer, " ");
    if (detail == DETAIL_CONDITION) put(printer, condition_name(instruction->condition));
    if (detail == DETAIL_ACCESS) put(printer, storage_name(instruction->access));
    if (detail == DETAIL_TYPE) put_label(printer, LABEL_TYPE, instruction->type);
    if (detail == DETAIL_METHOD) {
        put_method(printer, instruction->method, instruction->op != OP_CALL);
        put(printer, "(");
        print_sources(printer, instruction, "");
        put(printer, ")");
    } else {
        print_sources(printer, instruction, detail == DETAIL_TYPE ? ", " : " ");
    }
}

static void print_position(Printer *printer, const char *opening, uint32_t cil_offset, const InlineSite *site) {
    buffer_format(printer->text, "%s%u", opening, cil_offset);
    if (site) buffer_format(printer->text, " in %s", site_name(printer, site));
}

static void print_instruction(Printer *printer, const Block *block, const Instruction *instruction) {
    if (instruction->destination) print_results(printer, instruction);
    if (instruction->op == OP_MOVE && instruction->destination && instruction->source_count == 1)
        print_location(printer, instruction->sources[0]);
    else
        print_operation(printer, instruction);
    if (instruction == block->last) {
        const char *opening = instruction->op == OP_JUMP ? " " : " -> ";
        FOR_EACH (successor, &block->successors)
            buffer_format(printer->text, "%s%s", successor_index ? ", " : opening, block_name(printer, successor));
    }
    if (instruction->is_tail_call) put(printer, " !tail");
    if (instruction->skips_barrier) put(printer, " !no_barrier");
    if (instruction->is_guarded && instruction->op != OP_CALL) put(printer, " !guarded");
    if (has_odds(instruction)) buffer_format(printer->text, " !odds %u", instruction->odds - 1U);
    if (printer->shows_positions && (instruction->cil_offset || instruction->site))
        print_position(printer, " !at ", instruction->cil_offset, instruction->site);
    note_stated(printer, instruction->destination);
    for (uint32_t i = 0; i < instruction->extra_result_count; i++) note_stated(printer, instruction->extra_results[i]);
}

static void list_block(Printer *printer, const Block *block) {
    listing_start_block(printer->listing, block_name(printer, block), block->is_cold);
    bool is_branch = block->last && block->last->op == OP_BRANCH;
    FOR_EACH (successor, &block->successors)
        listing_add_edge(printer->listing, block_name(printer, successor),
                         !is_branch        ? EDGE_PLAIN
                         : successor_index ? EDGE_FALSE
                                           : EDGE_TRUE);
    for (const Handler *handler = block->handler; handler; handler = handler->outer)
        listing_add_edge(printer->listing, block_name(printer, handler->entry), EDGE_EXCEPTION);
}

static void print_block(Printer *printer, const Block *block) {
    if (printer->listing) list_block(printer, block);
    buffer_format(printer->text, "%s:%s", block_name(printer, block), block->is_cold ? " cold" : "");
    if (block->handler) buffer_format(printer->text, " try %s", handler_name(printer, block->handler));
    if (printer->weights) buffer_format(printer->text, " ; weight %.3g", printer->weights[block->id]);
    end_line(printer, LINE_LABEL);
    FOR_EACH_INSTRUCTION (instruction, block) {
        put(printer, "    ");
        size_t start = printer->text->size;
        print_instruction(printer, block, instruction);
        if (instruction == printer->wanted)
            printer->wanted_text = arena_format(printer->arena, "%s", buffer_text(printer->text) + start);
        if (printer->listing)
            listing_end_instruction(printer->listing, instruction);
        else
            put(printer, "\n");
    }
}

// The function, and what it declares.

static void print_header(Printer *printer, const Function *function) {
    put(printer, "function ");
    put_label(printer, LABEL_METHOD, function->method);
    put(printer, "(");
    FOR_EACH (parameter, &function->parameters) {
        if (parameter_index) put(printer, ", ");
        state_variable(printer, parameter, (Annotation){STORAGE_VOID, NULL});
        note_stated(printer, parameter);
    }
    put(printer, ")");
    for (uint32_t i = 0; i < function->result_count && i < MOST_RESULTS; i++)
        buffer_format(printer->text, "%s%s", i ? ", " : " -> ", storage_name(function->results[i]));
    if (!function->is_ssa) put(printer, ": before_ssa");
    if (function->has_memory_operands) put(printer, function->is_ssa ? ": memory_operands" : ", memory_operands");
    if (printer->weights && function->method->runs)
        buffer_format(printer->text, " ; runs %u, %s", function->method->runs,
                      function->method->flags & METHOD_IS_MEASURED ? "measured" : "estimated");
    end_line(printer, LINE_DECLARATION);
}

static bool is_slot_printed(Printer *printer, const Slot *slot) {
    return slot->is_exposed || known_name(printer, slot);
}

static void print_slot(Printer *printer, const Slot *slot) {
    put(printer, "    slot ");
    put_slot(printer, slot);
    put(printer, ": ");
    bool has_size_of_type = slot->type && slot->size == slot->type->size && slot->alignment == slot->type->alignment;
    if (slot->type) put_label(printer, LABEL_TYPE, slot->type);
    if (!has_size_of_type)
        buffer_format(printer->text, "%s%u align %u", slot->type ? ", " : "", slot->size, slot->alignment);
    if (slot->is_exposed) put(printer, ", exposed");
    if (printer->shows_positions && slot->site) buffer_format(printer->text, ", in %s", site_name(printer, slot->site));
    end_line(printer, LINE_DECLARATION);
}

static void print_handler(Printer *printer, const Handler *handler) {
    buffer_format(printer->text, "    handler %s: ", handler_name(printer, handler));
    if (handler->kind == HANDLER_CATCH) {
        put(printer, "catch ");
        put_label(printer, LABEL_TYPE, handler->caught);
    } else if (handler->kind == HANDLER_FILTER) {
        put(printer, "filter ");
        put_method(printer, handler->filter, false);
        if (handler->shared) buffer_format(printer->text, "($%s)", slot_name(printer, handler->shared));
    } else {
        put(printer, "cleanup");
    }
    buffer_format(printer->text, " -> %s", block_name(printer, handler->entry));
    if (handler->outer) buffer_format(printer->text, ", then %s", handler_name(printer, handler->outer));
    end_line(printer, LINE_DECLARATION);
}

static void print_site(Printer *printer, const InlineSite *site) {
    buffer_format(printer->text, "    site %s: ", site_name(printer, site));
    put_label(printer, LABEL_METHOD, site->method);
    print_position(printer, " at ", site->cil_offset, site->caller);
    put(printer, "\n");
}

// The blocks are printed first and placed last, so that only what they mention is declared.
static void print_whole(Printer *printer, const Function *function) {
    Buffer *text = printer->text;
    print_header(printer, function);
    FOR_EACH (block, &function->blocks) block_name(printer, block);
    Buffer rest = {.arena = printer->arena};
    Buffer blocks = {.arena = printer->arena};
    printer->text = &blocks;
    FOR_EACH (block, &function->blocks) print_block(printer, block);
    printer->text = &rest;
    FOR_EACH (handler, &printer->handlers) print_handler(printer, handler);
    // No instruction may be left of the inlined call that a slot belongs to.
    FOR_EACH (slot, &function->slots)
        if (printer->shows_positions && slot->site && is_slot_printed(printer, slot)) site_name(printer, slot->site);
    FOR_EACH (site, &printer->sites) print_site(printer, site);
    printer->text = text;
    FOR_EACH (slot, &function->slots)
        if (is_slot_printed(printer, slot)) print_slot(printer, slot);
    buffer_append(text, rest.bytes, rest.size);
    buffer_append(text, blocks.bytes, blocks.size);
}

void print_function(Buffer *text, const Function *function, Arena *scratch) {
    Labels labels = {.arena = scratch};
    print_whole(&(Printer){.text = text, .labels = &labels, .arena = scratch}, function);
}

void list_function(Listing *listing, const Function *function, LastingNames *names, Arena *scratch) {
    Labels labels = {.arena = scratch};
    Printer printer = {
        .text = &listing->text, .labels = &labels, .arena = scratch, .listing = listing, .lasting_names = names};
    if (listing->shows_weights) printer.weights = weigh_function(function, scratch);
    print_header(&printer, function);
    FOR_EACH (block, &function->blocks) block_name(&printer, block);
    FOR_EACH (block, &function->blocks) print_block(&printer, block);
    uint32_t blocks_end = listing->lines.count;
    FOR_EACH (slot, &function->slots)
        if (is_slot_printed(&printer, slot)) print_slot(&printer, slot);
    FOR_EACH (handler, &printer.handlers) print_handler(&printer, handler);

    // The declarations move up, to follow the header.
    Line *lines = listing->lines.items;
    uint32_t count = listing->lines.count - blocks_end;
    const Line *declarations = arena_copy(scratch, lines + blocks_end, count * sizeof(Line));
    memmove(lines + 1 + count, lines + 1, (blocks_end - 1) * sizeof(Line));
    if (count) memcpy(lines + 1, declarations, count * sizeof(Line));
    FOR_EACH (block, &listing->blocks) listing->blocks.items[block_index].first_line = block.first_line + count;
}

void print_function_in_module(Buffer *text, const Function *function, Labels *labels, bool shows_positions) {
    Arena scratch = {0};
    Printer printer = {.text = text, .labels = labels, .arena = &scratch, .shows_positions = shows_positions};
    print_whole(&printer, function);
    arena_free(&scratch);
}

const char *describe_place(const Function *function, const Block *block, const Instruction *instruction,
                           Arena *scratch) {
    Buffer text = {.arena = scratch};
    Labels labels = {.arena = scratch};
    Printer printer = {.text = &text, .labels = &labels, .arena = scratch, .wanted = instruction};
    print_whole(&printer, function);
    const char *name = block_name(&printer, block);
    return printer.wanted_text ? arena_format(scratch, "%s, `%s`", name, printer.wanted_text) : name;
}
