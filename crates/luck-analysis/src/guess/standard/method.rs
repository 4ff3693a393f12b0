//! A method of a standard module, written as a model that `use`s the module.

use luck_lang::{
    Document, Entry, Int, Interval, Model, Scalar, Setup, Source, Type, Value, Variable, standard_modules,
};

use super::Logged;
use crate::Seeds;
use crate::guess::series::hull;

/// The faces of the dice that games roll.
const USUAL_COUNTS: [i128; 9] = [6, 10, 20, 100, 256, 1000, 10_000, 100_000, 1_000_000];
/// The high bits of a whole draw that may be zero all through a log.
const SPARE_BITS: u32 = 3;

/// Where a log starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    /// Straight after the generator was given a small seed.
    SmallSeed,
    AnyState,
}

/// A variable of a module that the model makes a seed of its own.
#[derive(Clone, Debug)]
struct Unknown {
    /// Its name within the module.
    path: String,
    ty: Type,
    /// Its `///` comment, if it is a seed of the module.
    doc: String,
}

#[derive(Clone, Debug)]
pub(super) struct Method {
    module: &'static str,
    title: String,
    /// The params that differ from the module's own, as bindings.
    params: Vec<String>,
    seeds: Vec<Unknown>,
    state: Vec<Unknown>,
    /// Its arguments, as constants.
    constants: Vec<String>,
    output: Type,
    value: String,
}

/// The two likeliest bounds that some values were drawn between.
fn ranges(values: &[Int]) -> Vec<Interval> {
    let seen = hull(values);
    let from = |lo: Int| {
        let ranges = USUAL_COUNTS.into_iter().map(|count| Interval::new(lo, lo + count - 1));
        ranges.into_iter().find(|range| range.covers(seen))
    };
    // A long log shows both ends.
    let shown = (seen.count() <= values.len() as i128).then_some(seen);
    let mut ranges = Vec::from_iter(shown);
    if seen.count() * 8 > values.len() as i128 {
        ranges.extend([Int::ONE, Int::ZERO].into_iter().filter_map(from).filter(|&range| Some(range) != shown));
    }
    ranges.truncate(2);
    ranges
}

impl Method {
    /// Those whose results are like the values of a log.
    pub fn all_for(log: Logged) -> Vec<Self> {
        let mut methods = Vec::new();
        for (module, text) in standard_modules() {
            let Ok(document) = Document::parse(Source::new(module, text)) else { continue };
            for variant in [None].into_iter().chain(document.variants().into_iter().map(|variant| Some(variant.name))) {
                for event in document.events() {
                    methods.extend(
                        Self::of_event(module, &document, variant.as_deref(), &event, log).into_iter().flatten(),
                    );
                }
            }
        }
        methods
    }

