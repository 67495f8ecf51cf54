//! The report's picture: the Mach number in a 2D flow, or the pressure on a 3D one's surface.

use base64::Engine;
use maud::{Markup, html};
use ndarray::Array2;

use super::raster::{PALETTE, Raster};
use crate::math::{Vec3, bounds};
use crate::mesh::CellField;
use crate::output::PointState;
use crate::output::chart::short;
use crate::output::point_state::flow_in;
use crate::solver::Problem;
use crate::{Ranks, Result};

pub const WIDTH: f64 = 1160.0;
pub const HEIGHTS: [f64; 2] = [120.0, 520.0];
/// The fraction of the picture that may lie beyond each end of the colours, so that a few faces cannot take them all.
const OUTLIERS: f64 = 0.005;

#[derive(Clone)]
pub struct Picture {
    pub png: Vec<u8>,
    pub range: [f64; 2],
    pub caption: String,
}

impl Picture {
    pub(super) fn of(raster: &Raster, mut caption: String) -> Self {
        let [least, low, high, most] = raster.quantiles([0.0, OUTLIERS, 1.0 - OUTLIERS, 1.0]);
        caption += &format!(" The values shown reach from {least:.3} to {most:.3}.");
        Self { png: raster.png([low, high]), range: [low, high], caption }
    }
}

pub fn figure(picture: &Picture) -> Markup {
    let source = format!("data:image/png;base64,{}", base64::engine::general_purpose::STANDARD.encode(&picture.png));
    let stops: Vec<_> = PALETTE.iter().map(|[r, g, b]| format!("rgb({r} {g} {b})")).collect();
    html! { figure {
        img src=(source) alt=(picture.caption);
        figcaption {
            div.scale {
                (format!("{:.3}", picture.range[0]))
                i style={ "background: linear-gradient(to right, " (stops.join(", ")) ")" } {}
                (format!("{:.3}", picture.range[1]))
            }
            (picture.caption)
        }
    } }
}

/// A polygon with its value, and how brightly it is lit.
struct Polygon<'a> {
    nodes: &'a [u32],
    value: f64,
    light: f64,
}

fn extent<'a>(points: &[Vec3], lists: impl Iterator<Item = &'a [u32]>) -> [Vec3; 2] {
    bounds(lists.flatten().map(|&node| points[node as usize]))
}

/// In 2D. Each rank paints its own cells.
pub fn picture_of_plane(problem: &Problem, states: &Array2<f64>) -> Result<Option<Picture>> {
    let (mesh, walls) = (&problem.mesh, Vec::from_iter(problem.conditions.wall_faces()));
    if mesh.dimension == 3 {
        return Ok(None);
    }
    let [mut low, mut high] = mesh.bounds();
    // In a far field, it is the body that matters.
    if !walls.is_empty() && problem.case.has_far_field() {
        let [near, far] = extent(&mesh.nodes, walls.iter().map(|&face| &mesh.face_nodes[face]));
        let size = (far - near).length();
        let (middle, reach) = ((near + far) * 0.5, Vec3::new(1.2 * size, 1.2 * size * HEIGHTS[1] / WIDTH, 0.0));
        let reach = reach * (0.8 * (far.y - near.y) / reach.y).max(1.0);
        let lifted = middle + Vec3::new(0.0, 0.3 * reach.y, 0.0);
        (low, high) = (low.max(lifted - reach), high.min(lifted + reach));
    }
    let mach = |cell: usize| PointState::new(&problem.case.gas, flow_in(states, cell)).mach;
    let polygons =
        (0..mesh.cells()).map(|cell| Polygon { nodes: &mesh.cell_nodes[cell], value: mach(cell), light: 1.0 });
    let window =
        format!("x from {} to {} m and y from {} to {} m", short(low.x), short(high.x), short(low.y), short(high.y));
    let caption = format!("Mach number, for {window}.");
    let polygons: Vec<_> = polygons.collect();
    let sums = mesh.summed_over_cuts(node_sums(&mesh.nodes, &polygons))?;
    paint(mesh.ranks(), &mesh.nodes, &polygons, sums, [low, high], caption).map(Some)
}

