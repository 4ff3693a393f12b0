//! The call graph: recursion, the size of inlined code, and the order of first values.

use rustc_hash::FxHashMap;

use super::{Checker, Resolution, check_all};
use crate::hir::{Expr, Function, Kind};
use crate::syntax::ast::FunctionKind;
use crate::{Span, limits};

/// The expressions of a function, with its calls inlined, past which it is refused without being lowered. Not every
/// expression becomes an operation, so it is well above the limit on those.
const MAX_INLINED_NODES: usize = 4 * limits::INSTRUCTIONS;

/// What a function comes to once everything that it calls is inlined.
#[derive(Clone, Copy, Default)]
struct Summary {
    size: usize,
    depth: usize,
    emits: Option<Span>,
}

struct CallGraph<'f> {
    functions: &'f [Function],
    summaries: Vec<Resolution<Summary>>,
}

/// Calls `visit` on every expression of a function.
fn walk<'f>(function: &'f Function, mut visit: impl FnMut(&'f Expr)) {
    let mut waiting: Vec<_> = function.bounds.iter().flatten().chain(&function.body).collect();
    while let Some(value) = waiting.pop() {
        visit(value);
        waiting.extend(value.children());
    }
}

impl Checker<'_> {
    /// Checks the calls, and puts each initialiser after those whose variables it uses.
    pub(super) fn check_graph(
        &mut self,
        functions: &[Function],
        initialisers: Vec<(usize, Function)>,
    ) -> Option<Vec<Function>> {
        let mut graph = CallGraph { functions, summaries: vec![Resolution::Pending; functions.len()] };
        check_all(0..functions.len(), |index| self.summary(&mut graph, index, functions[index].span, 0))?;
        check_all(&initialisers, |(_, initialiser)| {
            let emits = self.summarise(&mut graph, initialiser, 0)?.emits;
            emits.map_or(Some(()), |span| self.fail(self.error(span, "this emits while the state is being set up")))
        })?;

        let owners: FxHashMap<_, _> = initialisers.iter().map(|(variable, _)| *variable).zip(0..).collect();
        let mut work = 0;
        let needs = check_all(&initialisers, |(variable, initialiser)| {
            let used = variables_used(initialiser, functions, &mut work)?;
            self.refuse_unstarted(*variable, &used, initialiser.span);
            Some(used.iter().filter_map(|variable| owners.get(variable).copied()).collect())
        });
        let Some(needs): Option<Vec<Vec<usize>>> = needs else { return self.too_large(initialisers[0].1.span) };
        let mut places = vec![Resolution::Pending; initialisers.len()];
        let mut placed = 0;
        for index in 0..initialisers.len() {
            self.visit_initialiser(index, &initialisers, &needs, &mut places, &mut placed)?;
        }
        let mut ordered: Vec<_> = places.into_iter().zip(initialisers).collect();
        ordered.sort_by_key(|(place, _)| if let Resolution::Done(place) = place { *place } else { None });
        Some(ordered.into_iter().map(|(_, (_, initialiser))| initialiser).collect())
    }

    /// A module's `start` runs after all state has its first value, so none of that may come from the module.
    fn refuse_unstarted(&mut self, variable: usize, used: &[usize], span: Span) {
        let is_in = |variable: usize, prefix: &str| self.scope.variables[variable].name.starts_with(prefix);
        let is_reached = |prefix: &&String| !is_in(variable, prefix) && used.iter().any(|&used| is_in(used, prefix));
        if let Some(prefix) = self.file.started.iter().find(is_reached) {
            let error =
                self.error(span, format!("this uses `{}` before its `start` has run", prefix.trim_end_matches('.')));
            self.report(error.help("give it its value in `start`"));
        }
    }

    fn summary(&mut self, graph: &mut CallGraph, index: usize, call: Span, depth: usize) -> Option<Summary> {
        if matches!(graph.summaries[index], Resolution::Pending) {
            graph.summaries[index] = Resolution::InProgress;
            graph.summaries[index] = Resolution::Done(self.summarise(graph, &graph.functions[index], depth));
        }
        let Resolution::Done(summary) = graph.summaries[index] else {
            let declared = self.at(graph.functions[index].span);
            let name = declared.text();
            let error = self.error(call, format!("`{name}` ends up calling itself"));
            return self.fail(error.help("there is no recursion: use a `while` loop"));
        };
        summary
    }

    fn summarise(&mut self, graph: &mut CallGraph, function: &Function, depth: usize) -> Option<Summary> {
        let mut total = Summary::default();
        let mut calls = Vec::new();
        walk(function, |value| {
            total.size += 1;
            match value.kind {
                Kind::Call(callee, _) => calls.push((callee, value.span)),
                Kind::Emit(..) => total.emits = Some(value.span),
                _ => {}
            }
        });
        for (callee, span) in calls {
            let inner =
                if depth < limits::NESTING { Some(self.summary(graph, callee, span, depth + 1)?) } else { None };
            let Some(inner) = inner.filter(|inner| inner.depth < limits::NESTING) else {
                return self.fail(self.error(span, format!("calls are nested more than {} deep", limits::NESTING)));
            };
            total.size = total.size.saturating_add(inner.size);
            total.depth = total.depth.max(inner.depth + 1);
            total.emits = total.emits.or(inner.emits);
        }
        if total.size > MAX_INLINED_NODES {
            return self.too_large(function.span);
        }
        if let (FunctionKind::Random, Some(span)) = (function.kind, total.emits) {
            let error = self.error(span, "a `random fn` cannot emit");
            return self.fail(error.note("its body is skipped when an ideal die stands in for it"));
        }
        Some(total)
    }

    fn too_large<T>(&mut self, span: Span) -> Option<T> {
        self.fail(crate::lower::too_large(self.at(span)))
    }

    /// A topological sort, depth first: gives an initialiser the next place once all that it `needs` have theirs.
    fn visit_initialiser(
        &mut self,
        index: usize,
        initialisers: &[(usize, Function)],
        needs: &[Vec<usize>],
        places: &mut [Resolution<usize>],
        placed: &mut usize,
    ) -> Option<()> {
        let (variable, Function { span, .. }) = &initialisers[index];
        match places[index] {
            Resolution::Done(_) => return Some(()),
            Resolution::Pending => places[index] = Resolution::InProgress,
            Resolution::InProgress => {
                let name = &self.scope.variables[*variable].name;
                return self.fail(self.error(*span, format!("the first value of `{name}` depends on itself")));
            }
        }
        for &earlier in &needs[index] {
            self.nested(*span, |checker| checker.visit_initialiser(earlier, initialisers, needs, places, placed))?;
        }
        *placed += 1;
        places[index] = Resolution::Done(Some(*placed));
        Some(())
    }
}

/// The variables that an initialiser's value uses, itself or through calls. `work` bounds the time
/// that all initialisers take together.
fn variables_used(initialiser: &Function, functions: &[Function], work: &mut usize) -> Option<Vec<usize>> {
    let Kind::Assign { sides, .. } = &initialiser.body.as_ref()?.kind else { return None };
    let mut used = Vec::new();
    let mut waiting = vec![initialiser];
    while let Some(function) = waiting.pop() {
        walk(function, |value| {
            *work += 1;
            match value.kind {
                Kind::Call(callee, _) => waiting.push(&functions[callee]),
                Kind::Global(variable) if !std::ptr::eq(value, &sides[0]) => used.push(variable),
                _ => {}
            }
        });
        if *work > MAX_INLINED_NODES {
            return None;
        }
    }
    Some(used)
}
