#include "frontend/import/literals.h"

#include "frontend/import/importer.h"
#include "frontend/import/stack.h"

void import_literal(Builder *builder, const void *text, uint32_t length) {
    Program *program = builder->frontend->program;
    Data *holder = bytes_map_get(&builder->frontend->importer->interned, text, length * sizeof(uint16_t));
    if (holder) {
        Location place = {.kind = LOCATION_INDIRECT, .base = new_data_address(builder->function, holder, 0)};
        push(builder, load(builder, place, program->string_type));
        return;
    }
    Data *string = program_string(program, text, length);
    string->is_interned |= !builder->is_trusted;
    push_scalar(builder, new_data_address(builder->function, string, 0));
}

Data *intern_at_run_time(Frontend *frontend, const void *text, uint32_t length) {
    Data *holder = program_add_data(frontend->program, "interned string", sizeof(uint64_t), sizeof(uint64_t));
    holder->is_root = true;
    bytes_map_put(frontend->arena, &frontend->importer->interned, text, length * sizeof(uint16_t), holder);
    return holder;
}
