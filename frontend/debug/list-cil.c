#include "frontend/debug/list-cil.h"

#include <inttypes.h>

#include "frontend/debug/variable-names.h"
#include "frontend/load/methods.h"
#include "frontend/read/cil-encoding.h"
#include "frontend/read/pdb.h"
#include "ir/text/labels.h"

// ECMA-335 III.1.2.1, by opcode. Those that start with 0xfe follow from 0x100.
// clang-format off
static const char *const opcode_names[] = {
    "nop", "break", "ldarg.0", "ldarg.1", "ldarg.2", "ldarg.3", "ldloc.0", "ldloc.1", "ldloc.2", "ldloc.3", "stloc.0",
    "stloc.1", "stloc.2", "stloc.3", "ldarg.s", "ldarga.s", "starg.s", "ldloc.s", "ldloca.s", "stloc.s", "ldnull",
    "ldc.i4.m1", "ldc.i4.0", "ldc.i4.1", "ldc.i4.2", "ldc.i4.3", "ldc.i4.4", "ldc.i4.5", "ldc.i4.6", "ldc.i4.7",
    "ldc.i4.8", "ldc.i4.s", "ldc.i4", "ldc.i8", "ldc.r4", "ldc.r8",
    [0x25] = "dup", "pop", "jmp", "call", "calli", "ret", "br.s", "brfalse.s", "brtrue.s", "beq.s", "bge.s", "bgt.s",
    "ble.s", "blt.s", "bne.un.s", "bge.un.s", "bgt.un.s", "ble.un.s", "blt.un.s", "br", "brfalse", "brtrue", "beq",
    "bge", "bgt", "ble", "blt", "bne.un", "bge.un", "bgt.un", "ble.un", "blt.un", "switch",
    [0x46] = "ldind.i1", "ldind.u1", "ldind.i2", "ldind.u2", "ldind.i4", "ldind.u4", "ldind.i8", "ldind.i", "ldind.r4",
    "ldind.r8", "ldind.ref", "stind.ref", "stind.i1", "stind.i2", "stind.i4", "stind.i8", "stind.r4", "stind.r8",
    [0x58] = "add", "sub", "mul", "div", "div.un", "rem", "rem.un", "and", "or", "xor", "shl", "shr", "shr.un", "neg",
    "not", "conv.i1", "conv.i2", "conv.i4", "conv.i8", "conv.r4", "conv.r8", "conv.u4", "conv.u8", "callvirt", "cpobj",
    "ldobj", "ldstr", "newobj", "castclass", "isinst", "conv.r.un",
    [0x79] = "unbox", "throw", "ldfld", "ldflda", "stfld", "ldsfld", "ldsflda", "stsfld", "stobj", "conv.ovf.i1.un",
    "conv.ovf.i2.un", "conv.ovf.i4.un", "conv.ovf.i8.un", "conv.ovf.u1.un", "conv.ovf.u2.un", "conv.ovf.u4.un",
    "conv.ovf.u8.un", "conv.ovf.i.un", "conv.ovf.u.un", "box", "newarr", "ldlen", "ldelema",
    [0x90] = "ldelem.i1", "ldelem.u1", "ldelem.i2", "ldelem.u2", "ldelem.i4", "ldelem.u4", "ldelem.i8", "ldelem.i",
    "ldelem.r4", "ldelem.r8", "ldelem.ref", "stelem.i", "stelem.i1", "stelem.i2", "stelem.i4", "stelem.i8", "stelem.r4",
    "stelem.r8", "stelem.ref", "ldelem", "stelem", "unbox.any",
    [0xb3] = "conv.ovf.i1", "conv.ovf.u1", "conv.ovf.i2", "conv.ovf.u2", "conv.ovf.i4", "conv.ovf.u4", "conv.ovf.i8",
    "conv.ovf.u8",
    [0xc2] = "refanyval", "ckfinite",
    [0xc6] = "mkrefany",
    [0xd0] = "ldtoken", "conv.u2", "conv.u1", "conv.i", "conv.ovf.i", "conv.ovf.u", "add.ovf", "add.ovf.un", "mul.ovf",
    "mul.ovf.un", "sub.ovf", "sub.ovf.un", "endfinally", "leave", "leave.s", "stind.i", "conv.u",
    [0x100] = "arglist", "ceq", "cgt", "cgt.un", "clt", "clt.un", "ldftn", "ldvirtftn",
    [0x109] = "ldarg", "ldarga", "starg", "ldloc", "ldloca", "stloc", "localloc",
    [0x111] = "endfilter", "unaligned.", "volatile.", "tail.", "initobj", "constrained.", "cpblk", "initblk", "no.",
    "rethrow",
    [0x11c] = "sizeof", "refanytype", "readonly.",
};
// clang-format on

