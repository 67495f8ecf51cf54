use super::port_sums::step_towards;
use super::{Float, Mirror, Store};
use crate::backend::kernels::rows::{Given, PortFace};
use crate::backend::kernels::{AdjustPort, Round};

impl Mirror for AdjustPort {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (sums, given) = (&*store.read::<R>(self.sums), &mut *store.write::<Given<R>>(self.given));
        let (mean, tiny) = (sums[1] / sums[0], R::of(1e-30));
        let level = store.read_any::<R>(self.level).first().copied().unwrap_or(mean);
        let places = &*store.read::<PortFace<R>>(self.port.faces);
        for (&index, place) in store.read::<u32>(self.port.indices).iter().zip(places) {
            let pressure = &mut given[index as usize].state.pressure;
            *pressure = match self.port.round {
                Round::First { is_given, .. } => {
                    // The mean lies about halfway up the rise.
                    let (start, below) = if is_given { (place.pressure, R::ZERO) } else { (level, R::HALF) };
                    let risen = sums[2..].chunks(2).enumerate().fold(start, |pressure, (band, sums)| {
                        let passed = (place.middle - R::of(band as f64)).max(R::ZERO).min(R::ONE);
                        pressure + sums[1] / sums[0].max(tiny) * (passed - below)
                    });
                    risen.max(below * mean)
                }
                Round::Towards { flow } => (*pressure + step_towards(sums, flow)).max(R::HALF * *pressure),
            };
        }
    }
}
