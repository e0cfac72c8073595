// The address of each constant static is followed through variables and into callees. If the address goes where it
// cannot be followed, the static counts as written. The class library is trusted with addresses that it takes itself.
#include "frontend/reach/written-statics.h"

// What a function may do with an address. These are flags.
typedef enum Fate { FATE_ONLY_READ = 0, FATE_WRITTEN = 1, FATE_RETURNED = 2 } Fate;

typedef struct Search {
    Arena scratch;
    Map parameter_fates; // A uint32_t of Fates, by method and position.
    uint32_t depth;      // How many calls deep the search is.
    Map is_listed;       // By the id of the data.
    StringList *names;
    Arena *names_arena;
} Search;

// The addresses that are being followed through one function.
typedef struct Trail {
    bool *is_held;    // By the id of a variable.
    bool has_statics; // The trail starts at the address of `data`, or of any constant static if that is null.
    const Data *data;
    bool has_grown;
    uint32_t fate;
} Trail;

static bool is_constant_static(const Data *data) { return data->field && data->is_constant; }

// A field whose bytes are in the assembly, as those of an array's initialiser or a span are, is not followed: no
// constructor stores to it, and it lies in read-only memory.
static bool is_followed(const Data *data) {
    const Assembly *assembly = is_constant_static(data) ? type_definition(data->field->owner)->assembly : NULL;
    return assembly &&
           !(metadata_cell(&assembly->metadata, field_source(data->field)->token, FIELD_FLAGS) & FIELD_HAS_RVA);
}

static bool is_on_trail(const Trail *trail, const Location *value) {
    if (!value) return false;
    if (location_is_variable(value)) return trail->is_held[value->id];
    if (value->kind != LOCATION_DATA || !trail->has_statics) return false;
    return trail->data ? value->data == trail->data : is_followed(value->data);
}

static void extend_to_results(Trail *trail, Instruction *instruction) {
    FOR_EACH_RESULT (result, instruction) {
        if (!storage_is_word((*result)->storage)) continue;
        trail->has_grown |= !trail->is_held[(*result)->id];
        trail->is_held[(*result)->id] = true;
    }
}

// The library's readonly structs write `this` only in their constructors, whatever they do with its address.
static bool keeps_this_unchanged(const Method *method) {
    const Definition *owner = method_definition(method) ? method_definition(method)->owner : NULL;
    return owner && owner->assembly->is_framework && !(method->flags & METHOD_IS_STATIC) &&
           strcmp(method->name, ".ctor") != 0 &&
           metadata_attribute(&owner->assembly->metadata, owner->token, "IsReadOnlyAttribute", NULL);
}

static uint32_t follow(Search *search, const Function *function, Trail trail);

static Trail new_trail(Search *search, const Function *function) {
    return (Trail){.is_held = NEW_ARRAY(&search->scratch, bool, function->variable_count)};
}

static uint32_t parameter_fate(Search *search, const Method *method, uint32_t position) {
    enum { DEEPEST_CALL = 32 };
    if (position == 0 && keeps_this_unchanged(method)) return FATE_ONLY_READ;
    const Function *body = method->body;
    if (!body || position >= body->parameters.count || search->depth == DEEPEST_CALL) return FATE_WRITTEN;
    uint64_t key = (uint64_t)method->id << 32 | position;
    uint32_t *fate = map_get(&search->parameter_fates, key);
    if (fate) return *fate;
    fate = NEW(&search->scratch, uint32_t);
    *fate = FATE_WRITTEN; // What a recursive call sees until the answer is known.
    map_put(&search->scratch, &search->parameter_fates, key, fate);
    Trail trail = new_trail(search, body);
    trail.is_held[body->parameters.items[position]->id] = true;
    search->depth++;
    *fate = follow(search, body, trail);
    search->depth--;
    return *fate;
}

