//! Pinned host memory, which a GPU copies to and from at the full rate of the bus. wgpu has none, so this asks Vulkan.
//!
//! The pages are the program's own, and are imported. MPI's single-copy transfers refuse those that a driver maps.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

/// No driver is known to ask for more of an import's address and size.
const ALIGNMENT: usize = 1 << 16;
const HUGE_PAGE: usize = 2 << 20;

/// Host memory that stays at its address.
pub struct Pages {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it only owns an allocation, and gives out no reference to it.
unsafe impl Send for Pages {}
// SAFETY: likewise.
unsafe impl Sync for Pages {}

impl Pages {
    /// At least so many bytes, all zero.
    pub fn new(bytes: usize) -> Self {
        let size = bytes.max(ALIGNMENT).next_power_of_two();
        let layout = Layout::from_size_align(size, size.min(HUGE_PAGE)).expect("a field's size fits an address");
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) }).unwrap_or_else(|| alloc::handle_alloc_error(layout));
        // `alloc_zeroed` would touch them before an allocator could ask for huge pages.
        // SAFETY: those are the bytes that it has allocated.
        unsafe { start.write_bytes(0, size) };
        Self { start, layout }
    }

    pub fn bytes(&self) -> NonNull<[u8]> {
        NonNull::slice_from_raw_parts(self.start, self.layout.size())
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

#[cfg(any(windows, target_os = "linux"))]
pub use vulkan::{import, open};

#[cfg(any(windows, target_os = "linux"))]
mod vulkan {
    use std::sync::Arc;

    use ash::ext::external_memory_host;
    use ash::vk;
    use wgpu::hal::api::Vulkan;
    use wgpu::hal::vulkan::{Buffer, CreateDeviceCallback};

    use super::{ALIGNMENT, Pages};

    const HOST_ALLOCATION: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;

    /// Opens a device that can [`import`], if the adapter has one.
    pub fn open(adapter: &wgpu::Adapter, wanted: &wgpu::DeviceDescriptor) -> Option<(wgpu::Device, wgpu::Queue)> {
        // SAFETY: nothing of the adapter is destroyed.
        let hal = unsafe { adapter.as_hal::<Vulkan>() }?;
        let (instance, capabilities) = (hal.shared_instance(), hal.physical_device_capabilities());
        if instance.instance_api_version().min(capabilities.properties().api_version) < vk::API_VERSION_1_1
            || !capabilities.supports_extension(external_memory_host::NAME)
        {
            return None;
        }
        let extend: Box<CreateDeviceCallback> = Box::new(|it| it.extensions.push(external_memory_host::NAME));
        let wgpu::DeviceDescriptor { required_features, required_limits, memory_hints, .. } = wanted;
        // SAFETY: the features and the limits are the adapter's own, and the callback only adds an extension that it has.
        unsafe {
            let opened =
                hal.open_with_callback(*required_features, required_limits, memory_hints, Some(extend)).ok()?;
            adapter.create_device_from_hal(opened, wanted).ok()
        }
    }

    /// A buffer for copies, whose memory is these pages. It keeps them alive.
    pub fn import(device: &wgpu::Device, pages: Arc<Pages>) -> Option<wgpu::Buffer> {
        // SAFETY: nothing of the device is destroyed.
        let hal = unsafe { device.as_hal::<Vulkan>() }?;
        hal.enabled_device_extensions().contains(&external_memory_host::NAME).then_some(())?;
        let (instance, raw) = (hal.shared_instance().raw_instance(), hal.raw_device().clone());
        let (pointer, size) = (pages.bytes().as_ptr().cast(), pages.bytes().len() as u64);
        let mut of_imports = vk::PhysicalDeviceExternalMemoryHostPropertiesEXT::default();
        let mut answer = vk::PhysicalDeviceProperties2::default().push_next(&mut of_imports);
        // SAFETY: the device is this instance's, and has the extension, which needs this function.
        unsafe { instance.get_physical_device_properties2(hal.raw_physical_device(), &mut answer) };
        (of_imports.min_imported_host_pointer_alignment <= ALIGNMENT as u64).then_some(())?;

        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(HOST_ALLOCATION);
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let described = vk::BufferCreateInfo::default().size(size).usage(usage).push_next(&mut external);
        let mut of_pages = vk::MemoryHostPointerPropertiesEXT::default();
        let ask = external_memory_host::Device::new(instance, &raw).fp().get_memory_host_pointer_properties_ext;

        // SAFETY: the device has the extension, the pages are aligned as it asks, and the memory's type is one
        // that both they and the buffer allow. wgpu calls `free` once no submission has the buffer, and before it
        // destroys the device. Only then may the pages go.
        unsafe {
            ask(raw.handle(), HOST_ALLOCATION, pointer, &mut of_pages).result().ok()?;
            let buffer = raw.create_buffer(&described, None).ok()?;
            let needs = raw.get_buffer_memory_requirements(buffer);
            let types = instance.get_physical_device_memory_properties(hal.raw_physical_device());
            let suits = |&(index, kind): &(u32, &vk::MemoryType)| {
                (needs.memory_type_bits & of_pages.memory_type_bits) >> index & 1 == 1
                    && kind.property_flags.contains(vk::MemoryPropertyFlags::HOST_COHERENT)
                    && needs.size <= size
            };
            let mut source =
                vk::ImportMemoryHostPointerInfoEXT::default().handle_type(HOST_ALLOCATION).host_pointer(pointer);
            let wanted = vk::MemoryAllocateInfo::default().allocation_size(size).push_next(&mut source);
            let memory = ((0..).zip(types.memory_types_as_slice()).find(suits))
                .and_then(|(index, _)| raw.allocate_memory(&wanted.memory_type_index(index), None).ok());
            let is_bound = memory.is_some_and(|memory| raw.bind_buffer_memory(buffer, memory, 0).is_ok());
            let free = move || {
                raw.destroy_buffer(buffer, None);
                raw.free_memory(memory.unwrap_or_default(), None);
                drop(pages);
            };
            if !is_bound {
                free();
                return None;
            }
            let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
            let described = wgpu::BufferDescriptor { label: Some("pinned"), size, usage, mapped_at_creation: false };
            let buffer = Buffer::from_raw_externally_owned(buffer, Box::new(free));
            Some(device.create_buffer_from_hal::<Vulkan>(buffer, &described))
        }
    }
}

#[cfg(not(any(windows, target_os = "linux")))]
pub fn open(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor) -> Option<(wgpu::Device, wgpu::Queue)> {
    None
}

#[cfg(not(any(windows, target_os = "linux")))]
pub fn import(_: &wgpu::Device, _: std::sync::Arc<Pages>) -> Option<wgpu::Buffer> {
    None
}
