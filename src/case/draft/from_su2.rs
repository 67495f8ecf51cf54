//! Translates an SU2 case. Keys and defaults are those of SU2 8's `CConfig.cpp`.

use std::fs;
use std::path::{Path, PathBuf};

use super::su2_config::{Config, Entry};
use super::{Draft, mesh_table, quoted};
use crate::case::Checked;
use crate::case::hint::as_key;
use crate::mesh::Mesh;
use crate::{InputError, Result};

/// Keys that choose physics, with the values that we have besides `NO` and `NONE`.
#[rustfmt::skip]
const CHOICES: &[(&str, &[&str])] = &[
    ("SOLVER", SOLVERS), ("PHYSICAL_PROBLEM", SOLVERS), ("REGIME_TYPE", &["COMPRESSIBLE"]), ("MATH_PROBLEM", &["DIRECT"]),
    ("FLUID_MODEL", &["STANDARD_AIR", "IDEAL_GAS"]), ("SYSTEM_MEASUREMENTS", &["SI"]),
    ("TIME_MARCHING", &["TIME_STEPPING", DUAL_TIME]), ("UNSTEADY_SIMULATION", &[]),
    ("SURFACE_MOVEMENT", &["MOVING_WALL"]), ("GRID_MOVEMENT", &["ROTATING_FRAME"]),
    ("KIND_VERIFICATION_SOLUTION", &["NO_VERIFICATION_SOLUTION"]), ("AXISYMMETRIC", &[]),
    ("BODY_FORCE", &[]), ("GRAVITY_FORCE", &[]), ("WIND_GUST", &[]), ("HEAT_SOURCE", &[]), ("FIXED_CL_MODE", &[]),
    ("MULTIZONE", &[]), ("KIND_SCALAR_MODEL", &[]), ("RADIATION_MODEL", &[]), ("KIND_STREAMWISE_PERIODIC", &[]),
    ("SPECIFIED_INLET_PROFILE", &[]), ("INTEGRATED_HEATFLUX", &[]), ("WEAKLY_COUPLED_HEAT_EQUATION", &[]),
    ("ROTATING_FRAME", &[]), ("VORTICITY_CONFINEMENT", &[]),
];
const DUAL_TIME: &str = "DUAL_TIME_STEPPING-2ND_ORDER";
const SOLVERS: &[&str] = &["EULER", "NAVIER_STOKES", "RANS"];
#[rustfmt::skip]
const VISCOUS_CHOICES: &[(&str, &[&str])] = &[
    ("VISCOSITY_MODEL", &["SUTHERLAND", "CONSTANT_VISCOSITY"]), ("CONDUCTIVITY_MODEL", &["CONSTANT_PRANDTL"]),
    ("KIND_TURB_MODEL", &["SA", "SA_NEG", "SST"]), ("SA_OPTIONS", &["NEGATIVE", "WITHFT2"]),
    ("SST_OPTIONS", &["V1994M", "V2003M", "VORTICITY"]), ("KIND_TRANS_MODEL", &[]), ("HYBRID_RANSLES", &[]),
    ("KIND_SGS_MODEL", &["IMPLICIT_LES", "SMAGORINSKY", "WALE"]),
];
/// Markers that put no condition on the flow.
const IDLE_MARKERS: &[&str] =
    &["PLOTTING", "ANALYZE", "DESIGNING", "INTERNAL", "DEFORM", "PYTHON", "MOVING", "SHROUD", "SOBOLEV"];

