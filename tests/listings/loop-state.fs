\ A loop's labels get the state that suits its body, and a balanced loop never moves the stack pointer.
: fibonacci ( n -- n2 ) 0 1 rot 0 ?do tuck + loop drop ;
t{ 0 fibonacci 1 fibonacci 10 fibonacci -> 0 1 55 }t
\ plan: fibonacci
\     0                                        1->2     cost 4
\         xor r9d, r9d
\     1                                        2->3     cost 4
\         mov ecx, 0x1
\     rot                                      3->3     cost 8
\         mov rax, r8
\         mov r8, r9
\         mov r9, rcx
\         mov rcx, rax
\     0 2dup 2>r = ?branch L1                  3->2     cost 16
\         push rcx
\         push 0x0
\         cmp rcx, 0x0
\         je ADDRESS
\ L0:
\     tuck                                     2->3     cost 6
\         mov rcx, r9
\         mov r9, r8
\         mov r8, rcx
\     +                                        3->2     cost 4
\         add r9, rcx
\     r> 1 + dup >r i' <> ?branch L0           2->2     cost 26
\         mov rax, [rsp]
\         add rax, 0x1
\         mov [rsp], rax
\         cmp rax, [rsp+0x8]
\         jne ADDRESS
\ L1:
\     2rdrop                                   2->2     cost 4
\         add rsp, 0x10
\     drop                                     2->1     cost 0
\     exit                                     1->1     cost 4
\         ret
