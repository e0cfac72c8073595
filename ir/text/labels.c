#include "ir/text/labels.h"

#include <string.h>

#include "ir/display-name.h"
#include "ir/text/syntax.h"

uint32_t count_name_use(Arena *arena, BytesMap *use_counts, const char *name) {
    uint32_t *count = string_map_get(use_counts, name);
    if (!count) {
        count = NEW(arena, uint32_t);
        string_map_put(arena, use_counts, name, count);
    }
    return ++*count;
}

static const char *method_label(Arena *arena, const Method *method) {
    Method bare = displayed_method(arena, method);
    bare.parameters.count = 0;
    bare.role = NULL;
    Buffer text = {.arena = arena};
    method_print_name(&text, &bare);
    text.size -= strlen("()");
    text.bytes[text.size] = 0;
    if (method->role) buffer_format(&text, "/%s", method->role);
    return buffer_text(&text);
}

static const char *plain_name(Arena *arena, LabelKind kind, const void *entity) {
    if (kind == LABEL_TYPE) return type_name(arena, entity);
    if (kind == LABEL_METHOD) return method_label(arena, entity);
    const char *name = kind == LABEL_FIELD ? ((const Field *)entity)->name : ((const Data *)entity)->name;
    return name ? name : "unnamed";
}

static const char *type_identity(Arena *arena, const Type *type) {
    return type ? arena_format(arena, "%s, %s", type_name(arena, type), type->assembly ? type->assembly : "") : "";
}

// What tells the entity from all others, in any program. Null for data that is no static field.
static const char *identity_of(Arena *arena, LabelKind kind, const void *entity) {
    if (kind == LABEL_TYPE) return type_identity(arena, entity);
    if (kind == LABEL_METHOD) {
        const Method *method = entity;
        return arena_format(arena, "%s: %s", method_name(arena, method), type_identity(arena, method->result));
    }
    const Field *field = kind == LABEL_FIELD ? entity : ((const Data *)entity)->field;
    return field ? arena_format(arena, "%u %s of %s", kind, field->name, type_identity(arena, field->owner)) : NULL;
}

const char *known_label(Labels *labels, LabelKind kind, const void *entity) {
    char *label = map_get(&labels->by_address, (uintptr_t)entity);
    const char *identity = !label && labels->joins_programs ? identity_of(labels->arena, kind, entity) : NULL;
    if (identity && (label = string_map_get(&labels->by_identity, identity)))
        map_put(labels->arena, &labels->by_address, (uintptr_t)entity, label);
    return label;
}

const char *label_of(Labels *labels, LabelKind kind, const void *entity) {
    const char *known = known_label(labels, kind, entity);
    if (known) return known;
    const char *name = plain_name(labels->arena, kind, entity);
    uint32_t count = count_name_use(labels->arena, &labels->use_counts[kind], name);
    // A name with a # of its own always gets a number, so that it cannot pass for another's label.
    bool needs_number = count > 1 || strchr(name, '#');
    char *label = arena_format(labels->arena, "%s", name);
    if (needs_number) label = arena_format(labels->arena, "%s#%u", name, count);
    map_put(labels->arena, &labels->by_address, (uintptr_t)entity, label);
    const char *identity = labels->joins_programs ? identity_of(labels->arena, kind, entity) : NULL;
    if (identity) string_map_put(labels->arena, &labels->by_identity, identity, label);
    PUSH(labels->arena, &labels->labelled[kind], entity);
    return label;
}

static void print_character(Buffer *text, uint8_t character, char quote) {
    if (character == '\n') {
        buffer_print(text, "\\n");
    } else if (character < ' ' || character == 0x7f) {
        buffer_format(text, "\\u%04x", character);
    } else {
        if (character == (uint8_t)quote || character == '\\') buffer_print(text, "\\");
        buffer_append(text, &character, 1);
    }
}

void print_quoted(Buffer *text, const char *contents, char quote) {
    buffer_append(text, &quote, 1);
    for (; *contents; contents++) print_character(text, (uint8_t)*contents, quote);
    buffer_append(text, &quote, 1);
}

bool data_is_string_literal(const Data *data) {
    return !data->name && data->type && data->type == data->type->program->string_type && data->bytes;
}

// All but ASCII is escaped, since a string may hold half of a surrogate pair.
void print_utf16(Buffer *text, const uint8_t *units, size_t length) {
    buffer_print(text, "\"");
    for (size_t i = 0; i < length; i++) {
        uint16_t unit;
        memcpy(&unit, units + 2 * i, sizeof unit);
        if (unit < 0x80)
            print_character(text, (uint8_t)unit, '"');
        else
            buffer_format(text, "\\u%04x", unit);
    }
    buffer_print(text, "\"");
}

static void print_string_literal(Buffer *text, const Data *string) {
    uint32_t length;
    memcpy(&length, string->bytes + LENGTH_OFFSET, sizeof length);
    print_utf16(text, string->bytes + STRING_DATA_OFFSET, length);
}

static bool needs_quotes(LabelKind kind, const char *label) {
    if (kind == LABEL_TYPE && (storage_named(label) != STORAGE_COUNT || strcmp(label, "utf16") == 0)) return true;
    if (kind == LABEL_FIELD && strcmp(label, "length") == 0) return true;
    return !*label || label[kind == LABEL_FIELD ? field_label_length(label) : label_length(label)];
}

void print_label(Buffer *text, Labels *labels, LabelKind kind, const void *entity) {
    if (!entity) {
        buffer_print(text, "?");
    } else if (kind == LABEL_DATA && data_is_string_literal(entity)) {
        print_string_literal(text, entity);
    } else {
        const char *label = label_of(labels, kind, entity);
        if (needs_quotes(kind, label))
            print_quoted(text, label, '\'');
        else
            buffer_print(text, label);
    }
}
