\ Each definition has a fault that `check` must report.
: area ( width height -- n ) dup * ;
: magnitude ( n -- u )
    dup 0< if
        negate dup
    then ;
: total ( addr u -- n ) 0 -rot cells bounds ?do dup i @ + cell +loop ;
: early ( n -- ) dup 0= if exit then . ;
: uncommented if 1 2 else 3 then ;
: mean ( F: r1 r2 -- r3 ) fover f+ 2e f/ ;
: lookup ( n -- x true | false ) dup if dup true else false then ;
: table: ( "name" -- ) create does> ( i -- x ) swap cells + dup @ ;
: widen ( n -- d ) dup s>d ;
: counted {: addr u -- n :} addr u ;
