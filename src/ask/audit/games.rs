//! A recording of several games. Each is audited on its own, and the most unusual speaks for them all.

use luck_formats::Seen;
use luck_lang::{Diagnostic, Message, Setting, message};

use super::AuditOptions;
use crate::report::wording::counted;
use crate::report::{Audit, AuditedRun, Finding, Method};
use crate::{Error, Game, Work};

/// The most games in one audit, each of which may take some seconds.
const MAX_GAMES: usize = 200;

/// A key that sorts the game that looks worst first. One with no verdict comes before those that pass.
fn suspicion_key(audit: &Audit) -> (u8, f64) {
    let rank = match audit.finding {
        Finding::Impossible => 0,
        Finding::VeryUnusual | Finding::Unusual => 1,
        Finding::Undecided => 2,
        Finding::Consistent | Finding::FitsCheat => 3,
    };
    // The p-value from before the correction for the number of games, after which many are 1.
    (rank, audit.corrections.first().map_or(0.0, |correction| correction.p.value))
}

impl Game {
    pub(super) fn audit_games(
        &self,
        games: &[(String, Seen)],
        options: &AuditOptions,
        work: &Work,
    ) -> Result<Audit, Error> {
        let refuse = |cause: Message| {
            let count = games.len();
            let error = Diagnostic::new(message!("the recording holds {count} games, and {}", cause));
            Err(error.help(message!("pick some, as in {}", Setting::Only.with("game=1..100"))).into())
        };
        if games.len() > MAX_GAMES {
            return refuse(message!("the limit is {MAX_GAMES}"));
        }
        if options.outputs.is_some() || options.power.is_some() {
            return refuse(message!("{} and {} are about one", Setting::Outputs, Setting::Power));
        }
        // Picking the worst of the games is one more choice of run to correct for.
        let out_of = options.out_of.unwrap_or(1).saturating_mul(games.len() as u64);
        let options = AuditOptions { out_of: Some(out_of), ..options.clone() };
        let mut audits = Vec::new();
        for (name, seen) in games {
            audits.push((name, self.audit_one(Some(seen), &options, work)?));
            if work.resources.monitor.check().is_err() {
                break;
            }
        }
        audits.sort_by(|(_, one), (_, other)| {
            suspicion_key(one).partial_cmp(&suspicion_key(other)).unwrap_or(std::cmp::Ordering::Equal)
        });
        let method = Method::least_sure(audits.iter().map(|(_, audit)| audit.basis.method));
        let run = |(name, audit): &(&String, Audit)| AuditedRun {
            name: (*name).clone(),
            n: audit.n.unwrap_or(0),
            finding: audit.finding,
            p: audit.p.clone(),
        };
        let runs = Vec::from_iter(audits.iter().map(run));
        let untested = games.len() - runs.len();
        let (name, mut report) = audits.swap_remove(0);
        report.verdict = format!("This is about game `{name}`, the most unusual of {}. {}", runs.len(), report.verdict);
        if untested > 0 {
            report.basis.notes.push(format!("The work was stopped before the last {}.", counted(untested, "game")));
        }
        if report.finding == Finding::Consistent {
            report.blind_spots.push("Each game was tested alone, so a small cheat in all of them may pass.".to_owned());
        }
        report.basis.method = if untested > 0 { Method::Partial } else { method };
        report.runs = runs;
        Ok(report)
    }
}
