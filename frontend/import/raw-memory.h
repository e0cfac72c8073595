// CIL's access through pointers, blocks of bytes and stack allocation, on the stack.
#pragma once

#include "frontend/import/stack.h"

void import_load_indirect(Builder *builder, Type *type, bool is_volatile);
void import_store_indirect(Builder *builder, Type *type, bool is_volatile);
void import_copy_object(Builder *builder, Type *type);
void import_copy_block(Builder *builder);
void import_fill_block(Builder *builder);
void import_stack_allocation(Builder *builder, bool zeroes, bool is_in_loop);
