\ Fibonacci, Ackermann and eleven queens, all by plain recursion.

: fibonacci ( n -- n2 ) dup 2 < if exit then dup 1- recurse swap 2 - recurse + ;

: ackermann ( m n -- n2 )
    over 0= if nip 1+ exit then
    ?dup 0= if 1- 1 recurse exit then
    over swap 1- recurse swap 1- swap recurse ;

$7FF constant all-columns

: queens {: columns rising falling -- n :}
    columns all-columns = if 1 exit then
    0 columns rising or falling or invert all-columns and
    begin dup while
        dup dup negate and {: place :}
        columns place or rising place or 2* falling place or 2/ recurse
        rot + swap place xor
    repeat drop ;

: main ( -- n ) 36 fibonacci 500 0 do 2 150 ackermann + loop 10 0 do 0 0 0 queens + loop ;

main 15108652 <> throw
