// Operands, and the names within a function.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ir/evaluate.h"
#include "ir/text/parse-function.h"

// The name without the number that keeps it apart from others. Null for one that is just a number.
static const char *given_name(Arena *arena, const char *text, char numbered_prefix) {
    return is_numbered_name(text, numbered_prefix) ? NULL : arena_format(arena, "%.*s", (int)word_length(text), text);
}

static void *new_thing(Function *function, NameKind kind, const char *text) {
    Arena *names = &function->program->arena;
    switch (kind) {
    case NAME_VARIABLE:
        return new_location(function, (Location){.kind = LOCATION_LOCAL, .name = given_name(names, text, 't')});
    case NAME_BLOCK: return arena_copy(&function->arena, &(Block){.name = given_name(names, text, 'b')}, sizeof(Block));
    case NAME_HANDLER: return NEW(&function->arena, Handler);
    case NAME_SITE: return NEW(&function->arena, InlineSite);
    default: break;
    }
    Slot *slot = new_slot(function, NULL, 0, 1);
    slot->name = given_name(names, text, 0);
    return slot;
}

Name *find_local_name(FunctionParser *parser, NameKind kind, const char *text) {
    Name *name = string_map_get(&parser->by_text[kind], text);
    if (name) return name;
    if (kind <= NAME_BLOCK && is_reserved_word(text)) scanner_error(parser->scanner, "`%s` is a reserved word", text);
    name = NEW(parser->scratch, Name);
    *name = (Name){kind, text, parser->scanner->token, false, new_thing(parser->function, kind, text)};
    string_map_put(parser->scratch, &parser->by_text[kind], text, name);
    PUSH(parser->scratch, &parser->names, name);
    return name;
}

Name *scan_local_name(FunctionParser *parser, NameKind kind) {
    static const char *const phrases[NAME_KIND_COUNT] = {"an operand", "a block", "a slot", "a handler", "a site"};
    return find_local_name(parser, kind, scan_name(parser->scanner, local_name_length, phrases[kind]));
}

Slot *scan_slot(FunctionParser *parser) {
    Name *name = scan_local_name(parser, NAME_SLOT);
    if (!name->is_defined) scanner_error(parser->scanner, "the slot `$%s` is not declared above", name->text);
    return name->thing;
}

Annotation scan_annotation(FunctionParser *parser) {
    Scanner *scanner = parser->scanner;
    bool is_quoted = scanner_peek(scanner) == '\'';
    const char *label = scan_label(scanner, label_length, "a storage or a type");
    Storage storage = is_quoted ? STORAGE_COUNT : storage_named(label);
    if (storage == STORAGE_COUNT) {
        Type *type = find_entity(parser->module, LABEL_TYPE, label);
        return make_annotation(type->storage, type);
    }
    if (!accept_symbol(scanner, "(")) return make_annotation(storage, NULL);
    Type *type = scan_entity(parser->module, LABEL_TYPE);
    scan_symbol(scanner, ")");
    return make_annotation(storage, type);
}

static Location *annotate(FunctionParser *parser, Location *location, Annotation implied) {
    Annotation annotation = accept_symbol(parser->scanner, ":") ? scan_annotation(parser) : implied;
    if (annotation.storage == STORAGE_VOID) scanner_error(parser->scanner, "the access needs a storage, such as `:i4`");
    location->storage = annotation.storage;
    location->type = annotation.type;
    return location;
}

static Location *float_with_bits(FunctionParser *parser, Storage storage, int64_t bits) {
    return new_location(parser->function, (Location){.kind = LOCATION_FLOAT, .storage = storage, .integer = bits});
}

static Location *scan_float(FunctionParser *parser) {
    const char *start = parser->scanner->next;
    char *end;
    double value = strtod(start, &end);
    bool is_single = *end == 'f';
    parser->scanner->next = end + is_single;
    return new_float(parser->function, is_single ? STORAGE_R4 : STORAGE_R8, is_single ? strtof(start, NULL) : value);
}