pub fn translate(path: &Path) -> Result<Draft> {
    let bytes = fs::read(path).map_err(|reason| InputError::new(format!("cannot read the SU2 case: {reason}")))?;
    let config = &Config::parse(&String::from_utf8_lossy(&bytes))?;
    let (model, mesh) = (model(config)?, mesh_path(config, path));
    let mut text = format!("# Translated from SU2. What was left out is listed at the end.\n\n{}", mesh_table(&mesh));
    text += &format!("\n[physics]\nmodel = \"{model}\"\n");
    text += &gas_and_stream(config, model)?;
    text += &frame(config)?;
    text += &boundaries(config, model)?;
    text += &periodic_pairs(config)?;
    text += &reference(config, &mesh)?;
    text += &time(config)?;

    let is_idle = |marker: &str| IDLE_MARKERS.iter().any(|idle| marker.starts_with(idle));
    let is_condition = |entry: &&Entry| entry.key.strip_prefix("MARKER_").is_some_and(|marker| !is_idle(marker));
    let is_set = |entry: &&Entry| entry.words.chunks(2).any(|pair| pair[pair.len() - 1] != "NO_WALL_FUNCTION");
    if let Some(entry) = config.unused().filter(is_set).find(is_condition) {
        return Err(lacking(entry, "is a kind of boundary").into());
    }
    let left_out: Vec<_> = config.unused().map(|entry| entry.key.replace(char::is_control, " ")).collect();
    let mut warnings = Vec::new();
    if !left_out.is_empty() {
        text += "\n# Left out, since faceflux chooses its own numerics and output, or they have no effect here:\n";
        text.extend(left_out.iter().map(|key| format!("#   {key}\n")));
        warnings.push(format!("these keys are left out: {}", left_out.join(", ")));
    }
    let options = config.entry("SST_OPTIONS").map(|entry| entry.words.join(" ").to_uppercase()).unwrap_or_default();
    if model == "sst" && !(options.contains("V1994M") && options.contains("VORTICITY")) {
        warnings
            .push("faceflux's SST is SST-Vm, which SU2 calls `V1994m, VORTICITY`: this case asks for another".into());
    }
    warnings.extend((!mesh.exists()).then(|| format!("there is no mesh file {}", mesh.display())));
    Ok(Draft { text, warnings })
}

fn lacking(entry: &Entry, predicate: &str) -> InputError {
    entry
        .error(&format!("{predicate} that faceflux lacks"))
        .with_help("remove or change it, if the case can do without")
}

fn refuse_other_choices(config: &Config, choices: &[(&str, &[&str])]) -> Checked<()> {
    for (entry, ours) in choices.iter().filter_map(|(key, ours)| Some((config.entry(key)?, ours))) {
        if let Some(word) = entry
            .words
            .iter()
            .map(|it| it.to_uppercase())
            .find(|it| it != "NO" && it != "NONE" && !ours.contains(&it.as_str()))
        {
            return Err(lacking(entry, &format!("= {word} asks for physics")));
        }
    }
    Ok(())
}

fn model(config: &Config) -> Checked<&'static str> {
    refuse_other_choices(config, CHOICES)?;
    let solver = config.word("SOLVER") + &config.word("PHYSICAL_PROBLEM");
    if solver.is_empty() {
        return Err(InputError::new("there is no `SOLVER`").with_help("give the .cfg file that SU2_CFD runs"));
    } else if solver == "EULER" {
        return Ok("euler");
    }
    refuse_other_choices(config, VISCOUS_CHOICES)?;
    if let Some((entry, _)) = config.rows("WALL_ROUGHNESS", 2)?.iter().find(|(_, row)| row[1].parse() != Ok(0.0)) {
        return Err(lacking(entry, "asks for physics"));
    }
    match config.word("KIND_TURB_MODEL").as_str() {
        "SST" => Ok("sst"),
        "SA" | "SA_NEG" => Ok("sa"),
        _ if solver == "RANS" => Err(InputError::new("`SOLVER` is RANS, and there is no `KIND_TURB_MODEL`")),
        _ => Ok(match config.word("KIND_SGS_MODEL").as_str() {
            "SMAGORINSKY" => "smagorinsky",
            "WALE" => "wale",
            _ => "laminar",
        }),
    }
}

