//! Races `lucksmith find`, `cycle` and `plan` against the C programs in `baseline.c` and `generators/`. It needs a C compiler.
//!
//! `cargo bench` runs every race, and `cargo bench -- tap ti` some. `docs/performance.md` has the method.

use std::env;
use std::error::Error;
use std::process::Command;
use std::time::Instant;

type Outcome<T> = Result<T, Box<dyn Error>>;

struct Race {
    name: &'static str,
    /// The job of the baseline, and the model.
    job: &'static str,
    model: &'static str,
    /// The first and the last seed of the baseline.
    seeds: [u64; 2],
    /// Whether Lucksmith is given every seed, and has to work out that only those matter.
    is_whole: bool,
    pieces: &'static str,
}

const fn race(
    name: &'static str,
    job: &'static str,
    model: &'static str,
    seeds: [u64; 2],
    pieces: &'static str,
) -> Race {
    Race { name, job, model, seeds, is_whole: false, pieces }
}

const HISTORY: &str = "benches/models/history.luck";
const RACES: [Race; 7] = [
    race("tuned", "history-tuned", HISTORY, [0, (1 << 30) - 1], "TILOSJZLITJOZILSOJTLZSIT"),
    race("plain", "history-plain", HISTORY, [0, (1 << 28) - 1], "TILOSJZLITJOZILSOJTLZSIT"),
    Race { is_whole: true, ..race("tap", "tap", "tetris-tap", [0, (1 << 25) - 1], "TIJOSTZIJSLZIJSLTOZJSLTO") },
    Race { is_whole: true, ..race("ti", "ti", "tetris-ti", [0, (1 << 25) - 1], "JLTIOJSLZIJTOLZSTIOJSTIZOJLSTZ") },
    race("tetrio", "tetrio", "tetrio", [1_650_000_000, 1_800_000_000], "ZLIOJTSITJLOZSSJTOLIZ"),
    race("java", "java", "benches/models/java.luck", [0, (1 << 29) - 1], "TILOSJZLI"),
    race("deck", "deck", "benches/models/deck.luck", [0, (1 << 29) - 1], "TILOSJZLI"),
];

/// A search for the seed of some rolls of a die, against an expert's vector code in `generators/NAME.c`.
struct DiceRace {
    name: &'static str,
    /// The model, and the flags that make it roll from 0 to 5.
    model: &'static [&'static str],
    seed_bits: u32,
}

const PLANTED_SEED: &str = "54321";
const DICE_RACES: [DiceRace; 5] = [
    DiceRace { name: "twister", model: &["mersenne-twister"], seed_bits: 25 },
    DiceRace { name: "dotnet", model: &["dotnet", "--event", "between(0, 5)"], seed_bits: 27 },
    DiceRace { name: "idle", model: &["benches/models/idle.luck"], seed_bits: 30 },
    DiceRace { name: "pcg", model: &["benches/models/pcg.luck"], seed_bits: 30 },
    DiceRace { name: "xoroshiro", model: &["benches/models/xoroshiro.luck"], seed_bits: 30 },
];

/// The best wall time of three, and what was printed.
fn time(command: &mut Command) -> Outcome<(f64, String)> {
    let mut best = (f64::INFINITY, String::new());
    for _ in 0..3 {
        let began = Instant::now();
        let output = command.output()?;
        if !output.status.success() {
            return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
        }
        best = (best.0.min(began.elapsed().as_secs_f64()), String::from_utf8(output.stdout)?);
    }
    Ok(best)
}

fn lucksmith(question: [&str; 2], threads: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lucksmith"));
    let engine = env::var("ENGINE");
    command.args(question).args(["--json", "--threads", threads, "--engine", engine.as_deref().unwrap_or("auto")]);
    command
}

fn ask(command: &mut Command) -> Outcome<(f64, serde_json::Value)> {
    let (seconds, report) = time(command)?;
    Ok((seconds, serde_json::from_str(&report)?))
}

impl Race {
    fn lucksmith(&self, threads: &str) -> Outcome<(f64, Vec<u64>)> {
        let mut command = lucksmith(["find", self.model], threads);
        command.args([self.pieces, "--limit", "1000"]);
        if !self.is_whole {
            command.args(["--seed", &format!("{}..{}", self.seeds[0], self.seeds[1])]);
        }
        seeds_found(&mut command)
    }
}

fn seeds_found(command: &mut Command) -> Outcome<(f64, Vec<u64>)> {
    let (seconds, report) = ask(command)?;
    let seed = |seeds: &serde_json::Value| {
        u64::from_str_radix(seeds.as_object()?.values().next()?.as_str()?.get(2..)?, 16).ok()
    };
    Ok((seconds, report["seeds"].as_array().into_iter().flatten().filter_map(seed).collect()))
}

