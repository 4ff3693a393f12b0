// What a user would write instead of a model: one-off C programs, single-threaded.
// Build: cc -O3 -march=native -ffp-contract=off baseline.c -o baseline
// Usage: baseline JOB FIRST LAST PIECES   prints each seed in FIRST..LAST that opens with PIECES
//        baseline tap-cycle               prints the master loop's length and the longest lead-in
//        baseline chests GOAL             prints the cost of the cheapest route to a purse of GOAL in chests.luck
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { I, Z, S, J, L, O, T };
static uint8_t want[256];
static int wanted;

// A history is four one-hot bytes, newest lowest.
#define ZSSZ (1u << Z | 1u << S << 8 | 1u << S << 16 | 1u << Z << 24)
static inline int seen(uint32_t history, int piece) { return history & 0x01010101u << piece; }
static inline uint32_t push(uint32_t history, int piece) { return history << 8 | 1u << piece; }

static inline uint32_t tgm_rand(uint32_t *s) { return (*s = *s * 0x41C64E6Du + 12345) >> 10 & 0x7FFF; }

static inline int tgm_first(uint32_t *s) {
    int piece;
    do piece = tgm_rand(s) % 7; while (piece == Z || piece == S || piece == O);
    return piece;
}

static int tap(uint32_t s) {
    int piece = tgm_first(&s);
    uint32_t history = ZSSZ;
    for (int k = 0; piece == want[k];) {
        if (++k == wanted) return 1;
        history = push(history, piece);
        for (int round = 0; round < 5; round++) {
            if (!seen(history, piece = tgm_rand(&s) % 7)) break;
            piece = tgm_rand(&s) % 7;
        }
    }
    return 0;
}

static inline void scan(const int *drought, int *longest, int *starved) {
    for (int j = 0; j < 7; j++)
        if (drought[j] > *longest) *longest = drought[j], *starved = j;
}

static int ti(uint32_t s) {
    int piece = tgm_first(&s), drought[7] = {4, 4, 4, 4, 4, 4, 4};
    if (piece != want[0]) return 0;
    uint8_t pool[35];
    for (int i = 0; i < 35; i++) pool[i] = i / 5;
    uint32_t history = ZSSZ;
    for (int k = 1; k < wanted; k++) {
        int longest = 0, starved = I, slot = 0;
        history = push(history, piece);
        for (int round = 0; round < 6; round++) {
            if (!seen(history, piece = pool[slot = tgm_rand(&s) % 35])) break;
            scan(drought, &longest, &starved);
            pool[slot] = starved;
            piece = pool[slot = tgm_rand(&s) % 35];
        }
        if (piece != want[k]) return 0;
        for (int j = 0; j < 7; j++) drought[j]++;
        drought[piece] = 0;
        scan(drought, &longest, &starved);
        pool[slot] = starved;
    }
    return 1;
}

static int tetrio(uint32_t t) {
    for (int k = 0; k < wanted; k += 7) {
        uint8_t bag[7] = {Z, L, O, S, I, J, T};
        for (int i = 6; i > 0; i--) {
            t = (uint64_t)t * 16807 % 2147483647;
            int j = (t - 1) / 2147483646.0 * (i + 1), kept = bag[i];
            bag[i] = bag[j], bag[j] = kept;
        }
        for (int i = 0; i < 7 && k + i < wanted; i++)
            if (bag[i] != want[k + i]) return 0;
    }
    return 1;
}

// models/history.luck: every seed bit matters, so nothing but speed helps.
static int history_plain(uint32_t x) {
    uint32_t history = ZSSZ;
    for (int k = 0; k < wanted; k++) {
        int piece = 0;
        for (int roll = 0; roll < 6; roll++) {
            x ^= x << 13, x ^= x >> 17, x ^= x << 5;
            if (!seen(history, piece = (x * 0x9E3779BBu >> 17) % 7)) break;
        }
        if (piece != want[k]) return 0;
        history = push(history, piece);
    }
    return 1;
}

// models/java.luck: a 48-bit generator, and a retry that almost never happens.
static int java(uint64_t s) {
    for (int k = 0; k < wanted; k++) {
        uint32_t bits;
        do bits = (s = (s * 0x5DEECE66DULL + 11) & 0xFFFFFFFFFFFFULL) >> 17;
        while (bits - bits % 7 + 6 > 0x7FFFFFFF);
        if (bits % 7 != want[k]) return 0;
    }
    return 1;
}

