//! The span of a turbomachine's passage: 0 at the hub, and 1 at the casing.
//!
//! Straight lines (quasi-orthogonals) cross the passage in the meridional plane, and the span is the fraction of the way
//! along them. They are parallel where the inlet and the outlet are. Otherwise, as in a centrifugal impeller, they fan
//! out from the point where the two would meet. Hub and casing are where the solid boundaries end along each line.

use super::conditions::BoundaryConditions;
use crate::case::{Axis, Condition};
use crate::math::Vec3;

const LINES: usize = 1024;
/// Ports count as parallel while the sine of the angle between them is below this.
const PARALLEL: f64 = 0.5;
/// A line whose ends are nearer than this fraction of the longest has met only one wall.
const MIN_HEIGHT: f64 = 0.01;

/// The mean place and the mean outward normal of the boundaries of some kind: in the [meridional](Axis::meridional)
/// plane, if there is an axis.
pub fn meridional_mean(
    conditions: &BoundaryConditions,
    axis: Option<Axis>,
    is_wanted: fn(&Condition) -> bool,
) -> Option<[Vec3; 2]> {
    let (mesh, mut area, [mut place, mut direction]) = (&conditions.mesh, 0.0, [Vec3::ZERO; 2]);
    for face in conditions.faces_where(is_wanted) {
        let (centre, normal) = (mesh.face_centres[face], mesh.face_normals[face]);
        area += normal.length();
        place += axis.map_or(centre, |axis| axis.meridional(centre)) * normal.length();
        direction +=
            axis.map_or(normal, |it| Vec3::new(normal.dot(it.direction), normal.dot(it.basis(centre)[0]), 0.0));
    }
    (area > 0.0).then(|| [place / area, direction / area])
}

#[derive(Clone, Copy)]
enum Fan {
    Parallel {
        along: Vec3,
    },
    /// `middle` points from the pole to the passage. `sense` is 1 if the hub is nearer the pole, and else -1.
    Polar {
        pole: Vec3,
        middle: Vec3,
        sense: f64,
    },
}

impl Fan {
    fn new(conditions: &BoundaryConditions, axis: Axis) -> Self {
        let port = |is_wanted| {
            let [place, normal] = meridional_mean(conditions, Some(axis), is_wanted)?;
            (normal.length() > 0.1).then(|| (place, normal.unit()))
        };
        let Some(((inlet, a), (outlet, b))) = port(Condition::is_inlet).zip(port(Condition::is_outlet)) else {
            return Self::Parallel { along: Vec3::new(1.0, 0.0, 0.0) };
        };
        let sine = a.cross(b).z;
        if sine.abs() < PARALLEL {
            let is_axial = (b - a).x.abs() >= (b - a).y.abs();
            return Self::Parallel {
                along: if is_axial { Vec3::new(1.0, 0.0, 0.0) } else { Vec3::new(0.0, -1.0, 0.0) },
            };
        }
        let (on_inlet, on_outlet) = (a.dot(inlet), b.dot(outlet));
        let pole = Vec3::new(on_inlet * b.y - on_outlet * a.y, on_outlet * a.x - on_inlet * b.x, 0.0) / sine;
        let axial_port = if a.x.abs() > b.x.abs() { inlet } else { outlet };
        let middle = ((inlet - pole).unit() + (outlet - pole).unit()).unit();
        Self::Polar { pole, middle, sense: (axial_port.y - pole.y).signum() }
    }

    /// Which line a point is on, and how far along that towards the casing.
    fn coordinates(self, point: Vec3) -> [f64; 2] {
        match self {
            Self::Parallel { along } => [along.dot(point), along.cross(point).z],
            Self::Polar { pole, middle, sense } => {
                let ray = point - pole;
                [middle.cross(ray).z.atan2(middle.dot(ray)), sense * ray.length()]
            }
        }
    }

    /// The point that has these [coordinates](Self::coordinates).
    fn point(self, line: f64, height: f64) -> Vec3 {
        let across = |it: Vec3| Vec3::new(-it.y, it.x, 0.0);
        match self {
            Self::Parallel { along } => along * line + across(along) * height,
            Self::Polar { pole, middle, sense } => {
                pole + (middle * line.cos() + across(middle) * line.sin()) * (sense * height)
            }
        }
    }
}

