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
#include "ir/cold.h"
#include "ir/display-name.h"
#include "opt/analysis/values.h"
#include "opt/common/remarks.h"
#include "opt/program/copy-body.h"
#include "opt/program/guard-call.h"
#include "opt/program/program-passes.h"
#include "opt/program/world.h"

enum { SMALL_TARGET_SIZE = 40, TINY_TARGET_SIZE = 12 };

// The targets that a receiver can have.
typedef struct Choice {
    Instruction *call;
    Target targets[MOST_GUARDED_TARGETS];
    uint32_t count; // One more than the array holds if there are too many.
    bool has_one_method, has_array;
    bool is_hint; // There may be others, even in a closed program.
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
        if (choice.count < MOST_GUARDED_TARGETS) choice.targets[choice.count] = target;
        if (choice.count <= MOST_GUARDED_TARGETS) choice.count++;
        choice.has_one_method &= target.method == choice.targets[0].method;
        choice.has_array |= type_is_array(target.type) || target.type == program->array_class;
        if (!choice.has_one_method && choice.count > MOST_GUARDED_TARGETS && !type_is_array(target.type)) break;
    }
    return choice;
}

static void call_directly(Instruction *call, Method *method) {
    call->op = OP_CALL;
    call->method = method;
}

static bool is_worth_guarding(const Function *function, const PassContext *context, const Choice *choice) {
    if (!choice->count || choice->count > MOST_GUARDED_TARGETS || choice->has_array) return false;
    if (context->level == OPTIMIZE_SIZE || choice->call->op != OP_CALL_VIRTUAL || choice->call->is_tail_call)
        return false;
    for (uint32_t i = 0; i < choice->count; i++) {
        const Method *method = choice->targets[i].method;
        const Summary *summary = world_summary(context->world, function->method, method);
        if (summary->body && summary->size <= SMALL_TARGET_SIZE && !(method->flags & METHOD_NO_INLINING)) return true;
    }
    return false;
}

static Choice find_hinted_choice(const Function *function, const World *world, Instruction *call) {
    Choice choice = {.call = call, .is_hint = true};
    TargetList likely = flow_likely_targets(world_flow(world), function->method, call);
    FOR_EACH (target, &likely) choice.targets[choice.count++] = target;
    return choice;
}

// C# keeps the delegate of a lambda in a field, and makes it on the path that finds the field empty.
static const MethodList *likely_targets(const Values *values, const World *world, const Instruction *call,
                                        const Location *delegate) {
    const Instruction *phi = value_defined_by(values, delegate, OP_PHI);
    MethodList *targets = NEW(values->scratch, MethodList);
    for (uint32_t i = 0; phi && i < phi->source_count; i++) {
        Method *target = new_delegate_target(value_definition(values, phi->sources[i]));
        if (target) PUSH(values->scratch, targets, target);
    }
    TargetList hinted =
        targets->count ? (TargetList){0} : flow_likely_targets(world_flow(world), values->function->method, call);
    FOR_EACH (target, &hinted) PUSH(values->scratch, targets, target.method);
    return targets->count ? targets : world_delegate_targets(world, value_type(values, delegate).type);
}

// Only the user's own targets are worth a test: those of the library are mostly callbacks that seldom run.
static Choice find_delegate_choice(const Values *values, const PassContext *context, Instruction *call) {
    const Instruction *load = value_definition(values, call->sources[call->source_count - 1]);
    if (!load || !instruction_is_load(load) || load->sources[0]->kind != LOCATION_FIELD) return (Choice){0};
    const MethodList *targets = likely_targets(values, context->world, call, load->sources[0]->base);
    if (!targets || context->level == OPTIMIZE_SIZE || call->is_tail_call) return (Choice){0};
    Choice choice = {.call = call, .is_tiny = true};
    bool has_small_target = false;
    FOR_EACH (target, targets) {
        const Summary *summary = world_summary(context->world, values->function->method, target);
        if (choice.count == MOST_GUARDED_TARGETS || !summary->body ||
            !call_fits_body(call, call->source_count - 1, summary->body))
            return (Choice){0};
        choice.targets[choice.count++].method = target;
        choice.is_tiny &= summary->size <= TINY_TARGET_SIZE;
        has_small_target |=
            summary->size <= SMALL_TARGET_SIZE && !(target->flags & METHOD_NO_INLINING) && !method_keeps_small(target);
    }
    return has_small_target ? choice : (Choice){0};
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
        bool needs_loop = method_keeps_small(function->method) && !choices->items[i].is_tiny;
        const Choice *choice = &choices->items[i];
        if (is_cold[block->id] || choice->call->is_guarded || (needs_loop && !graph_node(graph, block)->loop)) continue;
        Guard guard = {.call = choice->call, .count = choice->count};
        guard.is_complete = choice->call->op == OP_CALL_VIRTUAL && !function->program->is_open && !choice->is_hint;
        for (uint32_t j = 0; j < choice->count; j++) guard.targets[j] = choice->targets[j];
        guard_call(function, &guard);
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
        if (choice.count > MOST_GUARDED_TARGETS || choice.has_array)
            choice = find_hinted_choice(function, context->world, instruction);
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
              method_display_name(context->scratch, call->method), buffer_text(&reason));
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
