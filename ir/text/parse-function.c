// A function's header and statements.
#include "ir/text/parse-function.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ir/opcode-signature.h"
#include "ir/weights.h"

// Tables are as long as the ids are high, so a higher number in a name is not taken as the id.
enum { HIGHEST_ID = 1 << 22 };

static void *define(FunctionParser *parser, Name *name) {
    if (name->is_defined) scanner_error(parser->scanner, "`%s` is defined twice", name->text);
    name->is_defined = true;
    return name->thing;
}

static void *scan_definition(FunctionParser *parser, NameKind kind) {
    void *thing = define(parser, scan_local_name(parser, kind));
    scan_symbol(parser->scanner, ":");
    return thing;
}

static void *scan_mention(FunctionParser *parser, NameKind kind) { return scan_local_name(parser, kind)->thing; }

static void state_variable(Location *variable, Annotation annotation) {
    variable->storage = storage_widened(annotation.storage);
    variable->type = annotation.type;
}

static void parse_header(FunctionParser *parser) {
    Scanner *scanner = parser->scanner;
    Function *function = parser->function;
    scan_symbol(scanner, "(");
    for (bool more = scanner_peek(scanner) != ')'; more; more = accept_comma(scanner)) {
        Location *parameter = scan_definition(parser, NAME_VARIABLE);
        parameter->kind = LOCATION_PARAMETER;
        state_variable(parameter, scan_annotation(parser));
        PUSH(&function->arena, &function->parameters, parameter);
    }
    scan_symbol(scanner, ")");
    for (bool more = accept_symbol(scanner, "->"); more; more = accept_comma(scanner)) {
        if (function->result_count == MOST_RESULTS)
            scanner_error(scanner, "a function has at most %d results", MOST_RESULTS);
        else
            function->results[function->result_count++] = storage_widened(scan_annotation(parser).storage);
    }
    function->is_ssa = true;
    for (bool more = accept_symbol(scanner, ":"); more; more = accept_comma(scanner)) {
        if (accept_word(scanner, "before_ssa"))
            function->is_ssa = false;
        else if (accept_word(scanner, "memory_operands"))
            function->has_memory_operands = true;
        else if (!accept_attribute(parser->module, method_attributes, function->method))
            scanner_expected(scanner, "an attribute");
    }
}

static void parse_slot(FunctionParser *parser) {
    Scanner *scanner = parser->scanner;
    scan_symbol(scanner, "$");
    Slot *slot = scan_definition(parser, NAME_SLOT);
    for (bool is_first = true; is_first || accept_comma(scanner); is_first = false) {
        if (isdigit((unsigned char)scanner_peek(scanner))) {
            slot->size = (uint32_t)scan_integer_within(scanner, 0, LARGEST_SIZE);
            slot->alignment =
                accept_word(scanner, "align") ? (uint32_t)scan_integer_within(scanner, 0, LARGEST_SIZE) : 8;
        } else if (!is_first && accept_word(scanner, "exposed")) {
            slot->is_exposed = true;
        } else if (!is_first && accept_word(scanner, "in")) {
            slot->site = scan_mention(parser, NAME_SITE);
        } else {
            slot->type = scan_entity(parser->module, LABEL_TYPE);
            slot->size = slot->type->size;
            slot->alignment = slot->type->alignment;
        }
    }
}

static void parse_handler(FunctionParser *parser) {
    static const char *const kinds[] = {
        [HANDLER_CATCH] = "catch", [HANDLER_FILTER] = "filter", [HANDLER_CLEANUP] = "cleanup", NULL};
    Scanner *scanner = parser->scanner;
    Handler *handler = scan_definition(parser, NAME_HANDLER);
    handler->kind = scan_choice(scanner, kinds);
    if (handler->kind == HANDLER_CATCH) handler->caught = scan_entity(parser->module, LABEL_TYPE);
    if (handler->kind == HANDLER_FILTER) handler->filter = scan_entity(parser->module, LABEL_METHOD);
    if (handler->kind == HANDLER_FILTER && accept_symbol(scanner, "($")) {
        handler->shared = scan_slot(parser);
        scan_symbol(scanner, ")");
    }
    scan_symbol(scanner, "->");
    handler->entry = scan_mention(parser, NAME_BLOCK);
    if (!accept_comma(scanner)) return;
    scan_symbol(scanner, "then");
    handler->outer = scan_mention(parser, NAME_HANDLER);
}

static void scan_position(FunctionParser *parser, uint32_t *cil_offset, const InlineSite **site) {
    *cil_offset = (uint32_t)scan_integer_within(parser->scanner, 0, UINT32_MAX);
    if (accept_word(parser->scanner, "in")) *site = scan_mention(parser, NAME_SITE);
}

