// Zydis decodes the very bytes that go into the executable. Addresses become the names of symbols and labels.
#include <Zydis/Zydis.h>
#include <string.h>

#include "backend/x86/list-machine.h"

// The bytes of one CodePosition.
typedef struct Stretch {
    CodePosition position;
    uint32_t end;
    const MachineBlock *block;             // Of a POSITION_BLOCK.
    const MachineInstruction *instruction; // Of a POSITION_INSTRUCTION.
    const char *label;                     // Of the others.
} Stretch;

typedef struct Disassembly {
    Listing *listing;
    const Machine *machine;
    const Code *code;
    const Origins *origins;
    ZydisDecoder decoder;
    ZydisFormatter formatter;
    VECTOR(Stretch) stretches;
    const char **labels;  // By offset.
    const Fixup **fixups; // By offset.
    bool falls_through;
} Disassembly;

typedef struct Decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint32_t offset, end;
    const Fixup *fixup;
    bool has_target; // Within the function.
    uint32_t target;
} Decoded;

static void add_stretches(Disassembly *disassembly) {
    Arena *arena = disassembly->machine->arena;
    const Code *code = disassembly->code;
    uint32_t counts[POSITION_TABLE + 1] = {0};
    const MachineInstruction *next = NULL;
    FOR_EACH (position, &code->positions) {
        bool is_last = position_index + 1 == code->positions.count;
        Stretch stretch = {.position = position,
                           .end =
                               is_last ? (uint32_t)code->bytes.size : code->positions.items[position_index + 1].offset};
        uint32_t number = counts[position.kind]++;
        if (position.kind == POSITION_BLOCK) {
            stretch.block = disassembly->machine->layout.items[number];
            stretch.label = machine_block_name(disassembly->machine, stretch.block);
            next = stretch.block->first;
        } else if (position.kind == POSITION_INSTRUCTION) {
            stretch.instruction = next;
            next = next->next;
        } else {
            stretch.label = arena_format(arena, position.kind == POSITION_TABLE ? "table%u" : "slow%u", number + 1);
        }
        if (stretch.label) disassembly->labels[position.offset] = stretch.label;
        PUSH(arena, &disassembly->stretches, stretch);
    }
}

// A byte that is no instruction has the mnemonic INVALID.
static void decode(const Disassembly *disassembly, uint32_t offset, Decoded *decoded) {
    const Buffer *bytes = &disassembly->code->bytes;
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&disassembly->decoder, bytes->bytes + offset, bytes->size - offset,
                                           &decoded->instruction, decoded->operands)))
        decoded->instruction = (ZydisDecodedInstruction){.length = 1};
    decoded->offset = offset;
    decoded->end = offset + decoded->instruction.length;
    decoded->fixup = NULL;
    decoded->has_target = false;
    for (uint32_t i = offset; i < decoded->end; i++)
        if (disassembly->fixups[i]) decoded->fixup = disassembly->fixups[i];
    if (decoded->fixup || !(decoded->instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE)) return;
    for (uint32_t i = 0; i < decoded->instruction.operand_count_visible; i++) {
        ZyanU64 target = 0;
        if (ZYAN_FAILED(ZydisCalcAbsoluteAddress(&decoded->instruction, &decoded->operands[i], offset, &target)))
            continue;
        decoded->has_target = target <= bytes->size;
        decoded->target = (uint32_t)target;
    }
}

// Some machine instructions become several with jumps among them.
static void label_other_targets(Disassembly *disassembly) {
    uint32_t count = 0;
    Decoded decoded = {0};
    FOR_EACH (stretch, &disassembly->stretches) {
        while (stretch.position.kind != POSITION_TABLE && decoded.end < stretch.end) {
            decode(disassembly, decoded.end, &decoded);
            if (decoded.has_target && !disassembly->labels[decoded.target])
                disassembly->labels[decoded.target] = arena_format(disassembly->machine->arena, ".L%u", ++count);
        }
    }
}

static const Holding *find_holding(const Holding *holdings, uint32_t count, ZydisRegister named, bool is_written) {
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, named);
    Register reg =
        (ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? RAX : XMM0) + (Register)ZydisRegisterGetId(whole);
    const Holding *found = NULL;
    for (uint32_t i = 0; i < count; i++)
        if (holdings[i].reg == reg && (!found || holdings[i].is_result == is_written)) found = &holdings[i];
    return found;
}

