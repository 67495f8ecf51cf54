//! Writes a first case for a mesh.

use std::path::Path;

use super::roles::{Guess, LAYER_STRETCHING, Roles};
use super::{Draft, OPEN_TYPE, mesh_table, quoted};
use crate::Result;
use crate::case::Up;
use crate::case::syntax::hint::as_key;
use crate::case::wind_axes::default_up;
use crate::math::{Vec3, bounds};
use crate::mesh::{Mesh, Motion, Role};

pub fn guess(path: &Path) -> Result<Draft> {
    let mut mesh = Mesh::read(path)?;
    let roles = Roles::new(&mut mesh);
    let mach = if roles.with(Some(Role::SupersonicInlet)).count() > 0 { 2.0 } else { 0.3 };
    let ([low, high], dimension) = (mesh.bounds(), mesh.dimension);
    let up = default_up(&mesh, roles.with(Some(Role::Symmetry)).map(|it| &mesh.boundaries[it]), false);
    let scale = match mesh.file_unit().filter(|&unit| unit != 1.0) {
        Some(unit) => format!("# The file states its unit, {unit} m, so it needs no `scale`."),
        None => "# scale = 0.001  # for a mesh in millimetres".to_owned(),
    };
    let mut text = format!(
        "# A first case for a {dimension}D mesh of {} cells, from {low} to {high}.
# The boundary types are guesses and the numbers are examples: check each. Units are SI, and angles degrees.

{}{scale}

[physics]
{}

[freestream]
mach = {mach:?}
alpha = 0.0  # turns the flow from +x towards +{}
temperature = 288.15
pressure = 101325.0  # or, for viscous flow, reynolds = 6e6
",
        mesh.cells(),
        mesh_table(&[path.to_owned()]),
        model(&roles),
        up.name(),
    );
    text += &zones(&mesh, &roles);
    let is_paired = |guess: &Guess| matches!(guess.role, Some(Role::Periodic | Role::Interface));
    for (boundary, guess) in mesh.boundaries.iter().zip(&roles.guesses).filter(|it| !is_paired(it.1)) {
        let (name, faces) = (as_key(&boundary.name), boundary.faces.len());
        text += &format!("\n[boundary.{name}]  # {faces} faces\n{}", condition(guess, mach));
    }
    for pair in &roles.pairs {
        let [first, second] = pair.map(|boundary| quoted(&mesh.boundaries[boundary].name));
        text += &format!("\n[[periodic]]\npair = [{first}, {second}]  # guessed: their faces match\n");
    }
    text.extend(roles.interfaces.iter().map(|&pair| interface(&mesh, &roles, pair)));
    text += &reference(&mesh, &roles, up);

    let mut warnings = vec!["the boundary types are guessed, and the numbers are examples: check them".to_owned()];
    warnings.extend(mesh.notes());
    let open: Vec<_> = roles.with(None).map(|it| format!("`{}`", mesh.boundaries[it].name)).collect();
    warnings.extend((!open.is_empty()).then(|| format!("fill in the type of {}: it cannot be told", open.join(", "))));
    Ok(Draft { text, warnings })
}

/// A commented table for each, with a motion that the periodic pairs allow.
fn zones(mesh: &Mesh, roles: &Roles) -> String {
    // Adding zero turns -0 into 0.
    let rounded = |vector: Vec3| vector.to_array().map(|part| (1e9 * part).round() / 1e9 + 0.0);
    let motion = match roles.pitches.first() {
        Some(&Motion::Translation(shift)) => format!("velocity = {:?}", rounded(shift.unit() * 100.0)),
        Some(&Motion::Rotation { axis, origin, .. }) => {
            format!("rotation = {{ axis = {:?}, origin = {:?}, rpm = 3000 }}", rounded(axis), rounded(origin))
        }
        None => "rotation = { axis = [0, 0, 1], origin = [0, 0, 0], rpm = 3000 }".to_owned(),
    };
    let table = |name: &String| format!("# [zone.{}]\n# {motion}\n", as_key(name).replace(char::is_control, " "));
    match mesh.zone_names() {
        [] => String::new(),
        names => {
            let tables: String = names.iter().map(table).collect();
            format!("\n# A zone is at rest unless it has a motion. Its walls move with it.\n{tables}")
        }
    }
}

