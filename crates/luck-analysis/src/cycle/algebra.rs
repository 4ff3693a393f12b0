//! The survey of a linear machine, from the cycle structure of its map and without walking.
//!
//! The state is a direct product of parts, each affine modulo some number or over GF(2). If the seeds cover the states
//! of each part evenly, but for a few, then its loops can be counted as a whole. Otherwise the seeds are placed one at
//! a time.

use dashu_int::{IBig, UBig};
use indexmap::IndexSet;
use luck_engine::Monitor;
use luck_lang::{Int, Interval};

use super::machines::Machines;
use super::{Loop, Shortfall, Survey};
use crate::Seeds;
use crate::game::Abort;
use crate::game::linear_step::LinearStep;
use crate::game::packing::Slot;
use crate::game::seeds::Domains;
use crate::game::space::live_masks;
use crate::game::symbolic::{Forms, Part};
use crate::math::integers::{bit_length, bounded, gather, gcd, lcm, unsigned};
use crate::math::linear::{Map, Periods};
use crate::math::splitmix::SplitMix64;
use crate::tuning::cycle::{MAX_PLACED_SEEDS, SAMPLE_SEEDS};

/// The most seeds by which a range may differ from covering the states a whole number of times.
const MAX_ODD_SEEDS: i128 = 64;
/// The most classes of loops in a product of parts.
const MAX_LOOP_CLASSES: usize = 1 << 14;

/// Loops that have the same length, and the same number of seeds each.
#[derive(Clone, Debug)]
struct LoopClass {
    length: UBig,
    loops: UBig,
    seeds: UBig,
    /// Whether the seeds are spread evenly round each.
    is_even: bool,
}

/// The loops and lead-ins of some parts, with the seeds that have each.
#[derive(Debug)]
struct CycleStructure {
    classes: Vec<LoopClass>,
    /// Cumulative: for each lead-in, the seeds that have it or a shorter one.
    seeds_by_lead_in: Vec<UBig>,
}

/// The survey of every seed, or else of a sample, which has a shortfall.
pub(super) fn survey(machines: &Machines, linear_step: &LinearStep, domains: &Domains) -> Result<Survey, Abort> {
    let mut survey = match structure(machines, linear_step, domains) {
        Some(structure) => with_examples(machines, linear_step, domains, structure)?,
        None if domains.count() <= MAX_PLACED_SEEDS.into() => place_each(machines, linear_step, domains.all())?,
        None => {
            let mut rng = SplitMix64(0);
            let sample: IndexSet<_> = (0..SAMPLE_SEEDS).map(|_| domains.pick(|range| rng.draw(range))).collect();
            Survey { shortfall: Some(Shortfall::Seeds), ..place_each(machines, linear_step, sample)? }
        }
    };
    survey.sort();
    let never_fails = machines.no_seed_fails(linear_step, domains)?;
    let shortfall = survey.shortfall.take().or((!never_fails).then_some(Shortfall::MayFail));
    Ok(Survey { is_algebra: true, shortfall, ..survey })
}

fn start(machines: &Machines, seeds: &Seeds) -> Result<Option<Vec<Int>>, Abort> {
    machines.live.start(machines.question.model, seeds, &machines.resources.monitor)
}

