#include "driver/support/files.h"
#include "ir/evaluate.h"
#include "ir/text/print.h"
#include "ir/text/syntax.h"
#include "ir/verify.h"
#include "tests/ir/modules.h"
#include "tests/support/unit.h"

static const char *every_form(Arena *arena) {
    Buffer text = {.arena = arena};
    assert_true(read_whole_file("tests/ir/text/every-form.ir", &text, &(Diagnostics){.arena = arena}));
    return buffer_text(&text);
}

TEST(every_form_prints_as_it_was_written_and_so_does_its_clone) {
    Arena arena = {0};
    const char *written = every_form(&arena);
    Program *program = module_from_text(written);
    const char *printed = module_text(program);
    assert_string_equal(strstr(printed, "\nfunction "), strstr(written, "\nfunction "));
    Program *again = module_from_text(printed);
    FOR_EACH (method, &again->methods) {
        Function *original = method->body;
        if (!original) continue;
        method->body = function_clone(original);
        function_free(original);
        assert_null(verify_function(method->body, &arena));
    }
    assert_string_equal(module_text(again), printed);
    module_free(again);
    module_free(program);
    arena_free(&arena);
}

TEST(short_text_gets_layouts_hierarchies_and_a_closed_program) {
    Program *program = module_from_text("class Node: base Item\n field pair: Pair\n"
                                        "class Item: implements IList\n field tag: byte\n"
                                        "interface IList: implements IEnumerable\n interface IEnumerable\n"
                                        "struct Pair\n field count: int\n field owner: Item\n"
                                        "function Main(): export \"main\"\n call Outside()\n return\n");
    Type *node = module_type(program, "Node");
    assert_int_equal(node->instance_size, 32);
    assert_int_equal(node->reference_offsets.count, 1);
    assert_int_equal(node->reference_offsets.items[0], 24);
    assert_int_equal(module_type(program, "Pair")->parts.count, 2);
    assert_true(type_is_assignable(node, module_type(program, "IEnumerable")));
    assert_true(program->is_complete);
    assert_int_equal(program->reached.count, 2);
    assert_ptr_equal(program->exports.items[0], find_method_named(program, "Main"));
    assert_string_equal(find_method_named(program, "Outside")->native_symbol, "Outside");
    module_free(program);
}

TEST(numbers_of_types_and_slots_of_selectors_are_read_and_ignored) {
    Program *numbered = module_from_text("class A: number 3, last_subtype 4\nselector A.Run: slot 2, for A -> A.Run\n");
    Program *plain = module_from_text("class A\nselector A.Run: for A -> A.Run\n");
    assert_string_equal(module_text(numbered), module_text(plain));
    module_free(plain);
    module_free(numbered);
}

TEST(errors_name_the_file_the_line_the_column_and_the_cause) {
    static const char *const cases[][2] = {
        {"pencil-ir 12", "bad.ir:1:1: this version of the IR is not supported"},
        {"\nreturn", "bad.ir:2:1: expected one of class,"},
        {"class A\nclass A", "bad.ir:2:7: `A` is declared twice"},
        {"class A: shiny", "bad.ir:1:10: expected an attribute, not `shiny`"},
        {"\nclass A: base A", "bad.ir:2:7: the type's bases, elements or enclosing types never end"},
        {"struct A\nfield a: A", "bad.ir:1:8: the type contains or implements itself"},
        {"data d: size 4, pointer 0 &@d", "bad.ir:1:6: a pointer lies past the end"},
        {"data d: values v16 1", "bad.ir:1:16: a value must have 1 to 8 bytes"},
        {"function F(a: Missing)\nreturn", "bad.ir:1:15: the type `Missing` is not declared"},
        {"function F()", "bad.ir:1:10: the function has no instructions"},
        {"function F()\n\n; note\njump away", "bad.ir:4:6: `away` is never defined"},
        {"function F()\nx = y\nreturn", "bad.ir:2:5: `y` is never defined"},
        {"function F()\nretrun 1", "bad.ir:2:1: expected an opcode or an assignment, not `retrun`"},
        {"function F()\nadd = 1", "bad.ir:2:1: `add` is a reserved word"},
        {"function F()\ndata = 1", "bad.ir:2:1: `data` is a reserved word"},
        {"function F()\nx = 5000000000", "bad.ir:2:5: the number does not fit in an i4"},
        {"function F(p: byref)\nx = [p]", "bad.ir:2:7: the access needs a storage"},
        {"function F()\nx = \"open", "bad.ir:2:10: expected `\"`, but the line ends"},
        {"\xef\xbb\xbf"
         "function F()\r\n\xc3\xa9 = 1 2\r\n",
         "bad.ir:2:7: expected the end of the line, not `2`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Program program = {0};
        Diagnostics diagnostics = {.arena = &program.arena};
        assert_false(parse_module(&program, "bad.ir", cases[i][0], &diagnostics));
        assert_contains(diagnostics.error, cases[i][1]);
        program_free(&program);
    }
}

// Replaces a few characters with a few from elsewhere in the text.
static const char *damaged(Arena *arena, const char *text, uint64_t *seed) {
    size_t length = strlen(text);
    size_t start = random_below(seed, length);
    size_t end = start + random_below(seed, 12);
    const char *patch = text + random_below(seed, length);
    return arena_format(arena, "%.*s%.*s%s", (int)start, text, (int)random_below(seed, 12), patch,
                        end < length ? text + end : "");
}

TEST(damaged_text_gives_an_error_or_a_module_that_prints) {
    Arena arena = {0};
    Program *original = module_from_text(every_form(&arena));
    const char *texts[] = {every_form(&arena), module_text(original)};
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        Program program = {0};
        Diagnostics diagnostics = {.arena = &program.arena};
        if (parse_module(&program, "bad.ir", damaged(&program.arena, texts[round % 2], &seed), &diagnostics)) {
            FOR_EACH (method, &program.methods)
                if (method->body) verify_function(method->body, &program.arena);
            assert_contains(module_text(&program), IR_VERSION_LINE);
        } else {
            assert_contains(diagnostics.error, "bad.ir:");
        }
        program_free(&program);
    }
    module_free(original);
    arena_free(&arena);
}

