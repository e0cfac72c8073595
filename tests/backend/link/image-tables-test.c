// What the tables of abi/type.h and abi/image.h say in a linked file.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "abi/element-code.h"
#include "tests/backend/small-executable.h"

// Links a program whose Main returns the address of a table of these types, and gives their descriptors.
static const TypeDescriptor **link_types(SmallExecutable *executable, uint32_t count, Type *const *types) {
    Program *program = &executable->program;
    Data *table = program_add_data(program, "types", count * 8, 8);
    table->is_root = true;
    for (uint32_t i = 0; i < count; i++)
        PUSH(&program->arena, &table->pointers, (DataPointer){i * 8, .type = types[i]});
    Method *main = small_main(program);
    small_return(main, new_data_address(main->body, table, 0));
    small_link(executable);
    const Image *image = small_symbol(executable, "pencil_image");
    const uint64_t *roots = relative_target(&image->roots);
    const TypeDescriptor **descriptors = NEW_ARRAY(&program->arena, const TypeDescriptor *, count);
    for (uint32_t i = 0; i < count; i++) descriptors[i] = small_follow(&roots[i]);
    return descriptors;
}

static const char *name_of(const TypeDescriptor *type) {
    const TypeDetails *details = relative_target(&type->details);
    return relative_target(&details->name);
}

static Type *struct_with_reference_at(Program *program, uint32_t offset) {
    Type *type = small_type(program, TYPE_VALUE, "Struct", program->object_type);
    type->size = offset + 8;
    type->instance_size = OBJECT_DATA_OFFSET + type->size;
    PUSH(&program->arena, &type->reference_offsets, offset);
    return type;
}

static void describes_sizes_and_references(void **state) {
    SmallExecutable *executable = *state;
    Program *program = &executable->program;
    Type *pair = struct_with_reference_at(program, 8);
    Type *wide = struct_with_reference_at(program, 63 * 8);
    Type *grid = small_vector(program, program->string_type);
    grid->kind = TYPE_ARRAY;
    grid->rank = 2;
    Type *types[] = {pair, small_vector(program, pair), wide, small_vector(program, wide), grid, program->string_type};
    const struct {
        uint32_t base_size, element_size;
        uint64_t references;
    } expected[] = {{24, 16, 4}, {16, 16, 2}, {520, 512, 0}, {16, 512, (uint64_t)1 << 63}, {32, 8, 1}, {14, 2, 0}};
    const TypeDescriptor **descriptors = link_types(executable, COUNT_OF(types), types);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        assert_int_equal(descriptors[i]->base_size, expected[i].base_size);
        assert_int_equal(descriptors[i]->element_size, expected[i].element_size);
        assert_int_equal((descriptors[i]->flags & TYPE_HAS_LONG_MAP) != 0, types[i] == wide);
        if (types[i] != wide) assert_int_equal(descriptors[i]->references, expected[i].references);
        assert_string_equal(name_of(small_follow((const void *)&descriptors[i]->header)), "RuntimeType");
    }
    const ReferenceMap *map = relative_target((const Relative *)&descriptors[2]->references);
    assert_int_equal(map->count, 1);
    assert_int_equal(map->offsets[0], 512);
    assert_ptr_equal(relative_target(&descriptors[1]->element), descriptors[0]);

    const Image *image = small_symbol(executable, "pencil_image");
    assert_int_equal(image->array_type_count, 3);
    assert_string_equal(name_of(relative_target(&image->array_class)), "Array");
}

static void describes_generics_and_enums(void **state) {
    SmallExecutable *executable = *state;
    Program *program = &executable->program;
    Type *colour = small_type(program, TYPE_VALUE, "Colour", program->object_type);
    colour->flags = TYPE_IS_ENUM;
    colour->element_code = ELEMENT_U8;
    colour->enclosing = small_type(program, TYPE_CLASS, "Palette", program->object_type);
    PUSH(&program->arena, &colour->enum_members, (EnumMember){"Red", 1});
    PUSH(&program->arena, &colour->enum_members, (EnumMember){"All", UINT64_MAX});
    Type *list = small_type(program, TYPE_CLASS, "List`1", program->object_type);
    list->name_space = "Collections";
    list->definition = small_type(program, TYPE_CLASS, "List`1", NULL);
    PUSH(&program->arena, &list->arguments, colour);

    const TypeDescriptor *descriptor = link_types(executable, 1, &list)[0];
    const TypeDetails *details = relative_target(&descriptor->details);
    assert_int_equal(descriptor->argument_count, 1);
    assert_string_equal(relative_target(&details->name_space), "Collections");
    assert_ptr_equal(name_of(relative_target(&details->definition)), name_of(descriptor));
    descriptor = relative_target(&details->arguments[0]);
    details = relative_target(&descriptor->details);
    assert_string_equal(name_of(relative_target(&details->enclosing)), "Palette");
    const EnumMembers *members = relative_target(&details->members);
    assert_int_equal(members->count, 2);
    assert_memory_equal(relative_target(&members->names), "Red\0All", 8);
    assert_int_equal(members->values[1], UINT64_MAX);
}

static void add_target(Selector *selector, Type *type, const char *name, int32_t result) {
    Method *method = small_constant_method(type->program, name, result);
    function_add_parameter(method->body, STORAGE_REF, type);
    PUSH(&type->program->arena, &selector->targets, (Target){type, method});
}

