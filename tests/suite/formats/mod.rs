//! Every format gives the mesh that was put in it.

mod cgns;
mod cgns_zones;
mod fluent_forms;
mod fuzz;
mod plot3d;
mod su2_halos;
mod writers;
pub mod zones;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use approx::assert_relative_eq;
use faceflux::math::Vec3;
use faceflux::mesh::{BoxShape, Mesh, MeshData, Role, Shape};
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use writers::{Files, fluent, openfoam, ugrid};

use crate::meshes::*;

/// Gives the path of the mesh.
fn save(folder: &Path, files: &Files) -> PathBuf {
    for (name, bytes) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), bytes).unwrap();
    }
    folder.join(files[0].0.split('/').next().unwrap())
}

fn read(files: &Files) -> faceflux::Result<Mesh> {
    Mesh::read(&save(tempfile::tempdir().unwrap().path(), files))
}

fn written(mesh: &Mesh, name: &str) -> Files {
    let folder = tempfile::tempdir().unwrap();
    mesh.write(&folder.path().join(name)).unwrap();
    vec![(name.into(), fs::read(folder.path().join(name)).unwrap())]
}

fn gzipped(files: &Files) -> Files {
    let pack = |(name, bytes): &(String, Vec<u8>)| {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        if name.ends_with("mapbc") {
            (name.clone(), bytes.clone())
        } else {
            (format!("{name}.gz"), encoder.finish().unwrap())
        }
    };
    files.iter().map(pack).collect()
}

fn edited(files: &Files, old: &str, new: &str) -> Files {
    let all: Files = files
        .iter()
        .map(|(name, bytes)| (name.clone(), str::from_utf8(bytes).unwrap().replace(old, new).into_bytes()))
        .collect();
    assert_ne!(&all, files, "there is no `{old}`");
    all
}

#[track_caller]
fn assert_refused(outcome: faceflux::Result<Mesh>, words: &str) {
    match outcome {
        Err(faceflux::Error::Input(error)) => {
            assert!(error.to_string().contains(words) && error.file.is_some(), "{error}")
        }
        other => panic!("expected `{words}`, got {:?}", other.map(|mesh| mesh.cells())),
    }
}

/// Cells are compared in the order of their kinds, as UGRID lists them.
#[track_caller]
fn assert_alike(found: &Mesh, expected: &Mesh, format: &str) {
    let by_kind = |mesh: &Mesh| {
        let mut cells: Vec<_> =
            (0..mesh.cells()).map(|it| (mesh.shapes()[it], mesh.cell_centres()[it], mesh.cell_volumes()[it])).collect();
        cells.sort_by_key(|cell| cell.0.vtk_type());
        cells
    };
    assert_eq!(
        (found.cells(), found.faces(), found.boundaries().len()),
        (expected.cells(), expected.faces(), expected.boundaries().len()),
        "{format}"
    );
    for (a, b) in by_kind(found).into_iter().zip(by_kind(expected)) {
        assert!(
            a.0 == b.0 && (a.1 - b.1).length() <= 1e-12 * b.1.length() && (a.2 / b.2 - 1.0).abs() < 1e-10,
            "{format}: {a:?} {b:?}"
        );
    }
    for boundary in expected.boundaries() {
        let twin = found.boundaries().iter().find(|it| it.name == boundary.name).expect(format);
        assert_relative_eq!(found.area(twin), expected.area(boundary), max_relative = 1e-12);
    }
}

