//! A model before and after checking.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::check::{self, Scope};
use crate::ir::{Array, Builder};
use crate::syntax::{Parser, ast};
use crate::{Console, RomTable, Routine, hir, with_deep_stack};
use crate::{Diagnostic, Diagnostics, Gap, Int, Interval, Location, Play, PlayText, Scalar, Source, Type, Value};

/// A model that has been parsed. It can be checked many times, with different params.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) source: Arc<Source>,
    pub(crate) file: Arc<ast::File>,
}

/// The choice of params.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// The variant to start from.
    pub variant: Option<String>,
    /// Params to set after that: each name with the text of its value.
    pub params: Vec<(String, Arc<Source>)>,
}

/// Something that a user can pick by name: a variant, an event or an action.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its name.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
}

/// A param and the value that it was given.
#[derive(Clone, Debug)]
pub struct Param {
    /// Its name.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
    /// Its type.
    pub ty: Type,
    /// Its value.
    pub value: Value,
}

/// State whose first value is unknown.
#[derive(Clone, Debug)]
pub struct Seed {
    /// Its name.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
    /// Its type: a scalar or an array.
    pub ty: Type,
    /// The type of each of its cells.
    pub cell: Scalar,
    /// The first values that each cell may have.
    pub domain: Interval,
    /// The cells at power-on.
    pub power_on: Option<Vec<Int>>,
    /// Its place in [`Model::variables`].
    pub variable: usize,
}

/// A seed or a state variable.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Where each of its columns is, in every program of the model.
    pub columns: Vec<Array>,
}

/// The cells of some variables, by their place in [`Model::variables`].
pub type Values = BTreeMap<usize, Vec<Int>>;

/// A `test`, ready to replay.
#[derive(Debug)]
pub struct Test {
    /// Its name.
    pub name: String,
    /// Where its name stands.
    pub location: Location,
    /// The model with the test's variant and params.
    pub model: Model,
    /// Its seeds, gaps and events.
    pub play: Play,
    /// What each read of hardware noise gives, in turn.
    pub noise: Vec<Int>,
    /// The outputs that come before those it expects.
    pub skipped: usize,
    /// The outputs, written as a recording.
    pub expect: Location,
}

/// A checked model with its params fixed.
#[derive(Debug)]
pub struct Model {
    /// What `emit` yields. It is [`Type::Unit`] if the model declares no output.
    pub output: Type,
    /// The params, as declared.
    pub params: Vec<Param>,
    /// The seeds, as declared.
    pub seeds: Vec<Seed>,
    /// The ticks in a second.
    pub rate: Option<f64>,
    /// The params that a ROM can fill.
    pub roms: Vec<RomTable>,
    /// The machine that the game runs on.
    pub console: Option<Console>,
    /// The machine code that stands for some of its events.
    pub routines: Vec<Routine>,
    pub(crate) document: Document,
    pub(crate) scope: Scope,
    pub(crate) gap: Gap,
    pub(crate) worths: Vec<Int>,
    pub(crate) functions: Vec<hir::Function>,
    /// What gives each state variable its first value, each after those that it uses.
    pub(crate) initialisers: Vec<hir::Function>,
}

impl Document {
    /// Parses a model.
    pub fn parse(source: Arc<Source>) -> Result<Self, Diagnostics> {
        let file = with_deep_stack(|| Parser::parse(&source, Parser::file))?;
        Ok(Self { source, file: Arc::new(file) })
    }

    /// Checks the model for one choice of params.
    pub fn check(&self, setup: &Setup) -> Result<Model, Diagnostics> {
        with_deep_stack(|| check::model(self, setup))
    }

    /// Prepares each test in turn. A test is about its own variant and params, whatever the user chose.
    pub fn tests(&self) -> impl ExactSizeIterator<Item = Result<Test, Diagnostics>> {
        self.file.tests.iter().map(|test| with_deep_stack(|| check::test(self, test)))
    }

    /// The text.
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// The `game` title, or else the name of the text.
    pub fn title(&self) -> &str {
        self.file.title.as_ref().unwrap_or(&self.source.name)
    }

    /// The `///` comment on the title.
    pub fn doc(&self) -> &str {
        &self.file.doc
    }

    /// The variants, as declared.
    pub fn variants(&self) -> Vec<Entry> {
        let entry = |variant: &ast::Variant| Entry { name: variant.name.text.clone(), doc: variant.doc.clone() };
        self.file.variants.iter().map(entry).collect()
    }

