//! A module of either IR.

mod detect;
pub(crate) mod llvm;
pub(crate) mod mlir;

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use foldwright_llvm::module::Module as LlvmModule;
use foldwright_mlir::model::Module as MlirModule;

use crate::source::Source;
use crate::view::View;
use crate::{Error, Function, Options, Report, TripCount};

/// Is shown a module after each pass, with the pass's name.
pub(crate) type Onlooker<'a> = Option<&'a mut dyn FnMut(&str, View<'_>)>;

/// One of the two IRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// LLVM IR.
    Llvm,
    /// MLIR.
    Mlir,
}

pub(crate) enum Contents {
    Llvm(Box<LlvmModule>),
    Mlir(Box<MlirModule>),
}

/// A program in LLVM IR or in MLIR.
pub struct Module {
    pub(crate) contents: Contents,
    /// The name for messages, and for MLIR also the text, which its locations point into.
    source: Source,
    warnings: Vec<String>,
    /// Tells its handles from those of other modules.
    pub(crate) identity: u64,
    /// Whether it has been edited by hand since it was last verified.
    pub(crate) is_unverified: bool,
}

impl Module {
    /// Reads and verifies LLVM IR, as text or bitcode, or MLIR, whichever it is.
    pub fn read(input: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::of(Source::new("<input>", input.as_ref()), None)
    }

    /// The same, for an input that is known to be in one language.
    pub fn read_as(language: Language, input: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::of(Source::new("<input>", input.as_ref()), Some(language))
    }

