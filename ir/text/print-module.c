// The declarations of a whole program, or of what some of its functions need.
#include <inttypes.h>
#include <string.h>

#include "ir/text/attributes.h"
#include "ir/text/print.h"
#include "ir/text/syntax.h"

enum { WRAPPING_COLUMN = 100, BYTES_PER_ATTRIBUTE = 32 };

typedef struct ModulePrinter {
    Buffer *text;
    Labels *labels;
    bool is_excerpt;
    size_t line_start;
    bool has_attribute; // The current declaration has one already.
} ModulePrinter;

static void put(ModulePrinter *printer, const char *text) { buffer_print(printer->text, text); }

static void put_label(ModulePrinter *printer, LabelKind kind, const void *entity) {
    put(printer, " ");
    print_label(printer->text, printer->labels, kind, entity);
}

static void put_text(ModulePrinter *printer, const char *text) {
    put(printer, " ");
    print_quoted(printer->text, text, '"');
}

static void start_declaration(ModulePrinter *printer, const char *keyword) {
    printer->line_start = printer->text->size;
    printer->has_attribute = false;
    put(printer, keyword);
}

static bool is_line_full(const ModulePrinter *printer) {
    return printer->text->size - printer->line_start > WRAPPING_COLUMN;
}

// A label's own space follows, so `name` may be empty.
static void start_attribute(ModulePrinter *printer, const char *name) {
    put(printer, printer->has_attribute ? "," : ":");
    if (printer->has_attribute && is_line_full(printer)) {
        printer->line_start = printer->text->size;
        put(printer, "\n       ");
    }
    if (*name) buffer_format(printer->text, " %s", name);
    printer->has_attribute = true;
}

// A list that outgrows its line goes on under the same name.
static void continue_list(ModulePrinter *printer, const char *name, uint32_t index) {
    if (!index || is_line_full(printer)) start_attribute(printer, name);
}

static void print_list(ModulePrinter *printer, const Attribute *attribute, const void *member) {
    if (attribute->kind == ATTRIBUTE_TYPES) {
        bool is_pruned = printer->is_excerpt && strcmp(attribute->name, "implements") == 0;
        uint32_t count = 0;
        FOR_EACH (type, (const TypeList *)member) {
            if (is_pruned && !known_label(printer->labels, LABEL_TYPE, type)) continue;
            continue_list(printer, attribute->name, count++);
            put_label(printer, LABEL_TYPE, type);
        }
    } else if (attribute->kind == ATTRIBUTE_METHODS) {
        FOR_EACH (method, (const MethodList *)member) {
            continue_list(printer, attribute->name, method_index);
            put_label(printer, LABEL_METHOD, method);
        }
    } else {
        FOR_EACH (number, (const IndexList *)member) {
            continue_list(printer, attribute->name, number_index);
            buffer_format(printer->text, " %u", number);
        }
    }
}

static void print_scalar(ModulePrinter *printer, const Attribute *attribute, const void *member) {
    uint32_t value = 0;
    memcpy(&value, member, attribute->size);
    if (attribute->kind == ATTRIBUTE_FLAG) value &= attribute->mask;
    if (!value) return;
    start_attribute(printer, attribute->name);
    if (attribute->kind == ATTRIBUTE_NUMBER) buffer_format(printer->text, " %u", value);
    if (attribute->kind == ATTRIBUTE_CHOICE) buffer_format(printer->text, " %s", attribute->choices[value]);
}

static void print_reference(ModulePrinter *printer, const Attribute *attribute, const void *member, const char *label) {
    const void *target;
    memcpy(&target, member, sizeof target);
    if (!target || (strcmp(attribute->name, "name") == 0 && !strchr(label, '#') && strcmp(target, label) == 0)) return;
    start_attribute(printer, attribute->name);
    if (attribute->kind == ATTRIBUTE_TEXT)
        put_text(printer, target);
    else
        put_label(printer, attribute_label_kind(attribute), target);
}

// What concerns the rest of the program, or only the back end.
static bool is_beyond_excerpt(const Attribute *table, const Attribute *attribute, const void *entity) {
    static const char *const names[] = {"closed",     "assembly",       "exports",  "reached",    "constructed",
                                        "kept",       "initializer",    "depth",    "attributes", "trace_type",
                                        "trace_name", "trace_assembly", "blittable"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(attribute->name, names[i]) == 0) return true;
    return table == type_attributes && strcmp(attribute->name, "static_constructor") == 0 &&
           ((const Type *)entity)->startup->initialization == INITIALIZATION_DONE;
}

