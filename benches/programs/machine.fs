\ A register machine, built from DOES>, DEFER and CASE, counts the steps of Collatz sequences.

create registers 4 cells allot
: register ( n "name" -- ) create cells , does> @ registers + ;
0 register number  1 register steps  2 register scratch  3 register counter

defer on-step
: count-step ( -- ) 1 steps +! ;

0 value running
: instruction ( opcode "name" -- ) create , does> ( operand -- ) @ c, c, ;
0 instruction halt,   1 instruction mask,    2 instruction scale,  3 instruction add,
4 instruction shift,  5 instruction differ,  6 instruction skip,   7 instruction jump,

create program
    1 differ, 11 skip,  1 mask, 7 skip,  3 scale, 1 add, 0 jump,
    1 shift, 0 jump,  0 halt, 0 halt, 0 halt,

: fetch ( -- operand opcode ) counter @ 2* program + dup 1+ c@ swap c@  1 counter +! ;

: obey ( operand opcode -- )
    case
        0 of drop false to running endof
        1 of number @ and scratch ! endof
        2 of number @ * number ! endof
        3 of number +! endof
        4 of number @ swap rshift number ! endof
        5 of number @ xor scratch ! endof
        6 of scratch @ if drop else counter ! then endof
        7 of counter ! on-step endof
        -21 throw
    endcase ;

: collatz ( n -- ) number ! 0 counter ! true to running begin fetch obey running 0= until ;

: main ( -- n ) ['] count-step is on-step 0 steps ! 50000 1 do i collatz loop steps @ ;

main 5024987 <> throw
