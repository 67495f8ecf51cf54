//! Tests of the box, topology, geometry and point location.

use approx::assert_relative_eq;

use super::*;
use crate::Error;

pub(super) const BOX_SHAPES: [BoxShape; 5] =
    [BoxShape::Quad, BoxShape::Tri, BoxShape::Hex, BoxShape::Tet, BoxShape::Prism];

pub(super) fn unit_box(shape: BoxShape, cubes: [usize; 3]) -> MeshData {
    BoxMesh { shape, cubes, size: Vec3::new(1.0, 1.0, 1.0) }.data().unwrap()
}

pub(super) fn mapped(mut data: MeshData, map: impl Fn(Vec3) -> Vec3) -> MeshData {
    data.nodes.iter_mut().for_each(|node| *node = map(*node));
    data
}

#[track_caller]
pub(super) fn assert_close(found: Vec3, expected: Vec3, tolerance: f64) {
    assert!((found - expected).length() <= tolerance, "{found:?} is not {expected:?}");
}

/// Each cell's outward normals add up to nothing.
pub(super) fn assert_closed(mesh: &Mesh) {
    for (cell, faces) in mesh.cell_faces.iter().enumerate() {
        let outward = faces.iter().map(|&face| {
            let sign = if mesh.face_cells[face as usize][0] as usize == cell { 1.0 } else { -1.0 };
            mesh.face_normals[face as usize] * sign
        });
        let surface: f64 = outward.clone().map(Vec3::length).sum();
        assert_close(outward.sum(), Vec3::ZERO, 1e-14 * surface);
    }
}

/// A unit box whose inner nodes are moved, which warps its quadrilateral faces.
fn distorted(shape: BoxShape) -> MeshData {
    let depth = if shape.dimension() == 3 { 1.0 } else { 0.0 };
    mapped(unit_box(shape, [4; 3]), |p| {
        let inside = p.to_array()[..shape.dimension()].iter().all(|&v| v > 0.0 && v < 1.0);
        let phase = 37.0 * p.x + 59.0 * p.y + 83.0 * p.z;
        if inside { p + Vec3::new(phase.sin(), (2.0 * phase).cos(), depth * (3.0 * phase).sin()) * 0.04 } else { p }
    })
}

fn cells_of(shape: Shape, nodes: &[[f64; 3]], cells: &[&[u32]]) -> MeshData {
    MeshData {
        dimension: shape.dimension(),
        nodes: nodes.iter().map(|&node| node.into()).collect(),
        shapes: vec![shape; cells.len()],
        cell_nodes: cells.iter().map(|nodes| nodes.iter().copied()).collect(),
        ..MeshData::default()
    }
}

#[track_caller]
fn assert_refused(outcome: crate::Result<Mesh>, words: &str) {
    match outcome {
        Err(Error::Input(error)) => assert!(error.message.contains(words), "{error}"),
        other => panic!("expected a refusal with `{words}`, got {:?}", other.map(|mesh| mesh.cells())),
    }
}

#[test]
fn a_box_has_its_cells_volume_and_sides() {
    for (shape, cells) in BOX_SHAPES.into_iter().zip([6, 12, 24, 144, 48]) {
        let spec = BoxMesh { shape, cubes: [2, 3, 4], size: Vec3::new(1.0, 2.0, 5.0) };
        let mesh = spec.build().unwrap();
        let volume = if shape.dimension() == 3 { 10.0 } else { 2.0 };
        assert_eq!((mesh.cells(), mesh.boundaries.len()), (cells, 2 * shape.dimension()));
        assert_eq!(mesh.cell_nodes, spec.data().unwrap().cell_nodes, "the box needs no winding");
        assert_relative_eq!(mesh.volume(), volume, max_relative = 1e-14);
        for (i, boundary) in mesh.boundaries.iter().enumerate() {
            assert_eq!(boundary.name, ["xmin", "xmax", "ymin", "ymax", "zmin", "zmax"][i]);
            let mut expected = [0.0; 3];
            expected[i / 2] = [-1.0, 1.0][i % 2] * volume / spec.size.to_array()[i / 2];
            assert_close(mesh.face_normals[boundary.faces.clone()].iter().copied().sum(), expected.into(), 1e-13);
        }
    }
}

