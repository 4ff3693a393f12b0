//! Leaves out what a model does not use of its modules. A seed or a generator that it never touches is then none of its own.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::ast::{File, Name};
use crate::syntax::module::Outline;

/// The declarations of a module that are kept only if something that is kept names them.
const ON_DEMAND: [&str; 6] = ["const", "param", "seed", "state", "fn", "random"];
/// Those that are always kept.
const ALWAYS: [&str; 4] = ["enum", "struct", "start", "assume"];

/// Makes the outlines of a file those of an instance of it.
pub(super) fn add_prefix(outlines: &mut Vec<Outline>, prefix: &str) {
    outlines.retain(|outline| ON_DEMAND.iter().chain(&ALWAYS).any(|&keyword| keyword == outline.keyword));
    for outline in outlines {
        outline.name.insert_str(0, prefix);
        add_prefix_to_words(outline, prefix);
    }
}

pub(super) fn add_prefix_to_words(Outline { words, calls, .. }: &mut Outline, prefix: &str) {
    for word in words.iter_mut().chain(calls) {
        word.insert_str(0, prefix);
    }
}

pub(super) fn drop_unused(file: &mut File) {
    let mut on_demand = FxHashMap::<&str, Vec<&Outline>>::default();
    let mut waiting = Vec::new();
    // What a `use` binds has outlines of its own.
    for outline in file.outlines.iter().filter(|outline| outline.keyword != "use") {
        if outline.name.contains('.') && ON_DEMAND.contains(&outline.keyword.as_str()) {
            on_demand.entry(&outline.name).or_default().push(outline);
        } else {
            waiting.push(outline);
        }
    }
    let mut named = FxHashSet::default();
    while let Some(outline) = waiting.pop() {
        for word in outline.words.iter().filter(|word| named.insert(word.as_str())) {
            waiting.extend(on_demand.remove(word.as_str()).into_iter().flatten());
        }
    }
    let is_used = |name: &Name| name.span.module == 0 || named.contains(name.text.as_str());
    file.globals.retain(|global| is_used(&global.name));
    let unused = file.functions.extract_if(.., |function| !is_used(&function.name));
    file.unused = unused.map(|function| function.name.text).collect();
}
