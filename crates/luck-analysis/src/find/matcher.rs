//! Turns a game into a test: does the class with this index deal the recording?
//!
//! Each `emit` becomes a look at the recording, which is a table. The first positions are then
//! unrolled, so that there the expected output is a constant, and so is all that follows from it.

use indexmap::IndexSet;
use luck_lang::ir::{Array, BlockId, Builder, Exit, Inst, Operand, Program, Reg};
use luck_lang::{Diagnostic, Int, Interval, Op, Sight, Type, limits, passes};

use crate::space::Space;

/// Positions are unrolled until they have told this many bits, after which too few games are left to matter.
const UNROLLED_BITS: f64 = 11.0;
/// The operations that unrolling may add.
const GROWTH: usize = 2500;

pub(crate) fn program(
    game: &Program,
    output: &Type,
    space: &Space,
    recording: &[Sight],
) -> Result<Program, Diagnostic> {
    let mut code = Builder::prepend(game.clone());
    let position = code.reg(Interval::new(0, recording.len() as u64));
    code.program.regs[position.0].is_counter = true;
    let seeds = std::mem::take(&mut code.program.inputs);
    let index = code.input(Interval::new(0, space.classes() - 1));
    space.decode(&mut code, &seeds, index.into());
    code.set(position, Operand::int(0));
    let [accept, reject] = [code.block(), code.block()];
    code.exit(Exit::Jump(game.entry), accept);
    code.exit(Exit::Accept, reject);

    let (matcher, before) = (Matcher::new(output, recording, position, [accept, reject])?, code.written());
    let has_room = |code: &Builder| code.written() <= before + limits::INSTRUCTIONS;
    code.weave(
        game,
        |code, cells| {
            if has_room(code) {
                matcher.look(code, cells);
            }
        },
        |_, exit| if let Exit::Rest(next) = *exit { Exit::Jump(next) } else { exit.clone() },
    );
    if !has_room(&code) {
        return Err(too_intricate());
    }

    let mut program = code.program;
    let budget = program.size() + GROWTH;
    let told = recording.iter().scan(0.0, |bits, sight| Some(std::mem::replace(bits, *bits + sight.bits(output))));
    let unrolled = told.take_while(|&bits| bits < UNROLLED_BITS).count() as i128;
    passes::unroll(&mut program, budget, |_, position| position < unrolled);
    passes::simplify(&mut program);
    passes::pack_arrays(&mut program);
    Ok(program)
}

fn too_intricate() -> Diagnostic {
    Diagnostic::new("the recording has too many choices to compile")
        .help("shorten it, or write `?` for the widest sets")
}

struct Matcher {
    position: Reg,
    length: usize,
    accept: BlockId,
    reject: BlockId,
    /// For each position, its row in the tables of the test.
    rows: Array,
    test: SightTest,
}

enum SightTest {
    /// The outputs are in 0..31, and each row has a bit for those that it allows.
    Set(Array),
    /// For each choice: the cells that any row narrows, each with its least and its greatest value.
    Ranges(Vec<Vec<(usize, [Array; 2])>>),
}

impl Matcher {
    fn new(
        output: &Type,
        recording: &[Sight],
        position: Reg,
        [accept, reject]: [BlockId; 2],
    ) -> Result<Self, Diagnostic> {
        let mut sights = IndexSet::new();
        let rows = Array::table(
            recording.iter().map(|sight| Int::from(sights.insert_full(sight).0 as u64)).collect::<Vec<_>>(),
        );
        let column =
            |cell: &dyn Fn(&Sight) -> Int| Array::table(sights.iter().map(|sight| cell(sight)).collect::<Vec<_>>());
        let whole: Vec<_> = output.ranges().collect();
        let test = match whole[..] {
            [range] if Interval::new(0, 31).covers(range) => {
                let set = |sight: &Sight| {
                    range.values().filter(|&value| sight.allows(&[value])).map(|value| Int::ONE << value.as_u32()).sum()
                };
                SightTest::Set(column(&set))
            }
            _ => {
                let choices = sights.iter().map(|sight| sight.choices().len()).max().unwrap_or(0);
                if choices * whole.len() * sights.len() > limits::TOTAL_CELLS / 2 {
                    return Err(too_intricate());
                }
                let cells = |choice: usize| {
                    // A row with fewer choices repeats its last.
                    let range =
                        move |sight: &Sight, cell: usize| sight.choices()[choice.min(sight.choices().len() - 1)][cell];
                    let narrowed =
                        (0..whole.len()).filter(|&cell| sights.iter().any(|sight| range(sight, cell) != whole[cell]));
                    narrowed
                        .map(|cell| {
                            (cell, [column(&|sight| range(sight, cell).lo), column(&|sight| range(sight, cell).hi)])
                        })
                        .collect()
                };
                SightTest::Ranges((0..choices).map(cells).collect())
            }
        };
        Ok(Self { position, length: recording.len(), accept, reject, rows, test })
    }

    /// Writes the test of an output, and goes on where it has matched and is not the last.
    fn look(&self, code: &mut Builder, output: &[Operand]) {
        let row = code.load(&self.rows, self.position.into());
        match &self.test {
            SightTest::Set(sets) => {
                let set = code.load(sets, row);
                let fits = code.op(Op::Has, set, output[0]);
                code.guard(fits, self.reject);
            }
            SightTest::Ranges(choices) => {
                let matched = code.block();
                for cells in choices {
                    let other = code.block();
                    for (cell, ends) in cells {
                        let [lo, hi] = ends.each_ref().map(|end| code.load(end, row));
                        let sides = [code.op(Op::Le, lo, output[*cell]), code.op(Op::Le, output[*cell], hi)];
                        let fits = code.op(Op::And, sides[0], sides[1]);
                        code.guard(fits, other);
                    }
                    code.exit(Exit::Jump(matched), other);
                }
                code.exit(Exit::Jump(self.reject), matched);
            }
        }
        code.add(self.position, 1);
        code.push(Inst::Reach(self.position.into()));
        let has_more = code.op(Op::Lt, self.position.into(), Operand::size(self.length));
        code.guard(has_more, self.accept);
    }
}
