//! Each operation, on edge values of several widths, through each engine, against the interpreter.
//!
//! How an operation is compiled depends on the ranges of its operands, on whether one is a constant,
//! and on which bits of the result are live. So each of those is varied.

use luck_engine::{Batch, BatchIo, Engine, Monitor, OutputColumns};
use luck_lang::ir::{Builder, Inst, Operand, Program};
use luck_lang::{Float, FloatOp, Int, Interval, Op, limits, passes};

/// The values of an operand: all that the compiler may assume, and those that are tried.
#[derive(Clone)]
struct Domain {
    range: Interval,
    edges: Vec<Int>,
}

impl Domain {
    fn new(range: Interval, candidates: impl IntoIterator<Item = Int>) -> Self {
        let mut edges: Vec<_> = candidates.into_iter().chain([range.lo, range.hi]).collect();
        edges.retain(|&value| range.contains(value));
        edges.sort();
        edges.dedup();
        Self { range, edges }
    }

    /// The ends, small divisors, shift counts around a word, carries between words, and one value with no pattern.
    fn integers(range: Interval) -> Self {
        let small = [-7, -1, 0, 1, 2, 3, 7, 31, 32, 33, 64, 256].map(Int::new);
        let carries = [31u32, 32, 64].into_iter().flat_map(|bits| [(Int::ONE << bits) - 1, Int::ONE << bits]);
        let arbitrary = range.lo + Int::from(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835_u128) % range.count();
        Self::new(range, small.into_iter().chain(carries).chain([range.lo + 1, range.hi - 1, arbitrary]))
    }

    /// Zeros, subnormals, halves, the limits of integer types, infinities and NaNs, as far as `patterns` holds them.
    fn floats(float: Float, patterns: Interval) -> Self {
        let fractions = [0.0, 0.1, 0.5, 1.0, 2.5, 3.0];
        let powers = [24, 31, 51, 63, 127].map(|exponent| 2f64.powi(exponent));
        let normal = fractions.into_iter().chain(powers).map(|value| float.encode(value));
        let infinity = float.encode(f64::INFINITY);
        let special = [1, infinity - 1, infinity, infinity + 1, float.encode(f64::NAN)];
        let sign = 1 << (float.bits() - 1);
        Self::new(patterns, normal.chain(special).flat_map(|bits| [bits, bits | sign]).map(Int::from))
    }

    fn words(&self) -> u32 {
        self.range.width().div_ceil(32).max(1)
    }

    /// The inputs that stand for a value.
    fn encode(&self, value: Int) -> impl Iterator<Item = u32> {
        (0..self.words()).map(move |word| (value >> (32 * word)).as_u32())
    }

    /// Adds inputs, and makes of them an operand that is known to have exactly this range.
    fn input(&self, code: &mut Builder) -> Operand {
        let mut value = Operand::int(0);
        for word in 0..self.words() {
            let input = code.input(Interval::unsigned(32));
            let part = code.op_const(Op::Shl, input.into(), 32 * word);
            value = code.op(Op::Or, part, value);
        }
        let (wrap, mask) = Op::wrap(self.range.width(), self.range.is_signed());
        let value = code.op_const(wrap, value, mask);
        let value = code.op_const(Op::Max, value, self.range.lo);
        code.op_const(Op::Min, value, self.range.hi)
    }
}

fn unsigned(bits: u32) -> Domain {
    Domain::integers(Interval::unsigned(bits))
}

fn signed(bits: u32) -> Domain {
    Domain::integers(Interval::signed(bits))
}

/// Widths below, at and above one word, and of several words.
fn integer_domains() -> Vec<Domain> {
    [1, 8, 16, 31, 32, 33, 64, 128].map(unsigned).into_iter().chain([8, 32, 64, 128].map(signed)).collect()
}