// Random operands, which are compared member by member after a round trip.

typedef struct Maker {
    uint64_t seed;
    Program *program;
    Function *function;
    FieldList fields;
} Maker;

static uint32_t below(Maker *maker, size_t limit) { return random_below(&maker->seed, limit); }

static int32_t random_offset(Maker *maker) {
    static const int32_t offsets[] = {0, 0, 8, STRING_DATA_OFFSET, VECTOR_DATA_OFFSET, 24, -4, INT32_MIN, INT32_MAX};
    return RANDOM_ITEM(&maker->seed, offsets);
}

static Type *random_type(Maker *maker) { return RANDOM_MEMBER(&maker->seed, &maker->program->types); }

static Location *random_value(Maker *maker) {
    static const Storage integers[] = {STORAGE_I4, STORAGE_I8, STORAGE_REF, STORAGE_BYREF};
    Function *function = maker->function;
    uint64_t *seed = &maker->seed;
    int64_t bits = (int64_t)random_bits(seed) >> below(maker, 64);
    Storage real = below(maker, 2) ? STORAGE_R4 : STORAGE_R8;
    switch (below(maker, 9)) {
    case 0: return new_integer(function, RANDOM_ITEM(seed, integers), bits);
    case 1: return new_location(function, (Location){LOCATION_FLOAT, real, .integer = evaluate_stored(real, bits)});
    case 2: return new_type_handle(function, random_type(maker));
    case 3: return new_function_address(function, RANDOM_MEMBER(seed, &maker->program->methods));
    case 4: return new_data_address(function, RANDOM_MEMBER(seed, &maker->program->data), random_offset(maker));
    case 5: return new_slot_address(function, RANDOM_MEMBER(seed, &function->slots), random_offset(maker));
    default: return RANDOM_MEMBER(seed, &function->parameters);
    }
}

static Location *random_location(Maker *maker) {
    LocationKind kind = LOCATION_LOCAL + below(maker, LOCATION_ELEMENT_ADDRESS - LOCATION_LOCAL + 1);
    if (kind == LOCATION_LOCAL) return random_value(maker);
    if (kind == LOCATION_LENGTH) return new_length(maker->function, random_value(maker));
    Location memory = {kind, 1 + below(maker, STORAGE_COUNT - 1), .offset = random_offset(maker),
                       .type = random_type(maker)};
    bool is_element = kind == LOCATION_ELEMENT || kind == LOCATION_ELEMENT_ADDRESS;
    bool is_field = kind == LOCATION_FIELD || kind == LOCATION_FIELD_ADDRESS;
    memory.is_volatile = !below(maker, 4);
    if (below(maker, 2)) memory.index = random_value(maker);
    if (memory.index || is_element) memory.scale = 1U << below(maker, 5);
    if (is_field || below(maker, 2)) memory.field = RANDOM_MEMBER(&maker->seed, &maker->fields);
    if (kind == LOCATION_SLOT)
        memory.slot = RANDOM_MEMBER(&maker->seed, &maker->function->slots);
    else if (kind == LOCATION_STATIC)
        memory.data = RANDOM_MEMBER(&maker->seed, &maker->program->data);
    else
        memory.base = random_value(maker);
    return new_location(maker->function, memory);
}

