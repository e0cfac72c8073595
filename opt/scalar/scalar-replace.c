// scalar-replace: turns a slot into one local for each piece of it that is accessed, if its address is not taken and no
// two pieces overlap. A copy of a struct goes part by part, and an integer that holds several pieces is packed and
// unpacked with shifts. Needs: fold, to have made accesses through the slot's address into accesses by name. Leaves the
// function for ssa.
//   before:  clear point                   after:  x = move 0;  y = move 0
//            point+4 = move a                      y = move a
//            this.origin = move point              this.origin+0 = move x;  this.origin+4 = move y
#include "opt/common/edit.h"
#include "opt/scalar/scalar-passes.h"

enum { MOST_PIECES = 32 };

typedef struct Piece {
    int32_t offset;
    Storage storage;
    Type *type;
    Location *local;
} Piece;

// What becomes of one slot. A packed access is one integer load or store that covers several pieces.
typedef struct Plan {
    VECTOR(Piece) pieces;   // Disjoint.
    VECTOR(Piece) accesses; // Each is a piece, or holds several.
    bool has_packed_access;
    bool must_stay;
    bool is_used_by_piece; // If not, the slot only passes whole values on, which wide copies do better.
} Plan;

typedef struct Replacer {
    Function *function;
    Arena *scratch;
    Plan *plans; // By slot id.
} Replacer;

static int64_t piece_end(const Piece *piece) { return (int64_t)piece->offset + storage_size(piece->storage); }

static bool overlap(const Piece *a, const Piece *b) { return a->offset < piece_end(b) && b->offset < piece_end(a); }

static bool covers(const Piece *whole, const Piece *part) {
    return whole->offset <= part->offset && piece_end(part) <= piece_end(whole);
}

static Piece *first_overlap(const Plan *plan, const Piece *access) {
    for (uint32_t i = 0; i < plan->pieces.count; i++)
        if (overlap(&plan->pieces.items[i], access)) return &plan->pieces.items[i];
    return NULL;
}

// Of two accesses that nest, the inner is the piece.
static void add_piece(const Replacer *replacer, Plan *plan, Piece piece) {
    Piece *known = first_overlap(plan, &piece);
    if (!known) {
        plan->must_stay |= plan->pieces.count == MOST_PIECES;
        if (!plan->must_stay) PUSH(replacer->scratch, &plan->pieces, piece);
    } else if (covers(known, &piece) && covers(&piece, known)) {
        if (piece.type != known->type) known->type = NULL;
    } else {
        plan->has_packed_access = true;
        if (covers(known, &piece)) *known = piece;
    }
}

static void add_access(const Replacer *replacer, Plan *plan, Piece access) {
    PUSH(replacer->scratch, &plan->accesses, access);
    add_piece(replacer, plan, access);
}

static bool is_plain_integer(Storage storage) { return storage >= STORAGE_I1 && storage <= STORAGE_I8; }

// The bytes between the pieces of a packed access must come back as they went in.
static void fill_gaps(const Replacer *replacer, Plan *plan, const Piece *access) {
    static const Storage storages[] = {STORAGE_I4, STORAGE_U2, STORAGE_U1};
    for (size_t i = 0; i < COUNT_OF(storages); i++)
        for (Piece gap = {.offset = access->offset, .storage = storages[i]}; covers(access, &gap);
             gap.offset = (int32_t)piece_end(&gap))
            if (!first_overlap(plan, &gap)) add_piece(replacer, plan, gap);
}

static void check_packed_accesses(const Replacer *replacer, Plan *plan) {
    FOR_EACH (access, &plan->accesses)
        if (is_plain_integer(access.storage)) fill_gaps(replacer, plan, &access);
    FOR_EACH (access, &plan->accesses) {
        plan->must_stay |= !first_overlap(plan, &access);
        FOR_EACH (piece, &plan->pieces) {
            if (!overlap(&piece, &access)) continue;
            plan->must_stay |=
                !covers(&access, &piece) || (!covers(&piece, &access) && !is_plain_integer(access.storage));
        }
    }
}

static Type *known_type(Storage storage, Type *type) { return storage == STORAGE_REF ? type : NULL; }

static void plan_access(const Replacer *replacer, const Instruction *instruction, const Location *access) {
    Plan *plan = &replacer->plans[access->slot->id];
    plan->must_stay |= access->index || (instruction_effects(instruction) & IS_PINNED);
    if (plan->must_stay) return;
    if (access->storage != STORAGE_STRUCT) {
        plan->is_used_by_piece = true;
        add_access(replacer, plan,
                   (Piece){access->offset, access->storage, known_type(access->storage, access->type), NULL});
    } else if (instruction->op == OP_MOVE) {
        plan->must_stay |= !access->type->is_flat;
        FOR_EACH (part, &access->type->parts)
            add_access(replacer, plan,
                       (Piece){access->offset + (int32_t)part.offset, part.storage, known_type(part.storage, part.type),
                               NULL});
    }
}