fn seeds_printed(text: &str) -> Outcome<Vec<u64>> {
    Ok(text.lines().map(str::parse).collect::<Result<_, _>>()?)
}

impl DiceRace {
    fn run(&self) -> Outcome<()> {
        let baseline = compile(&format!("generators/{}", self.name))?;
        let (_, rolls) = time(Command::new(&baseline).arg(PLANTED_SEED))?;
        let last = ((1u64 << self.seed_bits) - 1).to_string();
        let (theirs, printed) = time(Command::new(&baseline).args([PLANTED_SEED, &last]))?;
        let find = |threads| {
            let mut command = lucksmith(["find", self.model[0]], threads);
            seeds_found(command.arg(&rolls).args(&self.model[1..]).args(["--seed", &format!("0..{last}")]))
        };
        let (ours, seeds) = find("1")?;
        row(self.name, seeds_printed(&printed)? == seeds, [theirs, ours, find("2")?.0])
    }
}

/// Builds a C program of this folder, and gives its path.
fn compile(name: &str) -> Outcome<String> {
    let program = format!("{}/{}{}", env!("CARGO_TARGET_TMPDIR"), name.replace('/', "-"), env::consts::EXE_SUFFIX);
    let compiler = env::var("CC").unwrap_or("cc".to_owned());
    let flags = ["-O3", "-march=native", "-ffp-contract=off"];
    let built = Command::new(&compiler).args(flags).args([&format!("benches/{name}.c"), "-o", &program]).status();
    if !built.is_ok_and(|status| status.success()) {
        return Err(format!("the baselines need gcc or clang, and `{compiler}` did not build them; set CC").into());
    }
    Ok(program)
}

/// The time of `cycle`, and the length of the loop and the longest lead-in, as the baseline prints them.
fn cycle(threads: &str) -> Outcome<(f64, String)> {
    let (seconds, report) = ask(&mut lucksmith(["cycle", "tetris-tap"], threads))?;
    Ok((seconds, format!("{}\n{}\n", report["loops"][0]["length"], report["lead_in"]["max"])))
}

/// The time of `plan`, the cost as the baseline prints it, and the states that were expanded.
fn plan(threads: &str) -> Outcome<(f64, String, f64)> {
    let (seconds, report) =
        ask(lucksmith(["plan", "benches/models/chests.luck"], threads).args(["--until", "purse >= 600"]))?;
    Ok((seconds, report["cost"].to_string(), report["states"].as_f64().unwrap_or_default()))
}

fn row(name: &str, agree: bool, [theirs, ours, on_two]: [f64; 3]) -> Outcome<()> {
    if !agree {
        return Err(format!("{name}: the answers differ").into());
    }
    println!("| `{name}` | {theirs:.2} s | {ours:.2} s | {:.1} | {:.2} |", theirs / ours, ours / on_two);
    Ok(())
}

fn main() -> Outcome<()> {
    let baseline = compile("baseline")?;
    let chosen: Vec<_> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("The engines here: {}\n", lucksmith::Work::engines().join(", "));
    println!("| Race | C | Lucksmith | Ratio | Two threads over one |\n| --- | ---: | ---: | ---: | ---: |");
    let is_chosen = |race: &str| chosen.is_empty() || chosen.iter().any(|name| name == race);
    for race in RACES.iter().filter(|race| is_chosen(race.name)) {
        if race.name == "tuned" && !lucksmith::Work::engines().iter().any(|engine| engine.ends_with("avx2")) {
            continue;
        }
        let (theirs, printed) =
            time(Command::new(&baseline).arg(race.job).args(race.seeds.map(|seed| seed.to_string())).arg(race.pieces))?;
        let (ours, seeds) = race.lucksmith("1")?;
        let (on_two, _) = race.lucksmith("2")?;
        row(race.name, seeds_printed(&printed)? == seeds, [theirs, ours, on_two])?;
    }
    for race in DICE_RACES.iter().filter(|race| is_chosen(race.name)) {
        race.run()?;
    }
    if is_chosen("cycle") {
        let (theirs, printed) = time(Command::new(&baseline).arg("tap-cycle"))?;
        let (ours, found) = cycle("1")?;
        row("cycle", printed.lines().eq(found.lines()), [theirs, ours, cycle("2")?.0])?;
    }
    if is_chosen("plan") {
        let (theirs, printed) = time(Command::new(&baseline).args(["chests", "600"]))?;
        let (ours, cost, states) = plan("1")?;
        row("plan", printed.trim() == cost, [theirs, ours, plan("2")?.0])?;
        println!("\n`plan` expanded {:.1} million states a second.", states / ours / 1e6);
    }
    Ok(())
}
