//! Holds what `Order` concludes to every triple of narrow integers.

use foldwright_num::{Int, IntPredicate, Order};

use crate::{all_ints, pairs};

/// Fails if `order` settles a comparison of the two numbers wrongly, or rules the two out.
fn assert_admits(order: Order, left: &Int, right: &Int) {
    assert_eq!(order & Order::between(left, right), Order::between(left, right));
    for asked in IntPredicate::ALL {
        assert_ne!(order.decide(asked), Some(!asked.holds(left, right)), "{order:?} {asked:?}");
    }
}

fn holding(left: &Int, right: &Int) -> impl Iterator<Item = Order> {
    IntPredicate::ALL.into_iter().filter(|it| it.holds(left, right)).map(Order::of)
}

#[test]
fn orders_chain_and_reverse() {
    let numbers: Vec<Int> = all_ints(3).collect();
    for (first, second) in pairs(&numbers, &numbers) {
        for order in holding(first, second) {
            assert_admits(order.reversed(), second, first);
            if first.is_negative() == second.is_negative() {
                assert_admits(order.with_same_sign(), first, second);
            }
            for third in &numbers {
                holding(second, third)
                    .for_each(|next| assert_admits(order.then(next), first, third));
            }
        }
    }
}

#[test]
fn a_strict_step_makes_a_chain_strict() {
    use IntPredicate::{Ne, Slt, Ule, Ult};
    let chain = Order::of(Ule).then(Order::of(Ult));
    assert_eq!([Ult, Ne, Slt].map(|it| chain.decide(it)), [Some(true), Some(true), None]);
}
