#include "frontend/debug/list-cil.h"

#include <inttypes.h>

#include "frontend/load/methods.h"
#include "frontend/load/parameters.h"
#include "frontend/read/cil-encoding.h"
#include "frontend/read/pdb.h"
#include "ir/display-name.h"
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

typedef struct CilListing {
    Listing *listing;
    Buffer *text;
    const MethodDefinition *code;
    Assembly *assembly;
    Scope scope;
    CilBody body;
    TypeList locals;
    const char **local_names;
} CilListing;

static const char *label_at(const CilListing *cil, uint32_t index) {
    return arena_format(cil->text->arena, "IL_%04x", cil->body.instructions.items[index].offset);
}

static void print_field(const CilListing *cil, Token token) {
    const Metadata *metadata = &cil->assembly->metadata;
    bool is_own = token_table(token) == TABLE_FIELD;
    if (!metadata_check(metadata, token, is_own ? TABLE_FIELD : TABLE_MEMBER_REF)) return;
    Token owner = is_own ? metadata_owner(metadata, token) : metadata_cell(metadata, token, MEMBER_REF_PARENT);
    type_print_name(cil->text, resolve_type(cil->assembly, owner, cil->scope));
    buffer_format(cil->text, ".%s", metadata_text(metadata, token, is_own ? FIELD_NAME : MEMBER_REF_NAME));
}

static void print_call_signature(const CilListing *cil, Token token) {
    Cursor blob = metadata_blob(&cil->assembly->metadata, token, ONLY_COLUMN);
    Signature signature = read_signature(cil->assembly, blob, cil->scope);
    type_print_name(cil->text, signature.result);
    buffer_print(cil->text, "(");
    FOR_EACH (type, &signature.parameters)
        buffer_format(cil->text, "%s%s", type_index ? ", " : "", type_name(cil->text->arena, type));
    buffer_print(cil->text, ")");
}

static void print_token(const CilListing *cil, Token token) {
    const Metadata *metadata = &cil->assembly->metadata;
    Table table = token_table(token);
    if (table == TABLE_USER_STRING) {
        Cursor string = metadata_user_string(metadata, token);
        print_utf16(cil->text, string.bytes, string.size / 2);
    } else if (table == TABLE_FIELD ||
               (table == TABLE_MEMBER_REF &&
                cursor_peek(metadata_blob(metadata, token, MEMBER_REF_SIGNATURE)) == SIGNATURE_FIELD)) {
        print_field(cil, token);
    } else if (table == TABLE_METHOD_DEF || table == TABLE_MEMBER_REF || table == TABLE_METHOD_SPEC) {
        const Method *method = resolve_method(cil->assembly, token, cil->scope);
        size_t start = cil->text->size;
        buffer_print(cil->text, method_display_name(cil->text->arena, method));
        listing_mention_method(cil->listing, start, method, false);
    } else if (table == TABLE_SIGNATURE) {
        print_call_signature(cil, token);
    } else {
        type_print_name(cil->text, resolve_type(cil->assembly, token, cil->scope));
    }
}

static void print_variable(const CilListing *cil, bool is_local, uint32_t index, bool shows_index) {
    const char *name = !is_local                   ? argument_name(cil->code, index)
                       : index < cil->locals.count ? cil->local_names[index]
                                                   : NULL;
    if (name || shows_index) buffer_print(cil->text, " ");
    if (name)
        listing_mention(cil->listing, name, NO_VARIABLE, name);
    else if (shows_index)
        buffer_format(cil->text, "%u", index);
}

static void print_constant(const CilListing *cil, const CilInstruction *instruction) {
    Location number = {.kind = LOCATION_FLOAT, .storage = instruction->detail, .integer = instruction->operand};
    if (storage_is_float(number.storage))
        buffer_format(cil->text, " %.*g", number.storage == STORAGE_R4 ? 9 : 17, location_float(&number));
    else
        buffer_format(cil->text, " %" PRId64, instruction->operand);
}

static void print_targets(const CilListing *cil, const CilInstruction *instruction) {
    bool is_conditional = instruction->op == CIL_BRANCH || instruction->op == CIL_BRANCH_ZERO;
    for (int64_t i = 0; i < (instruction->op == CIL_SWITCH ? instruction->operand : 1); i++) {
        const char *label = label_at(cil, instruction->targets[i]);
        buffer_format(cil->text, "%s%s", i ? ", " : " ", label);
        listing_add_edge(cil->listing, label, is_conditional ? EDGE_TRUE : EDGE_PLAIN);
    }
}

// Prints the prefixes and the opcode from the body's bytes, because the decoder has merged their short and long forms.
static Encoding print_opcode(const CilListing *cil, const CilInstruction *instruction) {
    Cursor code = cursor_at(cil->body.code, instruction->offset);
    for (;;) {
        uint32_t opcode =
            cursor_peek(code) == 0xfe ? 0x100 + cursor_peek(cursor_at(code, code.offset + 1)) : cursor_peek(code);
        Encoding encoding = read_encoding(&code);
        buffer_print(cil->text, opcode_names[opcode]);
        if (encoding.op != CIL_PREFIX) return encoding;
        buffer_print(cil->text, " ");
        if (encoding.format == OPERAND_U8) buffer_format(cil->text, "%u", cursor_u8(&code));
        if (encoding.format == OPERAND_U32) print_token(cil, cursor_u32(&code));
        if (encoding.format != OPERAND_NONE) buffer_print(cil->text, " ");
    }
}

