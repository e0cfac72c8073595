// Adds methods, selectors, types and data to the program. Each pair of a selector and a constructed type may have a
// target, so whichever of the two is found later is tried against all of the other kind.
#include "frontend/reach/search.h"

#include "frontend/import/dynamic-casts.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/types.h"
#include "frontend/reach/instance-limits.h"
#include "frontend/reach/open-program.h"
#include "frontend/reach/problems.h"
#include "frontend/reach/rare-members.h"
#include "frontend/reflection/known-types.h"

void reach_method(Reach *reach, Method *method) {
    MethodChain *chain = method_chain(method);
    if (chain->is_rare) PUSH(reach->arena, &reach->promoted, method);
    chain->is_rare = false;
    if (method->flags & METHOD_IS_REACHED) return;
    method->flags = (method->flags & ~METHOD_IS_LATE) | METHOD_IS_REACHED;
    chain->reached_from = chain->cause = reach->current;
    chain->is_speculative = reach->current && method_chain(reach->current)->is_speculative;
    cut_generic_recursion(reach->frontend, method);
    if (is_forced_late(reach->frontend, method)) method->flags |= METHOD_IS_LATE;
    if (!(method->flags & METHOD_IS_LATE)) PUSH(&reach->program->arena, &reach->program->reached, method);
}

void leave_late(Reach *reach, Method *method) {
    if (method->flags & METHOD_IS_REACHED) return;
    if (can_be_late(method)) {
        method->flags |= METHOD_IS_LATE;
        return;
    }
    reach_method(reach, method);
    method_chain(method)->is_rare = true;
}

bool is_settled(const Method *method) { return (method->flags & METHOD_IS_REACHED) && !method_chain(method)->is_rare; }

static void add_target(Reach *reach, Selector *selector, Type *type) {
    selector->is_searched |= is_too_wide(reach->program, selector);
    if (selector->is_searched) return;
    Method *target = resolve_virtual(reach->frontend, type, selector->method);
    if (!target) target = dynamic_target(reach->frontend, type, selector->method);
    if (!target) return;
    PUSH(&reach->program->arena, &selector->targets, (Target){type, target});
    if (is_settled(target)) return;
    if (has_limits(reach->program) && is_rare_target(selector->method, target)) {
        leave_late(reach, target);
        return;
    }
    ProspectQueue *queue = is_one_of_many(reach->frontend, target) ? &reach->poor_prospects : &reach->prospects;
    PUSH(reach->arena, &queue->all, (Prospect){target, reach->current, selector->method});
}

static void add_claimed_target(Reach *reach, Selector *selector, Type *castable) {
    if (!type_is_assignable(castable, receiver_type(selector->method))) add_target(reach, selector, castable);
}

void reach_selector(Reach *reach, Method *method, bool is_rare) {
    MethodChain *chain = method_chain(method);
    if (method->selector && (is_rare || !chain->is_called_rarely)) return;
    chain->called_by = reach->current;
    chain->is_called_rarely = is_rare;
    if (!method->selector) {
        method->selector = NEW(&reach->program->arena, Selector);
        method->selector->method = method;
        PUSH(&reach->program->arena, &reach->program->selectors, method->selector);
    }
    Selector *selector = method->selector;
    selector->is_searched = is_rare || leaves_selector_late(reach->frontend, method);
    if (selector->is_searched) return;
    Type *receiver = receiver_type(method);
    SelectorList *kin = map_get(&reach->selectors, receiver->id);
    if (!kin) map_put(reach->arena, &reach->selectors, receiver->id, kin = NEW(reach->arena, SelectorList));
    PUSH(reach->arena, kin, selector);
    subtypes_watch(&reach->constructed, receiver);
    IndexList places = subtypes_of(&reach->constructed, receiver, &reach->scratch);
    FOR_EACH (place, &places) add_target(reach, selector, reach->constructed.members.items[place]);
    if (receiver->kind != TYPE_INTERFACE) return;
    PUSH(reach->arena, &reach->interface_selectors, selector);
    FOR_EACH (type, &reach->castables) add_claimed_target(reach, selector, type);
}

