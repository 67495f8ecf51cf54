//! The zones of an SU2 case: each one's options, and the mesh that they make up.

use std::path::{Path, PathBuf};

use super::config::Config;
use crate::mesh::{Mesh, Naming};
use crate::{InputError, Result};

pub struct Zones {
    /// One for each zone. That of a multizone case has the main file's options where its own file has none.
    pub configs: Vec<Config>,
    /// The mesh's files.
    pub paths: Vec<PathBuf>,
    /// As SU2 reads it, if it is there.
    pub mesh: Option<Mesh>,
}

impl Zones {
    pub fn read(path: &Path) -> Result<Self> {
        let (main, folder) = (Config::read(path)?, path.parent().unwrap_or(path));
        let (is_multizone, has_one_file) = (main.word("MULTIZONE") == "YES", main.word("MULTIZONE_MESH") != "NO");
        let listed = main.entry("CONFIG_LIST").filter(|_| is_multizone).map_or(&[][..], |entry| &entry.words);
        let mut configs: Vec<_> =
            listed.iter().map(|name| Ok(Config::read(&folder.join(name))?.over(&main))).collect::<Result<_>>()?;
        let paths: Vec<_> = match &configs[..] {
            [_, ..] if !has_one_file => configs.iter().map(|config| mesh_path(config, folder)).collect(),
            [first, ..] => vec![mesh_path(first, folder)],
            [] => vec![mesh_path(&main, folder)],
        };
        let mesh = match (paths.iter().find(|path| !path.is_file()), &paths[..]) {
            (Some(missing), _) if is_multizone => return Err(no_mesh("MULTIZONE", missing).into()),
            (Some(_), _) => None,
            (None, [path]) => Some(Mesh::read_unscaled(path, Naming::Sections)?),
            (None, _) => Some(Mesh::read_joined(&paths, Naming::Sections)?),
        };

        let count = mesh.as_ref().map_or(0, |mesh| mesh.zone_names().len()).max(1);
        if !is_multizone && count > 1 && main.word("MESH_FORMAT") != "CGNS" {
            let error = InputError::new(format!("the mesh has {count} zones, and `MULTIZONE` is not YES"));
            return Err(error.with_help("give the main .cfg file, which lists those of the zones").into());
        } else if let Some(entry) = main.entry("CONFIG_LIST").filter(|_| !listed.is_empty() && listed.len() != count) {
            let error = entry.error(&format!("and the mesh differ in their zones: {} and {count}", listed.len()));
            return Err(error.with_help("list one file for each zone").into());
        } else if configs.is_empty() {
            configs = vec![main; if is_multizone { count } else { 1 }];
        }
        Ok(Self { configs, paths, mesh })
    }
}

/// For a key that cannot be translated without it.
pub fn no_mesh(key: &str, path: &Path) -> InputError {
    InputError::new(format!("`{key}` needs the mesh, and there is no file {}", path.display()))
        .with_help("a path in `MESH_FILENAME` starts from the folder of the .cfg file")
}

/// SU2 lets the name lack its ending.
fn mesh_path(config: &Config, folder: &Path) -> PathBuf {
    let given = folder.join(config.entry("MESH_FILENAME").map_or("mesh.su2", |entry| &entry.words[0]));
    let ended = given.with_added_extension(if config.word("MESH_FORMAT") == "CGNS" { "cgns" } else { "su2" });
    if !given.is_file() && ended.is_file() { ended } else { given }
}
