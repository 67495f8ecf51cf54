//! Meshes of several zones, and the interfaces between those.

use super::*;
use crate::program::{faceflux_with, words};

/// SU2's text for zones in a row along x.
pub fn in_a_row(zones: Vec<MeshData>) -> String {
    let mut text = format!("NZONE= {}\n", zones.len());
    for (place, data) in zones.into_iter().enumerate() {
        let mesh = Mesh::new(mapped(data, |at| at + Vec3::new(place as f64, 0.0, 0.0))).unwrap();
        text += &format!("IZONE= {}\n{}", place + 1, str::from_utf8(&written(&mesh, "a.su2")[0].1).unwrap());
    }
    text
}

fn read_text(name: &str, text: &str) -> faceflux::Result<Mesh> {
    read(&vec![(name.into(), text.into())])
}

/// Two cubes that do not match, of 2 and 3 cells.
pub fn stage() -> Mesh {
    let text = in_a_row([2, 3].map(|across| unit_box(BoxShape::Hex, [1, across, 1])).into());
    read_text(
        "a.su2",
        &text.replacen("= xmax", "= exit", 1).replace("= xmin", "= entry").replacen("= entry", "= xmin", 1),
    )
    .unwrap()
}

/// The name of each cell's zone.
pub fn zones(mesh: &Mesh) -> String {
    (0..mesh.cells())
        .filter_map(|cell| mesh.zone_names().get(mesh.zone_of(cell)).cloned())
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn interfaces(mesh: &Mesh) -> Vec<(&str, usize)> {
    let marked = mesh.boundaries().iter().filter(|it| it.role == Some(Role::Interface));
    marked.map(|it| (it.name.as_str(), it.faces.len())).collect()
}

#[test]
fn zones_come_back_from_every_format_that_holds_them() {
    let mesh = stage();
    assert_eq!(roles(&mesh)[..3], [("xmin", None), ("exit", None), ("1/ymin", None)]);
    let mut all = vec![written(&mesh, "a.h5"), written(&mesh, "a.su2"), fluent(&mesh)];
    all.extend([fluent_forms::binary(&mesh, false, true), fluent_forms::hdf5(&mesh, true, None)]);
    all.extend([0, 4, 8].map(|label_bytes| openfoam(&mesh, label_bytes, &[])));
    for files in all {
        let found = read(&files).unwrap();
        assert_alike(&found, &mesh, &files[0].0);
        assert_eq!((zones(&found).as_str(), found.digest().unwrap()), ("1 1 2 2 2", mesh.digest().unwrap()));
    }
}

#[test]
fn an_su2_file_cut_short_between_its_zones_or_within_one_is_refused() {
    let text = in_a_row(vec![squares([1, 2]), squares([1, 3])]);
    let second = text.find("IZONE= 2").unwrap();
    assert_refused(read_text("a.su2", &text[..second]), "after 1 of its 2 zones");
    assert_refused(read_text("a.su2", &text[..second + 9]), "no cells");
    assert_refused(read_text("a.su2", &text[..text.rfind("MARKER_TAG").unwrap()]), "3 of its 4 markers");
}

/// Three squares in a row, with these elements.
fn gmsh_22(elements: &[(u32, u32)]) -> String {
    let nodes: String = (0..8).map(|node| format!("{} {} {} 0\n", node + 1, node / 2, node % 2)).collect();
    let row = |&(cell, group): &(u32, u32)| {
        format!("1 3 2 {group} 1 {} {} {} {}\n", 2 * cell + 1, 2 * cell + 3, 2 * cell + 4, 2 * cell + 2)
    };
    format!(
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n2\n2 1 \"fluid\"\n2 2 \"rotor\"\n$EndPhysicalNames\n\
         $Nodes\n8\n{nodes}$EndNodes\n$Elements\n{}\n{}$EndElements\n",
        elements.len(),
        elements.iter().map(row).collect::<String>()
    )
}

#[test]
fn a_gmsh_cell_is_in_the_smallest_of_its_physical_groups() {
    let found = |elements: &[_]| zones(&read_text("a.msh", &gmsh_22(elements)).unwrap());
    assert_eq!(found(&[(0, 7), (1, 2), (2, 0)]), "7 rotor unnamed");
    assert_eq!(found(&[(0, 1), (1, 1), (1, 2), (2, 1)]), "fluid rotor fluid");
    assert_eq!(found(&[(0, 1), (0, 2), (1, 1), (1, 2), (2, 1), (2, 2)]), "");

    let version_41 = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n2 2 \"rotor\"\n$EndPhysicalNames
$Entities\n0 0 2 0\n1 0 0 0 1 1 0 1 7 0\n2 0 0 0 1 1 0 2 7 2 0\n$EndEntities
$Nodes\n1 4 1 4\n2 1 0 4\n1\n2\n3\n4\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n$EndNodes
$Elements\n2 2 1 2\n2 1 2 1\n1 1 2 3\n2 2 2 1\n2 1 3 4\n$EndElements\n";
    assert_eq!(zones(&read_text("a.msh", version_41).unwrap()), "7 rotor");
}

#[test]
fn fluents_interfaces_are_boundaries_and_their_intersections_are_dropped() {
    let files = edited(&edited(&fluent(&stage()), "wall exit", "interface exit"), "wall entry", "interface entry");
    let intersected = edited(&files, "(45 (3 ", "(13 (63 100 100 3ea 0)(3 1 2 3 1 3))\n(45 (3 ");
    for mesh in [files, intersected].map(|files| read(&files).unwrap()) {
        assert_eq!((interfaces(&mesh), mesh.faces()), (vec![("exit", 2), ("entry", 3)], stage().faces()));
    }
}

#[test]
fn openfoams_couples_are_boundaries() {
    let files = openfoam(&stage(), 0, &[]);
    let role = |files: &Files| read(files).unwrap().boundaries()[1].role.unwrap();
    let typed = |kind: &str| edited(&files, "exit { type patch", &format!("exit {{ type {kind}"));
    for kind in ["cyclicAMI; transform noOrdering", "ggi", "overlapGgi", "mixingPlane"] {
        assert_eq!(role(&typed(kind)), Role::Interface);
    }
    assert_eq!(role(&typed("cyclicAMI; transform rotational")), Role::Periodic);
    assert_refused(read(&typed("cyclicACMI")), "partly a wall");

    let couple =
        |name| format!("{name} {{ type {name}; nFaces 0; startFace {}; originalPatch exit; }}", stage().faces());
    let last = stage().boundaries().last().unwrap().faces.start;
    let couples = format!("{last}; }}\n{}{})", couple("nonConformalCyclic"), couple("nonConformalError"));
    assert_eq!(
        role(&edited(&edited(&files, "12\n(xmin", "(xmin"), &format!("{last}; }}\n)"), &couples)),
        Role::Interface
    );
}

#[test]
fn cells_in_none_of_openfoams_zones_have_their_own() {
    let with = |list: &str| {
        let mut files = openfoam(&stage(), 0, &[]);
        files.last_mut().unwrap().1 = format!("FoamFile {{ format ascii; meta {{ names 1(a); }} }}\n{list}").into();
        read(&files)
    };
    let fan = "2(fan { type cellZone; cellLabels List<label> 2(3 1); } none { cellLabels 0(); })";
    assert_eq!(zones(&with(fan).unwrap()), "unnamed fan unnamed fan unnamed");
    assert_eq!(zones(&with("0()").unwrap()), "");
    assert_refused(with(&fan.replace("(3 1)", "(3 5)")), "`fan` names cell 5");
    assert_refused(with(&fan[..50]), "cut short");
}

#[test]
fn zones_are_listed_and_never_lost_in_silence() {
    let (apart, joined) = (in_a_row(vec![squares([1, 2]), squares([1, 3])]), gmsh_22(&[(0, 1), (1, 2), (2, 1)]));
    let ends = gmsh_22(&[(2, 2), (0, 1)]);
    let run = |line: &str, warnings: &[&str]| {
        let run = faceflux_with(&[("a.su2", &apart), ("b.msh", &joined), ("c.msh", &ends)], &words(line));
        assert_eq!(run.err.is_empty(), warnings.is_empty(), "{}", run.err);
        run.expect(0, warnings)
    };
    assert_eq!(run("mesh check b.msh --json", &[]).json()["zones"]["fluid"]["cells"], 2);
    assert!(
        words(&run("mesh check b.msh", &[]).out.replace('\n', " ")).join(" ").contains("Zone cells fluid 2 rotor 1")
    );
    run("mesh convert a.su2 out.su2", &[]);
    run("mesh convert b.msh out.h5", &[]);
    run("mesh convert a.su2 out.cgns", &["zones are lost"]);
    run("mesh convert b.msh out.su2", &["zones are lost"]);
    let sorted =
        run("mesh convert c.msh out.su2", &["`rotor` is 2", "`unnamed` becomes a marker in each", "new numbers"]);
    assert_eq!(Mesh::read(&sorted.path("out.su2")).unwrap().cell_centres()[0].x, 0.5);
    let vtu = fs::read(run("mesh convert b.msh out.vtu", &[]).path("out.vtu")).unwrap();
    assert!(String::from_utf8_lossy(&vtu).contains("Name=\"zone\""));
}
