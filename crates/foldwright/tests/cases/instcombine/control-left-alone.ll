; RUN: opt -S -passes=instcombine %s | same-as %s

declare i1 @more()

; Function Attrs: convergent nounwind willreturn memory(none)
declare i32 @vote() #0

;; One load would see the store.
define i32 @load_before_store(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %a, label %b

a:                                                ; preds = %entry
  %one = load i32, ptr %p, align 4
  store i8 0, ptr %q, align 1
  br label %join

b:                                                ; preds = %entry
  %two = load i32, ptr %q, align 4
  br label %join

join:                                             ; preds = %b, %a
  %r = phi i32 [ %one, %a ], [ %two, %b ]
  ret i32 %r
}

;; Two phis would replace one.
define i32 @both_operands_differ(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %a, label %b

a:                                                ; preds = %entry
  %one = mul i32 %x, 7
  br label %join

b:                                                ; preds = %entry
  %two = mul i32 %y, 11
  br label %join

join:                                             ; preds = %b, %a
  %r = phi i32 [ %one, %a ], [ %two, %b ]
  ret i32 %r
}

;; The division would run before a call that may not return.
define i32 @division_by_phi(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %join

a:                                                ; preds = %entry
  br label %join

join:                                             ; preds = %a, %entry
  %p = phi i32 [ 5, %entry ], [ %x, %a ]
  %more = call i1 @more()
  %r = udiv i32 100, %p
  ret i32 %r
}

;; The product would move into the loop.
define i32 @phi_of_a_back_edge(ptr %p) {
entry:
  br label %loop

loop:                                             ; preds = %latch, %entry
  %last = phi i32 [ 1, %entry ], [ %v, %latch ]
  %r = mul i32 %last, 7
  store i32 %r, ptr %p, align 4
  %more = call i1 @more()
  br i1 %more, label %latch, label %out

latch:                                            ; preds = %loop
  %v = load i32, ptr %p, align 4
  br label %loop

out:                                              ; preds = %loop
  ret i32 0
}

;; The default is also taken on other values.
define i8 @phi_of_default(i8 %k) {
entry:
  switch i8 %k, label %a [
    i8 1, label %a
    i8 -2, label %join
  ]

a:                                                ; preds = %entry, %entry
  br label %join

join:                                             ; preds = %a, %entry
  %r = phi i8 [ 1, %a ], [ -2, %entry ]
  ret i8 %r
}

;; One way into the join is open to both sides of the branch.
define i32 @select_after_crossing(i1 %c, i1 %d, i32 %x, i32 %y) {
entry:
  br i1 %c, label %a, label %b

a:                                                ; preds = %entry
  br i1 %d, label %b, label %join

b:                                                ; preds = %a, %entry
  br label %join

join:                                             ; preds = %b, %a
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

;; The order of the operands matters, and so does more than whether they are zero.
define i32 @subtracted_phis(i1 %c, i32 %x, i32 %y) {
entry:
  %set = or i32 %x, 4
  br i1 %c, label %a, label %join

a:                                                ; preds = %entry
  br label %join

join:                                             ; preds = %a, %entry
  %p = phi i32 [ %set, %entry ], [ %y, %a ]
  %q = phi i32 [ %y, %entry ], [ %set, %a ]
  %r = sub i32 %p, %q
  ret i32 %r
}

;; None of these can wait for the branch.
define i32 @not_sunk(i1 %c, ptr %p, ptr %q) {
entry:
  %v = load i32, ptr %p, align 4
  store i8 0, ptr %q, align 1
  %votes = call i32 @vote()
  br i1 %c, label %a, label %b

a:                                                ; preds = %entry
  %r = add i32 %v, %votes
  ret i32 %r

b:                                                ; preds = %entry
  ret i32 0
}

define void @not_sunk_into_loop(i32 %x, ptr %p) {
entry:
  %v = mul i32 %x, 7
  br label %loop

loop:                                             ; preds = %loop, %entry
  store i32 %v, ptr %p, align 4
  %more = call i1 @more()
  br i1 %more, label %loop, label %out

out:                                              ; preds = %loop
  ret void
}

;; Cut to eight bits, the cases would collide.
define i1 @case_too_wide(i8 %x) {
entry:
  %wide = zext i8 %x to i16
  switch i16 %wide, label %a [
    i16 0, label %b
    i16 -256, label %b
  ]

a:                                                ; preds = %entry
  ret i1 false

b:                                                ; preds = %entry, %entry
  ret i1 true
}

attributes #0 = { convergent nounwind willreturn memory(none) }