#[test]
fn kuhns_tetrahedra_follow_the_permutations_of_the_axes() {
    let mesh = Mesh::new(unit_box(BoxShape::Tet, [1; 3])).unwrap();
    let quarters = [[3, 2, 1], [3, 1, 2], [2, 3, 1], [1, 3, 2], [2, 1, 3], [1, 2, 3]];
    for (&centre, quarters) in mesh.cell_centres.iter().zip(quarters) {
        assert_close(centre, Vec3::from(quarters.map(f64::from)) / 4.0, 1e-15);
    }
}

#[test]
fn impossible_boxes_are_refused() {
    let build = |cubes, x| BoxMesh { shape: BoxShape::Tet, cubes, size: Vec3::new(x, 1.0, 1.0) }.build();
    assert_refused(build([2, 0, 2], 1.0), "at least one cube");
    assert_refused(build([2; 3], -1.0), "positive");
    assert_refused(build([2; 3], f64::NAN), "positive");
    assert_refused(build([500; 3], 1.0), "limit");
    assert_refused(build([usize::MAX; 3], 1.0), "limit");
}

#[test]
fn distorted_cells_are_closed_and_fill_the_box() {
    for shape in BOX_SHAPES {
        let mesh = Mesh::new(distorted(shape)).unwrap();
        assert_closed(&mesh);
        assert_relative_eq!(mesh.volume(), 1.0, max_relative = 1e-14);
        if mesh.shapes[0] == Shape::Prism {
            for (nodes, &centre) in mesh.cell_nodes.iter().zip(&mesh.cell_centres) {
                assert_close(centre, nodes.iter().map(|&node| mesh.nodes[node as usize]).sum::<Vec3>() / 6.0, 1e-14);
            }
            continue;
        }
        let moment = mesh.cell_centres.iter().zip(&mesh.cell_volumes).map(|(&centre, &volume)| centre * volume).sum();
        assert_close(moment, Vec3::new(0.5, 0.5, if mesh.dimension == 3 { 0.5 } else { 0.0 }), 1e-14);
    }
}

#[test]
fn faces_are_in_the_shapes_order_and_point_from_first_cell_to_second() {
    for shape in BOX_SHAPES {
        let mesh = Mesh::new(distorted(shape)).unwrap();
        for (cell, faces) in mesh.cell_faces.iter().enumerate() {
            for (&face, corners) in faces.iter().zip(mesh.shapes[cell].faces()) {
                let face = face as usize;
                assert!(
                    corners.iter().all(|&i| mesh.face_nodes[face].contains(&mesh.cell_nodes[cell][usize::from(i)]))
                );
                let [from, to] = mesh.face_cells[face];
                assert_eq!(from == to, face >= mesh.interior_faces);
                let outward = (mesh.face_centres[face] - mesh.cell_centres[cell]).dot(mesh.face_normals[face]) > 0.0;
                assert_eq!(cell as u32, if outward { from } else { to });
            }
        }
    }
}

#[test]
fn centroids_are_true_ones() {
    // A pyramid on a trapezium, whose centroid is (7/9, 4/9), not the mean of its corners.
    let nodes = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 4.0]];
    let base = Vec3::new(7.0 / 9.0, 4.0 / 9.0, 0.0);
    for winding in [[0, 1, 2, 3, 4], [3, 2, 1, 0, 4]] {
        let pyramid = Mesh::new(cells_of(Shape::Pyramid, &nodes, &[&winding])).unwrap();
        assert_relative_eq!(pyramid.volume(), 2.0, max_relative = 1e-15);
        assert_close(pyramid.face_centres[0], base, 1e-15);
        assert_close(pyramid.face_normals[0], Vec3::new(0.0, 0.0, -1.5), 1e-15);
        assert_close(pyramid.cell_centres[0], base * 0.75 + Vec3::new(0.0, 0.0, 1.0), 1e-15);
        let trapezium = Mesh::new(cells_of(Shape::Quadrilateral, &nodes, &[&winding[..4]])).unwrap();
        assert_close(trapezium.cell_centres[0], base, 1e-15);
        assert_eq!(trapezium.nodes.len(), 4);
    }
}

