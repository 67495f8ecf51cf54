//! Decides whether a warm start from the checkpoint of another case would reach the same answer as a cold start. It may
//! not if the flow has hysteresis, as in stall and transition, or if a closed domain keeps its initial mass.

use super::{Checkpoint, Problem};
use crate::Result;
use crate::case::{Condition, Model, RigidMotion};
use crate::math::Vec3;

/// Keys that leave the mass of a closed domain as it is. Its energy is forgotten only if a wall has a temperature.
const KEEP_MASS: [&str; 7] =
    ["boundary.", "numerics.", "physics.", "steady.cfl", "gas.viscosity", "gas.prandtl", "gas.turbulent_prandtl"];
/// Keys that decide whether a boundary layer becomes turbulent. One that has done so stays so.
const DECIDE_TRANSITION: [&str; 5] =
    [".ft2", ".sustain", ".nu_tilde_ratio", ".turbulence_intensity", ".viscosity_ratio"];
/// The operating point, along which a stalled flow may stay stalled.
const OPERATING_POINT: [&str; 8] =
    ["zone.", "physics.gravity", "physics.body_force", "freestream.", "boundary.", "frame.", "gas.", "source."];
/// A flow counts as stalled if it runs backwards over this much of a wall's area, or of an inlet's or outlet's.
const MAX_REVERSED_AT_WALLS: f64 = 0.15;
const MAX_REVERSED_AT_PORTS: f64 = 0.02;
/// A sound rotor has reversed flow in its tip gap and under its shock, so its walls count together, and by this.
const MAX_REVERSED_IN_ROTOR: f64 = 0.25;
/// Residuals are measured against the earlier run's, which are too large for a much slower stream.
const MAX_MACH_RATIO: f64 = 3.0;

impl Checkpoint {
    /// Why a problem had better start cold than from here, if it had.
    ///
    /// A run in time that goes on with other conditions has a history of its own, as its user intends. So only what
    /// cannot go on counts against that, such as a new `[initial]`, which would be ignored.
    pub fn objection_to(&self, problem: &Problem) -> Result<Option<String>> {
        let (old, new) = (&self.case, &problem.case);
        let mut keys = self.differences(new);
        keys.retain(|key| !key.starts_with("reference."));
        let first = |is_wanted: &dyn Fn(&str) -> bool| keys.iter().find(|key| is_wanted(key));
        let starts_in = |starts: &[&str], key: &str| starts.iter().any(|start| key.starts_with(start));
        let is_steady = !new.march.is_unsteady();

        let own_start = first(&|key| key.starts_with("initial.")).filter(|_| new.initial.is_some());
        if let Some(key) = own_start.filter(|_| is_steady || old.march.is_unsteady()) {
            return Ok(Some(format!("`{key}` has changed")));
        }
        if old.is_axisymmetric != new.is_axisymmetric {
            return Ok(Some("`physics.axisymmetric` has changed".to_owned()));
        }
        let moves_alike = old.slides() == new.slides() && old.frame_motions().eq(new.frame_motions());
        if old.march.is_unsteady() && !is_steady && (old.slides() || new.slides()) && !moves_alike {
            return Ok(Some("the zones slide otherwise, and would jump to where that puts them by now".to_owned()));
        }
        if !is_steady || keys.is_empty() {
            return Ok(None);
        }
        let keeps_mass = old.is_closed() && old.march.is_implicit() && new.has_isothermal_wall();
        if new.is_closed()
            && let Some(key) = first(&|key| !(keeps_mass && starts_in(&KEEP_MASS, key)))
        {
            return Ok(Some(format!("`{key}` has changed, and a closed domain keeps what it starts with")));
        }
        let decides_transition = |key: &str| match new.model == Model::SstTransition {
            true => {
                let is_rounding = starts_in(&["numerics.precision", "numerics.scatter"], key);
                starts_in(&OPERATING_POINT, key) || (starts_in(&["physics.", "mesh", "numerics."], key) && !is_rounding)
            }
            false => old.model == new.model && DECIDE_TRANSITION.iter().any(|it| key.ends_with(it)),
        };
        if let Some(key) = first(&decides_transition) {
            return Ok(Some(format!("`{key}` has changed, which may decide transition")));
        }
        if !new.model.is_viscous() && old.model.is_viscous() {
            return Ok(Some("inviscid flow could keep the viscous flow's vorticity".into()));
        }
        if let (Some(from), Some(to)) = (old.freestream.map(|it| it.mach), new.freestream.map(|it| it.mach))
            && (from > MAX_MACH_RATIO * to || (from > 1.0) != (to > 1.0))
        {
            return Ok(Some(format!("Mach {to} is far from the earlier {from}")));
        }
        let is_stalled = first(&|key| starts_in(&OPERATING_POINT, key)).is_some() && self.is_stalled(problem)?;
        Ok(is_stalled.then(|| "the earlier flow is stalled, and might stay so".into()))
    }

