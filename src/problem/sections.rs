//! Cuts the loaded boundaries by a plane, or by a surface of constant span.

use super::Problem;
use super::span::Span;
use crate::Result;
use crate::case::{Along, Axis, Condition, Section, Up};
use crate::math::Vec3;
use crate::mesh::cut::{Segment, Slicer};

/// A coordinate whose surfaces cut the walls.
enum Coordinate {
    /// The directions of the coordinate and of the chord.
    Cartesian([Vec3; 2]),
    /// `sense` is 1 if the flow runs towards the span's higher lines, and else -1.
    Span { span: Span, axis: Axis, sense: f64 },
}

impl Coordinate {
    fn at(&self, point: Vec3) -> f64 {
        match self {
            Self::Cartesian([normal, _]) => normal.dot(point),
            Self::Span { span, .. } => span.at(point),
        }
    }
}

/// Makes the sections along one coordinate.
pub struct Cutter<'a> {
    coordinate: Coordinate,
    slicer: Slicer<'a>,
    /// The step of a finite difference, in m.
    step: f64,
}

/// From a section's most upstream point to its most downstream one.
#[derive(Clone, Copy)]
pub struct Chord {
    pub leading_edge: Vec3,
    pub trailing_edge: Vec3,
    /// In the plane that lengths are measured in.
    start: Vec3,
    vector: Vec3,
}

impl Chord {
    pub fn length(&self) -> f64 {
        self.vector.length()
    }
}

impl<'a> Cutter<'a> {
    /// There is none by span unless the case has an axis and walls.
    pub fn new(problem: &'a Problem, along: Along) -> Option<Self> {
        let (mesh, conditions) = (&*problem.mesh, &problem.conditions);
        let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(Vec3::from);
        let coordinate = match along {
            Along::X => Coordinate::Cartesian([x, if problem.case.up == Up::Z { y } else { z }]),
            Along::Y => Coordinate::Cartesian([y, x]),
            Along::Z => Coordinate::Cartesian([z, x]),
            Along::Span => {
                let axis = problem.axis()?;
                let span = Span::new(conditions, axis)?;
                let line =
                    |is_wanted| conditions.faces_where(is_wanted).next().map(|it| span.line_of(mesh.face_centres[it]));
                let ports = line(Condition::is_inlet).zip(line(Condition::is_outlet));
                Coordinate::Span { sense: ports.map_or(1.0, |(inlet, outlet)| (outlet - inlet).signum()), span, axis }
            }
        };
        let faces = problem.loaded_faces();
        let step = 1e-4 * faces.iter().map(|&face| mesh.face_normals[face].length()).sum::<f64>().sqrt();
        Some(Self { slicer: Slicer::new(mesh, faces, |point| coordinate.at(point)), coordinate, step })
    }

    /// The least and the greatest station that meets a wall.
    pub fn range(&self) -> [f64; 2] {
        self.slicer.range()
    }

    /// The curves of a section, each with its segments end to end.
    pub fn cut(&self, station: f64) -> Vec<Vec<Segment>> {
        self.slicer.cut(station)
    }

    /// The unit normal of the surface that cuts through a point.
    pub fn normal_at(&self, point: Vec3) -> Vec3 {
        match &self.coordinate {
            Coordinate::Cartesian([normal, _]) => *normal,
            Coordinate::Span { span, axis, .. } => {
                let change =
                    |along: Vec3| along * (span.at(point + along * self.step) - span.at(point - along * self.step));
                (change(axis.direction) + change(axis.basis(point)[0])).unit()
            }
        }
    }

    /// A plane's chord is measured along x, or across the span if x is constant. A blade's is its meridional one.
    fn projected(&self, point: Vec3) -> Vec3 {
        match &self.coordinate {
            Coordinate::Cartesian([_, chord]) => *chord * chord.dot(point),
            Coordinate::Span { axis, .. } => axis.meridional(point),
        }
    }

    /// There is none if the section is empty, or has no length.
    pub fn chord(&self, curves: &[Vec<Segment>]) -> Option<Chord> {
        let downstream = |point: &Vec3| match &self.coordinate {
            Coordinate::Cartesian([_, chord]) => chord.dot(*point),
            Coordinate::Span { span, sense, .. } => sense * span.line_of(*point),
        };
        let (points, order) = (curves.iter().flatten().flat_map(|it| it.ends), |a: &Vec3, b: &Vec3| {
            downstream(a).total_cmp(&downstream(b))
        });
        let (leading_edge, trailing_edge) = (points.clone().min_by(order)?, points.max_by(order)?);
        let start = self.projected(leading_edge);
        let chord = Chord { leading_edge, trailing_edge, start, vector: self.projected(trailing_edge) - start };
        (chord.length() > 0.0).then_some(chord)
    }

    /// x/c.
    pub fn chord_fraction(&self, chord: &Chord, point: Vec3) -> f64 {
        (self.projected(point) - chord.start).dot(chord.vector) / chord.vector.dot(chord.vector)
    }
}

impl Problem {
    /// The coordinate that runs from root to tip.
    pub(crate) fn spanwise(&self) -> Along {
        match (self.axis(), self.case.up) {
            (Some(_), _) => Along::Span,
            (None, Up::Y) => Along::Z,
            (None, Up::Z) => Along::Y,
        }
    }

    /// Refuses a section that would be empty at the end of the run.
    pub(super) fn check_sections(&self) -> Result<()> {
        for sections in self.case.output.sections.chunk_by(|a, b| a.along == b.along) {
            let name = sections[0].along.name();
            let refusal = |fault: String, help: String| {
                let message = format!("`output.sections.{name}` {fault}");
                Err(self.case.error_at(&["output", "sections", name], message).with_help(help).into())
            };
            if self.mesh.dimension == 2 {
                return refusal("cannot cut a 2D mesh".into(), "remove it: surface.csv has the one section".into());
            }
            if self.loaded_faces().is_empty() {
                return refusal("has no wall to cut".into(), "name some boundaries in `reference.boundaries`".into());
            }
            let Some(cutter) = Cutter::new(self, sections[0].along) else {
                return refusal("needs a machine's axis".into(), "give x, y or z in metres, or add [frame]".into());
            };
            if let Some(Section { station, .. }) =
                sections.iter().find(|it| cutter.chord(&cutter.cut(it.station)).is_none())
            {
                let [low, high] = cutter.range();
                let help = format!("those that count towards the loads reach from {name} = {low:.6} to {high:.6}");
                return refusal(format!("= {station} cuts no wall"), help);
            }
        }
        Ok(())
    }
}
