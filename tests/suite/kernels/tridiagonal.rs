//! Batches of block tridiagonal systems.

use faceflux::kernels::{Array, Context, Method, Tridiagonal};
use ndarray::{Array2, s};

use super::{assert_columns_near, fetched, scattered};
use crate::support::*;

fn ragged(context: &Context<f64>, lengths: &[usize], values: &Array2<f64>) -> Array<f64> {
    let mut array = Array::ragged(context, lengths, values.ncols()).unwrap();
    array.assign(values.view()).and_then(|()| array.update_device()).unwrap();
    array
}

#[test]
fn ragged_batches_are_factored_again_and_solved() {
    let lengths: Vec<usize> = (0..40).map(|system| 3 + system * 7 % 11).collect();
    let rows = lengths.iter().sum();
    for (size, closed, method) in
        [(1, false, Method::Thomas), (3, true, Method::Thomas), (2, false, Method::CyclicReduction)]
    {
        for options in [cpu(), gpu()] {
            let context = Context::new(&options).unwrap();
            let mut batch = Tridiagonal::new(&context, &lengths, size, closed, method).unwrap();
            for seed in [0.0, 10.0] {
                let mut blocks = [1.0, 2.0, 3.0].map(|part| scattered(rows, size * size, seed + part));
                blocks[1].slice_mut(s![.., ..;size + 1]).mapv_inplace(|it| it + 10.0);
                let (wanted, mut rhs, mut first) = (scattered(rows, size, seed), Array2::zeros((rows, size)), 0);
                for &length in &lengths {
                    for (k, part) in (0..length).flat_map(|k| (0..3).map(move |part| (k, part))) {
                        if closed || (1..=length).contains(&(k + part)) {
                            let block = blocks[part].row(first + k).into_shape_with_order((size, size)).unwrap();
                            let product = block.dot(&wanted.row(first + (k + part + length - 1) % length));
                            rhs.row_mut(first + k).scaled_add(1.0, &product);
                        }
                    }
                    first += length;
                }
                let [mut lower, mut diagonal, mut upper] = blocks.map(|it| ragged(&context, &lengths, &it));
                let (mut rhs, mut solution) =
                    (ragged(&context, &lengths, &rhs), Array::ragged(&context, &lengths, size).unwrap());
                batch.factor(&mut lower, &mut diagonal, &mut upper).unwrap();
                assert_refused(lower.sums(), "stale on the device");
                drop((lower, diagonal, upper));
                batch.solve(&mut rhs, &mut solution).unwrap();
                assert_refused(batch.solve(&mut rhs, &mut solution), "`rhs` is stale");
                assert!((solution.sums().unwrap()[0] - wanted.column(0).sum()).abs() < 1e-11);
                assert_columns_near(fetched(&mut solution).view(), wanted.view(), 1e-13);
            }
        }
    }
}

#[test]
fn plain_and_ragged_arrays_chain_through_solves_with_no_transfer() {
    let (lengths, start) = ([3, 0, 40, 1], scattered(44, 1, 1.0));
    for options in [cpu(), gpu()] {
        let context = Context::<f64>::new(&options).unwrap();
        let [mut plain, twos] =
            [&start, &Array2::from_elem((44, 1), 2.0)].map(|it| Array::from_host(&context, it.view()).unwrap());
        let [mut lower, mut diagonal, mut upper, mut x, mut y] =
            [0; 5].map(|_| Array::ragged(&context, &lengths, 1).unwrap());
        let mut batch = Tridiagonal::new(&context, &lengths, 1, false, Method::Thomas).unwrap();
        diagonal.copy_from(&twos).and_then(|()| x.copy_from(&plain)).unwrap();
        batch.factor(&mut lower, &mut diagonal, &mut upper).unwrap();
        batch.solve(&mut x, &mut y).and_then(|()| batch.solve(&mut y, &mut x)).unwrap();
        y.copy_from(&x).and_then(|()| plain.copy_from(&y)).unwrap();
        assert!(context.profile().transfers.iter().all(|it| it.point == "setup" || it.count <= 2));
        assert_eq!(fetched(&mut plain), &start / 4.0);
        assert!((y.sums().unwrap()[0] - start.sum() / 4.0).abs() < 1e-14);
        assert_refused(y.copy_from(&Array::ragged(&context, &[44], 1).unwrap()), "same lengths");
        plain.host_mut().unwrap().fill(1.0);
        assert_refused(plain.copy_from(&y), "changed on the host");
    }
}

#[test]
fn a_zero_pivot_is_told_even_once_its_batch_is_gone() {
    for options in [cpu(), gpu()] {
        let context = Context::new(&options).unwrap();
        let mut batch = Tridiagonal::new(&context, &[1, 2], 1, false, Method::Thomas).unwrap();
        let [mut lower, mut diagonal, mut upper, mut rhs, mut solution] =
            [0; 5].map(|_| ragged(&context, &[1, 2], &Array2::ones((3, 1))));
        assert_refused(batch.solve(&mut rhs, &mut solution), "must be factored");
        assert_refused(
            batch.factor(&mut lower, &mut Array::ragged(&context, &[2, 1], 1).unwrap(), &mut upper),
            "same lengths",
        );
        batch
            .factor(&mut lower, &mut diagonal, &mut upper)
            .and_then(|()| batch.solve(&mut rhs, &mut solution))
            .unwrap();
        assert_refused(context.wait(), "row 1 of system 1");
        assert_refused(solution.update_host(), "spoilt by an earlier fault");
        for array in [&mut lower, &mut diagonal, &mut upper, &mut rhs] {
            array.update_device().unwrap();
        }
        assert_refused(batch.solve(&mut rhs, &mut solution), "the batch is spoilt");
        batch.factor(&mut lower, &mut diagonal, &mut upper).unwrap();
        drop(batch);
        assert_refused(context.wait(), "row 1 of system 1");
    }
}