/// Every pattern, and finite floats of one sign, which need no test for NaN and may fit an integer.
fn float_domains(float: Float) -> Vec<Domain> {
    let between = |a: f64, b: f64| Interval::new(float.encode(a), float.encode(b));
    let ranges = [Interval::unsigned(float.bits()), between(0.0, 2e9), between(-0.1, -2e9), between(0.1, 1e15)];
    ranges.map(|range| Domain::floats(float, range)).into()
}

/// Games with the same program, and what each of them emits.
struct Games<'a> {
    inputs: &'a [Vec<u32>],
    cells: usize,
    outputs: Vec<Vec<u32>>,
}

impl BatchIo for Games<'_> {
    fn fill_inputs(&self, input: usize, first_game: usize, words: &mut [u32]) {
        for (word, inputs) in words.iter_mut().zip(&self.inputs[first_game..]) {
            *word = inputs[input];
        }
    }

    fn on_outputs(&mut self, outputs: OutputColumns) {
        for (place, &game) in outputs.games.iter().enumerate() {
            self.outputs[game as usize].extend((0..self.cells).map(|cell| outputs.word(cell, place)));
        }
    }
}

fn play(program: &Program, engine: Engine, inputs: &[Vec<u32>], cells: usize) -> Vec<Vec<u32>> {
    let batch = Batch::new(program.clone(), [], engine);
    assert_eq!(batch.engine(), engine, "the engine has declined\n{program}");
    let mut games = Games { inputs, cells, outputs: vec![Vec::new(); inputs.len()] };
    batch.runner(&Monitor::default()).play(inputs.len(), &mut games).unwrap();
    games.outputs
}

fn vector_engines() -> Vec<Engine> {
    let mut engines = Vec::new();
    for engine in Engine::available().filter(|&engine| engine != Engine::Interpreter) {
        engines.push(engine);
        if let Engine::Native(isa) = engine {
            engines.push(Engine::NativeFewRegisters(isa));
        }
    }
    engines
}

/// Which operand is a constant. The program then applies the operation once for each of that operand's edge values.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Constant {
    Neither,
    Left,
    Right,
}

/// An operand as the program has it.
struct Side {
    /// One variable, or several constants.
    operands: Vec<Operand>,
    /// Its part of the inputs of each game.
    inputs: Vec<Vec<u32>>,
}

impl Side {
    fn new(code: &mut Builder, domain: &Domain, is_constant: bool) -> Self {
        let edges = domain.edges.iter().copied();
        if is_constant {
            Self { operands: edges.map(Operand::Const).collect(), inputs: vec![Vec::new()] }
        } else {
            Self {
                operands: vec![domain.input(code)],
                inputs: edges.map(|value| domain.encode(value).collect()).collect(),
            }
        }
    }
}

/// Holds each engine, and the simplified program, to the interpreter on the low `live_bits` bits of `op(left, right)`.
fn check(op: Op, left: &Domain, right: &Domain, constant: Constant, live_bits: u32) {
    let mut code = Builder::default();
    let a = Side::new(&mut code, left, constant == Constant::Left);
    let b = Side::new(&mut code, right, constant == Constant::Right);
    let mut cells = Vec::new();
    for &a in &a.operands {
        for &b in &b.operands {
            let result = code.op(op, a, b);
            let live = code.op_const(Op::And, result, Interval::unsigned(live_bits).hi);
            cells.extend((0..live_bits.div_ceil(32)).map(|word| code.op_const(Op::Shr, live, 32 * word)));
        }
    }
    let width = cells.len();
    code.push(Inst::Emit(cells));
    let inputs: Vec<_> = a.inputs.iter().flat_map(|a| b.inputs.iter().map(move |b| [&a[..], b].concat())).collect();

    let program = code.program;
    let mut simplified = program.clone();
    passes::simplify(&mut simplified);
    let expected = play(&program, Engine::Interpreter, &inputs, width);
    assert!(expected.iter().all(|output| output.len() == width));
    let runs = vector_engines().into_iter().map(|engine| (&program, engine));
    for (program, engine) in runs.chain([(&simplified, Engine::Interpreter)]) {
        let actual = play(program, engine, &inputs, width);
        for ((actual, expected), inputs) in actual.iter().zip(&expected).zip(&inputs) {
            assert_eq!(
                actual, expected,
                "{op:?} of {} and {} on {engine}, constant: {constant:?}, inputs: {inputs:x?}\n{program}",
                left.range, right.range
            );
        }
    }
}

