\ Floats are cached by the same search, and a fetch becomes an operand.
: scaled ( addr n -- n2 ) s>f fdup f* f@ f+ f>s ;
fvariable offset  1.5e offset f!
t{ offset 3 scaled -> 10 }t
\ plan: scaled
\     s>f                                      1->0f1   cost 28
\         xorps xmm2, xmm2
\         cvtsi2sd xmm2, r8
\     fdup f*                                  0f1->0f1 cost 12
\         mulsd xmm2, xmm2
\     f@ f+                                    0f1->0f1 cost 16
\         mov rax, [r10]
\         addsd xmm2, [rax]
\     f>s                                      0f1->1   cost 24
\         cvttsd2si r8, xmm2
\     <sp+ 8>                                  1->1     cost 5
\         lea r10, [r10+0x8]
\     exit                                     1->1     cost 4
\         ret