    /// Reads and verifies a file. Errors name it.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::of(Source::read_file(path.as_ref())?, None)
    }

    pub(crate) fn of(mut source: Source, language: Option<Language>) -> Result<Self, Error> {
        let (contents, warnings) = match language.unwrap_or_else(|| detect::language_of(&source)) {
            Language::Llvm => {
                let (module, warnings) = llvm::read(&source, llvm::VERIFIED)?;
                source.bytes = Vec::new();
                (Contents::Llvm(Box::new(module)), warnings)
            }
            Language::Mlir => (Contents::Mlir(Box::new(mlir::read(&source)?)), Vec::new()),
        };
        Ok(Self::new(contents, source, warnings))
    }

    fn new(contents: Contents, source: Source, warnings: Vec<String>) -> Self {
        static MODULES: AtomicU64 = AtomicU64::new(0);
        let identity = MODULES.fetch_add(1, Ordering::Relaxed);
        Self { contents, source, warnings, identity, is_unverified: false }
    }

    pub(crate) fn view(&self) -> View<'_> {
        match &self.contents {
            Contents::Llvm(module) => View::Llvm(module),
            Contents::Mlir(module) => View::Mlir(module),
        }
    }

    /// Which IR it is in.
    pub fn language(&self) -> Language {
        self.view().language()
    }

    /// What the reader had to say, such as that it dropped invalid debug information.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Checks that the module is valid. Only an edit by hand can make it otherwise.
    pub fn verify(&self) -> Result<(), Error> {
        match &self.contents {
            Contents::Llvm(module) => foldwright_llvm::verify::verify(module).map_err(Error::new),
            Contents::Mlir(module) => mlir::verify(module, &self.source),
        }
    }

    fn verify_edits(&self) -> Result<(), Error> {
        if self.is_unverified { self.verify() } else { Ok(()) }
    }

    /// Runs the passes that `foldwright simplify` does.
    pub fn simplify(&mut self, options: &Options) -> Result<Report, Error> {
        self.run(self.language().default_pipeline(), options)
    }

    /// Runs a pipeline, as `opt -passes=` or `mlir-opt --pass-pipeline=` takes it. For MLIR the
    /// outer `builtin.module(...)` may be left out.
    ///
    /// ```
    /// use foldwright::{Module, Options};
    ///
    /// let mut module = Module::read("define i8 @f(i8 %x) { %y = mul i8 %x, 8  ret i8 %y }")?;
    /// let report = module.run("instcombine", &Options::default().explain())?;
    /// assert_eq!(report.rewrites[0].rules[0].0, "mul_by_power_of_two");
    /// assert_eq!(report.rewrites[0].after, ["%y = shl i8 %x, 3"]);
    /// # Ok::<(), foldwright::Error>(())
    /// ```
    pub fn run(&mut self, pipeline: &str, options: &Options) -> Result<Report, Error> {
        self.run_watched(pipeline, options, None)
    }

    pub(crate) fn run_watched(
        &mut self,
        pipeline: &str,
        options: &Options,
        onlooker: Onlooker<'_>,
    ) -> Result<Report, Error> {
        self.verify_edits()?;
        self.is_unverified = false;
        match &mut self.contents {
            Contents::Llvm(module) => {
                let settings =
                    foldwright_llvm::passes::Settings { verify_output: true, ..Default::default() };
                llvm::run(
                    module,
                    &self.source,
                    &pipeline.parse().map_err(Error::new)?,
                    settings,
                    options,
                    onlooker,
                )
            }
            Contents::Mlir(module) => mlir::run(module, &self.source, pipeline, options, onlooker),
        }
    }

    /// Lowers MLIR to its `llvm` dialect, as far as our conversions go.
    pub fn lower(&mut self, options: &Options) -> Result<Report, Error> {
        self.lower_watched(options, None)
    }

    pub(crate) fn lower_watched(
        &mut self,
        options: &Options,
        onlooker: Onlooker<'_>,
    ) -> Result<Report, Error> {
        match self.language() {
            Language::Mlir => self.run_watched(mlir::LOWERING, options, onlooker),
            Language::Llvm => Err(Error::new("only MLIR can be lowered")),
        }
    }

    /// The LLVM IR of a module in MLIR's `llvm` dialect. A `triple` replaces the module's own
    /// target, and gives the data layout unless the module states one.
    ///
    /// ```
    /// use foldwright::{Module, Options};
    ///
    /// let mut module = Module::read("func.func @same(%x: index) -> index { return %x : index }")?;
    /// module.lower(&Options::default())?;
    /// assert!(module.translate(None)?.to_text()?.contains("define i64 @same(i64 %0)"));
    /// # Ok::<(), foldwright::Error>(())
    /// ```
    pub fn translate(&self, triple: Option<&str>) -> Result<Self, Error> {
        self.verify_edits()?;
        let Contents::Mlir(module) = &self.contents else {
            return Err(Error::new("only MLIR can be translated"));
        };
        let (translated, warnings) = mlir::translate(module, &self.source, triple)?;
        Ok(Self::new(
            Contents::Llvm(Box::new(translated)),
            Source::new(&self.source.name, &[]),
            warnings,
        ))
    }

    /// The text of the module. Bytes of an MLIR string that are not UTF-8 are escaped in it.
    pub fn to_text(&self) -> Result<String, Error> {
        let bytes = self.text_pieces()?.concat();
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned()))
    }

    pub(crate) fn text_pieces(&self) -> Result<Vec<Vec<u8>>, Error> {
        self.verify_edits()?;
        Ok(match &self.contents {
            Contents::Llvm(module) => foldwright_llvm::text::print(module),
            Contents::Mlir(module) => {
                foldwright_mlir::text::print_module(module, Default::default())
            }
        })
    }

    /// The bitcode of a module of LLVM IR.
    pub fn to_bitcode(&self) -> Result<Vec<u8>, Error> {
        self.verify_edits()?;
        match &self.contents {
            Contents::Llvm(module) => Ok(foldwright_llvm::bitcode::write(module)),
            Contents::Mlir(_) => Err(Error::new("MLIR has no bitcode; lower it to LLVM IR first")),
        }
    }

    /// The names of the functions that have a body, in order.
    pub fn function_names(&self) -> Vec<String> {
        match &self.contents {
            Contents::Llvm(module) => {
                let defined = module.globals.iter().filter(|it| module.body(it.0).is_some());
                defined.map(|it| String::from_utf8_lossy(&it.1.name).into_owned()).collect()
            }
            Contents::Mlir(module) => {
                crate::view::mlir_functions(module).into_iter().map(|it| it.0).collect()
            }
        }
    }

    /// The function with this name and a body, to walk or to edit.
    pub fn function(&mut self, name: &str) -> Result<Function<'_>, Error> {
        Function::named(self, name)
            .ok_or_else(|| Error::new(format!("no function @{name} is defined")))
    }

    /// The count of each loop of each function.
    ///
    /// ```
    /// let module = foldwright::Module::read("define void @f() {
    /// entry:
    ///   br label %loop
    /// loop:
    ///   %i = phi i32 [0, %entry], [%next, %loop]
    ///   %next = add i32 %i, 3
    ///   %more = icmp ult i32 %next, 30
    ///   br i1 %more, label %loop, label %done
    /// done:
    ///   ret void
    /// }")?;
    /// assert_eq!(module.trip_counts()?[0].exact, Some(10));
    /// # Ok::<(), foldwright::Error>(())
    /// ```
    pub fn trip_counts(&self) -> Result<Vec<TripCount>, Error> {
        self.verify_edits().map(|()| self.view().trip_counts())
    }
}

impl Language {
    /// The pipeline of [`Module::simplify`]. A later release may run other passes.
    pub fn default_pipeline(self) -> &'static str {
        match self {
            Self::Llvm => llvm::DEFAULT_PIPELINE,
            Self::Mlir => mlir::DEFAULT_PIPELINE,
        }
    }
}
