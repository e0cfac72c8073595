// devirtualise: uses what the closed program shows about types. Needs: SSA, a closed program.
// - A virtual call becomes direct if the receiver's possible types all have one target. With two or three types and a
//   small target, it becomes a choice among direct calls.
//   In an open program other types may come, so the tests end with the virtual call, and even one target needs a test.
// - An indirect call of a known address becomes direct, and the fields of a delegate that was made here are known.
// - A call of a delegate that has few likely targets tests for each, and calls it directly.
// - A test for a class that has no instance fails, and an array of a class that has no subclass takes any instance.
//   before:  r = call_virtual Area s       after:  t = type_of s
//                                                  branch eq t, Circle: circle, square
//                                          circle: r1 = call Circle.Area s ...
#include "opt/analysis/cold.h"
#include "opt/analysis/values.h"
#include "opt/common/remarks.h"
#include "opt/program/copy-body.h"
#include "opt/program/program-passes.h"
#include "opt/program/world.h"

enum { MOST_GUARDED_TYPES = 3, SMALL_TARGET_SIZE = 40, TINY_TARGET_SIZE = 12 };

// The targets that a receiver can have.
typedef struct Choice {
    Instruction *call;
    Target targets[MOST_GUARDED_TYPES];
    uint32_t count; // One more than the array holds if there are too many.
    bool has_one_method, has_array;
    bool is_tiny; // A delegate's targets are hardly larger than their calls.
} Choice;

static bool may_be_receiver(const Program *program, Fact known, Type *type) {
    if (!known.type) return true;
    if (known.is_exact && !type_is_array(known.type)) return type == known.type;
    if ((type->flags & TYPE_IS_DYNAMIC_CASTABLE) && known.type->kind == TYPE_INTERFACE) return true;
    // An array type that is made at run time has the methods of System.Array.
    return type == program->array_class || type_is_assignable(type, known.type);
}

// While types are still being loaded, there are no lists of targets.
static Choice ask_loader(const Program *program, Instruction *call, Fact known) {
    const Loader *loader = &program->loader;
    bool is_exact = known.type && known.is_exact && !type_is_array(known.type);
    Method *method = is_exact ? loader->resolve_virtual(loader->context, known.type, call->method) : NULL;
    return (Choice){.call = call, .targets = {{known.type, method}}, .count = method != NULL, .has_one_method = true};
}

static Choice find_choice(const Values *values, const World *world, Instruction *instruction) {
    const Program *program = values->function->program;
    Choice choice = {.call = instruction, .has_one_method = !program->is_open};
    const Selector *selector = instruction->method->selector;
    Fact known = value_type(values, instruction->sources[0]);
    if (program->loader.resolve_virtual) return ask_loader(program, instruction, known);
    if (!selector) return choice;
    TargetList targets = world_targets(world, selector, known.type, values->scratch);
    FOR_EACH (target, &targets) {
        if (!may_be_receiver(program, known, target.type)) continue;
        if (!target.method) return (Choice){0};
        if (known.is_exact && target.type == known.type)
            return (Choice){.call = instruction, .targets = {target}, .count = 1, .has_one_method = true};
        if (choice.count < MOST_GUARDED_TYPES) choice.targets[choice.count] = target;
        if (choice.count <= MOST_GUARDED_TYPES) choice.count++;
        choice.has_one_method &= target.method == choice.targets[0].method;
        choice.has_array |= type_is_array(target.type) || target.type == program->array_class;
        if (!choice.has_one_method && choice.count > MOST_GUARDED_TYPES && !type_is_array(target.type)) break;
    }
    return choice;
}

static void call_directly(Instruction *call, Method *method) {
    call->op = OP_CALL;
    call->method = method;
}

static bool is_worth_guarding(const Function *function, const PassContext *context, const Choice *choice) {
    if (!choice->count || choice->count > MOST_GUARDED_TYPES || choice->has_array) return false;
    if (context->level == OPTIMIZE_SIZE || choice->call->op != OP_CALL_VIRTUAL || choice->call->is_tail_call)
        return false;
    for (uint32_t i = 0; i < choice->count; i++) {
        const Method *method = choice->targets[i].method;
        const Summary *summary = world_summary(context->world, function->method, method);
        if (summary->body && summary->size <= SMALL_TARGET_SIZE && !(method->flags & METHOD_NO_INLINING)) return true;
    }
    return false;
}

// C# keeps the delegate of a lambda in a field, and makes it on the path that finds the field empty.
static const MethodList *likely_targets(const Values *values, const World *world, const Location *delegate) {
    const Instruction *phi = value_defined_by(values, delegate, OP_PHI);
    MethodList *targets = NEW(values->scratch, MethodList);
    for (uint32_t i = 0; phi && i < phi->source_count; i++) {
        Method *target = new_delegate_target(value_definition(values, phi->sources[i]));
        if (target) PUSH(values->scratch, targets, target);
    }
    return targets->count ? targets : world_delegate_targets(world, value_type(values, delegate).type);
}

