#include "frontend/load/load-checks.h"

#include "frontend/load/definitions.h"
#include "frontend/load/fields.h"
#include "frontend/load/loader.h"
#include "frontend/load/methods.h"
#include "frontend/load/missing.h"
#include "frontend/load/recovery.h"
#include "frontend/load/type-rules.h"

enum { DEEPEST_CHECK = 500 };

static const Problem *if_load_failure(const Problem *problem) { return problem && problem->failure ? problem : NULL; }

static const Problem *types_load_problem(Frontend *frontend, const TypeList *types) {
    const Problem *problem = NULL;
    FOR_EACH (type, types)
        if (!problem) problem = type_load_problem(frontend, type);
    return problem;
}

static const Problem *fields_load_problem(const Definition *definition) {
    Assembly *assembly = definition->assembly;
    const Problem *problem = NULL;
    FOR_EACH_ROW (field, definition->fields) {
        if (problem) break;
        Cursor signature = metadata_blob(&assembly->metadata, field, FIELD_SIGNATURE);
        bool is_instance = cursor_peek(cursor_at(signature, 1)) == ELEMENT_GENERIC_INSTANCE;
        if (cursor_peek(cursor_at(signature, is_instance ? 2 : 1)) == ELEMENT_VALUE_TYPE &&
            !(metadata_cell(&assembly->metadata, field, FIELD_FLAGS) & FIELD_LITERAL))
            problem = type_load_problem(assembly->frontend, read_field_type(assembly, signature, (Scope){0}));
    }
    return problem;
}

static TokenRange overrides_in(const Definition *definition) {
    return metadata_find(&definition->assembly->metadata, TABLE_METHOD_IMPL, METHOD_IMPL_CLASS, definition->token);
}

static bool is_comparable(const Type *type) { return !type_source(type)->problem && !(type->flags & TYPE_IS_OPEN); }

// Types that are missing or depend on type arguments are given the benefit of the doubt.
static bool may_share_signature(const MethodDefinition *method, const MethodDefinition *wanted) {
    if (parameter_count_of(method) != parameter_count_of(wanted)) return false;
    // The framework never changes, and is the most common by far. But no compiler has checked a TypeBuilder's type.
    if (wanted->owner->assembly->is_framework && !method->owner->assembly->metadata.growth) return true;
    Signature mine = open_signature(method);
    Signature theirs = open_signature(wanted);
    for (uint32_t i = 0; i <= mine.parameters.count && i <= theirs.parameters.count; i++) {
        const Type *a = i ? mine.parameters.items[i - 1] : mine.result;
        const Type *b = i ? theirs.parameters.items[i - 1] : theirs.result;
        if (a != b && is_comparable(a) && is_comparable(b)) return false;
    }
    return true;
}

static bool may_implement_by_name(const MethodDefinition *method, const MethodDefinition *wanted) {
    bool is_eligible = wanted->owner->type->kind == TYPE_INTERFACE
                           ? (method->flags & MEMBER_ACCESS_MASK) == MEMBER_PUBLIC
                           : !(method->flags & METHOD_NEW_SLOT);
    return method != wanted && (method->flags & METHOD_VIRTUAL) && is_eligible && may_share_signature(method, wanted);
}

static bool may_implement(const Type *holder, const MethodDefinition *wanted) {
    Definition *definition = type_definition(holder);
    if (!definition || !definition->token) return true;
    for (const MethodDefinition *method = methods_named(definition, wanted->name); method;
         method = method->next_overload)
        if (may_implement_by_name(method, wanted)) return true;
    const Metadata *metadata = &definition->assembly->metadata;
    FOR_EACH_ROW (row, overrides_in(definition)) {
        Token declaration = metadata_cell(metadata, row, METHOD_IMPL_DECLARATION);
        int column = token_table(declaration) == TABLE_MEMBER_REF ? MEMBER_REF_NAME : METHOD_DEF_NAME;
        if (strcmp(metadata_text(metadata, declaration, column), wanted->name) == 0) return true;
    }
    return false;
}

