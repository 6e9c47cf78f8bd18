// RUN: mlir-opt --allow-unregistered-dialect --symbol-dce %s | FileCheck %s --implicit-check-not=dead
// CHECK: func.func private @called
// CHECK: func.func private @quoted
// CHECK: module @inner
// CHECK-NEXT: func.func nested @reached
// CHECK: func.func @main
func.func private @called()
func.func private @quoted()
func.func private @dead_ping() {
  func.call @dead_pong() : () -> ()
  return
}
func.func private @dead_pong() {
  func.call @dead_ping() : () -> ()
  return
}
module @inner {
  func.func nested @reached()
  func.func nested @dead_inner()
}
func.func @main() {
  func.call @called() : () -> ()
  "other.launch"() {entries = [@inner::@reached], hook = #other.hook<@quoted>} : () -> ()
  return
}
