//! Writes a mesh in the formats that faceflux only reads, from their specifications.

use std::fmt::Write;
use std::ops::Range;

use faceflux::mesh::{Mesh, Shape};

/// Each file's path in a folder, and its bytes. The first part of the first path is the mesh.
pub type Files = Vec<(String, Vec<u8>)>;

fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

/// Each one's number in Fluent, name and cells, which must be in a run.
pub fn cell_zones(mesh: &Mesh) -> Vec<(u32, &str, Range<usize>)> {
    let start = |zone: usize| (0..mesh.cells()).filter(|&cell| mesh.zone_of(cell) < zone).count();
    let name = |zone: usize| mesh.zone_names().get(zone).map_or("gas", String::as_str);
    (0..mesh.zone_names().len().max(1))
        .map(|zone| (3 + zone as u32, name(zone), start(zone)..start(zone + 1)))
        .collect()
}

/// `label_bytes` of 0 makes it text.
pub fn openfoam(mesh: &Mesh, label_bytes: usize, empty: &[&str]) -> Files {
    let list = |count: usize, body: &[u8]| [format!("{count}\n(").as_bytes(), body, b")\n"].concat();
    let labels = |values: Vec<usize>| match label_bytes {
        0 => list(values.len(), joined(&values).as_bytes()),
        _ => list(
            values.len(),
            &values.iter().flat_map(|it| it.to_le_bytes()[..label_bytes].to_vec()).collect::<Vec<_>>(),
        ),
    };
    let (nodes, faces) = (mesh.nodes(), mesh.face_nodes());
    let widened = |items: &[u32]| items.iter().map(|&node| node as usize).collect::<Vec<_>>();
    let (format, class, points, faces) = if label_bytes == 0 {
        let points = joined(nodes.iter().map(|at| format!("({:?} {:?} {:?})\n", at.x, at.y, at.z)));
        (
            "ascii",
            "faceList",
            points.into_bytes(),
            list(faces.len(), &faces.iter().flat_map(|it| labels(widened(it))).collect::<Vec<_>>()),
        )
    } else {
        let faces = [labels(faces.offsets().to_vec()), labels(widened(faces.items()))].concat();
        ("binary", "faceCompactList", bytemuck::cast_slice(nodes).to_vec(), faces)
    };
    let cells =
        |side: usize, count: usize| labels(mesh.face_cells()[..count].iter().map(|it| it[side] as usize).collect());
    let patches = mesh.boundaries().iter().map(|it| {
        let kind = if empty.contains(&it.name.as_str()) { "empty" } else { "patch" };
        format!(
            "{} {{ type {kind}; inGroups 1(all); more {{ a b; }} nFaces {}; startFace {}; }}\n",
            it.name,
            it.faces.len(),
            it.faces.start
        )
    });
    let zones = cell_zones(mesh);
    let zone = |(_, name, cells): &(u32, &str, Range<usize>)| {
        let head = format!("{name}\n{{ type cellZone; cellLabels List<label> ");
        [head.as_bytes(), labels(cells.clone().collect()).trim_ascii_end(), b";\n}\n"].concat()
    };
    let bodies = [
        ("points", "vectorField", list(nodes.len(), &points)),
        ("faces", class, faces),
        ("owner", "labelList", cells(0, mesh.faces())),
        ("neighbour", "labelList", cells(1, mesh.interior_faces())),
        ("boundary", "polyBoundaryMesh", list(mesh.boundaries().len(), joined(patches).as_bytes())),
        ("cellZones", "regIOobject", list(zones.len(), &zones.iter().flat_map(zone).collect::<Vec<_>>())),
    ];
    let file = |(name, class, body): (&str, &str, Vec<u8>)| {
        let header = format!("/* a */\nFoamFile\n{{\n format {format};\n class {class};\n note \"a; b\";\n}}\n// b\n");
        (format!("case/constant/polyMesh/{name}"), [header.as_bytes(), &body, b"\n// end\n"].concat())
    };
    bodies.into_iter().map(file).filter(|file| zones.len() > 1 || !file.0.ends_with("cellZones")).collect()
}

