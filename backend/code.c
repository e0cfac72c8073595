#include "backend/machine.h"

Code *generate_code(Function *function, const BackendOptions *options, Arena *scratch) {
    Machine machine = {.arena = scratch,
                       .function = function,
                       .has_v3 = function->program->cpu_level == CPU_X86_64_V3,
                       .prefers_size = options->prefers_size};
    build_machine_blocks(&machine);
    select_instructions(&machine);
    find_live_ranges(&machine);
    coalesce_copies(&machine);
    allocate_registers(&machine);
    lay_out_frame(&machine);
    shrink_wrap(&machine);
    straighten_jumps(&machine);
    return emit_code(&machine);
}
