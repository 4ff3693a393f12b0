"""Compares each standard module with its real runtime, output for output: `compare.py PATH/TO/lucksmith`.

Each program beside this one takes a generator's name and a seed, and prints a round of calls 200 times.
"""

import json
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 200
DECK = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"


@dataclass(frozen=True)
class Case:
    module: str
    #: What runs the real thing. `{built}` is the folder of compiled programs.
    command: str
    seeds: list[int]
    #: The calls of a round, each with the type of its result. `rng` is the module.
    calls: list[tuple[str, str]]
    bindings: str = ""
    #: What `reseed` is given.
    arguments: str = "{seed}"


def shuffled(deck: str = DECK) -> tuple[str, str]:
    return ("deck", deck)


U32 = [0, 1, 42, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]
I32 = [0, 1, 42, -7, 161803399, 0x7FFFFFFF, -0x80000000]
I64 = [0, 42, -7, 1_700_000_000_000, -(2**63) + 1]
SMALL = ("int", "rng.uniform_int(1, 6)")
WIDE = ("int", "rng.uniform_int(-5, 1500000000)")
CANONICAL = ("f64", "rng.canonical()")
NEXT = ("int", "rng.next()")
DOUBLE = ("f64", "rng.next_double()")
RANDOM = ("f64", "rng.random()")
RANGES = [("int", "rng.range(1, 6)"), ("int", "rng.range(0, 7)"), ("int", "rng.range(-5, 1500000000)")]

CASES = [
    Case("glibc", "{built}/native", U32, [("int", "rng.rand()")]),
    Case(
        "mt19937",
        "{built}/native",
        U32,
        [NEXT, SMALL, WIDE, CANONICAL, ("f32", "rng.canonical_float()"), shuffled(), shuffled("[0, 1, 2, 3, 4]")],
    ),
    Case("minstd", "{built}/native", U32, [NEXT, SMALL, WIDE, CANONICAL]),
    Case(
        "java",
        "java -cp {built} Draws",
        I64,
        [
            ("int", "rng.next_int()"),
            *[("int", f"rng.below({bound})") for bound in (6, 8, 0x40000001)],
            ("int", "rng.next_long()"),
            ("int", "u1(rng.next_boolean())"),
            ("f32", "rng.next_float()"),
            DOUBLE,
            shuffled(),
        ],
    ),
    Case("splitmix64", "java -cp {built} Draws", [0, 42, 2**63 - 1], [("int", "i64(rng.next())"), DOUBLE]),
    Case(
        "dotnet",
        "mono {built}/draws.exe",
        I32,
        [NEXT, DOUBLE, *RANGES, ("int", "rng.range(-2000000000, 2000000000)"), ("int", "rng.next_byte()")],
    ),
    Case(
        "python",
        f"{sys.executable} {HERE}/draws.py",
        [*U32, 2**32, 1_700_000_000_000, 2**64 - 1],
        [
            RANDOM,
            *[("int", f"rng.getrandbits({bits})") for bits in (5, 32, 45)],
            *[("int", f"rng.randint(1, {high})") for high in (6, 8, 10**12)],
            ("f64", "rng.uniform(2.5, 10.0)"),
            shuffled(),
        ],
    ),
    Case(
        "php",
        f"php {HERE}/draws.php",
        U32,
        [("int", "rng.mt_rand()"), *RANGES, ("int", "rng.range(1, 100)"), shuffled()],
    ),
    Case("xoshiro256", f"php {HERE}/draws.php", [0, 42, 2**63 - 1], [("int", "i64(rng.next())")]),
    Case("lua", f"lua5.4 {HERE}/draws.lua", I64, [RANDOM, *RANGES], arguments="{seed}, 0"),
    Case("luajit", f"luajit {HERE}/draws.lua", I32, [RANDOM, *RANGES], arguments="f64({seed})"),
    Case("v8", f"node --random-seed={{seed}} {HERE}/draws.js", [1, 42, -7], [RANDOM, ("int", "rng.below(6)")]),
    Case(
        "godot",
        f"godot3-server --no-window -s {HERE}/draws.gd",
        [0, 42, 1_700_000_000_000],
        [
            ("int", "rng.randi()"),
            ("f32", "rng.randf()"),
            ("int", "rng.randi_range(1, 6)"),
            ("f32", "rng.randf_range(2.5, 10.0)"),
        ],
        bindings="rejects = false;",
    ),
]


def output_of(command: list[str], folder: str | None = None) -> str:
    done = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def build(folder: str) -> None:
    output_of(["g++", "-Wall", "-Wextra", "-Werror", "-o", f"{folder}/native", f"{HERE}/draws.cpp"])
    output_of(["javac", "-Xlint", "-Werror", "-d", folder, f"{HERE}/Draws.java"])
    output_of(["mcs", "-warnaserror", f"-out:{folder}/draws.exe", f"{HERE}/Draws.cs"])


def model(case: Case, seed: int, bindings: str) -> tuple[str, list[str]]:
    """A model that emits every result as an integer, and the types of one round."""
    lines, types = [], []
    for kind, call in case.calls:
        if kind == "deck":
            size = call.count(",") + 1
            lines += [f"var deck{size}: [u8; {size}] = {call};", f"deck{size} = rng.shuffle(deck{size});"]
            lines.append(f"for i in 0..<{size} {{ emit deck{size}[i]; }}")
            types += ["int"] * size
        else:
            lines.append(f"emit {call};" if kind == "int" else f"emit to_bits({call});")
            types.append(kind)
    start = f"start {{ rng.reseed({case.arguments.format(seed=seed)}); }}"
    return f"use {case.module} as rng {{ {bindings} }} output i128; {start} event round {{ {' '.join(lines)} }}", types


def as_integer(word: str, kind: str) -> int:
    if kind == "int":
        return int(word)
    return int.from_bytes(struct.pack("<f" if kind == "f32" else "<d", float(word)), "little")


def bindings_for(case: Case) -> str:
    """V8 has changed its floats from one version of Node to another."""
    node = int(output_of(["node", "--version"])[1:].split(".")[0]) if case.module == "v8" else 0
    return case.bindings + ("bits = 53;" if node >= 24 else "") + ("adds = true;" if node >= 26 else "")


def difference(program: str, folder: str, case: Case, seed: int) -> str | None:
    text, types = model(case, seed, bindings_for(case))
    path = Path(folder, "model.luck")
    path.write_text(text)
    ours = json.loads(output_of([program, "run", str(path), "-n", str(ROUNDS * len(types)), "--json"]))["outputs"]
    # Godot leaves logs where it runs, and opens with its version.
    printed = output_of([*case.command.format(built=folder, seed=seed).split(), case.module, str(seed)], folder)
    words = [word for line in printed.splitlines() if not line.startswith("Godot") for word in line.split()]
    real = [as_integer(word, kind) for word, kind in zip(words, types * ROUNDS, strict=True)]
    places = [place for place, pair in enumerate(zip(ours, real, strict=True)) if pair[0] != pair[1]]
    return f"output {places[0] + 1} is {ours[places[0]]}, and should be {real[places[0]]}" if places else None


def main() -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        build(folder)
        for case in CASES:
            faults = [(seed, fault) for seed in case.seeds if (fault := difference(sys.argv[1], folder, case, seed))]
            print(f"{case.module}: " + ("; ".join(f"from {seed}, {fault}" for seed, fault in faults) or "the same"))
            failures += len(faults)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
