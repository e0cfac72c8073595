// The fast paths of allocation, casts and class initialisation. An instruction without temporaries has none, and
// leaves all to its helper.
#include "abi/thread.h"
#include "backend/x86/emitter.h"

#define DESCRIPTOR(reg, field) memory_at(reg, offsetof(TypeDescriptor, field))

static Operand descriptor_of(Emitter *emitter, Type *type) {
    return address_of(symbol_memory(emitter->machine, (Fixup){.kind = FIXUP_TYPE, .type = type}, 0));
}

static Operand temporary(const MachineInstruction *instruction, uint32_t index) {
    return in_register(instruction->temporaries[index]);
}

// A run takes 16 bytes and sizes go up by 8, so the run for a size is at this offset plus twice the size.
enum { RUN_ORIGIN = (int)offsetof(ThreadState, runs) - 2 * (int)sizeof(AllocationRun) };
_Static_assert(sizeof(AllocationRun) == 16, "see RUN_ORIGIN");

// `end` is the sum of the object's address and its size. It may be computed once the result holds that address.
static void emit_bump(Emitter *emitter, const MachineInstruction *instruction, Operand run, Operand end, Label slow) {
    Operand object = instruction->operands[0];
    Operand scratch = temporary(instruction, 0);
    emit2(emitter, X86_MOV, 8, object, run);
    emit2(emitter, X86_LEA, 8, scratch, end);
    emit2(emitter, X86_CMP, 8, scratch, displaced(run, offsetof(AllocationRun, limit)));
    emit_jump(emitter, IF_ABOVE, slow);
    emit2(emitter, X86_MOV, 8, run, scratch);
    emit_move(emitter, 8, scratch, descriptor_of(emitter, instruction->type));
    emit2(emitter, X86_MOV, 8, memory_at(object.base, 0), scratch);
}

static SlowPath *emit_new(Emitter *emitter, const MachineInstruction *instruction) {
    Register object = instruction->operands[0].base;
    int32_t size = (int32_t)instruction->operands[1].immediate;
    Operand length = instruction->operands[2];
    SlowPath *slow = add_slow_path(emitter, instruction, length.kind ? HELPER_NEW_VECTOR : HELPER_NEW_OBJECT,
                                   descriptor_of(emitter, instruction->type), length);
    emit_bump(emitter, instruction, memory_at(R15, RUN_ORIGIN + 2 * size), memory_at(object, size), slow->entry);
    if (length.kind) emit2(emitter, X86_MOV, 4, memory_at(object, LENGTH_OFFSET), length);
    return slow;
}

static SlowPath *emit_new_vector(Emitter *emitter, const MachineInstruction *instruction) {
    Register object = instruction->operands[0].base;
    Operand length = instruction->operands[1];
    int64_t element_size = instruction->operands[2].immediate;
    int64_t base_size = instruction->operands[3].immediate;
    Operand size = temporary(instruction, 1);
    SlowPath *slow =
        add_slow_path(emitter, instruction, HELPER_NEW_VECTOR, descriptor_of(emitter, instruction->type), length);
    emit2(emitter, X86_CMP, 8, length, immediate((LARGEST_INLINE_ALLOCATION - base_size) / element_size));
    emit_jump(emitter, IF_ABOVE, slow->entry);
    emit3(emitter, X86_IMUL_IMMEDIATE, 4, size, length, immediate(element_size));
    emit2(emitter, X86_ADD, 4, size, immediate(base_size + 7));
    emit2(emitter, X86_AND, 4, size, immediate(-8));
    emit_bump(emitter, instruction, memory_indexed(R15, size.base, 2, RUN_ORIGIN),
              memory_indexed(object, size.base, 1, 0), slow->entry);
    emit2(emitter, X86_MOV, 4, memory_at(object, LENGTH_OFFSET), length);
    return slow;
}

// The next three test an object that is not null. This one sets the zero flag on a match.
static void emit_exact_test(Emitter *emitter, const MachineInstruction *instruction) {
    emit_move(emitter, 8, temporary(instruction, 0), descriptor_of(emitter, instruction->type));
    emit2(emitter, X86_CMP, 8, memory_at(instruction->operands[1].base, 0), temporary(instruction, 0));
}

