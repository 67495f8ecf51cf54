//! Fluent's binary and HDF5 files, written from Ansys's descriptions of them.

use std::ops::Range;

use hdf5::types::FixedAscii;
use hdf5::{Group, H5Type, Location};

use super::*;

/// Each zone's id, kind, kind's name, name and faces.
fn face_zones(mesh: &Mesh) -> Vec<(u32, u32, &str, &str, Range<usize>)> {
    let walls = (11..).zip(mesh.boundaries()).map(|(id, it)| (id, 3, "wall", it.name.as_str(), it.faces.clone()));
    let all = [(10, 2, "interior", "inside", 0..mesh.interior_faces())].into_iter().chain(walls);
    all.filter(|zone| !zone.4.is_empty()).collect()
}

fn cells_of(mesh: &Mesh, face: usize) -> [u32; 2] {
    let [left, right] = mesh.face_cells()[face];
    [left + 1, if left == right { 0 } else { right + 1 }]
}

fn coordinates(mesh: &Mesh, nodes: Range<usize>) -> Vec<f64> {
    mesh.nodes()[nodes].iter().flat_map(|at| at.to_array().into_iter().take(mesh.dimension())).collect()
}

pub fn binary(mesh: &Mesh, big_endian: bool, wide: bool) -> Files {
    let ordered = |bytes: &[u8]| if big_endian { bytes.iter().rev().copied().collect() } else { bytes.to_vec() };
    let integers = |values: &[u32]| values.iter().flat_map(|it| ordered(&it.to_le_bytes())).collect::<Vec<_>>();
    let section = |index: u32, header: String, body: &[u8]| {
        let index = index + if wide { 3000 } else { 2000 };
        [
            format!("({index} ({header})\n(").as_bytes(),
            body,
            format!(")\nEnd of Binary Section   {index})\n").as_bytes(),
        ]
        .concat()
    };
    let (dimension, nodes) = (mesh.dimension(), mesh.nodes().len());
    let machine = if big_endian { "23 1" } else { "60 0" };
    let mut bytes =
        format!("(0 machine (and) more)\n(4 ({machine} 0 1 2 4 4 4 8 4 8))\n(2 {dimension})\n(10 (0 1 {nodes:x} 0))\n")
            .into_bytes();
    let real = |it: f64| if wide { ordered(&it.to_le_bytes()) } else { ordered(&(it as f32).to_le_bytes()) };
    bytes.extend(section(
        10,
        format!("1 1 {nodes:x} 1 {dimension}"),
        &coordinates(mesh, 0..nodes).into_iter().flat_map(real).collect::<Vec<_>>(),
    ));
    // Its body is all brackets and quotes.
    bytes.extend(section(41, "1 3".into(), b"))((\")\\(()))"));
    for (id, name, cells) in writers::cell_zones(mesh) {
        let header = format!("{id} {:x} {:x} 1 7", cells.start + 1, cells.end);
        bytes.extend(format!("(2012 ({header})\nEnd of Binary Section   2012)\n(45 ({id} fluid {name})())\n").bytes());
    }
    for (id, code, kind, name, faces) in face_zones(mesh) {
        let sizes = || faces.clone().map(|face| mesh.face_nodes()[face].len() as u32);
        let form = sizes().next().filter(|&first| first <= 4 && sizes().all(|size| size == first)).unwrap_or(0);
        let row = |face: usize| {
            let nodes = mesh.face_nodes()[face].iter().map(|node| node + 1);
            (form == 0).then_some(nodes.len() as u32).into_iter().chain(nodes).chain(cells_of(mesh, face))
        };
        let header = format!("{id:x} {:x} {:x} {code} {form}", faces.start + 1, faces.end);
        bytes.extend(section(13, header, &integers(&faces.clone().flat_map(row).collect::<Vec<_>>())));
        bytes.extend(format!("(45 ({id} {kind} {name})())\n").bytes());
    }
    vec![("binary.msh".into(), bytes)]
}

fn range(owner: &Location, numbers: &Range<usize>) {
    for (name, number) in [("minId", numbers.start + 1), ("maxId", numbers.end)] {
        owner.new_attr_builder().with_data(&[number as u64]).create(name).unwrap();
    }
}

fn put<T: H5Type>(group: &Group, name: &str, values: &[T]) -> hdf5::Dataset {
    group.new_dataset_builder().with_data(values).create(name).unwrap()
}

fn text(value: &str) -> [FixedAscii<500>; 1] {
    [FixedAscii::from_ascii(value).unwrap()]
}

