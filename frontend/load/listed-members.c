#include "frontend/load/listed-members.h"

#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"

TypeList new_method_parameters(Definition *owner, Token method) {
    const Metadata *metadata = &owner->assembly->metadata;
    TypeList parameters = {0};
    FOR_EACH_ROW (row, metadata_find(metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, method)) {
        Type *parameter = new_unusable_type(owner->assembly, metadata_text(metadata, row, GENERIC_PARAM_NAME), NULL);
        parameter->kind = TYPE_PARAMETER;
        parameter->flags = TYPE_IS_OPEN;
        parameter->enclosing = owner->type;
        parameter->element_code = ELEMENT_METHOD_PARAMETER;
        parameter->rank = (uint8_t)parameters.count;
        PUSH(owner->assembly->frontend->arena, &parameters, parameter);
    }
    return parameters;
}

Method *listed_array_method(Frontend *frontend, Type *array, Token token) {
    char letter = (char)token;
    const char *name = letter == 'G' ? "Get" : letter == 'S' ? "Set" : letter == 'A' ? "Address" : ".ctor";
    Signature signature = {.flags = SIGNATURE_HAS_THIS,
                           .result = letter == 'G'   ? array->element
                                     : letter == 'A' ? byref_type(frontend, array->element)
                                                     : primitive_type(frontend, ELEMENT_VOID)};
    while (signature.parameters.count < token >> 8)
        PUSH(frontend->arena, &signature.parameters, primitive_type(frontend, ELEMENT_I4));
    if (letter == 'S') LAST(&signature.parameters) = array->element;
    return method_of_array(frontend, array, name, &signature);
}

Token member_token(const Method *method) {
    if (method_source(method)->kind == METHOD_OF_ARRAY)
        return (method->parameters.count - 1) << 8 | (uint8_t)method->name[0];
    return method_definition(method) ? method_definition(method)->token : 0;
}
