// What the printer and the parser of IR text agree on: the spelling of names, and what goes without saying.
#pragma once

#include "ir/function.h"

#define IR_VERSION_LINE "pencil-ir 1"

// How long the name at the start of `text` is. Zero if there is none.
size_t word_length(const char *text);        // amount
size_t local_name_length(const char *text);  // amount.2
size_t field_label_length(const char *text); // <Total>k__BackingField#2
size_t label_length(const char *text);       // List<int>.Add#2, int[,]

// Each returns the enumeration's COUNT if the text is no such name.
Opcode opcode_named(const char *text);
Storage storage_named(const char *text);
Condition condition_named(const char *text);

// Whether it is `prefix` and a number, as what has no name is printed: t12, b3.
bool is_numbered_name(const char *name, char prefix);
bool is_reserved_word(const char *name);

// The `:i4` or `:Account` after a location. The type is null unless the storage is REF or STRUCT.
typedef struct Annotation {
    Storage storage;
    Type *type;
} Annotation;

Annotation make_annotation(Storage storage, Type *type);
static inline Annotation annotation_of(const Location *location) {
    return make_annotation(location->storage, location->type);
}
static inline bool annotations_equal(Annotation a, Annotation b) { return a.storage == b.storage && a.type == b.type; }

// The annotation that a location other than a variable or a number has if the text gives none. VOID if it needs one.
// `base_type` is the type of its base, if the text has stated that by now.
Annotation implied_annotation(const Location *location, const Type *base_type);
// The same for a result of the instruction. Only the sources below `known_count` have been stated by now.
Annotation implied_result(const Instruction *instruction, uint32_t known_count);
// The scale of an element whose text gives none.
uint32_t implied_scale(const Location *element, const Type *base_type);
