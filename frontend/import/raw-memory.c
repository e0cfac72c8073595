#include "frontend/import/raw-memory.h"

#include "frontend/import/arithmetic.h"
#include "frontend/import/calls.h"
#include "frontend/import/disguises.h"

enum { LARGEST_FIXED_ALLOCATION = 1024, LARGEST_INLINE_CLEAR = 64 };

void import_load_indirect(Builder *builder, Type *type, bool is_volatile) {
    if (peek(builder, 0)->storage == STORAGE_I8) note_pointer_read(builder, type);
    Location place = place_at(builder, pop_scalar(builder, STORAGE_BYREF));
    place.is_volatile = is_volatile;
    Value value = load(builder, place, type);
    push(builder, value);
}

void import_store_indirect(Builder *builder, Type *type, bool is_volatile) {
    // The store itself truncates.
    bool is_narrow = storage_widened(type->storage) != type->storage;
    Value value = is_narrow ? scalar_value(pop_scalar(builder, STORAGE_I4)) : pop_as(builder, type);
    Location place = place_at(builder, pop_scalar(builder, STORAGE_BYREF));
    place.is_volatile = is_volatile;
    store(builder, place, type, value);
}

void import_copy_object(Builder *builder, Type *type) {
    import_load_indirect(builder, type, false);
    import_store_indirect(builder, type, false);
}

void import_copy_block(Builder *builder) {
    import_conversion(builder, ELEMENT_NATIVE_UINT, OVERFLOW_IGNORED);
    call_known(builder, "Pencil.Bytes", "Copy", 3, NULL);
}

void import_fill_block(Builder *builder) {
    import_conversion(builder, ELEMENT_NATIVE_UINT, OVERFLOW_IGNORED);
    call_known(builder, "Pencil.Bytes", "Fill", 3, NULL);
}

static void clear_bytes(Builder *builder, Location *address, Location *size) {
    push_scalar(builder, address);
    push_scalar(builder, size);
    call_known(builder, "Pencil.Bytes", "Clear", 2, NULL);
}

void import_stack_allocation(Builder *builder, bool zeroes, bool is_in_loop) {
    import_conversion(builder, ELEMENT_NATIVE_UINT, OVERFLOW_IGNORED);
    Location *size = pop_scalar(builder, STORAGE_I8);
    Location *null = integer(builder, STORAGE_I8, 0);
    Location *address = NULL;
    if (size->kind != LOCATION_INTEGER || size->integer <= 0 || size->integer > LARGEST_FIXED_ALLOCATION ||
        is_in_loop) {
        address = EMIT(builder, OP_STACK_ALLOCATE, temporary(builder, STORAGE_I8, NULL), size)->destination;
        if (zeroes) clear_bytes(builder, address, size);
        address = emit_select(builder, CONDITION_EQ, size, null, null, address);
    } else {
        Slot *slot = new_slot(builder->function, NULL, (uint32_t)align_up((uint64_t)size->integer, 8), 16);
        address = new_slot_address(builder->function, slot, 0);
        if (zeroes && slot->size > LARGEST_INLINE_CLEAR) clear_bytes(builder, address, size);
        for (int32_t offset = 0; zeroes && slot->size <= LARGEST_INLINE_CLEAR && offset < size->integer; offset += 8)
            EMIT(builder, OP_MOVE, new_slot_access(builder->function, slot, offset, STORAGE_I8, NULL), null);
    }
    push(builder, (Value){.storage = STORAGE_I8, .parts = {address}});
}
