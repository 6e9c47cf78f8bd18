; RUN: not opt -S %s 2>&1 | FileCheck %s
; Landing pads and funclets.

; CHECK: error: {{.*}}needs a function that has a personality
define void @f() {
  resume i8 0
}

; -----
; CHECK: error: {{.*}}must unwind to a block that starts with a pad
define void @f() personality ptr null {
  invoke void @f() to label %ok unwind label %ok
ok:
  ret void
}

; -----
; CHECK: error: {{.*}}only the unwind edge of an invoke
define void @f() personality ptr null {
  br label %pad
pad:
  landingpad i8 cleanup
  ret void
}

; -----
; CHECK: error: {{.*}}must have one type
define void @f() personality ptr null {
  ret void
pad:
  landingpad i8 cleanup
  resume i16 0
}

; -----
; CHECK: error: {{.*}}catchret cannot belong
define void @f() personality ptr null {
  ret void
pad:
  %tidy = cleanuppad within none []
  catchret from %tidy to label %out
out:
  ret void
}

; -----
; CHECK: error: {{.*}}must go to one place
define void @f(i1 %c) personality ptr null {
  ret void
pad:
  %tidy = cleanuppad within none []
  br i1 %c, label %one, label %two
one:
  cleanupret from %tidy unwind to caller
two:
  cleanupret from %tidy unwind label %last
last:
  cleanuppad within none []
  unreachable
}

; -----
; CHECK: error: {{.*}}cannot handle each other's exceptions
define void @f() personality ptr null {
  ret void
one:
  %first = cleanuppad within none []
  cleanupret from %first unwind label %two
two:
  %second = cleanuppad within none []
  cleanupret from %second unwind label %one
}