static void follow_source(Search *search, Trail *trail, Instruction *instruction, uint32_t position) {
    if (instruction->op == OP_CALL) {
        uint32_t fate = parameter_fate(search, instruction->method, position);
        trail->fate |= fate & FATE_WRITTEN;
        if (fate & FATE_RETURNED) extend_to_results(trail, instruction);
    } else if (instruction->op == OP_RETURN) {
        trail->fate |= FATE_RETURNED;
    } else if (instruction_effects(instruction) & WRITES_MEMORY) {
        trail->fate |= FATE_WRITTEN;
    } else {
        extend_to_results(trail, instruction);
    }
}

static bool is_reached_through(const Trail *trail, const Location *place) {
    return place && !location_is_value(place) && (is_on_trail(trail, place->base) || is_on_trail(trail, place->index));
}

static uint32_t follow(Search *search, const Function *function, Trail trail) {
    do {
        trail.has_grown = false;
        FOR_EACH (block, &function->blocks) {
            FOR_EACH_INSTRUCTION (instruction, block) {
                if (is_reached_through(&trail, instruction->destination)) trail.fate |= FATE_WRITTEN;
                for (uint32_t i = 0; i < instruction->source_count; i++) {
                    const Location *source = instruction->sources[i];
                    if (is_on_trail(&trail, source) ||
                        (source->kind >= LOCATION_FIELD_ADDRESS && is_reached_through(&trail, source)))
                        follow_source(search, &trail, instruction, i);
                }
            }
        }
    } while (trail.has_grown && !(trail.fate & FATE_WRITTEN));
    return trail.fate;
}

static bool may_write_through(Search *search, const Function *function, const Data *data) {
    Trail trail = new_trail(search, function);
    trail.has_statics = true;
    trail.data = data;
    return follow(search, function, trail) & (FATE_WRITTEN | FATE_RETURNED);
}

static void add_written(Search *search, const Data *data) {
    if (map_get(&search->is_listed, data->id)) return;
    map_put(&search->scratch, &search->is_listed, data->id, search);
    PUSH(search->names_arena, search->names, arena_format(search->names_arena, "%s", data->name));
}

static void search_function(Search *search, const Function *function) {
    Map is_seen = {0};
    VECTOR(const Data *) addressed = {0};
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            const Location *place = instruction->destination;
            if (place && place->kind == LOCATION_STATIC && is_constant_static(place->data))
                add_written(search, place->data);
            FOR_EACH_USE (use, instruction) {
                const Data *data = (*use)->kind == LOCATION_DATA ? (*use)->data : NULL;
                if (!data || !is_followed(data) || map_get(&is_seen, data->id)) continue;
                map_put(&search->scratch, &is_seen, data->id, search);
                PUSH(&search->scratch, &addressed, data);
            }
        }
    }
    // Most functions write through none of these addresses, and one walk that follows them all together shows that.
    if (!addressed.count || !may_write_through(search, function, NULL)) return;
    FOR_EACH (data, &addressed)
        if (may_write_through(search, function, data)) add_written(search, data);
}

// Reflection's thunks hand out the addresses of statics, but FieldInfo.SetValue refuses those that are read-only.
static bool is_searched(const Method *method) {
    return method->body && !(method->flags & METHOD_IS_FRAMEWORK) && method_source(method)->kind != METHOD_GENERATED &&
           !(method == method->owner->startup->constructor &&
             method->owner->startup->initialization == INITIALIZATION_DONE);
}

void find_written_statics(Frontend *frontend, StringList *names, Arena *arena) {
    Search search = {.names = names, .names_arena = arena};
    FOR_EACH (method, &frontend->program->reached)
        if (is_searched(method)) search_function(&search, method->body);
    FOR_EACH (data, &frontend->program->data)
        FOR_EACH (pointer, &data->pointers)
            if (data->is_reached && pointer.data && is_followed(pointer.data)) add_written(&search, pointer.data);
    arena_free(&search.scratch);
}
