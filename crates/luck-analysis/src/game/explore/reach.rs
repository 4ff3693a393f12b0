//! Explores only the nodes that a question reaches.

use std::collections::{BTreeMap, BTreeSet};

use luck_lang::Sight;
use rustc_hash::FxHashSet;

use super::{Explorer, PathFault};
use crate::Output;
use crate::game::Abort;
use crate::math::markov::Label;

impl Explorer<'_> {
    pub fn is_complete(&self) -> bool {
        self.graph.iter().all(|steps| !steps.is_empty())
    }

    /// Explores every node.
    pub fn explore(&mut self) -> Result<(), Abort<PathFault>> {
        let mut node = 0;
        while node < self.graph.len() {
            self.open(node as u32)?;
            node += 1;
        }
        Ok(())
    }

    /// Explores the games that begin with a recording, for some `outputs` after it.
    pub fn explore_within(&mut self, recording: &[Sight], outputs: u64) -> Result<(), Abort<PathFault>> {
        let mut nodes = vec![0];
        let mut seen = FxHashSet::default();
        for sight in recording {
            nodes = self.one_output_on(nodes, Some(sight), &mut seen)?;
            seen.clear();
        }
        // From here on, only the first visit to a node can lead to anything new.
        for _ in 0..outputs {
            nodes = self.one_output_on(nodes, None, &mut seen)?;
            if nodes.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// For games at some nodes with some chances: each way to show something next, with its chance. Silent
    /// steps that loop are followed only until little is left in them, so it is a guide and no proof.
    pub fn next_chances(
        &mut self,
        mut chances: BTreeMap<u32, f64>,
    ) -> Result<BTreeMap<(Label, u32), f64>, Abort<PathFault>> {
        const ROUNDS: usize = 4096;
        let mut shown = BTreeMap::new();
        let little = chances.values().sum::<f64>() * 1e-6;
        for _ in 0..ROUNDS {
            for (node, chance) in std::mem::take(&mut chances) {
                self.open(node)?;
                let steps = &self.graph[node as usize];
                let each = chance / steps.iter().map(|step| step.weight.as_f64()).sum::<f64>();
                for step in steps {
                    let sum = if step.label == Label::Silent {
                        chances.entry(step.to).or_default()
                    } else {
                        shown.entry((step.label, step.to)).or_default()
                    };
                    *sum += each * step.weight.as_f64();
                }
            }
            self.charge(chances.len() / 16)?;
            if chances.values().sum::<f64>() <= little {
                break;
            }
        }
        Ok(shown)
    }

    /// The outputs that games at some nodes show next, for as long as all of them agree.
    pub fn certain_outputs(&mut self, mut nodes: Vec<u32>, most: usize) -> Result<Vec<Output>, Abort<PathFault>> {
        let mut outputs = Vec::new();
        while outputs.len() < most {
            let mut seen = FxHashSet::default();
            nodes = self.one_output_on(nodes, None, &mut seen)?;
            let labels = seen.iter().flat_map(|&node| &self.graph[node as usize]).map(|step| step.label);
            let labels: BTreeSet<_> = labels.filter(|&label| label != Label::Silent).collect();
            let [Label::Output(only)] = Vec::from_iter(labels)[..] else { break };
            outputs.push(self.outputs[only as usize].clone());
        }
        Ok(outputs)
    }

    /// Where a game can be just after its next output, if that is one that `sight` allows.
    fn one_output_on(
        &mut self,
        mut ahead: Vec<u32>,
        sight: Option<&Sight>,
        seen: &mut FxHashSet<u32>,
    ) -> Result<Vec<u32>, Abort<PathFault>> {
        let mut after = Vec::new();
        let mut done = 0;
        while let Some(&node) = ahead.get(done) {
            done += 1;
            if !seen.insert(node) {
                continue;
            }
            self.open(node)?;
            for step in &self.graph[node as usize] {
                match step.label {
                    Label::Silent => ahead.push(step.to),
                    Label::Output(output) if sight.is_none_or(|sight| sight.allows(&self.outputs[output as usize])) => {
                        after.push(step.to)
                    }
                    _ => {}
                }
            }
        }
        self.charge(done / 16)?;
        Ok(after)
    }
}
