//! `odds` against a dense matrix over the whole state, built by trying every face of every die.

use std::collections::BTreeMap;

use luck_analysis::odds::{Method, odds};
use luck_engine::{Engine, Interpreter, Pause};
use luck_lang::ir::{BlockId, Program, Reg};
use luck_lang::{Dice, Int};

use crate::models::Writer;
use crate::{cases, compile, resources};

/// The two variables, and the last output.
type State = [Int; 3];

struct Brute<'p> {
    regs: [Reg; 2],
    /// Where each event ends up, with its chance, for the state that is being played.
    ends: BTreeMap<State, f64>,
    resting: Option<Interpreter<'p>>,
}

impl<'p> Brute<'p> {
    fn new(program: &Program) -> Self {
        let named =
            |name| Reg(program.regs.iter().position(|register| register.name.as_deref() == Some(name)).unwrap());
        Self { regs: ["x", "y"].map(named), ends: BTreeMap::new(), resting: None }
    }

    fn variables(&self, game: &Interpreter) -> [Int; 2] {
        self.regs.map(|reg| game.cells(reg)[0])
    }

    /// Every way to the next rest.
    fn branch(&mut self, mut game: Interpreter<'p>, chance: f64) {
        match game.resume() {
            Pause::Draw(draw) => {
                for face in game.faces(draw).values() {
                    let mut next = game.clone();
                    next.supply(draw, face);
                    self.branch(next, chance / game.faces(draw).count().as_f64());
                }
            }
            Pause::Wait { tick, next } => {
                let orbit = self.orbit(game, tick);
                for mut landed in orbit.iter().cloned() {
                    landed.jump(next);
                    self.branch(landed, chance / orbit.len() as f64);
                }
            }
            Pause::Rest => {
                let [x, y] = self.variables(&game);
                *self.ends.entry([x, y, game.output().first().copied().unwrap_or_default()]).or_default() += chance;
                self.resting = Some(game);
            }
            Pause::Output => self.branch(game, chance),
            pause => panic!("{pause:?}"),
        }
    }

