#include "frontend/import/lines-and-variables.h"

#include "frontend/load/parameters.h"
#include "frontend/read/pdb.h"

static const MethodLines *lines_of(Frontend *frontend, const MethodDefinition *code) {
    SequencePointList points = pdb_sequence_points(code->owner->assembly, code->token);
    const SequencePoint *shown = points.items;
    while (shown < points.items + points.count && !shown->line) shown++;
    if (shown == points.items + points.count) return NULL;
    MethodLines *method = NEW(frontend->arena, MethodLines);
    method->is_main = code == frontend->entry_point;
    FOR_EACH (point, &points) {
        if (point.line) shown = &points.items[point_index];
        PUSH(frontend->arena, &method->lines,
             (SourceLine){point.cil_offset, shown->line, shown->column, shown->document->path, !point.line});
    }
    return method;
}

static void move_to_slot(Builder *builder, Variable *variable) {
    if (!variable->is_in_memory || variable->place.kind != LOCATION_SLOT) {
        Value value = variable->is_in_memory ? load(builder, variable->place, variable->type) : variable->value;
        variable->place = slot_place(new_slot_for(builder, variable->type));
        variable->is_in_memory = true;
        variable->is_fixed = false;
        store(builder, variable->place, variable->type, value);
    }
    variable->place.slot->is_exposed = true;
}

static void add_variable(Builder *builder, Variable *holder, SourceVariable described) {
    move_to_slot(builder, holder);
    Slot *slot = holder->place.slot;
    described.offset += holder->place.offset;
    described.next = slot->variables;
    slot->variables = arena_copy(builder->frontend->arena, &described, sizeof described);
}

// C# moves captured locals into the fields of a closure: an object, or a struct if only local functions capture them.
// The debugger is shown each field as a local.
static void add_captured(Builder *builder, Variable *closure, SourceVariable scope) {
    type_lay_out(closure->type);
    FOR_EACH (field, &closure->type->fields) {
        if (strchr(field->name, '<')) continue;
        SourceVariable captured = scope;
        captured.name = field->name;
        captured.type = field->type;
        if (closure->type->kind == TYPE_VALUE)
            captured.offset = (int32_t)field->offset;
        else
            captured.closure_offset = field->offset;
        add_variable(builder, closure, captured);
    }
}

static bool can_show(const Variable *variable) {
    return !type_source(variable->type)->problem && variable->type->storage != STORAGE_VOID;
}

void describe_source(Builder *builder, Variables *variables, const MethodDefinition *code) {
    static const char closure_prefix[] = "CS$<>8__locals";
    Method *method = builder->method;
    DebugLevel level = builder->frontend->program->debug_level;
    if (level == DEBUG_NONE) return;
    if (!method->lines) method->lines = lines_of(builder->frontend, code);
    if (level != DEBUG_VARIABLES || !method->lines || method_source(method)->kind == METHOD_FILTER) return;
    for (uint32_t i = 0; i < variables->argument_count; i++) {
        Variable *argument = &variables->items[i];
        SourceVariable described = {argument_name(code, i), argument->type, .is_argument = true, .index = i};
        if (described.name && can_show(argument)) add_variable(builder, argument, described);
    }
    NamedLocalList locals = pdb_named_locals(code->owner->assembly, code->token, builder->scratch);
    FOR_EACH (local, &locals) {
        uint32_t index = variables->argument_count + local.index;
        if (index >= variables->count || !can_show(&variables->items[index])) continue;
        Variable *variable = &variables->items[index];
        SourceVariable described = {local.name, variable->type, .index = index, .start = local.start, .end = local.end};
        if (!strncmp(local.name, closure_prefix, strlen(closure_prefix)))
            add_captured(builder, variable, described);
        else if (*local.name && !strchr(local.name, '<'))
            add_variable(builder, variable, described);
    }
}

void warn_of_missing_lines(Frontend *frontend) {
    if (frontend->program->debug_level == DEBUG_NONE) return;
    Diagnostics *diagnostics = frontend->diagnostics;
    FOR_EACH (warning, &frontend->assemblies->pdb_warnings)
        PUSH(diagnostics->arena, &diagnostics->warnings, arena_format(diagnostics->arena, "%s", warning));
    bool is_explained = frontend->assemblies->pdb_warnings.count;
    frontend->assemblies->pdb_warnings.count = 0;
    FOR_EACH (method, &frontend->program->methods) is_explained |= method->lines != NULL;
    if (is_explained) return;
    PUSH(diagnostics->arena, &diagnostics->warnings,
         arena_format(diagnostics->arena, "%s: there is no portable PDB in it or beside it, so -g has no lines to give",
                      frontend->input->path));
}