static Location *scan_number(FunctionParser *parser) {
    Scanner *scanner = parser->scanner;
    const char *digits = scanner->next + (*scanner->next == '-');
    char after = digits[strspn(digits, "0123456789")];
    if (isdigit((unsigned char)*digits) && (after == '.' || after == 'e')) return scan_float(parser);
    int64_t value = scan_integer(scanner);
    bool is_long = accept_symbol(scanner, "L");
    if (!is_long && (value < INT32_MIN || value > UINT32_MAX))
        scanner_error(scanner, "the number does not fit in an i4; an i8 ends with L");
    Storage storage = is_long ? STORAGE_I8 : STORAGE_I4;
    return annotate(parser, new_integer(parser->function, storage, value), (Annotation){storage, NULL});
}

static int32_t checked_offset(FunctionParser *parser, int64_t offset) {
    if (offset != (int32_t)offset) scanner_error(parser->scanner, "the offset does not fit in 32 bits");
    return (int32_t)offset;
}

// Null if the text has no address that is a constant.
static Location *accept_symbolic_constant(FunctionParser *parser) {
    Scanner *scanner = parser->scanner;
    Function *function = parser->function;
    Location *constant = NULL;
    if (accept_symbol(scanner, "typeof("))
        constant = new_type_handle(function, scan_entity(parser->module, LABEL_TYPE));
    else if (accept_symbol(scanner, "code("))
        constant = new_function_address(function, scan_entity(parser->module, LABEL_METHOD));
    if (constant) {
        scan_symbol(scanner, ")");
        return constant;
    }
    if (accept_symbol(scanner, "&$"))
        constant = new_slot_address(function, scan_slot(parser), 0);
    else if (scanner_peek(scanner) == '"' || accept_symbol(scanner, "&@"))
        constant = new_data_address(function, scan_entity(parser->module, LABEL_DATA), 0);
    if (constant) constant->offset = checked_offset(parser, accept_displacement(scanner));
    return constant;
}

static Location *scan_value(FunctionParser *parser) {
    Scanner *scanner = parser->scanner;
    char next = scanner_peek(scanner);
    if (next == '-' || isdigit((unsigned char)next)) return scan_number(parser);
    if (accept_word(scanner, "null"))
        return annotate(parser, new_integer(parser->function, STORAGE_REF, 0), (Annotation){STORAGE_REF, NULL});
    static const char *const openings[] = {
        [STORAGE_R4] = "r4(", [STORAGE_R8] = "r8(", [STORAGE_V16] = "v16(", [STORAGE_V32] = "v32("};
    for (Storage storage = STORAGE_R4; storage < COUNT_OF(openings); storage++) {
        if (!accept_symbol(scanner, openings[storage])) continue;
        int64_t bits = storage == STORAGE_R4 ? scan_integer_within(scanner, 0, UINT32_MAX) : scan_integer(scanner);
        scan_symbol(scanner, ")");
        return float_with_bits(parser, storage, bits);
    }
    Location *constant = accept_symbolic_constant(parser);
    if (constant) return annotate(parser, constant, implied_annotation(constant, NULL));
    return scan_local_name(parser, NAME_VARIABLE)->thing;
}

static Location *scan_address_part(FunctionParser *parser) {
    bool has_parentheses = accept_symbol(parser->scanner, "(");
    Location *value = scan_value(parser);
    if (has_parentheses) scan_symbol(parser->scanner, ")");
    return value;
}

static uint32_t scan_scale(FunctionParser *parser) {
    return (uint32_t)scan_integer_within(parser->scanner, 1, UINT32_MAX);
}

static void scan_scaled_index(FunctionParser *parser, Location *memory) {
    memory->index = scan_address_part(parser);
    memory->scale = accept_symbol(parser->scanner, "*") ? scan_scale(parser) : 1;
}

static void accept_subscript(FunctionParser *parser, Location *memory) {
    if (!accept_symbol(parser->scanner, "[")) return;
    scan_scaled_index(parser, memory);
    scan_symbol(parser->scanner, "]");
}

static void accept_field(FunctionParser *parser, Location *memory) {
    if (accept_symbol(parser->scanner, ".")) memory->field = scan_entity(parser->module, LABEL_FIELD);
}

