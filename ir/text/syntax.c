#include "ir/text/syntax.h"

#include <ctype.h>
#include <string.h>

#include "ir/opcode-signature.h"

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || (unsigned char)character >= 0x80;
}

static size_t digit_count(const char *text) { return strspn(text, "0123456789"); }

size_t word_length(const char *text) {
    size_t length = 0;
    while (is_word_character(text[length])) length++;
    return digit_count(text) ? 0 : length;
}

size_t local_name_length(const char *text) {
    size_t length = word_length(text);
    size_t digits = length && text[length] == '.' ? digit_count(text + length + 1) : 0;
    return digits ? length + 1 + digits : length;
}

static size_t angle_brackets_length(const char *text) {
    size_t depth = 0;
    for (size_t i = 0; (unsigned char)text[i] >= ' ' && text[i] != ';' && (i == 0 || depth); i++) {
        if (text[i] == '<') depth++;
        if (text[i] == '>' && depth && --depth == 0) return i + 1;
    }
    return 0;
}

static size_t array_brackets_length(const char *text) {
    if (*text != '[') return 0;
    size_t inside = strspn(text + 1, ",*");
    return text[inside + 1] == ']' ? inside + 2 : 0;
}

static size_t measure_label(const char *text, bool is_qualified) {
    if (!word_length(text) && *text != '<') return 0;
    for (size_t length = 0;;) {
        const char *next = text + length;
        size_t step = is_word_character(*next) || *next == '#' ? 1 : angle_brackets_length(next);
        if (!step && is_qualified) step = *next && strchr(".`$|/*", *next) ? 1 : array_brackets_length(next);
        if (!step) return length;
        length += step;
    }
}

size_t field_label_length(const char *text) { return measure_label(text, false); }
size_t label_length(const char *text) { return measure_label(text, true); }

// Most names differ in the first letter, so testing that saves the call of strcmp.
static bool is_named(const char *text, const char *name) { return *text == *name && strcmp(text, name) == 0; }

Opcode opcode_named(const char *text) {
    Opcode op = 0;
    while (op < OPCODE_COUNT && !is_named(text, opcode_name(op))) op++;
    return op;
}

Storage storage_named(const char *text) {
    Storage storage = 0;
    while (storage < STORAGE_COUNT && !is_named(text, storage_name(storage))) storage++;
    return storage;
}

Condition condition_named(const char *text) {
    Condition condition = 0;
    while (condition < CONDITION_COUNT && !is_named(text, condition_name(condition))) condition++;
    return condition;
}

bool is_numbered_name(const char *name, char prefix) {
    return prefix && name[0] == prefix && name[1] && !name[1 + digit_count(name + 1)];
}

bool is_reserved_word(const char *name) {
    static const char *const words[] = {"null",  "volatile", "function",  "slot",     "handler",
                                        "site",  "class",    "interface", "struct",   "type",
                                        "field", "method",   "data",      "selector", "program"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (is_named(name, words[i])) return true;
    return opcode_named(name) != OPCODE_COUNT;
}

Annotation make_annotation(Storage storage, Type *type) {
    return (Annotation){storage, storage == STORAGE_REF || storage == STORAGE_STRUCT ? type : NULL};
}

static Annotation plain(Storage storage) { return (Annotation){storage, NULL}; }
static Annotation holding(Type *type) { return type ? make_annotation(type->storage, type) : plain(STORAGE_VOID); }
static Type *element_of(const Type *type) { return type && type_is_array(type) ? type->element : NULL; }

Annotation implied_annotation(const Location *location, const Type *base_type) {
    switch (location->kind) {
    case LOCATION_TYPE: return (Annotation){STORAGE_REF, location->handle->program->runtime_type};
    case LOCATION_FUNCTION: return plain(STORAGE_I8);
    case LOCATION_DATA:
        if (location->data->type && !location->offset) return (Annotation){STORAGE_REF, location->data->type};
        return plain(STORAGE_BYREF);
    case LOCATION_SLOT_ADDRESS:
    case LOCATION_FIELD_ADDRESS:
    case LOCATION_ELEMENT_ADDRESS: return plain(STORAGE_BYREF);
    case LOCATION_LENGTH: return plain(STORAGE_I4);
    default: break;
    }
    if (location->field && !location->field->data) return holding(location->field->type);
    if (location->kind == LOCATION_SLOT) return holding(location->slot->type);
    if (location->kind == LOCATION_STATIC && location->data->field) return holding(location->data->field->type);
    return holding(location->kind == LOCATION_ELEMENT ? element_of(base_type) : NULL);
}

static Annotation widened(const Location *source, bool keeps_type) {
    return make_annotation(storage_widened(source->storage), keeps_type ? source->type : NULL);
}

Annotation implied_result(const Instruction *instruction, uint32_t known_count) {
    Opcode op = instruction->op;
    switch (op) {
    case OP_NEW:
    case OP_NEW_VECTOR: return (Annotation){STORAGE_REF, instruction->type};
    case OP_TYPE_OF:
    case OP_CATCH: return plain(STORAGE_REF);
    default: break;
    }
    OperandRule rule = opcode_signature(op)->result;
    if (rule == A_WORD) return plain(STORAGE_I8);
    if (rule == ANY_FLOAT) return plain(STORAGE_R8);
    for (uint32_t i = 0; rule_is_shared(rule) && i < known_count; i++)
        if (opcode_source_rule(op, i) == rule) return widened(instruction->sources[i], op == OP_MOVE);
    return plain(STORAGE_I4);
}

uint32_t implied_scale(const Location *element, const Type *base_type) {
    if (element->kind == LOCATION_ELEMENT && !element->field)
        return element->storage == STORAGE_STRUCT && !element->type ? 0 : location_size(element);
    const Type *held = element_of(base_type);
    return held ? held->size : 0;
}
