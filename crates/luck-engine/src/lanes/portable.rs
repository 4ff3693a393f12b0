//! The portable engine: a plain loop for each node, over a tile of lanes.
//!
//! The loops are compiled once for each instruction set, and the compiler vectorises them.

use luck_lang::Float;

use super::page::Aligned;
use super::vector::{Compactor, Task};
use super::{KernelRun, WIDTH, Workspace};
use crate::kernel::{Kernel, KernelExit, Logic, Node, RealOp, Shuffle, Test, Value, WordOp};

/// Lanes that go through a kernel together. The tiles of a kernel's live values fit the first cache.
const TILE_LANES: usize = 256;

/// Where the values of a kernel are kept. It is a linear-scan allocation: a tile is reused after the last use of its value.
#[derive(Debug)]
pub(super) struct TileAllocation {
    /// For each node, its tile. Columns have none, nor do constants that only serve as scalars.
    slots: Vec<Option<usize>>,
    tiles: usize,
}

impl TileAllocation {
    pub fn new(kernel: &Kernel) -> Self {
        let mut last_use = vec![None; kernel.nodes.len()];
        for (index, node) in kernel.nodes.iter().enumerate() {
            let inputs = scalar_form(kernel, node).map_or_else(|| node.inputs(), |(vector, _)| vec![vector]);
            for input in inputs {
                last_use[input.0] = Some(index);
            }
        }
        for value in kernel.exits.iter().flat_map(KernelExit::inputs) {
            last_use[value.0] = Some(usize::MAX);
        }

        let mut allocation = Self { slots: Vec::new(), tiles: 0 };
        let mut free = Vec::new();
        for (index, node) in kernel.nodes.iter().enumerate() {
            let has_tile = !matches!(node, Node::Column(_)) && last_use[index].is_some();
            let slot = has_tile.then(|| free.pop().unwrap_or(allocation.tiles));
            allocation.tiles = allocation.tiles.max(slot.map_or(0, |slot| slot + 1));
            allocation.slots.push(slot);
            let dying =
                node.inputs().into_iter().filter(|input| last_use[input.0].take_if(|last| *last == index).is_some());
            free.extend(dying.filter_map(|input| allocation.slots[input.0]));
        }
        allocation
    }
}

/// For a node whose second operand is a constant: the first operand, and the constant.
#[inline(always)]
fn scalar_form(kernel: &Kernel, node: &Node) -> Option<(Value, u32)> {
    let (Node::Word(_, a, b) | Node::Test(_, a, b)) = *node else { return None };
    if let Node::Const(b) = kernel.nodes[b.0] { Some((a, b)) } else { None }
}

/// One thread's tiles.
#[derive(Debug, Default)]
pub(super) struct Scratch(Vec<Aligned>);

/// One run of a kernel.
pub(super) struct Job<'a> {
    pub allocation: &'a TileAllocation,
    pub kernel: &'a Kernel,
    pub max_games: usize,
    pub run: KernelRun<'a>,
    pub workspace: &'a mut Workspace,
}

