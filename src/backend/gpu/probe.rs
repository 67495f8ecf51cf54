//! Tries double-single on a GPU. Nothing else tells whether its compiler keeps that right, or how fast its own f64 is.

use std::sync::Arc;
use std::time::Instant;

use super::{Adapter, AdapterKind, Features, Gpu, Settings};
use crate::Result;
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, AnyKernel, Backend, Description, Element, Field, Kernel, Launch, TILE, Values, Widths};
use crate::math::Row;

/// Enough to fill the largest GPU.
const THREADS: usize = 1 << 18;
/// The first runs also wake the GPU's clocks.
const ROUNDS: usize = 4;
/// Cards differ in their rates of f64 by factors of two, so few are near this and each keeps its verdict.
const CLEARLY_FASTER: f64 = 1.3;

/// The logistic map x → x (growth - crowding x), which comes to rest at (growth - 1) / crowding.
#[derive(Clone, Copy)]
struct LogisticMap {
    values: Field,
}

impl LogisticMap {
    const GROWTH: f64 = 2.5;
    const CROWDING: f64 = 2.3;
    const STEPS: usize = 512;
}

impl Kernel for LogisticMap {
    fn describe(&self) -> Description {
        Description::new("probe", self.values.rows, wgsl!("backend/gpu/probe"))
            .binds("values", self.values, Access::Update)
            .real("growth", Self::GROWTH)
            .real("crowding", Self::CROWDING)
            .real("zero", 0.0)
            .count("steps", Self::STEPS)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let step = |x: R, _| x * (R::of(Self::GROWTH) - R::of(Self::CROWDING) * x);
        for value in store.write::<R>(self.values).iter_mut() {
            let x = (0..Self::STEPS).fold(*value, step);
            *value = x / x.sqrt() * x.sqrt() + (R::ZERO * x).sqrt();
        }
    }
}

// A device that fails here will fail again in the run, which reports it.
impl Adapter {
    /// Whether its compiler keeps double-single right.
    pub(crate) fn has_double_single(&self) -> bool {
        let tried = || {
            let (mut gpu, values) = prepared(self, TILE, Features::NONE)?;
            gpu.run(&[Launch(0)]).and_then(|()| is_at_rest(&mut gpu, values))
        };
        *self.has_double_single.get_or_init(|| tried().unwrap_or(false))
    }

    /// Whether double-single is clearly faster than its f64, which it must have.
    pub(crate) fn is_slow_at_f64(&self) -> bool {
        let is_faster = || speed_on(self, THREADS).is_ok_and(|speed| speed > CLEARLY_FASTER);
        *self.is_slow_at_f64.get_or_init(|| self.kind != AdapterKind::Software && is_faster())
    }
}

/// How many times as fast as its own f64 an adapter is in double-single. That is zero if the answer is wrong.
fn speed_on(adapter: &Adapter, threads: usize) -> Result<f64> {
    let (mut gpu, values) = prepared(adapter, threads, Features { f64: true, ..Features::NONE })?;
    gpu.settings.widths = Widths::of(Element::F64);
    gpu.prepare(Launch(1), &(Arc::new(LogisticMap { values }) as Arc<dyn AnyKernel>))?;
    gpu.wait()?;
    let mut seconds = [f64::INFINITY; 2];
    // Double-single goes last, so the answer is its own.
    for launch in [1, 0].repeat(ROUNDS) {
        let begun = Instant::now();
        gpu.run(&[Launch(launch)]).and_then(|()| gpu.wait())?;
        seconds[launch] = seconds[launch].min(begun.elapsed().as_secs_f64());
    }
    Ok(if is_at_rest(&mut gpu, values)? { seconds[1] / seconds[0] } else { 0.0 })
}

/// Its first launch is the map in double-single.
fn prepared(adapter: &Adapter, rows: usize, features: Features) -> Result<(Gpu, Field)> {
    let widths = Widths::DOUBLE_SINGLE;
    let mut gpu =
        Gpu::new(adapter, Settings { widths, features, field_limit: None, checked_shaders: false, timed: false })?;
    let values =
        Field { id: 0, template_id: 0, name: "probe", rows, row: Row::Scalar, element: Element::F64, is_tiled: true };
    gpu.allocate(values)?;
    gpu.write(values, Values::F64(vec![0.5; rows]))?;
    gpu.prepare(Launch(0), &(Arc::new(LogisticMap { values }) as Arc<dyn AnyKernel>))?;
    Ok((gpu, values))
}

fn is_at_rest(gpu: &mut Gpu, values: Field) -> Result<bool> {
    let found: Vec<f64> = gpu.read(&[(values, 0..1)])?.remove(0).into_rows();
    let error = found[0] - (LogisticMap::GROWTH - 1.0) / LogisticMap::CROWDING;
    Ok(error.abs() < 64.0 * Widths::DOUBLE_SINGLE.epsilon(Element::F64))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::Device;
    use crate::backend::cpu::Cpu;

    #[test]
    fn both_twins_come_to_the_maps_fixed_point() {
        let adapter =
            Adapter::all().into_iter().rfind(|it| it.features.f64).expect("the tests need an adapter with f64");
        assert!(adapter.has_double_single() && speed_on(&adapter, 64).unwrap() > 0.0);

        let widths = Widths::of(Element::F64);
        let mut device = Device::new(Box::new(Cpu::new(widths, None, None).unwrap()), widths);
        let values = device.reals("values", Row::Scalar, Element::F64, vec![0.5]).unwrap();
        let launch = device.prepare(LogisticMap { values }).unwrap();
        device.run(launch.as_slice()).unwrap();
        device.sync("check");
        approx::assert_relative_eq!(device.read_rows::<f64>(values, 0..1).unwrap()[0], 1.5 / 2.3, max_relative = 1e-15);
    }
}
