//! The Smagorinsky viscosity of layered meshes.

use std::collections::HashMap;
use std::f64::consts::TAU;

use faceflux::backend::{Direction, Features};
use faceflux::kernels::Number;
use faceflux::layered::{Length, Mixing, Smagorinsky, Weights};
use faceflux::math::Vec3;
use faceflux::mesh::{BoxMesh, BoxShape, Mesh};
use faceflux::solver::Options;
use faceflux::{Error, Result};
use ndarray::{Array1, Array2, ShapeBuilder, array, s};

use crate::program::{faceflux, number, words};
use crate::support::{assert_refused, cpu, gpu, largest_gap};

/// Its viscosity is the deformation itself.
const UNIT: Mixing = Mixing::new(0.5, Length::Uniform(2.0), None);

/// From -1 to 1, and the same every time.
fn noise(seed: usize) -> f64 {
    ((seed as f64 * 12.9898 + 1.0).sin() * 43_758.545).fract()
}

#[derive(Clone)]
struct Polygons {
    nodes: Array2<f64>,
    edge_nodes: Array2<u32>,
    counts: Array1<u32>,
    cell_edges: Array2<u32>,
}

impl Polygons {
    /// Edges run either way, and some cells list theirs backwards or out of order.
    fn new(nodes: Vec<[f64; 2]>, cells: &[Vec<usize>]) -> Self {
        let (mut numbers, mut edge_nodes) = (HashMap::new(), Vec::new());
        let mut cell_edges = Array2::from_elem((cells.len(), cells.iter().map(Vec::len).max().unwrap() + 1), u32::MAX);
        for (cell, corners) in cells.iter().enumerate() {
            let edge = |k: usize| {
                let (from, to) = (corners[k] as u32, corners[(k + 1) % corners.len()] as u32);
                *numbers.entry((from.min(to), from.max(to))).or_insert_with(|| {
                    edge_nodes.push(if noise(edge_nodes.len()) > 0.0 { [from, to] } else { [to, from] });
                    edge_nodes.len() as u32 - 1
                })
            };
            let mut edges: Vec<_> = (0..corners.len()).map(edge).collect();
            match cell % 3 {
                0 => edges.reverse(),
                1 => edges.swap(0, 2),
                _ => {}
            }
            cell_edges.slice_mut(s![cell, ..edges.len()]).assign(&Array1::from(edges));
        }
        let counts = cells.iter().map(|corners| corners.len() as u32).collect();
        Self { nodes: nodes.into(), edge_nodes: edge_nodes.into(), counts, cell_edges }
    }

    /// A shaken grid, whose rows are cut into cells of 3, 4, 6, 8 and 14 edges. The long ones are concave.
    fn irregular() -> Self {
        const ACROSS: usize = 21;
        let shaken = |at: usize, seed| at as f64 + 0.2 * noise(seed);
        let nodes = (0..ACROSS * 6).map(|i| [shaken(i % ACROSS, 2 * i), shaken(i / ACROSS, 2 * i + 1)]).collect();
        let mut cells = Vec::new();
        for row in 0..5 {
            let (mut low, mut widths) = (row * ACROSS, [1, 2, 1, 1, 6, 1, 2, 1, 3, 1, 1]);
            widths.rotate_left(row);
            for (k, width) in widths.into_iter().enumerate() {
                let high = low + ACROSS;
                match (width, k % 2) {
                    (1, 0) => cells.extend([vec![low, low + 1, high], vec![low + 1, high + 1, high]]),
                    _ => cells.push((low..=low + width).chain((high..=high + width).rev()).collect()),
                }
                low += width;
            }
        }
        Self::new(nodes, &cells)
    }

    /// Stars that share no edge, with so many corners each.
    fn stars(corners: &[usize]) -> Self {
        let (mut nodes, mut cells) = (Vec::new(), Vec::new());
        for &count in corners {
            cells.push((nodes.len()..nodes.len() + count).collect());
            for k in 0..count {
                let (radius, (sin, cos)) = (1.0 + 0.6 * noise(nodes.len()), (TAU * k as f64 / count as f64).sin_cos());
                nodes.push([3.0 + radius * cos, radius * sin - 2.0]);
            }
        }
        Self::new(nodes, &cells)
    }