/// Finds the loop and the lead-in of each seed in turn.
fn place_each(
    machines: &Machines,
    linear_step: &LinearStep,
    seeds: impl IntoIterator<Item = Seeds>,
) -> Result<Survey, Abort> {
    let mut survey = Survey::default();
    let mut entries = Vec::<Vec<Int>>::new();
    let unique = unique_lengths(linear_step);
    'seeds: for seeds in seeds {
        let state = match start(machines, &seeds) {
            Ok(Some(state)) => state,
            Ok(None) => {
                survey.followed += UBig::ONE;
                survey.ends.seeds += UBig::ONE;
                continue;
            }
            Err(abort) => {
                survey.shortfall = Some(Shortfall::of(abort)?);
                break;
            }
        };
        let rho = linear_step.rho(&state);
        let entry = linear_step.jump(&state, &rho.lead_in.into());
        let mut home = None;
        for (number, known) in survey.loops.iter().enumerate().filter(|(_, known)| known.length == rho.length) {
            let distance = || linear_step.distance(&entries[number], &entry, &machines.resources.monitor);
            let is_home =
                if unique.contains(&known.length) { Ok(true) } else { distance().map(|steps| steps.is_some()) };
            let Ok(is_home) = is_home else {
                survey.shortfall = Some(Shortfall::Work);
                break 'seeds;
            };
            if is_home {
                home = Some(number);
                break;
            }
        }
        survey.followed += UBig::ONE;
        if home.is_none() {
            survey.loops.push(Loop { length: rho.length, example: Some(seeds.clone()), ..Loop::default() });
            entries.push(entry);
        }
        survey.loops[home.unwrap_or(entries.len() - 1)].seeds += UBig::ONE;
        if survey.lead_ins.last_key_value().is_none_or(|(&longest, _)| longest < rho.lead_in) {
            survey.slowest = Some(seeds);
        }
        *survey.lead_ins.entry(rho.lead_in).or_default() += UBig::ONE;
    }
    Ok(Survey { count: survey.loops.len().into(), ..survey })
}

/// The lengths that only one loop of all the states has.
fn unique_lengths(linear_step: &LinearStep) -> Vec<UBig> {
    let CycleStructure { classes, .. } =
        every_state(linear_step).unwrap_or(CycleStructure { classes: Vec::new(), seeds_by_lead_in: Vec::new() });
    let is_lone = |class: &&LoopClass| {
        classes.iter().filter(|other| other.length == class.length).map(|other| &other.loops).sum::<UBig>().is_one()
    };
    classes.iter().filter(|class| class.loops.is_one()).filter(is_lone).map(|class| class.length.clone()).collect()
}

/// The structure if there were one seed for each state.
fn every_state(linear_step: &LinearStep) -> Option<CycleStructure> {
    let each =
        linear_step.parts.iter().map(|(_, periods)| CycleStructure::of(periods, &UBig::ONE, &[], &Monitor::default()));
    each.into_iter().try_fold(CycleStructure::of_idle_seeds(UBig::ONE), |all, part| all.product(&part?))
}

/// Lists the loops, and finds what examples are at hand.
fn with_examples(
    machines: &Machines,
    linear_step: &LinearStep,
    domains: &Domains,
    mut structure: CycleStructure,
) -> Result<Survey, Abort> {
    let mut survey = Survey { followed: domains.count(), ..Survey::default() };
    for (seeds, lead_in) in structure.seeds_by_lead_in.iter().zip(0..) {
        let seeds = seeds - survey.lead_ins.values().sum::<UBig>();
        if !seeds.is_zero() {
            survey.lead_ins.insert(lead_in, seeds);
        }
    }
    // A linear map shows its longest lead-in on the least seed, or on one a bit away from it.
    let least = domains.least();
    let mut probes = Vec::new();
    let cells = domains
        .0
        .iter()
        .enumerate()
        .flat_map(|(seed, cells)| cells.iter().enumerate().map(move |(cell, range)| (seed, cell, range)));
    let near = cells.flat_map(|(seed, cell, range)| {
        let values = (0..bit_length(range.count())).flat_map(|bit| [Int::ONE << bit, range.lo + (Int::ONE << bit)]);
        values.filter(|&value| range.contains(value)).map(move |value| (seed, cell, value))
    });
    let moved = near.take(MAX_PLACED_SEEDS as usize).map(|(seed, cell, value)| {
        let mut seeds = least.clone();
        seeds.0[seed][cell] = value;
        seeds
    });
    for seeds in std::iter::once(least.clone()).chain(moved) {
        if let Some(state) = start(machines, &seeds)? {
            probes.push((seeds, linear_step.rho(&state)));
        }
    }
    probes.sort_by(|a, b| a.0.cmp(&b.0));
    let longest = survey.lead_ins.last_key_value().map(|(&lead_in, _)| lead_in);
    survey.slowest = probes.iter().find(|(_, rho)| Some(rho.lead_in) == longest).map(|(seeds, _)| seeds.clone());

    structure.classes.sort_by(|a, b| (&b.length, &b.seeds).cmp(&(&a.length, &a.seeds)));
    for alike in structure.classes.chunk_by(|a, b| a.length == b.length) {
        let is_uniform = alike.iter().all(|class| class.seeds == alike[0].seeds);
        let probe = probes.iter().find(|(_, rho)| rho.length == alike[0].length && is_uniform);
        let mut example = probe.map(|(seeds, _)| seeds.clone());
        for LoopClass { length, loops, seeds, .. } in alike {
            let room = machines.question.limit.saturating_sub(survey.loops.len());
            let listed =
                |_| Loop { length: length.clone(), seeds: seeds.clone(), example: example.take(), ..Loop::default() };
            survey.loops.extend((0..loops.try_into().unwrap_or(usize::MAX).min(room)).map(listed));
            survey.count += loops;
        }
    }
    Ok(survey)
}