#[test]
fn cells_may_be_wound_either_way() {
    for shape in BOX_SHAPES {
        let mut data = distorted(shape);
        let expected = Mesh::new(data.clone()).unwrap();
        let mirror = data.shapes[0].mirror();
        for nodes in data.cell_nodes.items_mut().chunks_mut(mirror.len()).step_by(3) {
            let mirrored: Vec<_> = mirror.iter().map(|&i| nodes[i]).collect();
            nodes.copy_from_slice(&mirrored);
        }
        let mesh = Mesh::new(data).unwrap();
        assert_eq!((&mesh.cell_nodes, &mesh.face_normals), (&expected.cell_nodes, &expected.face_normals));
        assert_relative_eq!(mesh.volume(), 1.0, max_relative = 1e-14);
    }
}

#[test]
fn a_far_mesh_keeps_its_digits() {
    for shape in BOX_SHAPES {
        let near = Mesh::new(unit_box(shape, [4; 3])).unwrap();
        let far = Mesh::new(mapped(unit_box(shape, [4; 3]), |p| p + Vec3::new(1e9, -1e9, 1e9))).unwrap();
        assert_eq!((far.cell_volumes, far.face_normals), (near.cell_volumes, near.face_normals));
    }
}

#[test]
fn thin_curved_cells_are_accepted() {
    for shape in BOX_SHAPES {
        let ring = mapped(unit_box(shape, [4, 8, 2]), |p| {
            let radius = 1.0 + 1e-8 * p.x;
            Vec3::new(radius * p.y.cos(), radius * p.y.sin(), p.z)
        });
        assert_relative_eq!(Mesh::new(ring).unwrap().volume(), 8e-8 * 0.125f64.sin(), max_relative = 1e-6);
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let build = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mesh = pool.install(|| Mesh::new(unit_box(BoxShape::Tet, [13, 11, 9]))).unwrap();
        format!("{mesh:?} {:?}", pool.install(|| mesh.quality()))
    };
    assert!(build(1) == build(5));
}

#[test]
fn scaling_scales_lengths_areas_and_volumes() {
    for (shape, area, volume) in [(BoxShape::Tri, 2.0, 4.0), (BoxShape::Prism, 4.0, 8.0)] {
        let mut mesh = Mesh::new(distorted(shape)).unwrap();
        let centre = mesh.cell_centres[5];
        mesh.scale(2.0).unwrap();
        assert_relative_eq!(mesh.area(&mesh.boundaries[0]), area, max_relative = 1e-14);
        assert_relative_eq!(mesh.volume(), volume, max_relative = 1e-14);
        assert_close(mesh.cell_centres[5], centre * 2.0, 1e-15);
        assert!([0.0, -1.0, f64::NAN].iter().all(|&factor| mesh.scale(factor).is_err()));
    }
}

#[test]
fn a_face_goes_to_its_smallest_group_or_to_unnamed() {
    let mut data = unit_box(BoxShape::Quad, [1; 3]);
    let group = |name: &str, faces: &[[u32; 2]]| FaceGroup::new(name, faces.iter().copied().collect());
    data.groups =
        vec![group("wall", &[[0, 1], [2, 0]]), group("inlet", &[[0, 2]]), group("wall", &[[2, 3]]), group("none", &[])];
    let mesh = Mesh::new(data).unwrap();
    let found: Vec<_> =
        mesh.boundaries.iter().map(|boundary| (boundary.name.as_str(), boundary.faces.clone())).collect();
    assert_eq!(found, [("wall", 0..2), ("inlet", 2..3), ("unnamed", 3..4)]);
    assert_eq!(mesh.face_centres[2], Vec3::new(0.0, 0.5, 0.0));
}

