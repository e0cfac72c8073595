// Declarations. The text is read three times, so that anything may be mentioned before it is declared: for the
// labels, for the attributes, and for the functions.
#include "ir/text/parse.h"

#include <ctype.h>
#include <string.h>

#include "ir/text/parser.h"
#include "ir/verify.h"

// The first three are in the order of TypeKind.
typedef enum Keyword {
    CLASS,
    INTERFACE,
    STRUCT,
    TYPE,
    FIELD,
    METHOD,
    FUNCTION,
    DATA,
    SELECTOR,
    PROGRAM,
    OTHER
} Keyword;
static const char *const keywords[] = {"class",    "interface", "struct",   "type",    "field", "method",
                                       "function", "data",      "selector", "program", NULL};

typedef struct Declaration {
    Keyword keyword;
    void *entity;
    const char *start;
    Scanner rest; // After the label.
} Declaration;
typedef VECTOR(Declaration) DeclarationList;

static bool at_end_of_attribute(Scanner *scanner) {
    return scanner_peek(scanner) == ',' || scanner_peek(scanner) == '\n';
}

static uint32_t scan_size(Scanner *scanner) { return (uint32_t)scan_integer_within(scanner, 0, LARGEST_SIZE); }

static void scan_list(Parser *parser, AttributeKind kind, void *member) {
    Arena *arena = &parser->program->arena;
    while (!at_end_of_attribute(&parser->scanner)) {
        if (kind == ATTRIBUTE_NUMBERS) {
            PUSH(arena, (IndexList *)member, scan_size(&parser->scanner));
        } else if (kind == ATTRIBUTE_TYPES) {
            PUSH(arena, (TypeList *)member, scan_entity(parser, LABEL_TYPE));
        } else {
            PUSH(arena, (MethodList *)member, scan_entity(parser, LABEL_METHOD));
        }
    }
}

static void scan_scalar(Scanner *scanner, const Attribute *attribute, void *member) {
    uint32_t value = 0;
    memcpy(&value, member, attribute->size);
    int64_t most = ((int64_t)1 << (8 * attribute->size)) - 1;
    switch (attribute->kind) {
    case ATTRIBUTE_BOOL: value = true; break;
    case ATTRIBUTE_FLAG: value |= attribute->mask; break;
    case ATTRIBUTE_NUMBER: value = (uint32_t)scan_integer_within(scanner, 0, most); break;
    default: value = scan_choice(scanner, attribute->choices); break;
    }
    memcpy(member, &value, attribute->size);
}

static const char *scan_kept_text(Parser *parser) {
    return arena_format(&parser->program->arena, "%s", scan_text(&parser->scanner));
}

bool accept_attribute(Parser *parser, const Attribute *table, void *entity) {
    const Attribute *attribute = table;
    while (attribute->name && !accept_word(&parser->scanner, attribute->name)) attribute++;
    if (!attribute->name) return false;
    void *member = attribute_member(attribute, entity);
    if (attribute->kind >= ATTRIBUTE_TYPES) {
        scan_list(parser, attribute->kind, member);
    } else if (attribute->kind >= ATTRIBUTE_TEXT) {
        const void *target = attribute->kind == ATTRIBUTE_TEXT ? scan_kept_text(parser)
                                                               : scan_entity(parser, attribute_label_kind(attribute));
        memcpy(member, &target, sizeof target);
    } else {
        scan_scalar(&parser->scanner, attribute, member);
    }
    return true;
}

static void scan_attribute(Parser *parser, const Attribute *table, void *entity) {
    if (!accept_attribute(parser, table, entity)) scanner_expected(&parser->scanner, "an attribute");
}

static bool has_attributes(Scanner *scanner) { return accept_symbol(scanner, ":") && !at_end_of_attribute(scanner); }

#define FOR_EACH_ATTRIBUTE(scanner) for (bool more = has_attributes(scanner); more; more = accept_comma(scanner))

static void scan_part(Parser *parser, Type *type) {
    Part part = {.offset = scan_size(&parser->scanner)};
    part.storage = scan_storage(parser);
    if (scanner_peek(&parser->scanner) == '"') part.name = scan_kept_text(parser);
    if (!at_end_of_attribute(&parser->scanner)) part.type = scan_entity(parser, LABEL_TYPE);
    if (type->parts.count == MOST_PARTS) scanner_error(&parser->scanner, "a type has at most %d parts", MOST_PARTS);
    PUSH(&parser->program->arena, &type->parts, part);
}

