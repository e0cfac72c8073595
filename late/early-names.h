// Finds what the image has for a type, a method or a static, and the reverse, through the index of abi/late.h.
#pragma once

#include "late/late.h"

static inline const LateIndex *late_index(void) { return relative_target(&pencil_image.late_index); }

void open_early_names(Late *late);

// These give null if the image has none.
const TypeDescriptor *early_descriptor(Late *late, const Type *type);
const void *early_entry(Late *late, const Method *method);
const void *early_symbol(const char *name);
// These need no request.
const void *early_literal(const void *utf16, uint32_t length);
bool is_interned_early(const void *utf16, uint32_t length);
bool is_early_code(const void *address);
// Whether the entry of a method in the image is only a jump, for the late compiler to fill in.
bool is_early_jump(const void *entry);
// Null unless the address is that of a jump through a cell.
LateCell *cell_of_entry(const uint8_t *entry);

// The entry for a static, for a type's initializer, and for the selector of a virtual method. Null if there is none.
const IndexEntry *early_static(Late *late, const Field *field);
const IndexEntry *early_initializer(Late *late, const Type *type);
const IndexEntry *early_selector(Late *late, const Method *method);

// For a type that had no name, this gives the loader's broken type.
Type *type_of_early_descriptor(Late *late, const TypeDescriptor *descriptor);
// For the name of a thunk, this gives the method that the thunk serves. Null for no name.
Method *method_of_name(Late *late, NameId name);
// Likewise, for an address in the image's methods, or the entry of one that was left to the late compiler.
Method *early_method_at(Late *late, const void *address);
