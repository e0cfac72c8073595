#include "frontend/intrinsics/cultures.h"

#include "frontend/culture-switches.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/settings.h"

static bool is_invariant(Builder *builder, Method *method, int is_final) {
    return fold_call(builder, method,
                     is_invariant_by(builder->frontend, is_final ? FINAL_INVARIANT_SWITCH : INVARIANT_SWITCH));
}

// A Type object comes from a `typeof`, from an object, from a type that is made of it, or from reflection.
static bool may_hold_type_object(Frontend *frontend, const Type *wanted) {
    if (frontend->program->is_open || wanted->use->is_named || wanted->use->is_constructed) return true;
    if (known_method(frontend, "Pencil.Intrinsics", "Catalog", 0, NULL)->flags & METHOD_IS_REACHED) return true;
    FOR_EACH (type, &frontend->program->types) {
        if (type->element == wanted) return true;
        FOR_EACH (argument, &type->arguments)
            if (argument == wanted) return true;
    }
    return false;
}

static bool may_ask_for_date_formats(Frontend *frontend) {
    return may_hold_type_object(frontend, known_type(frontend, "System.Globalization.DateTimeFormatInfo"));
}

static bool date_formats(Builder *builder, Method *method, int detail) {
    (void)detail;
    bool may_ask = may_ask_for_date_formats(builder->frontend);
    method_source(builder->method)->is_provisional = !may_ask;
    return fold_call(builder, method, may_ask);
}

void find_bodies_without_date_formats(Frontend *frontend, MethodList *stale) {
    Method *method = known_method(frontend, "System.Globalization.CultureInfo", "GetFormat", 1, NULL);
    if (!method_source(method)->is_provisional || !may_ask_for_date_formats(frontend)) return;
    method_source(method)->is_provisional = false;
    PUSH(frontend->arena, stale, method);
}

const Intrinsic culture_intrinsics[] = {
    {"Pencil.Cultures", "get_AreLeftOut", 0, is_invariant, false},
    {"Pencil.Cultures", "get_AreUnwanted", 0, is_invariant, true},
    {"Pencil.Cultures", "get_MayAskForDateFormats", 0, date_formats, 0},
    {0},
};
