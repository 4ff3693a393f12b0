//! A model's `console`: the addresses of its state, and the buttons of its steps.

use std::ops::Range;
use std::sync::Arc;

use super::{Checker, Expect, Frame, check_all};
use crate::hir::{Expr, Kind};
use crate::syntax::Parser;
use crate::syntax::ast::{self, Choice, ExprKind, FunctionKind, Name};
use crate::syntax::console as written;
use crate::{
    Buttons, Console, Diagnostics, Int, Interval, Model, OutputWatch, Press, Scalar, Source, System, Type, message,
};
use crate::{Watch, limits};

/// The presses of each step, with its arguments filled in.
pub(crate) fn presses(model: &Model, steps: &[(&str, bool)]) -> Result<Vec<Vec<Press>>, Diagnostics> {
    let mut checker = Checker::new(&model.document, model.scope.clone());
    let (Some(written), Some(console)) = (&checker.file.console, &model.console) else {
        return Ok(vec![Vec::new(); steps.len()]);
    };
    let presses = check_all(steps, |&(text, is_action)| {
        let name = text.split('(').next().unwrap_or_default().trim();
        let names = if is_action { &checker.scope.action_names } else { &checker.scope.function_names };
        let lines: Vec<_> = written.presses.iter().filter(|line| line.step.text == name).collect();
        let mut frame = Frame::default();
        if let Some(&function) = names.get(name).filter(|_| !lines.is_empty()) {
            let arguments = checker.flag(&Source::new("the route", text), Parser::expression, |checker, step| {
                let arguments = if let ExprKind::Call(_, arguments) = &step.kind { &arguments[..] } else { &[] };
                check_all(checker.arguments(function, arguments, step.span)?.0, |value| checker.require_constant(value))
            })?;
            let names = checker.file.functions[function].params.iter().map(|(name, _)| name.text.clone());
            frame.given = names.zip(arguments).collect();
        }
        let reported = checker.errors.len();
        let presses = checker.in_frame(checker.model_source, frame, |checker| {
            check_all(lines, |line| {
                let frames = if line.is_held { None } else { Some(checker.frames(line.at.as_ref())?) };
                Some(Press { buttons: checker.buttons(line, console.system)?, frames })
            })
        });
        for error in &mut checker.errors[reported..] {
            error.note = Some(message!("in the step `{text}`"));
        }
        presses
    });
    Diagnostics::or(checker.errors, presses)
}

fn reads_state(value: &Expr) -> Option<&Expr> {
    if matches!(value.kind, Kind::Global(_)) { Some(value) } else { value.children().into_iter().find_map(reads_state) }
}