static void load_type_number(Emitter *emitter, Operand number, Operand object) {
    emit2(emitter, X86_MOV, 8, number, memory_at(object.base, 0));
    emit2(emitter, X86_MOV, 4, number, DESCRIPTOR(number.base, number));
}

// These two set the carry flag on a match.
static void emit_range_test(Emitter *emitter, const MachineInstruction *instruction) {
    TypeRange range = emitter->machine->link.type_ranges[instruction->type->id];
    Operand number = temporary(instruction, 0);
    load_type_number(emitter, number, instruction->operands[1]);
    emit2(emitter, X86_SUB, 4, number, immediate(range.number));
    emit2(emitter, X86_CMP, 4, number, immediate(range.last_subtype - range.number + 1));
}

static void emit_set_test(Emitter *emitter, const MachineInstruction *instruction) {
    Operand number = temporary(instruction, 0);
    Operand set = temporary(instruction, 1);
    Operand word = temporary(instruction, 2);
    Label done = new_label(&emitter->assembler);
    load_type_number(emitter, number, instruction->operands[1]);
    emit_move(emitter, 8, set,
              displaced(descriptor_of(emitter, instruction->type), offsetof(TypeDescriptor, subtypes)));
    emit2(emitter, X86_MOVSXD, 8, word, memory_at(set.base, 0));
    emit2(emitter, X86_ADD, 8, set, word);
    emit2(emitter, X86_SUB, 4, number, memory_at(set.base, offsetof(TypeSet, first)));
    emit2(emitter, X86_CMP, 4, number, memory_at(set.base, offsetof(TypeSet, count)));
    emit_jump(emitter, IF_ABOVE_OR_EQUAL, done);
    emit2(emitter, X86_MOV, 4, word, number);
    emit2(emitter, X86_SHR, 4, word, immediate(5));
    emit2(emitter, X86_MOV, 4, word, memory_indexed(set.base, word.base, 4, offsetof(TypeSet, bits)));
    emit2(emitter, X86_BT, 4, word, number);
    place_label(&emitter->assembler, done);
}

// Also clears the carry flag.
static void jump_if_null(Emitter *emitter, Operand object, Label target) {
    emit2(emitter, X86_TEST, 8, object, object);
    emit_jump(emitter, IF_EQUAL, target);
}

static SlowPath *add_type_path(Emitter *emitter, const MachineInstruction *instruction, Helper helper) {
    return add_slow_path(emitter, instruction, helper, instruction->operands[1],
                         descriptor_of(emitter, instruction->type));
}

static SlowPath *emit_is_instance(Emitter *emitter, const MachineInstruction *instruction) {
    const Type *type = instruction->type;
    Operand object = instruction->operands[1];
    Label done = new_label(&emitter->assembler);
    SlowPath *slow = NULL;
    if (instruction->test == IF_EQUAL) {
        emit2(emitter, X86_CMP, 8, object, immediate(1)); // Null leaves the zero flag clear.
        emit_jump(emitter, IF_BELOW, done);
        emit_exact_test(emitter, instruction);
    } else if (!instruction->temporary_count) {
        slow = add_type_path(emitter, instruction, HELPER_IS_INSTANCE);
        emit_jump(emitter, ALWAYS, slow->entry);
    } else if (!type_has_subtype_set(type)) {
        jump_if_null(emitter, object, done);
        emit_range_test(emitter, instruction);
    } else {
        jump_if_null(emitter, object, done);
        // No set knows the types that are made at run time. In a closed program those are only arrays.
        if (type_is_array(type) || type->arguments.count || emitter->machine->function->program->is_open) {
            slow = add_type_path(emitter, instruction, HELPER_IS_INSTANCE);
            emit2(emitter, X86_MOV, 8, temporary(instruction, 0), memory_at(object.base, 0));
            emit2(emitter, X86_TEST, 4, DESCRIPTOR(instruction->temporaries[0], flags),
                  immediate(TYPE_IS_MADE_AT_RUN_TIME));
            emit_jump(emitter, IF_NOT_EQUAL, slow->entry);
        }
        emit_set_test(emitter, instruction);
    }
    place_label(&emitter->assembler, done);
    if (slow) slow->sets_carry = true;
    return slow;
}

