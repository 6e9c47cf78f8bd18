//! Writes the result, so that a file is either replaced whole or left as it was.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, IoSlice, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::Failure;

/// As many symbolic links as Linux follows in one path.
const MOST_LINKS: usize = 40;

type Sink<'a> = &'a mut (dyn Write + Send);

/// Writes a text to standard output.
pub(super) fn print(text: &str) -> Result<(), Failure> {
    write(None, &[text])
}

/// The path, unless it means standard output.
fn file_of(path: Option<&Path>) -> Option<&Path> {
    path.filter(|&path| path != "-" && path != "/dev/stdout")
}

/// Fails if bitcode for `path` would go to a terminal.
pub(super) fn refuse_terminal(path: Option<&Path>, way_out: &str) -> Result<(), Failure> {
    match file_of(path).is_none() && io::stdout().is_terminal() {
        true => Err(Failure::error(format!("bitcode is not written to a terminal; {way_out}"))),
        false => Ok(()),
    }
}

/// Writes the chunks, in order, to the file at `path`, or with none or `-`, to standard output.
pub(super) fn write(path: Option<&Path>, chunks: &[impl AsRef<[u8]>]) -> Result<(), Failure> {
    write_with(path, |sink| write_chunks(sink, chunks))
}

/// Like [`write()`], for a text that `produce` writes as it makes it.
pub(super) fn write_with(
    path: Option<&Path>,
    produce: impl Fn(Sink<'_>) -> io::Result<()>,
) -> Result<(), Failure> {
    let path = file_of(path);
    let written = match path {
        Some(path) => write_file(path, produce),
        None => produce(&mut io::stdout()).and_then(|()| io::stdout().flush()),
    };
    written.map_err(|cause| match (cause.kind(), path) {
        // The reader has seen all that it wants.
        (ErrorKind::BrokenPipe, _) => Failure::rendered(String::new()),
        (_, Some(path)) => Failure::error(format!("cannot write {}: {cause}", path.display())),
        (_, None) => Failure::error(format!("cannot write to standard output: {cause}")),
    })
}

fn write_chunks(mut sink: impl Write, chunks: &[impl AsRef<[u8]>]) -> io::Result<()> {
    let filled = chunks.iter().map(AsRef::as_ref).filter(|chunk| !chunk.is_empty());
    let mut slices: Vec<IoSlice<'_>> = filled.map(IoSlice::new).collect();
    let mut left = slices.as_mut_slice();
    while !left.is_empty() {
        match sink.write_vectored(left) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(count) => IoSlice::advance_slices(&mut left, count),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn write_file(path: &Path, produce: impl Fn(Sink<'_>) -> io::Result<()>) -> io::Result<()> {
    let write_in_place = || produce(&mut File::create(path)?);
    let old = fs::metadata(path).ok();
    let is_replaceable = old.as_ref().is_none_or(Metadata::is_file);
    let Some(target) = follow_links(path).filter(|_| is_replaceable) else {
        return write_in_place();
    };
    if old.is_some() {
        // Renaming would replace even a file that may not be written.
        File::options().write(true).open(&target)?;
    }
    let directory = target.parent().unwrap_or(&target);
    let create = |draft: &Path| File::create_new(draft);
    let draft = match tempfile::Builder::new().prefix(".foldwright").make_in(directory, create) {
        // The file may be writable though its directory is not.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => return write_in_place(),
        draft => draft?,
    };
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    produce(&mut draft.as_file())?;
    draft.persist(&target).map(drop).map_err(|failed| failed.error)
}

/// The name that `path` finally stands for, which need not exist. There is none for a path such as
/// `/dev/fd/3`, which stands for a file that is already open.
fn follow_links(path: &Path) -> Option<PathBuf> {
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MOST_LINKS {
        let directory = path.parent()?.canonicalize().ok()?;
        if directory.starts_with("/proc") || directory == Path::new("/dev/fd") {
            return None;
        }
        match fs::read_link(&path) {
            Ok(next) => path = directory.join(next),
            Err(_) => return Some(path),
        }
    }
    None
}
