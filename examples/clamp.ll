; What a simple front end makes of: return value > limit ? limit : value * 8 / 8;
define i32 @clamp(i32 %value, i32 %limit) {
entry:
  %result = alloca i32
  %over = icmp sgt i32 %value, %limit
  br i1 %over, label %high, label %low

high:
  store i32 %limit, ptr %result
  br label %done

low:
  %scaled = mul nsw i32 %value, 8
  %same = sdiv i32 %scaled, 8
  store i32 %same, ptr %result
  br label %done

done:
  %clamped = load i32, ptr %result
  ret i32 %clamped
}
