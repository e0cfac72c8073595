#include "backend/x86/x86.h"

#include "backend/x86/emitter.h"
#include "backend/x86/selection.h"

const Processor x86_processor = {
    .select_instructions = select_instructions,
    .adjust_allocated = clear_upper_halves,
    .emit_code = emit_code,
    .tail_call_room = tail_call_room,
};
