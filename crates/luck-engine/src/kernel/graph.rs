//! Builds the nodes of a kernel, with hash-consing, algebraic simplification and a known-bits analysis.

use rustc_hash::FxHashMap;

use super::{Kernel, KernelExit, Logic, Node, Start, Test, Value, WordOp};

/// The sign bit of a word.
pub(super) const SIGN: u32 = 1 << 31;

#[derive(Debug, Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    /// For each node, the bits that can be set in a lane that holds a game, whichever branches it took.
    maybe_ones: Vec<u32>,
    /// The nodes that can be shared.
    interned: FxHashMap<Node, Value>,
    /// The pairs of words that are the whole product x c of a word and a constant, each with x and c.
    pub products: FxHashMap<Vec<Value>, (Value, u32)>,
    /// For a word and a modulus m: the x and c for which the word is x c mod m.
    pub residues: FxHashMap<(Value, u32), (Value, u32)>,
    /// For the words of a float: the same before any NaN in them was made the standard one.
    pub raw_floats: FxHashMap<Vec<Value>, Vec<Value>>,
    /// Whether lanes can be handed back to the interpreter. If so, an operation may leave rare operands out.
    pub can_hand_back: bool,
    /// The mask of the lanes that the latest operation has left out.
    pub left_out: Option<Value>,
}

/// The least mask of low bits that is at least `most`, or all 32.
fn mask_covering(most: u64) -> u32 {
    u64::MAX.unbounded_shr(most.leading_zeros()).min(u32::MAX.into()) as u32
}

