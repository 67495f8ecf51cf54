//! Tests of transfers, long dispatches, elementary functions and failures of the device itself.

use super::*;
use crate::backend::{Device, WORKGROUP};
use crate::math::Row;
use crate::ops::copy_rows::CopyRows;

const WIDTHS: Widths = Widths::of(Element::F32);

fn gpu() -> Gpu {
    let adapter = Adapter::all().pop().expect("the tests need an adapter");
    let settings =
        Settings { widths: WIDTHS, features: Features::NONE, field_limit: None, checked_shaders: true, timed: false };
    Gpu::new(&adapter, settings).unwrap()
}

#[test]
fn a_field_too_long_for_one_axis_of_workgroups_or_one_staging_buffer_is_copied_whole() {
    let mut device = Device::new(Box::new(gpu()), WIDTHS);
    let rows = MAX_WORKGROUPS * WORKGROUP + 1001;
    let values: Vec<_> = (0..rows as u32).map(|row| [row, 3 * row]).collect();
    let source = device.indices("source", values.clone(), [usize::MAX; 2]).unwrap();
    let copies = device.zeros("copies", rows, Row::Pair, Element::U32).unwrap();
    let launch = device.prepare(CopyRows::plain(source, copies, 0)).unwrap();
    device.run(launch.as_slice()).unwrap();
    device.sync("check");
    let found = device.read(&[(copies, 45..70), copies.whole(), (copies, 7..7)]).unwrap();
    assert_eq!(found[0], Values::U32(values[45..70].concat()));
    assert!(found[1] == Values::U32(values.concat()));
    assert_eq!(found[2], Values::U32(Vec::new()));
}

#[test]
fn a_lost_device_is_an_error() {
    let gpu = gpu();
    let handle = gpu.context.device.clone();
    let mut device = Device::new(Box::new(gpu), WIDTHS);
    let [source, copies] = ["source", "copies"].map(|name| device.zeros(name, 10, Row::Scalar, Element::F32).unwrap());
    let launch = device.prepare(CopyRows::plain(source, copies, 0)).unwrap();
    handle.destroy();
    let error = device.run(launch.as_slice()).and_then(|()| device.wait()).unwrap_err();
    assert!(matches!(&error, Error::Device(message) if message.contains("lost")), "{error}");
    device.sync("after");
    assert!(device.read(&[copies.whole()]).is_err());
}

#[test]
fn a_shader_that_does_not_compile_fails_every_later_run_and_wait_with_its_cause() {
    let mut gpu = gpu();
    gpu.edit = Some(("load_source(pick.x)", "undefined_name"));
    let mut device = Device::new(Box::new(gpu), WIDTHS);
    let [source, copies] = ["source", "copies"].map(|name| device.zeros(name, 10, Row::Scalar, Element::F32).unwrap());
    let launch = device.prepare(CopyRows::plain(source, copies, 0)).unwrap();
    for outcome in [device.wait(), device.run(launch.as_slice()), device.wait()] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains("`copy`") && message.contains("undefined_name"), "{message}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn vulkan_tells_the_size_of_a_heap() {
    let adapter = Adapter::all().pop().expect("the tests need an adapter");
    let heap = heap::largest(&adapter.handle).unwrap();
    assert!(heap.size >= 1 << 28 && (1..=heap.size).contains(&heap.free), "{heap:?}");
    assert_eq!(adapter.memory.is_none(), adapter.kind.shares_host_memory());
}

/// What a WGSL expression gives, by planting it in a copy of `inputs`. `#` stands for the input.
fn evaluated(widths: Widths, expression: &str, inputs: &[f64]) -> Vec<f64> {
    let adapter = Adapter::all().into_iter().rfind(|it| it.features.f64).expect("the tests need an adapter with f64");
    let features = Features { f64: !widths.is_double_single, ..Features::NONE };
    let settings = Settings { widths, features, field_limit: None, checked_shaders: true, timed: false };
    let mut gpu = Gpu::with_widths_as_given(&adapter, settings).unwrap();
    gpu.edit = Some(("load_source(pick.x)", expression.replace('#', "load_source(pick.x)").leak()));
    let mut device = Device::new(Box::new(gpu), widths);
    let source = device.reals("source", Row::Scalar, Element::F64, inputs.to_vec()).unwrap();
    let copies = device.zeros("copies", inputs.len(), Row::Scalar, Element::F64).unwrap();
    let launch = device.prepare(CopyRows::plain(source, copies, 0)).unwrap();
    device.run(launch.as_slice()).unwrap();
    device.sync("check");
    device.read_rows(copies, 0..inputs.len()).unwrap()
}

