// What the collector must find in a frame while it stands at a call, and the frame map that says so.
#pragma once

#include "backend/codegen/machine.h"
#include "base/bitset.h"

// Consecutive words of a slot that can keep an object alive.
typedef struct WordRun {
    uint32_t first, count;
    bool is_pointer; // They are not known to be references.
} WordRun;

typedef VECTOR(WordRun) WordRunList;

// A slot that has words which can keep an object alive.
struct RootSlot {
    const Slot *slot;
    WordRunList runs;
};

// A call, an instruction whose slow path makes one, or the start of a loop.
struct CallSite {
    Bitset slots;                     // The live ones, by their index in machine->root_slots.
    RegisterSet references, pointers; // The registers that are live across the call.
    bool holds_vectors;               // A vector register is live, and may hold references that are being copied.
    IndexList not_at_home;            // Variables whose homes may be stale here: results, and those in registers.
    IndexList homes;                  // The variables that are live at home.
};

// A call as it was emitted. The start of a loop is two of these, for its first and its last position.
typedef struct EmittedCall {
    uint32_t position; // As in abi/frame-map.h.
    const CallSite *site;
    RegisterSet pushed; // By its slow path, the lowest register first.
    bool has_only_link, starts_loop, ends_loop;
} EmittedCall;

typedef VECTOR(EmittedCall) EmittedCallList;

// slot-words.c
// By slot id: the words that the collector must read while the slot is live.
WordRunList *find_slot_words(const Machine *machine);

// call-sites.c
// For the allocator: the variable is in this register at the site, or at home if that is NO_REGISTER.
void note_variable(Machine *machine, CallSite *site, Register variable, Register reg);
// Whether a loop's site can go on through an instruction of its header.
bool fits_loop_site(const Machine *machine, const MachineInstruction *instruction);
// For the allocator, once the instruction has its registers. `holders` has the variable in each register.
void note_registers_at_call(Machine *machine, const MachineInstruction *call, const Register *holders);

// encode-frame-map.c
// As abi/frame-map.h lays it out. It is empty if there is nothing to say. The calls are in the order of the code.
Buffer encode_frame_map(const Machine *machine, const EmittedCallList *calls, Arena *arena);
