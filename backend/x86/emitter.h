// The state of emit_code, shared by its files.
#pragma once

#include "backend/codegen/call-sites.h"
#include "backend/x86/assembler.h"

// A call of a helper that stands after the function's blocks.
typedef struct SlowPath {
    Label entry, resume;
    Helper helper;
    Operand arguments[2];
    RegisterSet live;
    Register result; // Or NO_REGISTER.
    bool sets_carry; // If the helper's result is not zero.
    bool never_returns;
    bool has_only_link;
    const CallSite *call_site; // Null if it only throws.
    const Handler *handler;
    const InlineSite *site;
    const Instruction *origin;
} SlowPath;

typedef struct PendingRange {
    Label start;
    const Handler *handler;
    const InlineSite *site;
} PendingRange;

typedef struct JumpTable {
    Label label;
    const MachineBlock *block;
} JumpTable;

typedef struct Emitter {
    Machine *machine;
    Assembler assembler;
    const MachineBlock *block, *next_block;
    bool are_flags_live;
    VECTOR(SlowPath) slow_paths;
    BytesMap throwers; // Slow paths that only throw, to share them.
    VECTOR(JumpTable) tables;
    VECTOR(PendingRange) ranges;
    EmittedCallList calls;          // With a label in place of each offset.
    VECTOR(CodePosition) positions; // With a label in place of each offset.
} Emitter;

// emit.c
Code *emit_code(Machine *machine);
void emit3(Emitter *emitter, Mnemonic mnemonic, uint32_t size, Operand a, Operand b, Operand c);
static inline void emit2(Emitter *emitter, Mnemonic mnemonic, uint32_t size, Operand a, Operand b) {
    emit3(emitter, mnemonic, size, a, b, NO_OPERAND);
}
static inline void emit1(Emitter *emitter, Mnemonic mnemonic, uint32_t size, Operand a) {
    emit3(emitter, mnemonic, size, a, NO_OPERAND, NO_OPERAND);
}
static inline void emit_jump(Emitter *emitter, FlagTest test, Label target) {
    assemble_jump(&emitter->assembler, test, target);
}
// It changes the flags.
void emit_zero(Emitter *emitter, Operand reg);
void emit_move(Emitter *emitter, uint32_t size, Operand to, Operand from);
// Says what holds for calls and faults from here on.
void begin_code_range(Emitter *emitter, const Handler *handler, const InlineSite *site);
// Comes right after a call instruction. It does nothing for a call without a site.
void note_call(Emitter *emitter, EmittedCall call);
void note_position(Emitter *emitter, PositionKind kind, const Instruction *origin);

// emit-instructions.c
void emit_instruction(Emitter *emitter, const MachineInstruction *instruction);

// emit-frame.c
// Turns an anchor in the frame into a base and an offset.
Operand resolve_anchor(const Machine *machine, Operand operand);
void emit_frame_link(Emitter *emitter);
void emit_frame_opening(Emitter *emitter);
void emit_epilogue(Emitter *emitter);
void emit_handler_entry(Emitter *emitter);
void emit_stack_allocate(Emitter *emitter, const MachineInstruction *instruction);

// emit-slow-paths.c
// Adds a path, with its labels, for an instruction of the current block. The pointer holds until the next is added.
SlowPath *add_slow_path(Emitter *emitter, const MachineInstruction *instruction, Helper helper, Operand a, Operand b);
// The entry of a path that calls a helper which throws. Checks with one handler and inline site share it.
Label find_thrower(Emitter *emitter, Helper helper, const InlineSite *site);
void emit_slow_paths(Emitter *emitter);

// emit-objects.c
// From MACHINE_NEW to MACHINE_CHECK_INIT.
void emit_object_instruction(Emitter *emitter, const MachineInstruction *instruction);