impl Graph {
    pub fn new(start: Start) -> Self {
        Self { can_hand_back: start == Start::Index, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Adds a node as it is, unless it is there already and does not touch memory.
    pub fn node(&mut self, node: Node) -> Value {
        if let Some(&value) = self.interned.get(&node) {
            return value;
        }
        let value = Value(self.nodes.len());
        if !node.has_effect() && !matches!(node, Node::Gather(_)) {
            self.interned.insert(node.clone(), value);
        }
        self.maybe_ones.push(self.maybe_ones_of(&node));
        self.nodes.push(node);
        value
    }

    fn maybe_ones_of(&self, node: &Node) -> u32 {
        let ones = |value: Value| self.maybe_ones[value.0];
        match *node {
            Node::Const(word) => word,
            Node::Select(_, a, b) | Node::Word(WordOp::Or | WordOp::Xor | WordOp::Max, a, b) => ones(a) | ones(b),
            Node::Word(op, a, b) => match (op, self.constant(b)) {
                (WordOp::And, _) => ones(a) & ones(b),
                (WordOp::Shl | WordOp::Shr, Some(count)) => op.apply(ones(a), count),
                (WordOp::Shr, _) => mask_covering(ones(a).into()),
                (WordOp::Min, _) => mask_covering(ones(a).min(ones(b)).into()),
                (WordOp::Add, _) => mask_covering(u64::from(ones(a)) + u64::from(ones(b))),
                (WordOp::Mul, _) => mask_covering(u64::from(ones(a)) * u64::from(ones(b))),
                (WordOp::MulHigh, _) => mask_covering(op.apply(ones(a), ones(b)).into()),
                _ => u32::MAX,
            },
            _ => u32::MAX,
        }
    }

    /// Notes that a value is at most `most` in every lane that holds a game.
    pub fn bounded(&mut self, value: Value, most: u32) -> Value {
        self.maybe_ones[value.0] &= mask_covering(most.into());
        value
    }

    pub fn get(&self, value: Value) -> &Node {
        &self.nodes[value.0]
    }

    pub fn number(&mut self, word: u32) -> Value {
        self.node(Node::Const(word))
    }

    pub fn flag(&mut self, holds: bool) -> Value {
        self.node(Node::Flag(holds))
    }

    pub fn constant(&self, value: Value) -> Option<u32> {
        if let Node::Const(word) = self.nodes[value.0] { Some(word) } else { None }
    }

    pub fn constant_flag(&self, mask: Value) -> Option<bool> {
        if let Node::Flag(holds) = self.nodes[mask.0] { Some(holds) } else { None }
    }

    /// For a choice between two constants: the mask, and the constants.
    fn choice(&self, value: Value) -> Option<(Value, [u32; 2])> {
        let Node::Select(mask, a, b) = self.nodes[value.0] else { return None };
        Some((mask, [self.constant(a)?, self.constant(b)?]))
    }

    /// 1 where a mask is set, and 0 elsewhere.
    pub fn bit(&mut self, mask: Value) -> Value {
        self.choose(mask, [1, 0])
    }

    fn choose(&mut self, mask: Value, words: [u32; 2]) -> Value {
        let [a, b] = words.map(|word| self.number(word));
        self.select(mask, a, b)
    }

    /// [`Graph::word`] with a constant on the right.
    pub fn word_const(&mut self, op: WordOp, a: Value, b: u32) -> Value {
        let b = self.number(b);
        self.word(op, a, b)
    }

    pub fn word(&mut self, op: WordOp, a: Value, b: Value) -> Value {
        use WordOp::*;
        match (self.constant(a), self.constant(b)) {
            (Some(a), Some(b)) => return self.number(op.apply(a, b)),
            (Some(_), None) if op.commutes() => return self.word(op, b, a),
            (None, None) if op.commutes() && a > b => return self.word(op, b, a),
            (None, Some(constant)) => {
                if let Some(value) = self.with_constant(op, a, constant) {
                    return value;
                }
            }
            _ => {}
        }
        match (op, self.choice(a), self.choice(b)) {
            (And | Or | Min | Max, ..) if a == b => a,
            (Sub | Xor, ..) if a == b => self.number(0),
            (And | Or, Some((first, [1, 0])), Some((second, [1, 0]))) => {
                let both = self.logic(if op == And { Logic::And } else { Logic::Or }, first, second);
                self.bit(both)
            }
            _ if self.maybe_ones_of(&Node::Word(op, a, b)) == 0 => self.number(0),
            (Shl | Sar, ..) if self.maybe_ones[a.0] == 0 => a,
            _ => self.node(Node::Word(op, a, b)),
        }
    }

    /// A simpler form of an operation whose second operand is a constant.
    fn with_constant(&mut self, op: WordOp, a: Value, b: u32) -> Option<Value> {
        use WordOp::*;
        if let Some((mask, [yes, no])) = self.choice(a) {
            return Some(match [op.apply(yes, b), op.apply(no, b)] {
                [0, 1] => {
                    let opposite = self.not(mask);
                    self.bit(opposite)
                }
                words => self.choose(mask, words),
            });
        }
        let ones = self.maybe_ones[a.0];
        Some(match (op, &self.nodes[a.0]) {
            (Add | Sub | Or | Xor | Shl | Shr | Sar | Max, _) if b == 0 => a,
            (And, _) if ones & !b == 0 => a,
            (Min, _) if ones <= b => a,
            (Sub, _) => self.word_const(Add, a, b.wrapping_neg()),
            (Sar, _) if ones.cast_signed() >= 0 => self.word_const(Shr, a, b),
            (Mul, _) if b.is_power_of_two() => self.word_const(Shl, a, b.ilog2()),
            (MulHigh, _) if b.is_power_of_two() => self.word_const(Shr, a, 32 - b.ilog2()),
            (Add | Mul | And | Or | Xor, &Node::Word(same, inner, first)) if same == op => {
                self.word_const(op, inner, op.apply(self.constant(first)?, b))
            }
            // (x + c) b = x b + c b. Each draw of an LCG then comes straight from the first state, in parallel.
            (Mul, &Node::Word(Add, inner, step)) => {
                let step = self.constant(step)?;
                let product = self.word_const(Mul, inner, b);
                self.word_const(Add, product, step.wrapping_mul(b))
            }
            (Shl | Shr, &Node::Word(same, inner, first)) if same == op => {
                self.word_const(op, inner, self.constant(first)?.saturating_add(b))
            }
            _ => return None,
        })
    }

    /// [`Graph::test`] with a constant on the right.
    pub fn is(&mut self, test: Test, a: Value, b: u32) -> Value {
        let b = self.number(b);
        self.test(test, a, b)
    }

    pub fn test(&mut self, test: Test, a: Value, b: Value) -> Value {
        match (test, self.constant(a), self.constant(b)) {
            (_, Some(a), Some(b)) => self.flag(test.apply(a, b)),
            _ if a == b => self.flag(test.apply(0, 0)),
            (Test::Eq | Test::Ne, Some(_), None) => self.test(test, b, a),
            (Test::Lt, None, Some(0)) => self.flag(false),
            (Test::Le, Some(0), None) => self.flag(true),
            (_, None, Some(b)) if self.maybe_ones[a.0] < b => self.flag(test.apply(0, b)),
            (_, None, Some(b)) if let Some((mask, words)) = self.choice(a) => {
                match words.map(|word| test.apply(word, b)) {
                    [true, false] => mask,
                    [false, true] => self.not(mask),
                    [either, _] => self.flag(either),
                }
            }
            // A signed comparison with 0 has flipped the sign bit, and only needs to look at it.
            (Test::Lt, None, Some(SIGN)) if let Some(word) = self.with_sign_flipped(a) => {
                let greatest_positive = self.number(SIGN - 1);
                self.test(Test::Lt, greatest_positive, word)
            }
            (Test::Le, Some(SIGN), None) if let Some(word) = self.with_sign_flipped(b) => self.is(Test::Lt, word, SIGN),
            // With a constant there is a choice, and "less" is what every instruction set has.
            (Test::Le, Some(a), None) => {
                let below = self.number(a - 1);
                self.test(Test::Lt, below, b)
            }
            (Test::Le, None, Some(b)) if b < u32::MAX => self.is(Test::Lt, a, b + 1),
            _ => self.node(Node::Test(test, a, b)),
        }
    }

    fn with_sign_flipped(&self, value: Value) -> Option<Value> {
        let Node::Word(WordOp::Xor, word, flipped) = self.nodes[value.0] else { return None };
        (self.constant(flipped) == Some(SIGN)).then_some(word)
    }

    pub fn not(&mut self, mask: Value) -> Value {
        match self.nodes[mask.0] {
            Node::Flag(holds) => self.flag(!holds),
            Node::Test(Test::Eq, a, b) => self.test(Test::Ne, a, b),
            Node::Test(Test::Ne, a, b) => self.test(Test::Eq, a, b),
            Node::Test(Test::Lt, a, b) => self.test(Test::Le, b, a),
            Node::Test(Test::Le, a, b) => self.test(Test::Lt, b, a),
            _ => {
                let all = self.flag(true);
                self.node(Node::Logic(Logic::AndNot, all, mask))
            }
        }
    }

    pub fn logic(&mut self, logic: Logic, a: Value, b: Value) -> Value {
        match (logic, self.constant_flag(a), self.constant_flag(b)) {
            (Logic::And, _, Some(true)) | (Logic::Or | Logic::AndNot, _, Some(false)) => a,
            (Logic::And | Logic::AndNot, Some(false), _) | (Logic::Or, Some(true), _) => a,
            (Logic::And | Logic::Or, Some(_), _) | (Logic::And | Logic::Or, _, Some(_)) => b,
            (Logic::AndNot, _, Some(true)) => self.flag(false),
            (Logic::And | Logic::Or, ..) if a == b => a,
            (Logic::Or, ..) if let Some(whole) = self.rejoined(a, b).or(self.rejoined(b, a)) => whole,
            _ => self.node(Node::Logic(logic, a, b)),
        }
    }

    /// The mask that a branch split into these two.
    fn rejoined(&self, yes: Value, no: Value) -> Option<Value> {
        let Node::Logic(Logic::And, whole, condition) = self.nodes[yes.0] else { return None };
        (self.nodes[no.0] == Node::Logic(Logic::AndNot, whole, condition)).then_some(whole)
    }

    pub fn select(&mut self, mask: Value, yes: Value, no: Value) -> Value {
        match self.constant_flag(mask) {
            Some(false) => no,
            None if yes != no => self.node(Node::Select(mask, yes, no)),
            _ => yes,
        }
    }

    /// Dead-code elimination: the kernel of the nodes that its exits and effects need.
    pub fn finish(self, columns: usize, mut exits: Vec<KernelExit>) -> Kernel {
        let mut is_needed: Vec<_> = self.nodes.iter().map(Node::has_effect).collect();
        for value in exits.iter().flat_map(KernelExit::inputs) {
            is_needed[value.0] = true;
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if is_needed[index] {
                for input in node.inputs() {
                    is_needed[input.0] = true;
                }
            }
        }
        let mut nodes = Vec::new();
        let mut maybe_ones = Vec::new();
        let mut renumbered = Vec::new();
        for ((mut node, node_ones), is_needed) in self.nodes.into_iter().zip(self.maybe_ones).zip(is_needed) {
            renumbered.push(Value(nodes.len()));
            if is_needed {
                for input in node.inputs_mut() {
                    *input = renumbered[input.0];
                }
                nodes.push(node);
                maybe_ones.push(node_ones);
            }
        }
        for exit in &mut exits {
            for value in exit.values.iter_mut().chain([&mut exit.mask]) {
                *value = renumbered[value.0];
            }
        }
        Kernel { columns, nodes, maybe_ones, exits }
    }
}