/// SU2 lets the name lack its ending.
fn mesh_path(config: &Config, path: &Path) -> PathBuf {
    let name = config.entry("MESH_FILENAME").map_or("mesh.su2", |entry| &entry.words[0]);
    let given = path.parent().unwrap_or(path).join(name);
    let ended = given.with_added_extension(if config.word("MESH_FORMAT") == "CGNS" { "cgns" } else { "su2" });
    if !given.is_file() && ended.is_file() { ended } else { given }
}

/// A line for each of our keys, SU2's key and SU2's default.
fn lines(config: &Config, keys: &[(&str, &str, f64)]) -> Checked<String> {
    keys.iter()
        .map(|&(ours, theirs, default)| Ok(format!("{ours} = {:?}\n", config.number(theirs, default)?)))
        .collect()
}

fn gas_and_stream(config: &Config, model: &str) -> Checked<String> {
    // SU2's standard air overrides the two constants.
    let (gamma, gas_constant) = match config.word("FLUID_MODEL").as_str() {
        "IDEAL_GAS" => (config.number("GAMMA_VALUE", 1.4)?, config.number("GAS_CONSTANT", 287.058)?),
        _ => (1.4, 287.058),
    };
    let mut text = format!("\n[gas]\ngamma = {gamma:?}\ngas_constant = {gas_constant:?}\n");
    if model != "euler" {
        text += &viscosity(config)?;
        text += &lines(
            config,
            &[("prandtl", "PRANDTL_LAM", 0.72), ("turbulent_prandtl", "PRANDTL_TURB", 0.9)]
                [..if model == "laminar" { 1 } else { 2 }],
        )?;
    }

    text += "\n[freestream]\n";
    text += &lines(config, &[("mach", "MACH_NUMBER", 0.0), ("alpha", "AOA", 0.0), ("beta", "SIDESLIP_ANGLE", 0.0)])?;
    let pressure = || config.number("FREESTREAM_PRESSURE", 101325.0);
    let temperature = match config.word("FREESTREAM_OPTION").as_str() {
        "DENSITY_FS" => pressure()? / (gas_constant * config.number("FREESTREAM_DENSITY", -1.0)?),
        _ => config.number("FREESTREAM_TEMPERATURE", 288.15)?,
    };
    text += &format!("temperature = {temperature:?}\n");
    text += &match model == "euler" || config.word("INIT_OPTION") == "TD_CONDITIONS" {
        true => format!("pressure = {:?}\n", pressure()?),
        false => lines(config, &[("reynolds", "REYNOLDS_NUMBER", 0.0), ("reynolds_length", "REYNOLDS_LENGTH", 1.0)])?,
    };
    let turbulence: &[_] = match model {
        "sa" => &[("nu_tilde_ratio", "FREESTREAM_NU_FACTOR", 3.0)],
        "sst" => &[
            ("turbulence_intensity", "FREESTREAM_TURBULENCEINTENSITY", 0.05),
            ("viscosity_ratio", "FREESTREAM_TURB2LAMVISCRATIO", 10.0),
        ],
        _ => &[],
    };
    Ok(text + &lines(config, turbulence)?)
}

fn viscosity(config: &Config) -> Checked<String> {
    if config.word("VISCOSITY_MODEL") == "CONSTANT_VISCOSITY" {
        return lines(config, &[("viscosity", "MU_CONSTANT", 1.716e-5)]);
    }
    for (key, air) in [("MU_REF", 1.716e-5), ("MU_T_REF", 273.15), ("SUTHERLAND_CONSTANT", 110.4)] {
        if let Some(entry) = config.entry(key)
            && (config.number(key, air)? / air - 1.0).abs() > 2e-3
        {
            return Err(lacking(entry, "is not air's, and so gives a law of viscosity"));
        }
    }
    Ok(String::new())
}