/// Holds it to a Rust function. `ulps` gives the error allowed at each input.
#[track_caller]
fn assert_matches(widths: Widths, expression: &str, inputs: &[f64], exact: fn(f64) -> f64, ulps: fn(f64) -> f64) {
    for (&x, found) in inputs.iter().zip(evaluated(widths, expression, inputs)) {
        let allowed = ulps(x) * widths.epsilon(Element::F64) * exact(x).abs();
        assert!((found - exact(x)).abs() <= allowed, "{expression} at {x:e}: {found:e}, not {:e}", exact(x));
    }
}

fn powers_of_ten(from: f64, to: f64) -> impl Iterator<Item = f64> {
    (0..=4000).map(move |i| 10f64.powf(from + (to - from) * f64::from(i) / 4000.0))
}

#[test]
fn double_single_keeps_its_digits() {
    let widths = Widths::DOUBLE_SINGLE;
    let near_one = powers_of_ten(-16.0, -0.1).flat_map(|x| [1.0 + x, 1.0 - x]);
    let positive: Vec<_> = powers_of_ten(-11.0, 11.0).chain(near_one).collect();
    let signed: Vec<_> = positive.iter().flat_map(|&x| [x, -x]).collect();
    assert_matches(widths, "#", &signed, |x| x, |_| 0.25);
    assert_matches(widths, "abs(#) + 0.3", &signed, |x| x.abs() + 0.3, |_| 2.0);
    assert_matches(widths, "# * # * 0.3", &signed, |x| x * x * 0.3, |_| 4.0);
    assert_matches(widths, "0.3 / #", &signed, |x| 0.3 / x, |_| 4.0);
    assert_matches(widths, "sqrt(#)", &positive, f64::sqrt, |_| 2.0);
    assert_matches(widths, "clamp(#, -1.0, 1.0 + 1e-12)", &signed, |x| x.clamp(-1.0, 1.0 + 1e-12), |_| 0.5);
    assert_matches(widths, "logarithm(# + 2.0)", &positive, |x| (x + 2.0).ln(), |_| 8.0);
    let small: Vec<_> = powers_of_ten(-11.0, 1.6).flat_map(|x| [x, -x]).collect();
    assert_matches(widths, "exponential(#)", &small, f64::exp, |x| 4.0 + x.abs());
    let halves = [-3e8 - 0.5, -2.5, -1.0 - 1e-12, 0.0, 1.0 - 1e-12, 2.5, 3e8 + 0.5];
    assert_matches(widths, "floor(#)", &halves, f64::floor, |_| 0.0);
    assert_matches(widths, "real(i32(#))", &halves, f64::trunc, |_| 0.0);
}

#[test]
fn products_are_fused_just_where_that_keeps_their_digits() {
    let (widths, inputs) =
        (Widths { is_fused: true, ..Widths::DOUBLE_SINGLE }, Vec::from_iter(powers_of_ten(-3.0, 3.0)));
    let errors = evaluated(widths, "# * 0.3", &inputs).into_iter().zip(inputs).map(|(it, x)| it / (x * 0.3) - 1.0);
    let worst = errors.map(f64::abs).fold(0.0, f64::max);
    let adapter = Adapter::all().into_iter().rfind(|it| it.features.f64).unwrap();
    assert!(worst < 1e-6, "{worst}");
    assert_eq!(adapter.findings().is_fused, worst < 2.0 * widths.epsilon(Element::F64), "{worst}");
}

#[test]
fn blocks_in_quads_come_back_without_their_padding() {
    let mut device = Device::new(Box::new(gpu()), WIDTHS);
    let (blocks, numbers) = (device.blocks("blocks", 1001, 5).unwrap(), Vec::from_iter((0..25_025).map(f64::from)));
    device.write(blocks, Values::reals(Element::F32, numbers.clone())).unwrap();
    assert_eq!(device.read_rows::<f64>(blocks, 40..1001).unwrap(), numbers[1000..]);
}

