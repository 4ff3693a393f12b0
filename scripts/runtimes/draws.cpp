// Draws from glibc and from GCC's C++ library.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <vector>

template <class Engine> static void common(Engine &engine) {
    std::printf("%lu\n", static_cast<unsigned long>(engine()));
    std::printf("%d\n", std::uniform_int_distribution<int>(1, 6)(engine));
    std::printf("%d\n", std::uniform_int_distribution<int>(-5, 1500000000)(engine));
    std::printf("%.17g\n", std::uniform_real_distribution<double>(0, 1)(engine));
}

static void shuffle(std::mt19937 &engine, std::size_t size) {
    std::vector<int> deck(size);
    std::iota(deck.begin(), deck.end(), 0);
    std::shuffle(deck.begin(), deck.end(), engine);
    for (int card : deck) std::printf("%d\n", card);
}

int main(int, char **arguments) {
    const std::string name = arguments[1];
    const unsigned seed = std::stoul(arguments[2]);
    std::mt19937 twister(seed);
    std::minstd_rand minimal(seed);
    std::srand(seed);
    for (int round = 0; round < 200; round++) {
        if (name == "glibc") {
            std::printf("%d\n", std::rand());
        } else if (name == "minstd") {
            common(minimal);
        } else {
            common(twister);
            std::printf("%.17g\n", std::uniform_real_distribution<float>(0, 1)(twister));
            shuffle(twister, 10);
            shuffle(twister, 5);
        }
    }
}