#[test]
fn broken_meshes_are_refused() {
    let nodes = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [2., 1., 0.], [2., 0., 0.], [0., -1., 0.], [1., 1., 1.]];
    let triangles = |cells: &[&[u32]]| Mesh::new(cells_of(Shape::Triangle, &nodes, cells));
    assert_refused(triangles(&[]), "no cells");
    assert_refused(triangles(&[&[0, 1, 7]]), "names node 7");
    assert_refused(triangles(&[&[0, 1]]), "has 2 nodes");
    assert_refused(triangles(&[&[0, 1, 1]]), "twice");
    assert_refused(triangles(&[&[0, 1, 2], &[0, 1, 4]]), "cell 1 (a triangle near (1.0, 0.0, 0.0)) has no volume");
    assert_refused(triangles(&[&[0, 1, 2], &[0, 1, 3]]), "overlap");
    assert_refused(triangles(&[&[0, 1, 2], &[0, 1, 5], &[0, 1, 3]]), "share one face");
    assert_refused(triangles(&[&[0, 1, 6]]), "surface");
    assert_refused(Mesh::new(cells_of(Shape::Quadrilateral, &nodes, &[&[0, 1, 2, 3]])), "crosses itself");
    assert_refused(Mesh::new(mapped(unit_box(BoxShape::Hex, [1; 3]), |p| p / 0.0)), "no usable position");
    let pierced = |p: Vec3| if p == Vec3::new(0.5, 0.5, 0.5) { Vec3::new(1.2, 0.6, 0.55) } else { p };
    assert_refused(Mesh::new(mapped(unit_box(BoxShape::Tet, [2; 3]), pierced)), "overlap");
}

#[test]
fn points_are_located_inside_on_faces_and_on_the_boundary() {
    for shape in BOX_SHAPES {
        let mesh = Mesh::new(distorted(shape)).unwrap();
        for (cell, &centre) in mesh.cell_centres.iter().enumerate() {
            assert_eq!(mesh.locate(centre), Some(cell));
        }
        for (nodes, cells) in mesh.face_nodes.iter().zip(&mesh.face_cells) {
            let middle = nodes.iter().map(|&node| mesh.nodes[node as usize]).sum::<Vec3>() / nodes.len() as f64;
            assert_eq!(mesh.locate(middle), Some(cells[0] as usize));
        }
        for (node, &position) in mesh.nodes.iter().enumerate() {
            assert!(mesh.cell_nodes[mesh.locate(position).unwrap()].contains(&(node as u32)));
        }
        assert_eq!(mesh.locate(Vec3::new(1.0 + 1e-7, 0.3, 0.3)), None);
        assert_eq!(mesh.locate(Vec3::new(f64::NAN, 0.3, 0.3)), None);
        assert_eq!(mesh.locate(Vec3::new(0.3, 0.3, 7.0)).is_some(), mesh.dimension == 2);
    }
}

#[test]
fn the_notch_of_a_concave_cell_is_outside_it() {
    let nodes = [[0.0, 0.0, 0.0], [2.0, 3.5, 0.0], [4.0, 0.0, 0.0], [2.0, 4.0, 0.0]];
    let dart = Mesh::new(cells_of(Shape::Quadrilateral, &nodes, &[&[0, 1, 2, 3]])).unwrap();
    assert_eq!(dart.locate(Vec3::new(2.1, 3.0, 0.0)), None);
    assert_eq!(dart.locate(Vec3::new(1.0, 1.9, 0.0)), Some(0));
}

