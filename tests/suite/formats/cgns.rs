//! Files that the CGNS library wrote, by `tests/fixtures/cgns/make.c`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use faceflux::mesh::{Mesh, Role};

use super::assert_refused;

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
fn zones_that_do_not_match_are_refused() {
    assert_refused(Mesh::read(&fixture("zones_apart")), "`right` and `left` do not match");
    assert_refused(Mesh::read(&fixture("zones_slipped")), "do not match near (1.0, 0.5, 0.5)");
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