fn any_mesh() -> impl Strategy<Value = MeshData> {
    let build = |(kind, n, exponent, mirrored, shear): (usize, usize, i32, bool, f64)| {
        let data = match kind {
            0 => planar([n, 3], 0.5),
            1 => hexagons([n, 4]),
            2 => tetrahedra([n, 2, 1]),
            3 => extruded(&hexagons([n, 2]), 2),
            4 => extruded(&planar([n, 2], 0.5), 1),
            _ => mixed(),
        };
        mapped(data, |at| {
            Vec3 { x: (3.0 + at.x + shear * at.y) * if mirrored { -1.0 } else { 1.0 }, ..at } * 10f64.powi(exponent)
        })
    };
    (0..6usize, 1..5usize, -7..7, any::<bool>(), -1.0..1.0).prop_map(build)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_mesh_comes_back_from_any_format_that_can_hold_it(data in any_mesh(), packed: bool) {
        let mesh = Mesh::new(data).unwrap();
        let is_fixed = mesh.shapes().iter().all(|shape| shape.is_fixed());
        let mut all = vec![written(&mesh, "mesh.h5"), written(&mesh, "mesh.cgns"), fluent(&mesh)];
        all.extend([fluent_forms::binary(&mesh, packed, true), fluent_forms::hdf5(&mesh, packed, None)]);
        all.extend(is_fixed.then(|| written(&mesh, "mesh.su2")));
        if mesh.dimension() == 3 {
            all.extend([0, 4, 8].map(|label_bytes| openfoam(&mesh, label_bytes, &[])));
        }
        let in_order = all.len();
        if mesh.dimension() == 3 && is_fixed {
            all.extend(["", "b8", "lb8", "lr8"].map(|kind| ugrid(&mesh, kind)));
        }
        for (place, files) in all.iter().enumerate() {
            let found = read(&if packed { gzipped(files) } else { files.clone() }).unwrap();
            assert_alike(&found, &mesh, &files[0].0);
            assert!(place >= in_order || found.digest().unwrap() == mesh.digest().unwrap(), "{}", files[0].0);
        }
    }

    #[test]
    fn any_name_comes_back_from_our_own_files(names in proptest::collection::hash_set("[^\\s\\p{C}]\\PC{0,50}[^\\s\\p{C}]", 4)) {
        let mut data = squares([2, 2]);
        data.groups.iter_mut().zip(names).for_each(|(group, name)| group.name = name);
        let mesh = Mesh::new(data).unwrap();
        for name in ["mesh.h5", "mesh.cgns"] {
            assert_alike(&read(&written(&mesh, name)).unwrap(), &mesh, name);
        }
    }
}

fn cube() -> Mesh {
    Mesh::new(unit_box(BoxShape::Hex, [2, 1, 1])).unwrap()
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    for files in [openfoam(&cube(), 0, &[]), fluent(&cube()), ugrid(&cube(), "")] {
        let marked =
            files.iter().map(|(name, bytes)| (name.clone(), ["\u{feff}".as_bytes(), bytes].concat())).collect();
        for variant in
            [edited(&files, "\n", "\r\n"), edited(&files, "\n", " \n\n\t"), edited(&files, "0.5", "+5.D-001"), marked]
        {
            assert_alike(&read(&variant).unwrap(), &cube(), &files[0].0);
        }
    }
}

#[test]
fn empty_patches_across_any_axis_make_an_openfoam_mesh_2d() {
    let plane = hexagons([3, 2]);
    for (name, turn) in PLANES {
        let slab = Mesh::new(mapped(extruded(&plane, 1), turn)).unwrap();
        let found = read(&openfoam(&slab, 0, &["zmin", "zmax"])).unwrap();
        assert_eq!((found.dimension(), found.plane().name()), (2, name));
        assert_alike(&found, &Mesh::new(plane.clone()).unwrap(), "OpenFOAM");
    }
    let thick = read(&openfoam(&Mesh::new(extruded(&plane, 2)).unwrap(), 0, &["zmin", "zmax"])).unwrap();
    assert_eq!((thick.dimension(), thick.boundaries().last().unwrap().role), (3, Some(Role::Symmetry)));
}

#[test]
fn a_2d_mesh_may_lie_in_any_coordinate_plane() {
    for (name, turn) in PLANES {
        let corners = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [0.0, 1.0]].map(|[x, y]| turn([x, y, 5.0].into()));
        let rows = corners.map(|at| format!("{} {} {}\n", at.x, at.y, at.z));
        let numbered: String = (1..).zip(&rows).map(|(number, row)| format!("{number} {row}")).collect();
        let gmsh = format!(
            "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n{numbered}$EndNodes\n\
             $Elements\n1\n1 3 2 1 1 1 2 3 4\n$EndElements\n"
        );
        let ugrid = format!("4 0 1 0 0 0 0\n{}1 2 3 4\n1\n", rows.concat());
        for (file, text) in [("a.msh", gmsh), ("a.ugrid", ugrid)] {
            let mesh = read(&vec![(file.into(), text.into())]).unwrap();
            for mesh in [read(&written(&mesh, "a.h5")).unwrap(), mesh] {
                assert_eq!((mesh.plane().name(), mesh.cell_centres()), (name, &[[1.0, 0.5, 0.0].into()][..]), "{file}");
            }
        }
    }
}