#[test]
fn quality_names_the_worst_cells() {
    let graded = mapped(unit_box(BoxShape::Hex, [2, 1, 1]), |p| Vec3 { x: p.x * p.x, ..p });
    let quality = Mesh::new(graded).unwrap().quality();
    let found = [quality.smallest_volume, quality.largest_volume, quality.aspect_ratio];
    assert_eq!(found.map(|extreme| (extreme.value, extreme.cell)), [(0.25, 0), (0.75, 1), (4.0, 0)]);
    assert_close(quality.aspect_ratio.position, Vec3::new(0.125, 0.5, 0.5), 1e-15);
    let sheared = mapped(unit_box(BoxShape::Quad, [2; 3]), |p| Vec3 { x: p.x + p.y, ..p });
    assert_relative_eq!(Mesh::new(sheared).unwrap().quality().non_orthogonality.value, 45.0, max_relative = 1e-14);
}

#[test]
fn skewness_and_volume_jumps_are_measured() {
    // The line from (0.5, 0.5) to (2.5, 1.5) meets the common face a quarter above its middle.
    let nodes = [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.], [4., 2., 0.], [4., 3., 0.]];
    let quality = Mesh::new(cells_of(Shape::Quadrilateral, &nodes, &[&[0, 1, 2, 3], &[1, 4, 5, 2]])).unwrap().quality();
    assert_relative_eq!(quality.skewness.value, 0.25 / 0.5, max_relative = 1e-14);
    assert_relative_eq!(quality.volume_jump.value, 3.0, max_relative = 1e-14);
    assert_eq!(Mesh::new(unit_box(BoxShape::Hex, [3; 3])).unwrap().quality().skewness.value, 0.0);
}

#[test]
fn a_collapsed_cell_becomes_the_one_that_it_is() {
    let cube = unit_box(BoxShape::Hex, [1; 3]).nodes.iter().map(|node| node.to_array()).collect::<Vec<_>>();
    for (shape, nodes, mended, volume) in [
        (Shape::Quadrilateral, &[0, 1, 3, 3][..], Shape::Triangle, 0.5),
        (Shape::Hexahedron, &[0, 1, 3, 3, 4, 5, 7, 7], Shape::Prism, 0.5),
        (Shape::Hexahedron, &[0, 1, 3, 2, 4, 4, 4, 4], Shape::Pyramid, 1.0 / 3.0),
        (Shape::Hexahedron, &[0, 1, 3, 3, 4, 4, 4, 4], Shape::Tetrahedron, 1.0 / 6.0),
        (Shape::Hexahedron, &[0, 1, 3, 2, 4, 5, 7, 7], Shape::Polyhedron, 0.75),
    ] {
        let mesh = Mesh::new(cells_of(shape, &cube, &[nodes])).unwrap();
        assert_eq!(mesh.shapes, [mended]);
        assert_relative_eq!(mesh.volume(), volume, max_relative = 1e-14);
    }
}

#[test]
fn a_thin_wall_has_a_boundary_on_each_side() {
    let with = |groups: Vec<FaceGroup>| Mesh::new(MeshData { groups, ..unit_box(BoxShape::Quad, [2, 1, 1]) }).unwrap();
    let group = |name, edge: [u32; 2]| FaceGroup::new(name, [edge].into_iter().collect());
    assert_eq!(with(vec![group("cut", [1, 4]), group("again", [1, 4])]).interior_faces, 1);
    let plate = with(vec![FaceGroup { role: Some(Role::Wall), ..group("plate", [1, 4]) }]);
    assert_eq!((plate.interior_faces, plate.boundaries[0].faces.len()), (0, 2));
    let sided = with(vec![group("back", [4, 1]), group("front", [1, 4])]);
    assert_eq!((sided.interior_faces, &sided.face_cells[..2]), (0, &[[1, 1], [0, 0]][..]));
}

#[test]
fn a_cell_with_a_face_missing_is_refused() {
    let mut data = MeshData { dimension: 3, nodes: unit_box(BoxShape::Hex, [1; 3]).nodes, ..MeshData::default() };
    data.push_enclosed(&[[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [1, 3, 7, 5], [3, 2, 6, 7]].into_iter().collect())
        .unwrap();
    assert_refused(Mesh::new(data), "not closed");
}
