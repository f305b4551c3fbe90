//! Stands in for an engine that a limit kept from being made, so that its job ends as usual.

use gridwright_core::game::World;
use gridwright_search::{
    Children, Interner, Limit, Offered, Setup, Space, Verdicts, Watch, Worked, Worker,
};

use crate::model::{Engine, Model};

#[derive(Clone, Copy)]
pub struct Stopped {
    pub limit: Limit,
    pub engine: Engine,
}

impl Model for Stopped {
    fn engine(&self) -> Engine {
        self.engine
    }

    fn method(&self) -> String {
        format!("stopped by {}", self.limit)
    }

    fn world(&self, _: &[u32]) -> World {
        unreachable!("it gives out no key")
    }
}

impl Space for Stopped {
    fn interner(&self) -> Option<&Interner> {
        None
    }

    fn worker<'a>(&'a self, _: &'a Watch) -> Box<dyn Worker + 'a> {
        Box::new(*self)
    }
}

impl Worker for Stopped {
    fn offer(&mut self, _: &Setup) -> Worked<Offered> {
        Err(self.limit)
    }

    fn start(&mut self, _: &[Setup], _: &mut Children) -> Worked {
        Err(self.limit)
    }

    fn expand(&mut self, _: &[u32], _: &mut Children) -> Worked {
        Err(self.limit)
    }

    fn judge(&mut self, _: &[u32], _: &mut Verdicts) -> Worked {
        Err(self.limit)
    }
}