static void print_register(const Disassembly *disassembly, const Stretch *stretch, const Decoded *decoded,
                           uint32_t operand_index, const char *name) {
    Holding holdings[2 * MOST_OPERANDS];
    uint32_t count = stretch->instruction ? list_holdings(disassembly->origins, stretch->instruction, holdings) : 0;
    const ZydisDecodedOperand *operand = &decoded->operands[operand_index];
    bool is_plain = operand->type == ZYDIS_OPERAND_TYPE_REGISTER;
    ZydisRegister named = is_plain ? operand->reg.value : operand->mem.base;
    if (!is_plain && strcmp(name, ZydisRegisterGetString(named)) != 0) named = operand->mem.index;
    const Holding *holding =
        find_holding(holdings, count, named, is_plain && (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE));
    if (holding)
        listing_mention(disassembly->listing, name, (int32_t)holding->variable->id, holding->variable->name);
    else
        buffer_print(&disassembly->listing->text, name);
}

// Zydis says `jnle` and `setz` where compilers' listings say `jg` and `sete`.
static void print_mnemonic(Buffer *text, const char *mnemonic) {
    static const char *const stems[] = {"j", "set", "cmov"};
    static const char *const tests[][2] = {{"z", "e"},   {"nz", "ne"}, {"nl", "ge"},
                                           {"nle", "g"}, {"nb", "ae"}, {"nbe", "a"}};
    for (size_t i = 0; i < COUNT_OF(stems) * COUNT_OF(tests); i++) {
        const char *stem = stems[i / COUNT_OF(tests)];
        const char *const *test = tests[i % COUNT_OF(tests)];
        if (strncmp(mnemonic, stem, strlen(stem)) != 0 || strcmp(mnemonic + strlen(stem), test[0]) != 0) continue;
        buffer_format(text, "%s%s", stem, test[1]);
        return;
    }
    buffer_print(text, mnemonic);
}

static void print_instruction(const Disassembly *disassembly, const Stretch *stretch, const Decoded *decoded) {
    Buffer *text = &disassembly->listing->text;
    char storage[512];
    ZydisFormatterTokenConst *token = NULL;
    if (!decoded->instruction.mnemonic ||
        ZYAN_FAILED(ZydisFormatterTokenizeInstruction(&disassembly->formatter, &decoded->instruction, decoded->operands,
                                                      decoded->instruction.operand_count_visible, storage,
                                                      sizeof storage, decoded->offset, &token, NULL))) {
        buffer_format(text, "db 0x%02x", disassembly->code->bytes.bytes[decoded->offset]);
        return;
    }
    uint32_t operand_index = 0;
    do {
        ZydisTokenType type = ZYDIS_TOKEN_INVALID;
        ZyanConstCharPointer word = "";
        ZydisFormatterTokenGetValue(token, &type, &word);
        if (type == ZYDIS_TOKEN_DELIMITER && *word == ',') operand_index++;
        const Fixup *fixup = decoded->fixup;
        if (type == ZYDIS_TOKEN_ADDRESS_ABS && fixup)
            print_fixup_target(disassembly->listing, fixup, (int64_t)fixup->addend + decoded->end - fixup->offset);
        else if (type == ZYDIS_TOKEN_ADDRESS_ABS && decoded->has_target)
            buffer_print(text, disassembly->labels[decoded->target]);
        else if (type == ZYDIS_TOKEN_MNEMONIC)
            print_mnemonic(text, word);
        else if (type == ZYDIS_TOKEN_REGISTER)
            print_register(disassembly, stretch, decoded, operand_index, word);
        else
            buffer_print(text, word);
    } while (ZYAN_SUCCESS(ZydisFormatterTokenNext(&token)));
}

static void list_label(Disassembly *disassembly, const char *label, bool is_cold) {
    Listing *listing = disassembly->listing;
    if (disassembly->falls_through) listing_add_edge(listing, label, EDGE_PLAIN);
    disassembly->falls_through = true;
    listing_start_block(listing, label, is_cold);
    buffer_format(&listing->text, "%s:", label);
    listing_end_line(listing, LINE_LABEL);
}

