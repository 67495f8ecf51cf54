//! The Jacobian-free product and the preconditioner's blocks, against the exact derivative of the residual itself.
//! That comes from running the residual's own kernels on dual numbers.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use super::{PseudoTransient, send};
use crate::backend::{Element, Field, TILE, Values};
use crate::case::Case;
use crate::linear::LinearOperator;
use crate::linear::fgmres::ASSURED_ITERATIONS;
use crate::math::Vec3;
use crate::physics::unknowns::{FLOW_UNKNOWNS, UNKNOWNS};
use crate::solver::system::System;
use crate::solver::{Options, Problem, Solver, Status, Stepper};

const OPEN_BOX: &str = r#"
    mesh.box = { shape = "tet", cubes = [3, 3, 3] }
    gas = { gas_constant = 1, viscosity = 1e-3 }
    freestream = { mach = 0.5, alpha = 10, pressure = 0.7, temperature = 0.8 }
    initial.velocity = ["0.4 + 0.2 * sin(6 * y)", "0.3 * cos(5 * x + z)", "0.1 + 0.2 * sin(9 * x)"]
    [boundary]
    xmin = { type = "inlet", total_pressure = 0.9, total_temperature = 1, direction = [3, 1, -1] }
    xmax = { type = "outlet", pressure = 0.6 }
    ymin.type = "farfield"
    ymax.type = "wall"
    zmin = { type = "supersonic_inlet", velocity = [0, 0, 2] }
    zmax.type = "supersonic_outlet"
"#;

const CHANNEL: &str = r#"
    mesh.box = { shape = "quad", cubes = [4, 12], size = [1, 0.1] }
    gas = { gas_constant = 1, viscosity = 1e-3 }
    initial = { velocity = ["0.2 + 3 * y", 0.05], pressure = 0.7, temperature = 0.8 }
    periodic = [{ pair = ["xmin", "xmax"] }]
    boundary = { ymin.type = "wall", ymax = { type = "wall", temperature = 1 } }
"#;

/// From -1 to 1, for one unknown at a place.
type Pattern = fn(Vec3, usize) -> f64;

const ROUGH: Pattern = |at, unknown| (at.dot(Vec3::new(311.0, 527.0, 733.0)) + 2.0 * unknown as f64).sin();
const LAYERED: Pattern = |at, unknown| (527.0 * at.y + 2.0 * unknown as f64).sin();

/// A step that is linearised about a state with no symmetry but its pattern's, and with no pseudo-time term.
struct Linearised {
    system: System,
    newton: PseudoTransient,
    /// A row for each cell, in the solver's order.
    direction: Vec<f64>,
    size: usize,
}

impl Linearised {
    fn new(text: &str, settings: &str, pattern: Pattern) -> Self {
        let settings: Vec<_> = settings.split_whitespace().map(String::from).collect();
        let (problem, options) =
            (Arc::new(Problem::new(Case::parse(text, &settings).unwrap()).unwrap()), Options::default());
        let scheme = options.scheme(&problem.case).unwrap();
        let mut system = System::new(options.backend(scheme.widths()).unwrap(), problem.clone(), scheme).unwrap();
        let mut newton = PseudoTransient::new(&mut system).unwrap();
        let (mut state, centres) = (problem.initial_state().unwrap(), problem.mesh.cell_centres());
        for (row, &centre) in state.iter_mut().zip(centres) {
            row.iter_mut().enumerate().for_each(|(i, value)| *value *= 1.0 + 0.05 * pattern(centre, i));
        }
        system.write_state(&state).and_then(|()| newton.start(&mut system)).unwrap();
        send(&mut system, newton.cfl, &[1.0]).and_then(|()| system.device.run(&newton.linearise)).unwrap();
        let base = newton.fgmres.operator.bases[0];
        send(&mut system, base.pseudo_time_diagonal, &vec![0.0; state.len() * problem.equations()]).unwrap();

        let (size, order) = (base.packing.size, &system.domain.order);
        let row = |&cell: &u32| (0..size).map(move |i| f64::from(pattern(centres[cell as usize] * 1.7, i) as f32));
        Self { direction: order.iter().flat_map(row).collect(), system, newton, size }
    }

    fn read<T: bytemuck::Pod>(&mut self, field: Field) -> Vec<T> {
        self.system.device.sync("test");
        self.system.device.read_rows(field, 0..field.rows).unwrap()
    }

