//! A small solver with a flux of its own: a dam breaks in a ring of shallow water.
//!
//! `cargo run --release --example shallow_water [DEVICE]` runs on the `cpu`, the best `gpu`, or one that is named.

use faceflux::backend::Adapter;
use faceflux::kernels::{Array, Context, Faces, OwnFlux, Periodic, Rows};
use faceflux::ndarray::Array2;
use faceflux::solver::Options;

const CELLS: usize = 1000;
const WIDTH: f64 = 1.0 / CELLS as f64;
/// Between the two waves, for depths of 2 and 1: where the rarefaction's velocity is the bore's (Stoker, 1957).
const MIDDLE_DEPTH: f32 = 1.453_841;

// A state is the depth and the discharge along x. Gravity is 1, and the flux is Rusanov's.
const WGSL: &str = "
fn flux(left: State, right: State, normal: vec3<real>) -> State {
    let u = vec2(left[1] / left[0], right[1] / right[0]);
    let fastest = max(abs(u.x) + sqrt(left[0]), abs(u.y) + sqrt(right[0]));
    let momentum = left[1] * u.x + right[1] * u.y + 0.5 * (left[0] * left[0] + right[0] * right[0]);
    return State(
        0.5 * (normal.x * (left[1] + right[1]) - fastest * (right[0] - left[0])),
        0.5 * (normal.x * momentum - fastest * (right[1] - left[1])),
    );
}";

fn flux(left: [f32; 2], right: [f32; 2], normal: [f32; 3]) -> [f32; 2] {
    let u = [left[1] / left[0], right[1] / right[0]];
    let fastest = f32::max(u[0].abs() + left[0].sqrt(), u[1].abs() + right[0].sqrt());
    let momentum = left[1] * u[0] + right[1] * u[1] + 0.5 * (left[0] * left[0] + right[0] * right[0]);
    [
        0.5 * (normal[0] * (left[1] + right[1]) - fastest * (right[0] - left[0])),
        0.5 * (normal[0] * momentum - fastest * (right[1] - left[1])),
    ]
}

/// A row of cells, and then a ghost past its right end and one past its left.
fn ring(context: &Context<f32>) -> faceflux::Result<(Faces<f32>, Periodic<f32>)> {
    let on_axis = |all: Vec<f64>| Array2::from(all.into_iter().map(|x| [x, 0.0, 0.0]).collect::<Vec<_>>());
    let centres = on_axis((0..=CELLS).map(|cell| (cell as f64 + 0.5) * WIDTH).chain([-0.5 * WIDTH]).collect());
    let last = CELLS as u32;
    let cells: Vec<_> = [[last + 1, 0]].into_iter().chain((0..last).map(|cell| [cell, cell + 1])).collect();
    let (normals, places) = (on_axis(vec![1.0; CELLS + 1]), on_axis((0..=CELLS).map(|i| i as f64 * WIDTH).collect()));
    let faces = Faces::new(context, CELLS, centres.view(), Array2::from(cells).view(), normals.view(), places.view())?;
    Ok((faces, Periodic::new(context, CELLS, &[0, last - 1], None)?))
}

fn main() -> faceflux::Result<()> {
    let adapter = match std::env::args().nth(1).as_deref() {
        None | Some("cpu") => None,
        Some("gpu") => Some(Adapter::find(None)?),
        name => Some(Adapter::find(name)?),
    };
    let context = Context::new(&Options::on(adapter.clone()))?;
    let ((faces, seam), flux) = (ring(&context)?, OwnFlux::new(WGSL, flux, [1.0, 2.0])?);

    let dammed: Vec<_> = (0..CELLS + 2).map(|cell| [if cell < CELLS / 2 { 2.0 } else { 1.0 }, 0.0]).collect();
    let mut state = Array::from_host(&context, Array2::from(dammed).view())?;
    let inverse_volumes = Array::from_host(&context, Array2::from_elem((CELLS, 1), CELLS as f32).view())?;
    let mut outflow = Array::zeros(&context, CELLS, 2)?;
    // No array crosses the bus in this loop.
    for _ in 0..250 {
        seam.copy(&mut state, Rows::Plain)?;
        faces.outflow(&flux, &state, &mut outflow)?;
        state.advance(0.4 * WIDTH, &inverse_volumes, &outflow)?;
    }
    state.update_host()?;

    let found = state.host()?;
    let (middle, mean) = (found[(CELLS / 2 + 20, 0)], found.column(0).iter().take(CELLS).sum::<f32>() / CELLS as f32);
    println!("the depth behind the bore is {middle:.4}, for an exact {MIDDLE_DEPTH:.4}, and the mean is {mean:.5}");
    assert!((middle - MIDDLE_DEPTH).abs() < 2e-3 && (mean - 1.5).abs() < 1e-4);
    if let Some(adapter) = adapter {
        let difference = faces.compare(&flux, found, &adapter)?;
        println!("the WGSL and the Rust differ by {:.1e}", difference.relative_max);
        assert!(difference.is_rounding(), "{difference:?}");
    }
    Ok(())
}