fn boundaries(config: &Config, model: &str) -> Checked<String> {
    let is_viscous = model != "euler";
    // Each marker's type, and the keys that its numbers fill. The last takes three if there are so many.
    let markers: [(&str, &str, &[&str], usize); 10] = [
        ("MARKER_EULER", if is_viscous { "slip" } else { "wall" }, &[], 0),
        ("MARKER_HEATFLUX", "wall", &["heat_flux"], 1),
        ("MARKER_ISOTHERMAL", "wall", &["temperature"], 1),
        ("MARKER_SYM", "symmetry", &[], 0),
        ("MARKER_FAR", "farfield", &[], 0),
        ("MARKER_INLET", "inlet", &["total_temperature", "total_pressure", "direction"], 5),
        ("MARKER_OUTLET", "outlet", &["pressure"], 1),
        ("MARKER_SUPERSONIC_INLET", "supersonic_inlet", &["temperature", "pressure", "velocity"], 5),
        ("MARKER_SUPERSONIC_OUTLET", "supersonic_outlet", &[], 0),
        ("MARKER_RIEMANN", "", &[], 6),
    ];
    let mut text = String::new();
    for (marker, kind, keys, count) in markers {
        for (entry, row) in config.rows(marker, count + 1)? {
            let (kind, keys, values): (_, &[&str], _) = match (marker, row.get(1).map(String::as_str)) {
                ("MARKER_RIEMANN", Some("TOTAL_CONDITIONS_PT")) => {
                    ("inlet", &["total_pressure", "total_temperature", "direction"], &row[2..])
                }
                ("MARKER_RIEMANN", Some("STATIC_PRESSURE")) => ("outlet", &["pressure"], &row[2..3]),
                ("MARKER_RIEMANN", _) => return Err(lacking(entry, &format!("has {}, a kind of boundary", row[1]))),
                _ if kind == "wall" && !is_viscous => (kind, &[], &[][..]),
                _ => (kind, keys, &row[1..]),
            };
            if marker == "MARKER_INLET" {
                refuse_other_choices(config, &[("INLET_TYPE", &["TOTAL_CONDITIONS"])])?;
            }
            text += &format!("\n[boundary.{}]\ntype = \"{kind}\"\n", as_key(&row[0]));
            let values = entry.numbers(values)?;
            for (place, key) in keys.iter().enumerate() {
                text += &if place == 2 {
                    format!("{key} = {:?}\n", &values[2..])
                } else {
                    format!("{key} = {:?}\n", values[place])
                };
            }
            if kind == "wall" && is_viscous {
                text += &wall_motion(config, &row[0])?;
            }
        }
    }
    Ok(text)
}

/// The line for a spin whose length is its rate.
fn rotation(spin: &[f64], origin: &[f64]) -> String {
    let rate = spin.iter().fold(0.0, |length: f64, &part| length.hypot(part));
    format!("rotation = {{ axis = {spin:?}, origin = {origin:?}, rate = {rate:?} }}\n")
}

fn frame(config: &Config) -> Checked<String> {
    if config.word("GRID_MOVEMENT") != "ROTATING_FRAME" {
        return Ok(String::new());
    }
    let is_zero = |key| config.numbers(key).map(|parts| parts.iter().all(|&part| part == 0.0));
    if let Some(entry) = config.entry("TRANSLATION_RATE")
        && !is_zero("TRANSLATION_RATE")?
    {
        return Err(lacking(entry, "moves the frame along, a motion"));
    }
    let (spin, origin) = (config.numbers("ROTATION_RATE")?, config.numbers("MOTION_ORIGIN")?);
    let origin = if origin.is_empty() { vec![0.0; 3] } else { origin };
    Ok(if is_zero("ROTATION_RATE")? { String::new() } else { format!("\n[frame]\n{}", rotation(&spin, &origin)) })
}

