#include "backend/codegen/machine.h"
#include "ir/activity.h"

Code *generate_code(Function *function, const BackendOptions *options, Arena *scratch) {
    Machine machine = {.arena = scratch,
                       .function = function,
                       .has_v3 = function->program->cpu_level == CPU_X86_64_V3,
                       .prefers_size = options->prefers_size,
                       .tail_call_room = options->tail_call_room,
                       .records_positions = options->records_positions};
    const MachineObserver *observer = options->observer;
    Activity outer = begin_activity(function->method, "asm");
    build_machine_blocks(&machine);
    select_instructions(&machine);
    if (observer) observer->selected(observer->context, &machine);
    list_calls(&machine);
    find_live_slots(&machine);
    find_live_ranges(&machine);
    coalesce_copies(&machine);
    allocate_registers(&machine);
    find_live_homes(&machine);
    clear_upper_halves(&machine);
    lay_out_frame(&machine);
    shrink_wrap(&machine);
    straighten_jumps(&machine);
    copy_dispatch(&machine);
    Code *code = emit_code(&machine);
    if (observer) observer->emitted(observer->context, &machine, code);
    current_activity = outer;
    return code;
}
