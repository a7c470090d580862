\ Comparing with a literal before IF needs no flag cell and no spill.
: cap ( n -- n2 ) dup 9 > if drop 9 then ;
t{ 4 cap 12 cap -> 4 9 }t
\ plan: cap
\     dup 9 > 0branch L0                       1->1     cost 8
\         cmp r8, 0x9
\         jle ADDRESS
\     drop                                     1->0     cost 0
\     9                                        0->1     cost 4
\         mov r8d, 0x9
\ L0:
\     exit                                     1->1     cost 4
\         ret
