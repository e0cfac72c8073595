// All that the code generator knows of a processor.
#pragma once

#include "backend/codegen/machine.h"

struct Processor {
    // Its steps of generate_code.
    void (*select_instructions)(Machine *machine);
    void (*adjust_allocated)(Machine *machine); // Once every instruction has its registers.
    Code *(*emit_code)(Machine *machine);

    // For LinkFacts: the most stack for arguments that a tail call among these methods needs, if that is more than
    // its own function is given. Otherwise zero.
    uint32_t (*tail_call_room)(const MethodList *methods);
};
