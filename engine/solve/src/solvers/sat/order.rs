//! Setups in models, and the first of them in canonical order.

use gridwright_search::Setup;

use super::Tried;
use super::backend::Backend;
use super::cnf::Cnf;
use super::encode::Options;
use crate::compiled::logic::{Lit, ZERO};

/// The setup of the last model.
pub(super) fn chosen(backend: &Backend, places: &[Options]) -> Setup {
    let taken = |options: &Options| {
        options.iter().filter(|it| backend.holds(it.1)).map(|it| it.0).collect()
    };
    places.iter().map(taken).collect()
}

/// The first setup for which `goal` holds, given one for which it does.
pub(super) async fn first(
    backend: &mut Backend<'_>,
    cnf: &mut Cnf<'_>,
    places: &[Options],
    goal: Lit,
    mut best: Setup,
) -> Tried<Setup> {
    let mut differences = Vec::new();
    for (options, taken) in places.iter().zip(&best) {
        let differs = |&(option, flag): &(u32, Lit)| flag.negated_if(taken.contains(&option));
        differences.extend(options.iter().map(differs));
    }
    let differs = cnf.any(differences);
    // Most puzzles have one solution, which this one question shows.
    if !backend.solve(cnf, &[goal, differs]).await? {
        return Ok(best);
    }
    let mut settled = vec![goal];
    for (place, options) in places.iter().enumerate() {
        let mut from = 0;
        // Each round settles the next entry: that there is none, or else the least that it can be.
        for entry in 0.. {
            let position = |best: &Setup| {
                let option = best[place].get(entry)?;
                options.binary_search_by_key(option, |it| it.0).ok()
            };
            let rest = cnf.any(options[from..].iter().map(|it| it.1));
            if position(&best).is_some() && backend.solve(cnf, &with(&settled, !rest)).await? {
                best = chosen(backend, places);
            }
            let Some(mut next) = position(&best) else {
                settled.push(!rest);
                break;
            };
            while let sooner = cnf.any(options[from..next].iter().map(|it| it.1))
                && sooner != ZERO
                && backend.solve(cnf, &with(&settled, sooner)).await?
            {
                best = chosen(backend, places);
                next = position(&best).unwrap_or(from);
            }
            settled.extend(options[from..next].iter().map(|it| !it.1).chain([options[next].1]));
            from = next + 1;
        }
    }
    Ok(best)
}

fn with(flags: &[Lit], more: Lit) -> Vec<Lit> {
    [flags, &[more]].concat()
}
