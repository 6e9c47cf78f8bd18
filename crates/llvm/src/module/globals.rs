//! Functions, variables, aliases and ifuncs.

use std::sync::{Mutex, PoisonError};

use foldwright_ir::{
    Alignment, Attachments, AttributeList, Block, ConstantKind, GlobalId, Symbol, Type, Value,
};
use rustc_hash::FxHashMap;

use super::Module;

/// As in LangRef.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Linkage {
    #[default]
    External,
    AvailableExternally,
    LinkOnce,
    LinkOnceOdr,
    Weak,
    WeakOdr,
    Appending,
    Internal,
    Private,
    ExternWeak,
    Common,
}

impl Linkage {
    /// Whether no other module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether the linker may choose a definition that behaves otherwise.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::ExternWeak | Self::Common)
    }
}

/// As in LangRef.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

/// As in LangRef.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DllStorage {
    Import,
    Export,
}

/// The model of a `thread_local` global.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ThreadLocal {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

/// `local_unnamed_addr` or `unnamed_addr`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UnnamedAddress {
    Local,
    Global,
}

/// As in LangRef.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ComdatSelection {
    Any,
    ExactMatch,
    Largest,
    NoDeduplicate,
    SameSize,
}

/// A `$name = comdat ...` line.
#[derive(Clone, Debug)]
pub struct Comdat {
    pub name: Box<[u8]>,
    pub selection: ComdatSelection,
}

/// What only a function has.
#[derive(Clone, Debug)]
pub struct Function {
    pub has_body: bool,
    pub attributes: AttributeList,
    pub convention: u16,
    pub gc: Option<Symbol>,
    pub prefix: Option<Value>,
    pub prologue: Option<Value>,
    pub personality: Option<Value>,
    /// The block that each `blockaddress` label of this function means. A pass may have erased it.
    pub labelled_blocks: FxHashMap<Symbol, Block>,
}

impl Function {
    /// A declaration in C's calling convention.
    pub fn declaration(attributes: AttributeList) -> Self {
        Self {
            has_body: false,
            attributes,
            convention: 0,
            gc: None,
            prefix: None,
            prologue: None,
            personality: None,
            labelled_blocks: FxHashMap::default(),
        }
    }
}

/// What only a variable has.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub initializer: Option<Value>,
    pub is_constant: bool,
    pub externally_initialized: bool,
    pub code_model: Option<Symbol>,
    pub no_sanitize_address: bool,
    pub no_sanitize_hwaddress: bool,
    pub sanitize_memtag: bool,
    pub sanitize_address_dyninit: bool,
    /// Held in the function slot of the list.
    pub attributes: Option<AttributeList>,
}

/// The four kinds of global.
#[derive(Clone, Debug)]
pub enum GlobalKind {
    Function(Function),
    Variable(Variable),
    Alias { aliasee: Value },
    IFunc { resolver: Value },
}

/// Anything that the text names with `@`.
#[derive(Clone, Debug)]
pub struct Global {
    /// Empty if the global is numbered. Change it through [`Globals::rename`].
    pub name: Box<[u8]>,
    pub kind: GlobalKind,
    /// The type of what is at the address: for a function, its signature.
    pub value_type: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dll_storage: Option<DllStorage>,
    pub dso_local: bool,
    pub thread_local: Option<ThreadLocal>,
    pub unnamed_address: Option<UnnamedAddress>,
    pub alignment: Option<Alignment>,
    pub section: Option<Symbol>,
    pub partition: Option<Symbol>,
    /// An index into [`Module::comdats`].
    pub comdat: Option<u32>,
    /// Unlike an instruction's, these include `!dbg`, and may repeat a kind.
    pub attachments: Option<Attachments>,
}

impl Global {
    /// An external global in address space 0, with nothing else said of it.
    pub fn new(name: &[u8], value_type: Type, kind: GlobalKind) -> Self {
        Self {
            name: name.into(),
            kind,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: None,
            dso_local: false,
            thread_local: None,
            unnamed_address: None,
            alignment: None,
            section: None,
            partition: None,
            comdat: None,
            attachments: None,
        }
    }

