%pair = type { i8, [2 x <{ i16, double }>] }
@table = addrspace(4) constant [2 x i32] [i32 1, i32 -2], align 4
@text = private addrspace(1) constant [3 x i8] c"a\0A\00"
@links = addrspace(1) global { ptr, float, i64 } { ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(4) @table to ptr), i64 4), float 0x7FF8000000000000, i64 ptrtoint (ptr addrspace(1) @text to i64) }
define ptx_kernel void @k(ptr noalias %p, i64 %n, ptr byval(%pair) align 8 %s) #0 {
  %a = getelementptr inbounds %pair, ptr %s, i64 0, i32 1, i64 %n
  %v = load <{ i16, double }>, ptr %a, align 1
  %d = extractvalue <{ i16, double }> %v, 1
  %t = getelementptr [2 x i32], ptr addrspace(4) @table, i64 0, i64 %n
  %i = load i32, ptr addrspace(4) %t, align 4
  %f = sitofp i32 %i to double
  %m = fmul contract double %d, %f
  %w = insertvalue <{ i16, double }> %v, double %m, 1
  store <{ i16, double }> %w, ptr %p, align 8
  ret void
}
attributes #0 = { "uniform-work-group-size"="true" "nvvm.maxntid"="64,1" "nvvm.minctasm"="2" }

@tile = internal addrspace(3) global [64 x i32] undef, align 4
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()
define ptx_kernel void @k(ptr %p, i32 %n) "uniform-work-group-size"="true" {
entry:
  %t = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %s = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %next ]
  %o = atomicrmw add ptr addrspace(3) %s, i32 %i seq_cst, align 4
  switch i32 %o, label %next [
    i32 1, label %wait
    i32 7, label %end
  ]
wait:
  call void @llvm.nvvm.barrier0()
  br label %next
next:
  %j = add nsw i32 %i, 1
  %c = icmp slt i32 %j, %n
  br i1 %c, label %loop, label %end, !llvm.loop !0
end:
  %x = cmpxchg ptr %p, i32 %i, i32 %t acq_rel monotonic, align 4
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

@choices = addrspace(1) global [1 x ptr] [ptr @f]
declare i64 @llvm.fshl.i64(i64, i64, i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define i64 @f(i64 %x, i1 %b) {
  %y = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 3)
  %z = select i1 %b, i64 %y, i64 9
  ret i64 %z
}
define ptx_kernel void @k(ptr %p, i128 %w, i8 %n, float %g) "uniform-work-group-size"="true" {
  %own = alloca [8 x i64], align 8
  call void @llvm.memset.p0.i64(ptr align 8 %own, i8 %n, i64 64, i1 false)
  %f = load volatile ptr, ptr addrspace(1) @choices, align 8
  %q = udiv i128 %w, 3
  %x = trunc i128 %q to i64
  %at = getelementptr i64, ptr %own, i8 %n
  %y = load i64, ptr %at, align 8
  %s = xor i64 %x, %y
  %b = fcmp ult float %g, 1.000000e+00
  %r = call i64 %f(i64 %s, i1 %b)
  store i64 %r, ptr %p, align 8
  ret void
}
