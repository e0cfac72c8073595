// The attributes of declarations in IR text, such as `size 16` and `sealed`, and the members that they stand for.
// The printer and the parser both work from these tables.
#pragma once

#include "ir/text/labels.h"

// Scalars, then pointers, then lists.
typedef enum AttributeKind {
    ATTRIBUTE_BOOL,
    ATTRIBUTE_FLAG,   // The bits `mask` of a uint32_t.
    ATTRIBUTE_NUMBER, // Unsigned, of `size` bytes.
    ATTRIBUTE_CHOICE, // An enumeration.
    ATTRIBUTE_TEXT,
    ATTRIBUTE_TYPE,
    ATTRIBUTE_METHOD,
    ATTRIBUTE_FIELD,
    ATTRIBUTE_DATA,
    ATTRIBUTE_TYPES,
    ATTRIBUTE_METHODS,
    ATTRIBUTE_NUMBERS, // An IndexList.
} AttributeKind;

// A table ends with a null name. An attribute that is zero or empty is left out of the text.
typedef struct Attribute {
    const char *name;
    AttributeKind kind;
    uint32_t offset, size;
    uint32_t record_offset; // If not zero, `offset` is in the record that the entity points to here.
    uint32_t mask;
    const char *const *choices; // The enumeration's names, then null.
} Attribute;

extern const Attribute program_attributes[], type_attributes[], field_attributes[], method_attributes[],
    data_attributes[];
extern const char *const variance_names[];

static inline void *attribute_member(const Attribute *attribute, const void *entity) {
    const char *start = entity;
    if (attribute->record_offset) start = *(const char *const *)(start + attribute->record_offset);
    return (void *)(start + attribute->offset);
}

// What an attribute that names a type, method, field or data names.
static inline LabelKind attribute_label_kind(const Attribute *attribute) {
    switch (attribute->kind) {
    case ATTRIBUTE_METHOD: return LABEL_METHOD;
    case ATTRIBUTE_FIELD: return LABEL_FIELD;
    case ATTRIBUTE_DATA: return LABEL_DATA;
    default: return LABEL_TYPE;
    }
}
