// Changes random graphs of objects of every shape, and compares the heap with a model of them.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "runtime/collector/allocation.h"
#include "runtime/collector/collector.h"
#include "runtime/collector/handles.h"
#include "runtime/collector/heap.h"
#include "tests/runtime/hosted.h"

enum { SHAPE_COUNT = 24, MOST_REFERENCES = 12, NODE_COUNT = 4000, EDGE_COUNT = 6, NONE = 0 };

typedef struct Shape {
    ReferenceMap *map;
    uint32_t map_words[1 + MOST_REFERENCES];
    const TypeDescriptor *type;
    uint64_t type_words[sizeof(TypeDescriptor) / sizeof(uint64_t)];
} Shape;

typedef struct Edge {
    size_t offset; // Zero if the edge is not in use.
    uint32_t target;
} Edge;

typedef struct Node {
    Object *object;
    const Shape *shape;
    size_t size;
    Handle *weak;
    Edge edges[EDGE_COUNT];
    bool is_reached;
} Node;

static const TypeDescriptor ballast = {.base_size = VECTOR_DATA_OFFSET, .element_size = 1, .kind = TYPE_VECTOR};

static Shape shapes[SHAPE_COUNT];
static Node nodes[NODE_COUNT];
static uint32_t node_count, roots[HOSTED_ROOT_COUNT];
static uint64_t random_state, lent_count;

static uint32_t below(uint32_t limit) {
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(random_state >> 33) % limit;
}

// Small numbers are the likeliest.
static uint32_t skewed(uint32_t bits) { return below(1U << below(bits + 1)); }

static void make_shape(Shape *shape, bool is_array) {
    uint32_t first_word = !is_array, word_count = first_word + 1 + skewed(is_array ? 8 : 13);
    TypeDescriptor type = {
        .kind = is_array ? TYPE_VECTOR : TYPE_CLASS,
        .base_size = is_array ? VECTOR_DATA_OFFSET : word_count * 8,
        .element_size = is_array ? word_count * 8 : 0,
        .base = 1,
    };
    ReferenceMap *map = shape->map = (ReferenceMap *)shape->map_words;
    map->count = 0;
    uint32_t gap = 1 + word_count / 4;
    for (uint32_t word = first_word + below(gap); word < word_count && map->count < MOST_REFERENCES;
         word += 1 + below(gap)) {
        map->offsets[map->count++] = word * 8;
        type.flags |= TYPE_HAS_REFERENCES | (word < 64 ? 0 : TYPE_HAS_LONG_MAP);
        type.references |= (uint64_t)1 << word % 64;
    }
    shape->type = memcpy(shape->type_words, &type, sizeof type);
    if (type.flags & TYPE_HAS_LONG_MAP)
        hosted_point((Relative *)((uint8_t *)shape->type_words + offsetof(TypeDescriptor, references)), map);
}

// The root points inside the object, so it is not also just past the end of another.
static void set_root(uint32_t root, uint32_t id) {
    roots[root] = id;
    hosted.roots[root] = id == NONE ? NULL : (uint8_t *)nodes[id].object + 1 + below((uint32_t)nodes[id].size - 1);
}

static uint32_t reachable_node(void) {
    uint32_t id = roots[below(HOSTED_ROOT_COUNT)];
    for (uint32_t steps = skewed(6); id != NONE && steps; steps--) {
        uint32_t next = nodes[id].edges[below(EDGE_COUNT)].target;
        if (next != NONE) id = next;
    }
    return id;
}

static void link_to(uint32_t target) {
    Node *node = &nodes[reachable_node()];
    if (!node->object || !node->shape->map->count) return;
    const TypeDescriptor *type = node->shape->type;
    size_t offset = node->shape->map->offsets[below(node->shape->map->count)];
    if (is_array_type(type)) {
        if (!node->object->length) return;
        offset += type->base_size + (size_t)below(node->object->length) * type->element_size;
    }
    Edge *edge = &node->edges[below(EDGE_COUNT)];
    for (int i = 0; i < EDGE_COUNT; i++)
        if (node->edges[i].offset == offset) edge = &node->edges[i];
    if (edge->offset) hosted_store(node->object, edge->offset, NULL);
    *edge = (Edge){offset, target};
    hosted_store(node->object, offset, nodes[target].object);
}