// models/deck.luck: draws from a deck of 28 without replacement, by a float.
static int deck(uint32_t s) {
    uint8_t cards[28];
    for (int i = 0; i < 28; i++) cards[i] = i % 7;
    for (int k = 0; k < wanted; k++) {
        s = s * 214013 + 2531011;
        int left = 28 - k, at = (float)(s >> 8) / 16777216.0f * (float)left;
        if (cards[at] != want[k]) return 0;
        cards[at] = cards[left - 1];
    }
    return 1;
}

#ifdef __AVX2__
#include <immintrin.h>
#ifdef __AVX512BW__
enum { LANES = 16 };
typedef uint32_t Vec __attribute__((vector_size(64), aligned(4)));
static inline Vec mulhi16(Vec a, int k) { return (Vec)_mm512_mulhi_epu16((__m512i)a, _mm512_set1_epi32(k)); }
static inline Vec mullo16(Vec a, int k) { return (Vec)_mm512_mullo_epi16((__m512i)a, _mm512_set1_epi32(k)); }
static inline unsigned equal(Vec a, int k) { return _mm512_cmpeq_epi32_mask((__m512i)a, _mm512_set1_epi32(k)); }
static inline Vec pack(Vec a, unsigned keep) { return (Vec)_mm512_maskz_compress_epi32(keep, (__m512i)a); }
static void prepare(void) {}
#else
enum { LANES = 8 };
typedef uint32_t Vec __attribute__((vector_size(32), aligned(4)));
static Vec order[256];
static inline Vec mulhi16(Vec a, int k) { return (Vec)_mm256_mulhi_epu16((__m256i)a, _mm256_set1_epi32(k)); }
static inline Vec mullo16(Vec a, int k) { return (Vec)_mm256_mullo_epi16((__m256i)a, _mm256_set1_epi32(k)); }
static inline unsigned equal(Vec a, int k) { return _mm256_movemask_ps((__m256)(a == k)); }
static inline Vec pack(Vec a, unsigned keep) { return (Vec)_mm256_permutevar8x32_epi32((__m256i)a, (__m256i)order[keep]); }
static void prepare(void) {
    for (int keep = 0; keep < 256; keep++)
        for (int lane = 0, n = 0; lane < 8; lane++)
            if (keep >> lane & 1) order[keep][n++] = lane;
}
#endif

// The same search tuned by hand. Lanes are packed after each roll, and the history is a constant
// because every survivor has dealt the same pieces. A block with a survivor is redone plainly.
enum { BLOCK = 1024 };
static int block_has_match(uint32_t base) {
    static uint32_t one[BLOCK + LANES], two[BLOCK + LANES];
    uint32_t *rolling = one, *dealt = two, history = ZSSZ;
    int live = BLOCK;
    for (int i = 0; i < BLOCK; i++) rolling[i] = base + i;
    for (int k = 0; k < wanted && live; k++) {
        uint32_t recent = (history | history >> 8 | history >> 16 | history >> 24) & 127;
        int done = 0;
        for (int roll = 0; roll < 6 && live; roll++) {
            int again = 0;
            for (int i = 0; i < live; i += LANES) {
                unsigned lanes = live - i >= LANES ? (1u << LANES) - 1 : (1u << (live - i)) - 1;
                Vec x = *(Vec *)(rolling + i);
                x ^= x << 13, x ^= x >> 17, x ^= x << 5;
                Vec r = x * 0x9E3779BBu >> 17, piece = r - mullo16(mulhi16(r, 18725) >> 1, 7);
                unsigned retry = roll < 5 ? lanes & equal(recent >> piece & 1, 1) : 0;
                unsigned match = lanes & ~retry & equal(piece, want[k]);
                *(Vec *)(dealt + done) = pack(x, match), done += __builtin_popcount(match);
                *(Vec *)(rolling + again) = pack(x, retry), again += __builtin_popcount(retry);
            }
            live = again;
        }
        uint32_t *spare = rolling;
        rolling = dealt, dealt = spare, live = done, history = push(history, want[k]);
    }
    return live;
}
#endif

