//! CGNS files of several structured zones: what is welded, and what stays an interface.

use hdf5::types::FixedAscii;
use hdf5::{Group, H5Type};

use super::zones::{interfaces, zones};
use super::*;

fn node<T: H5Type>(parent: &Group, name: &str, label: &str, kind: &str, data: &[T]) -> Group {
    let node = parent.create_group(name).unwrap();
    for (name, value) in [("label", label), ("type", kind)] {
        let value = FixedAscii::<33>::from_ascii(value).unwrap();
        node.new_attr::<FixedAscii<33>>().create(name).unwrap().write_scalar(&value).unwrap();
    }
    node.new_dataset_builder().with_data(data).create(" data").unwrap();
    node
}

fn text(parent: &Group, name: &str, label: &str, text: &str) -> Group {
    node(parent, name, label, "C1", text.as_bytes())
}

/// A zone's name, family, the y of its nodes, and the name and type of what it has at its least and greatest x.
type Block<'a> = (&'a str, &'a str, &'a [f64], [(&'a str, &'a str); 2]);

const BARE: (&str, &str) = ("", "");
const HALVES: &[f64] = &[0.0, 0.5, 1.0];
/// Its first face is also one of those.
const FINER: &[f64] = &[0.0, 0.5, 0.7, 1.0];

/// Each is one cell wide, and they are in a row along x.
fn blocks(blocks: &[Block]) -> faceflux::Result<Mesh> {
    let folder = tempfile::tempdir().unwrap();
    let file = hdf5::File::create(folder.path().join("a.cgns")).unwrap();
    node(&file, "CGNSLibraryVersion", "CGNSLibraryVersion_t", "R4", &[3.3f32]);
    let base = node(&file, "Base", "CGNSBase_t", "I4", &[2, 2]);
    for (place, &(name, family, heights, ends)) in (0..).zip(blocks) {
        let count = heights.len() as i32;
        let zone = node(&base, name, "Zone_t", "I4", &[2, count, 1, count - 1, 0, 0]);
        text(&zone, "FamilyName", "FamilyName_t", family);
        let grid = text(&zone, "GridCoordinates", "GridCoordinates_t", "");
        let coordinates = heights.iter().flat_map(|&y| [(f64::from(place), y), (f64::from(place + 1), y)]);
        let (x, y): (Vec<_>, Vec<_>) = coordinates.unzip();
        node(&grid, "CoordinateX", "DataArray_t", "R8", &x);
        node(&grid, "CoordinateY", "DataArray_t", "R8", &y);
        let [conditions, joints] = ["ZoneBC_t", "ZoneGridConnectivity_t"].map(|label| text(&zone, label, label, ""));
        for (i, (name, kind)) in (1..).zip(ends).filter(|end| end.1 != BARE) {
            let patch = match kind.starts_with("BC") {
                true => text(&conditions, name, "BC_t", kind),
                false => text(&joints, name, "GridConnectivity_t", "donor"),
            };
            text(&patch, "GridConnectivityType", "GridConnectivityType_t", kind);
            node(&patch, "PointRange", "IndexRange_t", "I4", &[i, 1, i, count]);
        }
    }
    drop(base);
    file.close().unwrap();
    Mesh::read(&folder.path().join("a.cgns"))
}

fn meeting(exit: (&str, &str), entry: (&str, &str), heights: &[f64]) -> faceflux::Result<Mesh> {
    blocks(&[("a", "", HALVES, [BARE, exit]), ("b", "", heights, [entry, BARE])])
}

#[test]
fn welded_zones_of_one_family_are_one_zone() {
    let found = |families: [&str; 3], last| {
        let block = |place: usize| (["a", "b", "c"][place], families[place], [HALVES, HALVES, last][place], [BARE; 2]);
        zones(&blocks(&[0, 1, 2].map(block)).unwrap())
    };
    assert_eq!(found(["Unspecified"; 3], HALVES), "a a b b c c");
    assert_eq!(found(["rotor", "rotor", "stator"], HALVES), "rotor rotor rotor rotor c c");
    assert_eq!(found(["fluid"; 3], HALVES), "");
    assert_eq!(found(["fluid"; 3], FINER), "a a a a c c c");
}

#[test]
fn sides_that_do_not_match_are_named_and_kept_whole() {
    let (abutting, general) = (("joint", "Abutting"), ("side", "BCGeneral"));
    for (exit, entry, names) in [
        (abutting, abutting, ["a/joint", "b/joint"]),
        (general, general, ["a/side", "b/side"]),
        (BARE, BARE, ["a/interface_b", "b/interface_a"]),
        (general, abutting, ["side", "b/joint"]),
    ] {
        let mesh = meeting(exit, entry, FINER).unwrap();
        let area = |name: &str| mesh.area(mesh.boundaries().iter().find(|it| it.name == name).expect(name));
        assert_eq!((names.map(area), mesh.interior_faces(), area("a/unnamed")), ([1.0; 2], 3, 3.0));
        assert_eq!(interfaces(&mesh).last(), Some(&(names[1], 3)));
    }
    assert_refused(meeting(("joint", "Abutting1to1"), BARE, FINER), "do not match at `a/joint`");
    assert_refused(meeting(("joint", "Overset"), BARE, FINER), "overlap at `a/joint`");
}

#[test]
fn sides_that_coincide_are_welded_unless_the_file_means_an_interface() {
    let general = |name| (name, "BCGeneral");
    for (exit, entry, is_welded) in [
        (("joint", "Abutting"), ("joint", "Abutting"), false),
        (("exit", "BCOutflow"), ("entry", "BCInflow"), false),
        (general("rotor_interface"), general("stator_interface"), false),
        (general("mixing_plane"), general("mixing_plane"), false),
        (general("interface"), general("interface"), true),
        (general("right"), general("left"), true),
        (("joint", "Abutting"), BARE, true),
        (("joint", "Abutting1to1"), ("joint", "Abutting1to1"), true),
    ] {
        let mesh = meeting(exit, entry, HALVES).unwrap();
        let counts = if is_welded { (4, 1) } else { (2, 4) };
        assert_eq!(
            ((mesh.interior_faces(), mesh.boundaries().len()), zones(&mesh)),
            (counts, "a a b b".into()),
            "{exit:?}"
        );
    }
}
