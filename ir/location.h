// The operands of instructions. They live in their function's arena.
//
// A variable is one Location that all its uses share, so variables compare by pointer. Constants are immutable and
// may be shared. Any other location belongs to one operand, and a pass may change it in place.
// Variables and constants are "values". The base and the index of a location are always values.
#pragma once

#include "ir/program.h"

// Memory in the frame: a struct, a local whose address is taken, or one that changes where a handler can see it.
typedef struct Slot {
    uint32_t id;      // Its index in function->slots.
    const char *name; // Or null.
    Type *type;       // Or null, if it is just bytes.
    uint32_t size, alignment;
    bool is_exposed; // A filter or the collector reads it: it stays whole, as if its address had escaped for good.
    const struct InlineSite *site; // The inlined method that declared it, or null. It ends when that returns.
    SourceVariable *variables;     // The first of those that a debugger finds in it, or null.
} Slot;

typedef enum LocationKind {
    // Constants.
    LOCATION_INTEGER,      // `integer`, sign-extended if I4. Null is zero as a REF.
    LOCATION_FLOAT,        // `integer` has the bits, zero-extended if R4. A vector has them in each eight bytes.
    LOCATION_TYPE,         // The descriptor of `handle`, which is also its RuntimeType object.
    LOCATION_FUNCTION,     // The address of `method`.
    LOCATION_DATA,         // The address of `data` + offset: a string, an image object, a static field's address.
    LOCATION_SLOT_ADDRESS, // The address of `slot` + offset.
    // Variables, which the back end keeps in registers. They have no address.
    LOCATION_PARAMETER, // Never assigned.
    LOCATION_LOCAL,
    // Memory, at its start + index * scale + offset. An access never throws: checks come before it.
    // opt/analysis/alias.h says which accesses may overlap.
    LOCATION_SLOT,     // Starts at `slot`.
    LOCATION_STATIC,   // Starts at `data`.
    LOCATION_FIELD,    // Starts at the object `base`, and lies within its `field`.
    LOCATION_ELEMENT,  // Starts at the array or string `base`, and lies within one element, of `scale` bytes.
    LOCATION_LENGTH,   // Of the array or string `base`, at the offset LENGTH_OFFSET. It never changes.
    LOCATION_INDIRECT, // Starts at `base`. It may alias any memory whose address can be had.
    // Addresses, as BYREFs, of what the memory kinds above would name. They are only ever the source of a move.
    LOCATION_FIELD_ADDRESS,
    LOCATION_ELEMENT_ADDRESS,
} LocationKind;

typedef struct Location Location;
struct Location {
    LocationKind kind;
    Storage storage;
    uint32_t id;    // Of a variable: below function->variable_count.
    int32_t offset; // In bytes.
    uint32_t scale;
    bool is_volatile; // An access that is never removed, merged or moved, and that no other access crosses.
    Type *type;       // The type of a STRUCT. For a REF, a type that the object is known to be assignable to, or null.
    Location *base;
    Location *index; // Or null. An I8, or an I4 that is not negative.
    Field *field;    // For memory other than a FIELD, it only serves to name it, and may be null.
    union {
        int64_t integer;
        Type *handle;
        Method *method;
        Data *data;
        Slot *slot;
        const char *name; // Of a variable, or null.
    };
};

static inline bool location_is_constant(const Location *location) { return location->kind <= LOCATION_SLOT_ADDRESS; }
static inline bool location_is_value(const Location *location) { return location->kind <= LOCATION_LOCAL; }
static inline bool location_is_variable(const Location *location) {
    return location->kind == LOCATION_PARAMETER || location->kind == LOCATION_LOCAL;
}
static inline bool location_is_memory(const Location *location) {
    return location->kind >= LOCATION_SLOT && location->kind <= LOCATION_INDIRECT;
}
static inline bool location_is_integer(const Location *location, int64_t value) {
    return location->kind == LOCATION_INTEGER && location->integer == value;
}

uint32_t location_size(const Location *location);
// Whether they are one variable, equal constants, or the same access to the same address.
bool location_equals(const Location *a, const Location *b);
// Of a LOCATION_FLOAT.
double location_float(const Location *location);

Location *new_local(Function *function, Storage storage, Type *type);
Location *new_integer(Function *function, Storage storage, int64_t value);
Location *new_float(Function *function, Storage storage, double value);
Location *new_type_handle(Function *function, Type *type);
Location *new_function_address(Function *function, Method *method);
// A REF if the data is an object and the offset is zero, else a BYREF.
Location *new_data_address(Function *function, Data *data, int32_t offset);
Location *new_slot_address(Function *function, Slot *slot, int32_t offset);
Location *new_slot_access(Function *function, Slot *slot, int32_t offset, Storage storage, Type *type);
Location *new_indirect(Function *function, Location *base, int32_t offset, Storage storage, Type *type);
Location *new_length(Function *function, Location *array);
// Any location: `new_location(function, (Location){...})`, or a copy with `new_location(function, *other)`.
Location *new_location(Function *function, Location contents);
Slot *new_slot(Function *function, Type *type, uint32_t size, uint32_t alignment);
