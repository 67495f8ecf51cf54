//! Tests of the SU2 and Gmsh readers. The suite has those of the other formats.

use approx::assert_relative_eq;

use super::*;
use crate::math::Vec3;
use crate::mesh::tests::assert_closed;

const SU2: &str = "NDIME= 2\nNELEM= 2\n5 0 1 2\n5 0 2 3\nNPOIN= 4\n0 0\n2.0 0\n2.0 1.0\n0 1.0\n\
    NMARK= 2\nMARKER_TAG= inlet\nMARKER_ELEMS= 1\n3 3 0\nMARKER_TAG= rest\nMARKER_ELEMS= 3\n3 0 1\n3 1 2\n3 2 3\n";

const GMSH: &str = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n1 7 \"inlet\"\n$EndPhysicalNames\n\
    $Nodes\n4\n1 0 0 0\n2 2.0 0 0\n3 2.0 1.0 0\n4 0 1.0 0\n$EndNodes\n\
    $Elements\n3\n1 1 2 7 1 4 1\n2 2 2 0 1 1 2 3\n3 2 2 0 1 1 3 4\n$EndElements\n";

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn build(bytes: &[u8]) -> Result<Mesh> {
    let (data, lines) = parse(bytes, "")?;
    Mesh::assemble(data, &lines)
}

#[track_caller]
fn assert_holds(mesh: &Mesh, cells: usize, volume: f64, areas: &[(&str, f64)]) {
    assert_eq!((mesh.cells(), mesh.boundaries.len()), (cells, areas.len()));
    assert_relative_eq!(mesh.volume(), volume, max_relative = 1e-12);
    for &(name, area) in areas {
        let boundary = mesh.boundaries.iter().find(|boundary| boundary.name == name).expect(name);
        assert_relative_eq!(mesh.area(boundary), area, max_relative = 1e-12);
    }
    assert_closed(mesh);
}

#[track_caller]
fn refusal(outcome: Result<Mesh>) -> InputError {
    match outcome {
        Err(Error::Input(error)) => error,
        other => panic!("expected a refusal, got {:?}", other.map(|mesh| mesh.cells())),
    }
}

#[test]
fn every_encoding_gives_the_same_mixed_mesh() {
    for name in [
        "mixed.su2",
        "mixed_22.msh",
        "mixed_22_binary.msh",
        "mixed_41.msh",
        "mixed_41_binary.msh",
        "second_order_3d.msh",
    ] {
        let mesh = Mesh::read(&fixture(name)).unwrap();
        assert_holds(&mesh, 198, 1.0, &[("floor", 2.0), ("outer", 5.0)]);
        assert_eq!(mesh.nodes.len(), 101);
    }
}

#[test]
fn gmsh_groups_and_tags_are_understood() {
    let check = |name, areas: &[_]| assert_holds(&Mesh::read(&fixture(name)).unwrap(), 50, 2.0, areas);
    for name in ["two_groups_22.msh", "two_groups_41.msh", "parametric.msh", "sparse_tags.msh", "save_all.msh"] {
        check(name, &[("inlet", 1.0), ("outlet", 1.0), ("wall", 4.0)]);
    }
    check("spaces_22.msh", &[("my inlet", 1.0), ("my outlet", 1.0), ("paroi côté", 4.0)]);
    check("unnamed_41.msh", &[("1", 1.0), ("2", 1.0), ("3", 4.0)]);
    check("untagged.msh", &[("unnamed", 6.0)]);
}

#[test]
fn gmsh_binary_may_be_big_endian_with_narrow_sizes() {
    let ints = |values: &[i32]| values.iter().flat_map(|value| value.to_be_bytes()).collect::<Vec<_>>();
    let coordinates = [0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 0.0, 4.0, 0.0].map(f64::to_be_bytes);
    let parts: [&[u8]; 8] = [
        b"$MeshFormat\n4.1 1 4\n",
        &ints(&[1]),
        b"\n$EndMeshFormat\n$Nodes\n",
        &ints(&[1, 3, 1, 3, 2, 1, 0, 3, 1, 2, 3]),
        coordinates.as_flattened(),
        b"\n$EndNodes\n$Elements\n",
        &ints(&[1, 1, 1, 1, 2, 1, 2, 1, 1, 1, 2, 3]),
        b"\n$EndElements\n",
    ];
    assert_holds(&build(&parts.concat()).unwrap(), 1, 6.0, &[("unnamed", 12.0)]);
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    for text in [SU2, GMSH] {
        let expected = parse(text.as_bytes(), "").unwrap().0;
        assert_eq!(expected.nodes[2], Vec3::new(2.0, 1.0, 0.0));
        for variant in [
            text.replace('\n', "\r\n"),
            text.replace('\n', " \n\n  "),
            text.replace(' ', "\t"),
            text.replace("2.0 ", "+.2E+001 "),
            text.trim_end().to_owned(),
            format!("\u{feff}{text}"),
            format!("% a note\n{text}"),
        ] {
            assert_eq!(parse(variant.as_bytes(), "").unwrap().0, expected, "{variant}");
        }
    }
}