static bool is_cleared_whole(const Piece *piece, const Location *cleared) {
    return piece->offset >= cleared->offset && piece_end(piece) <= (int64_t)cleared->offset + location_size(cleared);
}

static void check_clear(Plan *plan, const Location *cleared) {
    FOR_EACH (piece, &plan->pieces) {
        bool is_apart =
            piece_end(&piece) <= cleared->offset || piece.offset >= (int64_t)cleared->offset + location_size(cleared);
        plan->must_stay |= !is_apart && !is_cleared_whole(&piece, cleared);
    }
}

static void make_plans(const Replacer *replacer) {
    InstructionList clears = {0};
    FOR_EACH (slot, &replacer->function->slots) replacer->plans[slot->id].must_stay = slot->is_exposed;
    FOR_EACH (block, &replacer->function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            FOR_EACH_USE (use, instruction)
                if ((*use)->kind == LOCATION_SLOT_ADDRESS) replacer->plans[(*use)->slot->id].must_stay = true;
            FOR_EACH_OPERAND (operand, instruction)
                if ((*operand)->kind == LOCATION_SLOT) plan_access(replacer, instruction, *operand);
            if (instruction->op == OP_CLEAR && instruction->destination->kind == LOCATION_SLOT)
                PUSH(replacer->scratch, &clears, instruction);
        }
    }
    for (uint32_t i = 0; i < replacer->function->slots.count; i++) {
        Plan *plan = &replacer->plans[i];
        if (plan->has_packed_access && !plan->must_stay) check_packed_accesses(replacer, plan);
    }
    FOR_EACH (clear, &clears) check_clear(&replacer->plans[clear->destination->slot->id], clear->destination);
}

static const char *piece_name(Function *function, const Slot *slot, const Piece *piece) {
    if (!slot->name || !slot->type || slot->type->storage != STORAGE_STRUCT) return slot->name;
    FOR_EACH (part, &slot->type->parts)
        if ((int32_t)part.offset == piece->offset && part.name)
            return arena_format(&function->arena, "%s.%s", slot->name, part.name);
    return NULL;
}

// Returns whether any slot goes.
static bool make_locals(const Replacer *replacer) {
    bool has_any = false;
    FOR_EACH (slot, &replacer->function->slots) {
        Plan *plan = &replacer->plans[slot->id];
        plan->must_stay |= !plan->is_used_by_piece && plan->pieces.count > MOST_RESULTS;
        if (plan->must_stay) continue;
        has_any = true;
        for (uint32_t i = 0; i < plan->pieces.count; i++) {
            Piece *piece = &plan->pieces.items[i];
            piece->local = new_local(replacer->function, storage_widened(piece->storage), piece->type);
            piece->local->name = piece_name(replacer->function, slot, piece);
        }
    }
    return has_any;
}

static bool is_replaced(const Replacer *replacer, const Location *location) {
    return location->kind == LOCATION_SLOT && !replacer->plans[location->slot->id].must_stay;
}

static Piece bytes_of(const Location *access) { return (Piece){.offset = access->offset, .storage = access->storage}; }

// Null if the access covers several pieces.
static const Piece *piece_at(const Replacer *replacer, const Location *access) {
    Piece bytes = bytes_of(access);
    const Piece *piece = first_overlap(&replacer->plans[access->slot->id], &bytes);
    return covers(piece, &bytes) ? piece : NULL;
}

static Location *compute(Function *function, Instruction *position, Opcode op, Storage storage, Location *first,
                         Location *second) {
    Location *result = new_local(function, storage, NULL);
    instruction_insert_before(position,
                              instruction_new(function, op, result, second ? 2 : 1, (Location *[]){first, second}));
    return result;
}

static Location *shift(Function *function, Instruction *position, Opcode op, Location *value, int32_t byte_count) {
    if (!byte_count) return value;
    Location *count = new_integer(function, STORAGE_I4, 8 * (int64_t)byte_count);
    return compute(function, position, op, storage_is_word(value->storage) ? STORAGE_I8 : STORAGE_I4, value, count);
}

static void unpack(const Replacer *replacer, Instruction *store) {
    Function *function = replacer->function;
    Piece access = bytes_of(store->destination);
    FOR_EACH (piece, &replacer->plans[store->destination->slot->id].pieces) {
        if (!covers(&access, &piece)) continue;
        Location *bits = shift(function, store, OP_USHR, store->sources[0], piece.offset - access.offset);
        if (access.storage == STORAGE_I8) bits = compute(function, store, OP_NARROW, STORAGE_I4, bits, NULL);
        instruction_insert_before(store,
                                  instruction_new(function, reload_opcode(piece.storage, bits), piece.local, 1, &bits));
    }
    instruction_unlink(store);
}