pub fn of_surface(problem: &Problem, on_faces: &[CellField]) -> Picture {
    let named = |name| on_faces.iter().find(|field| field.name == name);
    let (field, quantity) =
        named("cp").zip(Some("Cp")).or(named("pressure").zip(Some("Pressure in Pa"))).expect("there is one");
    of_field(problem, &field.values, quantity)
}

/// `values` has one for each boundary face.
pub fn of_field(problem: &Problem, values: &[f64], quantity: &str) -> Picture {
    let (mesh, walls) = (&problem.mesh, Vec::from_iter(problem.conditions.wall_faces()));
    let up = problem.case.up.direction();
    let (ahead, outboard) = (Vec3::new(1.0, 0.0, 0.0), up.cross(Vec3::new(1.0, 0.0, 0.0)));
    let sight = (ahead * 0.55 - outboard * 0.25 - up * 0.8).unit();
    let right = sight.cross(up).unit();
    let points: Vec<_> = mesh
        .nodes
        .iter()
        .map(|node| Vec3::new(node.dot(right), node.dot(right.cross(sight)), node.dot(sight)))
        .collect();

    // Only faces whose gas is on the near side are drawn, which opens a duct to the eye.
    let is_seen = |&face: &usize| mesh.face_normals[face].dot(sight) > 0.0;
    let (mut faces, mut place): (Vec<_>, _) = (walls.into_iter().filter(is_seen).collect(), "walls");
    if faces.is_empty() {
        (faces, place) = ((mesh.interior_faces..mesh.faces()).filter(is_seen).collect(), "boundaries");
    }
    let polygon = |&face: &usize| Polygon {
        nodes: &mesh.face_nodes[face],
        value: values[face - mesh.interior_faces],
        light: 0.6 + 0.4 * mesh.face_normals[face].unit().dot(sight),
    };
    let polygons: Vec<_> = faces.iter().map(polygon).collect();
    let window = extent(&points, polygons.iter().map(|polygon| polygon.nodes));
    let caption = format!("{quantity} on the {place}, from above and upstream.");
    let sums = node_sums(&points, &polygons);
    paint(&Ranks::ALONE, &points, &polygons, sums, window, caption).expect("it waits for no other rank")
}

/// The sum and the count of the values around each node.
fn node_sums(points: &[Vec3], polygons: &[Polygon]) -> Vec<[f64; 2]> {
    let mut sums = vec![[0.0; 2]; points.len()];
    for polygon in polygons.iter().filter(|polygon| polygon.value.is_finite()) {
        for &node in polygon.nodes {
            let [sum, count] = &mut sums[node as usize];
            (*sum, *count) = (*sum + polygon.value, *count + 1.0);
        }
    }
    sums
}

/// Values are averaged at the nodes, and blended between them.
fn paint(
    ranks: &Ranks,
    points: &[Vec3],
    polygons: &[Polygon],
    sums: Vec<[f64; 2]>,
    [low, high]: [Vec3; 2],
    mut caption: String,
) -> Result<Picture> {
    let values: Vec<f64> = sums.into_iter().map(|[sum, count]| sum / count).collect();
    let size = high - low;
    let across = (WIDTH / size.x).min(HEIGHTS[1] / size.y);
    let down = across.max(HEIGHTS[0] / size.y);
    if down > across {
        caption += &format!(" Heights are stretched {:.1} times.", down / across);
    }
    let mut raster =
        Raster::new([size.x * across, size.y * down].map(|pixels| (pixels as usize).clamp(1, WIDTH as usize)));
    let vertex = |node: u32| {
        let at = points[node as usize];
        (Vec3::new((at.x - low.x) * across, (high.y - at.y) * down, at.z), values[node as usize])
    };
    for polygon in polygons {
        for edge in polygon.nodes[1..].windows(2) {
            raster.triangle([polygon.nodes[0], edge[0], edge[1]].map(vertex), polygon.light);
        }
    }
    Ok(Picture::of(&raster.overlaid(ranks)?, caption))
}