    /// Whether a variant is declared as a `cheat variant`.
    pub fn is_cheat(&self, variant: &str) -> bool {
        self.file.variants.iter().any(|declared| declared.is_cheat && declared.name.text == variant)
    }

    /// The events, as declared. The first is the default.
    pub fn events(&self) -> Vec<Entry> {
        self.entries(ast::FunctionKind::Event)
    }

    /// The actions, as declared.
    pub fn actions(&self) -> Vec<Entry> {
        self.entries(ast::FunctionKind::Action)
    }

    /// The `random fn`s, as declared.
    pub fn generators(&self) -> Vec<Entry> {
        self.entries(ast::FunctionKind::Random)
    }

    /// Those that have a body.
    pub fn generators_with_bodies(&self) -> Vec<Entry> {
        let functions = self.file.functions.iter().filter(|function| function.kind == ast::FunctionKind::Random);
        functions.zip(self.generators()).filter_map(|(function, entry)| function.body.as_ref().map(|_| entry)).collect()
    }

    /// Whether a function is a `random fn` with a body that no `assume` calls a stand-in.
    pub(crate) fn is_real_generator(&self, function: &ast::Function) -> bool {
        let mut stand_ins = self.file.assumptions.iter().flat_map(|assumption| &assumption.about);
        function.kind == ast::FunctionKind::Random
            && function.body.is_some()
            && stand_ins.all(|name| name.text != function.name.text)
    }

    fn entries(&self, kind: ast::FunctionKind) -> Vec<Entry> {
        let functions = self.file.functions.iter().filter(|function| function.kind == kind);
        functions.map(|function| Entry { name: function.name.text.clone(), doc: function.doc.clone() }).collect()
    }

    /// The index of the first function of a kind, such as the `tick`.
    pub(crate) fn first(&self, kind: ast::FunctionKind) -> Option<usize> {
        self.file.functions.iter().position(|function| function.kind == kind)
    }
}

impl Model {
    /// The text that it came from.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Reads a choice of seeds, gaps and events in this model's terms.
    pub fn play(&self, text: &PlayText) -> Result<Play, Diagnostics> {
        with_deep_stack(|| check::play(self, text, None))
    }

    /// The same for a routine. Unless events are chosen, it plays its own, with any arguments.
    pub fn play_for(&self, routine: &Routine, text: &PlayText) -> Result<Play, Diagnostics> {
        with_deep_stack(|| check::play(self, text, Some(routine.function)))
    }

    /// The gap that it declares, if it has a `tick`.
    pub fn usual_gap(&self) -> Option<Gap> {
        self.document.first(ast::FunctionKind::Tick).map(|_| self.gap)
    }

    /// The seeds and the state.
    pub fn variables(&self) -> Vec<Variable> {
        // They are the first registers of a program.
        let mut code = Builder::default();
        let place = |hir::Variable { name, ty, .. }: &hir::Variable| {
            let columns = ty.columns().into_iter().map(|(cell, count)| code.array(cell.range(), count, None)).collect();
            Variable { name: name.clone(), ty: ty.clone(), columns }
        };
        self.scope.variables.iter().map(place).collect()
    }

    /// Reads `NAME=VALUE` for some variables. The name may be left out if it is that of `only`.
    pub fn values(&self, texts: &[Arc<Source>], only: Option<usize>) -> Result<Values, Diagnostics> {
        with_deep_stack(|| check::state(self, texts, only))
    }

    /// What an output adds to a total. Records and bools have no worth.
    pub fn worth(&self, output: &[Int]) -> Option<Int> {
        match self.output.scalar()? {
            Scalar::Enum(_) => self.worths.get(output[0].as_usize()).copied(),
            Scalar::Sized { .. } | Scalar::Range(_) => Some(output[0]),
            Scalar::Bool | Scalar::Float(_) => None,
        }
    }

    /// Refuses a model that has nothing to deal, for the questions that are about outputs.
    pub fn require_output(&self) -> Result<(), Diagnostic> {
        if self.output != Type::Unit {
            return Ok(());
        }
        let error = Diagnostic::new(format!("{} declares no output", self.document.source.name));
        Err(error.help("add a line such as `output u8;`, and `emit` values in an event"))
    }
}