    /// Whether it runs backwards through an inlet or an outlet, or along much of the walls. The problem is on its mesh.
    pub fn is_stalled(&self, problem: &Problem) -> Result<bool> {
        self.check_mesh(problem)?;
        let (mesh, rows) = (&problem.mesh, self.rows_for(problem)?);
        let (downstream, has_rotor) = (self.downstream(problem), self.case.has_moving_frame());
        // Each boundary's area, and its area of reversed flow divided by the fraction that is allowed.
        let mut areas = vec![[0.0; 2]; mesh.boundaries.len()];
        let first_wall = problem.conditions.walls().first().copied().filter(|_| has_rotor);
        for (index, boundary) in mesh.boundaries.iter().enumerate() {
            let Some(given) = self.case.boundary(&boundary.name) else { continue };
            let is_wall = matches!(given.condition, Condition::Wall(_));
            let [all, reversed] = &mut areas[first_wall.filter(|_| is_wall).unwrap_or(index)];
            for (face, cell) in boundary.faces.clone().filter_map(|face| Some((face, mesh.cell_beside(face)?))) {
                let normal = mesh.face_normals[face];
                let (limit, forwards) = match &given.condition {
                    Condition::Wall(_) if has_rotor => (MAX_REVERSED_IN_ROTOR, downstream),
                    Condition::Wall(_) => (MAX_REVERSED_AT_WALLS, downstream),
                    port if port.is_inlet() => (MAX_REVERSED_AT_PORTS, -normal),
                    port if port.is_outlet() => (MAX_REVERSED_AT_PORTS, normal),
                    _ => break,
                };
                let velocity = Vec3::from([1, 2, 3].map(|column| self.state[[rows[cell], column]]));
                *all += normal.length();
                *reversed += if velocity.dot(forwards) < 0.0 { normal.length() / limit } else { 0.0 };
            }
        }
        let areas = mesh.ranks().fold_each(areas, |a, b| [a[0] + b[0], a[1] + b[1]])?;
        Ok(areas.iter().any(|[all, reversed]| reversed > all))
    }

    /// The downstream direction: along the free stream, or from the inlets to the outlets. In a rotating frame it is
    /// along the axis, where the walls' own motion does not count.
    fn downstream(&self, problem: &Problem) -> Vec3 {
        let (case, mesh) = (&self.case, &problem.mesh);
        let middle = |is_wanted: fn(&Condition) -> bool| {
            let is_named = |name: &str| case.boundary(name).is_some_and(|it| is_wanted(&it.condition));
            let faces = mesh.boundaries.iter().filter(|it| is_named(&it.name)).flat_map(|it| it.faces.clone());
            let area: f64 = faces.clone().map(|face| mesh.face_normals[face].length()).sum();
            let moment: Vec3 = faces.map(|face| mesh.face_centres[face] * mesh.face_normals[face].length()).sum();
            (area > 0.0).then(|| moment / area)
        };
        let through = middle(Condition::is_inlet).zip(middle(Condition::is_outlet)).map(|(from, to)| to - from);
        let stream = case.freestream.filter(|_| case.has_far_field()).map(|stream| stream.velocity(mesh.dimension));
        let direction = stream.or(through).unwrap_or(Vec3::ZERO);
        match case.frame_motions().find(|it| it.is_moving()) {
            Some(RigidMotion::Rotation(frame)) => frame.axis.direction * frame.axis.direction.dot(direction),
            Some(RigidMotion::Velocity(velocity)) => direction - velocity.unit() * velocity.unit().dot(direction),
            None => direction,
        }
    }
}
