"""Draws from Python's `random`."""

import random
import sys

random.seed(int(sys.argv[2]))
for _ in range(200):
    print(random.random(), *(random.getrandbits(bits) for bits in (5, 32, 45)))
    print(*(random.randint(1, high) for high in (6, 8, 10**12)), random.uniform(2.5, 10.0))
    deck = list(range(10))
    random.shuffle(deck)
    print(*deck)