static bool may_be_implemented(const Type *type, const MethodDefinition *wanted) {
    for (const Type *level = type; level; level = level->base)
        if (may_implement(level, wanted)) return true;
    FOR_EACH (interface, &type->interfaces)
        if (may_implement(interface, wanted)) return true;
    return false;
}

// Whether the supertype may be of another version than `user` was compiled against. The framework never drops a method,
// and an assembly always fits its own types.
static bool may_have_changed(const Definition *user, const Type *supertype) {
    const Definition *definition = type_definition(supertype);
    return definition && definition->assembly != user->assembly && !definition->assembly->is_framework;
}

static const Problem *abstract_load_problem(const Definition *definition, const Type *supertype) {
    if (!type_definition(supertype) || !(supertype->flags & TYPE_IS_ABSTRACT) ||
        (definition->type->flags & TYPE_IS_ABSTRACT))
        return NULL;
    Definition *demanding = type_definition(supertype);
    FOR_EACH_ROW (token, demanding->methods) {
        const MethodDefinition *method = load_method_definition(demanding, token);
        bool is_demand = (method->flags & METHOD_ABSTRACT) && !(method->flags & METHOD_FINAL); // Not a re-abstraction.
        if (is_demand && !may_be_implemented(definition->type, method))
            return missing_implementation(definition, method);
    }
    return NULL;
}

static const Problem *overrides_load_problem(const Definition *definition) {
    Assembly *assembly = definition->assembly;
    FOR_EACH_ROW (row, overrides_in(definition)) {
        Token declaration = metadata_cell(&assembly->metadata, row, METHOD_IMPL_DECLARATION);
        Type *owner = NULL;
        if (token_table(declaration) == TABLE_MEMBER_REF &&
            !resolve_method_definition(assembly, declaration, type_scope(definition->type), &owner) &&
            !type_source(owner)->problem)
            return missing_member(assembly, declaration, owner);
    }
    return NULL;
}

static const Problem *definition_load_problem(Frontend *frontend, Definition *definition) {
    Type *type = definition->type;
    type_load_hierarchy(type);
    if (type_source(type)->problem) return if_load_failure(type_source(type)->problem);
    const Problem *problem = type->base ? type_load_problem(frontend, type->base) : NULL;
    if (!problem) problem = types_load_problem(frontend, &type->interfaces);
    if (!problem && type->base && (type->base->flags & TYPE_IS_SEALED)) problem = sealed_base(definition, type->base);
    if (!problem) problem = fields_load_problem(definition);
    bool has_foreign_supertype = false;
    for (const Type *base = type->base; base && !problem; base = base->base) {
        has_foreign_supertype |= may_have_changed(definition, base);
        problem = abstract_load_problem(definition, base);
    }
    FOR_EACH (interface, &type->interfaces) {
        has_foreign_supertype |= may_have_changed(definition, interface);
        if (!problem) problem = abstract_load_problem(definition, interface);
    }
    if (!problem && has_foreign_supertype) problem = overrides_load_problem(definition);
    return problem ? problem : broken_definition_rule(definition);
}

static void forget_check(void *subject) {
    TypeSource *source = subject;
    source->is_checked = false;
    source->load_problem = NULL;
}

// A type is taken to be sound while it is being checked, which ends each cycle.
const Problem *type_load_problem(Frontend *frontend, Type *type) {
    TypeSource *source = type_source(type);
    if (source->problem) return if_load_failure(source->problem);
    if (source->is_checked || frontend->loader->nesting > DEEPEST_CHECK || has_failed(frontend))
        return source->load_problem;
    source->is_checked = true;
    frontend->loader->nesting++;
    Definition *definition = source->definition;
    const Problem *problem = NULL;
    if (!definition && type->element) {
        problem = type_load_problem(frontend, type->element);
    } else if (type->definition) {
        problem = type_load_problem(frontend, type->definition);
        if (!problem) problem = types_load_problem(frontend, &type->arguments);
        if (!problem) problem = broken_type_constraint(frontend, type);
    } else if (definition && definition->token && !definition->assembly->is_framework) {
        problem = definition_load_problem(frontend, definition);
    }
    leave_nested(frontend);
    if (!is_lasting(frontend, problem)) undo_if_failed(frontend, forget_check, source);
    return source->load_problem = problem;
}