/// The structure of all seeds, if they cover the states of each part evenly enough.
fn structure(machines: &Machines, linear_step: &LinearStep, domains: &Domains) -> Option<CycleStructure> {
    let machine = &machines.live;
    let monitor = &machines.resources.monitor;
    let has_bank = machine.game.inputs.iter().any(|input| matches!(input.cells, luck_lang::ir::Array::Bank(_)));
    let ranges: Vec<_> = domains.0.iter().flatten().copied().collect();
    let declared = Domains::declared(machines.question.model).0.into_iter().flatten();
    let inputs: Vec<_> =
        declared.zip(live_masks(&machine.game).concat()).map(|(range, mask)| Slot::new(range, mask)).collect();
    let forms = Forms::of(&machine.opening(), &inputs).filter(|forms| !has_bank && !forms.may_fail)?;
    if let Some(structure) = of_one_loop(machines, linear_step, domains) {
        return Some(structure);
    }

    // The affine parts come first, and the binary one takes all the inputs that they leave.
    let mut unused: Vec<_> = (0..inputs.len()).collect();
    let mut all = CycleStructure::of_idle_seeds(UBig::ONE);
    for (part, periods) in &linear_step.parts {
        let (sources, opening) = match part.map {
            Map::Affine { ref modulus, .. } => {
                let output = part.slots[0].0;
                let (source, opening) = forms.affine(output, machine.packing.slots[output], Some(modulus))?;
                (Vec::from_iter(source), opening)
            }
            Map::Binary { .. } => {
                let live: Vec<_> =
                    unused.iter().map(|&input| (input, inputs[input].mask)).filter(|(_, mask)| *mask != 0).collect();
                match forms.binary(&part.slots, &[]) {
                    Some(constant) => (Vec::new(), constant),
                    None => (live.iter().map(|&(input, _)| input).collect(), forms.binary(&part.slots, &live)?),
                }
            }
        };
        let is_onto = opening.size() == part.map.size() && opening.images() == opening.size();
        if !sources.iter().all(|source| unused.contains(source)) || !sources.is_empty() && !is_onto {
            return None;
        }
        unused.retain(|input| !sources.contains(input));
        let seeding = Seeding { part, periods, opening, inputs: &inputs, monitor };
        let mut factor = seeding.structure(&sources, &ranges)?;
        // A seed that is not yet a remainder is on no loop.
        if let Some(remainders) = overhang(machines, part) {
            let [input] = sources[..] else { return None };
            if !forms.is_copy(part.slots[0].0) {
                return None;
            }
            let counts = &mut factor.seeds_by_lead_in;
            counts.resize(counts.len().max(2), counts[0].clone());
            counts[0] = match ranges[input].meet(remainders) {
                Some(range) => seeding.of_range(input, range)?.seeds_by_lead_in[0].clone(),
                None => UBig::ZERO,
            };
        }
        all = all.product(&factor)?;
    }
    all.product(&CycleStructure::of_idle_seeds(
        unused.into_iter().map(|input| unsigned(ranges[input].count())).product(),
    ))
}