impl Checker<'_> {
    pub(super) fn console(&mut self, written: &written::Console) -> Option<Console> {
        let Name { text, span } = &written.system;
        let Some(system) = System::ALL.into_iter().find(|system| system.name().eq_ignore_ascii_case(text)) else {
            let error = self.error(*span, format!("there is no console `{text}`"));
            let names = System::ALL.map(System::name).join(", ");
            let error = error.note(format!("the consoles are {names}"));
            return self.fail(error.or_help(crate::did_you_mean(text, System::ALL.map(System::name))));
        };
        let frames = Type::exact(Interval::new(0, limits::FRAMES));
        let begin =
            check_all(&written.begin, |begin| Some(self.constant(begin, Expect::Exactly(&frames))?.number()?.as_u64()));
        if let Some(extra) = written.presses.get(limits::PRESSES) {
            let message = format!("a console has at most {} lines of buttons", limits::PRESSES);
            return self.fail(self.error(extra.step.span, message));
        }
        let presses = check_all(&written.presses, |line| self.check_press(line, system));

        let (outputs, others): (Vec<_>, Vec<_>) = written.rams.iter().partition(|ram| ram.trigger.is_some());
        self.distinct(others.iter().map(|ram| (&ram.name, ())));
        self.distinct(outputs.iter().map(|ram| (&ram.name, ())));
        let mut watches = Vec::new();
        check_all(others, |ram| {
            let ty = self.ram_type(ram)?;
            if watches.len() + ty.cells() > limits::WATCHES {
                let error =
                    self.error(ram.name.span, format!("a console has at most {} numbers in RAM", limits::WATCHES));
                return self.fail(error.help("to watch a part of an array, give this line a shorter type of its own"));
            }
            self.watches(ram, &ty, system).map(|more| watches.extend(more))
        })?;
        let output = check_all(outputs, |ram| self.output_watch(ram, &watches, system))?.pop();
        // It is where the first output lies.
        let output = output.filter(|_| self.shown_output == 0);

        let mut pressed: Vec<_> =
            presses.and(Some(&written.presses))?.iter().map(|line| line.step.text.clone()).collect();
        pressed.sort();
        pressed.dedup();
        Some(Console { system, begin: begin?.pop(), watches, output, pressed })
    }

    fn ram_type(&mut self, ram: &written::Ram) -> Option<Type> {
        if let Some(ty) = &ram.ty {
            return self.ty(ty);
        }
        let Name { text, span } = &ram.name;
        let variables = &self.scope.variables;
        if let Some(variable) = variables.iter().find(|variable| variable.name == *text) {
            return Some(variable.ty.clone());
        }
        if text == "output" {
            let error = self.error(*span, "this does not say when an output is new");
            return self.fail(error.help("add `per count` if `count` counts them, or `on x` if `x` changes with each"));
        }
        let error = self.error(*span, format!("there is no seed or state `{text}`"));
        let error = error.note(format!("what is not in the model needs a type, as in `ram {text}: u8`"));
        self.fail(self.unknown(error, text, variables.iter().map(|variable| &*variable.name)))
    }

    fn watches(&mut self, ram: &written::Ram, ty: &Type, system: System) -> Option<Vec<Watch>> {
        let placement = self.placement(&ram.placement, ty)?;
        let places = placement.places(&ram.name.text, ty);
        for place in &places {
            let first = place.address;
            let last = place.address + place.scalar.bytes() - 1;
            if system.memory().iter().any(|ram| ram.contains(&first) && ram.contains(&last)) {
                continue;
            }
            let ranges = system.memory().iter().map(|ram| format!("{:#X}..{:#X}", ram.start(), ram.end()));
            let message = format!("`{}`, at {first:#X}, is not within the RAM of a {}", place.path, system.name());
            // Emulators also show addresses that count from the start of each memory.
            let within = system.memory().iter().filter(|ram| placement.address <= ram.end() - ram.start());
            let meant =
                within.filter(|ram| *ram.start() > 0xFFFF).map(|ram| format!("{:#X}", ram.start() + placement.address));
            let meant = Vec::from_iter(meant).join(" or ");
            let error = self.error(ram.placement.address.span, message);
            let error = error.note(format!("that is {}", Vec::from_iter(ranges).join(" and ")));
            return self.fail(error.or_help((!meant.is_empty()).then(|| format!("did you mean {meant}?"))));
        }
        Some(places.into_iter().map(|place| Watch { place, is_big: placement.is_big }).collect())
    }

    fn output_watch(&mut self, ram: &written::Ram, others: &[Watch], system: System) -> Option<OutputWatch> {
        let written::Trigger { name, is_counted, via } = ram.trigger.as_ref()?;
        let output = self.outputs.as_ref()?.first().cloned().unwrap_or(Type::Unit);
        let is_flat = match &output {
            Type::Record(record) => record.fields.iter().all(|(_, field)| field.scalar().is_some()),
            _ => true,
        };
        let refusal = if ram.name.text != "output" {
            Some("`on` and `per` are only for `ram output`")
        } else if output == Type::Unit {
            Some("this model declares no output")
        } else if ram.ty.is_some() {
            Some("the output already has its type")
        } else if !is_flat {
            Some("an output with arrays or records within it cannot be read from RAM")
        } else {
            None
        };
        if let Some(refusal) = refusal {
            return self.fail(self.error(ram.name.span, refusal));
        }
        let Some(trigger) = others.iter().position(|watch| watch.place.path == name.text) else {
            let error = self.error(name.span, format!("no `ram` line gives one number called `{}`", name.text));
            let names = others.iter().map(|watch| &*watch.place.path).filter(|path| !path.contains(['[', '.']));
            return self.fail(self.unknown(error, &name.text, names));
        };
        let count = &others[trigger].place.scalar;
        if *is_counted && (!matches!(count, Scalar::Sized { .. } | Scalar::Range(_)) || count.bytes() > 4) {
            return self.fail(
                self.error(name.span, format!("a count is an integer of up to 32 bits, and this is a `{count}`")),
            );
        }
        let (stored, codes) = check_all(via, |via| self.codes(via, &output))?.pop().unzip();
        let watches = self.watches(ram, &stored.unwrap_or(output), system)?;
        Some(OutputWatch { watches, codes, trigger, is_counted: *is_counted })
    }

    /// The type of what is stored for an output, and each of its values.
    fn codes(&mut self, via: &ast::Expr, output: &Type) -> Option<(Type, Vec<Int>)> {
        let table = self.constant(via, Expect::Anything)?;
        let Some(outputs) = output.scalar().map(|scalar| scalar.range().count()).filter(|&count| count <= 1 << 16)
        else {
            return self.fail(self.error(via.span, "`via` is for an output that is one of at most 65,536 values"));
        };
        let stored = match &table.ty {
            Type::Array(stored, length) if stored.integer().is_some() && outputs == *length as i128 => {
                Arc::clone(stored)
            }
            ty => {
                let error = self.error(via.span, format!("expected a table of {outputs} integers, found `{ty}`"));
                return self.fail(error.note("it gives what the game stores for each output, in their order"));
            }
        };
        let codes = table.columns()?.concat();
        let mut sorted = codes.clone();
        sorted.sort();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return self.fail(self.error(via.span, format!("this table has {} for more than one output", pair[0])));
        }
        Some((Type::clone(&stored), codes))
    }

    /// Checks a line against each step of its name, for any arguments.
    fn check_press(&mut self, line: &written::Press, system: System) -> Option<()> {
        let buttons = self.buttons(line, system);
        if line.step.text == "start" && line.is_held {
            return self.fail(self.error(line.step.span, "`start` takes no time, so nothing can be held through it"));
        } else if line.step.text == "start" {
            return self.frames(line.at.as_ref()).and(buttons).map(drop);
        }
        let is_step = |kind| matches!(kind, FunctionKind::Event | FunctionKind::Action);
        let steps = self.file.functions.iter().enumerate().filter(|(_, function)| is_step(function.kind));
        let named: Vec<_> = steps.clone().filter(|(_, step)| step.name.text == line.step.text).collect();
        if named.is_empty() {
            let error = self.error(line.step.span, format!("there is no event or action `{}`", line.step.text));
            return self.fail(self.unknown(error, &line.step.text, steps.map(|(_, step)| &*step.name.text)));
        }
        check_all(named, |(index, step)| {
            if step.params.is_empty() {
                return self.frames(line.at.as_ref()).map(drop);
            }
            let types = self.scope.signatures[index].clone()?.params;
            self.in_frame(self.model_source, Frame::default(), |checker| {
                for ((name, _), ty) in step.params.iter().zip(types) {
                    checker.bind(&name.text, Some(ty), false);
                }
                checker.press_ends(line.at.as_ref()).map(drop)
            })
        })?;
        buttons.map(drop)
    }

    fn buttons(&mut self, line: &written::Press, system: System) -> Option<Buttons> {
        let Name { text, span } = &line.buttons;
        let known = system.buttons();
        let mut buttons = Buttons::NONE;
        for name in text.split('+').map(str::trim) {
            let Some(button) = Buttons::named(name).filter(|button| button.meets(known)) else {
                let names = Vec::from_iter(known.each().map(|(_, name)| name));
                let error = self.error(*span, format!("a {} has no button `{name}`", system.name()));
                let error = error.note(format!("it has {}", names.join(", ")));
                let join = name.contains([' ', ',']).then(|| "join buttons with `+`, as in \"A+Right\"".to_owned());
                return self.fail(error.or_help(join).or_help(crate::did_you_mean(name, names)));
            };
            buttons |= button;
        }
        if line.is_held && buttons.meets(Buttons::SWITCHES) {
            return self.fail(self.error(*span, "this would restart the console on every frame").help("use `press`"));
        }
        Some(buttons)
    }

    /// The first and the last frame of a press, which may depend on the arguments in scope.
    fn press_ends(&mut self, at: Option<&Choice>) -> Option<[Expr; 2]> {
        let ends = match at {
            Some(Choice::Within(range)) => self.ends(range, Expect::Anything)?,
            Some(Choice::One(frame)) => {
                let frame = self.expr(frame, Expect::Anything)?;
                self.require_integer(frame).map(|frame| [frame.clone(), frame])?
            }
            _ => [0, 0].map(|frame| Expr::int(frame, Default::default())),
        };
        if let Some(state) = ends.iter().find_map(reads_state) {
            let error = self.error(state.span, "the frame of a press cannot depend on the state");
            return self.fail(error.note("it may use constants, params and the arguments of its step"));
        }
        Some(ends)
    }

    /// The frames of a press whose step's arguments are known. There may be none.
    fn frames(&mut self, at: Option<&Choice>) -> Option<Range<i64>> {
        let ends = check_all(self.press_ends(at)?, |end| {
            let span = end.span;
            let frame = self.require_constant(end)?.number()?;
            let most = Int::from(limits::FRAMES);
            if !(-most..=most).contains(&frame) {
                return self.fail(self.error(span, format!("a press is at most {most} frames from its step")));
            }
            Some(frame.as_i64())
        })?;
        Some(ends[0]..ends[1] + 1)
    }
}