void construct_type(Reach *reach, Type *type) {
    if (type->use->is_constructed) return;
    type_lay_out(type);
    if (leaves_type_late(reach->frontend, type, reach->current)) return;
    type->use->is_constructed = true;
    type->use->constructed_by = reach->current;
    PUSH(&reach->program->arena, &reach->program->constructed, type);
    reach->receivers.count = 0;
    subtypes_add(&reach->constructed, type, &reach->receivers);
    FOR_EACH (receiver, &reach->receivers) {
        const SelectorList *selectors = map_get(&reach->selectors, receiver->id);
        FOR_EACH (selector, selectors) add_target(reach, selector, type);
    }
    if (!(type->flags & TYPE_IS_DYNAMIC_CASTABLE) || !has_dynamic_casts(reach->frontend)) return;
    PUSH(reach->arena, &reach->castables, type);
    FOR_EACH (selector, &reach->interface_selectors) add_claimed_target(reach, selector, type);
}

static bool can_construct(Type *type) {
    if (!type_can_have_objects(type)) return false;
    type_lay_out(type);
    return !type_source(type)->problem;
}

void construct_if_possible(Reach *reach, Type *type) {
    if (type->flags & TYPE_IS_NULLABLE) type = type->element;
    if (!can_construct(type)) return;
    type->use->is_kept |= type_is_array(type);
    construct_type(reach, type);
}

void reach_data(Reach *reach, Data *data) {
    if (data->is_reached) return;
    data->is_reached = true;
    PUSH(reach->arena, &reach->pending_data, data);
}

void reach_initializer(Reach *reach, Type *type) {
    if (type->startup->initialization == INITIALIZATION_DONE || type->startup->initializer) return;
    reach_data(reach, program_add_initializer(reach->program, type));
    reach_method(reach, type->startup->constructor);
}

void name_type(Reach *reach, Type *type) {
    if (reach->current && !(reach->current->flags & METHOD_IS_FRAMEWORK)) {
        type->use->is_named_by_user = true;
        reach->has_open_types |= (type->flags & TYPE_IS_OPEN) != 0;
        if (mentions_function_pointer(type)) report_need(reach->frontend, reach->current, "a function pointer's Type");
    }
    if (type->use->is_named) return;
    type->use->is_named = true;
    PUSH(reach->arena, &reach->named, type);
    if (!(type->flags & TYPE_IS_OPEN)) type_lay_out(type);
    // The stubs make an array of any rank from its `typeof`, so naming an array type counts as constructing it.
    if (type_is_array(type) && can_construct(type)) construct_type(reach, type);
}

// Reflection or late code makes the object that such a constructor is given, so no `new` names its type.
static void construct_if_constructor(Reach *reach, const Method *method) {
    if (method->owner->kind != TYPE_CLASS || strcmp(method->name, ".ctor") != 0) return;
    construct_if_possible(reach, method->owner);
    method->owner->use->is_kept |= method->owner->use->is_constructed;
}

void take_prospect(Reach *reach, Prospect prospect) {
    Method *method = prospect.method;
    bool is_new = !is_settled(method);
    reach->current = prospect.cause;
    if (is_new && leaves_target_late(reach->frontend, method)) {
        if (prospect.selector) leave_late(reach, method);
        return;
    }
    if (!prospect.selector) PUSH(&reach->program->arena, &reach->program->kept, method);
    if (!is_new) return;
    reach_method(reach, method);
    if (prospect.selector) {
        // The chain of calls that messages show goes through the virtual call, even if the object was found after it.
        method_chain(method)->reached_from = method_chain(prospect.selector)->called_by;
        return;
    }
    method_chain(method)->is_speculative = true;
    reach->current = method;
    construct_if_constructor(reach, method);
}

void reach_profiled_method(Reach *reach, Method *method) {
    method->runs = 1;
    if (method->flags & METHOD_IS_LATE) method->flags &= ~METHOD_IS_REACHED;
    reach->current = NULL;
    PUSH(&reach->program->arena, &reach->program->kept, method);
    if (!(method->flags & METHOD_IS_REACHED)) {
        reach_method(reach, method);
        method_chain(method)->is_speculative = true;
    }
    construct_if_constructor(reach, method);
}