#[test]
fn su2_dialects_give_the_same_mesh() {
    for variant in [
        SU2.replace('\n', " % NELEM= 9\n%\n"),
        SU2.replace("2.0 ", "0.2D+01 "),
        SU2.replace("= ", " =").replace("0 1 2\n", "0 1 2 0\n").replace("1.0\n", "1.0 7\n"),
        SU2.replace("NPOIN= 4", "NPOIN= 4 4"),
        SU2.replace("NMARK= 2", "NMARK= 3") + "MARKER_TAG= cut\nMARKER_ELEMS= 1\n3 0 2\n",
        format!("NZONE= 1\nIZONE= 1\n{SU2}NPERIODIC= 1\nPERIODIC_INDEX= 0\n0 0 0\nFFD_NBOX= 0\n"),
    ] {
        assert_holds(&build(variant.as_bytes()).unwrap(), 2, 2.0, &[("inlet", 1.0), ("rest", 5.0)]);
    }
    assert_eq!(build(SU2.replace("inlet", "50%span #2").as_bytes()).unwrap().boundaries[0].name, "50%span");
}

#[test]
fn faults_are_named_with_their_line() {
    for (text, from, to, line, words) in [
        (SU2, "5 0 2 3", "5 0 2 41", 4, "node 41"),
        (SU2, "5 0 2 3", "5 0 2", 4, "the end of the line"),
        (SU2, "5 0 2 3", "209 0 2 3", 4, "209"),
        (SU2, "5 0 2 3", "10 0 1 2 3", 4, "tetrahedron"),
        (SU2, "NELEM= 2", "NELEM= 4000000000", 2, "4000000000"),
        (SU2, "NELEM= 2", "NELEM= 3", 5, "expected a cell"),
        (SU2, "NELEM= 2", "NELEM= 1", 4, "`5 0 2 3`"),
        (SU2, "2.0 1.0", "2.0 nan", 8, "finite"),
        (SU2, "\n0 1.0", "\n1.8 0.1", 4, "overlap"),
        (SU2, "3 1 2", "3 1 3", 17, "`rest`"),
        (SU2, "NMARK= 2", "NMARK= 3", 18, "2 of its 3 markers"),
        (SU2, "NDIME", "NZONE= 2\nNDIME", 19, "1 of its 2 zones"),
        (GMSH, "2.2 0", "4 0", 2, "version `4`"),
        (GMSH, "$Nodes\n4", "$Nodes\n4000000000", 9, "4000000000"),
        (GMSH, "$Nodes\n4", "$Nodes\n3", 13, "$EndNodes"),
        (GMSH, "2.0 1.0", "inf 1.0", 12, "finite"),
        (GMSH, "1 3 4\n", "1 3 9\n", 19, "node 9"),
        (GMSH, "3 2 2 0", "3 34 2 0", 19, "type 34"),
        (GMSH, "1 3 4\n", "1 2 3\n", 19, "overlap"),
        (GMSH, "1 4 1\n", "1 4 2\n", 17, "`inlet`"),
    ] {
        let error = refusal(build(text.replace(from, to).as_bytes()));
        assert!(error.line == Some(line) && error.message.contains(words), "{to}: {error}");
    }
}

#[test]
fn a_file_cut_short_is_refused() {
    for name in ["mixed.su2", "mixed_22.msh", "mixed_22_binary.msh", "mixed_41.msh", "mixed_41_binary.msh"] {
        let bytes = fs::read(fixture(name)).unwrap();
        for length in (0..bytes.len() - 20).step_by(101) {
            assert!(matches!(build(&bytes[..length]), Err(Error::Input(_))), "{name} at {length}");
        }
    }
}

#[test]
fn other_formats_are_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents, words) in [("a.cgns", "\u{1}", "unknown"), ("a.stl", "solid", "unknown")] {
        let path = folder.path().join(name);
        fs::write(&path, contents).unwrap();
        let error = refusal(Mesh::read(&path));
        assert!(error.message.contains(words), "{error}");
        assert_eq!((error.file, error.help.as_deref()), (Some(path), Some(FORMATS)));
    }
    assert!(refusal(Mesh::read(folder.path())).message.contains("OpenFOAM"));
    assert!(refusal(Mesh::read(&folder.path().join("missing.su2"))).message.contains("cannot read"));
}