    fn weights(&self) -> Result<Weights> {
        Weights::planar(self.nodes.view(), self.edge_nodes.view(), self.counts.view(), self.cell_edges.view())
    }

    /// Each edge's middle and unit normal.
    fn edges(&self) -> Vec<(Vec3, Vec3)> {
        let node = |node: u32| Vec3::new(self.nodes[[node as usize, 0]], self.nodes[[node as usize, 1]], 0.0);
        let edge = |from: Vec3, to: Vec3| ((from + to) * 0.5, Vec3::new(to.y - from.y, from.x - to.x, 0.0).unit());
        self.edge_nodes.outer_iter().map(|ends| edge(node(ends[0]), node(ends[1]))).collect()
    }
}

/// The normal and the tangential velocity of a wind that is given at each place and level.
fn sampled(edges: &[(Vec3, Vec3)], levels: usize, wind: impl Fn(Vec3, f64) -> [f64; 2]) -> [Array2<f64>; 2] {
    [0, 1].map(|component| {
        Array2::from_shape_fn((edges.len(), levels), |(edge, level)| {
            let (middle, normal) = edges[edge];
            let [x, y] = wind(middle, level as f64);
            [x * normal.x + y * normal.y, y * normal.x - x * normal.y][component]
        })
    })
}

fn random_velocity(weights: &Weights, levels: usize) -> [Array2<f64>; 2] {
    [0, 1].map(|k| Array2::from_shape_fn((weights.edges(), levels), |(edge, level)| noise(edge * 300 + level * 2 + k)))
}

fn viscosity<R: Number>(weights: &Weights, mixing: Mixing, [u, v]: &[Array2<R>; 2], options: &Options) -> Array2<R> {
    Smagorinsky::new(weights, u.ncols(), mixing, options).unwrap().viscosity(u.view(), v.view()).unwrap()
}

/// On both backends and in both precisions, to within the rounding of the largest velocity.
#[track_caller]
fn assert_gives(weights: &Weights, mixing: Mixing, velocity: &[Array2<f64>; 2], wanted: &Array2<f64>) {
    let rounding = 32.0 * velocity.iter().flatten().fold(0.0, |most, speed| speed.abs().max(most));
    let narrow = velocity.each_ref().map(|speeds| speeds.mapv(|speed| speed as f32));
    for (backend, options) in [("CPU", cpu()), ("GPU", gpu())] {
        let in_f64 = viscosity(weights, mixing, velocity, &options);
        let in_f32 = viscosity(weights, mixing, &narrow, &options).mapv(f64::from);
        for (found, epsilon) in [(in_f64, f64::EPSILON), (in_f32, f32::EPSILON.into())] {
            assert_eq!(found.dim(), wanted.dim());
            let gap = largest_gap(found.view(), wanted.view());
            assert!(gap <= rounding * epsilon, "the {backend} is off by {gap:e}, with an epsilon of {epsilon:e}");
        }
    }
}

/// `deformation` is that of `wind` at each level.
#[track_caller]
fn assert_exact(wind: impl Fn(Vec3, f64) -> [f64; 2], deformation: impl Fn(f64) -> f64) {
    for polygons in [Polygons::irregular(), Polygons::stars(&[3, 4, 5, 6, 7, 8, 9, 10, 11, 40])] {
        let weights = polygons.weights().unwrap();
        let wanted = Array2::from_shape_fn((weights.cells(), 41), |(_, level)| deformation(level as f64));
        assert_gives(&weights, UNIT, &sampled(&polygons.edges(), 41, &wind), &wanted);
    }
}

#[test]
fn linear_shear_is_exact() {
    assert_exact(|at, level| [3.0 + level * at.y, -1.0], |level| level);
}

#[test]
fn linear_strain_is_exact() {
    assert_exact(|at, level| [level * at.x, -level * at.y], |level| 2.0 * level);
}

#[test]
fn any_linear_wind_is_exact() {
    let wind = |at: Vec3, level| [level * at.x + 0.7 * at.y, 1.9 * at.x + 5.0 * at.y];
    assert_exact(wind, |level| (level - 5.0).hypot(0.7 + 1.9));
}