// In `[p+8]` the number is an offset, and in `[p+8*4]` an index.
static bool accept_plus_before_index(Scanner *scanner) {
    if (scanner_peek(scanner) != '+') return false;
    const char *term = scanner->next + 1 + strspn(scanner->next + 1, " ");
    size_t number_length = strspn(term, "-0123456789");
    bool is_offset = number_length && term[number_length] != '*' && term[number_length] != 'L';
    return !is_offset && accept_symbol(scanner, "+");
}

// Each of these two returns the part of the offset that it has seen.
static int64_t scan_indirect(FunctionParser *parser, Location *memory) {
    memory->kind = LOCATION_INDIRECT;
    memory->base = scan_address_part(parser);
    if (accept_plus_before_index(parser->scanner)) scan_scaled_index(parser, memory);
    int64_t offset = accept_displacement(parser->scanner);
    scan_symbol(parser->scanner, "]");
    accept_field(parser, memory);
    return offset;
}

static int64_t scan_object_part(FunctionParser *parser, Location *memory, bool is_address) {
    Scanner *scanner = parser->scanner;
    if (accept_symbol(scanner, "[")) {
        memory->kind = is_address ? LOCATION_ELEMENT_ADDRESS : LOCATION_ELEMENT;
        if (!strchr("*]", scanner_peek(scanner))) memory->index = scan_address_part(parser);
        if (accept_symbol(scanner, "*")) memory->scale = scan_scale(parser);
        scan_symbol(scanner, "]");
        accept_field(parser, memory);
        return VECTOR_DATA_OFFSET;
    }
    scan_symbol(scanner, ".");
    if (!is_address && field_label_length(scanner->next) == strlen("length") && accept_word(scanner, "length")) {
        memory->kind = LOCATION_LENGTH;
        return LENGTH_OFFSET;
    }
    memory->kind = is_address ? LOCATION_FIELD_ADDRESS : LOCATION_FIELD;
    memory->field = scan_entity(parser->module, LABEL_FIELD);
    accept_subscript(parser, memory);
    return 0;
}

static Location *finish_memory(FunctionParser *parser, Location *memory, int64_t offset) {
    Scanner *scanner = parser->scanner;
    const Type *base_type = memory->base ? memory->base->type : NULL;
    offset += accept_displacement(scanner) + (memory->field ? memory->field->offset : 0);
    if (memory->kind == LOCATION_ELEMENT && accept_symbol(scanner, ":utf16")) {
        memory->storage = STORAGE_U2;
        offset += STRING_DATA_OFFSET - VECTOR_DATA_OFFSET;
    } else {
        annotate(parser, memory, implied_annotation(memory, base_type));
    }
    memory->offset = checked_offset(parser, offset);
    if (memory->kind == LOCATION_STATIC && !memory->field) memory->field = memory->data->field;
    if ((memory->kind == LOCATION_ELEMENT || memory->kind == LOCATION_ELEMENT_ADDRESS) && !memory->scale) {
        memory->scale = implied_scale(memory, base_type);
        if (!memory->scale) scanner_error(scanner, "the element needs a scale, as in `a[i*4]`");
    }
    return memory;
}

Location *scan_location(FunctionParser *parser) {
    Scanner *scanner = parser->scanner;
    Location memory = {.is_volatile = accept_word(scanner, "volatile")};
    int64_t offset = 0;
    char next = scanner_peek(scanner);
    if (accept_symbol(scanner, "[")) {
        offset = scan_indirect(parser, &memory);
    } else if (accept_symbol(scanner, "$") || accept_symbol(scanner, "@")) {
        memory.kind = next == '$' ? LOCATION_SLOT : LOCATION_STATIC;
        if (next == '$') memory.slot = scan_slot(parser);
        if (next == '@') memory.data = scan_entity(parser->module, LABEL_DATA);
        accept_subscript(parser, &memory);
        accept_field(parser, &memory);
    } else {
        bool is_address = next == '&' && scanner->next[1] != '$' && scanner->next[1] != '@';
        scanner->next += is_address;
        memory.base = scan_address_part(parser);
        if (!is_address && !memory.is_volatile && !strchr(".[", scanner_peek(scanner))) return memory.base;
        offset = scan_object_part(parser, &memory, is_address);
    }
    return finish_memory(parser, new_location(parser->function, memory), offset);
}