static void pack(const Replacer *replacer, Instruction *load) {
    static const Storage unsigned_storages[] = {[1] = STORAGE_U1, [2] = STORAGE_U2, [4] = STORAGE_I4};
    Function *function = replacer->function;
    Piece access = bytes_of(load->sources[0]);
    Location *packed = new_zero(function, access.storage);
    FOR_EACH (piece, &replacer->plans[load->sources[0]->slot->id].pieces) {
        if (!covers(&access, &piece)) continue;
        Opcode op = reload_opcode(unsigned_storages[storage_size(piece.storage)], piece.local);
        Location *bits = compute(function, load, op, STORAGE_I4, piece.local, NULL);
        if (access.storage == STORAGE_I8) bits = compute(function, load, OP_EXTEND_U4, STORAGE_I8, bits, NULL);
        bits = shift(function, load, OP_SHL, bits, piece.offset - access.offset);
        packed = compute(function, load, OP_OR, packed->storage, packed, bits);
    }
    instruction_become(function, load, reload_opcode(access.storage, packed), packed, NULL);
}

// A narrow piece's local holds what a load with the piece's storage would give.
static void rewrite_scalar_move(const Replacer *replacer, Instruction *move) {
    if (is_replaced(replacer, move->destination)) {
        const Piece *piece = piece_at(replacer, move->destination);
        if (!piece) {
            unpack(replacer, move);
            return;
        }
        move->op = reload_opcode(piece->storage, move->sources[0]);
        move->destination = piece->local;
        move->skips_barrier = false;
    } else if (is_replaced(replacer, move->sources[0])) {
        const Piece *piece = piece_at(replacer, move->sources[0]);
        if (!piece) {
            pack(replacer, move);
            return;
        }
        if (piece->storage != move->sources[0]->storage)
            move->op = reload_opcode(move->sources[0]->storage, piece->local);
        move->sources[0] = piece->local;
    }
}

static void insert_scalar_move(const Replacer *replacer, Instruction *position, Location *to, Location *from) {
    Instruction *move = new_move(replacer->function, to, from);
    instruction_insert_before(position, move);
    rewrite_scalar_move(replacer, move);
}

static Location *part_of(Function *function, const Location *whole, Part part) {
    Location *access = new_location(function, *whole);
    access->offset += (int32_t)part.offset;
    access->storage = part.storage;
    access->type = known_type(part.storage, part.type);
    return access;
}

static void rewrite_struct_move(const Replacer *replacer, Instruction *move) {
    Function *function = replacer->function;
    const Type *type = (is_replaced(replacer, move->destination) ? move->destination : move->sources[0])->type;
    FOR_EACH (part, &type->parts) {
        Location *value = new_local(function, storage_widened(part.storage), known_type(part.storage, part.type));
        insert_scalar_move(replacer, move, value, part_of(function, move->sources[0], part));
        insert_scalar_move(replacer, move, part_of(function, move->destination, part), value);
    }
    instruction_unlink(move);
}

static void rewrite_clear(const Replacer *replacer, Instruction *clear) {
    Function *function = replacer->function;
    FOR_EACH (piece, &replacer->plans[clear->destination->slot->id].pieces)
        if (is_cleared_whole(&piece, clear->destination))
            instruction_insert_before(clear, new_move(function, piece.local, new_zero(function, piece.storage)));
    instruction_unlink(clear);
}

static void rewrite(const Replacer *replacer, Instruction *instruction) {
    if (instruction->op == OP_CLEAR && is_replaced(replacer, instruction->destination))
        rewrite_clear(replacer, instruction);
    if (instruction->op != OP_MOVE) return;
    if (instruction->destination->storage != STORAGE_STRUCT) {
        rewrite_scalar_move(replacer, instruction);
    } else if (is_replaced(replacer, instruction->destination) || is_replaced(replacer, instruction->sources[0])) {
        rewrite_struct_move(replacer, instruction);
    }
}

bool replace_scalars(Function *function, const PassContext *context) {
    if (!function->slots.count || function->has_memory_operands) return false;
    Replacer replacer = {function, context->scratch, NEW_ARRAY(context->scratch, Plan, function->slots.count)};
    make_plans(&replacer);
    if (!make_locals(&replacer)) return false;
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block) rewrite(&replacer, instruction);
    uint32_t count = 0;
    FOR_EACH (slot, &function->slots) {
        if (!replacer.plans[slot_index].must_stay) continue;
        slot->id = count;
        function->slots.items[count++] = slot;
    }
    function->slots.count = count;
    function->is_ssa = false;
    return true;
}