// Only the user's own targets are worth a test: those of the library are mostly callbacks that seldom run.
static Choice find_delegate_choice(const Values *values, const PassContext *context, Instruction *call) {
    const Instruction *load = value_definition(values, call->sources[call->source_count - 1]);
    if (!load || !instruction_is_load(load) || load->sources[0]->kind != LOCATION_FIELD) return (Choice){0};
    const MethodList *targets = likely_targets(values, context->world, load->sources[0]->base);
    if (!targets || context->level == OPTIMIZE_SIZE || call->is_tail_call) return (Choice){0};
    Choice choice = {.call = call, .is_tiny = true};
    bool has_small_target = false;
    FOR_EACH (target, targets) {
        const Summary *summary = world_summary(context->world, values->function->method, target);
        if (choice.count == MOST_GUARDED_TYPES || !summary->body ||
            !call_fits_body(call, call->source_count - 1, summary->body))
            return (Choice){0};
        choice.targets[choice.count++].method = target;
        choice.is_tiny &= summary->size <= TINY_TARGET_SIZE;
        has_small_target |=
            summary->size <= SMALL_TARGET_SIZE && !(target->flags & (METHOD_NO_INLINING | METHOD_KEEPS_SMALL));
    }
    return has_small_target ? choice : (Choice){0};
}

static Instruction *append_at_call(Function *function, Block *block, const Instruction *call, Opcode op,
                                   uint32_t source_count, Location *const *sources) {
    Instruction *instruction = instruction_new(function, op, NULL, source_count, sources);
    instruction->cil_offset = call->cil_offset;
    instruction->site = call->site;
    block_append(block, instruction);
    return instruction;
}

// With no method, the call stays indirect or virtual.
static void append_direct_call(Function *function, Block *block, const Instruction *call, Method *method, Block *join) {
    uint32_t count = call->source_count - (method && call->op == OP_CALL_INDIRECT);
    Instruction *direct = append_at_call(function, block, call, method ? OP_CALL : call->op, count, call->sources);
    direct->method = method ? method : call->method;
    direct->extra_result_count = call->extra_result_count;
    direct->extra_results = NEW_ARRAY(&function->arena, Location *, call->extra_result_count);
    Instruction *phi = join->first;
    for (uint32_t i = 0; i < instruction_result_count(call); i++, phi = phi->next) {
        Location *result = new_local(function, phi->destination->storage, phi->destination->type);
        *(i ? &direct->extra_results[i - 1] : &direct->destination) = result;
        phi_add_source(function, phi, block, result);
    }
    append_at_call(function, block, call, OP_JUMP, 0, NULL);
    PUSH(&function->arena, &block->successors, join);
}

// Replaces the call by a chain of tests, each of which leads to a direct call of one target.
static void guard_call(Function *function, const Choice *choice) {
    Instruction *call = choice->call;
    Block *block = call->block;
    Block *join = block_split_after(function, call);
    for (uint32_t i = instruction_result_count(call); i-- > 0;)
        instruction_insert_before(join->first, instruction_new(function, OP_PHI, instruction_result(call, i), 0, NULL));
    instruction_unlink(call);
    bool is_virtual = call->op == OP_CALL_VIRTUAL;
    Location *tested = call->sources[call->source_count - 1];
    if (is_virtual) {
        tested = new_local(function, STORAGE_REF, function->program->runtime_type);
        append_at_call(function, block, call, OP_TYPE_OF, 1, call->sources)->destination = tested;
    }
    bool is_last_certain = is_virtual && !function->program->is_open;
    for (uint32_t i = 0; i + is_last_certain < choice->count; i++) {
        Target target = choice->targets[i];
        Location *sources[] = {tested, is_virtual ? new_type_handle(function, target.type)
                                                  : new_function_address(function, target.method)};
        append_at_call(function, block, call, OP_BRANCH, 2, sources)->condition = CONDITION_EQ;
        Block *match = function_add_block(function, block->handler);
        Block *other = function_add_block(function, block->handler);
        PUSH(&function->arena, &block->successors, match);
        PUSH(&function->arena, &block->successors, other);
        append_direct_call(function, match, call, target.method, join);
        block = other;
    }
    block->is_cold = !is_last_certain; // The indirect call that remains is cold, so no later run guards it again.
    append_direct_call(function, block, call, is_last_certain ? choice->targets[choice->count - 1].method : NULL, join);
}

typedef VECTOR(Choice) ChoiceList;

// The class library has many polymorphic calls that seldom run, so there only those in loops are guarded.
static bool guard_calls(Function *function, const ChoiceList *choices, Arena *scratch) {
    if (!choices->count) return false;
    Graph *graph = graph_new(function, scratch);
    graph_find_dominators(graph);
    graph_find_loops(graph);
    const bool *is_cold = find_cold_blocks(function, graph, scratch);
    bool has_changed = false;
    for (uint32_t i = choices->count; i-- > 0;) {
        const Block *block = choices->items[i].call->block;
        bool needs_loop = (function->method->flags & METHOD_KEEPS_SMALL) && !choices->items[i].is_tiny;
        if (is_cold[block->id] || (needs_loop && !graph_node(graph, block)->loop)) continue;
        guard_call(function, &choices->items[i]);
        has_changed = true;
    }
    return has_changed;
}

