//! Translates an SU2 case. Keys and defaults are those of SU2 8's `CConfig.cpp`.

mod boundaries;
mod config;
mod interfaces;
mod keys;
mod motion;
mod reference;
mod stream;
mod turbomachinery;
mod zones;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use config::{Config, Entry};
use keys::{DUAL_TIME, refuse_other_choices};
use reference::reference;
use stream::Stream;
use zones::Zones;

use super::{Draft, mesh_table, quoted};
use crate::case::{Checked, Model};
use crate::mesh::{Boundary, Mesh};
use crate::physics::turbulence::detached_eddy::C_DES;
use crate::{InputError, Result};

/// In m/s².
const STANDARD_GRAVITY: f64 = 9.80665;

/// What every part of the translation needs, for one zone.
struct Source<'a> {
    config: &'a Config,
    model: Model,
    /// The mesh's files.
    paths: &'a [PathBuf],
    /// As SU2 reads it, if it is there.
    mesh: Option<&'a Mesh>,
    /// Its place and name, in a case of several.
    zone: Option<(usize, &'a str)>,
}

pub fn translate(path: &Path) -> Result<Draft> {
    let Zones { configs, paths, mut mesh } = Zones::read(path)?;
    mesh.iter_mut().for_each(|mesh| mesh.set_revolved(mesh.dimension == 2 && configs[0].word("AXISYMMETRIC") == "YES"));
    let (mut sources, mesh) = (Vec::new(), mesh.as_ref());
    for (place, config) in configs.iter().enumerate() {
        let zone = mesh.filter(|_| configs.len() > 1).map(|mesh| (place, mesh.zone_names()[place].as_str()));
        sources.push(Source { config, model: model(config)?, paths: &paths, mesh, zone });
    }
    let streams: Vec<_> = sources.iter().map(Stream::new).collect::<Checked<_>>()?;
    // A machine's free stream is only SU2's first guess, which it turns along the passage.
    let has_far_field = configs.iter().any(|config| config.entry("MARKER_FAR").is_some_and(|it| !it.words.is_empty()));
    let (has_stream, mut warnings) = (has_far_field || !sources[0].is_turbomachine(), Vec::new());

    let mut text = "# Translated from SU2. What was left out is listed at the end.\n\n".to_owned();
    text += &sources[0].mesh_table(&mut warnings);
    text += &common("physics", sources.iter().map(|source| source.physics(&mut warnings)))?;
    text += &common("gas", streams.iter().map(|stream| Ok(stream.gas_table.clone())))?;
    if has_stream {
        text += &common("free stream", streams.iter().map(|stream| Ok(stream.table.clone() + &stream.turbulence)))?;
    }
    let mut conditions = String::new();
    for (source, stream) in sources.iter().zip(&streams) {
        conditions += &boundaries::conditions(source, stream, has_stream, &mut warnings)?;
    }
    let needs_axis = ["\ndirection = {", "\nradial_equilibrium"].iter().any(|line| conditions.contains(line));
    text += &motion::tables(&sources, needs_axis)?;
    text += &conditions;
    text += &sources.iter().map(boundaries::periodic_pairs).collect::<Checked<String>>()?;
    text += &interfaces::tables(&sources)?;
    text += &turbomachinery::machine(&sources)?;
    text += &reference(&sources, streams.iter().find_map(|stream| stream.reference_speed))?;
    text += &common("time stepping", configs.iter().map(time))?;

    let left_out = distinct(configs.iter().map(keys::left_out).collect::<Checked<Vec<_>>>()?.concat());
    if !left_out.is_empty() {
        text += "\n# Left out, since faceflux chooses its own numerics and output, or they have no effect here:\n";
        text.extend(left_out.iter().map(|key| format!("#   {key}\n")));
        warnings.push(format!("these keys are left out: {}", left_out.join(", ")));
    }
    Ok(Draft { text, warnings: distinct(warnings) })
}

/// Tables that all zones must have alike.
fn common(what: &str, tables: impl Iterator<Item = Checked<String>>) -> Checked<String> {
    match &distinct(tables.collect::<Checked<_>>()?)[..] {
        [first, second, ..] => {
            let differing = first.lines().zip(second.lines()).find(|(a, b)| a != b);
            let example = differing.map(|(a, b)| format!(": one has `{a}`, and another `{b}`")).unwrap_or_default();
            Err(InputError::new(format!("the zones differ in their {what}{example}"))
                .with_help("a case has one for all zones: give those options in the main .cfg file only"))
        }
        alike => Ok(alike.concat()),
    }
}

