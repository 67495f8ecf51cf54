//! The blade rows of a machine. A row is the zones that share faces or a fixed interface, and has a pitch of its own.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use super::conditions::BoundaryConditions;
use super::exterior::Exterior;
use super::frame::{Frames, MAX_CROSSING, MISALIGNMENT};
use crate::Result;
use crate::case::{Axis, Case, Condition, InterfaceKind};
use crate::math::Vec3;
use crate::mesh::interface::bands::Pitch;
use crate::mesh::{Mesh, Motion, PeriodicPair, Unions, WallSet};

#[derive(Debug, Clone)]
pub struct BladeRow {
    /// That of its first zone.
    pub name: String,
    /// Its zones, with their walls and periodic motions.
    pub walls: WallSet,
    /// There is none without an axis or a cascade's periodic pair.
    pub pitch: Option<Pitch>,
}

/// The rows in the order of their first zones. `cascade` is the [`cascade_direction`].
pub(super) fn find(
    case: &Case,
    conditions: &BoundaryConditions,
    frames: &Frames,
    pairs: &[PeriodicPair],
    (axis, cascade): (Option<Axis>, Option<Vec3>),
) -> Result<Vec<BladeRow>> {
    let (mesh, count) = (&conditions.mesh, frames.names.len());
    let mut joined = Unions::new(count);
    let zone_of = |name: &String| frames.zone_of_boundary(conditions.index_of(name));
    let fixed =
        case.interfaces.iter().filter(|it| it.kind == InterfaceKind::Fixed).map(|it| it.names.each_ref().map(zone_of));
    for [first, second] in fixed.chain(touching_zones(case, mesh, frames)?) {
        joined.join(first as u32, second as u32);
    }
    let firsts: Vec<_> = (0..count).map(|zone| joined.lowest(zone as u32) as usize).collect();
    let row = |first: usize| {
        let own_pairs = pairs.iter().filter(|pair| firsts[frames.zone_of_boundary(pair.boundaries[0])] == first);
        let faces = conditions.faces_where(|it| matches!(it, Condition::Wall(_)));
        let walls = WallSet {
            zones: (0..count).filter(|&zone| firsts[zone] == first).collect(),
            faces: faces.filter(|&face| firsts[frames.zone_of_face(face)] == first).collect(),
            periods: own_pairs.map(|pair| pair.motion).collect(),
        };
        BladeRow { name: frames.names[first].clone(), pitch: pitch(&walls.periods, axis, cascade), walls }
    };
    Ok((0..count).filter(|&zone| firsts[zone] == zone).map(row).collect())
}

/// The pairs of zones that share faces. Two frames can meet only on a surface that each carries along itself.
fn touching_zones(case: &Case, mesh: &Mesh, frames: &Frames) -> Result<Vec<[usize; 2]>> {
    let mut crossings = BTreeMap::<_, [f64; 2]>::new();
    for face in (0..mesh.interior_faces).filter(|_| frames.names.len() > 1) {
        let mut zones = mesh.face_cells[face].map(|cell| mesh.zone_of(cell as usize));
        zones.sort_unstable();
        if zones[0] != zones[1] {
            let [near, far] = zones.map(|zone| frames.motions[zone].at(mesh.face_centres[face]));
            let (sum, own) = (crossings.entry(zones).or_default(), frames.crossing([(face, near - far)].into_iter()));
            *sum = [sum[0] + own[0], sum[1] + own[1]];
        }
    }
    let (pairs, sums): (Vec<_>, Vec<_>) = crossings.into_iter().unzip();
    let (pairs, sums) = (mesh.ranks().gather(pairs)?, mesh.ranks().gather(sums)?);
    for zones in &pairs {
        let total = |part: usize| pairs.iter().zip(&sums).filter(|it| it.0 == zones).map(|it| it.1[part]).sum::<f64>();
        if total(0) > MAX_CROSSING * total(1) {
            let [first, second] = zones.map(|zone| &frames.names[zone]);
            let message = format!("the zones `{first}` and `{second}` share faces, but would move through each other");
            let help = "give both the same motion, or part them on a surface of revolution about the axis";
            return Err(case.error_at(&["zone"], message).with_help(help).into());
        }
    }
    Ok(pairs)
}

/// About an axis, a row with no rotational pair is a whole wheel. An angle within rounding of a wheel's pitch is that.
fn pitch(periods: &[Motion], axis: Option<Axis>, cascade: Option<Vec3>) -> Option<Pitch> {
    if let Some(axis) = axis {
        let count_of =
            |it: &Motion| if let Motion::Rotation { angle, .. } = it { Some(360.0 / angle.abs()) } else { None };
        let count = periods.iter().find_map(count_of).unwrap_or(1.0);
        return Some(Pitch::Around(
            axis,
            TAU / if (count / count.round() - 1.0).abs() < 1e-3 { count.round() } else { count },
        ));
    }
    let direction = cascade?;
    periods.iter().find_map(|period| match *period {
        Motion::Translation(shift) if shift.unit().cross(direction).length() < 10.0 * MISALIGNMENT => {
            Some(Pitch::Along(direction * shift.length()))
        }
        _ => None,
    })
}

/// A cascade's pitchwise direction. It is the periodic shift with the largest component along the walls' normals and
/// the inflow, since those have none along a span. It points in the sense of its largest component.
pub(super) fn cascade_direction(
    conditions: &BoundaryConditions,
    exterior: &Exterior,
    pairs: &[PeriodicPair],
) -> Option<Vec3> {
    let mesh = &conditions.mesh;
    let facing = |direction: &Vec3| -> f64 {
        let of_face = |face: usize| {
            let (normal, inflow) = (mesh.face_normals[face], exterior.on_face(face).velocity);
            match matches!(conditions[conditions.boundary_of(face)], Some(Condition::Wall(_))) {
                true => normal.dot(*direction).abs(),
                false => inflow.dot(*direction).abs() / inflow.length().max(1.0) * normal.length(),
            }
        };
        (mesh.interior_faces..mesh.faces()).map(of_face).sum()
    };
    let shifts = pairs
        .iter()
        .filter_map(|pair| if let Motion::Translation(shift) = pair.motion { Some(shift.unit()) } else { None });
    shifts.max_by(|a, b| facing(a).total_cmp(&facing(b))).map(Vec3::with_largest_positive)
}
