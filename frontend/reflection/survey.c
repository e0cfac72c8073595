// Reads the program's code for the types that it uses, and the methods whose addresses it takes.
#include "frontend/reflection/state.h"

static void survey_instruction(Reflection *reflection, const Method *method, const Instruction *instruction) {
    // Reflection must give the very descriptor that compiled code tests for, so the catalog has every type that code
    // uses.
    if (instruction->type && instruction->op != OP_CHECK_INIT) catalog_type(reflection->catalog, instruction->type);
    if (method->flags & METHOD_IS_FRAMEWORK) return;
    for (uint32_t i = 0; i < instruction->source_count; i++)
        if (instruction->sources[i]->kind == LOCATION_FUNCTION)
            PUSH(reflection->arena, &reflection->delegate_targets, instruction->sources[i]->method);
    if (instruction->op == OP_VIRTUAL_FUNCTION)
        PUSH(reflection->arena, &reflection->delegate_selectors, instruction->method);
}

// This takes in the methods that ran at build time and are not reached, because what they made is in the program.
void survey_new_bodies(Reflection *reflection) {
    FOR_EACH (method, &reflection->frontend->program->methods) {
        if (method->id == reflection->is_surveyed.count) PUSH(reflection->arena, &reflection->is_surveyed, false);
        if (!method->body || reflection->is_surveyed.items[method->id] || !method_definition(method)) continue;
        reflection->is_surveyed.items[method->id] = true;
        FOR_EACH (block, &method->body->blocks)
            FOR_EACH_INSTRUCTION (instruction, block) survey_instruction(reflection, method, instruction);
    }
}

void reflection_forget_body(Reflection *reflection, const Method *method) {
    if (method->id < reflection->is_surveyed.count) reflection->is_surveyed.items[method->id] = false;
}