fn distinct(mut items: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.clone()));
    items
}

fn model(config: &Config) -> Checked<Model> {
    refuse_other_choices(config, keys::CHOICES)?;
    keys::refuse_switches(config)?;
    let solver = config.word("SOLVER") + &config.word("PHYSICAL_PROBLEM");
    if solver.is_empty() {
        return Err(InputError::new("there is no `SOLVER`").with_help("give the .cfg file that SU2_CFD runs"));
    } else if solver == "EULER" {
        return Ok(Model::Euler);
    }
    refuse_other_choices(config, keys::VISCOUS_CHOICES)?;
    if let Some((entry, _)) = config.rows("WALL_ROUGHNESS", 2)?.iter().find(|(_, row)| row[1].parse() != Ok(0.0)) {
        return Err(entry.lacking("asks for physics"));
    }
    match config.word("KIND_TURB_MODEL").as_str() {
        "SST" => refuse_other_choices(config, keys::SST_CHOICES).map(|()| Model::Sst),
        "SA" | "SA_NEG" => refuse_other_choices(config, keys::SA_CHOICES).map(|()| Model::Sa),
        _ if solver == "RANS" => Err(InputError::new("`SOLVER` is RANS, and there is no `KIND_TURB_MODEL`")),
        // Only SU2's finite-element solver reads `KIND_SGS_MODEL`.
        _ => refuse_other_choices(config, keys::LAMINAR_CHOICES).map(|()| Model::Laminar),
    }
}

impl<'a> Source<'a> {
    fn is_planar(&self) -> bool {
        self.mesh.is_some_and(|mesh| mesh.dimension == 2)
    }

    fn is_turbomachine(&self) -> bool {
        self.config.entry(turbomachinery::ROWS).is_some_and(|entry| !entry.words.is_empty())
    }