typedef struct Lister {
    Listing *listing;
    Buffer *text;
    const MethodDefinition *code;
    Assembly *assembly;
    Scope scope;
    CilBody body;
    TypeList locals;
    const char **local_names;
} Lister;

static const char *label_at(const Lister *lister, uint32_t index) {
    return arena_format(lister->text->arena, "IL_%04x", lister->body.instructions.items[index].offset);
}

static void print_field(const Lister *lister, Token token) {
    const Metadata *metadata = &lister->assembly->metadata;
    bool is_own = token_table(token) == TABLE_FIELD;
    if (!metadata_check(metadata, token, is_own ? TABLE_FIELD : TABLE_MEMBER_REF)) return;
    Token owner = is_own ? metadata_owner(metadata, token) : metadata_cell(metadata, token, MEMBER_REF_PARENT);
    type_print_name(lister->text, resolve_type(lister->assembly, owner, lister->scope));
    buffer_format(lister->text, ".%s", metadata_text(metadata, token, is_own ? FIELD_NAME : MEMBER_REF_NAME));
}

static void print_call_signature(const Lister *lister, Token token) {
    Cursor blob = metadata_blob(&lister->assembly->metadata, token, ONLY_COLUMN);
    Signature signature = read_signature(lister->assembly, blob, lister->scope);
    type_print_name(lister->text, signature.result);
    buffer_print(lister->text, "(");
    FOR_EACH (type, &signature.parameters)
        buffer_format(lister->text, "%s%s", type_index ? ", " : "", type_name(lister->text->arena, type));
    buffer_print(lister->text, ")");
}

static void print_token(const Lister *lister, Token token) {
    const Metadata *metadata = &lister->assembly->metadata;
    Table table = token_table(token);
    if (table == TABLE_USER_STRING) {
        Cursor string = metadata_user_string(metadata, token);
        print_utf16(lister->text, string.bytes, string.size / 2);
    } else if (table == TABLE_FIELD ||
               (table == TABLE_MEMBER_REF &&
                cursor_peek(metadata_blob(metadata, token, MEMBER_REF_SIGNATURE)) == SIGNATURE_FIELD)) {
        print_field(lister, token);
    } else if (table == TABLE_METHOD_DEF || table == TABLE_MEMBER_REF || table == TABLE_METHOD_SPEC) {
        method_print_name(lister->text, resolve_method(lister->assembly, token, lister->scope));
    } else if (table == TABLE_SIGNATURE) {
        print_call_signature(lister, token);
    } else {
        type_print_name(lister->text, resolve_type(lister->assembly, token, lister->scope));
    }
}

static void print_variable(const Lister *lister, bool is_local, uint32_t index, bool shows_index) {
    const char *name = !is_local                      ? argument_name(lister->code, index)
                       : index < lister->locals.count ? lister->local_names[index]
                                                      : NULL;
    if (name || shows_index) buffer_print(lister->text, " ");
    if (name)
        listing_mention(lister->listing, name, NO_VARIABLE, name);
    else if (shows_index)
        buffer_format(lister->text, "%u", index);
}

static void print_constant(const Lister *lister, const CilInstruction *instruction) {
    Location number = {.kind = LOCATION_FLOAT, .storage = instruction->detail, .integer = instruction->operand};
    if (storage_is_float(number.storage))
        buffer_format(lister->text, " %.*g", number.storage == STORAGE_R4 ? 9 : 17, location_float(&number));
    else
        buffer_format(lister->text, " %" PRId64, instruction->operand);
}

static void print_targets(const Lister *lister, const CilInstruction *instruction) {
    bool is_conditional = instruction->op == CIL_BRANCH || instruction->op == CIL_BRANCH_ZERO;
    for (int64_t i = 0; i < (instruction->op == CIL_SWITCH ? instruction->operand : 1); i++) {
        const char *label = label_at(lister, instruction->targets[i]);
        buffer_format(lister->text, "%s%s", i ? ", " : " ", label);
        listing_add_edge(lister->listing, label, is_conditional ? EDGE_TRUE : EDGE_PLAIN);
    }
}

// Prints the prefixes and the opcode, which the decoder has merged with their like.
static Encoding print_opcode(const Lister *lister, const CilInstruction *instruction) {
    Cursor code = cursor_at(lister->body.code, instruction->offset);
    for (;;) {
        uint32_t opcode =
            cursor_peek(code) == 0xfe ? 0x100 + cursor_peek(cursor_at(code, code.offset + 1)) : cursor_peek(code);
        Encoding encoding = read_encoding(&code);
        buffer_print(lister->text, opcode_names[opcode]);
        if (encoding.op != CIL_PREFIX) return encoding;
        buffer_print(lister->text, " ");
        if (encoding.format == OPERAND_U8) buffer_format(lister->text, "%u", cursor_u8(&code));
        if (encoding.format == OPERAND_U32) print_token(lister, cursor_u32(&code));
        if (encoding.format != OPERAND_NONE) buffer_print(lister->text, " ");
    }
}