#[test]
fn a_2d_cgns_zone_may_have_any_two_coordinates() {
    let (path, name) = (cgns::fixture("disc"), b"CoordinateY");
    let mut bytes = fs::read(&path).unwrap();
    while let Some(at) = bytes.windows(name.len()).position(|window| window == name) {
        bytes[at + name.len() - 1] = b'Z';
    }
    let found = read(&vec![("a.cgns".into(), bytes)]).unwrap();
    assert_eq!(found.plane().name(), "x-z");
    assert_alike(&found, &Mesh::read(&path).unwrap(), "CGNS");
}

#[test]
fn a_thin_wall_keeps_its_two_sides_in_every_format() {
    let mut data = unit_box(BoxShape::Hex, [2, 1, 1]);
    for (name, face) in [("front", [1, 4, 10, 7]), ("back", [7, 10, 4, 1])] {
        data.groups.push(faceflux::mesh::FaceGroup::new(name, [face].into_iter().collect()));
    }
    let mesh = Mesh::new(data).unwrap();
    for files in [
        openfoam(&mesh, 0, &[]),
        fluent(&mesh),
        written(&mesh, "a.su2"),
        written(&mesh, "a.cgns"),
        written(&mesh, "a.h5"),
    ] {
        let found = read(&files).unwrap();
        let front = found.boundaries().iter().find(|it| it.name == "front").unwrap();
        assert_eq!(
            (found.interior_faces(), &found.face_cells()[front.faces.clone()]),
            (0, &[[0, 0]][..]),
            "{}",
            files[0].0
        );
    }
}

#[test]
fn a_refined_fluent_cell_gives_way_to_its_children() {
    // The right of two squares is split in two. Cell 4 and face b are the parents.
    let text = "(2 2)(10 (1 1 8 1)(0 0 1 0 2 0 0 1 1 1 2 1 1 .5 2 .5))(12 (2 1 3 1 3))(12 (3 4 4 20 3))
        (13 (4 1 3 2 2)(2 7 1 2 7 5 1 3 7 8 3 2))(13 (6 b b 1f 2)(2 5 1 4))
        (13 (5 4 a 3 2)(1 2 1 0 2 3 2 0 3 8 2 0 8 6 3 0 6 5 3 0 5 4 1 0 4 1 1 0))";
    let mesh = read(&vec![("a.msh".into(), text.into())]).unwrap();
    assert_eq!(mesh.shapes(), [Shape::Polygon, Shape::Quadrilateral, Shape::Quadrilateral]);
    assert_eq!((mesh.cell_volumes(), mesh.boundaries()[0].name.as_str()), (&[1.0, 0.5, 0.5][..], "5"));
}

#[test]
fn a_plane_ugrid_file_has_edges_for_boundaries() {
    let text = "4 2 0 0 0 0 0\n0 0 0 2 0 0 2 1 0 0 1 0\n1 2 3 1 3 4\n1 1\n4\n1 2 7 2 3 7 3 4 7 4 1 8\n";
    let names = "# VGRID\nPatch #  BC  Family  #surf  surfIDs  Family\n#---\n7 4 4 0 0 side wall\n";
    let mesh = read(&vec![("a.ugrid".into(), text.into()), ("a.mapbc".into(), names.into())]).unwrap();
    let areas: Vec<_> = mesh.boundaries().iter().map(|it| (it.name.as_str(), mesh.area(it))).collect();
    assert_eq!((mesh.dimension(), areas), (2, vec![("side wall", 5.0), ("8", 1.0)]));
}

