// From labels to the types, methods, fields and data that they name.
#include <string.h>

#include "ir/text/parser.h"

static const char *const nouns[LABEL_KIND_COUNT] = {"type", "method", "field", "data"};

static void *new_entity(Parser *parser, LabelKind kind, const char *name) {
    Program *program = parser->program;
    if (kind == LABEL_METHOD) return program_add_method(program, NULL, name);
    if (kind == LABEL_DATA) return program_add_data(program, name, 0, 0);
    if (kind == LABEL_TYPE) {
        Type *type = program_add_type(program, TYPE_CLASS, STORAGE_VOID);
        type->name = name;
        return type;
    }
    Field *field = NEW(&program->arena, Field);
    field->name = name;
    PUSH(&parser->scratch, &parser->fields, field);
    return field;
}

void note_place(Parser *parser, const void *thing) {
    map_put(&parser->scratch, &parser->places, (uintptr_t)thing, (void *)parser->scanner.token);
}

void *add_entity(Parser *parser, LabelKind kind, const char *label) {
    void *entity =
        new_entity(parser, kind, arena_format(&parser->program->arena, "%.*s", (int)strcspn(label, "#"), label));
    string_map_put(&parser->scratch, &parser->entities[kind], label, entity);
    note_place(parser, entity);
    return entity;
}

void entity_error(Parser *parser, const void *entity, const char *cause) {
    const char *place = map_get(&parser->places, (uintptr_t)entity);
    if (place) parser->scanner.token = place;
    scanner_error(&parser->scanner, "%s", cause);
}

const char *scan_entity_label(Parser *parser, LabelKind kind) {
    static const char *const phrases[LABEL_KIND_COUNT] = {"a type", "a method", "a field", "the name of data"};
    return scan_label(&parser->scanner, kind == LABEL_FIELD ? field_label_length : label_length, phrases[kind]);
}

void *find_entity(Parser *parser, LabelKind kind, const char *label) {
    void *entity = string_map_get(&parser->entities[kind], label);
    if (entity) return entity;
    if (!parser->is_complete && kind == LABEL_METHOD) return add_entity(parser, kind, label);
    if (!parser->is_complete && kind == LABEL_TYPE) entity = add_implied_type(parser, label);
    if (entity) return entity;
    scanner_error(&parser->scanner, "the %s `%s` is not declared", nouns[kind], label);
    return add_entity(parser, kind, label);
}

Data *scan_string_literal(Parser *parser) {
    Buffer text = scan_utf16(&parser->scanner);
    if (!parser->program->string_type) scanner_error(&parser->scanner, "the program has no string type");
    Data *string = program_string(parser->program, buffer_text(&text), (uint32_t)(text.size / 2));
    string->is_reached = true;
    return string;
}

void *scan_entity(Parser *parser, LabelKind kind) {
    if (kind == LABEL_DATA && scanner_peek(&parser->scanner) == '"') return scan_string_literal(parser);
    return find_entity(parser, kind, scan_entity_label(parser, kind));
}

Storage scan_storage(Parser *parser) {
    for (Storage storage = 0; storage < STORAGE_COUNT; storage++)
        if (accept_word(&parser->scanner, storage_name(storage))) return storage;
    scanner_expected(&parser->scanner, "a storage, such as i4");
    return STORAGE_I4;
}
