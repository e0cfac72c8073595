// It is C and C++. With an argument, it ends badly instead.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shapes.h"

enum { THREAD_COUNT = 4, ROUNDS = 3, COUNT = 10000 };

static int64_t step(int64_t total, int32_t number) { return add((int32_t)total, number); }

static void *work(void *total) {
    for (int i = 0; i < ROUNDS; i++) *(int64_t *)total += churn(COUNT) + length_of_null() + 1;
    return NULL;
}

int main(int count, char **arguments) {
    if (count > 1 && strcmp(arguments[1], "throw") == 0) fail();
    if (count > 1) return *(volatile int *)(intptr_t)add(4, 4);

    uint8_t *greeting = greet((uint8_t *)"Zoë");
    puts((char *)greeting);
    free(greeting);
    Point point = {1.5, 2};
    point = scale(point, 2);
    Shape shape = {Color_None, {0, 0.5}, {300, 0, 20}, &shape, {0, 4000}, {{0, 0, 50000}}};
    Bits bits;
    bits.High = 7;
    bits.Late = 0.25F;
    Packed packed = {1, 100};
    printf("%g %g %g %g %d %d\n", point.X, point.Y, weigh(shape), unpack(bits, packed), (int)fold(10, step),
           in_pool(1));

    pthread_t threads[THREAD_COUNT];
    int64_t totals[THREAD_COUNT] = {0};
    for (int i = 0; i < THREAD_COUNT; i++) pthread_create(&threads[i], NULL, work, &totals[i]);
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], NULL);
        puts(totals[i] == (int64_t)ROUNDS * COUNT * (COUNT - 1) / 2 ? "right" : "wrong");
    }
    return 0;
}