#[test]
fn what_cannot_be_used_is_refused_by_name() {
    let (foam, case, grid) = (openfoam(&cube(), 0, &[]), fluent(&cube()), ugrid(&cube(), ""));
    for (files, old, new, words) in [
        (&foam, "xmax { type patch", "xmax { type processor", "`xmax` is `processor`"),
        (&foam, "xmax { type patch", "xmax { type overset", "do not match"),
        (&foam, "12\n(", "4000000000\n(", "4000000000"),
        (&foam, "startFace 1;", "startFace 99;", "`xmin`"),
        (&case, "(45 (3 fluid gas)())", "(45 (3 fluid gas)())(12 (4 3 3 1))(45 (4 solid fin)())", "`fin` is solid"),
        (&case, "(10 (1", "(4010 (1", "binary"),
        (&case, "wall xmax", "overset xmax", "`xmax` is an interface"),
        (&case, "(10 (1 7 c", "(10 (1 7 ffffffff", "coordinate"),
        (&grid, "12 0 10", "4000000000 0 10", "4000000000"),
        (&grid, "2 4000 xmax", "xmax", "mesh.mapbc:3"),
    ] {
        assert_refused(read(&edited(files, old, new)), words);
    }
    let little = ugrid(&cube(), "lb8").remove(0).1;
    assert_refused(read(&vec![("a.b8.ugrid".into(), little.clone())]), "byte order");
    assert_refused(read(&vec![("a.ugrid".into(), little)]), ".lb8.ugrid");
    let refusal = Mesh::new(hexagons([2, 2])).unwrap().write(Path::new("never.su2")).unwrap_err();
    assert!(refusal.to_string().contains("polygon"), "{refusal}");
}

fn roles(mesh: &Mesh) -> Vec<(&str, Option<Role>)> {
    mesh.boundaries().iter().map(|it| (it.name.as_str(), it.role)).collect()
}

#[test]
fn a_mapbc_file_gives_names_and_roles_however_its_lines_end() {
    use Role::*;
    let with = |names: &str| read(&vec![ugrid(&cube(), "").remove(0), ("mesh.mapbc".into(), names.into())]).unwrap();
    let fun3d = with("6\r1 4000 wing\r2 3000\r3 6022\r4 3\r5 7100\r6 7012\r");
    let expected =
        [("wing", Wall), ("2", Slip), ("3", Symmetry), ("4", Farfield), ("5", SupersonicInlet), ("6", Outlet)];
    assert_eq!(roles(&fun3d), expected.map(|(name, role)| (name, Some(role))));
    let rows = "1 4 4 0 0 wing\n2 3 3 0 0 box\n3 1 1 0 0 box\n4 3 3 0 0 box\n5 5 5 0 0 sting\n6 1 1 0 0 box\n";
    let usm3d = with(&format!("#date\nPatch # BC Family #surf surfIDs Family\n{rows}"));
    let expected = [("wing", Wall), ("box", Farfield), ("box_1", Symmetry), ("sting", Slip)];
    assert_eq!(roles(&usm3d), expected.map(|(name, role)| (name, Some(role))));
}

#[test]
fn fluents_kinds_have_their_roles() {
    use Role::*;
    for (kind, role) in [("axis", Axis), ("outlet-vent", Outlet), ("intake-fan", Inlet), ("mass-flow-outlet", Outlet)] {
        let mesh = read(&edited(&fluent(&cube()), "wall xmin", &format!("{kind} xmin"))).unwrap();
        assert_eq!(roles(&mesh)[0], ("xmin", Some(role)));
    }
}

#[test]
fn an_openfoam_case_gives_its_latest_mesh() {
    let at = |folder: &str, cubes| -> Files {
        let files = openfoam(&Mesh::new(unit_box(BoxShape::Hex, [cubes, 1, 1])).unwrap(), 0, &[]);
        files.into_iter().map(|(name, bytes)| (name.replace("constant", folder), bytes)).collect()
    };
    let moved = at("20", 5).into_iter().filter(|file| file.0.ends_with("points")).collect();
    let mut files = [at("constant", 1), at("2", 2), at("10", 3), at("0.orig", 4), moved].concat();
    let mesh = read(&files).unwrap();
    assert!(mesh.cells() == 3 && mesh.notes()[0].contains("10/polyMesh"), "{:?}", mesh.notes());
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(Mesh::read(&save(folder.path(), &files).join("constant")).unwrap().cells(), 1);

    files.extend(at("processor0/constant", 6));
    files.push(("case/processor0/constant/polyMesh/cellLevel".into(), Vec::new()));
    assert_refused(read(&files), "reconstructParMesh");
}