fn check_binary(op: Op, left: &Domain, right: &Domain) {
    for constant in [Constant::Neither, Constant::Left, Constant::Right] {
        check(op, left, right, constant, limits::BITS);
    }
    check(op, left, right, Constant::Neither, 12);
}

fn check_unary(op: Op, domains: &[Domain]) {
    let ignored = Domain::new(Interval::point(0), []);
    for domain in domains {
        for live_bits in [12, limits::BITS] {
            check(op, domain, &ignored, Constant::Right, live_bits);
        }
    }
}

/// Each domain with itself, and pairs that differ in width, in sign or in both.
fn check_on_integers(ops: &[Op]) {
    let mixed = [
        (unsigned(32), signed(32)),
        (signed(32), unsigned(5)),
        (unsigned(64), unsigned(32)),
        (signed(64), signed(8)),
        (unsigned(128), unsigned(7)),
        (unsigned(8), signed(64)),
    ];
    let alike = integer_domains().into_iter().map(|domain| (domain.clone(), domain));
    for (left, right) in alike.chain(mixed) {
        for &op in ops {
            check_binary(op, &left, &right);
        }
    }
}

fn check_on_floats(ops: &[FloatOp]) {
    for float in [Float::F32, Float::F64] {
        let domains = float_domains(float);
        let alike = domains.iter().zip(&domains);
        for (left, right) in alike.chain([(&domains[1], &domains[2])]) {
            for &op in ops {
                check_binary(Op::Float(op, float), left, right);
            }
        }
    }
}

#[test]
fn sums_and_products() {
    check_on_integers(&[Op::Add, Op::Sub, Op::Mul]);
}

#[test]
fn quotients_and_remainders() {
    check_on_integers(&[Op::Div, Op::Rem]);
}

#[test]
fn bitwise_operations() {
    check_on_integers(&[Op::And, Op::Or, Op::Xor, Op::Has]);
    check_unary(Op::Popcount, &integer_domains());
}

#[test]
fn shifts_and_sign_extension() {
    check_on_integers(&[Op::Shl, Op::Shr]);
    for bits in [1, 8, 31, 32, 33, 64, 128] {
        check_unary(Op::Signed(bits), &integer_domains());
    }
}

#[test]
fn comparisons() {
    check_on_integers(&[Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Min, Op::Max]);
}

#[test]
fn float_arithmetic() {
    check_on_floats(&[FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div, FloatOp::Rem]);
}

#[test]
fn float_comparisons() {
    check_on_floats(&[FloatOp::Eq, FloatOp::Lt, FloatOp::Le]);
}

#[test]
fn float_functions_and_conversions() {
    for float in [Float::F32, Float::F64] {
        for op in [FloatOp::Sqrt, FloatOp::Floor, FloatOp::ToInt] {
            check_unary(Op::Float(op, float), &float_domains(float));
        }
        check_unary(Op::Float(FloatOp::Resize, float), &float_domains(float.other()));
        check_unary(Op::Float(FloatOp::FromInt, float), &integer_domains());
        // Just past half way between two singles. Rounding to a double first would make each a tie.
        let near_ties = [53u32, 54, 62].map(|bits| (Int::ONE << bits) + (Int::ONE << (bits - 24)) + 1);
        let near_ties = near_ties.into_iter().flat_map(|value| [value, -value, value - 2, 2 - value]);
        let domains = [Interval::unsigned(64), Interval::signed(64)].map(|range| Domain::new(range, near_ties.clone()));
        check_unary(Op::Float(FloatOp::FromInt, float), &domains);
    }
}