    /// The function's own part, if this is one.
    #[inline]
    pub fn as_function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The variable's own part, if this is one.
    pub fn as_variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// Whether the global is defined elsewhere.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(function) => !function.has_body,
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
        }
    }

    /// Whether the linker may find no definition, and make the address null.
    pub fn may_be_missing(&self) -> bool {
        self.linkage == Linkage::ExternWeak
    }

    /// Whether the linkage or the visibility already says `dso_local`.
    pub fn is_implicitly_dso_local(&self) -> bool {
        self.linkage.is_local()
            || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }

    /// Whether this is a function with one of LLVM's reserved names, known to us or not.
    pub fn is_intrinsic(&self) -> bool {
        self.as_function().is_some() && self.name.starts_with(b"llvm.")
    }

    /// The contents of a constant variable, if run time is sure to see just those.
    pub fn constant_contents(&self) -> Option<Value> {
        let variable = self.as_variable()?;
        let is_fixed = variable.is_constant
            && !variable.externally_initialized
            && !self.linkage.is_interposable();
        variable.initializer.filter(|_| is_fixed)
    }
}

/// The globals of a module. An id stays valid when its global is removed.
#[derive(Default)]
pub struct Globals {
    settled: Vec<Global>,
    /// Declarations that function passes asked for; their ids follow the settled ones.
    requested: boxcar::Vec<Global>,
    requested_by_name: Mutex<FxHashMap<Box<[u8]>, GlobalId>>,
    by_name: FxHashMap<Box<[u8]>, GlobalId>,
    /// The globals that are in the module, in the order that each kind is printed.
    pub order: Vec<GlobalId>,
}

impl std::ops::Index<GlobalId> for Globals {
    type Output = Global;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        let index = id.index() as usize;
        self.settled.get(index).unwrap_or_else(|| &self.requested[index - self.settled.len()])
    }
}

impl std::ops::IndexMut<GlobalId> for Globals {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        self.settle_requests();
        &mut self.settled[id.index() as usize]
    }
}

impl Globals {
    /// One more than the highest index of an id.
    pub fn capacity(&self) -> usize {
        self.settled.len() + self.requested.count()
    }

    /// The globals that are in the module, in order.
    pub fn iter(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        self.order.iter().map(|&id| (id, &self[id]))
    }

    /// The global of this name. Requests that are not yet settled are not found, so the answer
    /// does not depend on what other threads have done.
    pub fn named(&self, name: &[u8]) -> Option<GlobalId> {
        self.by_name.get(name).copied()
    }

    /// Adds a last global, whose name no other has.
    pub fn push(&mut self, global: Global) -> GlobalId {
        self.settle_requests();
        let id = self.store(global);
        self.order.push(id);
        id
    }

    fn store(&mut self, global: Global) -> GlobalId {
        let id = GlobalId::new(self.settled.len() as u32);
        if !global.name.is_empty() {
            self.by_name.insert(global.name.clone(), id);
        }
        self.settled.push(global);
        id
    }

    /// Gives a global a name that no other has.
    pub fn rename(&mut self, id: GlobalId, name: &[u8]) {
        let old = std::mem::replace(&mut self[id].name, name.into());
        self.by_name.remove(&old);
        if !name.is_empty() {
            self.by_name.insert(name.into(), id);
        }
    }

    /// Takes out of the module the globals that `keep` refuses, which nothing may use.
    pub fn retain(&mut self, mut keep: impl FnMut(GlobalId) -> bool) {
        self.settle_requests();
        self.order.retain(|&id| {
            let is_kept = keep(id);
            if !is_kept {
                self.by_name.remove(&self.settled[id.index() as usize].name);
            }
            is_kept
        });
    }

    /// The global of this name, declared by `declare` if there is none. Threads race to declare,
    /// so the declaration must follow from the name alone.
    pub fn request(&self, name: &[u8], declare: impl FnOnce() -> Global) -> GlobalId {
        self.named(name).unwrap_or_else(|| {
            let mut by_name = self.requested_by_name.lock().unwrap_or_else(PoisonError::into_inner);
            *by_name.entry(name.into()).or_insert_with(|| {
                GlobalId::new((self.settled.len() + self.requested.push(declare())) as u32)
            })
        })
    }

    /// Puts the requested declarations last in the module, by name, whichever was asked for first.
    pub fn settle_requests(&mut self) {
        if self.requested.is_empty() {
            return;
        }
        self.requested_by_name = Mutex::default();
        let requested = std::mem::take(&mut self.requested);
        let mut ids: Vec<GlobalId> = requested.into_iter().map(|it| self.store(it)).collect();
        ids.sort_by(|&one, &other| self[one].name.cmp(&self[other].name));
        self.order.extend(ids);
    }
}

impl Module {
    /// The address of a global, as a constant.
    pub fn address_of(&self, id: GlobalId) -> Value {
        let ty = Type::pointer(self.globals[id].address_space);
        self.context.intern_constant(ty, ConstantKind::Global(id))
    }

    /// The global whose address `value` is.
    #[inline]
    pub fn global_at(&self, value: Value) -> Option<&Global> {
        self.context.as_global(value).map(|id| &self.globals[id])
    }
}