// Works on positions in the generator's stream of 2^25 draws, so that memory is read in order.
static int tap_cycle(void) {
    enum { N = 1 << 25 };
    uint8_t *roll = malloc(N);
    uint32_t *on_loop = calloc(N, sizeof *on_loop), s = 0, at = 0, history = ZSSZ, length = 0, longest = 0;
    for (uint32_t i = 0; i < N; i++) roll[i] = tgm_rand(&s) % 7;
#define DRAW() roll[at = (at + 1) % N]
#define DEAL() do { int p = 0; for (int r = 0; r < 5 && seen(history, p = DRAW()); r++) p = DRAW(); history = push(history, p); } while (0)
    for (int i = 0; i < 100000; i++) DEAL();
    while (on_loop[at] != history) { on_loop[at] = history; length++; DEAL(); }
    for (uint32_t seed = 0; seed < N; seed++) {
        uint32_t piece, lead_in = 0;
        at = seed;
        do piece = DRAW(); while (piece == Z || piece == S || piece == O);
        for (history = push(ZSSZ, piece); on_loop[at] != history; lead_in++) DEAL();
        if (lead_in > longest) longest = lead_in;
    }
    printf("%u\n%u\n", length, longest);
    return 0;
}

// Dijkstra's search with a ring of buckets, over a dense table of every generator, purse and count of reboots.
enum { RING = 64 };
static struct { uint32_t *states, length, room; } ring[RING];
static uint16_t *least;

static inline void reach(uint32_t x, uint32_t fives, uint32_t reboots, uint32_t cost) {
    uint32_t state = (fives * 3 + reboots) << 16 | (x & 0xFFFF);
    if (least[state] && least[state] <= cost + 1) return;
    least[state] = cost + 1;
    __typeof__(ring[0]) *bucket = &ring[cost % RING];
    if (bucket->length == bucket->room) bucket->states = realloc(bucket->states, 4 * (bucket->room = 2 * bucket->room + 64));
    bucket->states[bucket->length++] = state;
}

static int chests(uint32_t goal) {
    if (goal > 3000 || !(least = calloc((goal / 5 + 12) * 3 << 16, sizeof *least))) return 2;
    reach(1, 0, 0, 0);
    for (uint32_t cost = 0;; ring[cost++ % RING].length = 0) {
        for (uint32_t k = 0; k < ring[cost % RING].length; k++) {
            uint32_t state = ring[cost % RING].states[k], fives = (state >> 16) / 3, reboots = (state >> 16) % 3;
            if (least[state] != cost + 1) continue;
            if (fives * 5 >= goal) return printf("%u\n", cost), 0;
            uint16_t next = state * 25173 + 13849, swung = next;
            for (int draw = 1; draw < 7; draw++) swung = swung * 25173 + 13849;
            reach(next, fives, reboots, cost + 1);
            reach(swung, fives, reboots, cost + 3);
            reach(next, fives + (next >> 8 == 0 ? 10 : next >> 8 < 32), reboots, cost + 20);
            for (uint32_t delay = 0; reboots < 2 && delay < 16; delay++) reach(0x1234 + delay, fives, reboots + 1, cost + 30 + delay);
        }
    }
}

#define SWEEP(test, first, last) \
    for (uint64_t seed = first; seed <= last; seed++) if (test(seed)) printf("%llu\n", (unsigned long long)seed)

int main(int argc, char **argv) {
    if (argc == 2 && !strcmp(argv[1], "tap-cycle")) return tap_cycle();
    if (argc == 3 && !strcmp(argv[1], "chests")) return chests(atoi(argv[2]));
    if (argc != 5 || strlen(argv[4]) > sizeof want || strspn(argv[4], "IZSJLOT") != strlen(argv[4]))
        return fputs("usage: baseline JOB FIRST LAST PIECES\n", stderr), 2;
    const char *job = argv[1], *names = "IZSJLOT";
    uint64_t first = strtoull(argv[2], 0, 0), last = strtoull(argv[3], 0, 0);
    for (; argv[4][wanted]; wanted++) want[wanted] = strchr(names, argv[4][wanted]) - names;
    if (!strcmp(job, "tap")) { SWEEP(tap, first, last); }
    else if (!strcmp(job, "ti")) { SWEEP(ti, first, last); }
    else if (!strcmp(job, "tetrio")) { SWEEP(tetrio, first, last); }
    else if (!strcmp(job, "history-plain")) { SWEEP(history_plain, first, last); }
    else if (!strcmp(job, "java")) { SWEEP(java, first, last); }
    else if (!strcmp(job, "deck")) { SWEEP(deck, first, last); }
#ifdef __AVX2__
    else if (!strcmp(job, "history-tuned")) {
        prepare();
        for (uint64_t base = first; base <= last; base += BLOCK) {
            uint64_t end = base + BLOCK - 1 < last ? base + BLOCK - 1 : last;
            if (block_has_match(base)) { SWEEP(history_plain, base, end); }
        }
    }
#endif
    else return fprintf(stderr, "no job %s on this processor\n", job), 2;
    return 0;
}
