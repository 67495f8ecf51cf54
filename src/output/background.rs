//! Work for a run's results that goes on beside its steps, or beside other such work.

use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use crate::Result;
use crate::mesh::Mesh;

/// On fewer cells, the work takes too little time to matter.
const MIN_CELLS: usize = 100_000;

/// It waits for the work when it is dropped, so no file is left half written. The default has none.
#[derive(Default)]
pub struct Background<T> {
    thread: Option<JoinHandle<Result<T>>>,
    done: T,
}

impl<T: Default + Send + 'static> Background<T> {
    /// It does the work at once unless the mesh is large and on one rank. Several ranks must work together.
    pub fn start<Work: FnOnce() -> Result<T> + Send + 'static>(mesh: &Mesh, work: Work) -> Result<Self> {
        let (sender, receiver) = mpsc::channel::<Work>();
        let is_worth_it = mesh.cells() >= MIN_CELLS && !mesh.ranks().has_peers();
        // A new thread would use rayon's global pool, whose threads a forked process lacks.
        let pool = || rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build().ok();
        let thread = is_worth_it.then(pool).flatten().and_then(move |pool| {
            let serve = move || receiver.recv().map_or_else(|_| Ok(T::default()), |work| pool.install(work));
            thread::Builder::new().spawn(serve).ok()
        });
        // With no thread to take it, the work comes back.
        let done = sender.send(work).map_or_else(|mpsc::SendError(work)| work(), |()| Ok(T::default()))?;
        Ok(Self { thread, done })
    }

    pub fn is_running(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }

    /// Waits for the outcome, which it gives only once.
    pub fn finish(&mut self) -> Result<T> {
        match self.thread.take() {
            Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => Ok(std::mem::take(&mut self.done)),
        }
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.thread.take().into_iter().for_each(|thread| _ = thread.join());
    }
}
