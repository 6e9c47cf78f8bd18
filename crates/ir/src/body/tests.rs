//! Random edits, checked against plain vectors.

use super::*;
use crate::MetadataId;

fn body_with_block() -> (Body, Block) {
    let mut body = Body::new(Arc::default());
    let block = body.create_block();
    body.place_block(block, Region::ROOT, None);
    (body, block)
}

fn add_op(body: &mut Body, position: Position) -> Op {
    let op = body.create(NewOp::new(Opcode::Call, &[]), &[Type::I32]);
    body.place(op, position);
    op
}

#[test]
fn order_survives_crowded_insertions() {
    let (mut body, block) = body_with_block();
    let mut random = fastrand::Rng::with_seed(2);
    let mut model = vec![add_op(&mut body, Position::End(block))];
    for _ in 0..5000 {
        let index = random.usize(..model.len().min(3));
        model.insert(index, add_op(&mut body, Position::Before(model[index])));
    }
    assert_eq!(body.block_ops(block).collect::<Vec<_>>(), model);
    assert!(model.windows(2).all(|pair| body.comes_before(pair[0], pair[1])));
}

#[test]
fn use_lists_follow_every_edit() {
    let (mut body, block) = body_with_block();
    let mut random = fastrand::Rng::with_seed(3);
    let ops: Vec<Op> = (0..6).map(|_| add_op(&mut body, Position::End(block))).collect();
    let values: Vec<Value> = ops.iter().map(|&op| body.result(op)).collect();
    let mut model = vec![Vec::new(); ops.len()];
    for _ in 0..5000 {
        let user = random.usize(..ops.len());
        let (value, other) = (values[random.usize(..6)], values[random.usize(..6)]);
        match random.u8(..8) {
            0 => {
                let count = random.usize(..4);
                body.truncate_operands(ops[user], count);
                model[user].truncate(count);
            }
            1 => {
                body.replace_all_uses(value, other);
                model.iter_mut().flatten().filter(|it| **it == value).for_each(|it| *it = other);
            }
            2 => {
                model[user] = vec![value; random.usize(..5)];
                body.set_operands(ops[user], &model[user]);
            }
            _ => {
                body.push_operand(ops[user], value);
                model[user].push(value);
            }
        }
        assert!(ops.iter().zip(&model).all(|(&op, operands)| body.operands(op) == operands));
        let expected = model.iter().flatten().filter(|&&it| it == value).count();
        assert_eq!((body.use_count(value), body.uses(value).count()), (expected, expected));
        assert!(body.uses(value).all(|each| body.operand(each.user, each.index) == value));
    }
}

#[test]
fn an_edit_that_changes_nothing_is_not_counted() {
    let (mut body, block) = body_with_block();
    let op = add_op(&mut body, Position::End(block));
    body.push_operand(op, Value::TRUE);
    let edits = body.edits();
    body.set_operand(op, 0, Value::TRUE);
    body.set_flags(op, Flags::empty());
    body.place(op, Position::End(block));
    body.replace_all_uses(body.result(op), body.result(op));
    assert_eq!(body.edits(), edits);
}

#[test]
fn a_record_outlives_its_value_and_its_keeper() {
    let (mut body, block) = body_with_block();
    let [source, keeper] = [(); 2].map(|()| add_op(&mut body, Position::End(block)));
    let node = MetadataId::new(0);
    let contents = DebugRecord {
        kind: RecordKind::Value,
        values: [body.result(source)].into_iter().collect(),
        is_list: false,
        variable: node,
        expression: Some(node),
        assignment: None,
        location: node,
    };
    body.add_record(keeper, contents);
    assert!(body.is_unused(source));
    body.erase(keeper);
    body.erase(source);
    let last = add_op(&mut body, Position::End(block));
    let values: Vec<Value> = body.records_before(last).map(|(_, it)| it.values[0]).collect();
    assert_eq!(values, [body.context().poison(Type::I32)]);
}

#[test]
fn deep_regions_are_walked_and_erased_without_recursion() {
    let (mut body, mut block) = body_with_block();
    for _ in 0..200_000 {
        let op = add_op(&mut body, Position::End(block));
        let region = body.push_region(op);
        block = body.create_block();
        body.place_block(block, region, None);
    }
    assert_eq!(body.walk(Region::ROOT).count(), 200_000);
    body.erase(body.terminator(body.entry()));
    assert_eq!(body.walk(Region::ROOT).count(), 0);
}
