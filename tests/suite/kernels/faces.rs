//! Gradients, face loops and periodic copies.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use faceflux::backend::Features;
use faceflux::case::{Flux, Limiter};
use faceflux::kernels::{Array, Context, Euler, Faces, Number, OwnFlux, Periodic, Rows};
use faceflux::math::Vec3;
use faceflux::mesh::{Mesh, MeshData};
use faceflux::solver::Options;
use ndarray::{Array2, ArrayView2, Axis, array, s};

use super::{assert_columns_near, fetched, scattered};
use crate::meshes::planar;
use crate::support::*;

/// The last has no atomics but those of plain WGSL.
fn backends() -> [Options; 3] {
    let mut plain = gpu();
    plain.features = Features::NONE;
    plain.features.f64 = true;
    [cpu(), gpu(), plain]
}

/// A distorted mesh, with a ghost beyond each boundary face.
struct Grid {
    mesh: Mesh,
    centres: Vec<Vec3>,
    face_cells: Vec<[u32; 2]>,
}

impl Grid {
    fn new() -> Self {
        Self::of(planar([9, 7], 0.3))
    }

    fn of(data: MeshData) -> Self {
        let mesh = Mesh::new(data).unwrap();
        let (mut centres, mut face_cells) = (mesh.cell_centres().to_vec(), mesh.face_cells().to_vec());
        for (cells, &middle) in face_cells.iter_mut().zip(mesh.face_centres()).skip(mesh.interior_faces()) {
            cells[1] = centres.len() as u32;
            centres.push(middle * 2.0 - centres[cells[0] as usize]);
        }
        Self { mesh, centres, face_cells }
    }

    fn on<R: Number>(&self, context: &Context<R>) -> faceflux::Result<Faces<R>> {
        let rows = |all: &[Vec3]| Array2::from(all.iter().map(|it| [it.x, it.y, it.z]).collect::<Vec<_>>());
        let [centres, normals, middles] =
            [&self.centres[..], self.mesh.face_normals(), self.mesh.face_centres()].map(rows);
        let cells = Array2::from(self.face_cells.clone());
        Faces::new(context, self.mesh.cells(), centres.view(), cells.view(), normals.view(), middles.view())
    }

    fn filled<const N: usize>(&self, at: impl Fn(Vec3) -> [f64; N]) -> Array2<f64> {
        Array2::from(self.centres.iter().map(|&centre| at(centre)).collect::<Vec<_>>())
    }

    /// `flux` gets a face, its two rows and its normal.
    fn outflow<const N: usize>(&self, flux: impl Fn(usize, [usize; 2], Vec3) -> [f64; N]) -> Array2<f64> {
        let mut sums = Array2::zeros((self.centres.len(), N));
        for (face, (cells, &normal)) in self.face_cells.iter().zip(self.mesh.face_normals()).enumerate() {
            let cells @ [left, right] = cells.map(|cell| cell as usize);
            for (k, value) in flux(face, cells, normal).into_iter().enumerate() {
                sums[(left, k)] += value;
                sums[(right, k)] -= value;
            }
        }
        sums.slice_move(s![..self.mesh.cells(), ..])
    }
}

fn air(at: Vec3) -> [f64; 5] {
    [1.2 + 0.2 * at.x - 0.1 * at.y, 100.0 + 30.0 * at.y, 20.0 - 50.0 * at.x, 0.0, 1e5 + 2e4 * at.x + 1e4 * at.y]
}

