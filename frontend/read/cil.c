#include "frontend/read/cil.h"

#include "frontend/read/cil-encoding.h"

enum { TINY_HEADER = 2, FAT_HEADER = 3, HAS_SECTIONS = 0x8, ZEROES_LOCALS = 0x10 };
enum { SECTION_CLAUSES = 0x1, SECTION_FAT = 0x40, MORE_SECTIONS = 0x80, MOST_CLAUSES = 20000 };
enum { FAT_HEADER_SIZE = 12, SECTION_HEADER_SIZE = 4 };

typedef struct Decoder {
    CilBody *body;
    Arena *arena;
    uint32_t code_size;
    uint32_t *indexes; // By offset: one more than the index of the instruction that starts there.
    const char *fault;
} Decoder;

static uint32_t target_count(const CilInstruction *instruction) {
    return !instruction->targets ? 0 : instruction->op == CIL_SWITCH ? (uint32_t)instruction->operand : 1;
}

static void read_targets(Decoder *decoder, Cursor *code, CilInstruction *instruction, uint32_t count, bool are_near) {
    Cursor distances = cursor_take(code, (uint64_t)count * (are_near ? 1 : 4));
    if (distances.has_failed) return;
    instruction->operand = count;
    instruction->targets = NEW_ARRAY(decoder->arena, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        instruction->targets[i] =
            (uint32_t)code->offset + (are_near ? (uint32_t)(int8_t)cursor_u8(&distances) : cursor_u32(&distances));
}

static void read_operand(Decoder *decoder, Cursor *code, CilInstruction *instruction, Encoding encoding) {
    switch ((OperandFormat)encoding.format) {
    case OPERAND_NONE: instruction->operand = (int64_t)encoding.implied_operand; break;
    case OPERAND_U8: instruction->operand = cursor_u8(code); break;
    case OPERAND_S8: instruction->operand = (int64_t)(int8_t)cursor_u8(code); break;
    case OPERAND_U16: instruction->operand = cursor_u16(code); break;
    case OPERAND_U32: instruction->operand = cursor_u32(code); break;
    case OPERAND_S32: instruction->operand = (int32_t)cursor_u32(code); break;
    case OPERAND_U64: instruction->operand = (int64_t)cursor_integer(code, 8); break;
    case OPERAND_NEAR: read_targets(decoder, code, instruction, 1, true); break;
    case OPERAND_FAR: read_targets(decoder, code, instruction, 1, false); break;
    case OPERAND_TARGETS: read_targets(decoder, code, instruction, cursor_u32(code), false); break;
    }
}

static void read_instructions(Decoder *decoder, Cursor code) {
    while (cursor_left(&code) && !decoder->fault) {
        CilInstruction instruction = {.offset = (uint32_t)code.offset, .try_clause = NO_CLAUSE};
        decoder->indexes[code.offset] = decoder->body->instructions.count + 1;
        do {
            Encoding encoding = read_encoding(&code);
            instruction.op = encoding.op;
            instruction.detail = encoding.detail;
            read_operand(decoder, &code, &instruction, encoding);
            if (instruction.op != CIL_PREFIX) break;
            instruction.prefixes |= encoding.detail;
            if (encoding.detail == PREFIX_CONSTRAINED) instruction.constrained = (Token)instruction.operand;
        } while (!code.has_failed);
        if (instruction.op == CIL_INVALID) decoder->fault = "it has an unknown opcode";
        if (code.has_failed) decoder->fault = "it ends inside an instruction";
        if (decoder->fault) decoder->body->faulty = arena_copy(decoder->arena, &instruction, sizeof instruction);
        PUSH(decoder->arena, &decoder->body->instructions, instruction);
    }
    // Control that runs off the end arrives here.
    decoder->indexes[code.size] = decoder->body->instructions.count + 1;
    PUSH(decoder->arena, &decoder->body->instructions,
         (CilInstruction){.op = CIL_INVALID, .offset = (uint32_t)code.size, .try_clause = NO_CLAUSE});
}

static uint32_t index_at(Decoder *decoder, uint64_t offset) {
    if (offset <= decoder->code_size && decoder->indexes[offset]) return decoder->indexes[offset] - 1;
    decoder->fault = "a branch or a handler points to no instruction";
    return 0;
}

static void read_clause(Decoder *decoder, Cursor *section, bool is_fat) {
    Clause clause = {.kind = (ClauseKind)(cursor_integer(section, is_fat ? 4 : 2) & 7)};
    uint64_t try_start = cursor_integer(section, is_fat ? 4 : 2);
    clause.try_start = index_at(decoder, try_start);
    clause.try_end = index_at(decoder, try_start + cursor_integer(section, is_fat ? 4 : 1));
    uint64_t handler_start = cursor_integer(section, is_fat ? 4 : 2);
    clause.handler_start = index_at(decoder, handler_start);
    clause.handler_end = index_at(decoder, handler_start + cursor_integer(section, is_fat ? 4 : 1));
    clause.caught = cursor_u32(section);
    clause.filter_start = clause.kind == CLAUSE_FILTER ? index_at(decoder, clause.caught) : clause.handler_start;
    bool is_apart = clause.try_end <= clause.filter_start || clause.handler_end <= clause.try_start;
    if (clause.kind == 3 || clause.kind > CLAUSE_FAULT || clause.handler_start == clause.handler_end || !is_apart ||
        !clause.filter_start || (clause.kind == CLAUSE_FILTER && clause.filter_start >= clause.handler_start))
        decoder->fault = "an exception clause is malformed";
    if (decoder->body->clauses.count >= MOST_CLAUSES) decoder->fault = "it has more than 20,000 exception clauses";
    PUSH(decoder->arena, &decoder->body->clauses, clause);
}

// Reads the header of a section, and gives the size of what follows that.
static uint32_t read_section_header(Cursor *header, uint8_t *kind) {
    *kind = cursor_u8(header);
    uint32_t size = (uint32_t)cursor_integer(header, 3);
    if (!(*kind & SECTION_FAT)) size &= 0xff;
    // Some compilers leave the header out of the size.
    uint32_t clause_size = *kind & SECTION_FAT ? 24 : 12;
    return *kind & SECTION_CLAUSES ? size / clause_size * clause_size : size - SECTION_HEADER_SIZE;
}

static void read_sections(Decoder *decoder, Cursor *rest) {
    for (uint8_t kind = MORE_SECTIONS; (kind & MORE_SECTIONS) && !decoder->fault;) {
        cursor_take(rest, align_up(rest->offset, 4) - rest->offset);
        Cursor section = cursor_take(rest, read_section_header(rest, &kind));
        if (rest->has_failed) decoder->fault = "its exception clauses are cut short";
        while ((kind & SECTION_CLAUSES) && cursor_left(&section) && !decoder->fault)
            read_clause(decoder, &section, kind & SECTION_FAT);
    }
}

static int32_t first_protecting(const CilBody *body, uint32_t after, uint32_t start, uint32_t end) {
    for (uint32_t i = after + 1; i < body->clauses.count; i++)
        if (body->clauses.items[i].try_start <= start && end <= body->clauses.items[i].try_end) return (int32_t)i;
    return NO_CLAUSE;
}

static void mark_regions(CilBody *body) {
    CilInstruction *instructions = body->instructions.items;
    for (uint32_t index = body->clauses.count; index--;) {
        Clause *clause = &body->clauses.items[index];
        clause->next = first_protecting(body, index, clause->try_start, clause->try_end);
        clause->enclosing = first_protecting(body, index, clause->handler_start, clause->handler_end);
        for (uint32_t i = clause->try_start; i < clause->try_end; i++) instructions[i].try_clause = (int32_t)index;
        for (uint32_t i = clause->filter_start; i < clause->handler_end; i++)
            instructions[i].region = i < clause->handler_start ? clause->filter_start : clause->handler_start;
        uint32_t bounds[] = {clause->try_start, clause->try_end, clause->filter_start, clause->handler_start,
                             clause->handler_end};
        for (size_t i = 0; i < COUNT_OF(bounds); i++) instructions[bounds[i]].entry_count = 2;
    }
}

static void count_entry(CilInstruction *instruction) {
    if (instruction->entry_count < 2) instruction->entry_count++;
}

static void link_instructions(Decoder *decoder) {
    CilInstruction *instructions = decoder->body->instructions.items;
    uint32_t count = decoder->body->instructions.count;
    uint32_t loop_start = count;
    for (uint32_t index = count; index--;) {
        CilInstruction *instruction = &instructions[index];
        for (uint32_t i = 0; i < target_count(instruction); i++) {
            uint32_t target = instruction->targets[i] = index_at(decoder, instruction->targets[i]);
            count_entry(&instructions[target]);
            if (target <= index && target < loop_start) loop_start = target;
        }
        if (decoder->fault) {
            decoder->body->faulty = instruction;
            return;
        }
        instruction->is_in_loop = loop_start <= index;
    }
    count_entry(&instructions[0]);
    for (uint32_t index = 1; index < count; index++) {
        const CilInstruction *previous = &instructions[index - 1];
        if (previous->op < CIL_JUMP && (previous->targets || instructions[index].entry_count))
            count_entry(&instructions[index]);
    }
}

Cursor method_body_bytes(const Assembly *assembly, Token method) {
    if (assembly->metadata.growth) return metadata_blob(&assembly->metadata, method, METHOD_DEF_ADDRESS);
    const PeFile *pe = &assembly->pe;
    uint32_t address = metadata_cell(&assembly->metadata, method, METHOD_DEF_ADDRESS);
    Cursor header = pe_bytes_at(pe, address, FAT_HEADER_SIZE);
    uint8_t flags = cursor_u8(&header);
    if ((flags & 3) != FAT_HEADER) return pe_bytes_at(pe, address, 1 + (flags >> 2));
    uint64_t size = (uint64_t)(cursor_u8(&header) >> 4) * 4;
    cursor_u16(&header);
    size += cursor_u32(&header);
    for (uint8_t kind = flags & HAS_SECTIONS ? MORE_SECTIONS : 0; kind & MORE_SECTIONS;) {
        size = align_up(size, 4) + SECTION_HEADER_SIZE;
        Cursor section = cursor_at(pe_bytes_at(pe, address, size), size - SECTION_HEADER_SIZE);
        size += read_section_header(&section, &kind);
    }
    return pe_bytes_at(pe, address, size > FAT_HEADER_SIZE ? size : FAT_HEADER_SIZE);
}

const char *decode_body(CilBody *body, const Assembly *assembly, Token method, Arena *arena) {
    return decode_bytes(body, method_body_bytes(assembly, method), arena);
}

const char *decode_bytes(CilBody *body, Cursor rest, Arena *arena) {
    *body = (CilBody){0};
    Decoder decoder = {.body = body, .arena = arena};
    uint32_t flags = cursor_u8(&rest);
    if ((flags & 3) == TINY_HEADER) {
        decoder.code_size = flags >> 2;
        flags = 0;
    } else if ((flags & 3) == FAT_HEADER) {
        uint32_t header_size = (cursor_u8(&rest) >> 4) * 4;
        cursor_u16(&rest);
        decoder.code_size = cursor_u32(&rest);
        body->locals = cursor_u32(&rest);
        body->zeroes_locals = flags & ZEROES_LOCALS;
        rest = cursor_at(rest, header_size);
    } else {
        return "its header is malformed";
    }
    Cursor code = body->code = cursor_take(&rest, decoder.code_size);
    if (code.has_failed) return "it lies outside the file";
    decoder.indexes = NEW_ARRAY(arena, uint32_t, code.size + 1);
    read_instructions(&decoder, code);
    if (flags & HAS_SECTIONS) read_sections(&decoder, &rest);
    if (!decoder.fault) link_instructions(&decoder);
    if (!decoder.fault) mark_regions(body);
    return decoder.fault;
}