static void list_instruction(const CilListing *cil, const CilInstruction *instruction) {
    buffer_format(cil->text, "    %04x  ", instruction->offset);
    Encoding encoding = print_opcode(cil, instruction);
    bool has_operand = encoding.format != OPERAND_NONE;
    if (instruction->op >= CIL_LOAD_ARGUMENT && instruction->op <= CIL_STORE_LOCAL) {
        print_variable(cil, instruction->op >= CIL_LOAD_LOCAL, (uint32_t)instruction->operand, has_operand);
    } else if (instruction->targets) {
        print_targets(cil, instruction);
    } else if (has_operand && instruction->op == CIL_CONSTANT) {
        print_constant(cil, instruction);
    } else if (has_operand) {
        buffer_print(cil->text, " ");
        print_token(cil, (Token)instruction->operand);
        bool is_virtual = instruction->op == CIL_CALL_VIRTUAL || instruction->op == CIL_VIRTUAL_FUNCTION;
        if (is_virtual && cil->listing->mentions.count) LAST(&cil->listing->mentions).is_virtual = true;
    }
    listing_end_cil(cil->listing, instruction->offset);
}

static void list_label(const CilListing *cil, uint32_t index) {
    const CilInstruction *instructions = cil->body.instructions.items;
    const char *label = label_at(cil, index);
    CilOp before = index ? instructions[index - 1].op : CIL_JUMP;
    if (before < CIL_JUMP)
        listing_add_edge(cil->listing, label,
                         before == CIL_BRANCH || before == CIL_BRANCH_ZERO ? EDGE_FALSE : EDGE_PLAIN);
    listing_start_block(cil->listing, label, false);
    buffer_format(cil->text, "%s:", label);
    listing_end_line(cil->listing, LINE_LABEL);
    const Clause *clauses = cil->body.clauses.items;
    for (int32_t clause = instructions[index].try_clause; clause != NO_CLAUSE; clause = clauses[clause].next)
        listing_add_edge(cil->listing, label_at(cil, clauses[clause].filter_start), EDGE_EXCEPTION);
}

static void list_declarations(const CilListing *cil) {
    FOR_EACH (type, &cil->locals) {
        buffer_format(cil->text, "    .local %u: %s", type_index, type_name(cil->text->arena, type));
        print_variable(cil, true, type_index, false);
        listing_end_line(cil->listing, LINE_DECLARATION);
    }
    FOR_EACH (clause, &cil->body.clauses) {
        buffer_format(cil->text, "    .try %s to %s ", label_at(cil, clause.try_start), label_at(cil, clause.try_end));
        if (clause.kind == CLAUSE_CATCH) {
            buffer_print(cil->text, "catch ");
            print_token(cil, clause.caught);
        } else if (clause.kind == CLAUSE_FILTER) {
            buffer_format(cil->text, "filter %s", label_at(cil, clause.filter_start));
        } else {
            buffer_print(cil->text, clause.kind == CLAUSE_FINALLY ? "finally" : "fault");
        }
        buffer_format(cil->text, " handler %s to %s", label_at(cil, clause.handler_start),
                      label_at(cil, clause.handler_end));
        listing_end_line(cil->listing, LINE_DECLARATION);
    }
}

void list_cil(Listing *listing, const Method *method) {
    Arena *arena = listing->text.arena;
    CilListing cil = {
        .listing = listing, .text = &listing->text, .code = method_code(method), .scope = method_scope(method)};
    if (!cil.code || decode_body(&cil.body, cil.code->owner->assembly, cil.code->token, arena)) {
        buffer_print(cil.text, "; It has no CIL: pencil writes its body.");
        listing_end_line(listing, LINE_DECLARATION);
        return;
    }
    cil.assembly = cil.code->owner->assembly;
    const Metadata *metadata = &cil.assembly->metadata;
    if (cil.body.locals && metadata_check(metadata, cil.body.locals, TABLE_SIGNATURE))
        cil.locals = read_types(cil.assembly, metadata_blob(metadata, cil.body.locals, ONLY_COLUMN), cil.scope, NULL);
    cil.local_names = pdb_local_names(cil.code->owner->assembly, cil.code->token, cil.locals.count, arena);
    list_declarations(&cil);
    const CilInstruction *instructions = cil.body.instructions.items;
    for (uint32_t i = 0; i + 1 < cil.body.instructions.count; i++) { // The last only marks the body's end.
        if (instructions[i].entry_count || instructions[i - 1].op >= CIL_JUMP) list_label(&cil, i);
        list_instruction(&cil, &instructions[i]);
    }
}
