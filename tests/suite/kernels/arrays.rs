//! Arrays and their contexts: queues, threads, reductions and a caller's device.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use faceflux::backend::Adapter;
use faceflux::kernels::{Array, Context};
use faceflux::solver::Options;
use faceflux::wgpu;
use ndarray::{Array2, Axis, array};
use rayon::prelude::*;

use super::{fetched, scattered};
use crate::meshes::planar;
use crate::support::*;

#[test]
fn rayon_tasks_share_a_context() {
    let (sender, done) = mpsc::channel();
    thread::spawn(move || {
        let context = Context::<f64>::new(&cpu()).unwrap();
        let array = Array::from_host(&context, Array2::ones((100_000, 5)).view()).unwrap();
        let task = |_| array.largest().unwrap()[0];
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        sender.send(pool.install(|| (0..300).into_par_iter().with_max_len(1).map(task).sum::<f64>()))
    });
    // A deadlock fails the test.
    assert_eq!(done.recv_timeout(Duration::from_secs(300)), Ok(300.0));
}

#[test]
fn queued_kernels_keep_their_place_among_uploads_and_drops() {
    for (options, copies) in [(cpu(), 3), (gpu(), 3), (gpu(), 37)] {
        let context = Context::new(&options).unwrap();
        let [first, second] = [1.0, 2.0].map(|seed| scattered(40, 2, seed));
        let zeros = || Array::zeros(&context, 40, 2).unwrap();
        let (mut source, mut early, mut late, mut last) = (zeros(), zeros(), zeros(), zeros());
        for (values, copy) in [(&first, &mut early), (&second, &mut late)] {
            source.assign(values.view()).and_then(|()| source.update_device()).unwrap();
            (0..copies).for_each(|_| copy.copy_from(&source).unwrap());
        }
        // The next array takes the place of the one that a queued kernel reads.
        drop(source);
        last.copy_from(&zeros()).and_then(|()| last.copy_from(&early)).and_then(|()| context.submit()).unwrap();
        assert_eq!([&mut early, &mut late, &mut last].map(fetched), [&first, &second, &first].map(Clone::clone));
    }
}

#[test]
fn reductions_are_right_and_repeat_as_arrays_come_and_go() {
    for options in [cpu(), gpu()] {
        let context = Context::new(&options).unwrap();
        for (rows, width) in [(1, 1), (70_001, 3), (33, 9), (70_001, 3)] {
            let values = [0.0, 1.0].map(|seed| scattered(rows, width, seed + 0.5));
            let [mut a, b] = values.each_ref().map(|it| Array::from_host(&context, it.view()).unwrap());
            let near = |found: Vec<f64>, terms: &Array2<f64>| {
                assert!(found.iter().zip(terms.sum_axis(Axis(0))).all(|(a, b)| (a - b).abs() < 1e-8), "{found:?}");
            };
            near(a.sums().unwrap(), &values[0]);
            near(a.dots(&b).unwrap(), &(&values[0] * &values[1]));
            near(a.dots(&a).unwrap(), &(&values[0] * &values[0]));
            assert_eq!(a.dots(&b).unwrap(), a.dots(&b).unwrap());
            assert_eq!(
                a.largest().unwrap(),
                values[0].fold_axis(Axis(0), 0.0, |most, it| it.abs().max(*most)).to_vec()
            );
            a.host_mut().unwrap()[(rows / 2, 0)] = f64::NAN;
            assert_eq!(a.update_device().and_then(|()| a.largest()).unwrap()[0], f64::INFINITY);
        }
    }
}

#[test]
fn a_callers_own_device_does_the_work() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let all = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    let handle = all.into_iter().find(|it| it.get_info().name == ADAPTER.name).unwrap();
    let open = |descriptor| pollster::block_on(handle.request_device(&descriptor)).unwrap();
    let (device, queue) = open(wgpu::DeviceDescriptor::default());
    assert_refused(Adapter::with_device(handle.clone(), device, queue), "device_descriptor");

    let (device, queue) = open(Adapter::device_descriptor(&handle));
    let options = Options::on(Some(Adapter::with_device(handle.clone(), device.clone(), queue).unwrap()));
    let text = "initial = { density = '1 + x', pressure = 1 }\nunsteady.end_time = 9\n";
    let problem = problem_on(
        planar([5, 5], 0.3),
        &(text.to_owned() + &boundaries("wall", "xmin xmax ymin ymax")),
        "precision=f64",
    );
    let [on_cpu, on_own] = [&cpu(), &options].map(|options| state_after(&mut solver(&problem, options), 3));
    assert!(largest_gap(on_cpu.view(), on_own.view()) < 1e-13);

    // Each thread's wait may deliver the answer to another's read.
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let array = Array::from_host(&Context::new(&options).unwrap(), array![[1f32], [2.0]].view()).unwrap();
                (0..300).for_each(|_| assert_eq!(array.sums().unwrap(), [3.0]));
            });
        }
    });

    device.destroy();
    assert!(Context::<f32>::new(&options).and_then(|context| Array::zeros(&context, 1, 1)?.sums()).is_err());
}
