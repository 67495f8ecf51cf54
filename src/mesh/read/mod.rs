//! Mesh files: tells their format, and hands them to its reader.

mod by_faces;
pub(super) mod cgns;
mod fluent;
mod gmsh;
mod join;
mod openfoam;
mod plot3d;
mod scanner;
mod structured;
mod su2;
#[cfg(test)]
mod tests;
mod ugrid;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use super::data::SourceLines;
use super::{Mesh, MeshData, native};
use crate::{Error, InputError, Result, hdf, memory};

const FORMATS: &str = "faceflux reads SU2, Gmsh, CGNS, OpenFOAM, Fluent, Plot3D and UGRID meshes, and its own .h5";
const DAMAGED: &str = "the file is cut short or damaged: copy or export it again";

/// What a reader of lines gives.
type Parsed = std::result::Result<(MeshData, SourceLines), InputError>;

/// What a CGNS mesh's boundaries are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Naming {
    /// Its boundary conditions.
    Conditions,
    /// Its sections of faces, as SU2 has it.
    Sections,
}

impl Mesh {
    /// Reads and checks a mesh in any of the formats that `docs/formats.md` lists. If the file states its
    /// [unit](Self::file_unit), the mesh is brought to metres.
    pub fn read(path: &Path) -> Result<Self> {
        let mut mesh = Self::read_unscaled(path, Naming::Conditions)?;
        mesh.scale(mesh.file_unit().unwrap_or(1.0)).map_err(|error| error.in_file(path))?;
        Ok(mesh)
    }

    /// With the coordinates as the file has them.
    pub(crate) fn read_unscaled(path: &Path, naming: Naming) -> Result<Self> {
        load(path, naming).and_then(|(data, lines)| Self::assemble(data, &lines)).map_err(|error| error.in_file(path))
    }

    /// Likewise for several files. Each is a zone, which its [`stem`] names.
    pub(crate) fn read_joined(paths: &[PathBuf], naming: Naming) -> Result<Self> {
        let part = |path: &PathBuf| {
            let checked = load(path, naming).and_then(|(data, lines)| Ok(data.check(&lines).map(|()| data)?));
            Ok((stem(path), checked.map_err(|error| error.in_file(path))?))
        };
        Self::new(MeshData::join(paths.iter().map(part).collect::<Result<_>>()?)?)
    }
}

/// A file's name, without the endings of its format.
pub(crate) fn stem(path: &Path) -> String {
    const INNER_ENDINGS: [&str; 7] = ["msh", "cas", "b8", "lb8", "r8", "lr8", "b4"];
    let mut name = unpacked_name(path).with_extension("");
    if name.extension().is_some_and(|ending| INNER_ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it))) {
        name.set_extension("");
    }
    name.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Contents count for more than the name: Gmsh and Fluent both call their files `.msh`.
fn load(path: &Path, naming: Naming) -> Result<(MeshData, SourceLines)> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz");
    let data = if path.is_dir() || name.ends_with(".foam") {
        openfoam::read(path)?
    } else if name.ends_with(".nmf") {
        plot3d::read_by_map(path)?
    } else if is_hdf5(path).map_err(unreadable)? {
        read_hdf5(path, naming)?
    } else {
        let bytes = contents(path)?;
        if bytes.starts_with(hdf::SIGNATURE) {
            let unpacked = tempfile::NamedTempFile::new().and_then(|mut file| file.write_all(&bytes).map(|()| file));
            read_hdf5(unpacked.map_err(Error::writing(&std::env::temp_dir()))?.path(), naming)?
        } else if cgns::is_adf(&bytes) {
            cgns::parse_adf(&bytes, naming)?
        } else if name.ends_with(".ugrid") {
            ugrid::parse(&bytes, path)?
        } else if plot3d::is_grid(path, &bytes) {
            plot3d::parse(&bytes, path)?
        } else {
            return Ok(parse(&bytes, name)?);
        }
    };
    Ok((data, SourceLines::default()))
}

fn is_hdf5(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    // What is read from a pipe is gone.
    if path.metadata()?.is_file() {
        File::open(path)?.take(hdf::SIGNATURE.len() as u64).read_to_end(&mut head)?;
    }
    Ok(head == hdf::SIGNATURE)
}

