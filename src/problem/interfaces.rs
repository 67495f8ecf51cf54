//! The interfaces of a problem, and its non-reflecting ports: what each joins, and whether the mesh allows it.

use super::Problem;
use super::frame::{MAX_CROSSING, MISALIGNMENT};
use crate::case::{Axis, Condition, InterfaceKind, RigidMotion};
use crate::math::{Vec3, bounds};
use crate::mesh::interface::bands::Pitch;
use crate::mesh::interface::mortar::Mortars;
use crate::mesh::interface::overlap::Overlap;
use crate::mesh::{Motion, Transform};
use crate::{InputError, Result};

/// The fraction of each side of an interface that the other must cover.
const MIN_COVERAGE: f64 = 0.95;
/// The periodic images that are tried to each side of the nearest. A swept boundary reaches over more than one pitch.
const IMAGES: i32 = 2;
/// How many positions of a sliding interface are tried before a run.
const TRIAL_POSITIONS: usize = 7;

/// Two boundaries that are joined face by face.
#[derive(Debug, Clone)]
pub struct Joint {
    pub sides: [usize; 2],
    /// Of the two sides, if they slide.
    motions: Option<[RigidMotion; 2]>,
    /// What carries the second onto the first, in a periodic pair.
    offset: Transform,
    /// The periodic motions that both sides have.
    periods: Vec<Motion>,
    axis: Option<Axis>,
}

/// A mixing plane's two sides or a non-reflecting port, each with its row's pitch.
pub type Pitched = Vec<(usize, Pitch)>;