/// With linear states, both sides of a face agree, and every scheme gives the exact flux at its middle.
fn assert_exact_on_linear_air<R: Number + Into<f64>>(narrow: fn(f64) -> R, tolerance: f64) {
    let grid = Grid::new();
    let (cells, rows) = (grid.mesh.cells(), grid.centres.len());
    let slopes = grid.filled(|_| [0.2, -0.1, 0., 0., -50., 0., 30., 0., 0., 0., 0., 0., 2e4, 1e4, 0.]);
    let wanted = grid.outflow(|face, _, normal| {
        let [density, u, v, _, pressure] = air(grid.mesh.face_centres()[face]);
        let mass = density * (u * normal.x + v * normal.y);
        let enthalpy = 3.5 * pressure / density + 0.5 * (u * u + v * v);
        [mass, mass * u + pressure * normal.x, mass * v + pressure * normal.y, 0.0, mass * enthalpy]
    });
    for (options, flux) in backends().iter().zip([Flux::Roe, Flux::Hllc, Flux::Roe]) {
        let context = Context::<R>::new(options).unwrap();
        let (faces, mut euler) = (grid.on(&context).unwrap(), Euler::new(1.4, 1.2, 340.0).unwrap());
        (euler.flux, euler.limiter) = (flux, Limiter::None);
        let state = Array::from_host(&context, grid.filled(air).mapv(narrow).view()).unwrap();
        let mut start = slopes.mapv(narrow);
        start.slice_mut(s![..cells, ..]).fill(narrow(7.0));
        let mut gradients = Array::from_host(&context, start.view()).unwrap();
        let mut outflow = Array::zeros(&context, cells, 5).unwrap();
        // The second time, the sums must start from zero again.
        for _ in 0..2 {
            faces.gradients(&euler, &state, &mut gradients).unwrap();
            faces.euler_outflow(&euler, &state, Some(&gradients), &mut outflow).unwrap();
        }
        let transfers = context.profile().transfers;
        assert!(transfers.iter().all(|it| ["setup", "update_device"].contains(&&it.point[..])), "{transfers:?}");
        assert_eq!(gradients.shape(), [rows, 15]);
        assert_columns_near(fetched(&mut gradients).view(), slopes.view(), 30.0 * tolerance);
        assert_columns_near(fetched(&mut outflow).view(), wanted.view(), tolerance);
    }
}

#[test]
fn gradients_and_fluxes_are_exact_on_linear_states() {
    assert_exact_on_linear_air::<f64>(|it| it, 1e-12);
    assert_exact_on_linear_air::<f32>(|it| it as f32, 1e-4);
}

#[test]
fn steps_of_a_gas_change_its_amounts_by_the_outflow() {
    let grid = Grid::new();
    let (cells, start) = (grid.mesh.cells(), grid.filled(air));
    let amounts = |states: ArrayView2<f64>| {
        let of = |it: [f64; 5]| {
            [it[0], it[0] * it[1], it[0] * it[2], 0.0, 2.5 * it[4] + 0.5 * it[0] * (it[1].powi(2) + it[2].powi(2))]
        };
        Array2::from(states.rows().into_iter().map(|row| of(std::array::from_fn(|k| row[k]))).collect::<Vec<_>>())
    };
    let outflows = backends().map(|options| {
        let context = Context::<f64>::new(&options).unwrap();
        let (faces, euler) = (grid.on(&context).unwrap(), Euler::new(1.4, 1.2, 340.0).unwrap());
        let paces = Array2::from_shape_fn((cells, 1), |(cell, _)| 1.0 / grid.mesh.cell_volumes()[cell]);
        let (mut state, mut outflow) =
            (Array::from_host(&context, start.view()).unwrap(), Array::zeros(&context, cells, 5).unwrap());
        faces.euler_outflow(&euler, &state, None, &mut outflow).unwrap();
        euler.advance(1e-5, &Array::from_host(&context, paces.view()).unwrap(), &outflow, &mut state).unwrap();
        let (mut wanted, outflow) = (amounts(start.view()), fetched(&mut outflow));
        wanted.slice_mut(s![..cells, ..]).scaled_add(-1e-5, &(&outflow * &paces));
        assert_columns_near(amounts(fetched(&mut state).view()).view(), wanted.view(), 1e-14);
        outflow
    });
    assert!(outflows[0][(0, 0)].abs() > 1e-3);
    outflows[1..].iter().for_each(|outflow| assert_columns_near(outflow.view(), outflows[0].view(), 1e-12));
}

const CENTRAL: &str = "fn flux(left: State, right: State, normal: vec3<real>) -> State {
    return State(normal.x * (left[0] + right[0]), normal.y * (left[1] * right[0]));
}";

fn central<R: Number + std::ops::Add<Output = R> + std::ops::Mul<Output = R>>(wgsl: &str) -> OwnFlux<R> {
    let rust = |left: [R; 2], right: [R; 2], normal: [R; 3]| {
        [normal[0] * (left[0] + right[0]), normal[1] * (left[1] * right[0])]
    };
    OwnFlux::new(wgsl, rust, [1.0, 1e9]).unwrap()
}