    fn orbit(&self, mut game: Interpreter<'p>, tick: BlockId) -> Vec<Interpreter<'p>> {
        let mut seen: Vec<Interpreter> = Vec::new();
        loop {
            if let Some(first) = seen.iter().position(|earlier| self.variables(earlier) == self.variables(&game)) {
                return seen.split_off(first);
            }
            seen.push(game.clone());
            game.jump(tick);
            assert!(matches!(game.resume(), Pause::Wait { .. }));
        }
    }
}

/// The share of each of four outputs, and the chance of a repeat.
fn brute_force(program: &Program) -> ([f64; 4], f64) {
    let (mut brute, seeds) = (Brute::new(program), program.inputs[0].range);
    for seed in seeds.values() {
        let mut game = Interpreter::new(program);
        game.start([seed]);
        brute.branch(game, 1.0 / seeds.count().as_f64());
    }
    let (start, mut rows) = (std::mem::take(&mut brute.ends), BTreeMap::new());
    let mut states: Vec<_> = start.keys().copied().collect();
    for index in 0.. {
        let Some(&[x, y, _]) = states.get(index) else { break };
        let row: &BTreeMap<_, _> = rows.entry([x, y]).or_insert_with(|| {
            let mut game = brute.resting.clone().unwrap();
            brute.regs.into_iter().zip([x, y]).for_each(|(reg, value)| game.cells_mut(reg)[0] = value);
            brute.branch(game, 1.0);
            std::mem::take(&mut brute.ends)
        });
        states.extend(row.keys().filter(|state| !states.contains(state)).collect::<Vec<_>>());
    }

    // Staying put half the time has the same time average, and no period. Then square it to its limit.
    let chance = |from: &State, to: &State| rows[&[from[0], from[1]]].get(to).copied().unwrap_or(0.0);
    let lazy = |from| states.iter().map(|to| (chance(from, to) + f64::from(from == to)) / 2.0).collect();
    let mut matrix: Vec<Vec<f64>> = states.iter().map(lazy).collect();
    let times = |row: &[f64], matrix: &[Vec<f64>]| {
        let mut product = vec![0.0; row.len()];
        for (weight, other) in row.iter().zip(matrix).filter(|(weight, _)| **weight > 1e-100) {
            product.iter_mut().zip(other).for_each(|(sum, cell)| *sum += weight * cell);
        }
        let total: f64 = product.iter().sum();
        product.into_iter().map(|cell| cell / total).collect::<Vec<_>>()
    };
    for _ in 0..40 {
        matrix = matrix.iter().map(|row| times(row, &matrix)).collect();
    }
    let limit =
        times(&states.iter().map(|state| start.get(state).copied().unwrap_or(0.0)).collect::<Vec<_>>(), &matrix);
    let (mut shares, mut repeat) = ([0.0; 4], 0.0);
    for (from, share) in states.iter().zip(limit) {
        shares[from[2].as_usize()] += share;
        repeat += share * states.iter().filter(|to| to[2] == from[2]).map(|to| chance(from, to)).sum::<f64>();
    }
    (shares, repeat)
}

fn random_model(writer: &mut Writer) -> String {
    (writer.names, writer.assignable, writer.is_risky) = (vec!["x".into(), "y".into()], 2, false);
    let waits = writer.luck.u8(..3) == 0;
    let (first, faces) =
        (writer.pick(&[0, 0, 3, -20]), if waits { writer.pick(&[1, 2]) } else { writer.pick(&[6, 64, 100, 150]) });
    let tick = writer.pick(&["x = x * 5 + 1;", "x += 2;", "x = x * 3 + y;", "x = x >> 1 | u1(x ^ x >> 2) << 4;"]);
    let (seed, gap) = if waits { ("u5", "any") } else { ("u2", writer.pick(&["0", "0", "1..2"])) };
    let uses = [
        "die() % 7",
        "die() >> 2",
        "(die() + 5) / 3 % 4",
        "die() & 6",
        "die() * 3 >> 7",
        "u1(die() < 9 * y)",
        "die() % (y + 2)",
        "(die() >> 1) % 20 / 11",
        "die()",
    ];
    let roll = if waits { writer.pick(&["x >> 3", "(x >> 4) + die()", "x & 1"]) } else { writer.pick(&uses) };
    let stir = if waits {
        writer.pick(&["", "x = x * 5 + 1;", "x += y;", "if y == 1 { x = x * 2; }"])
    } else {
        writer.pick(&["", "x += roll;"])
    };
    writer.names = vec!["y".into(), "roll".into(), "roll".into()];
    writer.assignable = 1;
    let (body, shown) =
        (writer.statements(1), format!("{} + {}", writer.integer(1), writer.pick(&["roll", "y", "(x >> 1)"])));
    format!(
        "output u2; seed x: {seed}; state y: u1 = 0; random fn die() -> {first}..{}; tick {{ {tick} }} gap {gap};
         event step {{\nlet roll = {roll};\n{body}emit u2({shown});\n{stir}\n}}",
        first + faces - 1
    )
}

#[test]
fn random_models_have_the_odds_of_their_matrix() {
    let checked = cases(100).filter_map(|case| {
        let text = random_model(&mut Writer::new(case));
        let (model, play) = compile(&text)?;
        let (shares, method) = odds(&model, &play, 0, &resources(Engine::default(), 1)).ok()?.shares.unwrap();
        assert!(matches!(method, Method::Exact), "{text}");
        let (expected, repeat) = brute_force(&model.lower(&play, Dice::Ideal).unwrap());
        for (output, expected) in expected.into_iter().enumerate() {
            let share = shares.frequencies.get(&vec![Int::from(output as u64)]).map_or(0.0, |share| share.value);
            assert!((share - expected).abs() < 1e-9, "case {case}: {output} has {share}, not {expected}:\n{text}");
        }
        assert!((shares.repeat.unwrap().value - repeat).abs() < 1e-9, "case {case}: repeats are not {repeat}:\n{text}");
        Some(())
    });
    assert!(checked.count() * 2 > cases(100).count(), "most random models compile");
}