pub struct Span {
    axis: Axis,
    fan: Fan,
    /// The first line, and the spacing.
    lines: [f64; 2],
    /// Along each line: the hub, and the casing.
    ends: Vec<[f64; 2]>,
    /// Whether the flow runs towards the lower lines.
    is_reversed: bool,
}

impl Span {
    /// Lines that meet only one wall, as at a slanting port or ahead of a spinner, take the ends of the nearest that
    /// meets both. So all of the passage has a span.
    pub fn bridged(mut self) -> Self {
        let height = |[hub, casing]: [f64; 2]| casing - hub;
        let greatest = self.ends.iter().copied().map(height).fold(0.0, f64::max);
        let whole: Vec<_> = (0..LINES).filter(|&line| height(self.ends[line]) > MIN_HEIGHT * greatest).collect();
        for line in 0..LINES {
            let nearest = whole.iter().min_by_key(|it| it.abs_diff(line));
            self.ends[line] = self.ends[*nearest.unwrap_or(&line)];
        }
        self
    }

    /// There is none without solid boundaries.
    pub fn new(conditions: &BoundaryConditions, axis: Axis) -> Option<Self> {
        let (mesh, fan) = (&conditions.mesh, Fan::new(conditions, axis));
        let place = |node: u32| fan.coordinates(axis.meridional(mesh.nodes[node as usize]));
        let faces = conditions.faces_where(Condition::is_solid).map(|face| &mesh.face_nodes[face]);
        let edges: Vec<_> = faces
            .flat_map(|nodes| nodes.iter().zip(nodes.iter().cycle().skip(1)).map(|(&a, &b)| [place(a), place(b)]))
            .collect();
        let first = edges.iter().map(|edge| edge[0][0]).reduce(f64::min)?;
        let spacing = (edges.iter().map(|edge| edge[0][0]).reduce(f64::max)? - first) / LINES as f64;
        let mut ends = vec![[f64::INFINITY, f64::NEG_INFINITY]; LINES];
        for edge in edges {
            let [[from, low], [to, high]] = if edge[0][0] < edge[1][0] { edge } else { [edge[1], edge[0]] };
            let [start, end] = [from, to].map(|at| ((at - first) / spacing - 0.5).ceil() as usize);
            for (line, [hub, casing]) in ends.iter_mut().enumerate().take(end).skip(start) {
                let at = low + (high - low) * (first + (line as f64 + 0.5) * spacing - from) / (to - from);
                (*hub, *casing) = (hub.min(at), casing.max(at));
            }
        }
        let line = |is_wanted| Some(fan.coordinates(meridional_mean(conditions, Some(axis), is_wanted)?[0])[0]);
        let is_reversed = line(Condition::is_inlet).zip(line(Condition::is_outlet)).is_some_and(|(a, b)| b < a);
        Some(Self { axis, fan, lines: [first + 0.5 * spacing, spacing], ends, is_reversed })
    }

    pub fn at(&self, point: Vec3) -> f64 {
        self.place_of(self.axis.meridional(point))[1]
    }

    /// Of a point in the meridional plane: its fraction of the way from inlet to outlet, by the lines, and its span.
    pub fn place_of(&self, point: Vec3) -> [f64; 2] {
        let [line, height] = self.fan.coordinates(point);
        let place = (line - self.lines[0]) / self.lines[1];
        let [hub, casing] = self.ends_at(place);
        [self.with_flow((place + 0.5) / LINES as f64), (height - hub) / (casing - hub)]
    }

    /// The inverse of [`place_of`](Self::place_of).
    pub fn point_at(&self, along: f64, span: f64) -> Vec3 {
        let place = self.with_flow(along) * LINES as f64 - 0.5;
        let [hub, casing] = self.ends_at(place);
        self.fan.point(self.lines[0] + place * self.lines[1], hub + span * (casing - hub))
    }

    fn with_flow(&self, fraction: f64) -> f64 {
        if self.is_reversed { 1.0 - fraction } else { fraction }
    }

    fn ends_at(&self, place: f64) -> [f64; 2] {
        let below = (place as usize).min(LINES - 2);
        [0, 1].map(|end| {
            self.ends[below][end] + (self.ends[below + 1][end] - self.ends[below][end]) * (place - below as f64)
        })
    }

    /// It grows or falls steadily through the passage.
    pub fn line_of(&self, point: Vec3) -> f64 {
        self.fan.coordinates(self.axis.meridional(point))[0]
    }
}
