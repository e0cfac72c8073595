// A member of an archive, which portable.c needs.
typedef struct Command {
    const char *name;
    int (*run)(int);
} Command;

int shared_counts[64];

static int twice(int value) { return 2 * value; }
static const Command doubling __attribute__((section("commands"), used)) = {"twice", twice};

const char *flavour(void) { return "strong"; }

int from_archive(void) {
    for (int i = 0; i < 64; i++) shared_counts[i] = 100 * i;
    return shared_counts[63];
}
