//! Guesses what each of a mesh's boundaries is, from its type in the file, its name and its shape.

use super::overlap;
use super::surface::Surface;
use crate::math::Vec3;
use crate::mesh::{Hint, Mesh, Motion, Role, has_word, names_interface};

/// Cells this many times as wide as thick are made for a boundary layer.
pub const LAYER_STRETCHING: f64 = 8.0;
/// A structured mesh carries a wall's thin cells on to flat boundaries that are none, so those must show more.
const SURE_LAYER_STRETCHING: f64 = 200.0;
/// The fraction of one side of an interface that must lie on the other.
const MIN_OVERLAP: f64 = 0.5;
/// Words that tell on which side of a duct a boundary lies, so that `lower_upstream` is no inlet.
const SIDES: &[&str] = &["lower", "upper", "top", "bottom", "floor", "side", "inner", "outer"];
const MACHINE_PARTS: &[&str] = &["hub", "shroud", "casing", "blade", "vane"];

/// No role if it cannot be told.
pub struct Guess {
    pub role: Option<Role>,
    pub reason: String,
}

fn known(role: Role, reason: &str) -> Guess {
    Guess { role: Some(role), reason: reason.to_owned() }
}

fn open(reason: &str) -> Guess {
    Guess { role: None, reason: reason.to_owned() }
}

#[derive(Default)]
pub struct Roles {
    pub guesses: Vec<Guess>,
    pub surfaces: Vec<Surface>,
    pub pairs: Vec<[usize; 2]>,
    /// The motion of each periodic pair.
    pub pitches: Vec<Motion>,
    pub interfaces: Vec<[usize; 2]>,
}

impl Roles {
    /// Periodic pairs are made to match exactly.
    pub fn new(mesh: &mut Mesh) -> Self {
        let surfaces: Vec<_> = mesh.boundaries.iter().map(|boundary| Surface::new(mesh, boundary)).collect();
        let (hints, mut roles) = (mesh.hints(), Self { surfaces, ..Self::default() });
        roles.guesses = (0..hints.len()).map(|it| roles.by_hint(it, hints[it], &mesh.boundaries[it].name)).collect();
        roles.find_interfaces(mesh, &hints, None);
        roles.pair_up(mesh, &hints);
        roles.pitches.clone().into_iter().for_each(|pitch| roles.find_interfaces(mesh, &hints, Some(pitch)));
        let unexplained = |roles: &Self| roles.with(None).filter(|&it| hints[it] == Hint::None).collect::<Vec<_>>();
        let domain = mesh.bounds();
        unexplained(&roles).into_iter().for_each(|boundary| roles.find_wall(boundary, domain));
        unexplained(&roles).into_iter().for_each(|boundary| roles.find_far_field(boundary, domain));
        roles
    }

    /// The boundaries that have this role.
    pub fn with(&self, role: Option<Role>) -> impl Iterator<Item = usize> + Clone {
        (0..self.guesses.len()).filter(move |&boundary| self.guesses[boundary].role == role)
    }

    fn is_flush(&self, boundary: usize) -> bool {
        let is_flush = |(other, it): (usize, &Surface)| other != boundary && self.surfaces[boundary].is_flush_with(it);
        self.surfaces.iter().enumerate().any(is_flush)
    }

    fn by_hint(&self, boundary: usize, hint: Hint, name: &str) -> Guess {
        let surface = &self.surfaces[boundary];
        match hint {
            Hint::Stated(Role::Axis) | Hint::Named(Role::Axis) => {
                open("it is an axis: give \"axis\" with `physics.axisymmetric = true`, or \"symmetry\" for plane flow")
            }
            Hint::Doubted(Role::Periodic) | Hint::Named(Role::Periodic) | Hint::Stated(Role::Periodic) => {
                open("it seems periodic, but no boundary matches it")
            }
            Hint::Named(Role::Interface) | Hint::Stated(Role::Interface) => {
                open("it seems to be an interface, but no free boundary lies on it")
            }
            Hint::Stated(role @ (Role::Slip | Role::Symmetry)) => known(role, "from its type in the mesh file"),
            _ if surface.is_side => known(Role::Symmetry, "from its shape: it is a side of a mesh one cell thick"),
            Hint::Stated(role) => known(role, "from its type in the mesh file"),
            Hint::Doubted(_) => open("the mesh file calls it a wall, and its name says otherwise"),
            Hint::Named(role)
                if role.is_open() && surface.normal.is_none() && surface.stretching > SURE_LAYER_STRETCHING =>
            {
                open("its name lets gas through, and its cells are those of a wall")
            }
            Hint::Named(role) => known(role, "from its name"),
            Hint::Placed(_)
                if has_word(name, SIDES) || self.is_flush(boundary) || surface.stretching > LAYER_STRETCHING =>
            {
                open("its name tells where it lies, and not what it is")
            }
            Hint::Placed(role) => known(role, "from its name"),
            Hint::Mixed => open("its name could mean two things"),
            Hint::None => open("neither its name nor its shape tells"),
        }
    }

