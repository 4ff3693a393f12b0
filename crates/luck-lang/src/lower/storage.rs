//! Where values are kept: a part for each column of the type.

use std::sync::Arc;

use super::Lowering;
use crate::ir::{Array, Builder, Inst, Operand};
use crate::{Int, Op, Scalar, Type};

pub(super) type Parts = Vec<Part>;

/// One column of a value, or of a place.
#[derive(Clone, Debug)]
pub(super) enum Part {
    /// A single number, which nothing will change.
    Number(Operand),
    /// A run of cells. They are `shared` if they belong to a variable that can change.
    Cells { array: Array, offset: Operand, count: usize, shared: bool },
}

impl Part {
    pub fn count(&self) -> usize {
        match self {
            Part::Number(_) => 1,
            Part::Cells { count, .. } => *count,
        }
    }

    pub fn get(&self, code: &mut Builder, index: Operand) -> Operand {
        match self {
            Part::Number(number) => *number,
            Part::Cells { array, offset, .. } => {
                let index = advance(code, *offset, index);
                code.load(array, index)
            }
        }
    }

    pub fn set(&self, code: &mut Builder, index: Operand, value: Operand) {
        let Part::Cells { array, offset, .. } = self else { unreachable!("only variables are assigned to") };
        let index = advance(code, *offset, index);
        code.store(array, index, value);
    }

    /// The part that one of `length` equal elements takes up.
    pub fn element(&self, code: &mut Builder, index: Operand, length: usize) -> Part {
        let Part::Cells { array, offset, count, shared } = self.clone() else { return self.clone() };
        let count = count / length;
        let skipped = if count == 1 { index } else { code.op(Op::Mul, index, Operand::size(count)) };
        Part::Cells { array, offset: advance(code, offset, skipped), count, shared }
    }

    pub fn copy_from(&self, code: &mut Builder, from: &Part) {
        code.each(self.count(), |code, index| {
            let value = from.get(code, index);
            self.set(code, index, value);
        });
    }
}

fn advance(code: &mut Builder, offset: Operand, by: Operand) -> Operand {
    match (offset, by) {
        (zero, other) | (other, zero) if zero == Operand::int(0) => other,
        _ => code.op(Op::Add, offset, by),
    }
}

impl Lowering<'_> {
    /// A constant column. All the uses of one constant share a table.
    pub(super) fn table(&mut self, cells: &Arc<[Int]>) -> Part {
        let array = self.tables.entry(cells.as_ptr().addr()).or_insert_with(|| Array::table(Arc::clone(cells)));
        Part::Cells { array: array.clone(), offset: Operand::int(0), count: cells.len(), shared: false }
    }

    /// New cells for a value. Those of a named variable are shared.
    pub(super) fn allocate(&mut self, ty: &Type, name: Option<&str>) -> Parts {
        let name = name.map(Arc::from);
        self.cells += ty.cells();
        let column = |(cell, count): (Scalar, usize)| {
            let array = self.code.array(cell.range(), count, name.as_ref());
            // What a bank held before is dead from here on, and this is how the passes learn that.
            if let Array::Bank(bank) = array {
                self.code.push(Inst::Fill(bank, Operand::Const(cell.blank())));
            }
            Part::Cells { array, offset: Operand::int(0), count, shared: name.is_some() }
        };
        ty.columns().into_iter().map(column).collect()
    }

    pub(super) fn copy(&mut self, to: &Parts, from: &Parts) {
        for (to, from) in to.iter().zip(from) {
            match (to, from) {
                (
                    Part::Cells { array: bank @ Array::Bank(reg), count, .. },
                    Part::Cells { array: Array::Table(table), .. },
                ) if *count == self.code.program.length(bank) && table.range.single().is_some() => {
                    self.code.push(Inst::Fill(*reg, Operand::Const(table.range.lo)));
                }
                _ => to.copy_from(&mut self.code, from),
            }
        }
    }

    /// The value that `parts` has now, safe from later assignments.
    pub(super) fn snapshot(&mut self, parts: Parts, ty: &Type) -> Parts {
        if parts.iter().all(|part| part.count() == 1) {
            return parts.iter().map(|part| Part::Number(part.get(&mut self.code, Operand::int(0)))).collect();
        }
        if !parts.iter().any(|part| matches!(part, Part::Cells { shared: true, .. })) {
            return parts;
        }
        let copy = self.allocate(ty, None);
        self.copy(&copy, &parts);
        copy
    }
}
