//! The report's pictures of a machine: blade to blade at some spans, and the meridional plane averaged over the pitch.

use rayon::prelude::*;

use super::picture::{HEIGHTS, Picture, WIDTH};
use super::raster::Raster;
use crate::Result;
use crate::case::Along;
use crate::math::{Vec3, bounds};
use crate::mesh::interface::bands::Pitch;
use crate::output::PointState;
use crate::output::chart::short;
use crate::output::machine::patches::MachineFlow;
use crate::output::point_state::flow_in;
use crate::physics::frame::seen_from;
use crate::problem::span::Span;
use crate::problem::stations::MachineAxes;

const PASSAGES: f64 = 3.0;
/// The meridional view's bins, along the passage and across it.
const BINS: [usize; 2] = [384, 96];
/// A surface this near the hub or the casing stays inside a faceted wall.
const WALL_MARGIN: f64 = 0.002;

/// Maps the meridional plane's passage to the unit square: through it in x, and from hub to casing in y.
enum Channel {
    Annulus(Span),
    Cascade([Vec3; 2]),
}

impl Channel {
    fn place_of(&self, point: Vec3) -> Vec3 {
        let [along, span] = match self {
            Self::Annulus(span) => span.place_of(point),
            Self::Cascade([low, high]) => [(point.x - low.x) / (high.x - low.x), (point.y - low.y) / (high.y - low.y)],
        };
        Vec3::new(along, span, 0.0)
    }

    fn point_at(&self, along: f64, span: f64) -> Vec3 {
        match self {
            Self::Annulus(it) => it.point_at(along, span),
            Self::Cascade([low, high]) => {
                Vec3::new(low.x + along * (high.x - low.x), low.y + span * (high.y - low.y), 0.0)
            }
        }
    }
}

struct Passage<'a> {
    flow: MachineFlow<'a>,
    channel: Channel,
    /// Of each node, in the channel's unit square.
    places: Vec<Vec3>,
    /// The relative Mach number of each cell.
    mach: Vec<f64>,
}

/// It is collective. A 2D mesh about an axis has none, since the picture of its plane shows it all.
pub fn pictures_of_passage(flow: MachineFlow) -> Result<Vec<Picture>> {
    let MachineFlow { problem, axes, states, .. } = flow;
    let mesh = &problem.mesh;
    let channel = match axes {
        MachineAxes::Annulus(axis) => Span::new(&problem.conditions, axis)
            .filter(|_| mesh.dimension == 3)
            .map(|it| Channel::Annulus(it.bridged())),
        MachineAxes::Cascade(_) => {
            let corners = mesh.corners_of(mesh.interior_faces..mesh.faces());
            Some(Channel::Cascade(bounds(corners.map(|corner| axes.meridional(corner)))))
        }
    };
    let Some(channel) = channel else { return Ok(Vec::new()) };
    let places = mesh.nodes.par_iter().map(|&node| channel.place_of(axes.meridional(node))).collect();
    let relative = |cell| seen_from(flow_in(states, cell), problem.frames.cell_velocity(cell));
    let mach = (0..mesh.cells()).into_par_iter().map(|it| PointState::new(&problem.case.gas, relative(it)).mach);
    let passage = Passage { flow, channel, places, mach: mach.collect() };

    let named = problem.case.output.sections.iter().filter(|it| it.along == Along::Span);
    let mut spans: Vec<_> = named.map(|it| it.station).collect();
    spans.extend(spans.is_empty().then_some(0.5));
    let at_nodes = passage.mach_at_nodes()?;
    let mut pictures = Vec::new();
    for span in spans {
        pictures.extend(passage.blade_to_blade(span, &at_nodes)?);
    }
    if mesh.dimension == 3 {
        pictures.extend(passage.meridional()?);
    }
    Ok(pictures)
}

/// A raster for a window of this size, with its pixels in a unit of length. There is none if the window is empty.
fn canvas(size: Vec3) -> Option<(Raster, f64)> {
    let scale = (WIDTH / size.x).min(HEIGHTS[1] / size.y);
    let is_sound = [size.x, size.y].iter().all(|side| side.is_finite() && *side > 0.0);
    is_sound.then(|| (Raster::new([size.x, size.y].map(|side| ((side * scale) as usize).max(1))), scale))
}