#[test]
fn rigid_rotation_gives_zero() {
    assert_exact(|at, level| [2.0 - level * at.y, 1.0 + level * at.x], |_| 0.0);
}

#[test]
fn the_weights_of_a_square_have_the_stated_signs() {
    // The normals point down, right, up and right. The last points in.
    let (nodes, edges) = (array![[0., 0.], [2., 0.], [2., 2.], [0., 2.]], array![[0, 1], [1, 2], [2, 3], [0, 3]]);
    let weights = |nodes: Array2<f64>| {
        Weights::planar(nodes.view(), edges.view(), array![4].view(), array![[0, 1, 2, 3]].view()).unwrap().to_arrays()
    };
    let (signs, zeros) = (array![[-0.5, 0.5, -0.5, -0.5]], Array2::zeros((1, 4)));
    assert_eq!(weights(nodes.clone()), [signs.clone(), zeros.clone()]);
    assert_eq!(weights(&nodes + 1e15), [signs.clone(), zeros]);
    // Turning the square by 45° turns `a` into `b`.
    let [a, b] = weights(nodes.dot(&array![[1.0, 1.0], [-1.0, 1.0]]) * 0.5f64.sqrt());
    assert!(a.iter().all(|a| a.abs() < 1e-15) && largest_gap(b.view(), signs.view()) < 1e-15);
}

#[test]
fn a_2d_mesh_gives_exact_weights() {
    let mut data = BoxMesh::new(BoxShape::Tri, [7, 5, 1], [7.0, 5.0, 1.0]).data().unwrap();
    data.nodes.iter_mut().zip(0..).for_each(|(node, i)| *node += Vec3::new(noise(2 * i), noise(2 * i + 1), 0.0) * 0.2);
    let mesh = Mesh::new(data).unwrap();
    let edges: Vec<_> = mesh.face_centres().iter().zip(mesh.face_normals()).map(|(&at, n)| (at, n.unit())).collect();
    let velocity = sampled(&edges, 3, |at, level| [level * at.x + 3.0 * at.y, -at.x]);
    let wanted = Array2::from_shape_fn((mesh.cells(), 3), |(_, level)| (level as f64).hypot(2.0));
    assert_gives(&Weights::of_mesh(&mesh).unwrap(), UNIT, &velocity, &wanted);
}

#[test]
fn both_backends_follow_the_formula_for_any_weights_levels_lengths_and_cap() {
    let Polygons { counts, cell_edges, edge_nodes, .. } = Polygons::irregular();
    let weight = |seed, cell, k| if k < counts[cell] as usize { noise(seed + 50 * cell + k) } else { f64::NAN };
    let [a, b] = [0, 20].map(|seed| Array2::from_shape_fn(cell_edges.dim(), |(cell, k)| weight(seed, cell, k)));
    let weights = Weights::new(edge_nodes.nrows(), counts.view(), cell_edges.view(), a.view(), b.view()).unwrap();
    let lengths = Array1::from_shape_fn(counts.len(), |cell| 3.0 + noise(cell));
    for (levels, cap) in [(1, None), (41, Some(0.8)), (100, None), (100, Some(0.0))] {
        let [u, v] = &random_velocity(&weights, levels);
        let uncapped = Array2::from_shape_fn((counts.len(), levels), |(cell, level)| {
            let (mut tension, mut shear) = (0.0, 0.0);
            for k in 0..counts[cell] as usize {
                let at = [cell_edges[[cell, k]] as usize, level];
                tension += a[[cell, k]] * u[at] - b[[cell, k]] * v[at];
                shear += b[[cell, k]] * u[at] + a[[cell, k]] * v[at];
            }
            (0.25 * lengths[cell]).powi(2) * f64::hypot(tension, shear)
        });
        let wanted = uncapped.mapv(|it| it.min(cap.unwrap_or(f64::INFINITY)));
        let mixing = Mixing::new(0.25, Length::PerCell(lengths.view()), cap);
        assert_gives(&weights, mixing, &[u.clone(), v.clone()], &wanted);
    }
}

