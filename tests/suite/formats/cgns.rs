//! Files that the CGNS library wrote, by `tests/fixtures/cgns/make.c`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use faceflux::mesh::{Mesh, Role};

use super::zones::{interfaces, zones};
use super::{assert_refused, cube};
use crate::program::{faceflux_in, number, words};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/cgns").join(format!("{name}.cgns"))
}

#[test]
fn every_layout_gives_two_cubes_with_an_inlet_and_walls() {
    for name in ["mixed_hdf5", "mixed_adf", "mixed_adf2", "nface", "parents", "vertices", "zones", "structured"] {
        let mesh = Mesh::read(&fixture(name)).unwrap();
        assert_eq!(
            (mesh.cell_volumes(), mesh.interior_faces(), mesh.nodes().len()),
            (&[1.0, 1.0][..], 1, 12),
            "{name}"
        );
        let found: BTreeMap<_, _> =
            mesh.boundaries().iter().map(|it| (it.name.as_str(), (mesh.area(it), it.role))).collect();
        let expected =
            [("inlet", (1.0, Some(Role::Inlet))), ("walls", (2.0, Some(Role::Wall))), ("unnamed", (7.0, None))];
        assert_eq!(found, expected.into(), "{name}");
    }
}

#[test]
fn zones_that_do_not_match_are_read_unless_the_file_says_that_they_do() {
    let [apart, slipped] = ["zones_apart", "zones_slipped"].map(|name| Mesh::read(&fixture(name)).unwrap());
    assert_eq!((zones(&apart).as_str(), apart.interior_faces(), interfaces(&apart)), ("left right", 0, vec![]));
    assert_eq!(interfaces(&slipped), [("faces", 1), ("left/interface_right", 1)]);
    assert_refused(Mesh::read(&fixture("structured_apart")), "do not match at `left/joint`");
}

#[test]
fn a_ring_is_closed_at_its_cut_and_merged_at_its_pole() {
    let mesh = Mesh::read(&fixture("disc")).unwrap();
    assert_eq!((mesh.dimension(), mesh.cells(), mesh.nodes().len(), mesh.volume()), (2, 8, 9, 8.0));
    assert_eq!((mesh.boundaries().len(), mesh.boundaries()[0].faces.len()), (1, 4));
}

#[test]
fn gmshs_physical_groups_name_the_boundaries() {
    let mesh = Mesh::read(&fixture("gmsh")).unwrap();
    let mut areas: Vec<_> =
        mesh.boundaries().iter().map(|it| (it.name.as_str(), (1e9 * mesh.area(it)).round() / 1e9)).collect();
    areas.sort_by_key(|area| area.0);
    assert_eq!((mesh.cells(), areas), (198, vec![("floor", 2.0), ("outer", 5.0)]));
}

/// Writes the cube with further nodes: each one's parent, label, and text or numbers.
fn declaring(folder: &Path, nodes: &[(&str, &str, &str, &[f64])]) -> PathBuf {
    let path = folder.join("a.cgns");
    cube().write(&path).unwrap();
    let file = hdf5::File::open_rw(&path).unwrap();
    for &(parent, label, text, numbers) in nodes {
        let node = file.group(parent).unwrap().create_group(label.trim_end_matches("_t")).unwrap();
        for (name, value) in [("label", label), ("type", if numbers.is_empty() { "C1" } else { "R8" })] {
            let value = hdf5::types::FixedAscii::<33>::from_ascii(value).unwrap();
            node.new_attr::<hdf5::types::FixedAscii<33>>().create(name).unwrap().write_scalar(&value).unwrap();
        }
        let units = format!("{:\0<32}{text:<32}{:<96}", "Kilogram", "Second");
        let text = if label == UNITS { &units } else { text };
        match numbers {
            [] => node.new_dataset_builder().with_data(text.as_bytes()).create(" data").unwrap(),
            _ => node.new_dataset_builder().with_data(numbers).create(" data").unwrap(),
        };
    }
    path
}

const UNITS: &str = "DimensionalUnits_t";

#[test]
fn the_nearest_declared_unit_holds() {
    const X: &str = "Base/Zone/GridCoordinates/CoordinateX";
    let size = |nodes: &[_]| {
        Mesh::read(&declaring(tempfile::tempdir().unwrap().path(), nodes)).unwrap().bounds()[1].to_array()
    };
    let millimetres = ("Base", UNITS, "Millimeter", &[][..]);
    assert_eq!(size(&[millimetres]), [0.001; 3]);
    assert_eq!(size(&[millimetres, ("Base/Zone", UNITS, "Inch", &[])]), [0.0254; 3]);
    assert_eq!(size(&[millimetres, (X, UNITS, "Meter", &[])]), [1.0, 0.001, 0.001]);
    assert_eq!(size(&[millimetres, ("Base/Zone", "DataClass_t", "NormalizedByUnknownDimensional", &[])]), [1.0; 3]);
    let normalised = ("Base", "DataClass_t", "NormalizedByDimensional", &[][..]);
    assert_eq!(size(&[millimetres, normalised, (X, "DataConversion_t", "", &[1500.0, 500.0])]), [2.0, 0.001, 0.001]);
}

#[test]
fn a_cases_scale_takes_the_place_of_the_files_unit() {
    for (setting, area, warns) in
        [("", 1e-6, false), ("mesh.scale = 0.001", 1e-6, false), ("mesh.scale = 2", 4.0, true)]
    {
        let folder = tempfile::tempdir().unwrap();
        declaring(folder.path(), &[("Base", UNITS, "Millimeter", &[])]);
        let sides = crate::support::boundaries("farfield", "xmin xmax ymin ymax zmin zmax");
        std::fs::write(
            folder.path().join("case.toml"),
            format!("mesh.file = 'a.cgns'\n{setting}\nfreestream.mach = 0.3\n{sides}"),
        )
        .unwrap();
        let run = faceflux_in(folder, &words("run case.toml --backend cpu")).expect(0, &[]);
        approx::assert_relative_eq!(number(&run.summary()["boundaries"]["xmin"]["area"]), area, max_relative = 1e-12);
        assert_eq!(run.err.contains("unit is 0.001 m"), warns, "{}", run.err);
    }
}

#[test]
fn an_inviscid_wall_is_a_slip_wall() {
    let mut data = crate::meshes::squares([2, 2]);
    data.groups[0].role = Some(Role::Slip);
    let files = super::written(&Mesh::new(data).unwrap(), "a.cgns");
    assert!(files[0].1.windows(14).any(|it| it == b"BCWallInviscid"));
    assert!(super::roles(&super::read(&files).unwrap()).contains(&("xmin", Some(Role::Slip))));
}
