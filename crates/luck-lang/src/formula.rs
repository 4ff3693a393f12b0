//! A value that is computed from a game's seeds.

use std::sync::Arc;

use crate::hir::Function;
use crate::ir::{Exit, Inst, Program};
use crate::{Diagnostics, Model, Source, Type, check, with_deep_stack};

/// An expression, as it comes out when the seeds and the state have their first values and `start` has yet to run.
#[derive(Clone, Debug)]
pub struct Formula {
    /// Its type.
    pub ty: Type,
    /// It takes the seeds, emits the value and stops. It leaves nothing to chance.
    pub program: Program,
}

impl Model {
    /// Reads an expression in this model's terms.
    pub fn formula(&self, source: &Arc<Source>) -> Result<Formula, Diagnostics> {
        let function: Arc<Function> = with_deep_stack(|| check::formula(self, source))?;
        let program = self.lower_formula(&function)?;
        let insts = program.reverse_postorder().into_iter().flat_map(|id| &program[id].insts);
        let emits = insts.filter(|inst| matches!(inst, Inst::Emit(_))).count();
        if emits > 1 || program.exits().any(|exit| matches!(exit, Exit::Draw(_))) {
            let error = source.whole().error("this is not a value that the seeds alone decide");
            return Err(error.note("it cannot emit, or read hardware noise").into());
        }
        Ok(Formula { ty: function.returns.clone(), program })
    }
}