static void parse_type(Parser *parser, Type *type) {
    Scanner *scanner = &parser->scanner;
    Buffer variances = {.arena = &parser->program->arena};
    FOR_EACH_ATTRIBUTE (scanner) {
        if (accept_word(scanner, "variances")) {
            while (!at_end_of_attribute(scanner))
                buffer_append_integer(&variances, scan_choice(scanner, variance_names), 1);
        } else if (accept_word(scanner, "member")) {
            EnumMember member = {.name = scan_kept_text(parser)};
            member.value = (uint64_t)scan_integer(scanner);
            PUSH(&parser->program->arena, &type->enum_members, member);
        } else if (accept_word(scanner, "part")) {
            scan_part(parser, type);
        } else if (accept_word(scanner, "number") || accept_word(scanner, "last_subtype")) {
            scan_size(scanner); // The format allows these, but the linker numbers types itself.
        } else {
            scan_attribute(parser, type_attributes, type);
        }
    }
    type->variances = variances.bytes;
    if (variances.size && variances.size != type->arguments.count)
        scanner_error(scanner, "a type needs as many variances as arguments");
}

static void parse_field(Parser *parser, Field *field, Type *preceding_type) {
    Scanner *scanner = &parser->scanner;
    scan_symbol(scanner, ":");
    field->type = scan_entity(parser, LABEL_TYPE);
    while (accept_comma(scanner)) {
        if (accept_word(scanner, "owner"))
            field->owner = scan_entity(parser, LABEL_TYPE);
        else
            scan_attribute(parser, field_attributes, field);
    }
    if (field->owner || !preceding_type) return;
    field->owner = preceding_type;
    if (!field->is_static && !field->is_thread_static) PUSH(&parser->program->arena, &preceding_type->fields, field);
}

static DataPointer scan_pointer(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    DataPointer pointer = {.offset = scan_size(scanner)};
    if (accept_symbol(scanner, "typeof(")) {
        pointer.type = scan_entity(parser, LABEL_TYPE);
    } else if (accept_symbol(scanner, "code(")) {
        pointer.method = scan_entity(parser, LABEL_METHOD);
    } else {
        if (scanner_peek(scanner) != '"') scan_symbol(scanner, "&@");
        pointer.data = scan_entity(parser, LABEL_DATA);
    }
    if (!pointer.data) scan_symbol(scanner, ")");
    pointer.addend = (int32_t)accept_displacement(scanner);
    return pointer;
}

static void scan_values(Parser *parser, Buffer *bytes) {
    uint32_t size = storage_size(scan_storage(parser));
    if (!size || size > sizeof(uint64_t)) scanner_error(&parser->scanner, "a value must have 1 to 8 bytes");
    while (!at_end_of_attribute(&parser->scanner))
        buffer_append_integer(bytes, (uint64_t)scan_integer(&parser->scanner), size);
}

static void parse_data(Parser *parser, Data *data) {
    Scanner *scanner = &parser->scanner;
    Buffer bytes = {.arena = &parser->program->arena};
    FOR_EACH_ATTRIBUTE (scanner) {
        if (accept_word(scanner, "bytes")) {
            scan_bytes(scanner, &bytes);
        } else if (accept_word(scanner, "values")) {
            scan_values(parser, &bytes);
        } else if (accept_word(scanner, "pointer")) {
            PUSH(&parser->program->arena, &data->pointers, scan_pointer(parser));
        } else {
            scan_attribute(parser, data_attributes, data);
        }
    }
    if (!data->size) data->size = (uint32_t)bytes.size;
    if (data->size > LARGEST_SIZE || data->size < bytes.size)
        scanner_error(scanner, "the size must be from %zu to %d bytes", bytes.size, LARGEST_SIZE);
    else if (bytes.size)
        buffer_extend(&bytes, data->size - bytes.size);
    data->bytes = bytes.bytes;
}

