// The steps that take a function from the IR to bytes, in order. Start reading the code generator here.
#include "backend/codegen/processor.h"
#include "ir/activity.h"

Code *generate_code(Function *function, const CodeOptions *options, Arena *scratch) {
    Machine machine = {.arena = scratch,
                       .function = function,
                       .processor = options->processor,
                       .registers = options->processor->registers,
                       .target = program_target(function->program),
                       .prefers_size = options->prefers_size || (function->method->flags & METHOD_IS_UNUSED),
                       .link = options->link,
                       .records_positions = options->records_positions};
    const MachineObserver *observer = options->observer;
    Activity outer = begin_activity(function->method, "asm");
    build_machine_blocks(&machine);
    machine.processor->select_instructions(&machine);
    if (observer) observer->selected(observer->context, &machine);
    list_calls(&machine);
    find_live_slots(&machine);
    find_live_ranges(&machine);
    coalesce_copies(&machine);
    allocate_registers(&machine);
    find_live_homes(&machine);
    machine.processor->adjust_allocated(&machine);
    lay_out_frame(&machine);
    shrink_wrap(&machine);
    straighten_jumps(&machine);
    copy_dispatch(&machine);
    copy_tails(&machine);
    Code *code = machine.processor->emit_code(&machine);
    if (observer) observer->emitted(observer->context, &machine, code);
    current_activity = outer;
    return code;
}