static void parse_site(FunctionParser *parser) {
    InlineSite *site = scan_definition(parser, NAME_SITE);
    site->method = scan_entity(parser->module, LABEL_METHOD);
    scan_symbol(parser->scanner, "at");
    scan_position(parser, &site->cil_offset, &site->caller);
    // The definition that closes a cycle is a part of that cycle, so this walk cannot go round for ever.
    for (const InlineSite *caller = site->caller; caller && !scanner_failed(parser->scanner); caller = caller->caller)
        if (caller == site) scanner_error(parser->scanner, "the site lies inside itself");
}

static void start_block(FunctionParser *parser, Name *name) {
    parser->block = define(parser, name);
    note_place(parser->module, parser->block);
    PUSH(&parser->function->arena, &parser->function->blocks, parser->block);
}

static void parse_block_label(FunctionParser *parser) {
    start_block(parser, scan_local_name(parser, NAME_BLOCK));
    scan_symbol(parser->scanner, ":");
    parser->block->is_cold = accept_word(parser->scanner, "cold");
    if (accept_word(parser->scanner, "try")) parser->block->handler = scan_mention(parser, NAME_HANDLER);
}

// Instructions.

static Opcode accept_opcode(Scanner *scanner) {
    Scanner after = *scanner;
    scanner_peek(&after);
    Opcode op = word_length(after.next) ? opcode_named(scan_name(&after, local_name_length, "")) : OPCODE_COUNT;
    if (op == OPCODE_COUNT) return op;
    if (strchr("=:", scanner_peek(&after))) scanner_error(&after, "`%s` is a reserved word", opcode_name(op));
    *scanner = after;
    return op;
}

static Location *scan_result(FunctionParser *parser) {
    Scanner *scanner = parser->scanner;
    Scanner ahead = *scanner;
    scanner_peek(&ahead);
    size_t name_length = local_name_length(ahead.next);
    ahead.next += name_length;
    if (!name_length || !strchr(":,=", scanner_peek(&ahead))) return scan_location(parser);
    Name *name = scan_local_name(parser, NAME_VARIABLE);
    Location *variable = name->thing;
    name->is_defined = true;
    if (!accept_symbol(scanner, ":")) return variable;
    Annotation annotation = scan_annotation(parser);
    if (variable->storage && variable->storage != storage_widened(annotation.storage))
        scanner_error(scanner, "`%s` has the storage %s already", name->text, storage_name(variable->storage));
    state_variable(variable, annotation);
    return variable;
}

static void scan_results(FunctionParser *parser, Instruction *instruction) {
    Scanner start = *parser->scanner;
    LocationList results = {0};
    do {
        PUSH(&parser->function->arena, &results, scan_result(parser));
    } while (accept_comma(parser->scanner));
    if (!accept_symbol(parser->scanner, "=")) {
        *parser->scanner = start;
        scanner_expected(parser->scanner, "an opcode or an assignment");
    }
    instruction->destination = results.items[0];
    instruction->extra_results = results.items + 1;
    instruction->extra_result_count = results.count - 1;
}

static bool has_source(Scanner *scanner) {
    return !strchr("\n!)", scanner_peek(scanner)) && strncmp(scanner->next, "->", 2) != 0;
}

static void scan_sources(FunctionParser *parser, Instruction *instruction) {
    Arena *arena = &parser->function->arena;
    LocationList sources = {0};
    BlockList incoming = {0};
    for (bool more = has_source(parser->scanner); more; more = accept_comma(parser->scanner)) {
        if (instruction->op == OP_PHI) {
            PUSH(arena, &incoming, scan_mention(parser, NAME_BLOCK));
            scan_symbol(parser->scanner, ":");
        }
        PUSH(arena, &sources, scan_location(parser));
    }
    instruction->sources = sources.items;
    instruction->source_count = sources.count;
    instruction->incoming = incoming.items;
}

static void scan_operands(FunctionParser *parser, Instruction *instruction) {
#define AS_TEXT(name, text) text,
    static const char *const conditions[] = {CONDITIONS(AS_TEXT) NULL};
    Scanner *scanner = parser->scanner;
    Detail detail = opcode_signature(instruction->op)->detail;
    if (detail == DETAIL_CONDITION) instruction->condition = scan_choice(scanner, conditions);
    if (detail == DETAIL_ACCESS) instruction->access = scan_storage(parser->module);
    if (detail == DETAIL_TYPE) {
        instruction->type = scan_entity(parser->module, LABEL_TYPE);
        if (!accept_comma(scanner)) return;
    }
    if (detail == DETAIL_METHOD) {
        instruction->method = scan_entity(parser->module, LABEL_METHOD);
        scan_symbol(scanner, "(");
    }
    if (instruction->op != OP_JUMP) scan_sources(parser, instruction);
    if (detail == DETAIL_METHOD) scan_symbol(scanner, ")");
}