    /// Pairs the boundaries that lie on each other, if they are marked as interfaces or lead from one zone into another.
    fn find_interfaces(&mut self, mesh: &Mesh, hints: &[Hint], pitch: Option<Motion>) {
        let is_free = |roles: &Self, it: usize| {
            roles.guesses[it].role.is_none_or(|role| role.is_open()) && hints[it] != Hint::Named(Role::Wall)
        };
        // OpenFOAM has one type for periodic sides and for interfaces.
        let is_marked = |it: usize| {
            matches!(hints[it], Hint::Stated(Role::Interface))
                || (hints[it] == Hint::Stated(Role::Periodic) && pitch.is_none())
                || names_interface(&mesh.boundaries[it].name)
        };
        let may_meet = |pair: &[usize; 2]| {
            let [first, second] = pair.map(|it| mesh.zone_beside(mesh.boundaries[it].faces.start));
            let lets_through = |&it: &usize| is_marked(it) || self.guesses[it].role.is_some();
            pair.iter().all(|&it| is_free(self, it))
                && if first == second {
                    pitch.is_none() && pair.iter().all(|&it| is_marked(it))
                } else {
                    pair.iter().any(|&it| is_marked(it)) || pair.iter().all(lets_through)
                }
        };
        let pairs = (0..hints.len()).flat_map(|a| (a + 1..hints.len()).map(move |b| [a, b])).filter(may_meet);
        let mut ranked: Vec<_> = pairs.map(|pair| (overlap::fraction(mesh, pair, pitch), pair)).collect();
        ranked.retain(|&(fraction, _)| fraction >= MIN_OVERLAP);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, pair) in ranked {
            if pair.iter().all(|&it| is_free(self, it)) {
                pair.iter().for_each(|&it| self.guesses[it] = known(Role::Interface, ""));
                self.interfaces.push(pair);
            }
        }
    }

    /// Those that face each other most squarely are tried first: a square's sides also match round its corners.
    fn pair_up(&mut self, mesh: &mut Mesh, hints: &[Hint]) {
        let is_called = |it: usize| {
            matches!(
                hints[it],
                Hint::Stated(Role::Periodic) | Hint::Named(Role::Periodic) | Hint::Doubted(Role::Periodic)
            )
        };
        let candidates: Vec<_> = self.with(None).filter(|&it| is_called(it) || hints[it] == Hint::None).collect();
        let faces = |boundary: usize| mesh.boundaries[boundary].faces.clone();
        let normal = |boundary: usize| mesh.face_normals[faces(boundary)].iter().copied().sum::<Vec3>().unit();
        let all = candidates.iter().flat_map(|&a| candidates.iter().map(move |&b| [a, b]));
        let possible = all.filter(|&[a, b]| a < b && faces(a).len() == faces(b).len());
        let mut ranked: Vec<_> = possible.map(|[a, b]| (normal(a).dot(normal(b)), [a, b])).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));

        let is_machine = mesh.boundaries.iter().any(|it| has_word(&it.name, MACHINE_PARTS));
        let mut taken = vec![false; hints.len()];
        for (facing, [a, b]) in ranked {
            // Two bodies of one shape match too, and their normals add up to nothing.
            let is_called = is_called(a) || is_called(b);
            let is_body = self.surfaces[a].is_body_in(mesh.bounds());
            if taken[a] || taken[b] || (!is_called && (is_body || facing.is_nan())) {
                continue;
            }
            let Ok(pair) = mesh.pair(a, b, None) else { continue };
            (taken[a], taken[b]) = (true, true);
            // A duct's opposite walls match as well, so the mesh must give a further sign.
            let divides_circle =
                |angle: f64| (360.0 / angle - (360.0 / angle).round()).abs() < 1e-3 && angle.abs() < 89.0;
            let is_passage = match pair.motion {
                Motion::Rotation { angle, .. } => is_machine && divides_circle(angle),
                Motion::Translation(_) => self.surfaces[a].normal.is_none() && self.with(Some(Role::Wall)).count() > 0,
            };
            if is_called || is_passage {
                self.pairs.push([a, b]);
                self.pitches.push(pair.motion);
            }
            for [own, other] in [[a, b], [b, a]] {
                self.guesses[own] = match is_called || is_passage {
                    true => known(Role::Periodic, ""),
                    false => open(&format!("it matches `{}`, so the two may be periodic", mesh.boundaries[other].name)),
                };
            }
        }
    }

    fn find_wall(&mut self, boundary: usize, domain: [Vec3; 2]) {
        let surface = &self.surfaces[boundary];
        let min_stretching = if surface.normal.is_some() { SURE_LAYER_STRETCHING } else { LAYER_STRETCHING };
        if surface.is_body_in(domain) {
            self.guesses[boundary] = known(Role::Wall, "from its shape: it is a body within the domain");
        } else if surface.stretching > min_stretching && !self.is_flush(boundary) {
            self.guesses[boundary] = known(Role::Wall, "from its cells, which are those of a boundary layer");
        }
    }

    fn find_far_field(&mut self, boundary: usize, [low, high]: [Vec3; 2]) {
        let (surface, mut walls) =
            (&self.surfaces[boundary], self.with(Some(Role::Wall)).chain(self.with(Some(Role::Slip))));
        let surrounds = surface.normal.is_none() && surface.diagonal() > 0.9 * (high - low).length();
        let is_external =
            walls.clone().count() > 0 && walls.all(|wall| self.surfaces[wall].diagonal() < 0.2 * surface.diagonal());
        drop(walls);
        if surrounds && is_external && self.with(Some(Role::Inlet)).count() == 0 {
            self.guesses[boundary] = known(Role::Farfield, "from its shape: it surrounds the walls from afar");
        }
    }
}
