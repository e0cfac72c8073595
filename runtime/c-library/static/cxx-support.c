// What GCC's C++ library and its unwinder expect of glibc, beyond what musl has.
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

// Zero makes its users take the path that is safe with threads.
char is_single_threaded __asm__("__libc_single_threaded");

// The start of glibc's `struct dl_find_object`.
typedef struct FoundObject {
    uint64_t flags;
    void *start, *end, *link_map, *frame_index;
} FoundObject;

int find_object(void *address, FoundObject *found) __asm__("_dl_find_object");

static int describe_program(struct dl_phdr_info *program, size_t size, void *result) {
    (void)size;
    FoundObject *found = result;
    *found = (FoundObject){.start = (void *)program->dlpi_addr};
    for (const Elf64_Phdr *header = program->dlpi_phdr; header < program->dlpi_phdr + program->dlpi_phnum; header++) {
        char *start = (char *)(program->dlpi_addr + header->p_vaddr);
        if (header->p_type == PT_LOAD) found->end = start + header->p_memsz;
        if (header->p_type == PT_GNU_EH_FRAME) found->frame_index = start;
    }
    return 1;
}

int find_object(void *address, FoundObject *found) {
    dl_iterate_phdr(describe_program, found);
    return (uintptr_t)address >= (uintptr_t)found->start && (uintptr_t)address < (uintptr_t)found->end ? 0 : -1;
}

typedef struct Destructor {
    void (*function)(void *);
    void *object;
    struct Destructor *next;
} Destructor;

int destroy_with_thread(void (*function)(void *), void *object, void *module) __asm__("__cxa_thread_atexit_impl");

static pthread_key_t destructors_key;

// A destructor may register others.
static void run_destructors(void *first) {
    for (Destructor *destructor = first; destructor; destructor = pthread_getspecific(destructors_key)) {
        pthread_setspecific(destructors_key, destructor->next);
        destructor->function(destructor->object);
        free(destructor);
    }
}

static void run_at_exit(void) { run_destructors(pthread_getspecific(destructors_key)); }

static void make_key(void) {
    if (pthread_key_create(&destructors_key, run_destructors) || atexit(run_at_exit)) abort();
}

int destroy_with_thread(void (*function)(void *), void *object, void *module) {
    (void)module;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    Destructor *destructor = malloc(sizeof *destructor);
    if (!destructor) return -1;
    *destructor = (Destructor){function, object, pthread_getspecific(destructors_key)};
    return pthread_setspecific(destructors_key, destructor);
}
