#include "frontend/interop/marshaller-requests.h"

#include "frontend/import/delegates.h"
#include "frontend/interop/callbacks.h"
#include "frontend/interop/native-signatures.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"

#define NATIVE_FORMS "Pencil.NativeForms"

// A method that looks a native form up by its type, and how many types it knew when it was built.
typedef struct FormFinder {
    Method *method;
    uint32_t type_count;
} FormFinder;

typedef struct InteropState {
    FormFinder form_finders[2]; // For layouts, and for delegates.
} InteropState;

void open_interop(Frontend *frontend) { frontend->interop = NEW(frontend->arena, InteropState); }

static Form *form_for_marshal(Frontend *frontend, Type *type) {
    if (type->flags & TYPE_IS_DELEGATE) return form_of(frontend, type, (FormRules){.role = ROLE_FIELD});
    return form_of_contents(frontend, type);
}

static Location *description_of(Builder *builder, Type *type) {
    const Form *form = form_for_marshal(builder->frontend, type);
    if (form->kind == FORM_FAULTY) return integer(builder, STORAGE_I8, 0);
    return new_data_address(builder->function, describe_form(builder->frontend, form, true), 0);
}

static bool form_of_argument(Builder *builder, Method *method, int detail) {
    (void)detail;
    push_scalar(builder, description_of(builder, type_argument(method)));
    return true;
}

static bool native_size(Builder *builder, Method *method, int detail) {
    (void)detail;
    const Form *form = form_of_contents(builder->frontend, type_argument(method));
    push_scalar(builder, integer(builder, STORAGE_I4, form_is_measurable(form) ? (int32_t)form->size : -1));
    return true;
}

static bool has_form_of_kind(Frontend *frontend, Type *type, bool wants_delegate) {
    if (!(type->flags & TYPE_IS_DELEGATE) == wants_delegate) return false;
    if (!wants_delegate) return form_of_contents(frontend, type)->kind != FORM_FAULTY;
    const Method *invoke = delegate_invoke(frontend, type);
    return invoke && !native_signature_of(frontend, invoke, FROM_THUNK).fault;
}

static bool form_of_kind(Builder *builder, Method *method, int wants_delegate) {
    Type *type = type_argument(method);
    // The instance for Exact only names the method.
    bool has_form = type != known_type(builder->frontend, "Pencil.Exact") &&
                    has_form_of_kind(builder->frontend, type, wants_delegate);
    push_scalar(builder, has_form ? description_of(builder, type) : integer(builder, STORAGE_I8, 0));
    return true;
}

// The user's own types that the program names or makes, and those of the library that the user names.
static bool can_be_found(Frontend *frontend, Type *type, bool wants_delegate) {
    const Definition *definition = type_definition(type);
    if (!definition || type->arguments.count) return false;
    bool is_made =
        type->use->is_constructed && (!definition->assembly->is_framework || type_is_known(type, "System", "Action"));
    return (is_made || type->use->is_named_by_user) && has_form_of_kind(frontend, type, wants_delegate);
}

static TypeList findable_types(Frontend *frontend, bool wants_delegate) {
    TypeList types = {0};
    FOR_EACH (type, &frontend->program->types)
        if (can_be_found(frontend, type, wants_delegate)) PUSH(frontend->arena, &types, type);
    return types;
}

static bool find_form(Builder *builder, Method *method, int wants_delegate) {
    (void)method;
    Location *sought = pop_scalar(builder, STORAGE_REF);
    Location *found = integer(builder, STORAGE_I8, 0);
    TypeList types = findable_types(builder->frontend, wants_delegate);
    FOR_EACH (type, &types)
        found = emit_select(builder, CONDITION_EQ, sought, new_type_handle(builder->function, type),
                            description_of(builder, type), found);
    push_scalar(builder, found);
    builder->frontend->interop->form_finders[wants_delegate] = (FormFinder){builder->method, types.count};
    method_source(builder->method)->is_provisional = true;
    return true;
}

