//! Finds the files under the paths, and reads them on every core.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use cachecurve::logs::{Columns, FileError, Log, Source};
use indicatif::ProgressBar;
use walkdir::WalkDir;

use crate::Refusal;

/// Less than this is read before a progress bar could be seen.
const SLOW_BYTES: u64 = 300 << 20;
const STANDARD_INPUT: &str = "-";

#[derive(Default)]
pub struct Files(Vec<(PathBuf, u64)>);

impl Files {
    pub fn under(paths: &[PathBuf]) -> Result<Self, Refusal> {
        let (mut files, mut seen) = (Vec::new(), foldhash::HashSet::default());
        for path in paths {
            if path.as_os_str() == STANDARD_INPUT {
                files.push((path.clone(), 0));
                continue;
            }
            let refusal = |error: &dyn ToString| vec![format!("{}: {}", path.display(), error.to_string())];
            let root = path.canonicalize().unwrap_or(path.clone());
            let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
            for entry in walk.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git") {
                let entry = match entry {
                    Ok(entry) => entry,
                    Err(error) if error.depth() == 0 => {
                        return Err(refusal(
                            &error.io_error().map_or(error.to_string(), io::Error::to_string),
                        ));
                    }
                    Err(error) if error.loop_ancestor().is_some() => continue,
                    // Opening it will fail, and so put it in the report.
                    Err(error) => {
                        files.extend(error.path().map(|path| (path.into(), 0)));
                        continue;
                    }
                };
                // A pipe is read only if it is named. A file that is named twice is read once.
                let is_wanted =
                    entry.file_type().is_file() || (entry.depth() == 0 && !entry.file_type().is_dir());
                if is_wanted
                    && seen.insert(root.join(entry.path().strip_prefix(path).unwrap_or(Path::new(""))))
                {
                    files.push((entry.path().into(), entry.metadata().map_or(0, |about| about.len())));
                }
            }
        }
        Ok(Self(files))
    }

    pub fn open(&self, number: usize) -> io::Result<File> {
        File::open(&self.0.get(number).ok_or(io::ErrorKind::NotFound)?.0)
    }

    fn read_one(&self, number: usize, columns: &Columns, progress: &ProgressBar, log: &mut Log) {
        let path = &self.0[number].0;
        if path.as_os_str() == STANDARD_INPUT {
            return log.read(number as u32, STANDARD_INPUT, &mut io::stdin().lock(), columns);
        }
        let name = path.to_string_lossy();
        match self.open(number) {
            Ok(file) => log.read(number as u32, &name, &mut progress.wrap_read(file), columns),
            Err(error) => {
                let error = Some(FileError::Unreadable(error.to_string()));
                log.sources.push(Source {
                    number: number as u32,
                    path: name.into(),
                    error,
                    ..Source::default()
                });
            }
        }
    }

    pub fn read(&self, columns: &Columns) -> Log {
        let bytes = self.0.iter().map(|file| file.1).sum();
        let (progress, next) = (
            if bytes > SLOW_BYTES { ProgressBar::new(bytes) } else { ProgressBar::hidden() },
            AtomicUsize::new(0),
        );
        let work = || {
            let mut log = Log::default();
            while let Some(number) =
                Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&number| number < self.0.len())
            {
                self.read_one(number, columns, &progress, &mut log);
            }
            log
        };
        let helpers =
            thread::available_parallelism().map_or(1, usize::from).min(self.0.len()).saturating_sub(1);
        let log = thread::scope(|scope| {
            let others: Vec<_> = (0..helpers).map(|_| scope.spawn(work)).collect();
            let mut log = work();
            for other in others {
                log.merge(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            log
        });
        progress.finish_and_clear();
        log.finished()
    }
}
