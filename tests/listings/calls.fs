\ A call is a native call, with the top cell in a register.
: square ( n -- n2 ) dup * ;
: hypotenuse-squared ( a b -- c ) square swap square + ;
t{ 3 4 hypotenuse-squared -> 25 }t
\ plan: hypotenuse-squared
\     call square                              1->1     cost 12
\         call ADDRESS
\     swap                                     1->2     cost 6
\         mov r9, [r10]
\     call square                              2->1     cost 20
\         mov [r10], r8
\         mov r8, r9
\         call ADDRESS
\     +                                        1->1     cost 6
\         add r8, [r10]
\     <sp+ 8>                                  1->1     cost 5
\         lea r10, [r10+0x8]
\     exit                                     1->1     cost 4
\         ret