fn wall_motion(config: &Config, name: &str) -> Checked<String> {
    if config.entry("MARKER_SHROUD").is_some_and(|entry| entry.words.iter().any(|it| it == name)) {
        return Ok("velocity = [0, 0, 0]\n".to_owned());
    }
    let moving = (config.word("SURFACE_MOVEMENT") == "MOVING_WALL").then(|| config.entry("MARKER_MOVING")).flatten();
    let Some((entry, place)) = moving.and_then(|entry| Some((entry, entry.words.iter().position(|it| it == name)?)))
    else {
        return Ok(String::new());
    };
    let vector =
        |key| config.numbers(key).map(|all| all.get(3 * place..3 * place + 3).map_or(vec![0.0; 3], <[f64]>::to_vec));
    let (velocity, spin, origin) =
        (vector("SURFACE_TRANSLATION_RATE")?, vector("SURFACE_ROTATION_RATE")?, vector("SURFACE_MOTION_ORIGIN")?);
    match (velocity == [0.0; 3], spin == [0.0; 3]) {
        (_, true) => Ok(format!("velocity = {velocity:?}\n")),
        (true, _) => Ok(rotation(&spin, &origin)),
        _ => Err(lacking(entry, "has a wall that both slides and spins, a motion")),
    }
}

fn periodic_pairs(config: &Config) -> Checked<String> {
    let mut text = String::new();
    for (entry, row) in config.rows("MARKER_PERIODIC", 11)? {
        text += &format!("\n[[periodic]]\npair = [{}, {}]\n", quoted(&row[0]), quoted(&row[1]));
        let numbers = entry.numbers(&row[2..])?;
        let (origin, angles, shift) = (&numbers[..3], &numbers[3..6], &numbers[6..]);
        let turning: Vec<usize> = (0..3).filter(|&axis| angles[axis] != 0.0).collect();
        text += &match (&turning[..], shift == [0.0; 3]) {
            ([], false) => format!("translation = {shift:?}\n"),
            (&[axis], true) => {
                let direction = [0, 1, 2].map(|other| u8::from(other == axis));
                format!("rotation = {{ axis = {direction:?}, origin = {origin:?}, angle = {:?} }}\n", angles[axis])
            }
            _ => "# The motion is found from the mesh.\n".to_owned(),
        };
    }
    Ok(text)
}

fn reference(config: &Config, mesh: &Path) -> Result<String> {
    let monitored = config.entry("MARKER_MONITORING").map_or(&[][..], |entry| &entry.words);
    let mut area = config.number("REF_AREA", 1.0)?;
    if area == 0.0 {
        // SU2 then takes the area that the monitored markers show from above.
        let mesh = Mesh::read(mesh)?;
        let faces = mesh.boundaries.iter().filter(|it| monitored.contains(&it.name)).flat_map(|it| it.faces.clone());
        area = faces.map(|face| (-mesh.face_normals[face].to_array()[mesh.dimension - 1]).max(0.0)).sum();
    }
    let mut origin = Vec::new();
    for axis in ["X", "Y", "Z"] {
        origin.push(config.numbers(&format!("REF_ORIGIN_MOMENT_{axis}"))?.first().copied().unwrap_or(0.0));
    }
    let length = config.number("REF_LENGTH", 1.0)?;
    let mut text = format!("\n[reference]\narea = {area:?}\nlength = {length:?}\norigin = {origin:?}\n");
    if !monitored.is_empty() {
        text +=
            &format!("boundaries = [{}]\n", monitored.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", "));
    }
    Ok(text)
}

fn time(config: &Config) -> Checked<String> {
    let head = match (config.word("TIME_MARCHING").as_str(), config.word("TIME_DOMAIN").as_str()) {
        ("TIME_STEPPING", "YES") => "\n[unsteady]",
        (DUAL_TIME, "YES") => "\n[unsteady]\nmethod = \"bdf2\"",
        _ => return Ok(String::new()),
    };
    let (end_time, steps) = (config.number("MAX_TIME", 1.0)?, config.number("TIME_ITER", 1.0)?);
    Ok(match config.number("UNST_CFL_NUMBER", 0.0)? {
        0.0 => {
            let dt = config.number("TIME_STEP", 0.0)?;
            format!("{head}\ndt = {dt:?}\nend_time = {:?}\n", end_time.min(steps * dt))
        }
        cfl => format!("{head}\ncfl = {cfl:?}\nend_time = {end_time:?}\nmax_steps = {steps}\n"),
    })
}