static void print_attributes(ModulePrinter *printer, const Attribute *table, const void *entity, const char *label) {
    for (const Attribute *attribute = table; attribute->name; attribute++) {
        const void *member = attribute_member(attribute, entity);
        if (printer->is_excerpt && is_beyond_excerpt(table, attribute, entity)) continue;
        if (attribute->kind >= ATTRIBUTE_TYPES)
            print_list(printer, attribute, member);
        else if (attribute->kind >= ATTRIBUTE_TEXT)
            print_reference(printer, attribute, member, label);
        else
            print_scalar(printer, attribute, member);
    }
}

static const char *declare(ModulePrinter *printer, const char *keyword, LabelKind kind, const void *entity) {
    start_declaration(printer, keyword);
    put_label(printer, kind, entity);
    return label_of(printer->labels, kind, entity);
}

static void print_field(ModulePrinter *printer, const Field *field, bool follows_owner) {
    const char *label = declare(printer, follows_owner ? "    field" : "field", LABEL_FIELD, field);
    start_attribute(printer, "");
    put_label(printer, LABEL_TYPE, field->type);
    if (!follows_owner && field->owner) {
        start_attribute(printer, "owner");
        put_label(printer, LABEL_TYPE, field->owner);
    }
    print_attributes(printer, field_attributes, field, label);
    put(printer, "\n");
}

static void print_type(ModulePrinter *printer, const Type *type) {
    print_attributes(printer, type_attributes, type, declare(printer, "type", LABEL_TYPE, type));
    for (uint32_t i = 0; type->variances && i < type->arguments.count; i++) {
        if (!i) start_attribute(printer, "variances");
        buffer_format(printer->text, " %s", variance_names[type->variances[i]]);
    }
    FOR_EACH (member, &type->enum_members) {
        if (printer->is_excerpt) break;
        start_attribute(printer, "member");
        put_text(printer, member.name);
        buffer_format(printer->text, " %" PRIu64, member.value);
    }
    FOR_EACH (part, &type->parts) {
        start_attribute(printer, "part");
        buffer_format(printer->text, " %u %s", part.offset, storage_name(part.storage));
        if (part.name) put_text(printer, part.name);
        if (part.type) put_label(printer, LABEL_TYPE, part.type);
    }
    put(printer, "\n");
}

static void print_method(ModulePrinter *printer, const Method *method) {
    print_attributes(printer, method_attributes, method, declare(printer, "method", LABEL_METHOD, method));
    put(printer, "\n");
}

static void print_program(ModulePrinter *printer, const Program *program) {
    start_declaration(printer, "program");
    start_attribute(printer, printer->is_excerpt ? "excerpt, complete" : "complete");
    print_attributes(printer, program_attributes, program, "");
    put(printer, "\n");
}

static void print_pointer(ModulePrinter *printer, const DataPointer *pointer) {
    start_attribute(printer, "pointer");
    buffer_format(printer->text, " %u %s", pointer->offset, pointer->data ? "&@" : pointer->type ? "typeof(" : "code(");
    if (pointer->data) print_label(printer->text, printer->labels, LABEL_DATA, pointer->data);
    if (pointer->type) print_label(printer->text, printer->labels, LABEL_TYPE, pointer->type);
    if (pointer->method) print_label(printer->text, printer->labels, LABEL_METHOD, pointer->method);
    if (!pointer->data) put(printer, ")");
    if (pointer->addend) buffer_format(printer->text, "%+d", pointer->addend);
}

static void print_data(ModulePrinter *printer, const Data *data) {
    print_attributes(printer, data_attributes, data, declare(printer, "data", LABEL_DATA, data));
    for (uint32_t i = 0; data->bytes && i < data->size; i++) {
        if (i % BYTES_PER_ATTRIBUTE == 0) start_attribute(printer, "bytes ");
        buffer_format(printer->text, "%02x", data->bytes[i]);
    }
    FOR_EACH (pointer, &data->pointers) print_pointer(printer, &pointer);
    put(printer, "\n");
}