/// The structure if all states lie on one loop, so that it does not matter which of them the seeds give.
fn of_one_loop(machines: &Machines, linear_step: &LinearStep, domains: &Domains) -> Option<CycleStructure> {
    let all = every_state(linear_step)?;
    let [only] = &all.classes[..] else { return None };
    let has_overhang = linear_step.parts.iter().any(|(part, _)| overhang(machines, part).is_some());
    if all.seeds_by_lead_in.len() != 1 || !only.loops.is_one() || has_overhang {
        return None;
    }
    let seeds = domains.count();
    Some(CycleStructure {
        seeds_by_lead_in: vec![seeds.clone()],
        classes: vec![LoopClass { seeds, is_even: false, ..only.clone() }],
    })
}

/// How the seeds give one part its first state.
struct Seeding<'a> {
    part: &'a Part,
    periods: &'a Periods,
    /// The map from the seeds to that state. It is constant or onto.
    opening: Map,
    inputs: &'a [Slot],
    monitor: &'a Monitor,
}

impl Seeding<'_> {
    /// The structure of the part, if the inputs `sources` seed it. `ranges` has the values of every input.
    fn structure(&self, sources: &[usize], ranges: &[Interval]) -> Option<CycleStructure> {
        match *sources {
            [] => CycleStructure::of(self.periods, &UBig::ZERO, &[(self.opening.apply(Int::ZERO), 1)], self.monitor),
            [input] => self.of_range(input, ranges[input]),
            _ if sources.iter().any(|&input| ranges[input].count() % self.period(input) != 0) => None,
            _ => {
                let seeds: UBig = sources.iter().map(|&input| unsigned(ranges[input].count())).product();
                CycleStructure::of(self.periods, &(seeds / self.part.map.size()), &[], self.monitor)
            }
        }
    }

    fn is_affine(&self) -> bool {
        matches!(self.part.map, Map::Affine { .. })
    }

    /// The values of an input after which it gives the same states again.
    fn period(&self, input: usize) -> Int {
        if self.is_affine() { bounded(&self.part.map.size()) } else { Int::ONE << bit_length(self.inputs[input].mask) }
    }

    /// Takes a range of one input as whole periods, with a few odd values too many or too few.
    fn of_range(&self, input: usize, range: Interval) -> Option<CycleStructure> {
        let period = self.period(input);
        let whole = range.count() / period;
        let rest = range.count() % period;
        let (whole, odd, sign) = if rest <= MAX_ODD_SEEDS {
            (whole, Interval::new(range.hi - rest + 1, range.hi), 1)
        } else if period - rest <= MAX_ODD_SEEDS {
            (whole + 1, Interval::new(range.hi + 1, range.hi + period - rest), -1)
        } else {
            return None;
        };
        let reduced = |value: Int| {
            if self.is_affine() { value.rem_euclid(period) } else { gather(value, self.inputs[input].mask) }
        };
        let odd: Vec<_> = odd.values().map(|value| (self.opening.apply(reduced(value)), sign)).collect();
        CycleStructure::of(self.periods, &(unsigned(whole * period) / self.part.map.size()), &odd, self.monitor)
    }
}

/// The remainders of an affine part whose slot can also hold more than those.
fn overhang(machines: &Machines, part: &Part) -> Option<Interval> {
    let slot = machines.live.packing.slots[part.slots[0].0];
    let size = bounded(&part.map.size());
    (matches!(part.map, Map::Affine { .. }) && slot.range.hi.min(slot.mask) >= size).then(|| Interval::new(0, size - 1))
}

