; RUN: not llc %s 2>&1 | FileCheck %s
; CHECK: error: unknown tool 'llc'
