; RUN: opt -S -passes=simplifycfg %s | same-as %s

@table = global ptr blockaddress(@addressed_by_a_global, %target)

declare void @work(i32)

; Function Attrs: convergent
declare void @vote() #0

declare i1 @more()

; Function Attrs: nounwind
declare void @never_throws() #1

declare i32 @__C_specific_handler(...)

declare i32 @tail(i1)

;; The block's identity is in use.
define void @addressed_by_a_global() {
entry:
  br label %target

target:                                           ; preds = %entry
  ret void
}

;; None of these may run where the program did not run it.
define i32 @division(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %a, label %join

a:                                                ; preds = %entry
  %q = sdiv i32 %x, -1
  br label %join

join:                                             ; preds = %a, %entry
  %r = phi i32 [ %q, %a ], [ %y, %entry ]
  ret i32 %r
}

define i32 @load_from_anywhere(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %join

a:                                                ; preds = %entry
  %v = load i32, ptr %p, align 4
  br label %join

join:                                             ; preds = %a, %entry
  %r = phi i32 [ %v, %a ], [ 0, %entry ]
  ret i32 %r
}

;; The memory may be read-only.
define i32 @store_after_load(i1 %c, ptr %p) {
entry:
  %v = load i32, ptr %p, align 4
  br i1 %c, label %a, label %join

a:                                                ; preds = %entry
  store i32 1, ptr %p, align 4
  br label %join

join:                                             ; preds = %a, %entry
  ret i32 %v
}

;; The first store's value may no longer be there.
define void @store_after_another_write(i1 %c, ptr %p, ptr %q) {
entry:
  store i32 0, ptr %p, align 4
  store i32 2, ptr %q, align 4
  br i1 %c, label %a, label %join

a:                                                ; preds = %entry
  store i32 1, ptr %p, align 4
  br label %join

join:                                             ; preds = %a, %entry
  ret void
}

;; The load must see the first store.
define i32 @load_between_conditional_stores(i1 %c, i1 %d, ptr %p, ptr %q) {
entry:
  br i1 %c, label %a, label %middle

a:                                                ; preds = %entry
  store i32 1, ptr %p, align 4
  br label %middle

middle:                                           ; preds = %a, %entry
  %v = load i32, ptr %q, align 4
  br i1 %d, label %b, label %join

b:                                                ; preds = %middle
  store i32 2, ptr %p, align 4
  br label %join

join:                                             ; preds = %b, %middle
  ret i32 %v
}

;; The branch is cheaper than the select.
define i32 @predictable(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %join, !prof !0

a:                                                ; preds = %entry
  %v = add i32 %x, 1
  br label %join

join:                                             ; preds = %a, %entry
  %r = phi i32 [ %v, %a ], [ 0, %entry ]
  ret i32 %r
}

;; Which threads make a convergent call together must not change.
define void @convergent_arms(i1 %c) {
entry:
  br i1 %c, label %a, label %b

a:                                                ; preds = %entry
  call void @vote()
  br label %join

b:                                                ; preds = %entry
  call void @vote()
  br label %join

join:                                             ; preds = %b, %a
  ret void
}

define void @convergent_join(i1 %c, i1 %d) {
entry:
  br i1 %c, label %a, label %join

a:                                                ; preds = %entry
  call void @work(i32 0)
  br label %join

join:                                             ; preds = %a, %entry
  %go = phi i1 [ true, %a ], [ %d, %entry ]
  call void @vote()
  br i1 %go, label %yes, label %no

yes:                                              ; preds = %join
  call void @work(i32 1)
  br label %no

no:                                               ; preds = %yes, %join
  ret void
}