static void parse_selector(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    Program *program = parser->program;
    Selector *selector = NEW(&program->arena, Selector);
    selector->method = scan_entity(parser, LABEL_METHOD);
    if (selector->method->selector) scanner_error(scanner, "the method has a selector already");
    selector->method->selector = selector;
    PUSH(&program->arena, &program->selectors, selector);
    FOR_EACH_ATTRIBUTE (scanner) {
        if (accept_word(scanner, "slot")) {
            scan_size(scanner); // The format allows it, but the linker chooses slots itself.
            continue;
        }
        if (!accept_word(scanner, "for")) scanner_expected(scanner, "`for TYPE -> METHOD`");
        Target target = {.type = scan_entity(parser, LABEL_TYPE)};
        scan_symbol(scanner, "->");
        target.method = scan_entity(parser, LABEL_METHOD);
        PUSH(&program->arena, &selector->targets, target);
    }
}

static void parse_program(Parser *parser) {
    Program *program = parser->program;
    FOR_EACH_ATTRIBUTE (&parser->scanner) {
        if (accept_word(&parser->scanner, "open")) {
            program->is_complete = false;
        } else if (accept_word(&parser->scanner, "excerpt")) {
            parser->is_excerpt = true;
        } else if (accept_word(&parser->scanner, "complete")) {
            parser->is_complete = true;
            program->is_complete = false;
            program->cpu_level = CPU_BASELINE;
        } else {
            scan_attribute(parser, program_attributes, program);
        }
    }
    scan_end_of_statement(&parser->scanner);
}

static Keyword accept_keyword(Scanner *scanner) {
    Keyword keyword = 0;
    while (keywords[keyword] && !accept_word(scanner, keywords[keyword])) keyword++;
    return keyword;
}

static void *declare(Parser *parser, Keyword keyword, BytesMap *declared) {
    LabelKind kind = keyword <= TYPE    ? LABEL_TYPE
                     : keyword == FIELD ? LABEL_FIELD
                     : keyword == DATA  ? LABEL_DATA
                                        : LABEL_METHOD;
    const char *label = scan_entity_label(parser, kind);
    const char *key = arena_format(&parser->scratch, "%s %s", keywords[keyword < TYPE ? TYPE : keyword], label);
    if (count_name_use(&parser->scratch, declared, key) > 1)
        scanner_error(&parser->scanner, "`%s` is declared twice", label);
    void *entity = string_map_get(&parser->entities[kind], label);
    if (!entity) entity = add_entity(parser, kind, label);
    if (keyword < TYPE) ((Type *)entity)->kind = (TypeKind)keyword;
    return entity;
}

static DeclarationList find_declarations(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    DeclarationList declarations = {0};
    BytesMap declared = {0};
    while (scanner_find_statement(scanner)) {
        Declaration declaration = {.start = scanner->next};
        declaration.keyword = accept_keyword(scanner);
        bool is_in_function = declarations.count && LAST(&declarations).keyword == FUNCTION;
        if (declaration.keyword == OTHER && !is_in_function) scan_choice(scanner, keywords);
        if (declaration.keyword == PROGRAM && count_name_use(&parser->scratch, &declared, "program") > 1)
            scanner_error(scanner, "`program` is declared twice");
        if (declaration.keyword != OTHER &&
            (scanner_peek(scanner) == '=' || (*scanner->next == ':' && declaration.keyword != PROGRAM)))
            scanner_error(scanner, "`%s` is a reserved word", keywords[declaration.keyword]);
        if (declaration.keyword <= DATA) declaration.entity = declare(parser, declaration.keyword, &declared);
        declaration.rest = *scanner;
        if (declaration.keyword != OTHER) PUSH(&parser->scratch, &declarations, declaration);
        scanner_skip_statement(scanner);
    }
    return declarations;
}

static void parse_declarations(Parser *parser, const DeclarationList *declarations) {
    FOR_EACH (declaration, declarations) {
        if (declaration.keyword != PROGRAM || scanner_failed(&parser->scanner)) continue;
        parser->scanner = declaration.rest;
        parse_program(parser);
    }
    if (!parser->is_complete) add_core_types(parser);
    Type *preceding_type = NULL;
    FOR_EACH (declaration, declarations) {
        if (scanner_failed(&parser->scanner)) return;
        parser->scanner = declaration.rest;
        switch (declaration.keyword) {
        case FUNCTION:
        case PROGRAM: continue;
        case FIELD: parse_field(parser, declaration.entity, preceding_type); break;
        case DATA: parse_data(parser, declaration.entity); break;
        case SELECTOR: parse_selector(parser); break;
        case METHOD:
            FOR_EACH_ATTRIBUTE (&parser->scanner) scan_attribute(parser, method_attributes, declaration.entity);
            break;
        default:
            preceding_type = declaration.entity;
            parse_type(parser, preceding_type);
            break;
        }
        scan_end_of_statement(&parser->scanner);
    }
}

