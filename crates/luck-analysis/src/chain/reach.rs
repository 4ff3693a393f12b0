//! Explores only the nodes that a question reaches.

use luck_lang::Sight;
use rustc_hash::FxHashSet;

use super::{Explorer, Label, NoGraph};

impl Explorer<'_> {
    pub fn is_complete(&self) -> bool {
        self.graph.iter().all(|steps| !steps.is_empty())
    }

    /// Explores every node.
    pub fn explore(&mut self) -> Result<(), NoGraph> {
        let mut node = 0;
        while node < self.graph.len() {
            self.open(node as u32)?;
            node += 1;
        }
        Ok(())
    }

    /// Explores the games that begin with a recording, for so many outputs after it.
    pub fn explore_within(&mut self, recording: &[Sight], outputs: u64) -> Result<(), NoGraph> {
        let (mut nodes, mut seen) = (vec![0], FxHashSet::default());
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

    /// Where a game can be just after its next output, if that is one that `sight` allows.
    fn one_output_on(
        &mut self,
        mut ahead: Vec<u32>,
        sight: Option<&Sight>,
        seen: &mut FxHashSet<u32>,
    ) -> Result<Vec<u32>, NoGraph> {
        let (mut after, mut done) = (Vec::new(), 0);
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
        self.toil(done / 16)?;
        Ok(after)
    }
}