void find_bodies_without_forms(Frontend *frontend, MethodList *stale) {
    for (size_t i = 0; i < COUNT_OF(frontend->interop->form_finders); i++) {
        FormFinder *finder = &frontend->interop->form_finders[i];
        if (!finder->method || findable_types(frontend, i).count == finder->type_count) continue;
        PUSH(frontend->arena, stale, finder->method);
        finder->method = NULL;
    }
}

static bool make_object(Builder *builder, Method *method, int runs_constructor) {
    Type *type = type_argument(method);
    bool is_concrete = type->kind == TYPE_CLASS && !(type->flags & TYPE_IS_ABSTRACT);
    MethodDefinition *constructor = is_concrete ? methods_named(type_definition(type), ".ctor") : NULL;
    while (constructor && parameter_count_of(constructor)) constructor = constructor->next_overload;
    if (runs_constructor && constructor) {
        import_new_object(builder, instantiate_method(builder->frontend, constructor, type, NULL));
    } else if (!runs_constructor && is_concrete) {
        type_lay_out(type);
        Instruction *allocation = emit(builder, OP_NEW, temporary(builder, STORAGE_REF, type), 0, NULL);
        allocation->type = type;
        push_scalar(builder, allocation->destination);
    } else {
        push_scalar(builder, integer(builder, STORAGE_REF, 0));
    }
    return true;
}

static bool make_array(Builder *builder, Method *method, int detail) {
    (void)detail;
    Type *type = type_argument(method);
    Instruction *array =
        EMIT(builder, OP_NEW_VECTOR, temporary(builder, STORAGE_REF, type), pop_scalar(builder, STORAGE_I8));
    array->type = type;
    push_scalar(builder, array->destination);
    return true;
}

static bool delegate_code(Builder *builder, Method *method, int is_callback) {
    Frontend *frontend = builder->frontend;
    Method *invoke = delegate_invoke(frontend, type_argument(method));
    if (!invoke) {
        push_scalar(builder, integer(builder, STORAGE_I8, 0));
        return true;
    }
    Method *code = is_callback ? delegate_callback(frontend, invoke)
                               : derived_method(frontend, invoke, METHOD_NATIVE_DELEGATE, 0, NULL);
    push_scalar(builder, new_function_address(builder->function, code));
    return true;
}

static Method *find_marshaler_factory(Frontend *frontend, Type *type) {
    Signature wanted = {.result = known_type(frontend, "System.Runtime.InteropServices.ICustomMarshaler"),
                        .parameters = {&frontend->program->string_type, 1, 1}};
    for (; type && type_definition(type); type = type->base) {
        MethodDefinition *found = find_method(type_definition(type), type_scope(type), "GetInstance", &wanted);
        if (found) return instantiate_method(frontend, found, type, NULL);
        type_load_hierarchy(type);
    }
    return NULL;
}

static bool call_marshaler_factory(Builder *builder, Method *method, int detail) {
    (void)detail;
    Method *factory = find_marshaler_factory(builder->frontend, type_argument(method));
    if (factory)
        import_call(builder, factory, CALL_PLAIN);
    else
        call_known(builder, "Pencil.CustomForm", "LacksFactory", 1, type_argument(method));
    return true;
}

const Intrinsic interop_intrinsics[] = {
    {"Pencil.CustomForm", "CallFactory", 1, call_marshaler_factory, 0},
    {NATIVE_FORMS, "Of", 0, form_of_argument, 0},
    {NATIVE_FORMS, "SizeOf", 0, native_size, 0},
    {NATIVE_FORMS, "LayoutOf", 0, form_of_kind, false},
    {NATIVE_FORMS, "DelegateOf", 0, form_of_kind, true},
    {NATIVE_FORMS, "SelectLayout", 1, find_form, false},
    {NATIVE_FORMS, "SelectDelegate", 1, find_form, true},
    {NATIVE_FORMS, "Allocate", 0, make_object, false},
    {NATIVE_FORMS, "Construct", 0, make_object, true},
    {NATIVE_FORMS, "NewArray", 1, make_array, 0},
    {NATIVE_FORMS, "CallbackCode", 0, delegate_code, true},
    {NATIVE_FORMS, "NativeCallCode", 0, delegate_code, false},
    {0},
};