impl CycleStructure {
    /// The structure of `seeds` seeds that make no difference: one fixed point.
    fn of_idle_seeds(seeds: UBig) -> Self {
        Self {
            seeds_by_lead_in: vec![seeds.clone()],
            classes: vec![LoopClass { length: UBig::ONE, loops: UBig::ONE, seeds, is_even: true }],
        }
    }

    /// For `each` seeds in every state, and one more or less in a few `odd` ones.
    fn of(periods: &Periods, each: &UBig, odd: &[(Int, i8)], monitor: &Monitor) -> Option<Self> {
        let lead_ins = periods.lead_ins();
        let mut loops = periods.loops().or(each.is_zero().then(Default::default))?;
        let seeds = |length: &UBig| each * length * periods.map.size() / &lead_ins[0];
        let mut counts: Vec<_> = lead_ins.iter().map(|states| IBig::from(states * each)).collect();
        // The loops that odd seeds fall into: a state of each, its length and its seeds.
        let mut uneven = Vec::<(Int, UBig, IBig)>::new();
        for &(state, sign) in odd {
            let (entry, lead_in) = periods.entry(state);
            let length = periods.rho(state).length;
            counts[lead_in as usize] += sign;
            let is_lone = loops.get(&length).is_some_and(UBig::is_one);
            let mut home = None;
            for (number, (other, ..)) in uneven.iter().enumerate().filter(|(_, other)| other.1 == length) {
                if home.is_none() && (is_lone || periods.distance(*other, entry, monitor).ok()?.is_some()) {
                    home = Some(number);
                }
            }
            if home.is_none() {
                uneven.push((entry, length.clone(), seeds(&length).into()));
            }
            let home = home.unwrap_or(uneven.len() - 1);
            uneven[home].2 += sign;
        }
        let mut classes = Vec::new();
        for (_, length, seeds) in uneven {
            loops.entry(length.clone()).and_modify(|loops| *loops -= UBig::ONE);
            classes.push(LoopClass {
                is_even: length.is_one(),
                length,
                loops: UBig::ONE,
                seeds: seeds.try_into().ok()?,
            });
        }
        classes.extend(loops.into_iter().map(|(length, loops)| LoopClass {
            seeds: seeds(&length),
            length,
            loops,
            is_even: true,
        }));
        classes.retain(|class| !class.seeds.is_zero() && !class.loops.is_zero());
        let seeds_by_lead_in = counts.into_iter().scan(IBig::ZERO, |sum, count| {
            *sum += count;
            sum.clone().try_into().ok()
        });
        Some(Self { classes, seeds_by_lead_in: seeds_by_lead_in.collect() })
    }

    /// The direct product. Loops of lengths a and b make gcd(a, b) loops of length lcm(a, b), and those share the seeds
    /// equally if either loop has its seeds spread evenly. The lead-in is the longer of the two.
    fn product(&self, other: &Self) -> Option<Self> {
        let pair = |a: &LoopClass, b: &LoopClass| {
            let common = gcd(&a.length, &b.length);
            (a.is_even || b.is_even || common.is_one()).then(|| LoopClass {
                length: lcm(&a.length, &b.length),
                loops: &a.loops * &b.loops * &common,
                seeds: &a.seeds * &b.seeds / &common,
                is_even: a.is_even && b.is_even,
            })
        };
        if self.classes.len() * other.classes.len() > MAX_LOOP_CLASSES {
            return None;
        }
        let pairs = self.classes.iter().flat_map(|a| other.classes.iter().map(move |b| pair(a, b)));
        let classes = pairs.collect::<Option<_>>()?;
        let at = |factor: &Self, lead_in: usize| {
            factor.seeds_by_lead_in[lead_in.min(factor.seeds_by_lead_in.len() - 1)].clone()
        };
        let seeds_by_lead_in = (0..self.seeds_by_lead_in.len().max(other.seeds_by_lead_in.len()))
            .map(|lead_in| at(self, lead_in) * at(other, lead_in));
        Some(Self { classes, seeds_by_lead_in: seeds_by_lead_in.collect() })
    }
}
