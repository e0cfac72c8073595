// scalar-replace: turns a slot into one local for each piece of it that is accessed, if its address is not taken and no
// two pieces overlap. A copy of a struct goes part by part. Needs: fold, to have made accesses through the slot's
// address into accesses by name. Leaves the function for ssa.
//   before:  clear point                   after:  x = move 0;  y = move 0
//            point+4 = move a                      y = move a
//            this.origin = move point              this.origin+0 = move x;  this.origin+4 = move y
#include "opt/edit.h"
#include "opt/passes.h"

enum { MOST_PIECES = 32 };

typedef struct Piece {
    int32_t offset;
    Storage storage;
    Type *type;
    Location *local;
} Piece;

typedef struct Plan {
    VECTOR(Piece) pieces;
    bool must_stay;
    bool is_used_by_piece; // If not, it only passes whole values on, which wide copies do better.
} Plan;

typedef struct Replacer {
    Function *function;
    Arena *scratch;
    Plan *plans; // By slot id.
} Replacer;

static int64_t piece_end(const Piece *piece) { return (int64_t)piece->offset + storage_size(piece->storage); }

static void add_piece(const Replacer *replacer, Plan *plan, Piece piece) {
    for (uint32_t i = 0; i < plan->pieces.count; i++) {
        Piece *known = &plan->pieces.items[i];
        if (piece.offset >= piece_end(known) || known->offset >= piece_end(&piece)) continue;
        plan->must_stay |= piece.offset != known->offset || piece_end(&piece) != piece_end(known);
        if (piece.type != known->type) known->type = NULL;
        return;
    }
    plan->must_stay |= plan->pieces.count == MOST_PIECES;
    if (!plan->must_stay) PUSH(replacer->scratch, &plan->pieces, piece);
}

static Type *known_type(Storage storage, Type *type) { return storage == STORAGE_REF ? type : NULL; }

static void plan_access(const Replacer *replacer, const Instruction *instruction, const Location *access) {
    Plan *plan = &replacer->plans[access->slot->id];
    plan->must_stay |= access->index || (instruction_effects(instruction) & IS_PINNED);
    if (plan->must_stay) return;
    if (access->storage != STORAGE_STRUCT) {
        plan->is_used_by_piece = true;
        add_piece(replacer, plan,
                  (Piece){access->offset, access->storage, known_type(access->storage, access->type), NULL});
    } else if (instruction->op == OP_MOVE) {
        plan->must_stay |= !access->type->is_flat;
        FOR_EACH (part, &access->type->parts)
            add_piece(replacer, plan,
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
            FOR_EACH_OPERAND(operand, instruction)
            if ((*operand)->kind == LOCATION_SLOT) plan_access(replacer, instruction, *operand);
            if (instruction->op == OP_CLEAR && instruction->destination->kind == LOCATION_SLOT)
                PUSH(replacer->scratch, &clears, instruction);
        }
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

static const Piece *piece_at(const Replacer *replacer, const Location *access) {
    const Piece *piece = replacer->plans[access->slot->id].pieces.items;
    while (piece->offset != access->offset) piece++;
    return piece;
}

// A narrow piece's local holds what a load with the piece's storage would give.
static void rewrite_scalar_move(const Replacer *replacer, Instruction *move) {
    if (is_replaced(replacer, move->destination)) {
        const Piece *piece = piece_at(replacer, move->destination);
        move->op = reload_opcode(piece->storage, move->sources[0]);
        move->destination = piece->local;
        move->skips_barrier = false;
    } else if (is_replaced(replacer, move->sources[0])) {
        const Piece *piece = piece_at(replacer, move->sources[0]);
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