#[test]
fn double_single_has_the_range_of_f32_and_passes_on_what_is_no_number() {
    let evaluated = |expression, inputs: &[f64]| evaluated(Widths::DOUBLE_SINGLE, expression, inputs);
    assert_eq!(evaluated("#", &[1e-300, 1e300, f64::NEG_INFINITY]), [0.0, f64::INFINITY, f64::NEG_INFINITY]);
    assert_eq!(evaluated("min(1.0 / # + 1.0, 3.0)", &[0.0, f64::INFINITY]), [3.0, 1.0]);
    assert_eq!(evaluated("sqrt(# * 2.0)", &[0.0, f64::INFINITY]), [0.0, f64::INFINITY]);
    assert!(evaluated("sqrt(#) + 1.0", &[-1.0, f64::NAN]).iter().all(|it| it.is_nan()));
}

#[test]
fn elementary_functions_match_those_of_rust() {
    let widths = Widths::of(Element::F64);
    let signed: Vec<_> = powers_of_ten(-20.0, 2.84).flat_map(|x| [x, -x]).chain([0.0]).collect();
    let near_one = powers_of_ten(-16.0, -0.1).flat_map(|x| [1.0 + x, 1.0 - x]);
    let positive: Vec<_> = powers_of_ten(-36.0, 37.0).chain(near_one).collect();
    assert_matches(widths, "exponential(#)", &signed, f64::exp, |_| 2.0);
    assert_matches(widths, "hyperbolic_tangent(#)", &signed, f64::tanh, |_| 4.0);
    assert_matches(widths, "logarithm(#)", &positive, f64::ln, |_| 3.0);
    // The exponential magnifies the rounding of its argument.
    assert_matches(widths, "power(#, 3.5)", &positive, |x| x.powf(3.5), |x| 3.0 + 7.0 * x.ln().abs());
}

#[test]
fn a_submission_is_bounded_in_launches_and_in_bytes() {
    let lengths = |sizes: &[usize]| {
        let launches: Vec<_> = sizes.iter().map(|&size| Launch(size)).collect();
        submissions(&launches, |launch| launch.0 as u64, 100).map(<[_]>::len).collect::<Vec<_>>()
    };
    assert_eq!(lengths(&[60, 40, 1, 250, 30, 30, 30, 30]), [2, 1, 1, 3, 1]);
    assert_eq!(lengths(&[1; SUBMISSION + 3]), [SUBMISSION, 3]);
    assert!(lengths(&[]).is_empty());
}

#[test]
fn a_shader_with_more_buffers_than_the_gpu_allows_is_refused_by_name() {
    let mut gpu = gpu();
    gpu.context.storage_buffers = 1;
    let mut device = Device::new(Box::new(gpu), WIDTHS);
    let [source, copies] = ["source", "copies"].map(|name| device.zeros(name, 10, Row::Scalar, Element::F32).unwrap());
    let message = device.prepare(CopyRows::plain(source, copies, 0)).unwrap_err().to_string();
    assert!(message.contains("bind 1 buffers, and `copy` needs 2"), "{message}");
}

#[test]
fn checked_indices_can_be_overwritten_neither_by_the_host_nor_by_a_kernel() {
    let mut device = Device::new(Box::new(gpu()), WIDTHS);
    let indices = device.indices("picks", vec![[0], [1]], [2]).unwrap();
    let wild = device.zeros("wild", 2, Row::Scalar, Element::U32).unwrap();
    device.write(wild, Values::U32(vec![7, 9])).unwrap();
    let attempts =
        [device.write(indices, Values::U32(vec![7, 9])), device.prepare(CopyRows::plain(wild, indices, 0)).map(drop)];
    assert!(attempts.into_iter().all(|attempt| attempt.unwrap_err().to_string().contains("`picks` holds checked")));
    assert_eq!(device.read_rows::<f64>(indices, 0..2).unwrap(), [0.0, 1.0]);
}
