//! Lists the inputs for which some wires of a circuit are all true, with a CDCL solver on its Tseitin encoding.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;

use super::budget::{Budget, Exhausted};
use super::circuit::{Circuit, Gate, Wire};
use super::gf2::BitVector;

/// The memory of a gate's variable and clauses.
const GATE_BYTES: usize = 512;
/// The memory of a literal of a learnt clause. The solver keeps two copies while it compacts them.
const LITERAL_BYTES: usize = 12;

/// Spends a unit of work on each conflict, and holds the learnt clauses to the memory.
struct Limits<'b, 'm> {
    budget: &'b mut Budget<'m>,
    bytes: usize,
    exhausted: Option<Exhausted>,
}

impl Callbacks for Limits<'_, '_> {
    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.bytes += clause.len() * LITERAL_BYTES;
            self.exhausted = self.budget.spend(1).and(self.budget.hold(self.bytes)).err();
        }
    }

    fn on_delete_clause(&mut self, clause: &[Lit]) {
        self.bytes = self.bytes.saturating_sub(clause.len() * LITERAL_BYTES);
    }

    fn stop(&self) -> bool {
        self.exhausted.is_some()
    }
}

struct Encoding<'b, 'm> {
    solver: Solver<Limits<'b, 'm>>,
    /// By the number of the gate.
    literals: FxHashMap<usize, Lit>,
}

impl Encoding<'_, '_> {
    fn variable(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    fn literal(&self, wire: Wire) -> Lit {
        self.literals[&wire.gate()] ^ wire.is_negated()
    }

    fn clause(&mut self, literals: &[Lit]) {
        self.solver.add_clause_reuse(&mut literals.to_vec());
    }

    fn encode(&mut self, gate: Gate, inputs: &[Lit]) -> Lit {
        if let Gate::Input(number) = gate {
            return inputs[number as usize];
        }
        let output = self.variable();
        match gate {
            Gate::False => self.clause(&[!output]),
            Gate::Xor(operands) => {
                let [a, b] = operands.map(|wire| self.literal(wire));
                for clause in [[!a, !b, !output], [a, b, !output], [a, !b, output], [!a, b, output]] {
                    self.clause(&clause);
                }
            }
            Gate::Majority(operands) => {
                let [a, b, c] = operands.map(|wire| self.literal(wire));
                for [one, other] in [[a, b], [a, c], [b, c]] {
                    self.clause(&[!one, !other, output]);
                    self.clause(&[one, other, !output]);
                }
            }
            Gate::Input(_) | Gate::Opaque(_) => {}
        }
        output
    }

    /// If the sum and the carry of a full adder are equal, so are all its inputs. Unit propagation alone misses that.
    fn strengthen_adder(&mut self, circuit: &Circuit, gate: usize) {
        let Gate::Majority(inputs) = circuit.gate(gate) else { return };
        let Some(sum) = circuit.sum_of(inputs).filter(|sum| self.literals.contains_key(&sum.gate())) else { return };
        let [sum, carry] = [self.literal(sum), self.literals[&gate]];
        for input in inputs.map(|wire| self.literal(wire)) {
            self.clause(&[!sum, !carry, input]);
            self.clause(&[sum, carry, !input]);
        }
    }
}

/// Up to `most` solutions. If they are fewer, they are all. The budget's work is in conflicts.
pub(crate) fn solutions(
    circuit: &Circuit,
    required: &[Wire],
    inputs: usize,
    most: usize,
    budget: &mut Budget,
) -> Result<Vec<BitVector>, Exhausted> {
    let cone = circuit.cone(required);
    let bytes = cone.len() * GATE_BYTES;
    budget.hold(bytes)?;
    let solver = Solver::new(SolverOpts::default(), Limits { budget, bytes, exhausted: None });
    let mut encoding = Encoding { solver, literals: FxHashMap::default() };
    let inputs = Vec::from_iter((0..inputs).map(|_| encoding.variable()));
    for &gate in &cone {
        let literal = encoding.encode(circuit.gate(gate), &inputs);
        encoding.literals.insert(gate, literal);
    }
    for &gate in &cone {
        encoding.strengthen_adder(circuit, gate);
    }
    for &wire in required {
        encoding.clause(&[encoding.literal(wire)]);
    }

    let mut solutions = Vec::new();
    while solutions.len() < most {
        let outcome = encoding.solver.solve_limited(&[]);
        if outcome == lbool::FALSE {
            break;
        } else if outcome != lbool::TRUE {
            return Err(encoding.solver.cb().exhausted.unwrap_or(Exhausted::Work));
        }
        let values = Vec::from_iter(inputs.iter().map(|&input| encoding.solver.value_lit(input) == lbool::TRUE));
        encoding.clause(&Vec::from_iter(inputs.iter().zip(&values).map(|(&input, &value)| input ^ value)));
        encoding.solver.cb_mut().budget.spend(1)?;
        solutions.push(values.into_iter().collect());
    }
    Ok(solutions)
}