static void list_decoded(Disassembly *disassembly, const Stretch *stretch, const Decoded *decoded) {
    Listing *listing = disassembly->listing;
    const char *label = disassembly->labels[decoded->offset];
    if (label && *label == '.') list_label(disassembly, label, LAST(&listing->blocks).is_cold);
    buffer_print(&listing->text, "    ");
    if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_NOP) {
        buffer_format(&listing->text, "nop ; padding of %u", decoded->instruction.length);
        end_machine_line(listing, NULL);
        return;
    }
    print_instruction(disassembly, stretch, decoded);
    end_machine_line(listing, stretch->position.origin);
    ZydisInstructionCategory category = decoded->instruction.meta.category;
    if (decoded->has_target)
        listing_add_edge(listing, disassembly->labels[decoded->target],
                         category == ZYDIS_CATEGORY_COND_BR ? EDGE_TRUE : EDGE_PLAIN);
    disassembly->falls_through = category != ZYDIS_CATEGORY_UNCOND_BR && category != ZYDIS_CATEGORY_RET;
}

static void list_table(const Disassembly *disassembly, const Stretch *stretch) {
    for (uint32_t offset = stretch->position.offset; offset < stretch->end; offset += sizeof(int32_t)) {
        int32_t distance;
        memcpy(&distance, disassembly->code->bytes.bytes + offset, sizeof distance);
        const char *target = disassembly->labels[stretch->position.offset + (uint32_t)distance];
        buffer_format(&disassembly->listing->text, "    dd %s - %s", target, stretch->label);
        end_machine_line(disassembly->listing, stretch->position.origin);
        listing_add_edge(disassembly->listing, target, EDGE_PLAIN);
    }
}

// An instruction belongs to the stretch where it starts. Padding can move it across the end.
static void list_stretches(Disassembly *disassembly) {
    Decoded decoded = {0};
    FOR_EACH (stretch, &disassembly->stretches) {
        if (stretch.position.kind >= POSITION_SLOW_PATH) disassembly->falls_through = false;
        if (stretch.label) list_label(disassembly, stretch.label, !stretch.block || stretch.block->is_cold);
        if (stretch.block) list_handler_edges(disassembly->listing, disassembly->machine, stretch.block);
        if (stretch.position.kind == POSITION_TABLE) list_table(disassembly, &stretch);
        while (stretch.position.kind != POSITION_TABLE && decoded.end < stretch.end) {
            decode(disassembly, decoded.end, &decoded);
            list_decoded(disassembly, &stretch, &decoded);
        }
        MachineOp op = stretch.instruction ? stretch.instruction->op : MACHINE_PLAIN;
        if (op == MACHINE_FINAL_CALL || op == MACHINE_TRAP) disassembly->falls_through = false;
    }
}

static void set_up_zydis(Disassembly *disassembly) {
    ZydisDecoderInit(&disassembly->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatter *formatter = &disassembly->formatter;
    ZydisFormatterInit(formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, ZYDIS_SIGNEDNESS_AUTO);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_IMM_BASE, ZYDIS_NUMERIC_BASE_DEC);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_DISP_BASE, ZYDIS_NUMERIC_BASE_DEC);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED);
}

void list_assembly(Listing *listing, const Machine *machine, const Code *code, const Origins *origins) {
    Disassembly disassembly = {.listing = listing,
                               .machine = machine,
                               .code = code,
                               .origins = origins,
                               .labels = NEW_ARRAY(machine->arena, const char *, code->bytes.size + 1),
                               .fixups = NEW_ARRAY(machine->arena, const Fixup *, code->bytes.size + 1)};
    set_up_zydis(&disassembly);
    FOR_EACH (fixup, &code->fixups) disassembly.fixups[fixup.offset] = &code->fixups.items[fixup_index];
    add_stretches(&disassembly);
    label_other_targets(&disassembly);
    buffer_format(&listing->text, "; %zu bytes", code->bytes.size);
    listing_end_line(listing, LINE_DECLARATION);
    list_stretches(&disassembly);
}
