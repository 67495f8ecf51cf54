//! The gas and the free stream of an SU2 case, and the speed that its coefficients refer to.

use super::Source;
use super::config::Config;
use crate::case::gas::SUTHERLAND_OF_AIR;
use crate::case::{Checked, Gas, Model, Viscosity};

pub struct Stream {
    pub gas_table: String,
    /// `[freestream]`, less the lines of its `turbulence`.
    pub table: String,
    pub turbulence: String,
    pub gas: Gas,
    pub pressure: f64,
    /// That of the Reynolds number and the coefficients, if it is not the stream's: `MACH_MOTION`, where anything moves.
    pub reference_speed: Option<f64>,
}

/// A line for each of our keys, SU2's key and SU2's default.
fn lines(config: &Config, keys: &[(&str, &str, f64)]) -> Checked<String> {
    keys.iter()
        .map(|&(ours, theirs, default)| Ok(format!("{ours} = {:?}\n", config.number(theirs, default)?)))
        .collect()
}

impl Stream {
    pub fn new(source: &Source) -> Checked<Self> {
        let (config, model) = (source.config, source.model);
        let (gas, gas_table) = gas(config, model)?;
        let given_pressure = config.number("FREESTREAM_PRESSURE", 101325.0)?;
        let temperature = match config.word("FREESTREAM_OPTION").as_str() {
            "DENSITY_FS" => given_pressure / (gas.gas_constant * config.number("FREESTREAM_DENSITY", -1.0)?),
            _ => config.number("FREESTREAM_TEMPERATURE", 288.15)?,
        };
        let mach = config.number("MACH_NUMBER", 0.0)?;
        let moves = ["GRID_MOVEMENT", "SURFACE_MOVEMENT"].iter().any(|key| !matches!(&config.word(key)[..], "" | "NO"));
        let motion = if moves { config.number("MACH_MOTION", 0.0)? } else { 0.0 };
        let reference_mach = if motion > 0.0 { motion } else { mach };

        let (reynolds, length) = (config.number("REYNOLDS_NUMBER", 0.0)?, config.number("REYNOLDS_LENGTH", 1.0)?);
        let by_reynolds = model != Model::Euler && config.word("INIT_OPTION") != "TD_CONDITIONS";
        let density =
            reynolds * gas.viscosity.at(temperature) / (reference_mach * gas.sound_speed(temperature) * length);
        let pressure = if by_reynolds { density * gas.gas_constant * temperature } else { given_pressure };
        let level = match by_reynolds {
            true if reference_mach == mach => format!("reynolds = {reynolds:?}\nreynolds_length = {length:?}\n"),
            true => format!("pressure = {pressure:?}  # gives REYNOLDS_NUMBER at MACH_MOTION\n"),
            false => format!("pressure = {pressure:?}\n"),
        };

        let table =
            format!("\n[freestream]\nmach = {mach:?}\n{}temperature = {temperature:?}\n{level}", angles(source)?);
        let mut turbulence = vec![
            ("nu_tilde_ratio", "FREESTREAM_NU_FACTOR", 3.0),
            ("turbulence_intensity", "FREESTREAM_TURBULENCEINTENSITY", 0.05),
            ("viscosity_ratio", "FREESTREAM_TURB2LAMVISCRATIO", 10.0),
        ];
        turbulence.retain(|(key, ..)| model.reads(key));
        let turbulence = lines(config, &turbulence)?;
        let reference_speed = (reference_mach != mach).then(|| reference_mach * gas.sound_speed(temperature));
        Ok(Self { gas_table, table, turbulence, gas, pressure, reference_speed })
    }
}

fn gas(config: &Config, model: Model) -> Checked<(Gas, String)> {
    // SU2's standard air overrides the two constants.
    let mut gas = Gas::AIR;
    if config.word("FLUID_MODEL") == "IDEAL_GAS" {
        (gas.gamma, gas.gas_constant) = (config.number("GAMMA_VALUE", 1.4)?, config.number("GAS_CONSTANT", 287.058)?);
    }
    let mut text = format!("\n[gas]\ngamma = {:?}\ngas_constant = {:?}\n", gas.gamma, gas.gas_constant);
    if model == Model::Euler {
        return Ok((gas, text));
    }
    if config.word("VISCOSITY_MODEL") == "CONSTANT_VISCOSITY" {
        let viscosity = config.number("MU_CONSTANT", 1.716e-5)?;
        gas.viscosity = Viscosity::Constant(viscosity);
        text += &format!("viscosity = {viscosity:?}\n");
    } else {
        let mut values = SUTHERLAND_OF_AIR;
        for (value, key) in values.iter_mut().zip(["MU_REF", "MU_T_REF", "SUTHERLAND_CONSTANT"]) {
            *value = config.number(key, *value)?;
        }
        gas.viscosity = Viscosity::sutherland(values);
        if let [viscosity, temperature, constant] = values
            && values != SUTHERLAND_OF_AIR
        {
            text += &format!(
                "sutherland = {{ viscosity = {viscosity:?}, temperature = {temperature:?}, constant = {constant:?} }}\n"
            );
        }
    }
    let prandtl = [("prandtl", "PRANDTL_LAM", 0.72), ("turbulent_prandtl", "PRANDTL_TURB", 0.9)];
    Ok((gas, text + &lines(config, &prandtl[..1 + usize::from(model.is_turbulent())])?))
}

/// SU2 adds the offsets of the mesh file, and its angle of attack always rotates the stream towards z.
fn angles(source: &Source) -> Checked<String> {
    let (config, offsets) = (source.config, source.mesh.map_or([0.0; 2], |mesh| mesh.declared.angle_offsets));
    if let Some(entry) =
        config.entry("DISCARD_INFILES").filter(|_| config.word("DISCARD_INFILES") == "YES" && offsets != [0.0; 2])
    {
        return Err(entry
            .error("discards the mesh's `AOA_OFFSET` and `AOS_OFFSET` in some versions of SU2, but not in 8.5")
            .with_help("remove this key to keep the offsets, or remove those from the mesh"));
    }
    let line = |ours: &str, theirs: &str, offset: f64| {
        let note = if offset == 0.0 { String::new() } else { format!("  # with the mesh's offset of {offset}") };
        config.number(theirs, 0.0).map(|angle| format!("{ours} = {:?}{note}\n", angle + offset))
    };
    let mut alpha = line("alpha", "AOA", offsets[0])?;
    if config.word("FIXED_CL_MODE") == "YES" {
        alpha += &lines(config, &[("cl", "TARGET_CL", 0.0)])?;
    }
    if source.is_planar() {
        return Ok(alpha);
    }
    let up = if source.mesh.is_some() { "up = \"z\"\n" } else { "" };
    Ok(alpha + &line("beta", "SIDESLIP_ANGLE", offsets[1])? + up)
}
