// Strings instructions together. Jumps and padding stay open as gaps until the end, when each jump gets the shortest
// form that reaches its label.
#pragma once

#include "backend/x86/encoding.h"

// A place in the code: after so many fixed bytes and so many gaps.
typedef struct Mark {
    uint32_t offset, gap_count;
} Mark;

typedef struct Gap Gap;
typedef struct Patch Patch;

// Set `arena` and `has_vex`, and leave the rest zero.
typedef struct Assembler {
    Arena *arena;
    bool has_vex;
    // While this is set, no jump or call touches the end of a block of LOOP_ALIGNMENT bytes. Skylake and its relatives
    // would have to decode that whole block on every pass (Intel's "jump conditional code" erratum).
    bool pads_jumps;
    uint32_t fusable_size; // Of the last instruction, if a conditional jump placed now would fuse with it.
    VECTOR(uint8_t) bytes;
    VECTOR(Gap) gaps;
    VECTOR(Mark) labels;
    VECTOR(Patch) patches;
} Assembler;

enum { LOOP_ALIGNMENT = 32 };

Label new_label(Assembler *assembler);
void place_label(Assembler *assembler, Label label);
Label label_here(Assembler *assembler);
// A label that nothing jumps to, so that the code is the same without it.
Label mark_here(Assembler *assembler);

void assemble(Assembler *assembler, const X86Instruction *instruction);
void assemble_jump(Assembler *assembler, FlagTest test, Label target);
// A direct X86_CALL or X86_JMP.
void assemble_transfer(Assembler *assembler, Mnemonic mnemonic, const Fixup *symbol);
// An int32: the distance from `table` to `target`.
void assemble_table_entry(Assembler *assembler, Label table, Label target);
// Pads if that lets the code from here to `end` touch fewer blocks of LOOP_ALIGNMENT bytes.
void align_loop(Assembler *assembler, Label end);

// Fills in the bytes and fixups of `code`, in `arena`, and raises its alignment if a loop needs that.
void assembler_finish(Assembler *assembler, Code *code, Arena *arena);
// Only after assembler_finish.
uint32_t label_offset(const Assembler *assembler, Label label);