static SlowPath *emit_check_cast(Emitter *emitter, const MachineInstruction *instruction) {
    SlowPath *slow = add_type_path(emitter, instruction, HELPER_CHECK_CAST);
    slow->never_returns = instruction->temporary_count && !type_has_subtype_set(instruction->type);
    jump_if_null(emitter, instruction->operands[1], slow->resume);
    if (!instruction->temporary_count) {
        emit_jump(emitter, ALWAYS, slow->entry);
        return slow;
    }
    if (instruction->test == IF_EQUAL)
        emit_exact_test(emitter, instruction);
    else if (slow->never_returns)
        emit_range_test(emitter, instruction);
    else
        emit_set_test(emitter, instruction);
    emit_jump(emitter, flag_test_negated(instruction->test), slow->entry);
    return slow;
}

static SlowPath *emit_check_unbox(Emitter *emitter, const MachineInstruction *instruction) {
    SlowPath *slow = add_type_path(emitter, instruction, HELPER_CHECK_UNBOX);
    emit_exact_test(emitter, instruction);
    emit_jump(emitter, IF_NOT_EQUAL, slow->entry);
    return slow;
}

// Passes null, an object of exactly the element type, and one in the range of an element type that is a class.
static SlowPath *emit_check_store(Emitter *emitter, const MachineInstruction *instruction) {
    Operand array = instruction->operands[1];
    Operand object = instruction->operands[2];
    SlowPath *slow = add_slow_path(emitter, instruction, HELPER_CHECK_STORE, array, object);
    if (!instruction->temporary_count) {
        emit_jump(emitter, ALWAYS, slow->entry);
        return slow;
    }
    Operand element = temporary(instruction, 0);
    Operand scratch = temporary(instruction, 1);
    jump_if_null(emitter, object, slow->resume);
    emit2(emitter, X86_MOV, 8, element, memory_at(array.base, 0));
    emit2(emitter, X86_MOVSXD, 8, scratch, DESCRIPTOR(element.base, element));
    emit2(emitter, X86_LEA, 8, element,
          memory_indexed(element.base, scratch.base, 1, offsetof(TypeDescriptor, element)));
    emit2(emitter, X86_CMP, 8, element, memory_at(object.base, 0));
    emit_jump(emitter, IF_EQUAL, slow->resume);
    emit2(emitter, X86_CMP, 1, DESCRIPTOR(element.base, kind), immediate(TYPE_CLASS));
    emit_jump(emitter, IF_NOT_EQUAL, slow->entry);
    load_type_number(emitter, scratch, object);
    emit2(emitter, X86_CMP, 4, scratch, DESCRIPTOR(element.base, number));
    emit_jump(emitter, IF_BELOW, slow->entry);
    emit2(emitter, X86_CMP, 4, scratch, DESCRIPTOR(element.base, last_subtype));
    emit_jump(emitter, IF_ABOVE, slow->entry);
    return slow;
}

static SlowPath *emit_check_init(Emitter *emitter, const MachineInstruction *instruction) {
    Fixup symbol = {.kind = FIXUP_DATA, .data = instruction->type->startup->initializer};
    Operand initializer = symbol_memory(emitter->machine, symbol, 0);
    SlowPath *slow = add_slow_path(emitter, instruction, HELPER_RUN_INITIALIZER, address_of(initializer), NO_OPERAND);
    emit2(emitter, X86_CMP, 8, displaced(initializer, offsetof(ClassInitializer, pending)), immediate(0));
    emit_jump(emitter, IF_NOT_EQUAL, slow->entry);
    return slow;
}

void emit_object_instruction(Emitter *emitter, const MachineInstruction *instruction) {
    const SlowPath *slow;
    switch (instruction->op) {
    case MACHINE_NEW: slow = emit_new(emitter, instruction); break;
    case MACHINE_NEW_VECTOR: slow = emit_new_vector(emitter, instruction); break;
    case MACHINE_IS_INSTANCE: slow = emit_is_instance(emitter, instruction); break;
    case MACHINE_CHECK_CAST: slow = emit_check_cast(emitter, instruction); break;
    case MACHINE_CHECK_UNBOX: slow = emit_check_unbox(emitter, instruction); break;
    case MACHINE_CHECK_STORE: slow = emit_check_store(emitter, instruction); break;
    default: slow = emit_check_init(emitter, instruction); break;
    }
    if (slow) place_label(&emitter->assembler, slow->resume);
}
