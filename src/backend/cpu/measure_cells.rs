use super::closure::Closure;
use super::collect::Outflow;
use super::store::{across, entries, fill_both};
use super::{Float, Mirror, Store};
use crate::backend::kernels::MeasureCells;
use crate::backend::kernels::rows::{Measure, Surface, Unknowns, equations_of};
use crate::case::Model;
use crate::math::Vec3;
use crate::physics::gas::sound_speed;
use crate::physics::viscous::viscosity;

impl Mirror for MeasureCells {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        Closure::<R>::with(store, self.flow, |closure| {
            Outflow::with(store, self.net, self.sides, |outflow| self.measure(store, closure, outflow))
        });
    }
}

impl MeasureCells {
    fn measure<R: Float>(&self, store: &Store, closure: Closure<R>, outflow: &Outflow<R>) {
        let Closure { gas, state, .. } = closure;
        let residual = &*store.read_any::<Unknowns<R>>(self.residual);
        let side_offsets = &*store.read::<u32>(self.sides.table.offsets);
        let side_faces = &*store.read::<u32>(self.sides.faces);
        let face_cells = &*store.read::<[u32; 2]>(self.faces.cells);
        let normals = &*store.read::<Vec3<R>>(self.faces.normals);
        let speeds = &*store.read_any::<R>(self.flow.face_speeds());
        let surface = &*store.read::<Surface<R>>(self.surface);
        let inverse_volumes = &*store.read::<R>(self.inverse_volumes);

        let kernel = |cell: usize, (): &mut ()| {
            let point = closure.point(cell);
            let own = point.state;
            // Heat or momentum, whichever diffuses faster.
            let diffusion = (closure.fluid.conduction * (gas.gamma - R::ONE)).max(R::of(4.0 / 3.0));
            let diffusion = diffusion * inverse_volumes[cell] / own.density;
            let sound = sound_speed(gas, own);

            // Half the volume that the fastest waves sweep through the faces in unit time, and the like for diffusion.
            let mut sweep = R::ZERO;
            for entry in entries(side_offsets, cell) {
                let side = side_faces[entry] as usize;
                let face = side / 2;
                let other = match face.checked_sub(self.faces.first_boundary()) {
                    None => state[across(face_cells[face], side)],
                    Some(index) => surface[index].state,
                };
                let (normal, area) = (normals[face], normals[face].length());
                let swept = speeds.get(face).map_or(R::ZERO, |&speed| speed * area);
                let from_own = (own.velocity.dot(normal) - swept).abs() + sound * area;
                sweep = sweep
                    + R::HALF
                        * from_own.max((other.velocity.dot(normal) - swept).abs() + sound_speed(gas, other) * area);
                let mut viscous = point.transport.viscosity + point.transport.eddy;
                if face > self.faces.interior && closure.model != Model::Euler {
                    // A wall is half as far as a neighbour, and may be far hotter.
                    viscous = viscous.max(R::TWO * viscosity(closure.fluid, other.pressure / other.density));
                }
                sweep = sweep + diffusion * viscous * area * area;
            }

            let residual = residual.get(cell).copied().unwrap_or_else(|| {
                equations_of(outflow.in_frame(&self.flow, cell, own, inverse_volumes), [R::ZERO; 2])
            });
            let amounts = closure.amounts(&point);
            let relative: Unknowns<R> = std::array::from_fn(|i| residual[i] / (amounts[i] * sweep));
            let [squares, relative_squares] = [residual, relative].map(|values| values.map(|value| value * value));
            let kinetic_energy = R::HALF * own.density * own.velocity.dot(own.velocity) / inverse_volumes[cell];
            (Measure { squares, relative_squares, kinetic_energy, rate: sweep * inverse_volumes[cell] }, R::ONE / sweep)
        };
        fill_both(&mut store.write(self.measures), store.write_any(self.pace).as_deref_mut(), || (), kernel);
    }
}