/// The fault, and what would mend it.
type Refusal = (String, &'static str);

impl Joint {
    pub fn slides(&self) -> bool {
        self.motions.is_some()
    }

    /// What carries the second side into the first one's axes, and to where they may meet. Their number is constant.
    pub fn images(&self, problem: &Problem, time: f64) -> Vec<Transform> {
        let moved =
            self.motions.map_or(self.offset, |[first, second]| first.after(time).inverse().after(second.after(time)));
        let [first, second] = self.sides.map(|side| {
            let faces = problem.mesh.boundaries[side].faces.clone();
            problem.mesh.face_centres[faces.clone()].iter().copied().sum::<Vec3>() / faces.len() as f64
        });
        self.periods.iter().fold(vec![moved], |images, &period| {
            let nearest = period.steps_between(moved.apply(second), first).round();
            let distinct = match period {
                Motion::Rotation { angle, .. } => (360.0 / angle.abs()).round() as usize,
                Motion::Translation(_) => usize::MAX,
            };
            let steps =
                (-IMAGES..=IMAGES).take(distinct).map(|step| period.times(nearest + f64::from(step)).transform());
            steps.flat_map(|step| images.iter().map(move |&image| step.after(image))).collect()
        })
    }

    pub fn overlaps(&self, problem: &Problem, time: f64) -> Vec<Overlap> {
        problem.mesh.overlaps(self.sides, &self.images(problem, time), self.axis)
    }

    /// Their swept volumes are in the solver's unit of speed.
    pub fn mortars(&self, problem: &Problem, time: f64) -> Mortars {
        let speed = |face: usize| problem.frames.face_speed::<f64>(face) / problem.scales.speed;
        Mortars::new(&problem.mesh, self.sides, &self.images(problem, time), self.overlaps(problem, time), speed)
    }

    /// Times at which the sides lie on each other in unrelated ways.
    pub fn trial_times(&self, problem: &Problem) -> Vec<f64> {
        let Some([first, second]) = self.motions else { return vec![0.0] };
        let corners = problem.mesh.corners_of(problem.mesh.boundaries[self.sides[0]].faces.clone());
        let speed = corners.clone().map(|at| (first.at(at) - second.at(at)).length()).fold(0.0, f64::max);
        let [low, high] = bounds(corners);
        let passing = if speed > 0.0 { (high - low).length() / speed } else { 0.0 };
        (0..TRIAL_POSITIONS).map(|trial| passing * (trial as f64).powf(1.5) / 7.0).collect()
    }
}

impl Problem {
    fn sides_of(&self, kinds: fn(InterfaceKind) -> bool) -> impl Iterator<Item = (InterfaceKind, [usize; 2])> {
        let wanted = self.case.interfaces.iter().filter(move |it| kinds(it.kind));
        wanted.map(|it| (it.kind, it.names.each_ref().map(|name| self.conditions.index_of(name))))
    }

    /// The kind of the `[[interface]]` that a boundary is a side of.
    pub(crate) fn interface_at(&self, boundary: usize) -> Option<InterfaceKind> {
        let name = &self.mesh.boundaries[boundary].name;
        self.case.interfaces.iter().find(|it| it.names.contains(name)).map(|it| it.kind)
    }

    pub(crate) fn joints(&self) -> Vec<Joint> {
        let interfaces = self.sides_of(|kind| kind != InterfaceKind::MixingPlane);
        let of_pairs = self.pairs.iter().filter(|pair| pair.partners.is_empty()).map(|pair| Joint {
            sides: pair.boundaries,
            motions: None,
            offset: pair.motion.transform().inverse(),
            periods: Vec::new(),
            axis: pair.motion.axis(),
        });
        interfaces.map(|(kind, sides)| self.joint(kind, sides)).chain(of_pairs).collect()
    }

    fn joint(&self, kind: InterfaceKind, sides: [usize; 2]) -> Joint {
        let motions = sides.map(|side| self.frames.motions[self.frames.zone_of_boundary(side)]);
        let [own, others] = sides.map(|side| self.mesh.distinct_periods(&self.row_of_boundary(side).walls.periods));
        let is_shared = |period: &Motion| own.iter().any(|it| (pitch_ratio(*it, *period) - 1.0).abs() < MISALIGNMENT);
        Joint {
            sides,
            motions: (kind == InterfaceKind::Sliding).then_some(motions),
            offset: Transform::IDENTITY,
            periods: others.into_iter().filter(is_shared).collect(),
            axis: motions.into_iter().find_map(RigidMotion::axis).or(self.axis()),
        }
    }

    fn pitched(&self, sides: &[usize]) -> Option<Pitched> {
        sides.iter().map(|&side| Some((side, self.row_of_boundary(side).pitch?))).collect()
    }

    pub(crate) fn mixing_planes(&self) -> Vec<Pitched> {
        self.sides_of(|kind| kind == InterfaceKind::MixingPlane).filter_map(|(_, sides)| self.pitched(&sides)).collect()
    }

    pub(crate) fn non_reflecting_ports(&self) -> Vec<Pitched> {
        let ports = self.conditions.boundaries_where(Condition::is_non_reflecting);
        ports.into_iter().filter_map(|port| self.pitched(&[port])).collect()
    }

    pub(super) fn check_interfaces(&self) -> Result<()> {
        let refuse = |key: &[&str], what: String, (fault, help): Refusal| -> InputError {
            self.case.error_at(key, format!("{what}, but {fault}")).with_help(help)
        };
        for (index, (kind, sides)) in self.sides_of(|_| true).enumerate() {
            let [first, second] = sides.map(|side| &self.mesh.boundaries[side].name);
            let what = format!("`{first}` and `{second}` are to be a `{}` interface", kind.name());
            self.check_interface(kind, sides).map_err(|it| refuse(&["interface", &index.to_string()], what, it))?;
        }
        for port in self.conditions.boundaries_where(Condition::is_non_reflecting) {
            let name = &self.mesh.boundaries[port].name;
            let what = format!("`{name}` is to be non-reflecting");
            self.check_strip(port).map_err(|it| refuse(&["boundary", name, "non_reflecting"], what, it))?;
        }
        Ok(())
    }

    fn check_interface(&self, kind: InterfaceKind, sides: [usize; 2]) -> std::result::Result<(), Refusal> {
        let (mesh, frames) = (&self.mesh, &self.frames);
        let motions = sides.map(|side| frames.motions[frames.zone_of_boundary(side)]);
        let faces = sides.map(|side| mesh.boundaries[side].faces.clone());
        if (0..2).any(|side| faces[side].clone().any(|face| !frames.of_face(face).is_like(motions[side]))) {
            return Err(("one of them lies in two frames".into(), "split it into a boundary for each zone"));
        }
        let [first, second] = sides.map(|side| self.row_of_boundary(side));
        if kind == InterfaceKind::Fixed && !motions[0].is_like(motions[1]) {
            return Err(("their zones move differently".into(), "make it `frozen_rotor`, `mixing_plane` or `sliding`"));
        } else if kind != InterfaceKind::Fixed && first.name == second.name {
            let help = "make each side's cells a zone or a file of their own, or make the interface `fixed`";
            return Err((format!("both lie in `{}`, or in zones that are fixed to it", first.name), help));
        }
        let slide =
            |face: usize| (face, motions[0].at(mesh.face_centres[face]) - motions[1].at(mesh.face_centres[face]));
        let [through, all] = frames.crossing(faces.into_iter().flatten().map(slide));
        if through > MAX_CROSSING * all {
            let help = "an interface is a surface of revolution about the zones' axis: check that, and its origin";
            return Err(("their zones would move through each other there".into(), help));
        }
        if kind == InterfaceKind::MixingPlane {
            return self.check_mixing_plane(sides);
        }

        let joint = self.joint(kind, sides);
        let ratios =
            first.walls.periods.iter().flat_map(|&a| second.walls.periods.iter().map(move |&b| pitch_ratio(a, b)));
        let pitches = first.pitch.zip(second.pitch).map(|(a, b)| b.count() / a.count());
        let unequal = ratios.chain(pitches).find(|ratio| ratio.is_finite() && (ratio - 1.0).abs() >= MISALIGNMENT);
        for time in joint.trial_times(self) {
            let covered = mesh.coverage(sides, &joint.overlaps(self, time)).into_iter().fold(1.0, f64::min);
            if let Some(ratio) = unequal.filter(|_| joint.periods.is_empty() && covered < 1.0 - MISALIGNMENT) {
                let help = "mesh as many passages of each row as span the same angle, or make it a `mixing_plane`";
                return Err((format!("one row's pitch is {ratio:.4} times the other's"), help));
            } else if covered < MIN_COVERAGE {
                let help =
                    "the two must be one surface, in the same units. To slide, they must be periodic or whole wheels";
                let when = if time == 0.0 { "" } else { " once they have moved" };
                return Err((format!("only {:.1}% of one lies on the other{when}", 100.0 * covered), help));
            }
        }
        Ok(())
    }

    fn check_mixing_plane(&self, sides: [usize; 2]) -> std::result::Result<(), Refusal> {
        let [first, second] = [self.check_strip(sides[0])?, self.check_strip(sides[1])?];
        let pitched = [(sides[0], first), (sides[1], second)];
        // Each side's area over a whole wheel, as a vector in the meridional plane.
        let [near, far] = pitched.map(|(side, pitch)| {
            let of_face = |face: usize| {
                let (centre, normal) = (self.mesh.face_centres[face], self.mesh.face_normals[face]);
                match pitch {
                    Pitch::Around(axis, _) => Vec3::from(axis.basis(centre).map(|it| it.dot(normal))),
                    Pitch::Along(_) => normal,
                }
            };
            self.mesh.boundaries[side].faces.clone().map(of_face).sum::<Vec3>() * pitch.count()
        });
        if (near + far).length() > 2.0 * (1.0 - MIN_COVERAGE) * near.length()
            || self.mesh.strips(&pitched).iter().flatten().any(Vec::is_empty)
        {
            return Err((
                "they do not face each other over one annulus".into(),
                "check the names, and each row's periodic pair",
            ));
        }
        Ok(())
    }

    /// The pitch of a boundary that can be averaged over it.
    pub(crate) fn check_strip(&self, side: usize) -> std::result::Result<Pitch, Refusal> {
        let (mesh, boundary) = (&self.mesh, &self.mesh.boundaries[side]);
        let Some(pitch) = self.row_of_boundary(side).pitch.filter(|_| !self.case.is_axisymmetric) else {
            return Err((
                format!("`{}` has no pitch", boundary.name),
                "it needs a periodic pair, or a whole wheel's axis",
            ));
        };
        let tangents = boundary.faces.clone().map(|face| (face, pitch.tangent(mesh.face_centres[face])));
        let [through, all] = self.frames.crossing(tangents);
        if through > MAX_CROSSING * all {
            let help = "it must be a surface of revolution, or in a cascade lie along the periodic shift";
            return Err((format!("`{}` does not follow the pitch", boundary.name), help));
        }
        // The median strip, since a rim's may be ragged.
        let bands = mesh.strips(&[(side, pitch)]);
        let mut turns: Vec<f64> = bands.iter().map(|strips| strips[0].iter().map(|it| it.width).sum()).collect();
        turns.sort_by(f64::total_cmp);
        if turns[turns.len() / 2] < MIN_COVERAGE * std::f64::consts::TAU {
            let help = "it must reach from one periodic boundary to the other, or round the whole wheel";
            return Err((format!("`{}` covers only part of its pitch", boundary.name), help));
        }
        Ok(pitch)
    }
}

/// Of the first motion's size to the second's. It is NaN unless they are of one kind, and along one direction.
fn pitch_ratio(first: Motion, second: Motion) -> f64 {
    let (sizes, sine) = match (first, second) {
        (Motion::Translation(a), Motion::Translation(b)) => {
            ([a.length(), b.length()], a.unit().cross(b.unit()).length())
        }
        (Motion::Rotation { axis: a, angle: near, .. }, Motion::Rotation { axis: b, angle: far, .. }) => {
            ([near.abs(), far.abs()], a.cross(b).length())
        }
        _ => return f64::NAN,
    };
    if sine < 10.0 * MISALIGNMENT { sizes[0] / sizes[1] } else { f64::NAN }
}
