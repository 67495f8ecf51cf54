//! Tries double-single on a GPU. Nothing else tells whether its compiler keeps that right and fuses a
//! multiply-add, or how fast its own f64 is.

use std::sync::Arc;
use std::time::Instant;

use super::adapter::Findings;
use super::{Adapter, AdapterKind, Features, Gpu, Settings};
use crate::Result;
use crate::backend::cpu::{Float, Store};
use crate::backend::{
    Access, AnyKernel, Backend, Description, Element, Field, Kernel, Launch, Storage, TILE, Values, Widths,
};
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

impl Adapter {
    /// The same, with fused products if it has them.
    pub(crate) fn own_widths(&self, widths: Widths) -> Widths {
        Widths { is_fused: widths.is_double_single && self.findings().is_fused, ..widths }
    }

    /// A device that fails here will fail again in the run, which reports it.
    pub(crate) fn findings(&self) -> Findings {
        let is_timed = self.features.f64 && self.kind != AdapterKind::Software;
        // A fault in its f64 says nothing of double-single.
        let timed = || is_timed.then(|| probe(self, Some(THREADS)).ok()).flatten();
        *self.findings.get_or_init(|| timed().or_else(|| probe(self, None).ok()).unwrap_or_default())
    }
}

/// A GPU in double-single, and the map's values on it. It has f64 and a clock too if it gets the `threads` for timing.
fn start(adapter: &Adapter, threads: Option<usize>) -> Result<(Gpu, Field)> {
    let (widths, timed) = (Widths::DOUBLE_SINGLE, threads.is_some());
    let features = Features { f64: timed, ..Features::NONE };
    let settings = Settings { widths, features, field_limit: None, checked_shaders: false, timed };
    let (mut gpu, rows) = (Gpu::with_widths_as_given(adapter, settings)?, threads.unwrap_or(TILE));
    let (row, element, storage) = (Row::Scalar, Element::F64, Storage::Tiles);
    let values = Field { id: 0, template_id: 0, name: "probe", rows, row, element, storage };
    gpu.allocate(values).map(|()| (gpu, values))
}

fn probe(adapter: &Adapter, threads: Option<usize>) -> Result<Findings> {
    let ((mut gpu, values), widths) = (start(adapter, threads)?, Widths::DOUBLE_SINGLE);
    let [split, fused, native] = [0, 1, 2].map(Launch);
    let kinds = [(split, widths), (fused, Widths { is_fused: true, ..widths }), (native, Widths::of(Element::F64))];
    for &(launch, widths) in &kinds[..2 + usize::from(threads.is_some())] {
        gpu.settings.widths = widths;
        gpu.prepare(launch, &(Arc::new(LogisticMap { values }) as Arc<dyn AnyKernel>))?;
    }
    let mut is_right = |launch| {
        gpu.write(values, Values::F64(vec![0.5; values.rows]))?;
        gpu.run(&[launch]).and_then(|()| is_at_rest(&mut gpu, values))
    };
    let has_double_single = is_right(split)?;
    let is_fused = has_double_single && is_right(fused)?;
    let (rivals, mut seconds) = ([native, if is_fused { fused } else { split }], [f64::INFINITY; 2]);
    for rival in [0, 1].repeat(if threads.is_some() && has_double_single { ROUNDS } else { 0 }) {
        seconds[rival] = seconds[rival].min(seconds_of(&mut gpu, rivals[rival])?);
    }
    Ok(Findings { has_double_single, is_fused, is_slow_at_f64: seconds[0] > CLEARLY_FASTER * seconds[1] })
}

/// Of one more run, by the device's clock if it has one. The host's also counts the wait for other programs' turns on
/// the GPU, which is far longer than the map.
fn seconds_of(gpu: &mut Gpu, launch: Launch) -> Result<f64> {
    let (begun, before) = (Instant::now(), gpu.seconds(launch));
    gpu.run(&[launch]).and_then(|()| gpu.wait())?;
    Ok(gpu.seconds(launch).zip(before).map_or(begun.elapsed().as_secs_f64(), |(after, before)| after - before))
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
        assert!(adapter.findings().has_double_single && probe(&adapter, Some(64)).unwrap().has_double_single);

        let widths = Widths::of(Element::F64);
        let mut device = Device::new(Box::new(Cpu::new(widths, None, None).unwrap()), widths);
        let values = device.reals("values", Row::Scalar, Element::F64, vec![0.5]).unwrap();
        let launch = device.prepare(LogisticMap { values }).unwrap();
        device.run(launch.as_slice()).unwrap();
        device.sync("check");
        approx::assert_relative_eq!(device.read_rows::<f64>(values, 0..1).unwrap()[0], 1.5 / 2.3, max_relative = 1e-15);
    }

    #[test]
    fn the_map_is_timed_by_the_devices_own_clock() {
        let adapter = Adapter::all().into_iter().rfind(|it| it.features.f64 && it.timestamps);
        let (mut gpu, values) = start(&adapter.expect("the tests need f64 and timestamps"), Some(64)).unwrap();
        gpu.prepare(Launch(0), &(Arc::new(LogisticMap { values }) as Arc<dyn AnyKernel>)).unwrap();
        let [first, second] = [(); 2].map(|()| seconds_of(&mut gpu, Launch(0)).unwrap());
        approx::assert_relative_eq!(first + second, gpu.seconds(Launch(0)).unwrap(), max_relative = 1e-12);
    }
}