static const Problem *identity_load_problem(Frontend *frontend, const Method *method) {
    const Problem *problem = if_load_failure(method_source(method)->problem);
    if (!problem) problem = type_load_problem(frontend, method->owner);
    if (!problem) problem = types_load_problem(frontend, &method->arguments);
    return problem ? problem : type_load_problem(frontend, method->result);
}

const Problem *entry_load_problem(Frontend *frontend, const Method *method, const TypeList *locals) {
    const Problem *problem = identity_load_problem(frontend, method);
    if (!problem) problem = types_load_problem(frontend, &method->parameters);
    return problem ? problem : types_load_problem(frontend, locals);
}

// A caller can pass a reference without its class, but not a struct.
static const Problem *callee_load_problem(Frontend *frontend, const Method *method) {
    const Problem *problem = identity_load_problem(frontend, method);
    FOR_EACH (parameter, &method->parameters)
        if (!problem && (parameter->kind == TYPE_VALUE || type_source(parameter)->is_named_as_value))
            problem = type_load_problem(frontend, parameter);
    return problem ? problem : broken_method_constraint(frontend, method);
}

static const Problem *field_load_problem(Frontend *frontend, const Field *field) {
    const Problem *problem = if_load_failure(field_source(field)->problem);
    if (!problem) problem = type_load_problem(frontend, field->owner);
    return problem ? problem : type_load_problem(frontend, field->type);
}

static const Problem *token_load_problem(Assembly *assembly, Token token, Scope scope) {
    Table table = token_table(token);
    if (table == TABLE_TYPE_DEF || table == TABLE_TYPE_REF || table == TABLE_TYPE_SPEC)
        return type_load_problem(assembly->frontend, resolve_type(assembly, token, scope));
    return NULL;
}

const Problem *instruction_load_problem(Assembly *assembly, const CilInstruction *instruction, Scope scope) {
    Frontend *frontend = assembly->frontend;
    Token token = (Token)instruction->operand;
    switch (instruction->op) {
    case CIL_LOAD_FIELD ... CIL_STORE_FIELD: return field_load_problem(frontend, resolve_field(assembly, token, scope));
    case CIL_CALL:
    case CIL_CALL_VIRTUAL:
    case CIL_NEW_OBJECT:
    case CIL_FUNCTION:
    case CIL_VIRTUAL_FUNCTION:
    case CIL_JUMP_TO_METHOD: {
        const Problem *problem =
            instruction->constrained ? token_load_problem(assembly, instruction->constrained, scope) : NULL;
        return problem ? problem : callee_load_problem(frontend, resolve_method(assembly, token, scope));
    }
    case CIL_LOAD_INDIRECT ... CIL_STORE_ELEMENT:
        return instruction->detail ? NULL : token_load_problem(assembly, token, scope);
    case CIL_TOKEN:
    case CIL_ELEMENT_ADDRESS:
    case CIL_NEW_ARRAY:
    case CIL_COPY_OBJECT:
    case CIL_CLEAR_OBJECT:
    case CIL_SIZE:
    case CIL_BOX ... CIL_TYPED_REFERENCE_VALUE: return token_load_problem(assembly, token, scope);
    default: return NULL;
    }
}

const Problem *clause_load_problem(Assembly *assembly, const CilBody *body, const Clause *clause, Scope scope) {
    if (clause->kind == CLAUSE_CATCH) return token_load_problem(assembly, clause->caught, scope);
    const Problem *problem = NULL;
    for (uint32_t i = clause->filter_start; clause->kind == CLAUSE_FILTER && i < clause->handler_start && !problem; i++)
        problem = instruction_load_problem(assembly, &body->instructions.items[i], scope);
    return problem;
}