    /// The exact product, with the weights and scales of the linear system.
    fn exact_product(&mut self) -> Vec<f64> {
        let (base, flow) = (self.newton.fgmres.operator.bases[0], self.system.residual.flows[0]);
        let [scales, weights] = [base.variable_scales, base.weights].map(|field| self.read::<f64>(field));
        let width = base.weights.row.width();
        let mut rates = vec![[0.0; UNKNOWNS]; flow.cells];
        for (at, number) in self.direction.iter().enumerate() {
            let (cell, i) = (at / self.size, base.packing.unknown(at % self.size));
            rates[cell][i] = number * scales[cell * width + i];
        }
        let columns =
            |range: std::ops::Range<usize>| rates.iter().flat_map(|row| row[range.clone()].to_vec()).collect();
        let mut seeds = vec![(flow.state, columns(0..FLOW_UNKNOWNS))];
        seeds.extend(flow.scalars.map(|field| (field, columns(FLOW_UNKNOWNS..width))));
        let residual = &self.system.residual;
        let derivatives = self.system.device.differentiate(&residual.launches, &seeds, residual.residuals[0]);
        let weighted = |at: usize| {
            let (cell, i) = (at / self.size, base.packing.unknown(at % self.size));
            derivatives[cell * width + i] * weights[cell * width + i]
        };
        (0..self.direction.len()).map(weighted).collect()
    }

    fn jacobian_free_product(&mut self) -> Vec<f64> {
        let (device, operator) = (&mut self.system.device, &self.newton.fgmres.operator);
        let (cells, row) = (self.direction.len() / self.size, operator.bases[0].packing.row());
        let [vector, result] = ["vector", "result"].map(|name| device.zeros(name, cells, row, Element::F32).unwrap());
        device.write(vector, Values::reals(Element::F32, self.direction.clone())).unwrap();
        operator.product(device, &[vector], &[result]).and_then(|launches| device.run(&launches)).unwrap();
        self.read(result)
    }

    /// Multiplies by the preconditioner's blocks, as they are before it factors them.
    fn product_of_blocks(&mut self) -> Vec<f64> {
        let (device, assemble) = (&self.system.device, &self.newton.fgmres.preconditioner.assemble);
        let assembles = |&launch: &_| device.work_of(launch).is_ok_and(|it| it.description().name == "jacobian");
        let turns: Vec<_> = assemble.split_inclusive(assembles).map(<[_]>::to_vec).collect();
        let hierarchy = self.system.domain.hierarchy.as_ref().unwrap();
        let first_slots: Vec<_> = hierarchy.levels[0].lines[0].groups.iter().map(|it| it.first_slot).collect();
        let (size, slots, base) = (self.size, hierarchy.slots[0], self.newton.fgmres.operator.bases[0]);
        let (slot_of, weights) = (self.read::<f64>(slots), self.read::<f64>(base.weights));
        let cell_in = |slot: usize| slot_of.iter().position(|&it| it as usize == slot);
        let mut product = vec![0.0; self.direction.len()];
        let matrices = self.newton.fgmres.preconditioner.multigrid.smoothers[0].matrices(0);
        for ((first_slot, (lines, systems)), turn) in first_slots.into_iter().zip(matrices).zip(turns) {
            self.system.device.run(&turn).unwrap();
            let fields = [systems.lower, systems.diagonal, systems.upper, lines.couplings, lines.neighbours];
            let [lower, diagonal, upper, couplings, neighbours] = fields.map(|field| self.read::<f64>(field));
            let [offsets, places, lengths] =
                [lines.table.offsets, systems.places, systems.lengths].map(|it| self.read::<f64>(it));
            for (place, &length) in places.chunks(2).zip(&lengths) {
                let (length, pitch) = (length as usize, place[1] as usize);
                for k in 0..length {
                    let row = place[0] as usize + k * pitch;
                    let mut terms = vec![(&diagonal, row, first_slot + row)];
                    terms.extend((k > 0).then(|| (&lower, row, first_slot + row - pitch)));
                    terms.extend((k + 1 < length).then(|| (&upper, row, first_slot + row + pitch)));
                    let entries = offsets[row / TILE] as usize + row % TILE..offsets[row / TILE + 1] as usize;
                    terms.extend(entries.step_by(TILE).map(|entry| (&couplings, entry, neighbours[entry] as usize)));
                    for (blocks, index, slot) in terms {
                        let (own, Some(other)) = (cell_in(first_slot + row).unwrap(), cell_in(slot)) else { continue };
                        for (at, entry) in blocks[index * size * size..][..size * size].iter().enumerate() {
                            let weight = weights[own * base.weights.row.width() + base.packing.unknown(at / size)];
                            product[own * size + at / size] +=
                                weight * entry * self.direction[other * size + at % size];
                        }
                    }
                }
            }
        }
        product
    }

