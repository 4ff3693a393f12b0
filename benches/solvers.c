// The scripts that people write for one generator each, as rivals of the solvers. Each prints the seeds that it finds.
//
//   solvers pcg FIRST SECOND THIRD      three outputs of PCG32 on stream 54
//   solvers slime X Z X Z ...           slime chunks
//   solvers duel DAMAGE FOE ...         the rows of docs/examples/duel.csv
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 64 };
static int64_t seen[2 * MOST];
static int rows;

static const uint64_t PCG_TIMES = 6364136223846793005u, PCG_PLUS = 109;

static inline uint32_t pcg_output(uint64_t state) {
    uint32_t word = (state ^ state >> 18) >> 27, by = state >> 59;
    return word >> by | word << (-by & 31);
}

// For each rotation, the first output gives the top 37 bits of the state. The other 27 are tried.
static void pcg(void) {
    uint64_t inverse = PCG_TIMES;
    for (int round = 0; round < 5; round++) inverse *= 2 - PCG_TIMES * inverse;
    uint32_t first = seen[0], second = seen[1], third = seen[2];
    for (uint64_t by = 0; by < 32; by++) {
        uint64_t mixed = by << 59 | (uint64_t)(first << by | first >> (-by & 31)) << 27;
        uint64_t high = (mixed ^ mixed >> 18 ^ mixed >> 36) >> 27 << 27;
        for (uint64_t state = high; state != high + (1 << 27); state++) {
            uint64_t next = state * PCG_TIMES + PCG_PLUS;
            if (pcg_output(next) == second && pcg_output(next * PCG_TIMES + PCG_PLUS) == third) {
                printf("%" PRIu64 "\n", (state - PCG_PLUS) * inverse - PCG_PLUS);
            }
        }
    }
}

static inline uint32_t java_bits(uint64_t world, int64_t place) {
    return (((world + place) ^ 987234911 ^ 0x5DEECE66D) * 0x5DEECE66D + 11) >> 17 & 0x7FFFFFFF;
}

// A draw is a multiple of ten only if it is even, which the low 18 bits decide. Like most such scripts, this leaves out
// the seeds for which Java draws again.
static void slime(void) {
    int64_t places[MOST];
    for (int row = 0; row < rows; row++) {
        uint32_t x = seen[2 * row], z = seen[2 * row + 1];
        places[row] = (int64_t)(int32_t)(x * x * 4987142) + (int32_t)(x * 5947611) + (int32_t)(z * z) * INT64_C(4392871) +
                      (int32_t)(z * 389711);
    }
    for (uint64_t low = 0; low < 1 << 18; low++) {
        int row = 0;
        while (row < rows && java_bits(low, places[row]) % 2 == 0) row++;
        if (row < rows) continue;
        for (uint64_t world = low; world < UINT64_C(1) << 48; world += 1 << 18) {
            for (row = 0; row < rows && java_bits(world, places[row]) % 10 == 0; row++) {}
            if (row == rows) printf("%" PRIu64 "\n", world);
        }
    }
}

// Each generator is swept by itself. The field's also moves 7 times before the first row, and 3 before the fifth.
static void duel(void) {
    for (uint32_t seed = 0; seed < 1 << 24; seed++) {
        uint32_t state = seed;
        int row = 0;
        while (row < rows && 8 + ((state = state * 0x4E6D + 0x3039) >> 20 & 15) == seen[2 * row]) row++;
        if (row == rows) printf("%" PRIu32 "\n", seed);
    }
    for (uint32_t seed = 0; seed < 1 << 24; seed++) {
        uint32_t state = seed;
        int row = 0;
        for (; row < rows; row++) {
            for (int steps = row == 0 ? 8 : row == 4 ? 4 : 1; steps > 0; steps--) state = state * 0x43FD + 0x9EC3;
            if ((state >> 21 & 7) != seen[2 * row + 1]) break;
        }
        if (row == rows) printf("%" PRIu32 "\n", seed);
    }
}

int main(int count, char **words) {
    if (count < 3 || count - 2 > 2 * MOST) return 2;
    for (int word = 2; word < count; word++) seen[word - 2] = strtoll(words[word], NULL, 10);
    rows = (count - 2) / 2;
    (!strcmp(words[1], "pcg") ? pcg : !strcmp(words[1], "slime") ? slime : duel)();
    return 0;
}
