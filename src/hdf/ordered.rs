//! Groups that record the order of their members, without which the CGNS library finds none. The `hdf5` crate has no
//! way to ask for that.

use std::ffi::CString;
use std::path::Path;

use hdf5::globals::{H5P_FILE_CREATE, H5P_GROUP_CREATE};
use hdf5::{File, Group, PropertyList, from_id};
use hdf5_sys::h5f::{H5F_ACC_TRUNC, H5Fcreate};
use hdf5_sys::h5g::H5Gcreate2;
use hdf5_sys::h5i::hid_t;
use hdf5_sys::h5p::{H5P_CRT_ORDER_INDEXED, H5P_CRT_ORDER_TRACKED, H5P_DEFAULT, H5Pcreate, H5Pset_link_creation_order};

/// As [`write`](super::write).
pub fn write(path: &Path, fill: impl FnOnce(&Group) -> hdf5::Result<()>) -> crate::Result<()> {
    super::write_with(path, create_file, fill)
}

fn create_file(path: &Path) -> hdf5::Result<File> {
    let (name, access) = (terminated(path.as_os_str().as_encoded_bytes())?, super::builder().fapl().finish()?);
    let creation = properties(*H5P_FILE_CREATE)?;
    // SAFETY: the library is locked, the arguments outlive the call, and nothing else owns the new handle.
    hdf5::sync::sync(|| unsafe {
        from_id(checked(H5Fcreate(name.as_ptr(), H5F_ACC_TRUNC, creation.id(), access.id()))?)
    })
}

pub fn create_group(parent: &Group, name: &str) -> hdf5::Result<Group> {
    let (name, creation) = (terminated(name.as_bytes())?, properties(*H5P_GROUP_CREATE)?);
    // SAFETY: as above.
    hdf5::sync::sync(|| unsafe {
        from_id(checked(H5Gcreate2(parent.id(), name.as_ptr(), H5P_DEFAULT, creation.id(), H5P_DEFAULT))?)
    })
}

fn properties(class: hid_t) -> hdf5::Result<PropertyList> {
    // SAFETY: as above.
    hdf5::sync::sync(|| unsafe {
        let list: PropertyList = from_id(checked(H5Pcreate(class))?)?;
        checked(H5Pset_link_creation_order(list.id(), H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED).into())
            .map(|_| list)
    })
}

fn checked(outcome: hid_t) -> hdf5::Result<hid_t> {
    if outcome < 0 { Err(hdf5::Error::query().unwrap_or_else(|error| error)) } else { Ok(outcome) }
}

fn terminated(name: &[u8]) -> hdf5::Result<CString> {
    CString::new(name).map_err(|error| error.to_string().into())
}
