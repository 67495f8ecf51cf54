//! Problems of several zones, each from a file of its own.

use std::path::Path;
use std::sync::Arc;

use faceflux::math::Vec3;
use faceflux::mesh::{BoxShape, Mesh, MeshData};
use faceflux::solver::Problem;

use crate::meshes::{bent, mapped, squares, unit_box};
use crate::support::*;

/// Writes the zones `a`, `b` and so on, and gives the case's line for them.
pub fn write_zones(folder: &Path, zones: Vec<MeshData>) -> String {
    let write = |(name, zone): (char, MeshData)| {
        let path = folder.join(format!("{name}.su2"));
        Mesh::new(zone).unwrap().write(&path).map(|()| path).unwrap()
    };
    format!("mesh.file = {:?}\n", ('a'..).zip(zones).map(write).collect::<Vec<_>>())
}

pub fn try_zoned(zones: Vec<MeshData>, text: &str, numerics: &str) -> faceflux::Result<Problem> {
    let (folder, settings) =
        (tempfile::tempdir().unwrap(), numerics.split_whitespace().map(|it| format!("numerics.{it}")));
    let text = write_zones(folder.path(), zones) + text;
    Problem::new(faceflux::case::Case::parse(&text, &settings.collect::<Vec<_>>())?)
}

pub fn zoned(zones: Vec<MeshData>, text: &str, numerics: &str) -> Arc<Problem> {
    Arc::new(try_zoned(zones, text, numerics).unwrap())
}

/// A line that joins `a` at the top of an axis to `b` at its bottom.
pub fn joined(axis: char, kind: &str) -> String {
    format!("interface = [{{ pair = ['a/{axis}max', 'b/{axis}min'], type = '{kind}' }}]\n")
}

/// Squares over these ranges of x and y.
pub fn rectangle(cells: [usize; 2], x: [f64; 2], y: [f64; 2]) -> MeshData {
    mapped(squares(cells), |at| Vec3::new(x[0] + at.x * (x[1] - x[0]), y[0] + at.y * (y[1] - y[0]), 0.0))
}

/// Two sectors of an annulus about z, one behind the other. The second spans `degrees`, and lies to one side.
pub fn sectors(shape: BoxShape, degrees: f64) -> Vec<MeshData> {
    let second = |at: Vec3| bent(Vec3::new(at.x.powf(1.3), at.y + 0.4, at.z + 1.0), degrees);
    vec![mapped(unit_box(BoxShape::Hex, [5, 6, 4]), |at| bent(at, 30.0)), mapped(unit_box(shape, [4, 5, 4]), second)]
}

/// Swirling flow with a wake, through those sectors. The first one turns.
pub fn stage(model: &str, kind: &str) -> String {
    let swirl = "direction = { axial = 1, tangential = 0.4 }, non_reflecting = true";
    format!(
        "physics.model = '{model}'
        gas = {{ gas_constant = 1, viscosity = 1e-4 }}
        zone.a.rotation = {{ axis = [0, 0, 1], rate = 0.2 }}
        boundary.'a/zmin' = {{ type = 'inlet', total_pressure = '1 - 0.04 * sin(6 * atan(y / x))^4', total_temperature = 'r', {swirl} }}
        boundary.'b/zmax' = {{ type = 'outlet', pressure = 0.85, radial_equilibrium = true, non_reflecting = true }}
        {}{}{}",
        boundaries("wall", "xmin xmax"),
        periodic("y"),
        joined('z', kind)
    )
}

/// That stage with each kind of interface, and each way of stepping.
pub fn stages() -> Vec<(Vec<MeshData>, String)> {
    let explicit = "unsteady.end_time = 9\noutput.average_from = 0\n";
    let implicit = "unsteady = { method = 'bdf2', end_time = 9, dt = 0.2 }\noutput.average_from = 0\n";
    vec![
        (sectors(BoxShape::Tet, 24.0), stage("sst", "mixing_plane")),
        (sectors(BoxShape::Hex, 24.0), stage("euler", "mixing_plane") + EXPLICIT),
        (sectors(BoxShape::Prism, 30.0), stage("euler", "frozen_rotor")),
        (sectors(BoxShape::Hex, 30.0), stage("sa", "sliding") + implicit),
        (sectors(BoxShape::Tet, 30.0), stage("laminar", "sliding") + explicit),
    ]
}