// Past its header, an object is zero but for its edges.
static void check_contents(const Node *node) {
    assert_ptr_equal(node->object->type, node->shape->type);
    assert_int_equal(object_size(node->object), node->size);
    Object *const *words = (Object *const *)node->object;
    size_t filled_count = 0;
    for (size_t i = is_array_type(node->shape->type) ? 2 : 1; i < node->size / 8; i++) filled_count += words[i] != NULL;
    for (const Edge *edge = node->edges; edge < node->edges + EDGE_COUNT; edge++) {
        if (edge->target == NONE) continue;
        assert_ptr_equal(words[edge->offset / 8], nodes[edge->target].object);
        filled_count--;
    }
    assert_int_equal(filled_count, 0);
}

static uint32_t add_node(void) {
    const Shape *shape = &shapes[below(SHAPE_COUNT)];
    const TypeDescriptor *type = shape->type;
    Object *object = is_array_type(type) ? pencil_new_vector(type, skewed(16) / type->element_size) : hosted_new(type);
    nodes[node_count] = (Node){.object = object,
                               .shape = shape,
                               .size = object_size(object),
                               .weak = pencil_new_handle(HANDLE_WEAK, object, NULL)};
    check_contents(&nodes[node_count]);
    return node_count++;
}

static void find_reached(void) {
    static uint32_t pending[HOSTED_ROOT_COUNT + NODE_COUNT * EDGE_COUNT];
    for (uint32_t id = 0; id < node_count; id++) nodes[id].is_reached = id == NONE;
    memcpy(pending, roots, sizeof roots);
    for (size_t count = HOSTED_ROOT_COUNT; count;) {
        Node *node = &nodes[pending[--count]];
        if (node->is_reached) continue;
        node->is_reached = true;
        for (int i = 0; i < EDGE_COUNT; i++) pending[count++] = node->edges[i].target;
    }
}

static void collect_and_compare(bool is_full) {
    pencil_collect(is_full, below(8) == 0);
    find_reached();
    for (const Node *node = nodes + 1; node < nodes + node_count; node++) {
        if (node->is_reached || is_full) assert_ptr_equal(node->weak->target, node->is_reached ? node->object : NULL);
        if (node->weak->target) check_contents(node);
    }
}

// With no free block at hand, the sparse ones are lent to the sizes that come next.
static void make_room_scarce(void) {
    pencil_collect(true, true);
    heap.wanted_classes[0] = heap.wanted_classes[1] = 0;
    for (const Block *block = heap.blocks; block < heap_blocks_end(); block++) lent_count += block->has_strays;
}

static void run_seed(uint64_t seed, const char *stress) {
    hosted_start(SIZE_MAX, stress);
    random_state = seed;
    node_count = 1;
    pencil_new_handle(HANDLE_STRONG, pencil_new_vector(&ballast, 2 << 20), NULL); // A tiny heap lends nothing.
    memset(roots, 0, sizeof roots);
    for (int i = 0; i < SHAPE_COUNT; i++) make_shape(&shapes[i], i % 2);
    while (node_count < NODE_COUNT) {
        uint32_t choice = below(1000);
        if (choice < 30)
            set_root(below(HOSTED_ROOT_COUNT), add_node());
        else if (choice < 600)
            link_to(add_node());
        else if (choice < 606 && seed % 2)
            make_room_scarce();
        else if (choice < 990)
            link_to(reachable_node());
        else if (choice < 994)
            set_root(below(HOSTED_ROOT_COUNT), reachable_node());
        else
            collect_and_compare(choice >= 998);
    }
    collect_and_compare(true);
}

static void the_heap_matches_the_model(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 30; seed++) run_seed(seed, NULL);
    assert_true(lent_count > 100);
}

static void the_heap_matches_the_model_under_stress(void **state) {
    (void)state;
    for (uint64_t seed = 101; seed <= 104; seed++) run_seed(seed, "3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_heap_matches_the_model),
        cmocka_unit_test(the_heap_matches_the_model_under_stress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