/// The second half of the nodes comes first, and every third face is wound the wrong way.
pub fn fluent(mesh: &Mesh) -> Files {
    let (dimension, count) = (mesh.dimension(), mesh.nodes().len());
    let mut text = format!("(0 \"a :-( note\")\n(2 {dimension})\n(10 (0 1 {count:x} 0))\n");
    for (zone, nodes) in [(1, count / 2..count), (2, 0..count / 2)] {
        let rows = mesh.nodes()[nodes.clone()].iter().map(|at| joined(&at.to_array()[..dimension]) + "\n");
        writeln!(text, "(10 ({zone} {:x} {:x} 1 {dimension})(\n{}))", nodes.start + 1, nodes.end, joined(rows))
            .unwrap();
    }
    for (id, name, cells) in cell_zones(mesh) {
        writeln!(text, "(12 ({id} {:x} {:x} 1 7))\n(45 ({id} fluid {name})())", cells.start + 1, cells.end).unwrap();
    }
    let zones = mesh.boundaries().iter().map(|it| (3, "wall", it.name.as_str(), it.faces.clone()));
    for (zone, (code, kind, name, faces)) in
        (10..).zip([(2, "interior", "inside", 0..mesh.interior_faces())].into_iter().chain(zones))
    {
        writeln!(text, "(13 ({zone:x} {:x} {:x} {code} 0)(", faces.start + 1, faces.end).unwrap();
        for face in faces {
            let ([left, right], mut nodes) = (mesh.face_cells()[face], mesh.face_nodes()[face].to_vec());
            nodes.iter_mut().for_each(|node| *node += 1);
            if face % 3 == 0 {
                nodes.reverse();
            }
            let numbers =
                [&[nodes.len() as u32], &nodes[..], &[left + 1, if left == right { 0 } else { right + 1 }]].concat();
            writeln!(text, "{}", joined(numbers.iter().map(|number| format!("{number:x}")))).unwrap();
        }
        writeln!(text, "))\n(39 ({zone} {kind} {name} 1)((profile \"a \\\" (\") (letter . #\\()))").unwrap();
    }
    vec![("mesh.cas".into(), text.into_bytes())]
}

/// `kind` is such as `lb8`, or empty for text.
pub fn ugrid(mesh: &Mesh, kind: &str) -> Files {
    let of_size = |size: usize| {
        let all = (1..)
            .zip(mesh.boundaries())
            .flat_map(|(id, it)| it.faces.clone().map(move |face| (id, &mesh.face_nodes()[face])));
        all.filter(|(_, nodes)| nodes.len() == size).collect::<Vec<(u32, _)>>()
    };
    let faces = [3, 4].map(of_size);
    let orders: [(Shape, &[usize]); 4] = [
        (Shape::Tetrahedron, &[0, 1, 2, 3]),
        (Shape::Pyramid, &[1, 0, 4, 2, 3]),
        (Shape::Prism, &[0, 2, 1, 3, 5, 4]),
        (Shape::Hexahedron, &[0, 1, 2, 3, 4, 5, 6, 7]),
    ];
    let mut counts = vec![mesh.nodes().len() as u32, faces[0].len() as u32, faces[1].len() as u32];
    let mut body: Vec<u32> = faces.iter().flatten().flat_map(|(_, nodes)| nodes.iter().map(|node| node + 1)).collect();
    body.extend(faces.iter().flatten().map(|&(id, _)| id));
    for (shape, order) in orders {
        let cells = || (0..mesh.cells()).filter(|&cell| mesh.shapes()[cell] == shape);
        counts.push(cells().count() as u32);
        body.extend(cells().flat_map(|cell| order.iter().map(move |&corner| mesh.cell_nodes()[cell][corner] + 1)));
    }
    let coordinates: &[f64] = bytemuck::cast_slice(mesh.nodes());
    let ordered =
        |bytes: &[u8]| if kind.starts_with('l') { bytes.to_vec() } else { bytes.iter().rev().copied().collect() };
    let integers = |values: &[u32]| values.iter().flat_map(|it| ordered(&it.to_le_bytes())).collect::<Vec<_>>();
    let record = |bytes: Vec<u8>| {
        let mark = if kind.contains('r') { integers(&[bytes.len() as u32]) } else { Vec::new() };
        [&mark[..], &bytes, &mark].concat()
    };
    let reals: Vec<_> = coordinates.iter().flat_map(|it| ordered(&it.to_le_bytes())).collect();
    let file = match kind {
        "" => ("mesh.ugrid".into(), [joined(counts), joined(coordinates), joined(body)].join("\n").into_bytes()),
        _ => (
            format!("mesh.{kind}.ugrid"),
            [record(integers(&counts)), record([reals, integers(&body)].concat())].concat(),
        ),
    };
    let names = (1..).zip(mesh.boundaries()).map(|(id, it)| format!("{id} 4000 {}\n", it.name));
    vec![file, ("mesh.mapbc".into(), format!("{}\n{}", mesh.boundaries().len(), joined(names)).into_bytes())]
}