#[test]
fn the_cap_holds_only_the_levels_above_it() {
    let polygons = Polygons::stars(&[6; 5]);
    let velocity = sampled(&polygons.edges(), 41, |at, level| [level * at.y, 0.0]);
    let wanted = Array2::from_shape_fn((5, 41), |(_, level)| (level as f64).min(17.5));
    assert_gives(&polygons.weights().unwrap(), Mixing::new(0.5, UNIT.length, Some(17.5)), &velocity, &wanted);
}

#[test]
fn a_velocity_that_is_no_number_spoils_only_its_own_cell_and_level() {
    let weights = Polygons::stars(&[5, 3, 6, 12]).weights().unwrap();
    let mut velocity = random_velocity(&weights, 3);
    velocity[0][[0, 1]] = f64::NAN;
    for options in [cpu(), gpu()] {
        let found = viscosity(&weights, UNIT, &velocity, &options);
        assert!(found.indexed_iter().all(|(place, it)| it.is_finite() || place == (0, 1)));
    }
}

#[test]
fn each_call_moves_only_velocities_and_viscosities_and_takes_any_strides() {
    let weights = Polygons::irregular().weights().unwrap();
    let [u, v] = random_velocity(&weights, 5);
    let mut doubled_by_columns = Array2::zeros(u.dim().f());
    doubled_by_columns.assign(&(2.0 * &u));
    for options in [cpu(), gpu()] {
        let mut smagorinsky = Smagorinsky::new(&weights, 5, UNIT, &options).unwrap();
        let first = smagorinsky.viscosity(u.view(), v.view()).unwrap();
        assert_eq!(smagorinsky.viscosity(doubled_by_columns.view(), (2.0 * &v).view()).unwrap(), 2.0 * first);
        let transfers = smagorinsky.profile().transfers.into_iter().filter(|it| it.point != "setup");
        let (up, down) = (Direction::ToDevice, Direction::ToHost);
        assert_eq!(transfers.map(|it| (it.direction, it.count)).collect::<Vec<_>>(), [(up, 4), (down, 2)]);
    }
}

#[test]
fn a_faulty_mesh_is_refused() {
    let refuses = |change: fn(&mut Polygons), words| {
        let mut polygons = Polygons::stars(&[4, 3, 3]);
        change(&mut polygons);
        assert!(matches!(assert_refused(polygons.weights(), words), Error::Input(_)));
    };
    refuses(|it| it.nodes = Array2::zeros((10, 3)), "`nodes` has the shape [10, 3], not [10, 2]");
    refuses(|it| it.edge_nodes = Array2::zeros((10, 1)), "`edge_nodes` has the shape [10, 1]");
    refuses(|it| it.counts = array![4, 3], "`edge_counts` has the shape [2], not [3]");
    refuses(|it| (it.counts, it.cell_edges) = (array![], Array2::zeros((0, 6))), "no cells");
    refuses(|it| it.counts[1] = 0, "cell 1 has 0 edges");
    refuses(|it| it.counts[1] = 6, "cell 1 has 6 edges, not 1 to the 5 columns");
    refuses(|it| it.cell_edges[[2, 1]] = 10, "cell 2 names edge 10, and there are only 10");
    refuses(|it| it.edge_nodes[[3, 0]] = 10, "edge 3 names node 10, and there are only 10");
    refuses(|it| it.nodes[[4, 1]] = f64::NAN, "node 4 is not finite");
    refuses(|it| it.edge_nodes.row_mut(5).fill(4), "edge 5 has no length");
    refuses(|it| it.counts[0] = 3, "cell 0 has edges that do not form one loop");
    refuses(|it| it.cell_edges[[1, 1]] = 0, "cell 1 has edges that do not form one loop");
    refuses(|it| (it.counts, it.cell_edges) = (array![6], array![[4, 5, 6, 7, 8, 9]]), "do not form one loop");
    refuses(|it| it.nodes.slice_mut(s![7.., ..]).assign(&array![[0., 0.], [1., 2.], [3., 6.]]), "cell 2 has no area");

    let cube = BoxMesh::new(BoxShape::Hex, [1; 3], [1.0, 1.0, 1.0]).build().unwrap();
    assert_refused(Weights::of_mesh(&cube), "needs a 2D mesh");
}

