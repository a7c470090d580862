\ ALLOCATE, RESIZE and FREE of blocks of up to 16 KB.

create blocks 256 cells allot

: churn ( n -- c )
    dup 255 and cells blocks + >r 40503 * 16383 and 1+
    dup 3 and 0= if r@ @ free throw dup allocate else r@ @ over resize then throw
    dup r> ! 2dup c! nip c@ ;

: main ( -- n ) blocks 256 cells erase 0 6000000 0 do i i 8 rshift + churn + loop ;

main 765000128 <> throw