fn read_hdf5(path: &Path, naming: Naming) -> Result<MeshData> {
    let file = hdf5::File::open(path).map_err(hdf::damaged)?;
    if native::FORMAT.holds(&file)? {
        Ok(native::read(&file).map_err(hdf::damaged)?)
    } else if file.link_exists("CGNSLibraryVersion") {
        cgns::read_hdf5(&file, naming)
    } else if fluent::is_in(&file) {
        Ok(fluent::read_hdf5(&file)?)
    } else {
        Err(unsupported("an HDF5 file that is not from CGNS, Fluent or faceflux").into())
    }
}

/// A file's bytes, unpacked if it is gzipped.
fn contents(path: &Path) -> Result<Vec<u8>> {
    // The file, and as much again for what it holds.
    let ensure_room = |bytes: u64| memory::ensure_room(&format!("reading {}", path.display()), bytes.saturating_mul(2));
    let unreadable = |reason| unreadable(reason).in_file(path);
    ensure_room(fs::metadata(path).map_err(unreadable)?.len())?;
    let bytes = fs::read(path).map_err(unreadable)?;
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let mut unpacked = Vec::new();
    MultiGzDecoder::new(&bytes[..]).take(memory::free() / 2).read_to_end(&mut unpacked).map_err(unreadable)?;
    ensure_room(unpacked.len() as u64).map(|()| unpacked)
}

fn parse(bytes: &[u8], name: &str) -> Parsed {
    let bytes = without_mark(bytes);
    let opens_with = |mark: &[u8]| bytes.windows(mark.len()).take(1 << 16).any(|window| window == mark);
    match bytes.trim_ascii_start() {
        [] => Err(InputError::new("the file is empty").with_help("export the mesh again")),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            Err(InputError::new("the file is in UTF-16").with_help("save it as UTF-8"))
        }
        [b'(', ..] => fluent::parse(bytes).map(|data| (data, SourceLines::default())),
        text if text.contains(&b'\r') && !text.contains(&b'\n') => {
            Err(InputError::new("the lines end in a bare carriage return")
                .with_help("save it with Unix or Windows line ends"))
        }
        [b'$', ..] => gmsh::parse(bytes),
        _ if name.ends_with(".su2") || opens_with(b"NDIME") => su2::parse(&String::from_utf8_lossy(bytes)),
        _ if opens_with(b"$MeshFormat") => gmsh::parse(bytes),
        _ if opens_with(b"FoamFile") => {
            Err(InputError::new("this is one file of an OpenFOAM case").with_help("give the polyMesh folder"))
        }
        _ => Err(unsupported("a file of unknown format")),
    }
}

/// Less the mark that Windows puts before UTF-8.
fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Each line of a small text file with its number, however the lines end.
fn numbered_lines(bytes: &[u8]) -> Vec<(usize, String)> {
    let text = String::from_utf8_lossy(without_mark(bytes));
    (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::to_owned)).collect()
}

/// Less `.gz`.
fn unpacked_name(path: &Path) -> PathBuf {
    if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz")) { path.with_extension("") } else { path.into() }
}

fn unreadable(reason: io::Error) -> InputError {
    InputError::new(format!("cannot read the mesh: {reason}"))
}

fn unsupported(what: &str) -> InputError {
    InputError::new(format!("this is {what}, which cannot be read as a mesh")).with_help(FORMATS)
}

fn damaged(message: impl Into<String>) -> InputError {
    InputError::new(message).with_help(DAMAGED)
}

fn expected(what: &str, found: Option<&str>) -> InputError {
    damaged(format!("expected {what}, found {}", found.map_or_else(|| "the end of the file".to_owned(), quote)))
}

/// A finite number. Fortran writes its exponent with a D.
fn real(word: &str) -> Option<f64> {
    word.parse().or_else(|_| word.replace(['D', 'd'], "e").parse()).ok().filter(|value: &f64| value.is_finite())
}

/// A short, printable piece of a file in backticks, for messages.
fn quote(text: &str) -> String {
    let short: String = text.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{short}{}`", if text.chars().nth(40).is_some() { "..." } else { "" })
}

/// For a count of things that each take at least one of the bytes left.
fn count_too_large(count: u64, bytes_left: usize) -> InputError {
    damaged(format!("a count of {count} is more than the remaining {bytes_left} bytes can hold"))
}
