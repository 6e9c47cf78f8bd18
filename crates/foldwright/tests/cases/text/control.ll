; RUN: opt -S %s | same-as %s
;; Terminators, calls and exception handling.

declare i32 @personality(...)

declare void @callee()

define i8 @branches(i8 %a, i1 %c) {
  switch i8 %a, label %loop [
    i8 1, label %1
    i8 2, label %1
  ]

loop:                                             ; preds = %loop, %0
  %i = phi i8 [ 0, %0 ], [ %next, %loop ]
  %next = add i8 %i, 1
  br i1 %c, label %loop, label %a_label_so_long_that_it_reaches_past_the_comment_column

a_label_so_long_that_it_reaches_past_the_comment_column: ; preds = %loop
  callbr void asm sideeffect "", "!i"()
          to label %1 [label %"no way in"]

1:                                                ; preds = %a_label_so_long_that_it_reaches_past_the_comment_column, %0, %0
  ret i8 %a

"no way in":                                      ; preds = %a_label_so_long_that_it_reaches_past_the_comment_column
  unreachable

dead:                                             ; No predecessors!
  br label %dead2

dead2:                                            ; preds = %dead
  unreachable
}

define void @calls(ptr %pointer, ...) {
  %1 = tail call nnan coldcc noundef float %pointer(i8 zeroext 1) [ "tag"(i8 1, ptr %pointer), "empty"() ]
  %2 = notail call i32 (...) @personality(float %1)
  %3 = call i32 asm alignstack inteldialect unwind "mov $0, 1", "=r"()
  musttail call void (ptr, ...) @calls(ptr %pointer, ...)
  ret void
}

define void @landing() personality ptr @personality {
  invoke void @callee()
          to label %done unwind label %pad

pad:                                              ; preds = %0
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [1 x ptr] [ptr @callee]
  resume { ptr, i32 } %caught

done:                                             ; preds = %0
  ret void
}

define void @funclets() personality ptr @personality {
  invoke void @callee()
          to label %done unwind label %dispatch

dispatch:                                         ; preds = %0
  %choice = catchswitch within none [label %handler] unwind label %cleanup

handler:                                          ; preds = %dispatch
  %catch = catchpad within %choice [ptr null, i32 64]
  catchret from %catch to label %done

cleanup:                                          ; preds = %dispatch
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller

done:                                             ; preds = %handler, %0
  ret void
}
