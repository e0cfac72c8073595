#include "opt/analysis/spell-operand.h"

#include <string.h>

static const char *operator_of(Opcode op) {
    static const char *const operators[OPCODE_COUNT] = {
        [OP_ADD] = "+",  [OP_SUB] = "-",  [OP_MUL] = "*",    [OP_DIV] = "/", [OP_UDIV] = "/",
        [OP_REM] = "%",  [OP_UREM] = "%", [OP_AND] = "&",    [OP_OR] = "|",  [OP_XOR] = "^",
        [OP_SHL] = "<<", [OP_SHR] = ">>", [OP_USHR] = ">>>",
    };
    return operators[op];
}

static const char *spell(const Values *values, const Location *operand, int depth);

static const char *join(const Values *values, const char *left, const char *middle, const char *right,
                        const char *end) {
    return left && right ? arena_format(values->scratch, "%s%s%s%s", left, middle, right, end) : NULL;
}

static const char *spell_factor(const Values *values, const Location *operand, int depth) {
    const char *text = spell(values, operand, depth);
    return text && strchr(text, ' ') ? arena_format(values->scratch, "(%s)", text) : text;
}

static const char *spell_definition(const Values *values, const Instruction *definition, int depth) {
    Location *const *sources = definition->sources;
    Opcode op = definition->op;
    if (op == OP_MOVE || op == OP_EXTEND_I4 || op == OP_EXTEND_U4 || op == OP_NARROW)
        return spell(values, sources[0], depth);
    if (!operator_of(op)) return NULL;
    const char *left = spell_factor(values, sources[0], depth);
    if (op == OP_ADD && sources[1]->kind == LOCATION_INTEGER && sources[1]->integer < 0)
        return join(values, left, " - ", spell(values, sources[1], depth) + 1, "");
    return join(values, left, arena_format(values->scratch, " %s ", operator_of(op)),
                spell_factor(values, sources[1], depth), "");
}

static const char *spell(const Values *values, const Location *operand, int depth) {
    if (operand->kind == LOCATION_INTEGER) return arena_format(values->scratch, "%ld", operand->integer);
    if (location_is_variable(operand) && operand->name) return operand->name;
    if (!depth--) return NULL;
    switch (operand->kind) {
    case LOCATION_LOCAL: return spell_definition(values, value_definition(values, operand), depth);
    case LOCATION_SLOT: return operand->offset || operand->index ? NULL : operand->slot->name;
    case LOCATION_STATIC: return operand->data->field ? operand->data->field->name : NULL;
    case LOCATION_FIELD: return join(values, spell(values, operand->base, depth), ".", operand->field->name, "");
    case LOCATION_LENGTH: return join(values, spell(values, operand->base, depth), ".", "Length", "");
    case LOCATION_ELEMENT:
        if (!operand->index) return NULL;
        return join(values, spell(values, operand->base, depth), "[", spell(values, operand->index, depth), "]");
    default: return NULL;
    }
}

const char *spell_operand(const Values *values, const Location *operand) {
    enum { DEEPEST_SPELLING = 6 };
    return spell(values, operand, DEEPEST_SPELLING);
}
