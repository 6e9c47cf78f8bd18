; RUN: opt -S -passes=simplifycfg %s | FileCheck %s

declare i32 @personality(...)
declare void @may_throw()
declare i32 @never_throws() nounwind
declare void @work(i32)

; CHECK-LABEL: @cannot_unwind(
; CHECK: %r = call i32 @never_throws()
; CHECK-NEXT: ret i32 %r
define i32 @cannot_unwind() personality ptr @personality {
  %r = invoke i32 @never_throws() to label %ok unwind label %pad
ok:
  ret i32 %r
pad:
  %e = landingpad ptr catch ptr null
  ret i32 0
}

; CHECK-LABEL: @pads_only_resume(
; CHECK-NOT: landingpad
; CHECK-COUNT-2: call void @may_throw(){{$}}
; CHECK-NEXT: ret void
define void @pads_only_resume() personality ptr @personality {
  invoke void @may_throw() to label %next unwind label %one
next:
  invoke void @may_throw() to label %ok unwind label %two
ok:
  ret void
one:
  %e = landingpad ptr cleanup
  resume ptr %e
two:
  %f = landingpad ptr cleanup
  resume ptr %f
}

; CHECK-LABEL: @pad_is_unreachable(
; CHECK: call void @may_throw() [[NO_UNWIND:#[0-9]+]]
define void @pad_is_unreachable() personality ptr @personality {
  invoke void @may_throw() to label %ok unwind label %pad
ok:
  ret void
pad:
  %e = landingpad ptr cleanup
  unreachable
}

; CHECK-LABEL: @equal_pads(
; CHECK: landingpad
; CHECK-NOT: landingpad
define void @equal_pads() personality ptr @personality {
  invoke void @may_throw() to label %next unwind label %one
next:
  invoke void @may_throw() to label %ok unwind label %two
one:
  %e = landingpad ptr catch ptr null
  br label %caught
two:
  %f = landingpad ptr catch ptr null
  br label %caught
caught:
  call void @work(i32 0)
  br label %ok
ok:
  ret void
}

; CHECK-LABEL: @cleanups(
; CHECK: [[PAD:%.*]] = cleanuppad within none []
; CHECK-NEXT: call void @work(i32 0) [ "funclet"(token [[PAD]]) ]
; CHECK-NEXT: call void @work(i32 1) [ "funclet"(token [[PAD]]) ]
; CHECK-NEXT: cleanupret from [[PAD]] unwind to caller
; CHECK: call void @may_throw()
define void @cleanups() personality ptr @personality {
  invoke void @may_throw() to label %next unwind label %one
one:
  %a = cleanuppad within none []
  call void @work(i32 0) [ "funclet"(token %a) ]
  cleanupret from %a unwind label %two
two:
  %b = cleanuppad within none []
  call void @work(i32 1) [ "funclet"(token %b) ]
  cleanupret from %b unwind to caller
next:
  invoke void @may_throw() to label %ok unwind label %idle
idle:
  %c = cleanuppad within none []
  cleanupret from %c unwind to caller
ok:
  ret void
}

; CHECK: attributes [[NO_UNWIND]] = { nounwind }