#[test]
fn faulty_weights_parameters_and_velocities_are_refused() {
    let given = |edges, a: Array2<f64>, b: Array2<f64>| {
        Weights::new(edges, array![2].view(), array![[0, 1]].view(), a.view(), b.view())
    };
    let ones = || array![[1.0, 1.0]];
    assert_refused(given(2, array![[1.0]], ones()), "`a` has the shape [1, 1], not [1, 2]");
    assert_refused(given(2, ones(), array![[1.0], [1.0]]), "`b` has the shape [2, 1], not [1, 2]");
    assert_refused(given(1, ones(), ones()), "cell 0 names edge 1");
    assert_refused(given(2, ones(), array![[1.0, f64::NAN]]), "cell 0 has a weight that is not finite");
    let large = given(2, 1e50 * ones(), ones()).unwrap();
    assert_refused(Smagorinsky::<f32>::new(&large, 1, UNIT, &cpu()), "too large for f32");

    let weights = given(2, ones(), ones()).unwrap();
    let new = |levels, mixing: Mixing| Smagorinsky::<f32>::new(&weights, levels, mixing, &cpu());
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert_refused(new(1, Mixing::new(bad, UNIT.length, None)), "`coefficient` must be finite and not negative");
        assert_refused(new(1, Mixing::new(0.5, UNIT.length, Some(bad))), "`cap` must be");
        assert_refused(new(1, Mixing::new(0.5, Length::Uniform(bad), None)), "`length` must be");
        assert_refused(new(1, Mixing::new(0.5, Length::PerCell(array![bad].view()), None)), "`length` of cell 0");
    }
    assert_refused(new(1, Mixing::new(0.5, Length::Uniform(1e30), None)), "too large for f32");
    assert_refused(new(1, Mixing::new(0.5, Length::PerCell(array![1.0, 1.0].view()), None)), "shape [2], not [1]");
    assert_refused(new(0, UNIT), "at least one level");

    let (mut smagorinsky, right, turned) = (new(3, UNIT).unwrap(), Array2::ones((2, 3)), Array2::ones((3, 2)));
    assert_refused(smagorinsky.viscosity(turned.view(), right.view()), "`normal` has the shape [3, 2], not [2, 3]");
    assert_refused(smagorinsky.viscosity(right.view(), turned.view()), "`tangential` has the shape");
    assert!(smagorinsky.viscosity(right.view(), right.view()).is_ok());
}

#[test]
fn what_a_backend_cannot_hold_is_refused() {
    let weights = Polygons::irregular().weights().unwrap();
    for mut options in [cpu(), gpu()] {
        assert_refused(Smagorinsky::<f64>::new(&weights, usize::MAX, UNIT, &options), "too many for a binding");
        options.binding_limit = Some(4096);
        assert_refused(Smagorinsky::<f64>::new(&weights, 41, UNIT, &options), "holds 512 numbers in f64");
        assert_refused(Smagorinsky::<f64>::new(&weights, 1, UNIT, &options), "`edge_weights` needs");
    }
    let mut plain = gpu();
    plain.features = Features::NONE;
    assert_refused(Smagorinsky::<f64>::new(&weights, 41, UNIT, &plain), "lacks f64");
    assert!(Smagorinsky::<f32>::new(&weights, 41, UNIT, &plain).is_ok());
}

#[test]
fn the_benchmark_counts_each_array_once_and_checks_its_result() {
    let found = faceflux(&words("bench --levels 41 --cubes 5 --backend cpu --set numerics.precision=f32 --json"));
    let found = found.expect(0, &[]).json();
    assert!(found["cells"] == 25 && found["edges"] == 94 && found["precision"] == "f32", "{found}");
    let bytes = number(&found["kernel_gb_per_s"]) * number(&found["kernel_ms"]) * 1e6;
    assert_eq!(bytes.round(), f64::from(4 * ((2 * 94 + 25) * 41 + 25 * (6 * 3 + 1))));
    assert!(number(&found["largest_error"]) < 1e-5);

    let refused = |flags: &str, status, error| {
        faceflux(&words(&format!("bench --backend cpu --levels {flags}"))).expect(status, &[error])
    };
    refused("0", 2, "--levels");
    refused("41 --set numerics.precision=mixed", 2, "f32 or f64");
    refused("41 --set numerics.flux=roe", 2, "numerics.precision");
    refused("41 --cubes 65535", 1, "too many for a binding");
}