/// A case has one section of faces and no second cells on boundaries. A mesh has a section for each zone.
pub fn hdf5(mesh: &Mesh, is_case: bool, units: Option<&str>) -> Files {
    let (folder, name) = (tempfile::tempdir().unwrap(), if is_case { "a.cas.h5" } else { "a.msh.h5" });
    let file = hdf5::File::with_options().with_fapl(|it| it.libver_v110()).create(folder.path().join(name)).unwrap();
    fill(&file, mesh, is_case, units);
    file.close().unwrap();
    vec![(name.into(), fs::read(folder.path().join(name)).unwrap())]
}

fn fill(file: &Group, mesh: &Mesh, is_case: bool, units: Option<&str>) {
    let group = |path: &str| file.create_group(&format!("meshes/1/{path}")).unwrap();
    let (coords, count, dimension) = (group("nodes/coords"), mesh.nodes().len(), mesh.dimension());
    for (id, nodes) in [("10", 0..count / 2), ("2", count / 2..count)] {
        let rows = ndarray::Array2::from_shape_vec((nodes.len(), dimension), coordinates(mesh, nodes.clone())).unwrap();
        range(&coords.new_dataset_builder().with_data(&rows).create(id).unwrap(), &nodes);
    }
    let root = file.group("meshes/1").unwrap();
    root.new_attr_builder().with_data(&[dimension as i32]).create("dimension").unwrap();
    units.into_iter().for_each(|units| _ = root.new_attr_builder().with_data(&text(units)).create("units").unwrap());

    let (zones, mut settings) = (face_zones(mesh), String::new());
    let cells: Vec<_> = writers::cell_zones(mesh).into_iter().map(|it| (it.0, 1, "fluid", it.1, it.2)).collect();
    for (of, zones) in [("cells", &cells), ("faces", &zones)] {
        let table = group(&format!("{of}/zoneTopology"));
        put(&table, "id", &zones.iter().map(|it| it.0 as i32).collect::<Vec<_>>());
        put(&table, "zoneType", &zones.iter().map(|it| it.1 as i32).collect::<Vec<_>>());
        put(&table, "minId", &zones.iter().map(|it| it.4.start as u64 + 1).collect::<Vec<_>>());
        put(&table, "maxId", &zones.iter().map(|it| it.4.end as u64).collect::<Vec<_>>());
        put(&table, "name", &text(&zones.iter().map(|it| it.3).collect::<Vec<_>>().join(";")));
        settings.extend(zones.iter().map(|it| format!("(39 ({} {} {} 1)(\n))\n", it.0, it.2, it.3)));
    }
    put(
        &file.create_group("settings").unwrap(),
        "Thread Variables",
        &text(&settings.replace("wall xmax", "outlet-vent xmax")),
    );

    let (nodes, sides) = (group("faces/nodes"), [group("faces/c0"), group("faces/c1")]);
    let sections =
        if is_case { vec![(0..mesh.faces()).clone()] } else { zones.iter().map(|it| it.4.clone()).collect() };
    for (number, faces) in (1..).zip(sections) {
        let (name, corners) = (format!("{number}"), || faces.clone().map(|face| &mesh.face_nodes()[face]));
        let section = nodes.create_group(&name).unwrap();
        range(&section, &faces);
        put(&section, "nnodes", &corners().map(|it| it.len() as i16).collect::<Vec<_>>());
        put(&section, "nodes", &corners().flatten().map(|node| node + 1).collect::<Vec<_>>());
        for (side, group) in sides.iter().enumerate() {
            let faces = if is_case && side == 1 { 0..mesh.interior_faces() } else { faces.clone() };
            let cells: Vec<_> = faces.clone().map(|face| cells_of(mesh, face)[side ^ usize::from(!is_case)]).collect();
            range(&put(group, &name, &cells), &faces);
        }
    }
}

#[test]
fn single_precision_is_read_and_a_file_cut_short_is_not() {
    let mut files = binary(&cube(), false, false);
    assert_alike(&read(&files).unwrap(), &cube(), "single");
    let length = files[0].1.len();
    files[0].1.truncate(length - 70);
    assert_refused(read(&files), "cut short");
}

#[test]
fn an_hdf5_file_has_kinds_and_maybe_a_unit() {
    let mesh = read(&hdf5(&cube(), false, Some("mm"))).unwrap();
    assert_eq!(roles(&mesh)[..2], [("xmin", Some(Role::Wall)), ("xmax", Some(Role::Outlet))]);
    assert_eq!(mesh.bounds()[1], Vec3::new(0.001, 0.001, 0.001));
    assert_refused(read(&hdf5(&cube(), false, Some("league"))), "`league`");

    let folder = tempfile::tempdir().unwrap();
    let data = hdf5::File::create(folder.path().join("a.dat.h5")).unwrap();
    ["results", "settings"].into_iter().for_each(|name| _ = data.create_group(name).unwrap());
    data.close().unwrap();
    assert_refused(Mesh::read(&folder.path().join("a.dat.h5")), "not the data file");
}