fn interface(mesh: &Mesh, roles: &Roles, pair: [usize; 2]) -> String {
    let sides = pair.map(|boundary| &mesh.boundaries[boundary]);
    let kind = match sides.map(|side| mesh.zone_beside(side.faces.start)) {
        [first, second] if first == second => "\"fixed\"  # guessed: both sides are in one zone",
        _ if roles.pairs.is_empty() => "\"frozen_rotor\"  # guessed. Or fixed, mixing_plane, sliding",
        _ => "\"mixing_plane\"  # guessed: the mesh is periodic. Or fixed, frozen_rotor, sliding",
    };
    let [first, second] = sides.map(|side| quoted(&side.name));
    format!("\n[[interface]]\npair = [{first}, {second}]  # guessed: they lie on each other\ntype = {kind}\n")
}

/// Viscous if some wall, or some boundary that may be one, has a boundary layer's cells.
fn model(roles: &Roles) -> String {
    let stretching = roles.with(Some(Role::Wall)).chain(roles.with(None)).map(|it| roles.surfaces[it].stretching);
    match stretching.fold(0.0, f64::max) {
        ratio if ratio > LAYER_STRETCHING => {
            format!(
                "model = \"sa\"  # guessed: cells at a wall are {ratio:.0} times as wide as thick. Or sst, laminar, euler"
            )
        }
        _ => "model = \"euler\"  # guessed: no wall has a boundary layer's cells. Or laminar, sa, sst".to_owned(),
    }
}

/// The type, and the lines that it needs in air at this Mach number.
fn condition(guess: &Guess, mach: f64) -> String {
    let (heating, reason) = (1.0 + 0.2 * mach * mach, guess.reason.replace(char::is_control, " "));
    let totals =
        format!("total_pressure = {:.1}\ntotal_temperature = {:.2}\n", 101325.0 * heating.powf(3.5), 288.15 * heating);
    let (kind, keys) = match guess.role {
        Some(Role::Wall) => ("wall", ""),
        Some(Role::Slip) => ("slip", ""),
        Some(Role::Symmetry) => ("symmetry", ""),
        Some(Role::Farfield) => ("farfield", ""),
        Some(Role::Inlet) => ("inlet", &totals[..]),
        Some(Role::Outlet) => ("outlet", "pressure = 101325.0\n"),
        Some(Role::SupersonicInlet) => ("supersonic_inlet", ""),
        Some(Role::SupersonicOutlet) => ("supersonic_outlet", ""),
        Some(Role::Periodic | Role::Axis | Role::Interface) | None => {
            return format!("type = {OPEN_TYPE:?}  # fill this in: {reason}\n");
        }
    };
    format!("type = \"{kind}\"  # guessed {reason}\n{keys}")
}

/// The walls' planform area and mean chord. In a mesh for inviscid flow, the slip walls carry the loads.
fn reference(mesh: &Mesh, roles: &Roles, up: Up) -> String {
    let role = if roles.with(Some(Role::Wall)).count() > 0 { Role::Wall } else { Role::Slip };
    let walls = || roles.with(Some(role)).map(|it| &mesh.boundaries[it]);
    let seen_from = |sense: f64| {
        let normals = walls().flat_map(|wall| &mesh.face_normals[wall.faces.clone()]);
        normals.map(|normal| (sense * normal.dot(up.direction())).max(0.0)).sum::<f64>()
    };
    let [low, high] = bounds(walls().flat_map(|wall| mesh.corners_of(wall.faces.clone())));
    let span =
        if mesh.dimension == 2 { 1.0 } else { (high - low).dot(up.direction().cross(Vec3::new(1.0, 0.0, 0.0))).abs() };
    // Elements that lie above each other count once.
    let area = seen_from(1.0).max(seen_from(-1.0)).min(span * (high - low).x);
    let rounded = |value: f64| format!("{value:.5e}").parse::<f64>().unwrap_or(value);
    let mut text = "\n[reference]  # for the coefficients\n".to_owned();
    text += &match area > 1e-9 * span * (high - low).length() {
        true => format!(
            "area = {:?}  # guessed: the walls' planform\nlength = {:?}  # guessed: their mean chord\n",
            rounded(area),
            rounded(area / span)
        ),
        false => "area = 1.0\nlength = 1.0\n".to_owned(),
    };
    text += "origin = [0, 0, 0]\n";
    if role == Role::Slip && walls().count() > 0 {
        text += &format!("boundaries = [{}]\n", walls().map(|it| quoted(&it.name)).collect::<Vec<_>>().join(", "));
    }
    text
}
