//! Times each launch with the device's own clock.

use wgpu::BufferUsages as Usage;

use super::SUBMISSION;
use super::context::Context;
use crate::Result;
use crate::backend::Launch;

pub struct Timer {
    stamps: wgpu::QuerySet,
    pub seconds: Vec<f64>,
}

impl Timer {
    pub fn new(context: &Context) -> Self {
        let wanted =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * SUBMISSION as u32 };
        Self { stamps: context.device.create_query_set(&wanted), seconds: Vec::new() }
    }

    /// Runs one submission, each launch in a pass of its own between two stamps.
    pub fn run(
        &mut self,
        context: &Context,
        launches: &[Launch],
        record: impl Fn(Launch, &mut wgpu::ComputePass),
    ) -> Result<()> {
        let mut encoder = context.encoder();
        for (index, &launch) in (0..).zip(launches) {
            let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set: &self.stamps,
                beginning_of_pass_write_index: Some(2 * index),
                end_of_pass_write_index: Some(2 * index + 1),
            });
            record(
                launch,
                &mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }),
            );
        }
        let size = 16 * launches.len() as u64;
        let resolved = context.buffer("stamps", size, Usage::QUERY_RESOLVE | Usage::COPY_SRC)?;
        let staging = context.buffer("staged stamps", size, Usage::MAP_READ | Usage::COPY_DST)?;
        encoder.resolve_query_set(&self.stamps, 0..2 * launches.len() as u32, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &staging, 0, size);
        let stamps: Vec<[u64; 2]> =
            context.finish_fetch(context.start_fetch(encoder, &staging)?, bytemuck::pod_collect_to_vec)?;

        let tick = f64::from(context.queue.get_timestamp_period()) * 1e-9;
        for (launch, [start, end]) in launches.iter().zip(stamps) {
            self.seconds.resize(self.seconds.len().max(launch.0 + 1), 0.0);
            self.seconds[launch.0] += end.saturating_sub(start) as f64 * tick;
        }
        Ok(())
    }

    pub fn seconds(&self, launch: Launch) -> f64 {
        self.seconds.get(launch.0).copied().unwrap_or(0.0)
    }
}
