//! Source locations, and messages that point at them.

use foldwright_ir::{Diagnostic, Location, Severity, Symbol};

use super::{Attr, AttrData, MlirContext};

/// Marks a [`Location`] that is an offset in the input. Most are, and interning each would be slow.
const IN_INPUT: u32 = 1 << 31;

/// A location that the text spells with `loc(...)`. Its parts are location attributes too.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum LocationData {
    Unknown,
    /// `"file":line:column to line:column`; a point ends where it starts.
    File {
        file: Symbol,
        start: (u32, u32),
        end: (u32, u32),
    },
    Name {
        name: Symbol,
        child: Attr,
    },
    CallSite {
        callee: Attr,
        caller: Attr,
    },
    Fused {
        metadata: Option<Attr>,
        parts: Box<[Attr]>,
    },
    /// An alias that the text defines further on. None is left once the text is read.
    Forward {
        alias: Symbol,
        offset: usize,
    },
}

/// What a [`Location`] stands for. An operation with no location is at `loc(unknown)`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    /// A byte offset in the input.
    Input(usize),
    /// A location attribute.
    Stated(Attr),
}

impl Place {
    /// An input must be shorter than this, so that its offsets fit in a location.
    pub const INPUT_LIMIT: usize = IN_INPUT as usize - 2;

    /// No one place in the input; that of a module which the text leaves out.
    pub const WHOLE_INPUT: Self = Self::Input(Self::INPUT_LIMIT);

    /// The place that a location stands for.
    #[inline]
    pub fn of(location: Location) -> Self {
        match location.index().checked_sub(IN_INPUT) {
            Some(offset) => Self::Input(offset as usize),
            None => Self::Stated(Attr::new(location.index())),
        }
    }

    /// The handle that the store keeps.
    #[inline]
    pub fn location(self) -> Option<Location> {
        Some(Location::new(match self {
            Self::Input(offset) => IN_INPUT + offset as u32,
            Self::Stated(attr) => attr.index(),
        }))
    }
}

impl MlirContext {
    /// `loc(unknown)`.
    pub fn unknown_location(&self) -> Attr {
        self.make_attr(AttrData::Location(LocationData::Unknown))
    }

    /// `file:line:column` for the first file that a location names.
    fn origin(&self, mut location: Attr) -> Option<String> {
        loop {
            let AttrData::Location(data) = self.attr_data(location) else { return None };
            location = match *data {
                LocationData::File { file, start: (line, column), .. } => {
                    return Some(format!("{}:{line}:{column}", self.text(file).escape_ascii()));
                }
                LocationData::Name { child: inner, .. }
                | LocationData::CallSite { callee: inner, .. } => inner,
                LocationData::Fused { ref parts, .. } => *parts.first()?,
                LocationData::Unknown | LocationData::Forward { .. } => return None,
            };
        }
    }

    /// The fusion of some locations. Unknown and repeated ones are dropped, and a fusion with the
    /// same metadata gives its parts.
    pub fn fused_location(&self, locations: &[Attr], metadata: Option<Attr>) -> Attr {
        let (mut parts, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        for location in locations {
            let added = match self.attr_data(*location) {
                AttrData::Location(LocationData::Unknown) => &[],
                AttrData::Location(LocationData::Fused { metadata: its, parts })
                    if *its == metadata =>
                {
                    &parts[..]
                }
                _ => std::slice::from_ref(location),
            };
            parts.extend(added.iter().copied().filter(|&part| seen.insert(part)));
        }
        if parts.is_empty() {
            parts.push(self.unknown_location());
        }
        match (&parts[..], metadata) {
            (&[only], None) => only,
            _ => self.make_attr(AttrData::Location(LocationData::Fused {
                metadata,
                parts: parts.into(),
            })),
        }
    }
}

/// An error or a warning about an operation.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Report {
    pub severity: Severity,
    pub location: Option<Location>,
    pub message: String,
    /// The way out.
    pub note: Option<String>,
}

impl Report {
    /// An error at a location.
    #[cold]
    pub fn error(location: Option<Location>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, location, message: message.into(), note: None }
    }

    /// A warning at a location.
    #[cold]
    pub fn warning(location: Option<Location>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(location, message) }
    }

    /// Adds the way out.
    pub fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// The report in terms that outlive the module.
    pub fn resolve(self, context: &MlirContext) -> Message {
        let (offset, origin) = match self.location.map(Place::of) {
            None | Some(Place::WHOLE_INPUT) => (None, None),
            Some(Place::Input(offset)) => (Some(offset), None),
            Some(Place::Stated(location)) => (None, context.origin(location)),
        };
        let Self { severity, message: cause, note, .. } = self;
        Message { diagnostic: Diagnostic { severity, offset, cause, note }, origin }
    }
}

/// An error or a warning that is ready to be shown.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Message {
    pub diagnostic: Diagnostic,
    /// `file:line:column`, if the operation states that it comes from another file.
    pub origin: Option<String>,
}

impl From<Diagnostic> for Message {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, origin: None }
    }
}

impl Message {
    /// The text for standard error, given the name and the text of the input.
    pub fn render(&self, file: &str, source: &[u8]) -> String {
        self.diagnostic.render(self.origin.as_deref().unwrap_or(file), source)
    }
}
