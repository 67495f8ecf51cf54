//! Pressures and loads, made dimensionless.

use serde::Serialize;

use crate::math::{Number, Vec3};
use crate::ops::monitor::loads::face_load;
use crate::ops::rows::Load;
use crate::physics::boundary::data::Surface;
use crate::solver::{Problem, Sample};

/// Of the load on some boundaries. Each is the sum of the parts that pressure and viscous stress cause.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the parts explain themselves")]
pub struct Coefficients<R = f64> {
    /// Lift.
    pub cl: R,
    /// Drag.
    pub cd: R,
    pub cd_pressure: R,
    pub cd_viscous: R,
    /// The pitching moment about `reference.origin`, nose-up positive.
    pub cm: R,
    /// The side force, along lift × drag.
    pub cs: R,
    /// The moment about that point, right-handed about the mesh's x.
    pub cmx: R,
    /// Likewise about y.
    pub cmy: R,
    /// Likewise about z.
    pub cmz: R,
    pub cl_pressure: R,
    pub cl_viscous: R,
    pub cm_pressure: R,
    pub cm_viscous: R,
    pub cs_pressure: R,
    pub cs_viscous: R,
    pub cmx_pressure: R,
    pub cmx_viscous: R,
    pub cmy_pressure: R,
    pub cmy_viscous: R,
    pub cmz_pressure: R,
    pub cmz_viscous: R,
}

impl Coefficients {
    /// Of the walls, or of `reference.boundaries`. There are none without a moving free stream, or a reference
    /// pressure, density and speed.
    pub fn of(problem: &Problem, sample: &Sample) -> Option<Self> {
        let Sample { force, moment, friction, friction_moment, trim, .. } = *sample;
        Self::of_load(problem, Load { force, moment, friction, friction_moment }, trim)
    }

    /// The wholes and the parts of the drag, each by its key in the summary.
    pub(crate) fn named(self) -> [(&'static str, f64); 9] {
        let Self { cl, cd, cd_pressure, cd_viscous, cm, cs, cmx, cmy, cmz, .. } = self;
        let names = ["cl", "cd", "cd_pressure", "cd_viscous", "cm", "cs", "cmx", "cmy", "cmz"];
        let values = [cl, cd, cd_pressure, cd_viscous, cm, cs, cmx, cmy, cmz];
        std::array::from_fn(|i| (names[i], values[i]))
    }
}

impl<R: Number> Coefficients<R> {
    fn of_load(problem: &Problem, load: Load<R>, trim: f64) -> Option<Self> {
        let (axes, unit) = (problem.wind_axes(trim), problem.reference_force()?);
        let resolved = |force: Vec3<R>, moment: Vec3<R>| {
            let [force, moment] = [force, moment].map(|it| problem.mesh.over_whole_turn(it));
            let [cl, cd, cs] = [axes.lift, axes.drag, axes.side].map(|axis| force.dot(axis.map(R::of)) / R::of(unit));
            let moments = [moment.dot(axes.pitch.map(R::of)), moment.x, moment.y, moment.z];
            let [cm, cmx, cmy, cmz] = moments.map(|it| it / R::of(unit * problem.case.reference.length));
            // Adding zero turns -0 into 0.
            [cl, cd, cs, cm, cmx, cmy, cmz].map(|it| it + R::ZERO)
        };
        let [cl, cd, cs, cm, cmx, cmy, cmz] = resolved(load.force, load.moment);
        let [cl_viscous, cd_viscous, cs_viscous, cm_viscous, cmx_viscous, cmy_viscous, cmz_viscous] =
            resolved(load.friction, load.friction_moment);
        Some(Self {
            cl,
            cd,
            cs,
            cm,
            cmx,
            cmy,
            cmz,
            cl_viscous,
            cd_viscous,
            cs_viscous,
            cm_viscous,
            cmx_viscous,
            cmy_viscous,
            cmz_viscous,
            cl_pressure: cl - cl_viscous,
            cd_pressure: cd - cd_viscous,
            cs_pressure: cs - cs_viscous,
            cm_pressure: cm - cm_viscous,
            cmx_pressure: cmx - cmx_viscous,
            cmy_pressure: cmy - cmy_viscous,
            cmz_pressure: cmz - cmz_viscous,
        })
    }

    /// Of some boundary faces, once a fixed lift has added `trim` to the angle of attack.
    pub(crate) fn of_faces(
        problem: &Problem,
        faces: impl IntoIterator<Item = usize>,
        surface: &[Option<Surface<R>>],
        trim: f64,
    ) -> Option<Self> {
        let (mesh, case, mut sum) = (&problem.mesh, &problem.case, Load::<R>::default());
        for face in faces {
            let (found, ambient) = (surface[face - mesh.interior_faces]?, R::of(case.ambient_pressure()));
            let lever = mesh.face_centre(face) - case.reference.origin.map(R::of);
            let load = face_load(found, mesh.face_normal(face), lever, ambient);
            sum.force += load.force;
            sum.moment += load.moment;
            sum.friction += load.friction;
            sum.friction_moment += load.friction_moment;
        }
        Self::of_load(problem, sum, trim)
    }
}

pub fn pressure_coefficient(problem: &Problem, pressure: f64) -> Option<f64> {
    problem.case.dynamic_pressure().map(|unit| (pressure - problem.case.ambient_pressure()) / unit)
}