static void assert_same_location(const Location *a, const Location *b) {
    assert_int_equal(!a, !b);
    if (!a || !b) return;
    assert_int_equal(a->kind, b->kind);
    assert_int_equal(a->storage, b->storage);
    assert_int_equal(a->offset, b->offset);
    assert_int_equal(a->scale, b->scale);
    assert_int_equal(a->is_volatile, b->is_volatile);
    if (annotation_of(a).type) assert_int_equal(a->type->id, b->type->id);
    if (a->field) assert_true(a->field->offset == b->field->offset && a->field->owner->id == b->field->owner->id);
    if (location_is_variable(a)) assert_int_equal(a->id, b->id);
    if (a->kind <= LOCATION_FLOAT) assert_int_equal(a->integer, b->integer);
    if (a->kind == LOCATION_TYPE) assert_int_equal(a->handle->id, b->handle->id);
    if (a->kind == LOCATION_FUNCTION) assert_int_equal(a->method->id, b->method->id);
    if (a->kind == LOCATION_DATA || a->kind == LOCATION_STATIC) assert_int_equal(a->data->size, b->data->size);
    if (a->kind == LOCATION_SLOT || a->kind == LOCATION_SLOT_ADDRESS) assert_int_equal(a->slot->id, b->slot->id);
    assert_same_location(a->base, b->base);
    assert_same_location(a->index, b->index);
}

static void add_random_function(Maker *maker) {
    static const char *const names[] = {NULL, "x", "x", "x.1", "add", "t1", "null", "<a>b", "é", "0", "", "r4", "code"};
    Method *method = program_add_method(maker->program, random_type(maker), ".ctor");
    Function *function = maker->function = method->body = function_new(maker->program, method);
    for (int i = 0; i < 6; i++) {
        function_add_parameter(function, STORAGE_REF, random_type(maker))->name = RANDOM_ITEM(&maker->seed, names);
        Slot *slot = new_slot(function, i % 2 ? random_type(maker) : NULL, below(maker, 3) * 8, 8);
        slot->name = RANDOM_ITEM(&maker->seed, names);
        slot->is_exposed = true;
    }
    Block *block = function_add_block(function, NULL);
    for (int i = 0; i < 40; i++) {
        Location *source = random_location(maker);
        Location *destination = random_location(maker);
        if (!location_is_memory(destination)) destination = new_local(function, STORAGE_REF, random_type(maker));
        block_append(block, instruction_new(function, OP_MOVE, destination, 1, &source));
    }
}

TEST(random_operands_survive_a_round_trip) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        Program *program = module_from_text("struct A\n field x: int\n field 'a b': A[]\n"
                                            "class A#2\n field x#2: A\n field 'length': char\n"
                                            "class 'it\\'s; a=b': implements 'utf16'\n interface 'utf16'\n"
                                            "data d: size 3\n data d#2: type A#2, pointer 8 \"\\\\ é\"\n");
        Maker maker = {.seed = seed << 32, .program = program};
        FOR_EACH (type, &program->types)
            FOR_EACH (field, &type->fields) PUSH(&program->arena, &maker.fields, field);
        add_random_function(&maker);
        Program *again = module_from_text(module_text(program));
        assert_string_equal(module_text(again), module_text(program));
        const Instruction *copy = LAST(&again->methods)->body->blocks.items[0]->first;
        FOR_EACH_INSTRUCTION (instruction, maker.function->blocks.items[0]) {
            assert_same_location(instruction->destination, copy->destination);
            assert_same_location(instruction->sources[0], copy->sources[0]);
            copy = copy->next;
        }
        module_free(again);
        module_free(program);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_prints_as_it_was_written_and_so_does_its_clone),
        cmocka_unit_test(short_text_gets_layouts_hierarchies_and_a_closed_program),
        cmocka_unit_test(numbers_of_types_and_slots_of_selectors_are_read_and_ignored),
        cmocka_unit_test(errors_name_the_file_the_line_the_column_and_the_cause),
        cmocka_unit_test(damaged_text_gives_an_error_or_a_module_that_prints),
        cmocka_unit_test(random_operands_survive_a_round_trip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