static void print_selector(ModulePrinter *printer, const Selector *selector) {
    declare(printer, "selector", LABEL_METHOD, selector->method);
    FOR_EACH (target, &selector->targets) {
        start_attribute(printer, "for");
        put_label(printer, LABEL_TYPE, target.type);
        put(printer, " ->");
        put_label(printer, LABEL_METHOD, target.method);
    }
    put(printer, "\n");
}

static void print_members_and_code(ModulePrinter *printer, const Program *program) {
    FOR_EACH (method, &program->methods) print_method(printer, method);
    FOR_EACH (selector, &program->selectors) print_selector(printer, selector);
    FOR_EACH (data, &program->data)
        if (!data_is_string_literal(data)) print_data(printer, data);
    FOR_EACH (method, &program->methods) {
        if (!method->body) continue;
        put(printer, "\n");
        print_function_in_module(printer->text, method->body, printer->labels, true);
    }
}

void print_module(Buffer *text, const Program *program, Arena *scratch) {
    Labels labels = {.arena = scratch};
    ModulePrinter printer = {.text = text, .labels = &labels};
    FOR_EACH (type, &program->types) label_of(&labels, LABEL_TYPE, type);
    FOR_EACH (method, &program->methods) label_of(&labels, LABEL_METHOD, method);
    FOR_EACH (data, &program->data)
        if (!data_is_string_literal(data)) label_of(&labels, LABEL_DATA, data);

    put(&printer, IR_VERSION_LINE "\n");
    print_program(&printer, program);

    // Only the rest shows which fields are mentioned that no type lists. They must not come after a type.
    Buffer rest = {.arena = scratch};
    printer.text = &rest;
    FOR_EACH (type, &program->types) {
        print_type(&printer, type);
        FOR_EACH (field, &type->fields) print_field(&printer, field, true);
    }
    uint32_t listed_field_count = labels.labelled[LABEL_FIELD].count;
    print_members_and_code(&printer, program);
    printer.text = text;
    for (uint32_t i = listed_field_count; i < labels.labelled[LABEL_FIELD].count; i++)
        print_field(&printer, labels.labelled[LABEL_FIELD].items[i], false);
    buffer_append(text, rest.bytes, rest.size);
}

static void print_entity(ModulePrinter *printer, LabelKind kind, const void *entity) {
    switch (kind) {
    case LABEL_TYPE: print_type(printer, entity); break;
    case LABEL_METHOD: print_method(printer, entity); break;
    case LABEL_FIELD: print_field(printer, entity, false); break;
    default: print_data(printer, entity); break;
    }
}

// Prints each declaration to nowhere, so that what it mentions gets a label too.
static void label_all_that_is_needed(Labels *labels, const Program *program) {
    Buffer nowhere = {.arena = labels->arena};
    ModulePrinter printer = {.text = &nowhere, .labels = labels, .is_excerpt = true};
    print_program(&printer, program);
    uint32_t counts[LABEL_KIND_COUNT] = {0};
    for (LabelKind kind = 0; kind < LABEL_KIND_COUNT;) {
        nowhere.size = 0;
        bool has_more = counts[kind] < labels->labelled[kind].count;
        if (has_more) print_entity(&printer, kind, labels->labelled[kind].items[counts[kind]++]);
        kind = has_more ? 0 : kind + 1;
    }
}

static const char *label_of_owner(Labels *labels, const Field *field) {
    return field->owner ? label_of(labels, LABEL_TYPE, field->owner) : NULL;
}

void print_excerpt_declarations(Buffer *text, const Program *program, Labels *labels) {
    label_all_that_is_needed(labels, program);
    ModulePrinter printer = {.text = text, .labels = labels, .is_excerpt = true};
    print_program(&printer, program);
    FOR_EACH (field, &labels->labelled[LABEL_FIELD])
        if (!label_of_owner(labels, field)) print_field(&printer, field, false);
    FOR_EACH (type, &labels->labelled[LABEL_TYPE]) {
        print_type(&printer, type);
        const char *label = label_of(labels, LABEL_TYPE, type);
        FOR_EACH (field, &labels->labelled[LABEL_FIELD])
            if (label_of_owner(labels, field) == label) print_field(&printer, field, true);
    }
    FOR_EACH (method, &labels->labelled[LABEL_METHOD]) print_method(&printer, method);
    FOR_EACH (data, &labels->labelled[LABEL_DATA]) print_data(&printer, data);
}
