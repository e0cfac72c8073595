#include "tests/ir/modules.h"

#include <stdlib.h>

#include "ir/text/print.h"
#include "tests/support/unit.h"

Program *module_from_text(const char *text) {
    Program *program = calloc(1, sizeof *program);
    Diagnostics diagnostics = {.arena = &program->arena};
    if (!parse_module(program, "test.ir", text, &diagnostics)) fail_msg("%s\n%s", diagnostics.error, text);
    return program;
}

void module_free(Program *program) {
    program_free(program);
    free(program);
}

const char *module_text(Program *program) {
    Buffer text = {.arena = &program->arena};
    print_module(&text, program, text.arena);
    return buffer_text(&text);
}

const char *function_text(const Function *function) {
    Buffer text = {.arena = &function->program->arena};
    print_function(&text, function, text.arena);
    return buffer_text(&text);
}

Type *module_type(const Program *program, const char *name) {
    FOR_EACH (type, &program->types)
        if (strcmp(type_name(&type->program->arena, type), name) == 0) return type;
    fail_msg("there is no type %s", name);
    return NULL;
}
