//! The part of a CGNS file's tree that describes its mesh, whichever way the file stores it.

use crate::mesh::read::damaged;
use crate::mesh::read::scanner::Result;

/// Each label that is read, with those of its children that are. No label leads back to itself, so no file can loop.
const WANTED: &[(&str, &[&str])] = &[
    ("", &["CGNSBase_t"]),
    ("CGNSBase_t", &["Zone_t", "Family_t", CLASS, UNITS]),
    ("Family_t", &["FamilyBC_t", "FamilyName_t"]),
    (
        "Zone_t",
        &[
            "ZoneType_t",
            "GridCoordinates_t",
            "Elements_t",
            "ZoneBC_t",
            "ZoneGridConnectivity_t",
            "FamilyName_t",
            CLASS,
            UNITS,
        ],
    ),
    ("GridCoordinates_t", &["DataArray_t", "Rind_t", CLASS, UNITS]),
    ("DataArray_t", &["DataConversion_t", CLASS, UNITS]),
    ("Elements_t", &["IndexRange_t", "DataArray_t"]),
    ("ZoneBC_t", &["BC_t"]),
    ("BC_t", &["IndexRange_t", "IndexArray_t", "GridLocation_t", "FamilyName_t", "Descriptor_t"]),
    ("ZoneGridConnectivity_t", &["GridConnectivity_t", "GridConnectivity1to1_t"]),
    ("GridConnectivity_t", JOINT),
    ("GridConnectivity1to1_t", JOINT),
    ("GridConnectivityProperty_t", &["Periodic_t", "AverageInterface_t"]),
];
pub const CLASS: &str = "DataClass_t";
pub const UNITS: &str = "DimensionalUnits_t";
const JOINT: &[&str] =
    &["IndexRange_t", "IndexArray_t", "GridLocation_t", "GridConnectivityType_t", "GridConnectivityProperty_t"];

pub fn is_wanted(parent: &str, child: &str) -> bool {
    WANTED.iter().any(|(label, children)| *label == parent && children.contains(&child))
}

#[derive(Default)]
pub enum Data {
    #[default]
    None,
    Integers(Vec<i64>),
    Reals(Vec<f64>),
    Text(String),
}

#[derive(Default)]
pub struct Node {
    pub name: String,
    pub label: String,
    pub data: Data,
    /// In the order of their names.
    pub children: Vec<Node>,
}

/// Less the blanks or zeros that pad it.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).trim().to_owned()
}

/// The text of a node with this label. Of the five units, each in 32 bytes, only that of length is kept.
pub fn text_of(label: &str, bytes: &[u8]) -> Data {
    Data::Text(text(if label == UNITS { bytes.get(32..64).unwrap_or_default() } else { bytes }))
}

impl Node {
    pub fn labelled<'a>(&'a self, label: &'a str) -> impl Iterator<Item = &'a Self> + Clone {
        self.children.iter().filter(move |child| child.label == label)
    }

    pub fn named(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn require(&self, name: &str) -> Result<&Self> {
        self.named(name).ok_or_else(|| {
            damaged(format!("`{}` has no `{name}`", self.name))
                .with_help("if the file links to another for its grid, give that one")
        })
    }

    /// That of the first child with this label.
    pub fn text_of<'a>(&'a self, label: &'a str) -> Option<&'a str> {
        self.labelled(label).next().map(Self::text)
    }

    pub fn text(&self) -> &str {
        if let Data::Text(text) = &self.data { text } else { "" }
    }

    pub fn integers(&self) -> &[i64] {
        if let Data::Integers(values) = &self.data { values } else { &[] }
    }

    pub fn reals(&self) -> &[f64] {
        if let Data::Reals(values) = &self.data { values } else { &[] }
    }
}