impl Passage<'_> {
    fn mach_at_nodes(&self) -> Result<Vec<f64>> {
        let mesh = &self.flow.problem.mesh;
        let mut sums = vec![[0.0; 2]; mesh.nodes.len()];
        for (nodes, mach) in mesh.cell_nodes.iter().zip(&self.mach) {
            for &node in nodes {
                let [sum, count] = &mut sums[node as usize];
                (*sum, *count) = (*sum + mach, *count + 1.0);
            }
        }
        Ok(mesh.summed_over_cuts(sums)?.into_iter().map(|[sum, count]| sum / count).collect())
    }

    /// At the end of each bin along a span: m′ = ∫ dm / r, which keeps angles true against θ, or in a cascade m.
    fn distances(&self, span: f64) -> Vec<f64> {
        let point = |bin: usize| self.channel.point_at(bin as f64 / BINS[0] as f64, span);
        let (mut last, mut distance) = (point(0), 0.0);
        let reach = |bin: usize| {
            let next = point(bin);
            let radius = if self.flow.problem.axis().is_some() { 0.5 * (last.y + next.y) } else { 1.0 };
            distance += Some((next - last).length() / radius).filter(|it| it.is_finite()).unwrap_or(0.0);
            last = if next.y.is_finite() { next } else { last };
            distance
        };
        (0..=BINS[0]).map(reach).collect()
    }

    fn blade_to_blade(&self, span: f64, mach: &[f64]) -> Result<Option<Picture>> {
        let MachineFlow { problem, axes, time, .. } = self.flow;
        let (mesh, level) = (&problem.mesh, span.clamp(WALL_MARGIN, 1.0 - WALL_MARGIN));
        let period = |pitch: Pitch| match pitch {
            Pitch::Around(_, angle) => angle,
            Pitch::Along(shift) => shift.length(),
        };
        let widest = problem.rows.iter().filter_map(|row| row.pitch).map(period).fold(0.0, f64::max);
        let height =
            if problem.axis().is_some() { (PASSAGES * widest).min(std::f64::consts::TAU) } else { PASSAGES * widest };
        let distances = self.distances(level);
        let Some((mut raster, scale)) = canvas(Vec3::new(distances[BINS[0]], height, 0.0)) else { return Ok(None) };
        let distance = |along: f64| {
            let place = along * BINS[0] as f64;
            let bin = (place as usize).min(BINS[0] - 1);
            distances[bin] + (distances[bin + 1] - distances[bin]) * (place - bin as f64)
        };
        let (placements, datum) =
            (problem.frames.placements(&problem.case, time), mesh.face_centres[mesh.interior_faces]);
        let above = |node: usize| self.places[node].y - level;
        // Each corner has its place along the passage, its pitchwise one from the cell's centre, and its value.
        let corner = |cell: usize, node: usize| {
            Vec3::new(self.places[node].x, axes.pitchwise(mesh.cell_centres[cell], mesh.nodes[node]), mach[node])
        };
        for cell in 0..mesh.cells() {
            let nodes = mesh.cell_nodes[cell].iter().map(|&node| node as usize);
            let polygons: Vec<Vec<_>> = if mesh.dimension == 2 {
                vec![nodes.map(|node| corner(cell, node)).collect()]
            } else if nodes.clone().any(|it| above(it) < 0.0) && nodes.clone().any(|it| above(it) >= 0.0) {
                let cut = mesh.cut_cell(cell, above).into_iter();
                cut.map(|it| it.iter().map(|it| it.blend(|node| corner(cell, node))).collect()).collect()
            } else {
                continue;
            };
            let (zone, centre) = (mesh.zone_of(cell), mesh.cell_centres[cell]);
            let Some(pitch) = problem.row_of_zone(zone).pitch.map(period) else { continue };
            let placed = placements.as_ref().map_or(centre, |it| it[zone].apply(centre));
            let lowest = axes.pitchwise(datum, placed).rem_euclid(pitch) - pitch;
            for polygon in polygons.iter().filter(|it| it.iter().all(|at| (at.x + at.y).is_finite())) {
                for copy in 0..(height / pitch).ceil() as usize + 2 {
                    let top = height - lowest - copy as f64 * pitch;
                    let vertex = |at: Vec3| (Vec3::new(distance(at.x), top - at.y, 0.0) * scale, at.z);
                    for edge in polygon[1..].windows(2) {
                        raster.triangle([polygon[0], edge[0], edge[1]].map(vertex), 1.0);
                    }
                }
            }
        }
        let place = if mesh.dimension == 3 { format!(" at span {}", short(span)) } else { String::new() };
        let plane = if problem.axis().is_some() { "m′ to the right and θ upwards" } else { "the pitch upwards" };
        let caption = format!("Relative Mach number from blade to blade{place}, with {plane}.");
        Ok(Some(Picture::of(&raster.overlaid(mesh.ranks())?, caption)))
    }

    /// Each cell's volume is spread evenly over the bins that its nodes reach across.
    fn meridional(&self) -> Result<Vec<Picture>> {
        let MachineFlow { problem, states, .. } = self.flow;
        let mesh = &problem.mesh;
        // The volume, and that times each quantity.
        let mut sums = vec![Vec3::ZERO; BINS[0] * BINS[1]];
        for (cell, volume) in mesh.cell_volumes().iter().enumerate() {
            let [low, high] = bounds(mesh.cell_nodes[cell].iter().map(|&node| self.places[node as usize]));
            let terms = Vec3::new(1.0, self.mach[cell], flow_in(states, cell).pressure) * *volume;
            let overlaps = |low: f64, high: f64, count: usize| {
                let [low, high] = [low, high].map(|it| it * count as f64);
                let fraction = move |bin: usize| (high.min(bin as f64 + 1.0) - low.max(bin as f64)) / (high - low);
                (low as usize..(high.ceil() as usize).min(count))
                    .map(move |bin| (bin, fraction(bin)))
                    .filter(|it| it.1 > 0.0)
            };
            for (row, across) in overlaps(low.y, high.y, BINS[1]) {
                for (column, along) in overlaps(low.x, high.x, BINS[0]) {
                    sums[row * BINS[0] + column] += terms * (across * along);
                }
            }
        }
        let sums = mesh.ranks().fold_each(sums, |a, b| a + b)?;
        let quad = |bin: usize| {
            [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[right, up]| {
                let [column, row] = [bin % BINS[0] + right, bin / BINS[0] + up];
                self.channel.point_at(column as f64 / BINS[0] as f64, row as f64 / BINS[1] as f64)
            })
        };
        let filled = sums.iter().enumerate().filter(|(_, sum)| sum.x > 0.0).map(|(bin, &sum)| (quad(bin), sum / sum.x));
        let quads: Vec<_> = filled.filter(|(corners, _)| corners.iter().all(|at| (at.x + at.y).is_finite())).collect();
        let [low, high] = bounds(quads.iter().flat_map(|(corners, _)| *corners));
        let picture = |(name, part): (&str, usize)| {
            let (mut raster, scale) = canvas(high - low)?;
            for (corners, means) in &quads {
                let [a, b, c, d] =
                    corners.map(|at| (Vec3::new(at.x - low.x, high.y - at.y, 0.0) * scale, means.to_array()[part]));
                raster.triangle([a, b, c], 1.0);
                raster.triangle([a, c, d], 1.0);
            }
            let [left, right, bottom, top] = [low.x, high.x, low.y, high.y].map(|it| short((it * 1e6).round() / 1e6));
            let window = format!("from {left} to {right} m along the axis and from {bottom} to {top} m across it");
            Some(Picture::of(&raster, format!("{name} in the meridional plane, averaged over the pitch, {window}.")))
        };
        Ok([("Relative Mach number", 1), ("Pressure in Pa", 2)].into_iter().filter_map(picture).collect())
    }
}