static void list_instruction(const Lister *lister, const CilInstruction *instruction) {
    buffer_format(lister->text, "    %04x  ", instruction->offset);
    Encoding encoding = print_opcode(lister, instruction);
    bool has_operand = encoding.format != OPERAND_NONE;
    if (instruction->op >= CIL_LOAD_ARGUMENT && instruction->op <= CIL_STORE_LOCAL) {
        print_variable(lister, instruction->op >= CIL_LOAD_LOCAL, (uint32_t)instruction->operand, has_operand);
    } else if (instruction->targets) {
        print_targets(lister, instruction);
    } else if (has_operand && instruction->op == CIL_CONSTANT) {
        print_constant(lister, instruction);
    } else if (has_operand) {
        buffer_print(lister->text, " ");
        print_token(lister, (Token)instruction->operand);
    }
    listing_end_instruction(lister->listing, instruction->offset, NULL);
}

static void list_label(const Lister *lister, uint32_t index) {
    const CilInstruction *instructions = lister->body.instructions.items;
    const char *label = label_at(lister, index);
    CilOp before = index ? instructions[index - 1].op : CIL_JUMP;
    if (before < CIL_JUMP)
        listing_add_edge(lister->listing, label,
                         before == CIL_BRANCH || before == CIL_BRANCH_ZERO ? EDGE_FALSE : EDGE_PLAIN);
    listing_start_block(lister->listing, label, false);
    buffer_format(lister->text, "%s:", label);
    listing_end_line(lister->listing, LINE_LABEL);
    const Clause *clauses = lister->body.clauses.items;
    for (int32_t clause = instructions[index].try_clause; clause != NO_CLAUSE; clause = clauses[clause].next)
        listing_add_edge(lister->listing, label_at(lister, clauses[clause].filter_start), EDGE_EXCEPTION);
}

static void list_declarations(const Lister *lister) {
    FOR_EACH (type, &lister->locals) {
        buffer_format(lister->text, "    .local %u: %s", type_index, type_name(lister->text->arena, type));
        print_variable(lister, true, type_index, false);
        listing_end_line(lister->listing, LINE_DECLARATION);
    }
    FOR_EACH (clause, &lister->body.clauses) {
        buffer_format(lister->text, "    .try %s to %s ", label_at(lister, clause.try_start),
                      label_at(lister, clause.try_end));
        if (clause.kind == CLAUSE_CATCH) {
            buffer_print(lister->text, "catch ");
            print_token(lister, clause.caught);
        } else if (clause.kind == CLAUSE_FILTER) {
            buffer_format(lister->text, "filter %s", label_at(lister, clause.filter_start));
        } else {
            buffer_print(lister->text, clause.kind == CLAUSE_FINALLY ? "finally" : "fault");
        }
        buffer_format(lister->text, " handler %s to %s", label_at(lister, clause.handler_start),
                      label_at(lister, clause.handler_end));
        listing_end_line(lister->listing, LINE_DECLARATION);
    }
}

void list_cil(Listing *listing, const Method *method) {
    Arena *arena = listing->text.arena;
    Lister lister = {
        .listing = listing, .text = &listing->text, .code = method_code(method), .scope = method_scope(method)};
    if (!lister.code || decode_body(&lister.body, lister.code, arena)) {
        buffer_print(lister.text, "; It has no CIL: pencil writes its body.");
        listing_end_line(listing, LINE_DECLARATION);
        return;
    }
    lister.assembly = lister.code->owner->assembly;
    const Metadata *metadata = &lister.assembly->metadata;
    if (lister.body.locals && metadata_check(metadata, lister.body.locals, TABLE_SIGNATURE))
        lister.locals =
            read_types(lister.assembly, metadata_blob(metadata, lister.body.locals, ONLY_COLUMN), lister.scope, NULL);
    lister.local_names = pdb_local_names(lister.code, lister.locals.count, arena);
    list_declarations(&lister);
    const CilInstruction *instructions = lister.body.instructions.items;
    for (uint32_t i = 0; i + 1 < lister.body.instructions.count; i++) { // The last stands for the end.
        if (instructions[i].entry_count || instructions[i - 1].op >= CIL_JUMP) list_label(&lister, i);
        list_instruction(&lister, &instructions[i]);
    }
}