#[test]
fn a_callers_flux_is_summed_and_stepped_whatever_its_units() {
    let grid = Grid::new();
    let (cells, start) = (grid.mesh.cells(), scattered(grid.centres.len(), 2, 0.0) * array![1.0, 1e9]);
    let wanted = grid.outflow(|_, [left, right], normal| {
        [normal.x * (start[(left, 0)] + start[(right, 0)]), normal.y * start[(left, 1)] * start[(right, 0)]]
    });
    let mut stepped = start.clone();
    stepped.slice_mut(s![..cells, ..]).scaled_add(-0.75, &wanted);
    for options in backends() {
        let context = Context::<f64>::new(&options).unwrap();
        let (mut state, mut outflow) =
            (Array::from_host(&context, start.view()).unwrap(), Array::zeros(&context, cells, 2).unwrap());
        grid.on(&context).unwrap().outflow(&central(CENTRAL), &state, &mut outflow).unwrap();
        state
            .advance(0.25, &Array::from_host(&context, Array2::from_elem((cells, 1), 3.0).view()).unwrap(), &outflow)
            .unwrap();
        assert_columns_near(fetched(&mut outflow).view(), wanted.view(), 1e-13);
        assert_columns_near(fetched(&mut state).view(), stepped.view(), 1e-13);

        let context = Context::<f32>::new(&options).unwrap();
        let state = Array::from_host(&context, start.mapv(|it| it as f32).view()).unwrap();
        let mut outflow = Array::zeros(&context, cells, 2).unwrap();
        grid.on(&context).unwrap().outflow(&central(CENTRAL), &state, &mut outflow).unwrap();
        assert_columns_near(fetched(&mut outflow).view(), wanted.view(), 1e-5);
    }
}

#[test]
fn fluxes_a_thousand_times_the_typical_keep_their_digits() {
    let grid = Grid::new();
    let start = scattered(grid.centres.len(), 2, 0.0) * array![1e3, 1e9];
    let wanted = grid.outflow(|_, [left, right], normal| {
        [normal.x * (start[(left, 0)] + start[(right, 0)]), normal.y * start[(left, 1)] * start[(right, 0)]]
    });
    for options in backends() {
        let context = Context::<f64>::new(&options).unwrap();
        let mut outflow = Array::zeros(&context, grid.mesh.cells(), 2).unwrap();
        let state = Array::from_host(&context, start.view()).unwrap();
        grid.on(&context).unwrap().outflow(&central(CENTRAL), &state, &mut outflow).unwrap();
        assert_columns_near(fetched(&mut outflow).view(), wanted.view(), 1e-14);
    }
}

#[test]
fn compare_tells_a_slip_in_the_wgsl_from_rounding() {
    let grid = Grid::new();
    let state = scattered(grid.centres.len(), 2, 0.0) * array![1.0, 1e9];
    let faces = grid.on(&Context::<f64>::new(&cpu()).unwrap()).unwrap();
    let compare = |wgsl: &str| faces.compare(&central(wgsl), state.view(), &ADAPTER);
    assert!(compare(CENTRAL).unwrap().is_rounding());
    assert!(!compare(&CENTRAL.replace("normal.x", "1.000001 * normal.x")).unwrap().is_rounding());
    let error = assert_refused(compare(&CENTRAL.replace("normal.y", "nromal.y")), "nromal");
    assert!(error.to_string().contains("wgsl:2:"), "{error}");
}

#[test]
fn a_context_goes_on_after_a_flux_that_fails() {
    let grid = Grid::new();
    for options in backends() {
        let context = Context::<f64>::new(&options).unwrap();
        let (faces, mut outflow) = (grid.on(&context).unwrap(), Array::zeros(&context, grid.mesh.cells(), 2).unwrap());
        let mut state = Array::from_host(&context, scattered(grid.centres.len(), 2, 0.0).view()).unwrap();
        if options.adapter.is_some() {
            assert_refused(faces.outflow(&central("fn flux() {}"), &state, &mut outflow), "does not compile");
        }
        for (value, fits) in [(f64::NAN, false), (1e6, false), (1.0, true)] {
            state.host_mut().unwrap()[(5, 0)] = value;
            state.update_device().unwrap();
            faces.outflow(&central(CENTRAL), &state, &mut outflow).unwrap();
            match fits {
                true => outflow.update_host().unwrap(),
                false => {
                    assert_refused(state.sums(), "not a number, or over 4096 times");
                    assert_refused(outflow.update_host(), "spoilt by an earlier fault: a flux of cell");
                    outflow.overlook_fault();
                    outflow.update_host().unwrap();
                }
            }
        }
    }
}