static void keeps_a_virtual_method_only_if_its_slot_is_called_and_its_type_is_mentioned(void **state) {
    SmallExecutable *executable = *state;
    Program *program = &executable->program;
    Type *cat = small_type(program, TYPE_CLASS, "Cat", program->object_type);
    Type *dog = small_type(program, TYPE_CLASS, "Dog", program->object_type);
    Selector *speak = small_selector(program, "Speak");
    add_target(speak, dog, "Bark", 1);
    add_target(speak, cat, "Meow", 9);
    add_target(small_selector(program, "Sleep"), cat, "Purr", 2);
    Data *object = program_add_data(program, "cat", SMALLEST_OBJECT_SIZE, 8);
    object->type = cat;
    PUSH(&program->arena, &object->pointers, (DataPointer){.type = cat});
    Method *main = small_main(program);
    Location *result = new_local(main->body, STORAGE_I4, NULL);
    small_append(main, OP_CALL_VIRTUAL, result, 1, (Location *[]){new_data_address(main->body, object, 0)})->method =
        speak->method;
    small_return(main, result);
    small_link(executable);
    small_run(executable, "", 9);
    assert_null(small_symbol(executable, "Object.Bark()"));
    assert_null(small_symbol(executable, "Object.Purr()"));
}

static void keeps_roots_together_and_zeros_out_of_the_file(void **state) {
    SmallExecutable *executable = *state;
    Program *program = &executable->program;
    Method *main = small_main(program);
    const struct {
        uint32_t size;
        uint8_t first_byte;
        bool is_root;
    } statics[] = {{1 << 20, 0, true}, {3, 1, false}, {12, 2, true}, {1 << 20, 0, false}, {8, 3, true}};
    for (size_t i = 0; i < COUNT_OF(statics); i++) {
        Data *data = program_add_data(program, "static", statics[i].size, 1);
        data->bytes = arena_allocate(&program->arena, data->size);
        data->bytes[0] = statics[i].first_byte;
        data->is_root = statics[i].is_root;
        Location *arguments[] = {new_data_address(main->body, data, 0), new_integer(main->body, STORAGE_I4, 0)};
        small_call(main, small_native(program, "test_dump"), 2, arguments);
    }
    small_return(main, new_integer(main->body, STORAGE_I4, 0));
    small_link(executable);
    assert_true(executable->file.size < 16384);
    const Image *image = small_symbol(executable, "pencil_image");
    const uint8_t *roots = relative_target(&image->roots);
    assert_int_equal((roots - executable->memory) % 8, 0);
    assert_int_equal(image->roots_size, 16 + 8 + (1 << 20));
    assert_int_equal(roots[0], 2);
    assert_int_equal(roots[16], 3);
}

static Handler *add_handler(Method *method, Handler contents) {
    Function *function = method->body;
    Handler *handler = arena_copy(&function->arena, &contents, sizeof contents);
    handler->entry = function_add_block(function, handler->outer);
    small_append(method, OP_CATCH, new_local(function, STORAGE_REF, NULL), 0, NULL);
    small_return(method, new_integer(function, STORAGE_I4, 1));
    return handler;
}

static void leads_from_a_call_to_its_handlers_and_inlined_callers(void **state) {
    SmallExecutable *executable = *state;
    Program *program = &executable->program;
    Method *main = small_main(program);
    Method *filter = small_constant_method(program, "Filter", 1);
    Type *failure = small_type(program, TYPE_CLASS, "Failure", program->object_type);
    Handler *outer = add_handler(main, (Handler){HANDLER_FILTER, .filter = filter});
    Handler *inner = add_handler(main, (Handler){HANDLER_CATCH, .caught = failure, .outer = outer});
    block_jump(main->body, main->body->blocks.items[0], function_add_block(main->body, inner));
    InlineSite sites[3] = {{small_constant_method(program, "Outer", 0), 0, NULL},
                           {small_constant_method(program, "Hidden", 0), 0, &sites[0]},
                           {small_constant_method(program, "Inner", 0), 0, &sites[1]}};
    sites[1].method->flags |= METHOD_IS_HIDDEN;
    small_call(main, small_native(program, "test_greet"), 0, NULL);
    LAST(&main->body->blocks)->last->site = &sites[2];
    small_return(main, new_integer(main->body, STORAGE_I4, 0));
    small_link(executable);

    const Image *image = small_symbol(executable, "pencil_image");
    const FunctionEntry *function = relative_target(&image->functions);
    const CodeSites *table = relative_target(&function->sites);
    uint32_t index = 0;
    while (index < table->count && !table->sites[index].inlined) index++;
    assert_true(index < table->count);
    const InlinedFrame *frame = relative_target(&table->sites[index].inlined);
    assert_string_equal(relative_target(&frame->name.method), "Inner");
    frame = relative_target(&frame->caller);
    assert_string_equal(relative_target(&frame->name.method), "Outer");
    assert_int_equal(frame->caller, 0);
    const HandlerEntry *handler = relative_target(&table->sites[index].handler);
    assert_int_equal(handler->kind, HANDLER_CATCH);
    assert_string_equal(name_of(relative_target(&handler->test)), "Failure");
    handler = relative_target(&handler->outer);
    assert_ptr_equal(relative_target(&handler->test), small_symbol(executable, "Object.Filter()"));
    assert_int_equal(handler->outer, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SMALL_TEST(describes_sizes_and_references),
        SMALL_TEST(describes_generics_and_enums),
        SMALL_TEST(keeps_a_virtual_method_only_if_its_slot_is_called_and_its_type_is_mentioned),
        SMALL_TEST(keeps_roots_together_and_zeros_out_of_the_file),
        SMALL_TEST(leads_from_a_call_to_its_handlers_and_inlined_callers),
    };
    return cmocka_run_group_tests(tests, small_group_setup, small_group_teardown);
}