impl Task for Job<'_> {
    #[inline(always)]
    fn run(self, compactor: impl Compactor) {
        let Job { allocation, kernel, max_games, run, workspace } = self;
        let Workspace { open, memory, furthest, scratch: Scratch(tiles), .. } = workspace;
        if tiles.len() < allocation.tiles {
            tiles.resize_with(allocation.tiles, || Aligned::new(TILE_LANES));
        }
        for first in run.lanes.clone().step_by(TILE_LANES) {
            let run = KernelRun { lanes: first..run.lanes.end.min(first + TILE_LANES), ..run };
            let padded = run.lanes.len().next_multiple_of(WIDTH);
            for (node, &slot) in kernel.nodes.iter().zip(&allocation.slots) {
                if let Some(slot) = slot {
                    let mut result = std::mem::take(&mut tiles[slot]);
                    Tile { allocation, kernel, run: &run, tiles, padded }.compute(
                        node,
                        memory,
                        &mut result.get_mut()[..padded],
                    );
                    tiles[slot] = result;
                } else if node.has_effect() {
                    Tile { allocation, kernel, run: &run, tiles, padded }.perform(node, memory, max_games, furthest);
                }
            }
            let tile = Tile { allocation, kernel, run: &run, tiles, padded };
            for exit in &kernel.exits {
                let mut keeps = [0; TILE_LANES / WIDTH];
                let mut count = 0;
                for (keep, mask) in keeps.iter_mut().zip(tile.get(exit.mask).as_chunks().0) {
                    *keep = compactor.bits(mask);
                    count += keep.count_ones() as usize;
                }
                let page = &mut open[exit.target];
                for (column, &value) in exit.values.iter().enumerate().filter(|_| count > 0) {
                    let mut end = page.len;
                    let column = page.column_mut(column);
                    for (&keep, words) in keeps.iter().zip(tile.get(value).as_chunks().0) {
                        compactor.pack(words, keep, column[end..].first_chunk_mut().expect("the page has room"));
                        end += keep.count_ones() as usize;
                    }
                }
                page.len += count;
            }
        }
    }
}

/// The values that have been worked out for a tile.
struct Tile<'a> {
    allocation: &'a TileAllocation,
    kernel: &'a Kernel,
    run: &'a KernelRun<'a>,
    tiles: &'a [Aligned],
    /// Its lanes, rounded up to whole vectors.
    padded: usize,
}

/// Expands to a `match` in each arm of which the operation is a constant, so that each has its own loop.
macro_rules! specialise {
    ($op:ident in $kind:ident { $($name:ident)* } => $body:expr) => {
        match $op {
            $($kind::$name => {
                let $op = $kind::$name;
                $body
            })*
        }
    };
}

#[inline(always)]
fn mask(holds: bool) -> u32 {
    u32::from(holds).wrapping_neg()
}

#[inline(always)]
fn words(bits: u64) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}

#[inline(always)]
fn fill(result: &mut [u32], words: impl IntoIterator<Item = u32>) {
    for (lane, word) in result.iter_mut().zip(words) {
        *lane = word;
    }
}