    /// The largest relative error of any equation, in the L2 norm over the cells.
    fn relative_error(mut self, product: fn(&mut Self) -> Vec<f64>) -> f64 {
        let (exact, found) = (self.exact_product(), product(&mut self));
        let of_equation = |equation: usize| {
            let pairs = exact.iter().zip(&found).skip(equation).step_by(self.size);
            let error: f64 = pairs.clone().map(|(exact, found)| (exact - found).powi(2)).sum();
            (error / pairs.map(|(exact, _)| exact * exact).sum::<f64>()).sqrt()
        };
        (0..self.size).map(of_equation).max_by(f64::total_cmp).unwrap().abs()
    }
}

#[test]
fn the_jacobian_free_product_is_the_derivative_of_the_residual() {
    let cases = [
        (OPEN_BOX, ""),
        (OPEN_BOX, "numerics.flux=hllc numerics.limiter=van_albada frame.rotation={axis=[0,1,0],rate=0.1}"),
        (OPEN_BOX, "physics.model=laminar boundary.ymin.type=symmetry boundary.xmax={type='outlet',mass_flow=0.3}"),
        (OPEN_BOX, "physics.model=sa"),
        (OPEN_BOX, "physics.model=sst"),
        (OPEN_BOX, "physics.model=sa numerics.turbulence_order=2"),
        (CHANNEL, "physics.model=sst"),
    ];
    let errors = cases.map(|(text, settings)| {
        Linearised::new(text, settings, ROUGH).relative_error(Linearised::jacobian_free_product)
    });
    assert!(errors.iter().all(|&error| error < 1e-5), "{errors:?}");
}

const FIRST_ORDER: &str = "numerics.order=1 numerics.shock_fix=none numerics.flux=roe";

/// The blocks leave nothing out of a first-order inviscid residual, nor out of a viscous one that varies only across a
/// layer.
#[test]
fn the_blocks_are_the_derivative_of_a_first_order_thin_layer_residual() {
    let cases = [
        (OPEN_BOX, "", ROUGH),
        (OPEN_BOX, "numerics.flux=hllc frame.rotation={axis=[0,1,0],rate=0.1}", ROUGH),
        (CHANNEL, "", ROUGH),
        (CHANNEL, "physics.model=laminar", LAYERED),
    ];
    let errors = cases.map(|(text, settings, pattern)| {
        Linearised::new(text, &format!("{FIRST_ORDER} {settings}"), pattern)
            .relative_error(Linearised::product_of_blocks)
    });
    assert!(errors.iter().all(|&error| error < 1e-5), "{errors:?}");

    let second_order = Linearised::new(OPEN_BOX, &format!("{FIRST_ORDER} numerics.order=2"), ROUGH);
    assert!(second_order.relative_error(Linearised::product_of_blocks) > 0.01);
}

#[test]
fn a_solve_with_no_memory_for_more_vectors_makes_do() {
    // With no low-Mach preconditioning, the solves are long.
    let path = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/cases/naca0012/case.toml"));
    let case = Case::load(path, &["numerics.flux=roe".into(), "freestream.mach=0.12".into()]);
    let problem = Arc::new(Problem::new(case.unwrap()).unwrap());
    let scheme = Options::default().scheme(&problem.case).unwrap();
    let [roomy, full] = [false, true].map(|is_full| {
        let mut cpu = Options::default().cpu(scheme.widths()).unwrap();
        cpu.is_full = is_full;
        let mut solver = Solver::on(Box::new(cpu), problem.clone(), scheme).unwrap();
        assert_eq!(solver.run(|_| Ok(ControlFlow::Continue(()))).unwrap(), Status::Converged);
        let Stepper::Implicit(method) = solver.stepper else { unreachable!() };
        method.newton.fgmres.capacity()
    });
    assert!(roomy > ASSURED_ITERATIONS && full == ASSURED_ITERATIONS, "{roomy} {full}");
}