    /// That of this zone. SU2 takes the blanks out of a mesh's names.
    fn boundary(&self, marker: &str) -> Option<&'a Boundary> {
        let mesh = self.mesh?;
        mesh.boundaries.iter().find(|boundary| {
            let own = self.zone.and_then(|(_, zone)| boundary.name.strip_prefix(zone)?.strip_prefix('/'));
            [own, Some(&boundary.name)].into_iter().flatten().any(|name| name.replace(' ', "") == marker)
                && self.zone.is_none_or(|(zone, _)| mesh.zone_beside(boundary.faces.start) == zone)
        })
    }

    /// Whether a marker is this zone's. A zone's options may name those of the others too.
    fn has(&self, marker: &str) -> bool {
        self.zone.is_none() || self.boundary(marker).is_some()
    }

    /// Those of a key that begin with a marker of this zone.
    fn rows(&self, key: &str, width: usize) -> Checked<Vec<(&'a Entry, &'a [String])>> {
        Ok(self.config.rows(key, width)?.into_iter().filter(|(_, row)| self.has(&row[0])).collect())
    }

    /// What the mesh calls a marker.
    fn name<'b>(&'b self, marker: &'b str) -> &'b str {
        self.boundary(marker).map_or(marker, |boundary| &boundary.name)
    }

    /// SU2 ignores the third component on a 2D mesh.
    fn vector(&self, parts: &[f64]) -> Vec<f64> {
        parts.iter().enumerate().map(|(axis, &part)| if axis == 2 && self.is_planar() { 0.0 } else { part }).collect()
    }

    /// For a key that cannot be translated without it.
    fn mesh_for(&self, key: &str) -> Checked<&Mesh> {
        self.mesh.ok_or_else(|| zones::no_mesh(key, &self.paths[0]))
    }

    fn mesh_table(&self, warnings: &mut Vec<String>) -> String {
        let mut text = mesh_table(self.paths);
        if self.config.word("MESH_FORMAT") == "CGNS" {
            text += "boundaries = \"sections\"  # which are SU2's markers\n";
        }
        match self.mesh.map(Mesh::file_unit) {
            None => warnings.push(format!(
                "there is no mesh file {}: translate the case again beside it, since it may turn the free stream",
                self.paths[0].display()
            )),
            Some(Some(unit)) if unit != 1.0 => {
                text += "scale = 1  # SU2 ignores the file's unit\n";
                warnings.push(format!(
                    "the mesh file's unit is {unit} m, but SU2 takes it for metres, and so does this case"
                ));
            }
            Some(_) => {}
        }
        text
    }

    fn physics(&self, warnings: &mut Vec<String>) -> Checked<String> {
        let has = |key, option: &str| {
            self.config.entry(key).is_some_and(|entry| entry.words.iter().any(|it| it.eq_ignore_ascii_case(option)))
        };
        let mut text = format!("\n[physics]\nmodel = {:?}\n", self.model.name());
        if self.model == Model::Sa {
            text += &format!("ft2 = {}\n", has("SA_OPTIONS", "WITHFT2"));
        } else if self.model == Model::Sst {
            let (is_1994, by_vorticity) = (has("SST_OPTIONS", "V1994M"), has("SST_OPTIONS", "VORTICITY"));
            let variant = if is_1994 || by_vorticity { "vm" } else { "2003m" };
            text += &format!("variant = {variant:?}\n");
            if is_1994 != by_vorticity {
                warnings.push(
                    "`SST_OPTIONS` has only one of `V1994m` and `VORTICITY`: it becomes SST-Vm, which has both".into(),
                );
            }
        }
        if self.model == Model::Sst && has("KIND_TRANS_MODEL", "LM") {
            refuse_other_choices(self.config, keys::TRANSITION_CHOICES)?;
            text += "transition = \"lm2009\"\n";
        }
        if self.model == Model::Sa && has("HYBRID_RANSLES", "SA_DDES") {
            if let Some(entry) = self.config.entry("DES_CONST")
                && self.config.number("DES_CONST", C_DES)? != C_DES
            {
                return Err(entry.lacking("is not 0.65, and so asks for physics"));
            }
            if let Some(entry) = self.config.entry("LES_FILTER_WIDTH")
                && self.config.number("LES_FILTER_WIDTH", 0.0)? > 0.0
            {
                return Err(entry.lacking("takes the place of the cell's size, and so asks for physics"));
            }
            text += "hybrid = \"ddes\"\n";
        }
        let flags = [
            ("axisymmetric", has("AXISYMMETRIC", "YES")),
            ("qcr", self.model == Model::Sa && has("SA_OPTIONS", "QCR2000")),
            ("rotation_correction", self.model == Model::Sa && has("SA_OPTIONS", "ROTATION")),
            ("sustain", self.model == Model::Sst && has("SST_OPTIONS", "SUSTAINING")),
        ];
        text.extend(flags.iter().filter(|(_, is_on)| *is_on).map(|(key, _)| format!("{key} = true\n")));

        // SU2's body force is per mass, and its gravity points down the last axis.
        let mut gravity = [0.0; 3];
        if has("BODY_FORCE", "YES") {
            let given = self.vector(&self.config.numbers("BODY_FORCE_VECTOR")?);
            gravity.iter_mut().zip(given).for_each(|(sum, part)| *sum = part);
        }
        if has("GRAVITY_FORCE", "YES") {
            gravity[self.mesh_for("GRAVITY_FORCE")?.dimension - 1] -= STANDARD_GRAVITY;
        }
        text.extend((gravity != [0.0; 3]).then(|| format!("gravity = {gravity:?}\n")));
        Ok(text)
    }
}

fn time(config: &Config) -> Checked<String> {
    let head = match (config.word("TIME_MARCHING").as_str(), config.word("TIME_DOMAIN").as_str()) {
        ("TIME_STEPPING", "YES") => "\n[unsteady]",
        (DUAL_TIME, "YES") => "\n[unsteady]\nmethod = \"bdf2\"",
        _ => return Ok(String::new()),
    };
    if let Some(entry) = config.entry("RESTART_SOL").filter(|_| config.word("RESTART_SOL") == "YES") {
        return Err(entry.error("starts this unsteady run from a file of SU2's, which faceflux cannot read").with_help(
            "remove it, and start the translated case from the free stream, or with `--restart` from a run of faceflux",
        ));
    }
    let (end_time, steps) = (config.number("MAX_TIME", 1.0)?, config.number("TIME_ITER", 1.0)?);
    Ok(match config.number("UNST_CFL_NUMBER", 0.0)? {
        0.0 => {
            let dt = config.number("TIME_STEP", 0.0)?;
            format!("{head}\ndt = {dt:?}\nend_time = {:?}\n", end_time.min(steps * dt))
        }
        cfl => format!("{head}\ncfl = {cfl:?}\nend_time = {end_time:?}\nmax_steps = {steps}\n"),
    })
}