static bool has_finite_chain(const Type *type, size_t link_offset) {
    for (uint32_t depth = 0; type; depth++) {
        if (depth > DEEPEST_TYPE) return false;
        type = *(Type *const *)((const char *)type + link_offset);
    }
    return true;
}

// What the rest of the compiler takes for granted when it walks from type to type.
static void check_types(Parser *parser) {
    FOR_EACH (type, &parser->program->types) {
        if (!has_finite_chain(type, offsetof(Type, base)) || !has_finite_chain(type, offsetof(Type, enclosing)) ||
            !has_finite_chain(type, offsetof(Type, element)))
            entity_error(parser, type, "the type's bases, elements or enclosing types never end");
        bool needs_element = type_is_array(type) || type->kind == TYPE_POINTER || type->kind == TYPE_BYREF;
        if (needs_element && !type->element) entity_error(parser, type, "the type needs an element");
    }
}

static void check_data(Parser *parser) {
    FOR_EACH (data, &parser->program->data)
        FOR_EACH (pointer, &data->pointers)
            if (pointer.offset + sizeof(uint64_t) > data->size)
                entity_error(parser, data, "a pointer lies past the end of the data");
}

static void parse_version(Scanner *scanner) {
    scanner_find_statement(scanner);
    if (strncmp(scanner->next, "pencil-ir", strlen("pencil-ir")) != 0) return;
    if (!accept_symbol(scanner, IR_VERSION_LINE) || isdigit((unsigned char)*scanner->next))
        scanner_error(scanner, "this version of the IR is not supported; pencil reads `" IR_VERSION_LINE "`");
    scan_end_of_statement(scanner);
}

static void parse_text(Parser *parser, const char *path, const char *text, Diagnostics *diagnostics) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0) text += strlen(byte_order_mark);
    parser->scanner = (Scanner){path, text, text, text, &parser->scratch, diagnostics};
    parser->program->cpu_level = CPU_X86_64_V3;
    parser->program->is_complete = true;
    parse_version(&parser->scanner);
    DeclarationList declarations = find_declarations(parser);
    parse_declarations(parser, &declarations);
    check_types(parser);
    if (!diagnostics->error && !parser->is_complete) complete_declarations(parser);
    check_data(parser);
    FOR_EACH (declaration, &declarations) {
        if (declaration.keyword != FUNCTION || diagnostics->error) continue;
        parser->scanner = declaration.rest;
        bool is_last = declaration_index + 1 == declarations.count;
        parse_function(parser, declaration.entity, is_last ? NULL : declarations.items[declaration_index + 1].start);
    }
    if (!diagnostics->error && !parser->is_complete) complete_program(parser);
}

bool parse_module(Program *program, const char *path, const char *text, Diagnostics *diagnostics) {
    Parser parser = {.program = program};
    parse_text(&parser, path, text, diagnostics);
    arena_free(&parser.scratch);
    return !diagnostics->error;
}

static void verify_functions(Parser *parser) {
    Arena scratch = {0};
    FOR_EACH (method, &parser->program->methods) {
        if (!method->body || scanner_failed(&parser->scanner)) continue;
        Fault fault = find_fault(method->body, &scratch);
        const void *place = fault.instruction ? (const void *)fault.instruction : fault.block;
        if (fault.text)
            entity_error(parser, place ? place : method->body,
                         arena_format(&scratch, "function %s: %s", method->name, fault.text));
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

ModuleForm parse_and_verify(Program *program, const char *path, const char *text, Diagnostics *diagnostics) {
    Parser parser = {.program = program};
    parse_text(&parser, path, text, diagnostics);
    verify_functions(&parser);
    arena_free(&parser.scratch);
    return diagnostics->error ? MODULE_BROKEN : parser.is_excerpt ? MODULE_EXCERPT : MODULE_WHOLE;
}

Method *find_method_named(const Program *program, const char *name) {
    FOR_EACH (method, &program->methods)
        if (strcmp(method->name, name) == 0) return method;
    return NULL;
}
