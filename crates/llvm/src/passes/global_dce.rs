//! `globaldce`: removes the globals that nothing uses and that no other module can ask for.

use foldwright_ir::{GlobalId, MetadataId, Value};
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use rustc_hash::FxHashMap;

use crate::module::{Global, Linkage, Metadata, Module};

pub(super) fn run(module: &mut Module) {
    remove_unused(module, |_| true);
}

fn may_be_dropped(global: &Global) -> bool {
    use Linkage::{AvailableExternally, Internal, LinkOnce, LinkOnceOdr, Private};
    global.is_declaration()
        || matches!(
            global.linkage,
            AvailableExternally | Internal | LinkOnce | LinkOnceOdr | Private
        )
}

/// The constants that metadata holds. What they mention stays, so that the metadata stays valid.
fn constants_in_metadata(module: &Module) -> impl Iterator<Item = Value> {
    let ids = (0..module.metadata.capacity() as u32).map(MetadataId::new);
    ids.filter(|&id| module.metadata.is_defined(id)).filter_map(|id| {
        match module.metadata.get(id) {
            Metadata::Constant(value) => Some(*value),
            _ => None,
        }
    })
}

/// Removes those unused globals that `is_candidate` accepts. A comdat goes whole or not at all.
pub(super) fn remove_unused(module: &mut Module, is_candidate: impl Fn(GlobalId) -> bool) {
    let mut members: FxHashMap<u32, Vec<GlobalId>> = FxHashMap::default();
    let mut reached = module.globals_in(constants_in_metadata(module));
    for (id, global) in module.globals.iter() {
        global.comdat.into_iter().for_each(|comdat| members.entry(comdat).or_default().push(id));
        reached.extend((!may_be_dropped(global) || !is_candidate(id)).then_some(id));
    }
    let mut is_live = vec![false; module.globals.capacity()];
    while !reached.is_empty() {
        reached.retain(|id| !std::mem::replace(&mut is_live[id.index() as usize], true));
        let comdats = reached.iter().filter_map(|&id| members.remove(&module.globals[id].comdat?));
        let mut next: Vec<GlobalId> = comdats.flatten().collect();
        next.extend(
            reached
                .par_iter()
                .flat_map_iter(|&id| module.globals_mentioned_by(id))
                .collect::<Vec<_>>(),
        );
        reached = next;
    }
    let is_kept = |id: GlobalId| is_live[id.index() as usize];
    module.globals.retain(is_kept);
    module.bodies.iter_mut().zip(&is_live).filter(|it| !it.1).for_each(|(body, _)| *body = None);
    forget_in_records(module, is_kept);
}

/// A debug record is no use, so one that names a removed global comes to say that it is gone.
fn forget_in_records(module: &mut Module, is_kept: impl Fn(GlobalId) -> bool) {
    let mut bodies = std::mem::take(&mut module.bodies);
    for body in bodies.iter_mut().flatten().filter(|body| body.has_records()) {
        let is_lost = |value: Value| {
            value.is_constant() && !module.globals_in([value]).into_iter().all(&is_kept)
        };
        let records = body.root_ops().flat_map(|op| body.records_before(op));
        let stale = records.filter(|it| {
            it.1.values
                .iter()
                .chain(it.1.assignment.as_ref().map(|it| &it.address))
                .any(|&it| is_lost(it))
        });
        for (record, mut contents) in stale.map(|it| (it.0, it.1.clone())).collect::<Vec<_>>() {
            let address = contents.assignment.as_mut().map(|it| &mut it.address);
            for value in contents.values.iter_mut().chain(address).filter(|it| is_lost(**it)) {
                *value = module.context.poison(body.ty(*value));
            }
            body.set_record(record, contents);
        }
    }
    module.bodies = bodies;
}
