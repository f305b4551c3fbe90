//! The SAT solver itself, which is the crate `batsat`, under our limits.

use batsat::{Callbacks, ClauseKind, SolverInterface, lbool};
use gridwright_search::Watch;

use super::Tried;
use super::cnf::Cnf;
use crate::compiled::logic::{Lit, ONE, ZERO};

/// The solver pauses after so many conflicts, and then after a fifth more each time. To pause by the
/// clock would make its course depend on that.
const FIRST_CONFLICTS: u64 = 1000;

pub(super) struct Backend<'a> {
    solver: batsat::Solver<Meter<'a>>,
    /// By our variable, the solver's, once it has its clauses.
    variables: Vec<Option<batsat::Var>>,
    /// The conflicts and the models so far. They stand for states.
    pub tries: u64,
}

/// Counts what the solver learns, and tells it when to stop.
struct Meter<'a> {
    watch: &'a Watch,
    conflicts: u64,
    most_conflicts: u64,
    /// The words of all clauses, with those that point at them.
    words: usize,
    is_stopped: bool,
}

impl Meter<'_> {
    const WORDS_BESIDE: usize = 8;
}

impl Callbacks for Meter<'_> {
    fn on_new_clause(&mut self, clause: &[batsat::Lit], _: ClauseKind) {
        self.conflicts += 1;
        self.words += clause.len() + Self::WORDS_BESIDE;
        self.is_stopped = self.conflicts.is_multiple_of(32) && self.watch.check().is_err();
    }

    fn on_delete_clause(&mut self, clause: &[batsat::Lit]) {
        self.words = self.words.saturating_sub(clause.len() + Self::WORDS_BESIDE);
    }

    fn stop(&self) -> bool {
        self.is_stopped || self.conflicts >= self.most_conflicts
    }
}

impl<'a> Backend<'a> {
    pub fn new(watch: &'a Watch) -> Self {
        let meter = Meter { watch, conflicts: 0, most_conflicts: 0, words: 0, is_stopped: false };
        let options = batsat::SolverOpts { min_learnts_lim: 5000, ..Default::default() };
        Self { solver: batsat::Solver::new(options, meter), variables: Vec::new(), tries: 0 }
    }

    /// From now on, one of `clause` must hold.
    pub fn require(&mut self, cnf: &Cnf, clause: &[Lit]) {
        let mut waiting = Vec::new();
        self.add(clause, &mut waiting, &mut Vec::new());
        self.load(cnf, waiting);
    }

    /// Gives `flags` their values in every model, even if no question depends on them.
    pub fn observe(&mut self, cnf: &Cnf, flags: impl IntoIterator<Item = Lit>) {
        flags.into_iter().for_each(|flag| self.require(cnf, &[flag, !flag]));
    }

    /// Whether `flag` holds in the last model. One that no question has depended on does not.
    pub fn holds(&self, flag: Lit) -> bool {
        flag == ONE || self.known(flag).is_some_and(|it| self.solver.value_lit(it) == lbool::TRUE)
    }

    fn known(&self, flag: Lit) -> Option<batsat::Lit> {
        Some(batsat::Lit::new((*self.variables.get(flag.node())?)?, !flag.is_negated()))
    }

    /// Whether there is a model in which all of `assumed` hold.
    pub async fn solve(&mut self, cnf: &Cnf<'_>, assumed: &[Lit]) -> Tried<bool> {
        Ok(self.solve_within(cnf, assumed, u64::MAX).await? == Some(true))
    }

    /// The same, unless that takes over so many more tries.
    pub async fn solve_within(
        &mut self,
        cnf: &Cnf<'_>,
        assumed: &[Lit],
        tries: u64,
    ) -> Tried<Option<bool>> {
        cnf.check()?;
        if assumed.contains(&ZERO) {
            return Ok(Some(false));
        }
        let (mut waiting, watch) = (Vec::new(), self.solver.cb().watch);
        let assumed = assumed.iter().filter(|&&flag| flag != ONE);
        let assumed = Vec::from_iter(assumed.map(|&flag| self.literal(flag, &mut waiting)));
        self.load(cnf, waiting);
        let (mut allowance, last) = (FIRST_CONFLICTS, self.tries.saturating_add(tries));
        while self.tries < last {
            let meter = self.solver.cb_mut();
            let left = watch.max_states.saturating_sub(self.tries).saturating_add(1);
            (meter.conflicts, meter.most_conflicts) = (0, allowance.min(left));
            meter.is_stopped = false;
            let result = self.solver.solve_limited(&assumed);
            self.tries += self.solver.cb().conflicts + u64::from(result == lbool::TRUE);
            let own = 8 * self.solver.cb().words + 200 * self.solver.num_vars() as usize;
            watch.report(0, self.tries, cnf.bytes() + own)?;
            if result == lbool::UNDEF {
                allowance += allowance / 5;
            } else if result == lbool::FALSE || !self.rule_out_rings(cnf) {
                return Ok(Some(result == lbool::TRUE));
            }
            watch.pause().await;
        }
        Ok(None)
    }

    /// Adds a loop formula for each ring that holds itself up in the model. False if there is none.
    fn rule_out_rings(&mut self, cnf: &Cnf) -> bool {
        let rings = cnf.reaches.iter().flat_map(|reach| reach.rings(|flag| self.holds(flag)));
        let (rings, mut waiting) = (Vec::from_iter(rings), Vec::new());
        for ring in &rings {
            let is_entered = batsat::Lit::new(self.solver.new_var_default(), true);
            let ways_in = ring.ways_in.iter().filter(|&&way| way != ZERO);
            let mut clause = Vec::from_iter(ways_in.map(|&way| self.literal(way, &mut waiting)));
            clause.push(!is_entered);
            self.solver.cb_mut().words += clause.len() + Meter::WORDS_BESIDE * ring.members.len();
            self.solver.add_clause_reuse(&mut clause);
            for &member in &ring.members {
                let member = self.literal(member, &mut waiting);
                self.solver.add_clause_reuse(&mut vec![!member, is_entered]);
            }
        }
        self.load(cnf, waiting);
        !rings.is_empty()
    }

    /// Hands over the definitions of the `waiting` variables, and of all that they mention.
    fn load(&mut self, cnf: &Cnf, mut waiting: Vec<usize>) {
        let mut scratch = Vec::new();
        while let Some(variable) = waiting.pop() {
            cnf.definition(variable).for_each(|it| self.add(it, &mut waiting, &mut scratch));
        }
    }

    fn add(&mut self, clause: &[Lit], waiting: &mut Vec<usize>, scratch: &mut Vec<batsat::Lit>) {
        // A clause that is already satisfied for good needs none of its variables.
        let is_sure = |&flag: &Lit| {
            flag == ONE
                || self.known(flag).is_some_and(|it| self.solver.value_lvl_0(it) == lbool::TRUE)
        };
        if !clause.iter().any(is_sure) {
            scratch.clear();
            scratch.extend(
                clause.iter().filter(|&&it| it != ZERO).map(|&it| self.literal(it, waiting)),
            );
            self.solver.cb_mut().words += scratch.len() + Meter::WORDS_BESIDE;
            self.solver.add_clause_reuse(scratch);
        }
    }

    fn literal(&mut self, flag: Lit, waiting: &mut Vec<usize>) -> batsat::Lit {
        if self.variables.len() <= flag.node() {
            self.variables.resize(flag.node() + 1, None);
        }
        let variable = *self.variables[flag.node()].get_or_insert_with(|| {
            waiting.push(flag.node());
            self.solver.new_var_default()
        });
        batsat::Lit::new(variable, !flag.is_negated())
    }
}
