//! `Tridiagonal`, against the largest batch of `faceflux bench --tridiagonal`.

use faceflux::Result;
use faceflux::kernels::{Array, Context, Method, Tridiagonal};
use faceflux::ndarray::Array2;
use faceflux::solver::{Options, bench_tridiagonal};

use crate::{median_ms, print_row};

pub fn compare(options: &Options) -> Result<()> {
    let batches = bench_tridiagonal(options)?;
    let times = batches.iter().max_by_key(|it| (it.size, it.systems, it.length)).expect("the small ones always fit");
    let (context, size, lengths) = (Context::<f32>::new(options)?, times.size, vec![times.length; times.systems]);
    let filled = |width: usize, value: &dyn Fn(usize) -> f32| {
        let mut array = Array::ragged(&context, &lengths, width)?;
        array.assign(Array2::from_shape_fn(array.shape(), |(_, column)| value(column)).view())?;
        array.update_device().map(|()| array)
    };
    let zeros = || filled(size * size, &|_| 0.0);
    let given = [zeros()?, filled(size * size, &|at| f32::from(at / size == at % size))?, zeros()?];
    let refill = |blocks: &mut [Array<f32>; 3]| blocks.iter_mut().zip(&given).try_for_each(|(a, b)| a.copy_from(b));
    let mut blocks = [zeros()?, zeros()?, zeros()?];
    // A factoring uses its blocks up, so it is timed with their copies, less the copies alone.
    let copies = median_ms(&context, || refill(&mut blocks))?;

    for (column, method) in [Method::Thomas, Method::CyclicReduction].into_iter().enumerate() {
        let mut batch = Tridiagonal::new(&context, &lengths, size, false, method)?;
        let factor = median_ms(&context, || {
            refill(&mut blocks)?;
            let [lower, diagonal, upper] = &mut blocks;
            batch.factor(lower, diagonal, upper)
        })?;
        let (mut rhs, mut solution) = (filled(size, &|_| 1.0)?, filled(size, &|_| 0.0)?);
        let solve = median_ms(&context, || {
            batch.solve(&mut rhs, &mut solution).map(|()| std::mem::swap(&mut rhs, &mut solution))
        })?;
        let name = format!("{method:?}, {} systems of {} blocks of {size}", times.systems, times.length);
        print_row("f32", &format!("Factor: {name}"), [1e3 * times.factor_s[column], factor - copies]);
        print_row("f32", &format!("Solve: {name}"), [1e3 * times.solve_s[column], solve]);
    }
    Ok(())
}
