//! What the coefficients of an SU2 case refer to.

use super::{Source, quoted};
use crate::case::Checked;

/// `speed` takes the place of the free stream's.
pub fn reference(sources: &[Source], speed: Option<f64>) -> Checked<String> {
    let (config, mut monitored) = (sources[0].config, Vec::new());
    for source in sources {
        monitored.extend(source.rows("MARKER_MONITORING", 1)?.into_iter().map(|(_, row)| (source, &row[0])));
    }
    let mut area = config.number("REF_AREA", 1.0)?;
    if area == 0.0 {
        // SU2 then takes the area that the monitored markers show from above.
        let mesh = sources[0].mesh_for("REF_AREA")?;
        let faces =
            monitored.iter().filter_map(|(source, marker)| source.boundary(marker)).flat_map(|it| it.faces.clone());
        area = faces
            .map(|face| (-mesh.face_normals[face].to_array()[mesh.dimension - 1]).max(0.0) / mesh.face_depth(face))
            .sum();
    }
    let mut origin = Vec::new();
    for axis in ["X", "Y", "Z"] {
        let key = format!("REF_ORIGIN_MOMENT_{axis}");
        let places = config.numbers(&key)?;
        if let Some(entry) = config.entry(&key).filter(|_| places.iter().any(|&place| place != places[0])) {
            return Err(entry.lacking("gives each marker an origin of its own, a kind of moment"));
        }
        origin.push(places.first().copied().unwrap_or(0.0));
    }
    let (length, origin) = (config.number("REF_LENGTH", 1.0)?, sources[0].vector(&origin));
    let mut text = format!("\n[reference]\narea = {area:?}\nlength = {length:?}\norigin = {origin:?}\n");
    text.extend(speed.map(|speed| format!("speed = {speed:?}  # MACH_MOTION\n")));
    if !monitored.is_empty() {
        let names: Vec<_> = monitored.iter().map(|(source, marker)| quoted(source.name(marker))).collect();
        text += &format!("boundaries = [{}]\n", names.join(", "));
    }
    Ok(text)
}