    /// One for each choice of the event's arguments. It emits the output of its own name.
    fn of_event(
        module: &'static str,
        document: &Document,
        variant: Option<&str>,
        event: &Entry,
        log: Logged,
    ) -> Option<Vec<Self>> {
        let (arguments, value) = document.emitted_value(&event.name, module)?;
        let setup = Setup { variant: variant.map(str::to_owned), output: Some(event.name.clone()), params: Vec::new() };
        let model = document.check(&setup).ok()?;
        let scalar = model.output.scalar()?;
        let bounds = match (log, &arguments[..]) {
            (Logged::Fractions { .. }, []) if matches!(scalar, Scalar::Float(_)) => vec![Vec::new()],
            (Logged::Integers(values), _) if !matches!(scalar, Scalar::Float(_)) => {
                let values = Vec::from_iter(values.iter().flatten().copied());
                let seen = hull(&values);
                let is_whole = scalar.range().covers(seen) && seen.width() + SPARE_BITS >= scalar.range().width();
                match arguments.len() {
                    0 if is_whole => vec![Vec::new()],
                    2 => ranges(&values).into_iter().map(|range| vec![range.lo, range.hi]).collect(),
                    _ => return None,
                }
            }
            _ => return None,
        };

        let usual = document.check(&Setup::default()).ok()?;
        let changed = model.params.iter().zip(&usual.params).filter(|(param, usual)| param.value != usual.value);
        let params = Vec::from_iter(changed.map(|(param, _)| match &param.value {
            Value::Member(member) => format!("{} = {module}.{member};", param.name),
            value => format!("{} = {value};", param.name),
        }));
        let variables = model.variables().into_iter().map(|Variable { name, ty, .. }| {
            let doc = model.seeds.iter().find(|seed| seed.name == name).map(|seed| seed.doc.clone());
            Unknown { path: name, ty, doc: doc.unwrap_or_default() }
        });
        let (seeds, state): (Vec<_>, Vec<_>) =
            variables.partition(|variable| model.seeds.iter().any(|seed| seed.name == variable.path));
        // A module with no state has its seeds for one. A `key` that is only handed on is none.
        let state = if state.is_empty() { seeds.clone() } else { state };
        let state = Vec::from_iter(
            state
                .into_iter()
                .filter(|variable| seeds.iter().all(|seed| !variable.path.ends_with(&format!(".{}", seed.path)))),
        );
        let version = variant.map(|variant| format!(" ({variant})")).unwrap_or_default();
        let method = |bounds: Vec<Int>| {
            let given = Vec::from_iter(arguments.iter().zip(bounds).map(|(name, bound)| format!("{name} = {bound}")));
            let with = if given.is_empty() { String::new() } else { format!(" with {}", given.join(" and ")) };
            let mut about = event.doc.trim_end_matches('.').to_owned();
            about.get_mut(..1).unwrap_or_default().make_ascii_lowercase();
            Self {
                module,
                title: format!("{}{version}: {about}{with}", document.title()),
                params: params.clone(),
                seeds: seeds.clone(),
                state: state.clone(),
                constants: given.iter().map(|given| format!("const {given};\n")).collect(),
                output: model.output.clone(),
                value: value.clone(),
            }
        };
        Some(bounds.into_iter().map(method).collect())
    }

    fn unknowns(&self, start: Start) -> &[Unknown] {
        if start == Start::SmallSeed { &self.seeds } else { &self.state }
    }

    /// It has none for a seed that is no single number.
    pub fn model(&self, start: Start) -> Option<Model> {
        let is_searchable = match start {
            Start::SmallSeed => matches!(&self.seeds[..], [seed] if seed.ty.scalar().is_some()),
            // Solving forks at each draw that may be rejected, which takes too long for so many methods.
            Start::AnyState => self.constants.is_empty(),
        };
        let text = is_searchable.then(|| self.text(start, None))?;
        Document::parse(Source::new(self.module, text)).ok()?.check(&Setup::default()).ok()
    }

    pub fn title(&self, start: Start, seeds: &Seeds) -> String {
        match start {
            Start::SmallSeed => format!("{}, from the seed {}", self.title, seeds.0[0][0]),
            Start::AnyState => self.title.clone(),
        }
    }

    fn text(&self, start: Start, seeds: Option<&Seeds>) -> String {
        let mut bindings = self.params.clone();
        let mut declared = String::new();
        for (place, Unknown { path, ty, doc }) in self.unknowns(start).iter().enumerate() {
            let name = path.rsplit('.').next().unwrap_or(path);
            let value = seeds.map(|seeds| format!(" = {}", ty.value(&seeds.0[place]))).unwrap_or_default();
            bindings.push(format!("{path} = {name};"));
            declared.extend(doc.lines().map(|line| format!("/// {line}\n")));
            declared += &format!("seed {name}: {ty}{value};\n");
        }
        format!(
            "use {} {{ {} }}\n\noutput {};\n\n{}{declared}\nevent draw {{ emit {}; }}\n",
            self.module,
            bindings.join(" "),
            self.output,
            self.constants.concat(),
            self.value
        )
    }

    /// The model that gives a log from its first value on.
    pub fn text_with_log(&self, start: Start, seeds: &Seeds, assumptions: &[String], log: &[String]) -> String {
        let assumed = String::from_iter(assumptions.iter().map(|text| format!("assume \"{text}\";\n")));
        format!(
            "game \"{}\";\n\n{assumed}\n{}\ntest \"the log\" {{\n    expect \"{}\";\n}}\n",
            self.title(start, seeds).replace('`', ""),
            self.text(start, Some(seeds)),
            log.join(" ")
        )
    }
}
