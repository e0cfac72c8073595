// The search starts from the hope that all methods of equal structure are equal, and splits a group whenever its
// members call into different groups. So methods that call each other stay together. Only the callers of a method that
// has changed its group become suspects, which are looked at again.
#include "opt/program/equal-functions.h"

#include "base/parallel.h"
#include "opt/program/structure.h"

typedef struct Member Member;
typedef VECTOR(Member *) MemberList;

typedef struct Group {
    uint32_t size;
    Method *first;
    // These two serve only while the group is being split.
    struct Split *largest;
    uint32_t leaving_count;
} Group;

// Members of one group whose callees are in the same groups.
typedef struct Split {
    Group *group;
    MemberList members;
} Split;

struct Member {
    Method *method;
    uint64_t hash; // Of the method's structure.
    MethodList callees;
    MemberList callers;
    Group *group;
    bool may_be_traced, is_suspect;
};

typedef struct Finder {
    Arena *arena;
    Member *members;
    uint32_t count;
    Member **by_method; // By id.
    MemberList suspects;
} Finder;

static void describe_member(void *context, uint32_t index, Arena *scratch) {
    Member *member = &((Finder *)context)->members[index];
    Function *body = member->method->body;
    Structure structure = structure_of(body, scratch);
    member->hash = hash_bytes(structure.words.items, structure.words.count * sizeof(uint32_t));
    member->may_be_traced = structure.may_be_traced;
    FOR_EACH (callee, &structure.callees) PUSH(&body->arena, &member->callees, callee);
}

static void link_callers(Finder *finder) {
    MemberList traced = {0};
    for (Member *member = finder->members; member < finder->members + finder->count; member++) {
        FOR_EACH (callee, &member->callees) PUSH(finder->arena, &finder->by_method[callee->id]->callers, member);
        if (member->may_be_traced) PUSH(finder->arena, &traced, member);
    }
    FOR_EACH (member, &traced) {
        FOR_EACH (caller, &member->callers) {
            if (caller->may_be_traced) continue;
            caller->may_be_traced = true;
            PUSH(finder->arena, &traced, caller);
        }
    }
}

static void suspect(Finder *finder, Member *member) {
    if (!member->is_suspect && member->group->size > 1) PUSH(finder->arena, &finder->suspects, member);
    member->is_suspect = true;
}

static Group *group_for(Finder *finder, BytesMap *groups, const Member *member, Arena *scratch) {
    Structure structure = structure_of(member->method->body, scratch);
    Buffer key = {.arena = scratch};
    buffer_append_integer(&key, structure.words.count, sizeof(uint32_t));
    buffer_append(&key, structure.words.items, structure.words.count * sizeof(uint32_t));
    if (member->may_be_traced) buffer_append(&key, structure.traces.items, structure.traces.count * sizeof(uint32_t));
    Group *group = bytes_map_get(groups, key.bytes, key.size);
    if (group) return group;
    group = NEW(finder->arena, Group);
    bytes_map_put(finder->arena, groups, key.bytes, key.size, group);
    return group;
}

// Few methods share a hash, and only their structures are worth keeping to compare.
static void group_by_structure(Finder *finder) {
    Map first_by_hash = {0};
    Map later_by_hash = {0};
    for (Member *member = finder->members; member < finder->members + finder->count; member++) {
        Map *map = map_get(&first_by_hash, member->hash) ? &later_by_hash : &first_by_hash;
        map_put(finder->arena, map, member->hash, member);
    }
    BytesMap groups = {0};
    Arena scratch = {0};
    for (Member *member = finder->members; member < finder->members + finder->count; member++) {
        // The runtime knows an export by its name, and may enter it in a way of its own.
        bool is_alone = member->method->export_symbol || !map_get(&later_by_hash, member->hash);
        member->group = is_alone ? NEW(finder->arena, Group) : group_for(finder, &groups, member, &scratch);
        member->group->size++;
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

typedef VECTOR(Split *) SplitList;

static SplitList sort_suspects(Finder *finder) {
    BytesMap by_callees = {0};
    SplitList splits = {0};
    VECTOR(const Group *) key = {0};
    FOR_EACH (member, &finder->suspects) {
        Group *group = member->group;
        member->is_suspect = false;
        key.count = 0;
        PUSH(finder->arena, &key, group);
        FOR_EACH (callee, &member->callees) PUSH(finder->arena, &key, finder->by_method[callee->id]->group);
        Split *split = bytes_map_get(&by_callees, (const void *)key.items, key.count * sizeof(Group *));
        if (!split) {
            split = NEW(finder->arena, Split);
            split->group = group;
            bytes_map_put(finder->arena, &by_callees, (const void *)key.items, key.count * sizeof(Group *), split);
            PUSH(finder->arena, &splits, split);
        }
        PUSH(finder->arena, &split->members, member);
        group->leaving_count++;
        if (!group->largest || split->members.count > group->largest->members.count) group->largest = split;
    }
    finder->suspects.count = 0;
    return splits;
}

// A suspect calls into a new group, and the other members of its own group do not, so the suspects leave. If every
// member is a suspect, the largest split stays, and its callers need no second look.
static void split_groups(Finder *finder) {
    SplitList splits = sort_suspects(finder);
    MemberList moved = {0};
    FOR_EACH (split, &splits)
        if (split->group->leaving_count < split->group->size) split->group->largest = NULL;
    FOR_EACH (split, &splits) {
        if (split == split->group->largest) continue;
        Group *group = NEW(finder->arena, Group);
        group->size = split->members.count;
        split->group->size -= group->size;
        FOR_EACH (member, &split->members) {
            member->group = group;
            PUSH(finder->arena, &moved, member);
        }
    }
    FOR_EACH (split, &splits) *split->group = (Group){.size = split->group->size};
    FOR_EACH (member, &moved)
        FOR_EACH (caller, &member->callers) suspect(finder, caller);
}

Method **find_representatives(const Program *program, const Usage *usage, uint32_t thread_count, Arena *arena) {
    Finder finder = {
        .arena = arena,
        .members = NEW_ARRAY(arena, Member, usage->methods.count),
        .count = usage->methods.count,
        .by_method = NEW_ARRAY(arena, Member *, program->methods.count),
    };
    FOR_EACH (method, &usage->methods) {
        finder.members[method_index].method = method;
        finder.by_method[method->id] = &finder.members[method_index];
    }
    parallel_for(thread_count, finder.count, describe_member, &finder);
    link_callers(&finder);
    group_by_structure(&finder);
    for (uint32_t i = 0; i < finder.count; i++) suspect(&finder, &finder.members[i]);
    while (finder.suspects.count) split_groups(&finder);
    Method **representatives = NEW_ARRAY(arena, Method *, program->methods.count);
    FOR_EACH (method, &usage->methods) {
        Group *group = finder.members[method_index].group;
        representatives[method->id] = group->first;
        if (!group->first) group->first = method;
    }
    return representatives;
}
