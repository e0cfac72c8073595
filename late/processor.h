// What the late compiler needs of a processor, beyond its code generator. The processor's folder has these.
#pragma once

#include "backend/codegen/code.h"
#include "backend/link/piece.h"
#include "backend/link/processor-abi.h"

extern const Processor *const late_processor;
extern const ProcessorAbi *const late_abi;

// What abi/late.h calls LATE_CALL_SYMBOL and LATE_DISPATCH_SYMBOL. Neither can be called from C. Each keeps the
// arguments, calls the function below it, and jumps to the code that this gives.
void pencil_late_call(void);
const void *late_compile_cell(LateCell *cell);
void pencil_late_call_dynamic(void); // It calls the `method` of the cell, which is a function like the one above.
void pencil_late_dispatch(void);
const void *late_find_target(uint64_t key); // Only if late_targets, of pair-table.h, has none.

// Whether a kernel's call of this function becomes one instruction, so that no runtime has the function.
bool names_an_instruction(const char *symbol);

// The contents of .debug_frame for a function that has its address.
Buffer frame_rules(Arena *arena, const Piece *code);

// For a cell that has quick code. It counts the call, and runs that code or, once no calls are left, pencil_late_call.
void late_count_call(void);

// Calls the function with the stack pointer at `stack_top`.
void call_on_stack(void (*function)(void *), void *argument, void *stack_top);

// Writes code for a slot, which is to run at `address`. It jumps to `target` if the call is of this selector, and
// otherwise to pencil_late_dispatch.
enum { SELECTOR_TEST_SIZE = 18 };
void write_selector_test(uint8_t *bytes, const uint8_t *address, uint32_t selector, const void *target);