#[test]
fn a_flux_that_panics_leaves_nothing_in_later_sums_and_old_fluxes_are_dropped() {
    let (grid, context, token) = (Grid::new(), Context::<f64>::new(&cpu()).unwrap(), Arc::new(()));
    let (faces, mut outflow) = (grid.on(&context).unwrap(), Array::zeros(&context, grid.mesh.cells(), 1).unwrap());
    let state = Array::from_host(&context, grid.filled(|at| [at.x]).view()).unwrap();
    for _ in 0..30 {
        let held = token.clone();
        let flux = OwnFlux::new("", move |_, _, _| [Arc::strong_count(&held) as f64], [100.0]).unwrap();
        faces.outflow(&flux, &state, &mut outflow).unwrap();
    }
    assert!(Arc::strong_count(&token) < 12);

    // More faces than one task takes, so that some are added before the panic.
    let (grid, calls) = (Grid::of(planar([30, 30], 0.3)), AtomicUsize::new(0));
    let (faces, mut outflow) = (grid.on(&context).unwrap(), Array::zeros(&context, grid.mesh.cells(), 1).unwrap());
    let state = Array::from_host(&context, grid.filled(|at| [at.x]).view()).unwrap();
    let rust = move |left: [f64; 1], _, _| if calls.fetch_add(1, Relaxed) == 1500 { panic!("planted") } else { left };
    let flux = OwnFlux::new("", rust, [1.0]).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| faces.outflow(&flux, &state, &mut outflow))).is_err());
    faces.outflow(&flux, &state, &mut outflow).unwrap();
    let wanted = grid.outflow(|_, [left, _], normal| [grid.centres[left].x * normal.length()]);
    assert_columns_near(fetched(&mut outflow).view(), wanted.view(), 1e-13);
}

fn assert_bad_gas_is_told<R: Number>(narrow: fn(f64) -> R) {
    let grid = Grid::new();
    let (cells, ghost) = (grid.mesh.cells(), grid.centres.len() - 1);
    for options in [cpu(), gpu()] {
        let context = Context::<R>::new(&options).unwrap();
        let (faces, euler) = (grid.on(&context).unwrap(), Euler::new(1.4, 1.2, 340.0).unwrap());
        let array = |values: Array2<f64>| Array::from_host(&context, values.mapv(narrow).view()).unwrap();
        let mut outflow = Array::zeros(&context, cells, 5).unwrap();
        for (place, value) in [((3, 4), -1e5), ((ghost, 0), 0.0), ((5, 2), f64::NAN)] {
            let mut values = grid.filled(air);
            values[place] = value;
            let state = array(values);
            for _ in 0..2 {
                faces.euler_outflow(&euler, &state, None, &mut outflow).unwrap();
                assert_refused(context.wait(), &format!("the state in row {} ", place.0));
            }
        }
        let (mut state, gradients) = (array(grid.filled(air)), array(grid.filled(|_| [f64::NAN; 15])));
        faces.euler_outflow(&euler, &state, Some(&gradients), &mut outflow).unwrap();
        assert_refused(context.wait(), "is not a number");
        faces.euler_outflow(&euler, &state, None, &mut outflow).and_then(|()| context.wait()).unwrap();
        euler.advance(1e3, &array(Array2::ones((cells, 1))), &outflow, &mut state).unwrap();
        assert_refused(state.update_host(), "is not positive");
        assert_refused(faces.euler_outflow(&euler, &state, None, &mut outflow), "`state` is spoilt");
    }
}

#[test]
fn a_state_that_no_gas_can_have_is_told_every_time() {
    assert_bad_gas_is_told::<f64>(|it| it);
    assert_bad_gas_is_told::<f32>(|it| it as f32);
}