impl Tile<'_> {
    #[inline(always)]
    fn get(&self, value: Value) -> &[u32] {
        let words = match (self.allocation.slots[value.0], &self.kernel.nodes[value.0]) {
            (Some(slot), _) => self.tiles[slot].get(),
            (None, &Node::Column(column)) => &self.run.page.column(column)[self.run.lanes.start..],
            (None, _) => unreachable!("a value that is used has a tile"),
        };
        &words[..self.padded]
    }

    #[inline(always)]
    fn binary(&self, a: Value, b: Value, result: &mut [u32], apply: impl Fn(u32, u32) -> u32) {
        match self.kernel.nodes[b.0] {
            Node::Const(b) => fill(result, self.get(a).iter().map(|&a| apply(a, b))),
            _ => fill(result, self.get(a).iter().zip(self.get(b)).map(|(&a, &b)| apply(a, b))),
        }
    }

    #[inline(always)]
    fn groups<const N: usize>(
        &self,
        a: Value,
        b: Value,
        result: &mut [u32],
        apply: impl Fn([u32; N], [u32; N]) -> [u32; N],
    ) {
        let operands = self.get(a).as_chunks().0.iter().zip(self.get(b).as_chunks().0);
        for (group, (&a, &b)) in result.as_chunks_mut().0.iter_mut().zip(operands) {
            *group = apply(a, b);
        }
    }

    #[inline(always)]
    fn compute(&self, node: &Node, memory: &[u32], result: &mut [u32]) {
        let lanes = &self.run.lanes;
        let first_index = self.run.first_index;
        let cell = |cells: &[u32], at: u32| cells.get(at as usize).copied().unwrap_or(0);
        match *node {
            Node::Const(word) => result.fill(word),
            Node::Double(bits) => result.as_chunks_mut().0.fill(words(bits)),
            Node::Flag(holds) => result.fill(mask(holds)),
            Node::Valid => fill(result, (0..TILE_LANES as u32).map(|lane| mask(lane < lanes.len() as u32))),
            Node::Index => {
                let first = (first_index as u32).wrapping_add(lanes.start as u32);
                fill(result, (0..TILE_LANES as u32).map(|lane| first.wrapping_add(lane)));
            }
            Node::IndexHigh => result.fill((first_index >> 32) as u32),
            Node::Word(op, a, b) => {
                specialise!(op in WordOp { Add Sub Mul MulHigh And Or Xor Shl Shr Sar Min Max } => {
                    self.binary(a, b, result, |a, b| op.apply(a, b));
                })
            }
            Node::Test(test, a, b) => specialise!(test in Test { Eq Ne Lt Le } => {
                self.binary(a, b, result, |a, b| mask(test.apply(a, b)));
            }),
            Node::Logic(logic, a, b) => specialise!(logic in Logic { And AndNot Or } => {
                self.binary(a, b, result, |a, b| logic.apply(a, b));
            }),
            Node::Real(op, float, a, b) => {
                specialise!(op in RealOp { Add Sub Mul Div Sqrt Floor Truncate FromInt ToInt } => {
                    let double = |[low, high]: [u32; 2]| f64::from_bits(u64::from(high) << 32 | u64::from(low));
                    match float {
                        Float::F32 => self.groups(a, b, result, |[a], [b]| [op.on_singles(a, b)]),
                        Float::F64 => self.groups(a, b, result, |a, b| words(op.on_doubles(double(a), double(b)).to_bits())),
                    }
                })
            }
            Node::Shuffle(shuffle, a, b) => {
                specialise!(shuffle in Shuffle { FirstHalf SecondHalf LowWords HighWords WidenFirstHalf WidenSecondHalf Narrow } => {
                    self.groups(a, b, result, |a, b| shuffle.apply(a, b));
                })
            }
            Node::Select(mask, yes, no) => {
                let lanes = self.get(mask).iter().zip(self.get(yes)).zip(self.get(no));
                fill(result, lanes.map(|((mask, yes), no)| yes & mask | no & !mask));
            }
            Node::Lookup(ref table, at) => fill(result, self.get(at).iter().map(|&at| cell(table, at))),
            Node::Gather(address) => fill(result, self.get(address).iter().map(|&at| cell(memory, at))),
            Node::PerLane(ref per_lane) => {
                fill(result, (0..lanes.len()).map(|lane| per_lane.apply(|word| self.get(word)[lane])))
            }
            Node::Column(_) | Node::Scatter { .. } | Node::Reach(_) => unreachable!("these have no tile"),
        }
    }

    /// Runs a node that has an effect and no value.
    #[inline(always)]
    fn perform(&self, node: &Node, memory: &mut [u32], max_games: usize, furthest: &mut u32) {
        match *node {
            Node::Scatter { mask, address, value, count } => {
                let [masks, addresses, values] =
                    [mask, address, value].map(|input| self.get(input).as_chunks::<WIDTH>().0);
                for ((masks, addresses), values) in masks.iter().zip(addresses).zip(values) {
                    // Games that have kept together, and use the same index, are side by side in memory.
                    let is_in_row =
                        |(lane, (&mask, &at)): (u32, (&u32, &u32))| mask != 0 && at == addresses[0].wrapping_add(lane);
                    let is_row = (0..).zip(masks.iter().zip(addresses)).all(is_in_row);
                    for offset in (0..count).map(|row| row * max_games) {
                        if is_row {
                            memory[addresses[0] as usize + offset..][..WIDTH].copy_from_slice(values);
                        } else {
                            let lanes = (0..WIDTH).filter(|&lane| masks[lane] != 0);
                            for lane in lanes {
                                memory[addresses[lane] as usize + offset] = values[lane];
                            }
                        }
                    }
                }
            }
            Node::Reach(count) => *furthest = self.get(count).iter().fold(*furthest, |most, &count| most.max(count)),
            _ => unreachable!("these have no effect"),
        }
    }
}
