\ The additions before a fetch or a store become its memory operand.
create squares 0 , 1 , 4 , 9 ,
: bump ( index -- n ) dup cells squares + @ 1+ tuck swap cells squares + ! ;
t{ 3 bump 3 bump -> 10 11 }t
\ plan: bump
\     dup                                      1->2     cost 2
\         mov r9, r8
\     3 lshift &squares + @                    2->2     cost 7
\         mov r9, [r9*8+ADDRESS]
\     1 +                                      2->2     cost 4
\         add r9, 0x1
\     tuck                                     2->3     cost 6
\         mov rcx, r9
\         mov r9, r8
\         mov r8, rcx
\     swap                                     3->3     cost 6
\         mov rax, r9
\         mov r9, rcx
\         mov rcx, rax
\     3 lshift &squares + !                    3->1     cost 7
\         mov [rcx*8+ADDRESS], r9
\     exit                                     1->1     cost 4
\         ret