#[test]
fn cells_along_any_line_have_the_gradient_along_it() {
    let context = Context::<f64>::new(&cpu()).unwrap();
    for along in [array![1.0, 0.0, 0.0], array![0.0, 0.0, 1.0], array![0.6, 0.48, 0.64]] {
        let at = |places: &[f64]| Array2::from_shape_fn((places.len(), 3), |(row, k)| places[row] * along[k]);
        let (centres, normals, middles) = (at(&[0.0, -1.0, 2.0]), at(&[1.0, 1.0]), at(&[-0.5, 1.0]));
        let cells = array![[1, 0], [0, 2]];
        let faces = Faces::new(&context, 1, centres.view(), cells.view(), normals.view(), middles.view()).unwrap();
        let states = Array2::from([0.0, -1.0, 2.0].map(|x| [5.0 + 2.0 * x, 0.0, 0.0, 0.0, 1.0]).to_vec());
        let (mut euler, mut gradients) = (Euler::new(1.4, 1.0, 1.0).unwrap(), Array::zeros(&context, 3, 15).unwrap());
        euler.limiter = Limiter::None;
        faces.gradients(&euler, &Array::from_host(&context, states.view()).unwrap(), &mut gradients).unwrap();
        assert_columns_near(fetched(&mut gradients).slice(s![..1, ..3]), at(&[2.0]).view(), 1e-14);
    }
}

#[test]
fn periodic_copies_turn_vectors_and_tensors() {
    let quarter = Some([[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    for options in [cpu(), gpu()] {
        let context = Context::<f64>::new(&options).unwrap();
        let seam = Periodic::new(&context, 2, &[1], quarter).unwrap();
        let ghost = |rows, width: usize| {
            let values = Array2::from_shape_fn((4, width), |(row, k)| if row == 1 { k as f64 + 1.0 } else { 0.0 });
            let mut array = Array::from_host(&context, values.view()).unwrap();
            seam.copy(&mut array, rows).unwrap();
            let found = fetched(&mut array);
            assert_eq!(found.select(Axis(0), &[0, 1, 3]), values.select(Axis(0), &[0, 1, 3]));
            found.row(2).to_vec()
        };
        assert_eq!(ghost(Rows::Plain, 3), [1., 2., 3.]);
        assert_eq!(ghost(Rows::States, 5), [1., -3., 2., 4., 5.]);
        assert_eq!(
            ghost(Rows::Gradients, 15),
            [-2., 1., 3., 8., -7., -9., -5., 4., 6., -11., 10., 12., -14., 13., 15.]
        );
        assert_refused(seam.copy(&mut Array::zeros(&context, 2, 1).unwrap(), Rows::Plain), "[2, 1], not [3, 1]");
        assert_refused(Periodic::new(&context, 2, &[0, 2], None), "source 1 is row 2");
        assert_refused(Periodic::new(&context, 2, &[0], Some([[1.0; 3]; 3])), "orthogonal");
    }
}

#[test]
fn stale_sides_wrong_shapes_and_bad_indices_are_refused() {
    let (context, mut grid) = (Context::<f64>::new(&cpu()).unwrap(), Grid::new());
    let (faces, flux, cells, rows) =
        (grid.on(&context).unwrap(), central(CENTRAL), grid.mesh.cells(), grid.centres.len());
    let zeros = |rows, width| Array::zeros(&context, rows, width).unwrap();
    let (mut state, mut outflow) = (zeros(rows, 2), zeros(cells, 2));
    faces.outflow(&flux, &state, &mut outflow).unwrap();
    assert_refused(outflow.host(), "stale on the host");
    assert_refused(outflow.host_mut(), "stale on the host");
    assert_refused(outflow.update_device(), "stale on the host");
    state.host_mut().unwrap().fill(1.0);
    assert_refused(faces.outflow(&flux, &state, &mut outflow), "`state` is stale on the device");
    assert_refused(state.update_host(), "stale on the device");

    assert_refused(faces.outflow(&flux, &zeros(cells, 2), &mut outflow), "`state` has the shape");
    assert_refused(faces.outflow(&flux, &zeros(rows, 2), &mut zeros(cells, 3)), "`outflow` has the shape");
    let foreign = Array::zeros(&Context::new(&cpu()).unwrap(), rows, 2).unwrap();
    assert_refused(faces.outflow(&flux, &foreign, &mut outflow), "another context");
    assert_refused(Array::zeros(&context, 0, 1), "some rows");
    assert_refused(Array::zeros(&context, usize::MAX, 2), "more than");

    grid.face_cells[3].reverse();
    assert_refused(grid.on(&context), "normal of face 3");
    grid.face_cells[2][1] = rows as u32;
    assert_refused(grid.on(&context), "face 2 names row");
}
