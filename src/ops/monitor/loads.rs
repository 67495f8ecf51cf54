//! The aerodynamic force and moment on each boundary face, from which lift, drag and moment coefficients are summed.
//! The force is (p − p_ambient) n A plus the viscous force, with n pointing out of the fluid.

use crate::backend::cpu::store::fill;
use crate::backend::cpu::{Float, Store};
use crate::backend::{Description, Field, Kernel};
use crate::math::{Real, Vec3};
use crate::ops::rows::Load;
use crate::ops::tables::Faces;
use crate::physics::boundary::data::Surface;

/// The load of the gas on each boundary face that counts towards the coefficients.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Loads {
    pub faces: Faces,
    pub surface: Field,
    /// For each boundary face, 1 if it counts and else 0.
    pub counted: Field,
    /// The vector from the moment reference point to each face's centre.
    pub levers: Field,
    pub ambient_pressure: f64,
    pub loads: Field,
}

impl Kernel for Loads {
    fn describe(&self) -> Description {
        Description::new("loads", self.faces.boundary, wgsl!("ops/monitor/loads"))
            .physics()
            .reads("normals", self.faces.normals)
            .reads("surface", self.surface)
            .reads("counted", self.counted)
            .reads("levers", self.levers)
            .writes("loads", self.loads)
            .real("ambient_pressure", self.ambient_pressure)
            .count("first_boundary", self.faces.first_boundary())
            .one_row_each()
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let normals = &store.read::<Vec3<R>>(self.faces.normals)[self.faces.first_boundary()..];
        let surface = &*store.read::<Surface<R>>(self.surface);
        let counted = &*store.read::<u32>(self.counted);
        let levers = &*store.read::<Vec3<R>>(self.levers);
        fill(&mut store.write(self.loads), |index| {
            let normal = normals[index] * R::of(counted[index].into());
            face_load(surface[index], normal, levers[index], R::of(self.ambient_pressure))
        });
    }
}

/// `normal` is as long as the face's area.
pub fn face_load<R: Real>(surface: Surface<R>, normal: Vec3<R>, lever: Vec3<R>, ambient_pressure: R) -> Load<R> {
    let friction = surface.viscous.momentum * normal.length();
    let force = normal * (surface.state.pressure - ambient_pressure) + friction;
    Load { force, moment: lever.cross(force), friction, friction_moment: lever.cross(friction) }
}
