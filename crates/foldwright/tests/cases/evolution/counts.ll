; RUN: opt -passes='print<scalar-evolution>' -scalar-evolution-classify-expressions=0 -disable-output %s 2>&1 | FileCheck %s

; CHECK-LABEL: counts for: @guarded
; CHECK-NEXT: Loop %head: backedge-taken count is (-1 + %n)
; CHECK-NEXT: Loop %head: constant max backedge-taken count is i32 2147483646
define void @guarded(i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %head, label %done
head:
  %at = phi i32 [ 0, %entry ], [ %next, %head ]
  %next = add nsw i32 %at, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %head, label %done
done:
  ret void
}

; 3 * 171 is 1 modulo 256.
; CHECK-LABEL: counts for: @wraps_to_its_bound
; CHECK-NEXT: Loop %head: backedge-taken count is i8 -85
define void @wraps_to_its_bound() {
entry:
  br label %head
head:
  %at = phi i8 [ 0, %entry ], [ %next, %head ]
  %next = add i8 %at, 3
  %more = icmp ne i8 %at, 1
  br i1 %more, label %head, label %done
done:
  ret void
}

; The flag of a counter that nothing uses says nothing of its twin, which may wrap for ever.
; CHECK-LABEL: counts for: @flag_of_a_twin
; CHECK-NEXT: Loop %head: Unpredictable backedge-taken count.
; CHECK-NEXT: Loop %head: Unpredictable constant max backedge-taken count.
define void @flag_of_a_twin(i8 %n) {
entry:
  br label %head
head:
  %idle = phi i8 [ 0, %entry ], [ %idle.next, %head ]
  %at = phi i8 [ 0, %entry ], [ %next, %head ]
  %idle.next = add nuw i8 %idle, 2
  %next = add i8 %at, 2
  %more = icmp ult i8 %at, %n
  br i1 %more, label %head, label %done
done:
  ret void
}

; Rounding up must not wrap: the level goes 32000, 2000, -28000.
; CHECK-LABEL: counts for: @huge_stride
; CHECK-NEXT: Loop %head: backedge-taken count is i16 2
define void @huge_stride() {
entry:
  br label %head
head:
  %level = phi i16 [ 32000, %entry ], [ %lower, %head ]
  %lower = add nsw i16 %level, -30000
  %more = icmp sgt i16 %level, -5000
  br i1 %more, label %head, label %done
done:
  ret void
}

@word = constant [6 x i8] c"loops\00"

; CHECK-LABEL: counts for: @length
; CHECK-NEXT: Loop %head: backedge-taken count is i32 5
define void @length() {
entry:
  br label %head
head:
  %at = phi ptr [ @word, %entry ], [ %next, %head ]
  %letter = load i8, ptr %at
  %next = getelementptr i8, ptr %at, i64 1
  %ends = icmp eq i8 %letter, 0
  br i1 %ends, label %done, label %head
done:
  ret void
}