static void scan_marks(FunctionParser *parser, Instruction *instruction) {
    enum { TAIL, NO_BARRIER, GUARDED, ODDS, AT };
    static const char *const marks[] = {
        [TAIL] = "tail", [NO_BARRIER] = "no_barrier", [GUARDED] = "guarded", [ODDS] = "odds", [AT] = "at", NULL};
    while (accept_symbol(parser->scanner, "!")) {
        uint32_t mark = scan_choice(parser->scanner, marks);
        instruction->is_tail_call |= mark == TAIL;
        instruction->skips_barrier |= mark == NO_BARRIER;
        instruction->is_guarded |= mark == GUARDED;
        if (mark == ODDS) instruction->odds = (uint16_t)(1 + scan_integer_within(parser->scanner, 0, ODDS_SCALE));
        if (mark == AT) scan_position(parser, &instruction->cil_offset, &instruction->site);
    }
}

static void imply_results(Instruction *instruction) {
    uint32_t known_count = 0;
    while (known_count < instruction->source_count && instruction->sources[known_count]->storage) known_count++;
    Annotation implied = implied_result(instruction, known_count);
    FOR_EACH_RESULT (result, instruction)
        if (!(*result)->storage) state_variable(*result, implied);
}

static void parse_instruction(FunctionParser *parser) {
    Scanner *scanner = parser->scanner;
    if (!parser->block) start_block(parser, find_local_name(parser, NAME_BLOCK, "entry"));
    scanner->token = scanner->next;
    Instruction *instruction = instruction_new(parser->function, OP_NOP, NULL, 0, NULL);
    note_place(parser->module, instruction);
    instruction->op = accept_opcode(scanner);
    if (instruction->op == OPCODE_COUNT) {
        scan_results(parser, instruction);
        instruction->op = accept_opcode(scanner);
    }
    if (instruction->op == OPCODE_COUNT) instruction->op = OP_MOVE;
    scan_operands(parser, instruction);
    bool has_successors = accept_symbol(scanner, "->") || instruction->op == OP_JUMP;
    for (bool more = has_successors; more; more = accept_comma(scanner))
        PUSH(&parser->function->arena, &parser->block->successors, scan_mention(parser, NAME_BLOCK));
    scan_marks(parser, instruction);
    imply_results(instruction);
    block_append(parser->block, instruction);
}

// The function.

// `name:` does not always start a label: `x: i8 = ...` is an assignment that states a storage.
static bool is_block_label(Scanner ahead) {
    size_t name_length = local_name_length(ahead.next);
    ahead.next += name_length;
    if (!name_length || !accept_symbol(&ahead, ":")) return false;
    accept_word(&ahead, "cold");
    return scanner_peek(&ahead) == '\n' || (accept_word(&ahead, "try") && scanner_peek(&ahead) != '=');
}

static void parse_statement(FunctionParser *parser) {
    if (accept_word(parser->scanner, "slot"))
        parse_slot(parser);
    else if (accept_word(parser->scanner, "handler"))
        parse_handler(parser);
    else if (accept_word(parser->scanner, "site"))
        parse_site(parser);
    else if (is_block_label(*parser->scanner))
        parse_block_label(parser);
    else
        parse_instruction(parser);
}

static uint32_t *id_of(const Name *name) {
    return name->kind == NAME_BLOCK ? &((Block *)name->thing)->id : &((Location *)name->thing)->id;
}

// t5 and b5 get the id 5, and the others fill the gaps. Returns the limit of the ids.
static uint32_t assign_ids(FunctionParser *parser, NameKind kind, char prefix) {
    Map owners = {0};
    VECTOR(Name *) others = {0};
    uint32_t limit = 0;
    FOR_EACH (name, &parser->names) {
        if (name->kind != kind) continue;
        uint64_t id = is_numbered_name(name->text, prefix) ? strtoull(name->text + 1, NULL, 10) : UINT64_MAX;
        if (id > HIGHEST_ID || map_get(&owners, id)) {
            PUSH(parser->scratch, &others, name);
            continue;
        }
        map_put(parser->scratch, &owners, id, name);
        *id_of(name) = (uint32_t)id;
        if (id >= limit) limit = (uint32_t)id + 1;
    }
    uint32_t free_id = 0;
    FOR_EACH (name, &others) {
        while (map_get(&owners, free_id)) free_id++;
        *id_of(name) = free_id++;
    }
    return free_id > limit ? free_id : limit;
}

void parse_function(Parser *module, Method *method, const char *end) {
    Scanner *scanner = &module->scanner;
    Function *function = method->body = function_new(module->program, method);
    FunctionParser parser = {.module = module, .scanner = scanner, .function = function, .scratch = &module->scratch};
    note_place(module, function);
    parse_header(&parser);
    scan_end_of_statement(scanner);
    while (scanner_find_statement(scanner) && (!end || scanner->next < end)) {
        parse_statement(&parser);
        scan_end_of_statement(scanner);
    }
    if (!parser.block) entity_error(module, function, "the function has no instructions");
    FOR_EACH (name, &parser.names) {
        scanner->token = name->place;
        if (!name->is_defined) scanner_error(scanner, "`%s` is never defined", name->text);
    }
    function->variable_count = assign_ids(&parser, NAME_VARIABLE, 't');
    function->block_id_limit = assign_ids(&parser, NAME_BLOCK, 'b');
}