static bool resolve_indirect_call(const Values *values, World *world, Instruction *call) {
    const Location *address = call->sources[call->source_count - 1];
    const Instruction *copy = value_definition(values, address);
    if (copy && instruction_is_copy(copy)) address = copy->sources[0];
    if (address->kind != LOCATION_FUNCTION) return false;
    const Function *body = world_summary(world, values->function->method, address->method)->body;
    if (!body || !call_fits_body(call, call->source_count - 1, body)) return false;
    call->source_count--;
    call_directly(call, address->method);
    return true;
}

// A delegate never changes after the stores that directly follow its allocation.
static bool resolve_delegate_field(const Values *values, Instruction *load) {
    const Location *field = load->sources[0];
    const Instruction *allocation =
        field->kind == LOCATION_FIELD ? value_defined_by(values, field->base, OP_NEW) : NULL;
    if (!allocation || !(allocation->type->flags & TYPE_IS_DELEGATE)) return false;
    for (const Instruction *store = allocation->next; store->op == OP_MOVE && store != load; store = store->next) {
        if (!location_equals(store->destination, field)) continue;
        load->sources[0] = store->sources[0];
        return true;
    }
    return false;
}

static bool is_safe_store(const Values *values, const World *world, const Instruction *check) {
    const Type *array = value_type(values, check->sources[0]).type;
    return array && type_is_array(array) && world_is_leaf_class(world, array->element) &&
           value_type(values, check->sources[1]).type == array->element;
}

static bool resolve(Values *values, const PassContext *context, Instruction *instruction, ChoiceList *choices) {
    Function *function = values->function;
    switch (instruction->op) {
    case OP_MOVE: return instruction_is_load(instruction) && resolve_delegate_field(values, instruction);
    case OP_CALL_INDIRECT: {
        if (resolve_indirect_call(values, context->world, instruction)) return true;
        Choice choice = find_delegate_choice(values, context, instruction);
        if (choice.count) PUSH(context->scratch, choices, choice);
        return false;
    }
    case OP_IS_INSTANCE:
        if (world_may_have_instance(context->world, instruction->type)) return false;
        instruction_become(function, instruction, OP_MOVE, new_zero(function, STORAGE_I4), NULL);
        return true;
    case OP_CHECK_STORE:
        if (!is_safe_store(values, context->world, instruction)) return false;
        instruction_unlink(instruction);
        return true;
    case OP_CALL_VIRTUAL:
    case OP_VIRTUAL_FUNCTION: break;
    default: return false;
    }
    Choice choice = find_choice(values, context->world, instruction);
    if (!choice.count || !choice.has_one_method) {
        if (is_worth_guarding(function, context, &choice)) PUSH(context->scratch, choices, choice);
        return false;
    }
    if (instruction->op == OP_CALL_VIRTUAL) {
        call_directly(instruction, choice.targets[0].method);
    } else {
        instruction_become(function, instruction, OP_MOVE, new_function_address(function, choice.targets[0].method),
                           NULL);
    }
    return true;
}

bool devirtualise(Function *function, const PassContext *context) {
    Values values = values_new(function, context->scratch);
    ChoiceList choices = {0};
    bool has_changed = false;
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block) has_changed |= resolve(&values, context, instruction, &choices);
    return guard_calls(function, &choices, context->scratch) || has_changed;
}

static void explain_virtual_call(const Values *values, const PassContext *context, const Instruction *call) {
    enum { MOST_NAMED_TYPES = 4 };
    const Selector *selector = call->method->selector;
    Fact known = value_type(values, call->sources[0]);
    Buffer reason = {.arena = context->scratch};
    uint32_t count = 0;
    for (uint32_t i = 0; selector && i < selector->targets.count; i++) {
        Type *type = selector->targets.items[i].type;
        if (!may_be_receiver(values->function->program, known, type) || ++count > MOST_NAMED_TYPES) continue;
        buffer_print(&reason, count == 1 ? "the object may be a " : " or a ");
        type_print_name(&reason, type);
    }
    if (!count) buffer_print(&reason, "the program makes no object that has this method");
    if (count > MOST_NAMED_TYPES) buffer_format(&reason, ", among %u types", count);
    remark_at(context, values->function, call, "the call to %s was not devirtualised: %s",
              method_name(context->scratch, call->method), buffer_text(&reason));
}

void explain_virtual_calls(Function *function, const PassContext *context) {
    Values values = values_new(function, context->scratch);
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (call, block) {
            if (is_inlined_from_library(call)) continue;
            if (call->op == OP_CALL_VIRTUAL) explain_virtual_call(&values, context, call);
            if (call->op == OP_CALL_INDIRECT && !block->is_cold)
                remark_at(
                    context, function, call,
                    "the call of a delegate or a function pointer was not devirtualised: its target is not known here");
        }
    }
}
