//! Accumulates the means over time of each boundary face's state and fluxes.

use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel};
use crate::math::Row;
use crate::ops::rows::Clock;

/// As [`Accumulate`](super::accumulate::Accumulate), for the numbers of `surface`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AverageSurface {
    pub surface: Field,
    pub clock: Field,
    pub since: Field,
    pub means: Field,
}

impl Kernel for AverageSurface {
    fn describe(&self) -> Description {
        let plain = |field: Field| Field { row: Row::Numbers(field.row.width()), ..field };
        Description::new("average_surface", self.surface.rows, wgsl!("ops/monitor/average_surface"))
            .physics()
            .reads("surface", plain(self.surface))
            .reads("clock", self.clock)
            .reads("since", self.since)
            .binds("means", plain(self.means), Access::Update)
            .count("columns", self.surface.row.width())
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (clock, since) = (store.read::<Clock<R>>(self.clock)[0], store.read::<R>(self.since)[0]);
        if clock.step <= R::ZERO || clock.next_time <= since {
            return;
        }
        let weight = (clock.next_time - clock.time.max(since)) / (clock.next_time - since);
        for (mean, &value) in store.write::<R>(self.means).iter_mut().zip(&*store.read::<R>(self.surface)) {
            *mean = *mean + weight * (value - *mean);
        }
    }
}