;; A way around the join would leave its value undefined.
define void @value_needed_past_the_join(i1 %c, i1 %d, i32 %x) {
entry:
  br i1 %c, label %a, label %join

a:                                                ; preds = %entry
  call void @work(i32 0)
  br label %join

join:                                             ; preds = %a, %entry
  %go = phi i1 [ true, %a ], [ %d, %entry ]
  %v = add i32 %x, 1
  br i1 %go, label %yes, label %no

yes:                                              ; preds = %join
  call void @work(i32 %v)
  br label %no

no:                                               ; preds = %yes, %join
  ret void
}

;; The phi tells the two branches apart.
define i32 @common_destination_with_phi(i1 %c, i32 %x) {
entry:
  br i1 %c, label %next, label %out

next:                                             ; preds = %entry
  %small = icmp ult i32 %x, 9
  br i1 %small, label %in, label %out

in:                                               ; preds = %next
  call void @work(i32 0)
  br label %out

out:                                              ; preds = %in, %next, %entry
  %r = phi i32 [ 1, %entry ], [ 2, %next ], [ 3, %in ]
  ret i32 %r
}

;; Poison cannot stand for undef.
define i32 @undef_beside_poison(i32 %k, i32 %x) {
entry:
  switch i32 %k, label %join [
    i32 1, label %a
    i32 5, label %b
  ]

a:                                                ; preds = %entry
  br label %join

b:                                                ; preds = %entry
  call void @work(i32 0)
  br label %join

join:                                             ; preds = %b, %a, %entry
  %r = phi i32 [ undef, %entry ], [ %x, %a ], [ 3, %b ]
  ret i32 %r
}

;; The loop keeps its one way in.
define void @preheader(i1 %c) {
entry:
  br i1 %c, label %a, label %before

a:                                                ; preds = %entry
  call void @work(i32 0)
  br label %before

before:                                           ; preds = %a, %entry
  br label %loop

loop:                                             ; preds = %loop, %before
  %more = call i1 @more()
  br i1 %more, label %loop, label %out

out:                                              ; preds = %loop
  ret void
}

;; Each of these is defined, or may not return.
; Function Attrs: null_pointer_is_valid
define void @null_is_valid() #2 {
  store i8 0, ptr null, align 1
  ret void
}

define void @volatile_store() {
  store volatile i8 0, ptr null, align 1
  unreachable
}

define i8 @call_before_null_load(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %join

a:                                                ; preds = %entry
  call void @work(i32 0)
  br label %join

join:                                             ; preds = %a, %entry
  %q = phi ptr [ null, %entry ], [ %p, %a ]
  call void @work(i32 1)
  %r = load i8, ptr %q, align 1
  ret i8 %r
}

;; The call must be followed by its own return.
define i32 @must_tail(i1 %c) {
entry:
  br i1 %c, label %a, label %b

a:                                                ; preds = %entry
  %r = musttail call i32 @tail(i1 %c)
  ret i32 %r

b:                                                ; preds = %entry
  ret i32 0
}

;; This personality also catches hardware faults.
define void @asynchronous() personality ptr @__C_specific_handler {
entry:
  invoke void @never_throws()
          to label %ok unwind label %pad

ok:                                               ; preds = %entry
  ret void

pad:                                              ; preds = %entry
  %p = cleanuppad within none []
  call void @work(i32 0) [ "funclet"(token %p) ]
  cleanupret from %p unwind to caller
}

define i32 @pointer_is_promised_only_in_the_arm(i1 %c, ptr align 8 dereferenceable(8) %outer) {
entry:
  br i1 %c, label %arm, label %join

arm:                                              ; preds = %entry
  %inner = load ptr, ptr %outer, align 8, !dereferenceable !1
  %read = load i32, ptr %inner, align 1
  br label %join

join:                                             ; preds = %arm, %entry
  %result = phi i32 [ 7, %entry ], [ %read, %arm ]
  ret i32 %result
}

attributes #0 = { convergent }
attributes #1 = { nounwind }
attributes #2 = { null_pointer_is_valid }

!0 = !{!"branch_weights", i32 1, i32 1000}
!1 = !{i64 4}
